package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/measure/density"
	"headroom/internal/measure/rig"
	"headroom/internal/platform/machine"
	"headroom/internal/report"
	"headroom/internal/report/densityview"
)

type densityOptions struct {
	density.Options
	workload, encoding, startAt, file string
	zone                              *time.Location
	output                            outputFlags
}

func newDensity(a *app) *cobra.Command {
	var o densityOptions
	cmd := &cobra.Command{
		Use:     "density",
		GroupID: groupMeasure,
		Short:   "Find out how many simulated users this machine can hold",
		Long: `Find out how many users this machine can hold. density adds simulated users at a steady rate, until
their response time passes a threshold. It overloads the machine on purpose, so do not run it beside
real users.

Each user starts a process, opens files, compresses them, does some arithmetic and pauses. To use
your own work, give --workload a file in which each line is a shell command or a pause, such as
"pause 2s".

To load a whole host, run density in several of its VMs with the same --start-at, and give all their
files to compare.`,
		Example: "  headroom density --duration 60s -o before.json",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.runDensity(cmd.Context(), o) },
	}
	f := cmd.Flags()
	f.StringVarP(&o.file, "output", "o", "", "record the samples and this machine's audit in `FILE`, for compare")
	f.Var(numberValue[int]{&o.Users, 1, density.MaxUsers}, "users", "number of users to reach by the end of the test (default: enough to "+
		"overload this machine)")
	f.DurationVar(&o.Duration, "duration", 3*time.Minute, "run the test for `DURATION`")
	addResponseThreshold(cmd, &o.Threshold)
	f.StringVar(&o.workload, "workload", "", "run the commands in `FILE` as each user's work")
	f.StringVar(&o.startAt, "start-at", "", "wait for `TIME`, such as 14:30 or 2026-03-02T14:30:00Z")
	f.Var(zoneValue{&o.zone}, "time-zone", "time zone of --start-at, if that gives none (default: this machine's)")
	addEncoding(cmd, &o.encoding)
	o.output.addJSON(cmd).addHTML(cmd).addCSV(cmd, "the curve")
	return cmd
}

// addResponseThreshold adds the --threshold of a ramped test.
func addResponseThreshold(cmd *cobra.Command, threshold *time.Duration) {
	cmd.Flags().DurationVar(threshold, "threshold", 0, "count the machine as full at a response time of `DURATION` (default: 1s more than "+
		"when idle)")
}

func (o *densityOptions) complete() (err error) {
	if o.Duration <= 0 || o.Threshold < 0 {
		return usagef("--duration and --threshold must be more than zero")
	}
	if o.startAt != "" {
		at, err := density.ParseStart(o.startAt, time.Now().In(cmp.Or(o.zone, time.Local)))
		if err != nil {
			return usagef("--start-at: %w", err)
		}
		o.StartAt = &at
	}
	if o.Workload = density.Office(); o.workload != "" {
		o.Workload, err = density.ReadWorkload(o.workload, o.encoding)
	}
	return err
}

// again is the command that repeats the test with some number of users.
func (o densityOptions) again(users int, more ...string) string {
	words := []string{"headroom", "density", "--users", strconv.Itoa(users), "--duration", o.Duration.String()}
	if o.Threshold != 0 {
		words = append(words, "--threshold", o.Threshold.String())
	}
	if o.workload != "" {
		words = append(words, "--workload", o.workload)
	}
	if o.encoding != "" {
		words = append(words, "--encoding", o.encoding)
	}
	return report.Command(append(words, more...)...)
}

func (a *app) runDensity(ctx context.Context, o densityOptions) error {
	if err := o.complete(); err != nil {
		return err
	}
	here := rig.New(machine.Local())
	if o.StartAt != nil {
		a.sayf("Starting at %s, in %s.", o.StartAt.Format(time.RFC3339), time.Until(*o.StartAt).Round(time.Second))
	}
	update, stop := a.progress("Adding users")
	r, err := density.Run(ctx, o.Options, here, update)
	stop()
	if err != nil {
		return err
	}
	next := o.again(r.Settings.Users, "-o", "another-run.json")
	if !r.Reached {
		next = o.again(min(3*r.Settings.Users, density.MaxUsers))
	}
	saved := a.save(o.file, func(w io.Writer) error { return writeJSON(w, r) })
	return errors.Join(saved, a.show(o.output, views{
		result: r,
		text:   func(t *report.Text) { densityview.Text(t, r, next) },
		html:   func(w io.Writer) error { return densityview.HTML(w, r) },
		csv:    func() report.Table { return densityview.CSV(r) },
	}))
}
