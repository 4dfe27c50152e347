package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"headroom/internal/codes"
	"headroom/internal/measure/compare"
	"headroom/internal/measure/read"
	"headroom/internal/measure/runs"
	"headroom/internal/report"
	"headroom/internal/report/compareview"
	"headroom/internal/result"
)

type compareOptions struct {
	read    read.Options
	compare compare.Options
	better  []string
	// gated says that maxRegression was given, since it may be zero.
	gated         bool
	maxRegression float64
	failOn        compare.GateStatus
	output        outputFlags
}

func newCompare(a *app) *cobra.Command {
	o := compareOptions{failOn: compare.GateWorse}
	cmd := &cobra.Command{
		Use:     "compare NAME=PATH...",
		GroupID: groupMeasure,
		Short:   "Compare test results, and say which differences are more than noise",
		Long: `Compare sets of test results, such as those from before and after a patch, and say which differences
are more than noise. Each NAME=PATH is one set, called a scenario. The others are compared with the
first.

A PATH is a file, or a folder with a file for each run. compare reads the results of bench, density
and logon; Perfmon and esxtop logs; the output of DiskSpd, fio, PassMark, sysbench, JMeter and Go
benchmarks; and tables of times, users and response times (timer logs). It also reads any table with
the columns scenario, metric and value, which needs no NAME.

One run proves nothing, so repeat each scenario five times or more. If a test added users until the
machine was full, compare also finds how many users each scenario held, and compares the part of the
test before any of them was full.`,
		Example: `  headroom bench --duration 10s -o before.json
  headroom bench --duration 10s -o after.json
  headroom compare before=before.json after=after.json --html cost.html`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.gated = cmd.Flags().Changed("max-regression"); cmd.Flags().Changed("fail-on") && !o.gated {
				return usagef("--fail-on needs --max-regression")
			}
			next := ""
			if o.output.html == "" {
				next = report.Command(slices.Concat([]string{"headroom", "compare"}, args, carriedFlags(cmd, "json", "csv"), []string{"--html", "compare.html"})...)
			}
			return a.runCompare(cmd.Context(), o, args, next)
		},
	}
	f := cmd.Flags()
	f.StringArrayVar((*[]string)(&o.compare.Metrics), "metric", nil,
		"only metrics with `TEXT` in their name, where * stands for any text; may repeat")
	f.StringArrayVar(&o.better, "better", nil, "say which way is better for metrics with TEXT in their name, as `TEXT=higher` or "+
		"TEXT=lower; may repeat")
	f.DurationVar(&o.compare.Window, "window", 0, "treat the first `DURATION` of each run as the part before the machine was full, such as 20m")
	addResponseThreshold(cmd, &o.compare.Threshold)
	f.Var(percentValue{&o.maxRegression}, "max-regression", "exit with 3 if a metric is worse by more than this")
	addChoice(cmd, &o.failOn, "fail-on", "with --max-regression, exit with 3 on this outcome or a later one in this list", compare.GateUnknown, compare.GateWorse)
	f.StringSliceVar(&o.read.GroupBy, "group-by", nil, "group a table's rows by these `COLUMNS` (default: all that have no other meaning)")
	f.StringVar(&o.read.TimeColumn, "time-column", "", "`NAME` of a timer log's time column")
	f.StringVar(&o.read.UsersColumn, "users-column", "", "`NAME` of a timer log's column of active users")
	f.StringVar(&o.read.ResponseColumn, "response-column", "", "`NAME` of a timer log's response time column")
	addEncoding(cmd, &o.read.Encoding)
	addDateOrder(cmd, &o.read.DateOrder)
	addTimeZone(cmd, &o.read.Zone)
	o.output.addJSON(cmd).addHTML(cmd).addCSV(cmd, "the metrics")
	return cmd
}

func (o *compareOptions) check() error {
	if o.compare.Window < 0 || o.compare.Threshold < 0 {
		return usagef("--window and --threshold cannot be negative")
	}
	for _, rule := range o.better {
		text, direction, _ := strings.Cut(strings.ToLower(rule), "=")
		switch runs.Direction(direction) {
		case runs.Higher:
			o.compare.Higher = append(o.compare.Higher, text)
		case runs.Lower:
			o.compare.Lower = append(o.compare.Lower, text)
		default:
			return usagef("--better %s: write part of a metric's name, then =higher or =lower", rule)
		}
	}
	o.read.Metrics = o.compare.Metrics
	return nil
}

func (a *app) runCompare(ctx context.Context, o compareOptions, args []string, next string) error {
	if err := o.check(); err != nil {
		return err
	}
	update, stop := a.progress("Reading")
	scenarios, warnings, err := read.Scenarios(ctx, args, o.read, update)
	stop()
	if err != nil {
		return err
	}
	if o.gated && len(scenarios) < 2 {
		return usagef("--max-regression needs a baseline and another scenario")
	}
	r, err := compare.Scenarios(scenarios, o.compare)
	if err != nil {
		return err
	}
	r.Warnings = append(warnings, r.Warnings...)
	if o.gated {
		if r.Gate = r.Comparison.Gate(o.maxRegression); r.Gate.Status == compare.GateUnknown {
			r.Warnings.Addf(codes.GateUndecided, "The runs cannot show whether --max-regression was passed. To exit with 3 in that case, "+
				"add --fail-on unknown.")
		}
	}
	if err := a.show(o.output, views{
		result: r,
		text:   func(t *report.Text) { compareview.Text(t, r, next) },
		html:   func(w io.Writer) error { return compareview.HTML(w, "Comparison", "From "+result.Some(args)+".", r) },
		csv:    func() report.Table { return compareview.CSV(r.Comparison) },
	}); err != nil {
		return err
	}

	switch {
	case r.Gate == nil, r.Gate.Status == compare.GateOK:
	case r.Gate.Status == compare.GateWorse, o.failOn == compare.GateUnknown:
		return stoppedf("--max-regression: %s", r.Gate.Reasons[0].Message)
	case r.Tested() == 0: // a gate that could not have failed must not look as if it passed
		return errors.New("--max-regression cannot be checked with only one run: give each scenario at least two")
	}
	return nil
}
