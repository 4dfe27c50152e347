package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/desktop/farm"
	"headroom/internal/desktop/probe"
	"headroom/internal/platform/powershell"
	"headroom/internal/report"
	"headroom/internal/report/probeview"
)

type probeOptions struct {
	probe.Options
	sessions, apps    bool
	broker, ica, file string
	remote            remoteFlags
	output            outputFlags
}

func newProbe(a *app) *cobra.Command {
	o := probeOptions{Options: probe.Options{Protocol: probe.Auto, RDPPort: probe.Ports[probe.RDP], ICAPort: probe.Ports[probe.ICA]}}
	cmd := &cobra.Command{
		Use:     "probe HOST...",
		GroupID: groupTroubleshoot,
		Short:   "Find out which desktop servers really answer",
		Long: `Find the desktop servers that look alive but take no logons. Such a server answers ping and accepts
a connection, but never sends the greeting with which RDP or ICA begins. probe asks all the servers
for that greeting at once. It starts no session, and sends no password.

A HOST is a name, an address or HOST:PORT, or a file with one of these on each line. To stop new
logons on the servers that failed, save the --json output and give it to drain.`,
		Example: `  headroom probe rds01.example.com rds02.example.com
  headroom probe farm.txt --sessions --json > probe.json
  headroom probe xa07.example.com --apps --broker ddc01.example.com
  headroom probe xa07.example.com --ica Notepad -o notepad.ica`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return runProbe(cmd, a, o, args) },
	}
	flags := cmd.Flags()
	addChoice(cmd, &o.Protocol, "protocol", "the protocol that the servers must answer in", probe.Auto, probe.RDP, probe.ICA)
	flags.Var(numberValue[int]{&o.RDPPort, 1, 65535}, "rdp-port", "the farm's RDP port")
	flags.Var(numberValue[int]{&o.ICAPort, 1, 65535}, "ica-port", "the farm's ICA port")
	flags.DurationVar(&o.Timeout, "timeout", 5*time.Second, "wait `DURATION` for a greeting")
	flags.BoolVar(&o.sessions, "sessions", false, "count sessions, and flag servers far below their peers")
	flags.BoolVar(&o.apps, "apps", false, "list each Citrix server's published applications")
	flags.StringVar(&o.broker, "broker", "", "ask this Citrix Delivery Controller, `HOST`, for sessions and applications")
	flags.StringVar(&o.ica, "ica", "", "write an .ica file that launches `APP` on this very server")
	flags.StringVarP(&o.file, "output", "o", "", "write the file of --ica to `FILE` (default: HOST.ica)")
	o.remote.add(cmd, time.Minute)
	o.output.addJSON(cmd).addCSV(cmd, "the servers")
	return cmd
}

func runProbe(cmd *cobra.Command, a *app, o probeOptions, args []string) error {
	ctx := cmd.Context()
	targets, err := probeTargets(a, args)
	if err != nil {
		return err
	}
	runner, err := o.check(targets)
	if err != nil {
		return err
	}
	if o.ica != "" {
		if err := o.writeICA(a, targets[0]); err != nil {
			return err
		}
	}
	if citrix := o.apps || o.broker != "" || o.ica != ""; citrix && !cmd.Flags().Changed("protocol") {
		o.Protocol = probe.ICA
	}
	r := probe.Run(ctx, targets, o.Options)
	if err := cmp.Or(o.ask(ctx, runner, r), ctx.Err()); err != nil {
		return err
	}
	next := ""
	if slices.ContainsFunc(r.Servers, func(s probe.Server) bool { return s.Status.Failed() }) && !slices.Contains(args, "-") {
		again := slices.Concat([]string{"headroom", "probe"}, args, carriedFlags(cmd, "csv", "ica", "output"), []string{"--json"})
		drain := slices.Concat([]string{"headroom", "drain", "probe.json"}, drainAccess(o.broker, o.remote))
		next = report.Command(again...) + " > probe.json; " + report.Command(drain...)
	}
	return a.show(o.output, views{
		result: r,
		text:   func(t *report.Text) { probeview.Text(t, r, next) },
		csv:    func() report.Table { return probeview.CSV(r) },
	})
}

func probeTargets(a *app, args []string) ([]probe.Target, error) {
	servers, err := a.readAllServers(args)
	names := make([]string, len(servers))
	for i, s := range servers {
		names[i] = s.Name
	}
	var targets []probe.Target
	for _, name := range distinctHosts(names) {
		t, _ := probe.ParseTarget(name) // readServers has checked it
		targets = append(targets, t)
	}
	return targets, err
}

// check finds the mistakes in the flags before any server is tried.
func (o probeOptions) check(targets []probe.Target) (powershell.Runner, error) {
	var asked []string
	switch {
	case o.Timeout <= 0:
		return powershell.Runner{}, usagef("--timeout must be more than 0")
	case o.ica != "" && len(targets) > 1:
		return powershell.Runner{}, usagef("--ica launches on exactly one server: name only that one")
	case o.ica == "" && o.file != "":
		return powershell.Runner{}, usagef("--output names the file of --ica; for the result, use --json or --csv")
	case o.broker != "":
		asked = []string{o.broker}
	case o.sessions || o.apps:
		for _, t := range targets {
			asked = append(asked, t.Host)
		}
	}
	return o.remote.runner(asked...)
}

func (o probeOptions) writeICA(a *app, server probe.Target) error {
	if server.Port == 0 && o.ICAPort != probe.Ports[probe.ICA] {
		server.Port = o.ICAPort
	}
	content, err := probe.ICAFile(server, o.ica)
	if err != nil {
		return usageError{err}
	}
	return a.save(cmp.Or(o.file, strings.ReplaceAll(server.Host, ":", "-")+".ica"), func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
}

// ask adds what only the broker, or the servers themselves, can say.
func (o probeOptions) ask(ctx context.Context, runner powershell.Runner, r *probe.Result) (err error) {
	if o.apps && o.broker == "" {
		// A sick server may not take remoting, so the first that answers is asked.
		i := max(0, slices.IndexFunc(r.Servers, func(s probe.Server) bool { return s.Status == probe.Answering }))
		if o.broker, err = farm.FindBroker(ctx, runner, r.Servers[i].Host()); err != nil {
			return fmt.Errorf("--apps needs the Citrix broker; name it with --broker: %w", err)
		}
	}
	switch {
	case o.broker != "":
		site, err := farm.ReadSite(ctx, runner, o.broker)
		if err != nil {
			return err
		}
		r.UseSite(site, o.apps)
	case o.sessions:
		r.AskServers(ctx, runner)
	}
	r.FlagQuiet()
	return nil
}
