package planner

import (
	"cmp"
	"slices"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/hypervisor"
	"headroom/internal/plan"
	"headroom/internal/result"
	"headroom/internal/room"
)

// cluster is one cluster part-way through a plan.
type cluster struct {
	*room.Cluster
	// changes holds, by host ID, those that got a wave. annotate sets it.
	changes map[string]*plan.Change
}

// newCluster sets out the state in which the plan finds part, before its first wave.
func newCluster(p *plan.Plan, part *plan.Cluster, x *estate.Index) cluster {
	left := plan.Matcher(p.LeaveVMs...)
	s := room.Setup{
		Cluster: x.Clusters[part.ID], Rules: p.RulesOf(part), Standalone: part.Standalone, Hosts: part.Members(x),
		Running: x.RunningOn, Changes: map[string]*plan.Change{}, Budget: p.Budget, Limits: p.Limits,
		Left: func(v *estate.VM) bool { return left(v.Name) },
	}
	for i := range part.Changes {
		if change := &part.Changes[i]; change.Reboot {
			s.Changes[change.ID] = change
		}
	}
	return cluster{Cluster: room.New(s)}
}

func skip(part *plan.Cluster, host estate.Ref, o *room.Obstacle) {
	part.Skipped = append(part.Skipped, plan.Skipped{Ref: host, VM: o.VM, Reasons: o.Reasons})
}

// roll puts the changes of part into waves, and skips the hosts for which it finds none.
// part.Parallel comes in as what was asked for, with 0 for the default.
//
// Large waves can use up the room that a later host needs. assess has found its verdict with one host
// out at a time, so that is tried before a host is skipped for want of room.
func roll(p *plan.Plan, part *plan.Cluster, x *estate.Index) {
	serial := *part
	serial.Changes, serial.Skipped, serial.Notes = slices.Clone(part.Changes), slices.Clip(part.Skipped), slices.Clip(part.Notes)
	if part.WindowShare > 0 {
		part.Parallel = cmp.Or(part.Parallel, 1) // fewer hosts can then fail to come back
	}
	if short := rollAsAsked(p, part, x); short && part.Parallel > 1 {
		serial.Parallel = 1
		if rollAsAsked(p, &serial, x); len(serial.Skipped) < len(part.Skipped) {
			serial.Notes.Addf(codes.ParallelCapped, "At most 1 host may be out at once, because larger waves would leave no room for a later one.")
			*part = serial
		}
	}
}

// rollAsAsked reports whether it skipped a host for want of room.
func rollAsAsked(p *plan.Plan, part *plan.Cluster, x *estate.Index) (short bool) {
	c := newCluster(p, part, x)
	quorum := c.Platform.Quorum(c.Cluster.Cluster, part.Members(x))
	if quorum.Most == 0 && !part.Standalone {
		for _, h := range c.Waiting() {
			skip(part, h.Ref(), room.Obstaclef(codes.NoQuorum, "No host of %s may go out: %s.", part.Name, quorum.Why))
			h.Change = nil
		}
	}
	skips := c.SkipPinned()
	part.Parallel = c.parallel(part, quorum)
	var last *room.Wave
	var bent []string
	each := func(w *room.Wave) {
		part.Waves, bent, last = append(part.Waves, c.describe(w)), append(bent, w.Bent...), w
	}
	if part.WindowShare > 0 {
		skips = append(skips, c.rollInWindows(part, p.Undo, each)...)
	} else {
		skips = append(skips, c.Roll(part.Parallel, each)...)
	}
	for _, s := range skips {
		skip(part, s.Host.Ref(), s.Obstacle)
	}
	skipped := map[string]bool{}
	for _, s := range part.Skipped {
		skipped[s.ID] = true
	}
	part.Changes = slices.DeleteFunc(part.Changes, func(change plan.Change) bool { return skipped[change.ID] })
	if len(part.Waves) > 0 {
		slices.Sort(bent)
		c.annotate(part, last, slices.Compact(bent))
	}
	addQuietWaves(part)
	return slices.ContainsFunc(skips, room.Skip.ForRoom)
}

// parallel is the most hosts that may be out at once.
func (c cluster) parallel(part *plan.Cluster, quorum hypervisor.Quorum) int {
	asked := part.Parallel
	wanted, most, why := cmp.Or(asked, quorum.Usual), max(quorum.Most, 1), quorum.Why
	switch {
	case c.hostStorage():
		most, why = 1, "the hosts' own disks form its datastore"
	case slices.ContainsFunc(c.Hosts, hasHookedVM):
		most, why = 1, "hooks stop some of its VMs"
	case c.HostStorage == nil && asked == 0 && c.Platform.Traits().HostStorage != "":
		most, why = 1, "the input does not say whether it uses "+c.Platform.Traits().HostStorage+"; if it does not, pass --parallel"
	}
	if wanted > most && why != "" && len(c.Waiting()) > 2 {
		part.Notes.Addf(codes.ParallelCapped, "At most %s may be out at once, because %s.", result.Count(most, "host"), why)
	}
	return min(wanted, most)
}

func hasHookedVM(h *room.Host) bool {
	return slices.ContainsFunc(h.VMs, func(v *room.VM) bool { return v.StoppedBy == plan.ByHook })
}

// addQuietWaves takes the hosts that do not reboot last and all at once, after a canary if the
// cluster has had none.
func addQuietWaves(part *plan.Cluster) {
	var quiet []estate.Ref
	for _, change := range part.Changes {
		if !change.Reboot {
			quiet = append(quiet, change.Ref)
		}
	}
	if len(part.Waves) == 0 && len(quiet) > 0 {
		part.Waves, quiet = append(part.Waves, quietWave(quiet[:1])), quiet[1:]
	}
	if len(quiet) > 0 {
		part.Waves = append(part.Waves, quietWave(quiet))
	}
}

func quietWave(hosts []estate.Ref) plan.Wave {
	return plan.Wave{Hosts: hosts, DurationSec: settingSec * len(hosts)}
}
