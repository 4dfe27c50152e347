package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/platform"
	"headroom/internal/report"
	"headroom/internal/report/simulateview"
	"headroom/internal/smt/sim"
)

type simulateOptions struct {
	sim.Options
	host                 string
	cores                int
	vms                  []string
	platform             estate.Platform
	usersNow, usersTotal int
	guestCost            *guestCostValue
	inputs               inputFlags
	output               outputFlags
}

func newSimulate(a *app) *cobra.Command {
	o := simulateOptions{Options: sim.Defaults(), platform: estate.VSphere}
	cmd := &cobra.Command{
		Use:     "simulate [INPUT...]",
		GroupID: groupDecide,
		Short:   "Simulate one host's VMs under each scheduler, and find the best VM layout",
		Long: `Simulate one host under each scheduler. The result shows how much capacity the host keeps, how long
its vCPUs wait, and how much slower its VMs respond. Describe a host with --cores and --vms, or give
an INPUT and --host to use a real host's VMs and their peak load.

With --sweep, simulate also tries more or fewer VMs with more or fewer vCPUs, and recommends the
layout that carries the most work.`,
		Example: `  headroom simulate --cores 32 --vms 8x8 --workload rdsh
  headroom simulate --cores 24 --vms 150x2 --workload vdi --guest-cost vdi --html simulate.html
  headroom simulate --cores 32 --vms 8x8 --workload rdsh --sweep --users-now 180 --users-total 2000
  headroom lab -o estate.zip
  headroom simulate estate.zip --host esx-rdsh-01 --workload rdsh`,
		RunE: func(cmd *cobra.Command, args []string) error { return runSimulate(cmd, a, o, args) },
	}
	const mostUsers = 10_000_000
	flags := cmd.Flags()
	flags.StringVar(&o.host, "host", "", "`NAME` or id of the host in the INPUT")
	flags.Var(numberValue[int]{&o.cores, 1, sim.MaxCores}, "cores", "physical cores of the host")
	flags.StringArrayVar(&o.vms, "vms", nil, "the host's VMs, as a `LIST` such as 2x16,20x4 for two VMs of 16 vCPUs and twenty of 4")
	addChoice(cmd, &o.platform, "platform", "the platform whose schedulers to simulate", estate.VSphere, estate.HyperV, estate.Libvirt, estate.Proxmox)
	addChoice(cmd, &o.Workload, "workload", "what the VMs do", sim.Workloads...)
	o.guestCost = addGuestCost(cmd, &o.GuestCost)
	flags.Var(numberValue[float64]{&o.Threshold, 1.2, 5}, "threshold", "count the host as full when responses take this many times as long")
	flags.Var(percentValue{&o.Load}, "load",
		"share of today's capacity to simulate (default: the peak, or 70%)")
	flags.BoolVar(&o.Sweep, "sweep", false, "try other layouts, and recommend one")
	flags.Var(numberValue[int]{&o.usersNow, 1, mostUsers}, "users-now",
		"number of users that fill a host today; with --host, the users on that host at its peak")
	flags.Var(numberValue[int]{&o.usersTotal, 1, mostUsers}, "users-total", "work out how many hosts this number of users needs")
	flags.Uint64Var(&o.Seed, "seed", o.Seed, "seed `N` for the random choices; the same seed gives the same result")
	flags.Var(numberValue[int]{&o.Seeds, 2, 100}, "seeds", "how many times to repeat each simulation")
	o.inputs.add(cmd)
	o.output.addJSON(cmd).addHTML(cmd).addCSV(cmd, "the schedulers and layouts")
	for _, typed := range []string{"cores", "vms", "platform"} {
		cmd.MarkFlagsMutuallyExclusive("host", typed)
	}
	return cmd
}

func runSimulate(cmd *cobra.Command, a *app, o simulateOptions, paths []string) error {
	switch {
	case cmd.Flags().Changed("load") && (o.Load < 0.01 || o.Load > 2):
		return usagef("--load is from 1%% to 200%%")
	case o.usersTotal > 0 && o.usersNow == 0 && o.Workload != sim.VDI:
		return usagef("--users-total needs --users-now, the users that one host carries today")
	}
	if o.usersNow > 0 {
		o.UsersNow = &o.usersNow
	}
	if o.usersTotal > 0 {
		o.UsersTotal = &o.usersTotal
	}
	host, err := o.describeHost(cmd.Context(), a, paths)
	if err != nil {
		return err
	}
	if host.Ref != nil {
		o.GuestCost = host.GuestCost
	}
	update, stop := a.progress("Simulating")
	o.Progress = update
	r, err := sim.Run(cmd.Context(), host, o.Options)
	stop()
	if err != nil {
		return err
	}
	return a.show(o.output, views{
		result: r,
		text:   func(t *report.Text) { simulateview.Text(t, r, o.next(cmd, paths)) },
		html:   func(w io.Writer) error { return simulateview.HTML(w, r) },
		csv:    func() report.Table { return simulateview.CSV(r) },
	})
}

func (o simulateOptions) describeHost(ctx context.Context, a *app, paths []string) (sim.Host, error) {
	switch {
	case len(paths) == 0 && o.host == "":
		return o.typedHost()
	case len(paths) == 0:
		return sim.Host{}, usagef("--host needs an INPUT that has the host")
	case o.host == "":
		return sim.Host{}, usagef("name one host of the input with --host; 'headroom assess' lists them")
	}
	data, err := o.inputs.load(ctx, paths)
	if err != nil {
		return sim.Host{}, err
	}
	defer data.Close()
	assumed, err := a.configuredAssumptions(o.guestCost, data.Estate)
	if err != nil {
		return sim.Host{}, err
	}
	host, err := sim.FromEstate(ctx, data.Estate, data.History, assumed, o.host)
	host.Doubts = slices.Concat(data.Warnings, host.Doubts)
	return host, err
}

func (o simulateOptions) typedHost() (host sim.Host, err error) {
	if o.cores == 0 || len(o.vms) == 0 && !o.Sweep {
		return host, usagef("give --cores and --vms, or an INPUT and --host")
	}
	host = sim.Host{Platform: o.platform, Traits: platform.Rules.For(o.platform).Traits(), Cores: o.cores}
	layout := strings.Join(o.vms, ",")
	if len(o.vms) == 0 {
		layout = sim.UsualLayout(o.Workload, o.cores)
		host.Doubts.Addf(codes.AssumedLayout, "The host's VMs were not given, so %s is assumed. Give yours with --vms.", layout)
	}
	if host.VMs, err = sim.ParseLayout(layout); err == nil {
		err = host.Check()
	}
	if err != nil {
		return host, usageError{fmt.Errorf("--vms: %w", err)}
	}
	return host, nil
}

// next is the same command with --sweep or, after a sweep, the way to try a layout for real.
func (o simulateOptions) next(cmd *cobra.Command, paths []string) string {
	if o.Sweep {
		return "headroom density --help"
	}
	return report.Command(slices.Concat([]string{"headroom", "simulate"}, paths, carriedFlags(cmd, "html", "csv"), []string{"--sweep"})...)
}
