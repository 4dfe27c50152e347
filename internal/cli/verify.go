package cli

import (
	"context"
	"io"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"headroom/internal/platform"
	"headroom/internal/report"
	"headroom/internal/report/verifyview"
	"headroom/internal/result"
	"headroom/internal/verify"
)

type verifyOptions struct {
	input                    inputFlags
	verify                   verify.Options
	yield                    float64
	guestCost                *guestCostValue
	plan                     string
	changed, clusters, hosts []string
	output                   outputFlags
}

func newVerify(a *app) *cobra.Command {
	var o verifyOptions
	cmd := &cobra.Command{
		Use:   "verify BEFORE AFTER",
		Short: "Find what a change really cost, and whether the forecast held",
		Long: `Find out what a change really cost. Give a snapshot from before the change and one from about a week
after it. verify says how much capacity the changed hosts lost, and compares each host's load with
its forecast. It allows for VMs that moved, and for any change in demand on the hosts that were left
alone. With --plan, it also checks each host's peak against the figure that the plan was approved
with.

It then prints the values of --yield and --guest-cost that match your hosts, or says why it could
not measure them. Give those to assess for a closer forecast of the hosts that are still to come.

A host counts as changed if its scheduler, build or CPU features changed. Snapshots do not show
patches inside VMs, so if you patched those, name their hosts with --changed.`,
		Example: `  headroom lab --days 14 -o before.zip
  headroom lab --week-later -o after.zip
  headroom verify before.zip after.zip --html verify.html`,
		GroupID: groupMeasure,
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runVerify(cmd, o, args[0], args[1])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.plan, "plan", "", "check the figures that were approved in the plan `FILE`")
	flags.StringArrayVar(&o.changed, "changed", nil, "count the host or cluster of this `NAME` as changed; may repeat")
	flags.BoolVar(&o.verify.SchedulerOnly, "scheduler-only", false, "only the scheduler changed, which lets verify measure the yield more closely")
	flags.Var(numberValue[int]{&o.verify.Days, 1, 28}, "days", "use only the last so many days of AFTER (default: all since the change)")
	flags.Var(numberValue[float64]{&o.yield, 1, 2}, "yield", "the --yield that you gave to assess for the forecast (default: a range)")
	o.guestCost = addGuestCost(cmd, &o.verify.GuestCost)
	flags.StringArrayVar(&o.clusters, "cluster", nil, "only the changed hosts in the cluster of this `NAME`; may repeat")
	flags.StringArrayVar(&o.hosts, "host", nil, "only the changed host of this `NAME`; may repeat")
	cmd.MarkFlagsMutuallyExclusive("plan", "yield")
	cmd.MarkFlagsMutuallyExclusive("plan", "guest-cost")
	o.input.add(cmd)
	o.output.addJSON(cmd).addHTML(cmd).addCSV(cmd, "the hosts and their loads")
	return cmd
}

func (a *app) runVerify(cmd *cobra.Command, o verifyOptions, beforePath, afterPath string) (err error) {
	ctx := cmd.Context()
	if o.plan != "" {
		if o.verify.Plan, err = readPlan(o.plan); err != nil {
			return err
		}
	}
	var snapshots []verify.Snapshot
	var warnings result.Notes
	for _, path := range []string{beforePath, afterPath} {
		data, err := o.input.load(ctx, []string{path})
		if err != nil {
			return err
		}
		defer data.Close()
		snapshots = append(snapshots, verify.Snapshot{Name: path, Estate: data.Estate, History: data.History})
		for _, w := range data.Warnings {
			warnings.Addf(w.Code, "%s: %s", path, strings.TrimPrefix(w.Message, path+": "))
		}
	}
	if o.verify.Clusters, err = a.clusterAssumptions(snapshots[1].Estate); err != nil {
		return err
	}
	r, err := o.run(ctx, snapshots[0], snapshots[1])
	if err != nil {
		return err
	}
	r.Warnings = append(warnings, r.Warnings...)
	next := ""
	if troubled := r.Outcome == verify.Above || r.Outcome == verify.Saturated; troubled || len(r.Fit.Flags) > 0 && len(r.Having(verify.Changed)) < len(r.Hosts) {
		words := []string{"headroom", "assess", afterPath}
		if path := cmd.Flag("config"); path.Changed {
			words = append(words, "--config="+path.Value.String())
		}
		next = report.Command(append(words, r.Fit.Flags...)...)
	}
	return a.showVerified(o.output, r, next)
}

func (o verifyOptions) run(ctx context.Context, before, after verify.Snapshot) (_ *verify.Result, err error) {
	options := o.verify
	if o.yield != 0 {
		options.Yield = &o.yield
	}
	var warnings result.Notes
	if options.Only, err = after.Estate.Select(o.clusters, o.hosts, &warnings); err != nil {
		return nil, usageError{err}
	}
	options.Changed = map[string]bool{}
	for _, name := range o.changed {
		named, err := after.Estate.Select(nil, []string{name}, &warnings)
		if err != nil {
			if named, err = after.Estate.Select([]string{name}, nil, &warnings); err != nil {
				return nil, usagef("--changed: no host or cluster in %s is named %q", after.Name, name)
			}
		}
		maps.Copy(options.Changed, named)
	}
	options.Rules, options.GuestWorkload = platform.Rules, o.guestCost.workload
	r, err := verify.Run(ctx, before, after, options)
	if err == nil {
		r.Warnings = append(warnings, r.Warnings...)
	}
	return r, err
}

// showVerified shows a result of verify.Run. next is the command to suggest, if any.
func (a *app) showVerified(o outputFlags, r *verify.Result, next string) error {
	return a.show(o, views{
		result: r,
		text:   func(t *report.Text) { verifyview.Text(t, r, next) },
		html:   func(w io.Writer) error { return verifyview.HTML(w, r) },
		csv:    func() report.Table { return verifyview.CSV(r) },
	})
}
