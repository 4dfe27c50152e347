package assess

import (
	"cmp"
	"slices"

	"headroom/internal/assess/demand"
	"headroom/internal/estate"
)

// The search for options tries moving only a cluster's busiest and largest VMs, and those that may
// be too wide for it. Every VM's history together would not fit in memory.
const (
	busiestMovers = 12
	largestMovers = 4
	widestMovers  = 8
)

// movers keeps, while a group is read, the histories of the VMs that may be moved to another cluster.
type movers struct {
	// named holds the IDs of those that a what-if moves, and wanted of those that are large or wide.
	named, wanted map[string]bool
	seeking       bool
	// busiest is ordered, with the least busy last.
	kept, busiest []mover
}

type mover struct {
	*guest
	trace demand.Trace
}

func (r *reduction) newMovers(g *group) *movers {
	m := &movers{named: r.moving, wanted: map[string]bool{}, seeking: r.SeekOptions && g.cluster != nil}
	if !m.seeking || len(g.hosts) == 0 {
		return m
	}
	var vms []*estate.VM
	narrowest := g.hosts[0].Cores
	for _, h := range g.hosts {
		vms, narrowest = append(vms, r.index.RunningOn[h.ID]...), min(narrowest, h.Cores)
	}
	slices.SortStableFunc(vms, func(a, b *estate.VM) int { return cmp.Compare(b.MemoryInUseMiB(), a.MemoryInUseMiB()) })
	wide := where(vms, func(v *estate.VM) bool { return v.VCPUs > narrowest })
	for _, v := range slices.Concat(vms[:min(len(vms), largestMovers)], wide[:min(len(wide), widestMovers)]) {
		m.wanted[v.ID] = true
	}
	return m
}

// offer keeps the trace that was just read, if it may be needed.
func (m *movers) offer(w *worker, v *guest, trace demand.Trace) {
	switch {
	case m == nil:
	case m.named[v.ID] || m.wanted[v.ID]:
		m.kept = append(m.kept, mover{v, trace})
		w.Keep(demand.Trace{})
	case m.seeking && !v.Agent:
		at, _ := slices.BinarySearchFunc(m.busiest, *v.peakMHz, func(a mover, peak float64) int { return cmp.Compare(peak, *a.peakMHz) })
		if at == busiestMovers {
			return
		}
		var unwanted demand.Trace
		if m.busiest = slices.Insert(m.busiest, at, mover{v, trace}); len(m.busiest) > busiestMovers {
			unwanted, m.busiest = m.busiest[busiestMovers].trace, m.busiest[:busiestMovers]
		}
		w.Keep(unwanted)
	}
}

// share sets the kept histories beside the group's. The candidates of a cluster that has room are dropped.
func (m *movers) share(w *worker, g *group) {
	// A what-if may take the room away, so then every cluster keeps its candidates.
	seeking := m.seeking && (g.WhatIf != nil || g.chosen().inTrouble())
	shared := where(slices.Concat(m.kept, m.busiest), func(v mover) bool { return seeking || m.named[v.ID] })
	for _, v := range shared {
		v.share = new(w.ShareOf(v.trace, g.curve))
	}
	if len(shared) > 0 {
		g.settle() // the group's list of guests holds copies
	}
}
