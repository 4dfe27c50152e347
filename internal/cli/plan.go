package cli

import (
	"cmp"
	"context"
	"io"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/assess"
	"headroom/internal/estate"
	"headroom/internal/plan"
	"headroom/internal/plan/planner"
	"headroom/internal/report"
	"headroom/internal/report/planview"
)

type planOptions struct {
	inputs      inputFlags
	assumptions assessFlags
	choice      planChoice
	calendar    planCalendar
	output      outputFlags
	file        string

	planning          planner.Options
	noHardwareWarning bool
	suppress          string
	depot, profile    string
	listProfiles      bool
}

func newPlan(a *app) *cobra.Command {
	var o planOptions
	cmd := &cobra.Command{
		Use:     "plan INPUT... -o FILE",
		GroupID: groupChange,
		Short:   "Plan which hosts reboot when, and where their VMs go meanwhile",
		Long: `Plan how to change the hosts' scheduler, a few hosts at a time. The plan says which hosts reboot
together, in what is called a wave, and where their VMs go meanwhile. Nothing is changed until you
give the plan to apply.

By default the plan takes every host that needs the change, in every cluster that has room to do
without a host during its reboot. If a host cannot be emptied, the plan skips it, and names the VM
and the reason.

Clusters go in the order of --cluster or of the configuration file. Otherwise the least risky goes
first. With --window, each wave gets a date within your change windows.`,
		Example: `  headroom lab -o estate.zip
  headroom plan estate.zip -o plan.json --html runbook.html
  headroom plan estate.zip -o web.json --cluster web --policy scav2 --parallel 2
  headroom plan estate.zip -o dated.json --window 'Sat 22:00-06:00' --time-zone Europe/Berlin
  headroom plan estate.zip -o quiet.json --suppress-warning off`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.settle(cmd); err != nil {
				return err
			}
			return runPlan(cmd.Context(), a, &o, args)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.file, "output", "o", "", "write the plan to `FILE`, for apply")
	o.choice.add(cmd)
	o.calendar.add(cmd)
	allow := allowValue{&o.planning}
	flags.Var(allow, "allow", "give tight to plan tight clusters too, or window for those that can spare a host only in a change window; "+
		"may repeat")
	_ = cmd.RegisterFlagCompletionFunc("allow", cobra.FixedCompletions(allow.words(), cobra.ShellCompDirectiveNoFileComp))
	flags.Var(numberValue[int]{&o.planning.Parallel, 1, estate.MaxHosts}, "parallel",
		"take at most this many hosts of a cluster out at once (default: a quarter, or one if its storage or quorum needs that)")
	flags.StringArrayVar(&o.planning.LeaveVMs, "leave-vm", nil,
		"do not move VMs that match `PATTERN`, such as 'NTNX-*-CVM', because apply's --before-host will stop them; may repeat")
	addChoice(cmd, &o.suppress, "suppress-warning", "hide or show ESXi's L1TF warning; without --policy, nothing else is changed", "on", "off")
	flags.StringVar(&o.depot, "depot", "", "upgrade ESXi from the offline depot at `PATH`, as the hosts see it")
	flags.StringVar(&o.profile, "profile", "", "`NAME` of the depot's image profile")
	flags.BoolVar(&o.noHardwareWarning, "no-hardware-warning", false, "upgrade although the installer warns that a CPU is near the end of its support")
	flags.BoolVar(&o.listProfiles, "list-profiles", false, "ask a host which profiles the depot holds, and plan nothing")
	o.assumptions.add(cmd)
	o.inputs.add(cmd)
	o.output.addJSON(cmd).addHTML(cmd).addCSV(cmd, "the moves")
	for _, name := range []string{"profile", "html", "csv"} {
		cmd.MarkFlagsMutuallyExclusive("list-profiles", name)
	}
	return cmd
}

// settle checks the flags against each other, and works out the planner's options.
func (o *planOptions) settle(cmd *cobra.Command) error {
	switch {
	case o.depot == "" && (o.profile != "" || o.listProfiles || o.noHardwareWarning):
		return usagef("give the depot's path with --depot")
	case o.depot != "" && o.profile == "" && !o.listProfiles:
		return usagef("--depot needs --profile; --list-profiles shows what the depot holds")
	case o.depot != "" && o.depot[0] != '/':
		return usagef("--depot takes a full path on the hosts, such as /vmfs/volumes/DATASTORE/depot.zip")
	}
	if o.depot != "" {
		o.planning.Upgrade = &plan.Upgrade{Depot: o.depot, Profile: o.profile, NoHardwareWarning: o.noHardwareWarning}
	}
	if o.suppress != "" {
		o.planning.SuppressWarning = new(o.suppress == "on")
		o.planning.KeepScheduler = !cmd.Flags().Changed("policy") && !cmd.Flags().Changed("force-scheduler") && o.depot == ""
	}
	return nil
}

func runPlan(ctx context.Context, a *app, o *planOptions, inputs []string) error {
	warnings, err := o.calendar.settle(&o.planning, o.inputs.options.Zone, time.Now())
	if err != nil {
		return err
	}
	data, err := o.inputs.load(ctx, inputs)
	if err != nil {
		return err
	}
	defer data.Close()
	assumptions, err := a.assumptions(&o.assumptions, data.Estate)
	if err != nil {
		return err
	}
	assumptions.Upgrade, assumptions.ChosenOnly = o.planning.Upgrade, true
	if assumptions.Only, err = o.choice.selection(data.Estate, o.inputs.options.Encoding, &data.Warnings); err != nil {
		return oneLine{err}
	}
	if o.listProfiles {
		return showPlanProfiles(ctx, a, o, data.Estate, assumptions.Only)
	}
	r, err := assess.Run(ctx, data.Estate, data.History, assumptions)
	if err != nil {
		return err
	}
	r.Warnings = slices.Concat(warnings, data.Warnings, r.Warnings)
	if err := a.informPlanner(&o.planning, data.Estate, o.choice.clusters); err != nil {
		return err
	}
	if o.planning.Audit, err = a.auditHosts(data.Estate, inputs, &r.Warnings); err != nil {
		return err
	}
	// From here on memory goes to a few large buffers of JSON, so collecting sooner costs little.
	defer debug.SetGCPercent(debug.SetGCPercent(50))
	p, err := planner.Make(ctx, data.Estate, r, o.planning)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return oneLine{err}
	}
	return showPlan(ctx, a, p, o.file, o.output)
}

// showPlan saves a plan, if file is not empty, and shows its runbook.
func showPlan(ctx context.Context, a *app, p *plan.Plan, file string, output outputFlags) error {
	// An interrupt that comes while a large plan is being written still leaves no file.
	if err := a.save(file, func(w io.Writer) error { return cmp.Or(p.Encode(w), ctx.Err()) }); err != nil {
		return err
	}
	var next []string
	switch {
	case p.Totals().Hosts == 0:
	case file == "":
		next = append(next, "the same command with -o plan.json, to save the plan for apply")
	default:
		next = append(next, report.Command("headroom", "apply", file, "--rehearse"))
	}
	return a.show(output, views{
		result: p,
		text:   func(t *report.Text) { planview.Text(t, p, next...) },
		html:   func(w io.Writer) error { return planview.HTML(w, p) },
		csv:    func() report.Table { return planview.CSV(p) },
	})
}

// oneLine is an error that names hosts or clusters. A line break in a name must not start a line of its own.
type oneLine struct{ error }

func (e oneLine) Error() string { return report.Clean(e.error.Error()) }
func (e oneLine) Unwrap() error { return e.error }
