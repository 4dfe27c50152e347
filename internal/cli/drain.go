package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/desktop/drain"
	"headroom/internal/desktop/probe"
	"headroom/internal/report"
	"headroom/internal/report/drainview"
	"headroom/internal/result"
	"headroom/internal/rollout/journal"
)

type drainOptions struct {
	undo, force, yes      bool
	broker, farm, journal string
	remote                remoteFlags
	output                outputFlags
}

const drainJournal = "drain.journal"

func newDrain(a *app) *cobra.Command {
	var o drainOptions
	cmd := &cobra.Command{
		Use:     "drain HOST...",
		GroupID: groupTroubleshoot,
		Short:   "Stop new logons on desktop servers",
		Long: `Stop new logons on desktop servers, after you confirm. Nobody is logged off, and each action is
written to a journal. --undo allows logons again.

A HOST is a name, or a file with one name on each line, or - for standard input. If you give the
output of probe --json, drain takes the servers that failed. A sick server may refuse remote
commands. In that case, name a Citrix Delivery Controller with --broker, and that puts the server in
maintenance mode.

drain refuses to leave more than half of a farm drained, unless you pass --force. It learns the size
of the farm from a probe result, from --farm or from the broker. Without any of these, it drains at
most two servers.`,
		Example: `  headroom drain rds07.example.com
  headroom drain probe.json --broker ddc01.example.com
  headroom drain rds07.example.com --undo`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return runDrain(cmd.Context(), a, o, args) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.undo, "undo", false, "allow new logons again")
	flags.StringVar(&o.broker, "broker", "", "act through this Citrix Delivery Controller, `HOST`")
	flags.StringVar(&o.farm, "farm", "", "all the farm's servers: a `FILE` with one on each line, or a probe result")
	flags.BoolVar(&o.force, "force", false, "go ahead even if most of the farm would be drained")
	flags.BoolVar(&o.yes, "yes", false, "go ahead without asking")
	flags.StringVar(&o.journal, "journal", drainJournal, "append what is done to `FILE`")
	cmd.MarkFlagsMutuallyExclusive("broker", "farm")
	o.remote.add(cmd, 2*time.Minute)
	o.output.addJSON(cmd)
	return cmd
}

func runDrain(ctx context.Context, a *app, o drainOptions, args []string) error {
	r := &drain.Result{Header: result.NewHeader("drain"), Undo: o.undo, Journal: o.journal}
	hosts, members, err := o.choose(a, args, &r.Warnings)
	if err != nil {
		return err
	}
	if o.broker != "" {
		r.Broker = &o.broker
	}
	if len(hosts) > 0 {
		if r.Servers, err = o.act(ctx, a, hosts, members); err != nil {
			return err
		}
	}
	text := func(t *report.Text) { drainview.Text(t, r, o.undoCommand(r)) }
	if err := errors.Join(a.show(o.output, views{result: r, text: text}), ctx.Err()); err != nil {
		return err
	}
	failed := r.Named(journal.Failed)
	if len(failed) == 0 {
		return nil
	}
	err = fmt.Errorf("it failed on %s", result.Some(failed))
	if o.broker == "" {
		err = fmt.Errorf("%w; a Citrix server that refuses remoting can be reached with --broker", err)
	}
	if len(failed) < len(hosts) {
		return stoppedError{err}
	}
	return err
}

// choose returns the hosts to act on, and the servers that are known to make up the farm.
func (o drainOptions) choose(a *app, args []string, warnings *result.Notes) (hosts []string, members []probe.Server, err error) {
	servers, err := a.readAllServers(args)
	if err != nil {
		return nil, nil, err
	}
	hosts, members = drain.Choose(servers, warnings)
	if o.farm != "" {
		if !namesAFile(o.farm) {
			return nil, nil, usagef("--farm: there is no file %s", o.farm)
		}
		servers, err = a.readAllServers([]string{o.farm})
		members = append(members, servers...)
	}
	return distinctHosts(hosts), members, err
}

func (o drainOptions) act(ctx context.Context, a *app, hosts []string, probed []probe.Server) (_ []drain.Server, err error) {
	job, reached := drain.Job{Hosts: hosts, Undo: o.undo, Force: o.force}, hosts
	if o.broker != "" {
		reached = []string{o.broker}
	}
	if job.Runner, err = o.remote.runner(reached...); err != nil {
		return nil, err
	}
	log, err := journal.Open(o.journal, "drain")
	if err != nil {
		return nil, err
	}
	defer log.Close()

	farmKnown, err := job.Prepare(ctx, o.broker, probed, log.Earlier)
	if errors.Is(err, drain.ErrTooMany) {
		return nil, stoppedf("%w.\nPass --force if that is what you want", err)
	} else if err != nil {
		return nil, err
	}
	a.sayf("Servers: %s", strings.Join(hosts, ", "))
	question := "Stop new logons on %s? Nobody is logged off."
	if o.undo {
		question = "Allow new logons on %s?"
	} else if !farmKnown {
		a.sayf("headroom does not know the rest of the farm, so make sure that it has room for these servers' users.")
	}
	if err := a.confirm(ctx, o.yes, fmt.Sprintf(question, result.Count(len(hosts), "server"))); err != nil {
		return nil, err
	}
	return job.Run(ctx, log), nil
}

// undoCommand reverses what this run changed, and no more.
func (o drainOptions) undoCommand(r *drain.Result) string {
	words := []string{"headroom", "drain", "--undo"}
	for _, s := range r.Servers {
		if s.Changed != nil && *s.Changed {
			words = append(words, s.Name)
		}
	}
	if o.undo || len(words) == 3 {
		return ""
	}
	if o.journal != drainJournal {
		words = append(words, "--journal", o.journal)
	}
	return report.Command(slices.Concat(words, drainAccess(o.broker, o.remote))...)
}

// drainAccess repeats the flags by which a suggested drain reaches the servers.
func drainAccess(broker string, remote remoteFlags) (words []string) {
	if broker != "" {
		words = append(words, "--broker", broker)
	}
	if remote.sshConfig != "" {
		return append(words, "--ssh-config", remote.sshConfig)
	}
	if remote.ssh {
		words = append(words, "--ssh")
	}
	return words
}
