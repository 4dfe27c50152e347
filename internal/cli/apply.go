package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/rollout"
)

const longestTicket = 200

type applyOptions struct {
	rollout.Options
	path, until, onStop string
	from                []string
	yes, rehearse       bool
	remote              remoteFlags
	output              outputFlags
}

func newApply(a *app) *cobra.Command {
	var o applyOptions
	cmd := &cobra.Command{
		Use:     "apply PLAN",
		Short:   "Carry a plan out, resume it, rehearse it or undo it",
		GroupID: groupChange,
		Long: `Carry a plan out. apply shows what this run will do, and asks before it begins. Before each wave it
checks the cluster's health and its present load. It then empties each host, puts it in maintenance,
changes it and reboots it. A host goes back in service only once apply has seen it run its new
scheduler. No VM is ever powered off.

The first failure stops the rollout. However a run ends, run the same command again to resume it:
apply records each step in a journal beside the plan, called PLAN.journal. Exit code 3 means that
the run paused or failed, and that hosts are left to do.

--canaries changes one host in each cluster, so that trouble shows before the others follow.
--until takes 06:00, 'Sun 06:00' or '2026-03-01 06:00', in this machine's time zone.

--before-host, --after-host and --on-stop run your own commands, in sh, or in PowerShell on Windows.
These get headroom's whole environment, passwords included. HEADROOM_HOST holds the host's name, and
for --on-stop, HEADROOM_STATE says how the run ended.

Hyper-V and libvirt hosts are reached at the addresses that they were collected from, unless you
give others with --from. Hyper-V needs Invoke-Command or --ssh. Proxmox is reached at PROXMOX_URL or
--from, with PROXMOX_TOKEN, and its nodes over ssh.

` + vcenterAccessHelp,
		Example: `  headroom lab -o estate.zip
  headroom plan estate.zip -o plan.json
  headroom apply plan.json --rehearse
  headroom apply plan.json --canaries --soak 2h
  headroom apply plan.json --yes --until 06:00 --ticket CHG-1234
  headroom apply plan.json --cluster staging --skip-host esx-07
  headroom apply plan.json --undo`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.check(cmd); err != nil {
				return err
			}
			o.path = args[0]
			return a.runApply(cmd.Context(), o)
		},
	}
	f := cmd.Flags()
	f.StringArrayVar(&o.from, "from", nil, "`ADDRESS` of a vCenter, Proxmox server or host; may repeat")
	f.BoolVar(&o.yes, "yes", false, "go ahead without asking")
	f.BoolVar(&o.rehearse, "rehearse", false, "try the plan on a copy of the hosts in memory, touching nothing real")
	f.BoolVar(&o.Undo, "undo", false, "give the changed hosts their old settings back")
	f.BoolVar(&o.AcceptLowConfidence, "accept-low-confidence", false, "apply a plan that was made from too little history")
	f.BoolVar(&o.AcceptLoad, "accept-load", false, "begin waves even if the cluster is too busy at present")
	f.StringArrayVar(&o.Clusters, "cluster", nil, "change only the hosts of the cluster `NAME`; may repeat")
	f.StringArrayVar(&o.Hosts, "host", nil, "change only the host `NAME`; may repeat")
	f.StringArrayVar(&o.SkipHosts, "skip-host", nil, "leave the host `NAME` for a later run; may repeat")
	f.BoolVar(&o.Canaries, "canaries", false, "change one host in each cluster, give it VMs back, and stop")
	f.DurationVar(&o.Soak, "soak", 0, "change one host in each cluster first, and watch its load for `DURATION` before going on")
	f.StringVar(&o.until, "until", "", "begin no wave that is not expected to end by `TIME`")
	f.IntVar(&o.Waves, "waves", 0, "stop after `N` waves")
	f.DurationVar(&o.StopAfter, "stop-after", 0, "begin no wave once `DURATION` has passed, such as 4h")
	f.DurationVar(&o.Timeout, "timeout", rollout.DefaultTimeout, "give up on any one step after `DURATION`")
	f.StringVar(&o.BeforeHost, "before-host", "", "run `COMMAND` before each host leaves service")
	f.StringVar(&o.AfterHost, "after-host", "", "run `COMMAND` once each host is back in service")
	f.StringVar(&o.onStop, "on-stop", "", "run `COMMAND` when the run ends, however it ends")
	f.StringVar(&o.Ticket, "ticket", "", "record `TEXT`, such as a change number, in the journal")
	f.Bool("dry-run", false, "point to --rehearse")
	_ = f.MarkHidden("dry-run")
	o.remote.add(cmd, hypervReadTimeout)
	o.output.addJSON(cmd)
	return cmd
}

// check refuses limits that make no sense, and reads --until.
func (o *applyOptions) check(cmd *cobra.Command) (err error) {
	if cmd.Flag("dry-run").Changed {
		return usagef("apply has no --dry-run. To try the plan without touching anything real, pass --rehearse")
	}
	for _, name := range []string{"waves", "stop-after", "timeout", "soak"} {
		value := cmd.Flag(name).Value.String()
		if cmd.Flag(name).Changed && (value == "0" || value == "0s" || strings.HasPrefix(value, "-")) {
			return usagef("--%s must be more than 0", name)
		}
	}
	switch {
	case o.Undo && (o.Canaries || o.Soak > 0):
		return usagef("--undo cannot be used with --canaries or --soak. To change one host back first, use --host or --waves 1")
	case len(o.Ticket) > longestTicket:
		return usagef("--ticket goes on every line of the journal, so keep it to %d characters", longestTicket)
	case !cmd.Flag("until").Changed:
		return nil
	}
	if o.Until, err = rollout.ParseUntil(o.until, time.Now()); err != nil {
		return usagef("--until: %w", err)
	}
	return nil
}
