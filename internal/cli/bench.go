package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/measure/bench"
	"headroom/internal/measure/rig"
	"headroom/internal/measure/specctl"
	"headroom/internal/platform/machine"
	"headroom/internal/report"
	"headroom/internal/report/benchview"
	"headroom/internal/report/compareview"
)

type benchOptions struct {
	bench.Options
	onlyLoad time.Duration
	file     string
	output   outputFlags
}

func newBench(a *app) *cobra.Command {
	o := benchOptions{Options: bench.Options{Load: bench.NoLoad, Runs: 5, FileMiB: 256}}
	cmd := &cobra.Command{
		Use:     "bench [-- COMMAND]",
		GroupID: groupMeasure,
		Short:   "Measure this machine's CPU, system calls and disk",
		Long: `Measure this machine in about a minute: its processor, its disk, and the operating system's work
that mitigations slow down most, such as system calls. Save the result with -o before a change and
again after it, and give both files to compare.

On Linux, --mitigation shows what one mitigation costs without a reboot. It switches the mitigation
off and on for the benchmarks' own processes only. To time a command of your own in place of the
benchmarks, put it after --.`,
		Example: `  headroom bench -o before.json
  headroom bench --metric os --load cpu --duration 20s
  headroom bench --mitigation ssb --metric store-heavy`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return usagef("put -- before a command to time, or choose benchmarks with --metric")
			}
			o.Command = args
			if err := o.check(); err != nil {
				return err
			}
			ctx := cmd.Context()
			if cmd.Flags().Changed("only-load") {
				return a.runBenchLoad(ctx, o)
			}
			return a.runBench(ctx, o)
		},
	}
	f := cmd.Flags()
	f.StringVarP(&o.file, "output", "o", "", "record the runs and this machine's audit in `FILE`, for compare")
	f.StringArrayVar((*[]string)(&o.Metrics), "metric", nil,
		"only benchmarks with `TEXT` in their name, such as cpu, os or disk; may repeat")
	f.Var(numberValue[int]{&o.Runs, 1, 1000}, "runs", "how many times to repeat each benchmark")
	f.DurationVar(&o.Duration, "duration", 0, "take about `DURATION` in all (default: up to 1m)")
	addChoice(cmd, &o.Load, "load", "measure under background load", bench.NoLoad, bench.CPULoad, bench.DiskLoad)
	f.DurationVar(&o.onlyLoad, "only-load", 0, "measure nothing, and only keep the CPU busy for `DURATION`, or the disk with --load disk")
	addChoice(cmd, &o.Mitigation, "mitigation", "compare this mitigation off and on", specctl.StoreBypass, specctl.IndirectBranch)
	f.StringVar(&o.Dir, "dir", "", "`FOLDER` for scratch files, on the disk to measure (default: the temporary one)")
	f.Var(numberValue[int]{&o.FileMiB, 1, 1 << 20}, "file-mib", "size of the disk's scratch file, in MiB")
	o.output.addJSON(cmd).addHTML(cmd).addCSV(cmd, "the metrics")
	for _, other := range []string{"output", "metric", "runs", "duration", "mitigation", "json", "html", "csv"} {
		cmd.MarkFlagsMutuallyExclusive("only-load", other)
	}
	return cmd
}

func (o benchOptions) check() error {
	switch {
	case o.Duration < 0:
		return usagef("--duration cannot be negative")
	case len(o.Command) > 0 && (len(o.Metrics) > 0 || o.Duration != 0 || o.onlyLoad != 0):
		return usagef("--metric, --duration and --only-load do not apply to a command of your own: use --runs to say how often it runs")
	}
	return nil
}

func (a *app) runBenchLoad(ctx context.Context, o benchOptions) error {
	if o.onlyLoad <= 0 {
		return usagef("give --only-load a length, such as 10m")
	}
	if o.Load == bench.NoLoad {
		o.Load = bench.CPULoad
	}
	a.sayf("Making %s load for %s. Ctrl-C stops it.", o.Load, o.onlyLoad)
	return bench.MakeLoad(ctx, o.Options, o.onlyLoad)
}

func (a *app) runBench(ctx context.Context, o benchOptions) error {
	here := rig.New(machine.Local())
	update, stop := a.progress("Measuring")
	r, err := bench.Run(ctx, o.Options, here, update)
	stop()
	if err != nil {
		return err
	}
	next := ""
	switch {
	case o.Mitigation != "":
	case o.file == "":
		next = "headroom bench -o before.json"
	default:
		next = report.Command("headroom", "compare", "before="+o.file, "after=OTHER.json")
	}
	saved := a.save(o.file, func(w io.Writer) error { return writeJSON(w, r) })
	return errors.Join(saved, a.show(o.output, views{
		result: r,
		text:   func(t *report.Text) { benchview.Text(t, r, next) },
		html:   func(w io.Writer) error { return benchview.HTML(w, r) },
		csv:    func() report.Table { return compareview.CSV(r.Comparison) },
	}))
}
