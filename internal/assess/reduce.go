package assess

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"headroom/internal/assess/demand"
	"headroom/internal/estate"
	"headroom/internal/result"
	"headroom/internal/smt"
)

// A reduction is an estate whose history has been boiled down to what judging it needs.
type reduction struct {
	*Options
	estate  *estate.Estate
	index   *estate.Index
	history estate.History
	// groups holds every group of the estate, and read those whose history is in.
	groups, read []*group
	// moving has a key for the ID of each VM that the what-if names, which is true if the VM moves.
	moving map[string]bool
	// named gives the VM that each name in the what-if means.
	named map[string]*estate.VM
	// vmNames counts the VMs by short name.
	vmNames    map[string]int
	countNames sync.Once
}

// newReduction gives each cluster a group, then each standalone host, then the VMs that have neither.
func newReduction(e *estate.Estate, history estate.History, o *Options) *reduction {
	r := &reduction{Options: o, estate: e, index: e.Index(), history: history}
	newGroup := func(id, name string) *group {
		r.groups = append(r.groups, &group{Options: new(o.in(id)), name: name, growth: 1})
		return r.groups[len(r.groups)-1]
	}
	byCluster, byHost, names := map[string]*group{}, map[string]*group{}, e.ClusterNames()
	for i := range e.Clusters {
		c := &e.Clusters[i]
		byCluster[c.ID] = newGroup(c.ID, names[c.ID])
		byCluster[c.ID].cluster = c
	}
	for i := range e.Hosts {
		h := &e.Hosts[i]
		g := byCluster[h.ClusterID]
		if g == nil {
			g = newGroup(h.ID, h.Name)
		}
		g.hosts, byHost[h.ID] = append(g.hosts, &member{Host: h}), g
	}
	nowhere := newGroup("", "")
	for i := range e.VMs {
		v := &e.VMs[i]
		g := cmp.Or(byHost[v.HostID], byCluster[v.ClusterID], nowhere)
		switch {
		case !v.On:
			g.off = append(g.off, v)
		case byHost[v.HostID] == nil:
			g.strays = append(g.strays, guest{VM: v})
		}
	}
	return r
}

// each works on a few groups at a time.
func each(ctx context.Context, groups []*group, do func(i int, g *group) error) error {
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for i, g := range groups {
		work.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return do(i, g)
		})
	}
	return work.Wait()
}

// A worker holds the buffers that reading one group needs.
type worker struct {
	*demand.Reader
	pool demand.Pool
}

// reduce reads the history of the groups that pass a test and are not read yet.
func (r *reduction) reduce(ctx context.Context, wanted func(*group) bool) error {
	fresh := where(r.groups, func(g *group) bool { return g.rules == nil && wanted(g) })
	workers := sync.Pool{New: func() any { return &worker{Reader: demand.NewReader(r.history)} }}
	inventory := r.inventoryTime()
	if err := each(ctx, fresh, func(_ int, g *group) error {
		w := workers.Get().(*worker)
		defer workers.Put(w)
		return r.readGroup(w, g, inventory)
	}); err != nil {
		return err
	}
	r.read = where(r.groups, func(g *group) bool { return g.rules != nil })
	newest := inventory
	for _, g := range r.read {
		newest = g.newest(newest)
	}
	for _, g := range r.read {
		if !g.asOf.Equal(newest) {
			g.weigh(newest)
		}
	}
	return nil
}

// inventoryTime is that of the newest inventory. One that gives no date is at least as new as the
// last boot that it mentions.
func (r *reduction) inventoryTime() (newest time.Time) {
	dated := map[string]bool{}
	for _, s := range r.estate.Sources {
		dated[s.ID], newest = !s.CollectedAt.IsZero(), result.Later(newest, s.CollectedAt)
	}
	for i := range r.estate.Hosts {
		if h := &r.estate.Hosts[i]; !dated[h.SourceID] {
			newest = result.Later(newest, h.BootTime)
		}
	}
	return newest
}

// newest is the later of a time and the end of the group's history.
func (g *group) newest(t time.Time) time.Time {
	for _, h := range g.hosts {
		t = result.Later(t, h.record.To)
	}
	return t
}

// readGroup takes in the history of a group's hosts and VMs, one at a time.
func (r *reduction) readGroup(w *worker, g *group, inventory time.Time) error {
	hosts := make([]*estate.Host, len(g.hosts))
	var fastestMHz float64
	for i, h := range g.hosts {
		hosts[i], fastestMHz = h.Host, max(fastestMHz, h.MHz)
	}
	g.platform, g.rules = g.Rules.Shared(g.cluster, hosts)
	movers := r.newMovers(g)
	for _, h := range g.hosts {
		var curve demand.Curve
		var err error
		if h.record, curve, err = w.Host(h.Host, g.rules.Traits()); err != nil {
			return err
		}
		// A host of unknown speed is never safe. Any speed lets its load count meanwhile.
		h.rules, h.sizeMHz = g.rules, float64(h.Cores)*cmp.Or(h.MHz, fastestMHz, 2000)
		if h.counted() && g.cluster != nil {
			w.pool.Add(curve, h.sizeMHz, h.InService() || h.record.OneReading)
		}
		for _, v := range r.index.RunningOn[h.ID] {
			h.guests = append(h.guests, guest{VM: v})
		}
		if err := g.readGuests(w, h.guests, h.MHz, movers); err != nil {
			return err
		}
		if g.summarize(h); h.saturated {
			g.full = append(g.full, h.Name)
		}
	}
	if err := g.readGuests(w, g.strays, fastestMHz, nil); err != nil {
		return err
	}
	g.spreadStrayMemory()
	g.curve = w.pool.Sum()
	g.peaks = g.curve.Peaks()
	g.weigh(g.newest(inventory))
	movers.share(w, g)
	return nil
}

func (g *group) readGuests(w *worker, guests []guest, coreMHz float64, movers *movers) error {
	for i := range guests {
		v := &guests[i]
		trace, err := w.VM(v.VM, coreMHz)
		switch {
		case err != nil:
			return err
		case !trace.Empty():
			v.peakMHz = new(trace.PeakMHz(g.Percentile))
			movers.offer(w, v, trace)
		case v.UsageMHz != nil && *v.UsageMHz > 0: // exports often give 0 for every VM, so that is no reading
			v.peakMHz, v.oneReading = v.UsageMHz, true
		}
	}
	return nil
}

// summarize works out the figures of a host that do not depend on the policy.
func (g *group) summarize(h *member) {
	peaks := h.record.Peaks
	h.shown, h.bothBusy, h.saturated = peaks.Shown(g.Percentile), peaks.BothBusy(g.Percentile), peaks.Saturated(g.Percentile)
	h.guestCost = g.guestCostOn(h.Host)
	workMHz := h.sizeMHz * peaks.Work(g.Percentile, smt.Mid, smt.Yield[smt.Mid])
	if len(h.guests) == 0 {
		h.ownMHz = workMHz
	}
	if h.MemoryUsedMiB != nil {
		h.ownMiB = float64(*h.MemoryUsedMiB)
	}
	for i, share := range shares(h.guests) {
		h.guests[i].workMHz = share * workMHz
		h.ownMiB = max(h.ownMiB-float64(h.guests[i].MemoryInUseMiB()), 0)
	}
}

// spreadStrayMemory counts the memory of the VMs whose host is missing on the hosts in service,
// as far as those hosts' own readings do not show it already.
func (g *group) spreadStrayMemory() {
	var strayMiB float64
	for _, v := range g.strays {
		strayMiB += v.memoryMiB()
	}
	hosts := where(g.hosts, func(h *member) bool { return h.InService() })
	for _, h := range hosts {
		strayMiB -= h.ownMiB
	}
	for _, h := range hosts {
		h.ownMiB += max(strayMiB, 0) / float64(len(hosts))
	}
}
