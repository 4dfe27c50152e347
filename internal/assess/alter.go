package assess

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"headroom/internal/assess/demand"
	"headroom/internal/codes"
	"headroom/internal/config"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// An edit is what a what-if does to one group. Hosts and VMs are by ID.
type edit struct {
	patch     bool
	removed   []string
	additions []addition
	vcpus     map[string]int
	untied    map[string]bool
	// leaving gives each VM's destination, whose own edit has it arriving.
	leaving  map[string]*group
	arriving []arrival
	// known, if not nil, remembers the peaks that each set of moves leaves, and no curve is kept.
	known *knownPeaks
}

// knownPeaks serves one search, which tries many sets of moves.
type knownPeaks struct {
	byMoves map[string]demand.Peaks
	// spare is memory for the curve of the set that is being tried.
	spare demand.Curve
}

func newKnownPeaks() *knownPeaks { return &knownPeaks{byMoves: map[string]demand.Peaks{}} }

// An addition is some hosts of a model or, if that is nil, like the cluster's largest.
type addition struct {
	count int
	model *config.Model
}

// An arrival is a VM from another cluster, with its history.
type arrival struct {
	guest
	from *group
}

func (e edit) empty() bool {
	return !e.patch && len(e.removed)+len(e.additions)+len(e.vcpus)+len(e.untied)+len(e.leaving)+len(e.arriving) == 0
}

// and gives both edits, one after the other.
func (e edit) and(more edit) edit {
	return edit{
		patch: e.patch || more.patch, removed: slices.Concat(e.removed, more.removed),
		additions: slices.Concat(e.additions, more.additions), arriving: slices.Concat(e.arriving, more.arriving),
		vcpus: union(e.vcpus, more.vcpus), untied: union(e.untied, more.untied), leaving: union(e.leaving, more.leaving), known: e.known,
	}
}

func union[V any](a, b map[string]V) map[string]V {
	if len(b) == 0 {
		return a
	}
	both := map[string]V{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

// refit gives a guest as the edit leaves it.
func (e edit) refit(v guest) guest {
	if vcpus, resized := e.vcpus[v.ID]; resized || e.untied[v.ID] {
		v.VM = new(*v.VM)
		if v.VCPUs = cmp.Or(vcpus, v.VCPUs); e.untied[v.ID] {
			v.Ties = nil
		}
	}
	return v
}

// alteration is what a what-if has done to a group.
type alteration struct {
	hypothetical bool
	// reshaped is true if hosts or VMs came or went, and newHosts if hosts did.
	reshaped, newHosts bool
	// relieved is true if the hosts that are full today got more capacity beside them, or lost VMs.
	relieved bool
	// unplaced lists the VMs that had to move, and that no host could run.
	unplaced []guest
	// split is true if no running VM could move between the old hosts and the new.
	split bool
	// added counts the hosts that were added.
	added int
	// cautions say where live migration would stop.
	cautions result.Notes
}

// copy gives a group whose hosts and their lists of guests may be changed.
func (g *group) copy() *group {
	c := *g
	c.hosts = make([]*member, len(g.hosts))
	members := make([]member, len(g.hosts))
	for i, h := range g.hosts {
		members[i], c.hosts[i] = *h, &members[i]
		c.hosts[i].guests = slices.Clone(h.guests)
	}
	c.hypothetical, c.unplaced, c.cautions = true, slices.Clip(c.unplaced), slices.Clip(c.cautions)
	c.evidence.doubts, c.evidence.unread = slices.Clip(c.evidence.doubts), slices.Clip(c.evidence.unread)
	return &c
}

// grown gives the group with every VM using more CPU and memory.
func (g *group) grown(growth float64) *group {
	if growth == 0 {
		return g
	}
	g = g.copy()
	g.growth = 1 + growth
	for _, h := range g.hosts {
		h.ownMiB *= g.growth
		for i := range h.guests {
			v := &h.guests[i]
			v.VM = new(*v.VM)
			v.ConsumedMiB = new(int64(g.growth * float64(v.MemoryInUseMiB())))
			if v.peakMHz != nil {
				v.peakMHz = new(g.growth * *v.peakMHz)
			}
		}
	}
	g.settle()
	return g
}

// altered gives the group after an edit.
func (g *group) altered(e edit) *group {
	if e.empty() {
		return g
	}
	was := g
	g = g.copy()
	var gone []demand.Share
	stillFull := false
	for _, h := range g.hosts {
		h.patched = h.patched || e.patch
		had := len(h.guests)
		h.guests = slices.DeleteFunc(h.guests, func(v guest) bool {
			if e.leaving[v.ID] != nil {
				gone = append(gone, *v.share)
				g.doubtMove(v)
			}
			return e.leaving[v.ID] != nil
		})
		stillFull = stillFull || h.saturated && len(h.guests) == had
		for i, v := range h.guests {
			if h.guests[i] = e.refit(v); h.guests[i].VCPUs < v.VCPUs && (v.peakMHz == nil || v.oneReading) {
				g.evidence.doubts.Addf(codes.VMHistoryThin, "VM %s has no history, so it is unknown whether it can do with fewer vCPUs.", v.Name)
			}
		}
	}
	arriving := slices.SortedFunc(slices.Values(e.arriving), func(a, b arrival) int { return cmp.Compare(a.ID, b.ID) })
	g.moveWork(e, gone, arriving)
	displaced := g.changeHosts(e)
	for _, a := range arriving {
		g.doubtMove(a.guest)
		a.VM = new(*a.VM)
		a.Networks, a.Datastores, a.Features, a.share = nil, nil, nil, nil
		displaced = append(displaced, a.guest)
	}
	g.reshaped = g.reshaped || g.newHosts || len(gone)+len(arriving) > 0
	g.relieved = g.relieved || g.sizeMHz() > was.sizeMHz()+1 || len(gone) > 0 && !stillFull
	g.place(displaced)
	g.settle()
	return g
}

// sizeMHz is the size of the hosts that take VMs.
func (g *group) sizeMHz() (size float64) {
	for _, h := range g.hosts {
		if g.takesVMs(h) {
			size += h.sizeMHz
		}
	}
	return size
}

// doubtMove keeps a move from giving safe unless the VM's own history covers a whole week.
func (g *group) doubtMove(v guest) {
	if !g.knowsWeekOf(v) {
		g.evidence.doubts.Addf(codes.VMHistoryThin, "The history of VM %s does not cover a recent week, so the load that "+
			"moves with it is a guess.", v.Name)
	}
}

func (g *group) knowsWeekOf(v guest) bool {
	return v.share != nil && v.share.Coverage.Before(g.asOf).WholeWeek()
}

// moveWork takes the VMs that leave out of the group's curve, sample by sample, and adds those that arrive.
func (g *group) moveWork(e edit, gone []demand.Share, arriving []arrival) {
	if len(gone)+len(arriving) == 0 {
		return
	}
	ids := append(slices.Sorted(maps.Keys(e.leaving)), g.id())
	for _, a := range arriving {
		ids = append(ids, a.ID)
	}
	key, known := strings.Join(ids, "\x00"), cmp.Or(e.known, &knownPeaks{})
	if peaks, ok := known.byMoves[key]; ok {
		g.curve, g.peaks = nil, peaks
		return
	}
	if len(gone) > 0 {
		known.spare = g.curve.Without(gone, known.spare)
		g.curve = known.spare
	}
	if len(arriving) > 0 {
		var pool demand.Pool
		pool.Add(g.curve, 1, true)
		for len(arriving) > 0 {
			from := arriving[0].from
			var shares []demand.Share
			for _, a := range where(arriving, func(a arrival) bool { return a.from == from }) {
				shares = append(shares, *a.share)
			}
			pool.Add(from.curve.Part(shares), 1, true)
			arriving = where(arriving, func(a arrival) bool { return a.from != from })
		}
		g.curve = pool.Sum()
	}
	if g.peaks = g.curve.Peaks(); e.known != nil {
		g.curve, known.byMoves[key] = nil, g.peaks
	}
}

// onto gives a guest as it is on another host.
func (v guest) onto(h *estate.Host) guest {
	v.VM = new(*v.VM)
	v.HostID, v.ClusterID = h.ID, h.ClusterID
	return v
}
