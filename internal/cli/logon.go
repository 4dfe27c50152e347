package cli

import (
	"io"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/desktop/eventlog"
	"headroom/internal/desktop/logon"
	"headroom/internal/platform/powershell"
	"headroom/internal/report"
	"headroom/internal/report/logonview"
)

type logonOptions struct {
	logon.Options
	sources logSources
	home    string
	timeout time.Duration
	output  outputFlags
}

func newLogon(a *app) *cobra.Command {
	var o logonOptions
	cmd := &cobra.Command{
		Use:     "logon [LOG...]",
		GroupID: groupTroubleshoot,
		Short:   "Split Windows logons into phases, and name what slowed them",
		Long: `Split every logon in Windows event logs into its phases, and name the likely cause of a slow one: a
printer or home directory that does not answer, or a slow Group Policy extension or script.

A LOG is an .evtx file, an XML export from wevtutil or Event Viewer, or a folder of these. --from
fetches the logs from other machines, and also tests whether their users' home directories answer.
On Windows, logon reads this machine's logs if you name none. To see what a patch cost, save the
--json output before and after it, and give both files to compare.`,
		Example: `  headroom logon logs --html logons.html
  headroom logon logs --user user1 --home '\\files.example.com\home\user1'
  headroom logon --from rds01.example.com rds02.example.com --since 8h --slowest 5`,
		RunE: func(cmd *cobra.Command, args []string) error { return runLogon(cmd, a, o, args) },
	}
	o.sources.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.User, "user", "", "only logons of this `NAME`, DOMAIN\\NAME or SID")
	flags.Var(numberValue[int]{&o.Slowest, 1, 1_000_000}, "slowest", "only the `N` slowest logons")
	flags.StringVar(&o.home, "home", "", "test whether the home directory at `PATH` answers")
	flags.DurationVar(&o.timeout, "timeout", 3*time.Second, "give up on a home directory after `DURATION`")
	o.output.addJSON(cmd).addHTML(cmd).addCSV(cmd, "the logons")
	return cmd
}

// logonMargin is fetched past --until, so that a logon which began before it is whole.
const logonMargin = time.Hour

func runLogon(cmd *cobra.Command, a *app, o logonOptions, args []string) error {
	ctx := cmd.Context()
	if o.timeout <= 0 {
		return usagef("--timeout must be more than 0")
	}
	if err := o.sources.resolve(args); err != nil {
		return err
	}
	o.Since, o.Until = o.sources.since, o.sources.until
	request := eventlog.Request{Queries: logon.Queries, Since: o.Since}
	if !o.Until.IsZero() {
		request.Until = o.Until.Add(logonMargin)
	}
	var collector logon.Collector
	reader := &eventlog.Reader{Sink: &collector, LogIsOn: collector.LogIsOn}
	if err := o.sources.read(ctx, a, reader, request); err != nil {
		return err
	}
	// From here on memory goes to a few large buffers, so collecting sooner costs little and
	// takes a third off the peak.
	defer debug.SetGCPercent(debug.SetGCPercent(25))
	r := collector.Analyze(o.Options)
	r.Sources, r.Warnings = reader.Sources, append(reader.Warnings, r.Warnings...)
	switch {
	case o.home != "":
		r.TestHomes(ctx, []logon.Home{{Path: o.home}}, o.timeout)
	case len(o.sources.hosts) > 0:
		r.TestHomes(ctx, r.FindHomes(ctx, o.sources.runner, logonDirectoryHosts(o.sources, reader.Sources)), o.timeout)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	next := ""
	if o.output.html == "" && len(r.Logons) > 0 {
		next = report.Command(slices.Concat([]string{"headroom", "logon"}, args, carriedFlags(cmd, "csv"), []string{"--html", "logons.html"})...)
	}
	return a.show(o.output, views{
		result: r,
		text:   func(t *report.Text) { logonview.Text(t, r, next) },
		html:   func(w io.Writer) error { return logonview.HTML(w, r) },
		csv:    func() report.Table { return logonview.CSV(r) },
	})
}

// logonDirectoryHosts are the machines to ask for accounts: this one if it runs Windows, since a
// remote session often holds no credentials for the domain, and then the first that answered.
func logonDirectoryHosts(s logSources, answered []eventlog.Source) []string {
	var hosts []string
	if s.runner.Check(powershell.Local) == nil {
		hosts = append(hosts, powershell.Local)
	}
	if i := slices.IndexFunc(answered, func(source eventlog.Source) bool { return slices.Contains(s.hosts, source.Name) }); i >= 0 {
		hosts = append(hosts, answered[i].Name)
	}
	return hosts
}
