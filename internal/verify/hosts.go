package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"headroom/internal/assess"
	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// A host is one that both snapshots hold.
type host struct {
	Host
	before, after stay
	// wasChanged stays true if the host is left out.
	wasChanged bool
	// settled is when the rollout had stopped disturbing the host.
	settled time.Time
	// exact is true if the counters give the occupancy with no assumption.
	exact bool
	// arrivals ran elsewhere before, or not at all. departures run elsewhere now, or not at all.
	arrivals, departures []move
	// slots are the two weeks side by side, with the same VMs in each.
	slots []slot
}

// A stay is a host as one snapshot has it.
type stay struct {
	*estate.Host
	history estate.History
	gauge   assess.Gauge
	week
}

func (s side) stay(h *estate.Host) stay {
	return stay{Host: h, history: s.History, gauge: assess.NewGauge(s.rules, h, s.RunningOn[h.ID])}
}

func (h *host) leaveOut(code, format string, args ...any) {
	if h.Role != LeftOut {
		h.Role = LeftOut
		h.Reasons.Addf(code, format, args...)
	}
}

// match finds each later object's earlier self. IDs differ between kinds of input, and a desktop
// pool makes its VMs anew, so a name that is unique on both sides counts too.
func match[T any](before, after []*T, ref func(*T) estate.Ref) map[*T]*T {
	earlier, taken := map[*T]*T{}, map[*T]bool{}
	for _, key := range []func(*T) string{
		func(o *T) string { return ref(o).ID + "\x00" + ref(o).Name },
		func(o *T) string { return strings.ToLower(ref(o).Name) },
		func(o *T) string { return ref(o).ID },
	} {
		olds, news := map[string][]*T{}, map[string][]*T{}
		for _, o := range before {
			if !taken[o] {
				olds[key(o)] = append(olds[key(o)], o)
			}
		}
		for _, o := range after {
			if earlier[o] == nil {
				news[key(o)] = append(news[key(o)], o)
			}
		}
		for k, found := range news {
			if len(found) == 1 && len(olds[k]) == 1 {
				earlier[found[0]], taken[olds[k][0]] = olds[k][0], true
			}
		}
	}
	return earlier
}

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

func (s *study) pairHosts() error {
	olds, news := pointers(s.before.Estate.Hosts), pointers(s.after.Estate.Hosts)
	for now, then := range match(olds, news, (*estate.Host).Ref) {
		h := &host{Host: Host{Ref: now.Ref(), Role: Control}, before: s.before.stay(then), after: s.after.stay(now)}
		h.SchedulerBefore, h.Scheduler = h.before.gauge.Scheduler(), h.after.gauge.Scheduler()
		if c := s.after.Clusters[now.ClusterID]; c != nil {
			h.Cluster = new(s.after.ClusterRef(c.ID).Name)
		}
		s.hosts = append(s.hosts, h)
	}
	if len(s.hosts) == 0 {
		return fmt.Errorf("%s and %s have no host in common: give two snapshots of the same estate", s.before.Name, s.after.Name)
	}
	slices.SortFunc(s.hosts, func(a, b *host) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	if alone := len(olds) + len(news) - 2*len(s.hosts); alone > 0 {
		s.Warnings.Addf(codes.UnmatchedHosts, "Only one of the snapshots has %s, which cannot be compared.", result.Count(alone, "host"))
	}
	return nil
}

// assignRoles marks the hosts that changed. If none did, the change was one that snapshots do not
// show, and it may have reached any host.
func (s *study) assignRoles() {
	for _, h := range s.hosts {
		h.noteChanges(s.Changed[h.ID])
	}
	unseen := !slices.ContainsFunc(s.hosts, func(h *host) bool { return len(h.Reasons) > 0 })
	if unseen {
		s.Warnings.Addf(codes.NoChangeSeen, "No host's scheduler, build or CPU features changed, so every host counts as "+
			"changed. If only some hosts' guests were patched, name those hosts with --changed.")
	}
	for _, h := range s.hosts {
		if h.wasChanged = unseen || len(h.Reasons) > 0; h.wasChanged {
			h.Role = Changed
		}
		switch was, is := h.before, h.after; {
		case h.wasChanged && !s.Only.Has(h.ID):
			h.leaveOut(codes.NotChosen, "It is not among the hosts chosen.")
		case !s.Rules.For(was.Platform).Traits().Known() || !s.Rules.For(is.Platform).Traits().Known():
			h.leaveOut(codes.NoRules, "This headroom does not know its platform, so it cannot tell what its counters mean.")
		case !was.InService() || !is.InService():
			h.leaveOut(codes.OutOfService, "It was disconnected or in maintenance in one of the snapshots.")
		case was.Cores != is.Cores:
			h.leaveOut(codes.HardwareChanged, "It had %d cores before, and has %d now.", was.Cores, is.Cores)
		case h.SchedulerBefore.Isolates() && h.Scheduler == estate.UnknownScheduler:
			h.leaveOut(codes.UnknownScheduler, "The later snapshot does not say which scheduler it runs.")
		}
	}
}

func (h *host) noteChanges(named bool) {
	was, is := h.before, h.after
	if h.SchedulerBefore != h.Scheduler && (h.SchedulerBefore.Isolates() || h.Scheduler.Isolates()) {
		h.Reasons.Addf(codes.SchedulerChanged, "It went from %s to %s.", h.SchedulerBefore.Title(), h.Scheduler.Title())
	}
	if was.Build != is.Build && min(was.Build, is.Build) > 0 {
		h.Reasons.Addf(codes.BuildChanged, "It went from build %d to %d.", was.Build, is.Build)
	}
	if featuresDiffer(was.Features, is.Features) {
		h.Reasons.Addf(codes.FeaturesChanged, "The CPU features for mitigations that it offers its VMs have changed.")
	}
	if named {
		h.Reasons.Addf(codes.Named, "It was named with --changed.")
	}
}

func featuresDiffer(was, is []string) bool {
	return was != nil && is != nil && !slices.Equal(slices.Sorted(slices.Values(was)), slices.Sorted(slices.Values(is)))
}

// findRolloutEnds starts each host's later period. A scheduler changes only at a boot, and a rollout
// pushes VMs around the whole cluster until its last host is back. Hosts of other clusters start
// with the middle one of the changed hosts, so that controls cover the same days.
func (s *study) findRolloutEnds() {
	const refill = time.Hour
	// A host that was rebooted in the last days must not cost its cluster the whole period.
	straggler := s.after.collectedAt().Add(-leastDays * 24 * time.Hour)
	byCluster := map[string]time.Time{}
	for _, h := range s.hosts {
		if h.settled = h.after.BootTime; h.wasChanged && h.settled.Before(straggler) && h.after.ClusterID != "" {
			byCluster[h.after.ClusterID] = result.Later(byCluster[h.after.ClusterID], h.settled)
		}
	}
	var ends []time.Time
	for _, h := range s.hosts {
		if h.settled = result.Later(h.settled, byCluster[h.after.ClusterID]); h.Role == Changed {
			ends = append(ends, h.settled)
		}
	}
	slices.SortFunc(ends, time.Time.Compare)
	for _, h := range s.hosts {
		if !h.wasChanged && len(ends) > 0 {
			h.settled = result.Later(h.settled, ends[(len(ends)-1)/2])
		}
		h.settled = h.settled.Add(refill)
	}
}

// chooseControls keeps to the changed hosts' own clusters, whose demand is most like theirs, if
// each has a control and there are enough in all.
func (s *study) chooseControls() {
	controlsIn, near := map[string]int{}, 0
	for _, h := range s.having(Changed) {
		controlsIn[h.after.ClusterID] = 0
	}
	var far []*host
	for _, h := range s.having(Control) {
		if _, ok := controlsIn[h.after.ClusterID]; ok {
			controlsIn[h.after.ClusterID]++
			near++
		} else {
			far = append(far, h)
		}
	}
	for _, n := range controlsIn {
		if n == 0 || near < leastHosts {
			return
		}
	}
	for _, h := range far {
		h.leaveOut(codes.OtherCluster, "It is not needed for comparison, because the changed hosts have unchanged ones in their own clusters.")
	}
}
