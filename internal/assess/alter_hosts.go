package assess

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/internal/codes"
	"headroom/internal/config"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/room"
)

// mostOverhead is the share of a host's memory that the hypervisor and its storage may use themselves.
const mostOverhead = 0.25

// changeHosts removes and adds hosts, and returns the VMs that are left without one.
func (g *group) changeHosts(e edit) (displaced []guest) {
	if len(e.removed)+len(e.additions) == 0 {
		return nil
	}
	g.newHosts = true
	before, overheadMiB := g.hosts, g.overheadMiB()
	bothBusy := g.peaks.BothBusy(g.Percentile) / max(g.sizeMHz(), 1)
	var ownMHz, ownMiB float64
	g.hosts = nil
	for _, h := range before {
		if !slices.Contains(e.removed, h.ID) {
			g.hosts = append(g.hosts, h)
			continue
		}
		displaced = append(displaced, h.guests...)
		ownMHz, ownMiB = ownMHz+h.ownMHz, ownMiB+max(h.ownMiB-mostOverhead*float64(h.MemoryMiB), 0)
	}
	for _, a := range e.additions {
		like := cmp.Or(largest(g.hosts), largest(before))
		for range a.count {
			h := g.newHost(like, a.model)
			if h.ownMiB = overheadMiB; len(e.removed) > 0 {
				h.bothBusy = bothBusy
			}
			g.hosts = append(g.hosts, h)
		}
		if a.count > 0 && a.model != nil {
			g.cautionAbout(g.hosts[len(g.hosts)-1], before)
		}
	}
	g.spreadOwn(ownMHz, ownMiB)
	return displaced
}

// largest is the host that added ones are like, or nil if none is fully known.
func largest(hosts []*member) (found *member) {
	for _, h := range hosts {
		if h.sized() && !h.Disconnected && (found == nil || cmp.Or(cmp.Compare(h.sizeMHz, found.sizeMHz), cmp.Compare(h.MemoryMiB, found.MemoryMiB)) > 0) {
			found = h
		}
	}
	return found
}

// overheadMiB is the memory that an empty host is taken to use: the least that any uses beyond its VMs.
func (g *group) overheadMiB() float64 {
	var all []float64
	for _, h := range g.hosts {
		if h.InService() && len(h.guests) > 0 {
			all = append(all, min(h.ownMiB, mostOverhead*float64(h.MemoryMiB)))
		}
	}
	if len(all) == 0 {
		return 0
	}
	return slices.Min(all)
}

// newHost makes an empty host like another. A model replaces its hardware, and comes with a current build.
func (g *group) newHost(like *member, model *config.Model) *member {
	g.added++
	host := *like.Host
	host.ID, host.Name = fmt.Sprintf("%s/what-if-%d", g.id(), g.added), fmt.Sprintf("%s-new-%02d", g.name, g.added)
	host.Maintenance, host.Configured, host.Usage, host.MemoryUsedMiB, host.Unread = false, host.Scheduler, nil, nil, nil
	h := &member{Host: &host, rules: like.rules, sizeMHz: like.sizeMHz, guestCost: like.guestCost, evidence: g.evidence, added: true, patched: like.patched}
	h.model = cmp.Or(model, like.model)
	if model != nil {
		host.CPU, host.Report, host.Options = estate.CPU{Brand: model.CPU}, nil, nil
		host.Sockets, host.Cores, host.Threads, host.MHz = model.Sockets, model.Cores, 2*model.Cores, model.MHz
		host.MemoryMiB, host.SMTAvailable, host.SMTActive = int64(model.MemoryGiB)<<10, new(true), new(true)
		host.Scheduler = g.rules.Traits().Scheduler(Unmitigated)
		host.Configured = host.Scheduler
		h.sizeMHz, h.guestCost, h.patched = float64(model.Cores)*model.MHz*cmp.Or(model.Speed, 1), g.guestCostOn(&host), true
	}
	return h
}

// spreadOwn shares out what no known VM explains. VMs that the source left out do that work, and they
// would be spread over the hosts whose VMs are unknown, as the new ones' are.
func (g *group) spreadOwn(ownMHz, ownMiB float64) {
	serving := where(g.hosts, g.takesVMs)
	takers := where(serving, func(h *member) bool { return len(h.guests) == 0 })
	if len(takers) == 0 {
		takers = serving
	}
	var sizeMHz float64
	for _, h := range takers {
		ownMHz, sizeMHz = ownMHz+h.ownMHz, sizeMHz+h.sizeMHz
	}
	for _, h := range takers {
		h.ownMHz = ownMHz * h.sizeMHz / max(sizeMHz, 1)
	}
	for _, h := range serving {
		h.ownMiB += ownMiB / float64(len(serving))
	}
}

// cautionAbout says where a host of another processor would stop live migration.
func (g *group) cautionAbout(h *member, present []*member) {
	for _, other := range present {
		generation, others := room.Generation(h.CPU), room.Generation(other.CPU)
		switch {
		case cpu.OtherVendor(h.CPU, other.CPU):
			g.cautions.Addf(codes.MixedCPUs, "A running VM cannot move between the present %s hosts and the new %s ones, whose CPUs are "+
				"from another maker. To move a VM between them, you must shut it down.", others, generation)
			g.cluster = new(*g.cluster)
			g.cluster.EVCMode = "" // no mask spans two makers
		case generation != others && !g.rules.MasksCPU(g.cluster, &estate.VM{}):
			g.cautions.Addf(codes.MixedCPUs, "A running VM cannot move between the present %s hosts and the new %s ones, unless "+
				"the cluster is first set to hide the difference between CPU generations.", others, generation)
		default:
			continue
		}
		g.split = true
		return
	}
}

// A landing is a host and what it carries, while VMs are given to hosts.
type landing struct {
	outlook
	workMHz, memoryMiB float64
}

func (l *landing) fullnessWith(v guest) float64 {
	return max((l.workMHz+v.workMHz)/l.sizeMHz, (l.memoryMiB+v.memoryMiB())/float64(l.MemoryMiB))
}

func (l *landing) take(v guest) {
	l.guests, l.workMHz, l.memoryMiB = append(l.guests, v.onto(l.Host)), l.workMHz+v.workMHz, l.memoryMiB+v.memoryMiB()
}

// place gives each VM that has no host to the least full one that can run it. Where no VM could
// live-migrate to the new hosts, those get their part of all the VMs, as the admin would have to arrange.
func (g *group) place(displaced []guest) {
	if len(displaced) == 0 && !g.split {
		return
	}
	var hosts []*landing
	for _, o := range g.outlooks(g.resolve(), g.Policy == Auto) {
		if !o.sized() || !g.takesVMs(o.member) {
			continue
		}
		l := &landing{o, o.ownMHz, o.ownMiB}
		guests := o.guests
		o.guests = nil
		for _, v := range guests {
			if g.split && !cannotMove(v.VM) {
				displaced = append(displaced, v)
			} else {
				o.guests, l.workMHz, l.memoryMiB = append(o.guests, v), l.workMHz+v.workMHz, l.memoryMiB+v.memoryMiB()
			}
		}
		hosts = append(hosts, l)
	}
	slices.SortStableFunc(displaced, func(a, b guest) int { return cmp.Compare(b.workMHz, a.workMHz) })
	for _, v := range displaced {
		var best *landing
		for _, l := range hosts {
			if v.MemoryMiB <= l.MemoryMiB && (best == nil || l.fullnessWith(v) < best.fullnessWith(v)) && l.takes(v.VM) {
				best = l
			}
		}
		if best == nil {
			if g.unplaced = append(g.unplaced, v); len(hosts) == 0 {
				continue
			}
			best = hosts[0] // so that its memory still counts
		}
		best.take(v)
	}
}
