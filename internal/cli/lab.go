package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/assess"
	"headroom/internal/collect"
	"headroom/internal/estate"
	"headroom/internal/lab/actions"
	"headroom/internal/lab/generate"
	"headroom/internal/lab/vcenter"
	"headroom/internal/platform"
	"headroom/internal/report"
	"headroom/internal/result"
)

const (
	labSeed       = 1
	labVMsPerHost = 18
	labMaxDays    = 365
	labGuestCost  = 0.1
)

type labOptions struct {
	hosts, vms, days int
	// sized asks for an estate of that many hosts and VMs, rather than the demo's.
	sized      bool
	weekLater  bool
	platform   estate.Platform
	seed       uint64
	file       string
	server     vcenter.Options
	rebootTime time.Duration
	faults     []string
	output     outputFlags
}

func newLab(a *app) *cobra.Command {
	o := labOptions{platform: estate.VSphere}
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Serve a stand-in vCenter or Proxmox to practise on, or generate a snapshot",
		Long: `Serve a stand-in vCenter on this machine, so that you can try every command without touching a real
one. The lab prints the GOVC_ variables to paste into another terminal, and runs until you press
Ctrl+C. With --platform proxmox it serves Proxmox clusters instead, and prints the PROXMOX_
variables.

The hosts, VMs and history are generated. They are the same as in the demo, with hosts of every
verdict, unless you choose another size with --hosts or --vms. With -o, the lab serves nothing and
writes a snapshot, with a sample every five minutes. Hyper-V and libvirt are available only that
way.

--fault makes something go wrong in a rollout, so that you can practise. It takes:
` + report.Wrap(strings.Join(actions.FaultKinds, ", "), "  ", "  "),
		Example: `  headroom lab
  headroom lab --fault never-returns=esx-web-03
  headroom lab --platform proxmox
  headroom lab --hosts 100 --vms 1800 --days 7 -o generated.zip
  headroom lab --platform hyperv -o hyperv.zip`,
		GroupID: groupChange,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch hosts, vms := cmd.Flags().Changed("hosts"), cmd.Flags().Changed("vms"); {
			case hosts && vms:
				o.sized = true
			case hosts:
				o.sized, o.vms = true, o.hosts*labVMsPerHost
			case vms:
				o.sized, o.hosts = true, max(1, o.vms/labVMsPerHost)
			}
			return a.runLab(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	addChoice(cmd, &o.platform, "platform", "the platform of the generated hosts", estate.VSphere, estate.HyperV, estate.Libvirt, estate.Proxmox)
	flags.IntVar(&o.hosts, "hosts", 0, "generate `N` hosts")
	flags.IntVar(&o.vms, "vms", 0, fmt.Sprintf("generate `N` VMs (default %d a host)", labVMsPerHost))
	flags.IntVar(&o.days, "days", generate.DemoDays, "generate `N` days of history")
	flags.Uint64Var(&o.seed, "seed", labSeed, "the same `NUMBER` gives the same estate")
	flags.StringVarP(&o.file, "output", "o", "", "write a snapshot to `FILE` instead of serving")
	flags.BoolVar(&o.weekLater, "week-later", false, "with -o, write the snapshot of a week later, when half the hosts have changed and "+
		"have 10% more work")
	flags.IntVar(&o.server.Port, "port", 0, "serve on this loopback `PORT` (default a free one)")
	flags.DurationVar(&o.server.Latency, "latency", 0, "delay every call by this `DURATION`, such as 20ms")
	flags.DurationVar(&o.rebootTime, "reboot-time", 2*time.Second, "make a host's reboot take this `DURATION`")
	flags.StringArrayVar(&o.faults, "fault", nil, "make `KIND[=HOST]` go wrong in a rollout; may repeat")
	o.output.addJSON(cmd)
	cmd.MarkFlagsMutuallyExclusive("week-later", "days")
	for _, serving := range []string{"port", "latency", "reboot-time", "fault"} {
		cmd.MarkFlagsMutuallyExclusive("output", serving)
	}
	return cmd
}

func (a *app) runLab(ctx context.Context, o labOptions) error {
	if err := o.check(); err != nil {
		return err
	}
	e, history := o.generate()
	if o.weekLater {
		e, history = generate.WeekLater(e, history, generate.EverySecondHost(e, platform.Rules.For(o.platform).Traits().Scheduler(assess.SCAv1)), labGuestCost)
	}
	if o.file == "" {
		return a.serveLab(ctx, e, history, o)
	}
	update, stop := a.progress("Generating")
	r, err := collect.Save(o.file, e, func(add collect.Add) (result.Notes, error) { return nil, history.Each(ctx, add, update) })
	stop()
	if err != nil {
		return err
	}
	return a.showCollected(o.output, r)
}

func (o labOptions) check() error {
	if o.weekLater && o.file == "" {
		return usagef("--week-later needs -o FILE")
	}
	if o.platform == estate.HyperV && o.file == "" {
		return usagef("there is no stand-in Hyper-V host to serve: pass -o FILE to write a generated snapshot")
	}
	if o.platform == estate.Libvirt && o.file == "" {
		return usagef("there is no stand-in libvirt host to serve: pass -o FILE to write a generated snapshot")
	}
	if o.sized && (o.hosts < 1 || o.vms < 0) {
		return usagef("--hosts must be at least 1, and --vms at least 0")
	}
	if err := estate.CheckSize(o.hosts, o.vms); err != nil {
		return usagef("the lab generates up to the limit of %d hosts and %d VMs", estate.MaxHosts, estate.MaxVMs)
	}
	return checkHistoryDays(o.days, labMaxDays)
}

func (o labOptions) generate() (e *estate.Estate, _ *generate.History) {
	now := time.Now()
	switch {
	case o.platform == estate.HyperV && o.sized:
		e = generate.SizedHyperV(o.hosts, o.vms, o.seed, now)
	case o.platform == estate.HyperV:
		e = generate.HyperV(o.seed, now)
	case o.platform == estate.Libvirt && o.sized:
		e = generate.SizedKVM(o.platform, o.hosts, o.vms, o.seed, now)
	case o.platform == estate.Libvirt:
		e = generate.KVM(o.platform, o.seed, now)
	case o.platform == estate.Proxmox && o.sized:
		e = generate.SizedProxmox(o.hosts, o.vms, o.seed, now)
	case o.platform == estate.Proxmox:
		e = generate.Proxmox(o.seed, now)
	case o.sized:
		e, _ = generate.Sized(o.hosts, o.vms, o.days, o.seed, now)
	default:
		e, _ = generate.Demo(o.seed, now)
	}
	return e, generate.NewHistory(e, generate.Options{Seed: o.seed, End: now, Days: o.days, RealTime: o.file == ""})
}
