package assess

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"headroom/internal/assess/demand"
	"headroom/internal/config"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// A whatIf is a what-if file with its names found in the estate.
type whatIf struct {
	*reduction
	// grown holds the groups with the growth applied, and edits what is done to each of those.
	grown []*group
	edits map[*group]edit
}

// findVM gives the one running VM that a name in the what-if means.
func (r *reduction) findVM(name config.Text, vms []*estate.VM) (*estate.VM, error) {
	found, _ := estate.Match(name.Value, vms, (*estate.VM).Ref)
	running := where(found, func(v *estate.VM) bool { return v.On })
	switch {
	case len(found) == 0:
		return nil, r.WhatIf.Errorf(name.Line, "no VM is named %q", name.Value)
	case len(running) == 0:
		return nil, r.WhatIf.Errorf(name.Line, "VM %s is powered off, so it has no load to change", found[0].Name)
	case len(running) > 1:
		ids := make([]string, len(running))
		for i, v := range running {
			ids[i] = v.ID
		}
		return nil, r.WhatIf.Errorf(name.Line, "%d running VMs are named %q: write one of their ids, %s", len(ids), name.Value, result.Some(ids))
	case r.index.Hosts[running[0].HostID] == nil:
		return nil, r.WhatIf.Errorf(name.Line, "the host of VM %s is missing from the input, so its load is unknown", running[0].Name)
	}
	return running[0], nil
}

// findMoving notes the VMs whose histories must be kept, before any is read.
func (r *reduction) findMoving() error {
	vms := make([]*estate.VM, len(r.estate.VMs))
	for i := range vms {
		vms[i] = &r.estate.VMs[i]
	}
	r.moving, r.named = map[string]bool{}, map[string]*estate.VM{}
	for _, change := range r.WhatIf.VMs {
		v, err := r.findVM(change.Name, vms)
		if err != nil {
			return err
		}
		r.named[change.Name.Value] = v
		r.moving[v.ID] = r.moving[v.ID] || change.Cluster.Given()
	}
	return nil
}

// imagine applies the growth, and works out each group's edit. Without a what-if it changes nothing.
func (r *reduction) imagine() (*whatIf, error) {
	w := &whatIf{reduction: r, grown: slices.Clone(r.read), edits: map[*group]edit{}}
	if r.WhatIf == nil {
		return w, nil
	}
	for i, g := range w.grown {
		w.grown[i] = g.grown(float64(r.WhatIf.Growth))
	}
	for _, change := range r.WhatIf.VMs {
		if err := w.changeVM(change); err != nil {
			return nil, err
		}
	}
	for _, change := range r.WhatIf.Clusters {
		if err := w.changeCluster(change); err != nil {
			return nil, err
		}
	}
	for _, change := range r.WhatIf.Clusters {
		g, _ := w.cluster(change.Name)
		if e := w.edits[g]; len(e.removed) == len(g.hosts) && len(e.removed) > 0 && len(e.additions) == 0 {
			return nil, w.WhatIf.Errorf(change.Name.Line, "this removes every host of %s: add some with add_hosts", g.name)
		}
	}
	return w, nil
}

func (w *whatIf) cluster(name config.Text) (*group, error) {
	id, err := config.FindCluster(w.estate, name.Value)
	if err != nil {
		return nil, w.WhatIf.Errorf(name.Line, "%w", err)
	}
	return w.grown[slices.IndexFunc(w.grown, func(g *group) bool { return g.id() == id })], nil
}

func (w *whatIf) changeCluster(change config.ClusterChange) error {
	g, err := w.cluster(change.Name)
	if err != nil {
		return err
	}
	e, line := edit{patch: change.Patch}, change.Name.Line
	switch {
	case change.AddHosts+len(change.RemoveHosts) == 0:
	case g.cluster == nil:
		return w.WhatIf.Errorf(line, "%s is a host in no cluster, so no host can be added to it or removed", g.name)
	case change.AddHosts > 0 && largest(g.hosts) == nil:
		return w.WhatIf.Errorf(line, "no host of %s has a known load, size and memory, so the effect of more hosts cannot be worked out", g.name)
	case change.AddHosts > 0:
		e.additions = []addition{{change.AddHosts, change.Host}}
	}
	for _, name := range change.RemoveHosts {
		found, _ := estate.Match(name.Value, g.hosts, func(h *member) estate.Ref { return h.Ref() })
		switch {
		case len(found) == 0:
			return w.WhatIf.Errorf(name.Line, "no host of %s is named %q", g.name, name.Value)
		case len(found) > 1:
			return w.WhatIf.Errorf(name.Line, "%d hosts of %s are named %q: write the full name, or the id", len(found), g.name, name.Value)
		case slices.Contains(e.removed, found[0].ID) || slices.Contains(w.edits[g].removed, found[0].ID):
			return w.WhatIf.Errorf(name.Line, "host %s is removed twice", found[0].Name)
		case found[0].working() && !found[0].counted():
			return w.WhatIf.Errorf(name.Line, "the load of %s is unknown, so it cannot be given to the other hosts", found[0].Name)
		}
		if tied := where(found[0].guests, func(v guest) bool { return isTied(v.VM) && !w.edits[g].untied[v.ID] }); len(tied) > 0 {
			return w.WhatIf.Errorf(name.Line, "%s holds %s, which cannot leave it: list each under vms, with untie: true",
				found[0].Name, result.Some(names(tied)))
		}
		e.removed = append(e.removed, found[0].ID)
	}
	w.edits[g] = w.edits[g].and(e)
	return nil
}

// isTied reports whether a VM would have to be untied before it left its host.
func isTied(v *estate.VM) bool { return cannotMove(v) && !v.Agent }

func (w *whatIf) changeVM(change config.VMChange) error {
	g, home, v := w.locate(w.named[change.Name.Value])
	e, line := edit{}, change.Name.Line
	if was := w.edits[g]; was.vcpus[v.ID] > 0 || was.untied[v.ID] || was.leaving[v.ID] != nil {
		return w.WhatIf.Errorf(line, "VM %s is listed twice: put its changes together", v.Name)
	}
	if change.VCPUs > 0 {
		if least := home.leastVCPUs(v, 1); change.VCPUs < least && change.VCPUs < v.VCPUs {
			return w.WhatIf.Errorf(line, "VM %s keeps %s busy at its peak, so %d would be too few: fewer vCPUs do not lower its demand",
				v.Name, result.Count(min(least, v.VCPUs), "vCPU"), change.VCPUs)
		}
		e.vcpus = map[string]int{v.ID: change.VCPUs}
	}
	if change.Untie {
		e.untied = map[string]bool{v.ID: true}
	}
	if change.Cluster.Given() {
		to, err := w.cluster(change.Cluster)
		if err != nil {
			return err
		}
		if why := unmovable(e.refit(v), g, to); why != "" {
			return w.WhatIf.Errorf(line, "VM %s cannot move to %s: %s", v.Name, to.name, why)
		}
		v = g.withShare(home, v)
		e.leaving = map[string]*group{v.ID: to}
		w.edits[to] = w.edits[to].and(edit{arriving: []arrival{{e.refit(v), g}}})
	}
	w.edits[g] = w.edits[g].and(e)
	return nil
}

func (w *whatIf) locate(v *estate.VM) (*group, *member, guest) {
	for _, g := range w.grown {
		for _, h := range g.hosts {
			if h.ID == v.HostID {
				return g, h, h.guests[slices.IndexFunc(h.guests, func(other guest) bool { return other.ID == v.ID })]
			}
		}
	}
	panic("assess: a running VM's host is in no group")
}

// leastVCPUs is how many vCPUs hold a VM's peak if each may be busy for a share of the time. It is 0
// if the VM's demand is unknown.
func (h *member) leastVCPUs(v guest, share float64) int {
	if v.peakMHz == nil || h.MHz == 0 {
		return 0
	}
	return int(math.Ceil(*v.peakMHz * (1 + h.guestCost) / (share * h.MHz)))
}

// unmovable says why a VM cannot move between two groups. It is empty if it can.
func unmovable(v guest, from, to *group) string {
	switch {
	case from == to:
		return "it is there already"
	case from.cluster == nil || to.cluster == nil:
		return "VMs can be moved only from one cluster to another"
	case v.Agent:
		return "it is an agent VM, which the platform manages itself"
	case isTied(v.VM):
		return fmt.Sprintf("it is tied to its host (%s). Add untie: true", describeTies(v.Ties))
	case from.peaks.Empty() || to.peaks.Empty():
		return "the load of one of the two clusters is unknown"
	}
	return ""
}

// withShare sees that a VM has a share of its cluster's work. One with no history takes an even part.
func (g *group) withShare(home *member, v guest) guest {
	if v.share != nil {
		return v
	}
	var all float64
	for _, h := range g.hosts {
		all += h.ownMHz
		for _, other := range h.guests {
			all += other.workMHz
		}
	}
	v.share = new(demand.EvenShare(v.workMHz/max(all, 1), g.curve))
	home.guests[slices.IndexFunc(home.guests, func(other guest) bool { return other.ID == v.ID })] = v
	return v
}

// write gives the whole what-if file that has one more edit of a group.
func (w *whatIf) write(g *group, e edit) *config.WhatIf {
	file := &config.WhatIf{}
	if w.WhatIf != nil {
		*file = config.WhatIf{Growth: w.WhatIf.Growth, Clusters: slices.Clone(w.WhatIf.Clusters), VMs: slices.Clone(w.WhatIf.VMs)}
	}
	change := config.ClusterChange{Name: w.clusterName(g), Patch: e.patch}
	for _, h := range g.hosts {
		if slices.Contains(e.removed, h.ID) {
			found, _ := estate.Match(h.Name, g.hosts, func(h *member) estate.Ref { return h.Ref() })
			change.RemoveHosts = append(change.RemoveHosts, nameOf(h.Ref(), len(found)))
		}
	}
	for _, a := range e.additions { // an option has one at most
		change.AddHosts, change.Host = a.count, a.model
	}
	if change.Patch || change.AddHosts > 0 {
		file.Clusters = append(file.Clusters, change)
	}
	ids := slices.Concat(slices.Collect(maps.Keys(e.vcpus)), slices.Collect(maps.Keys(e.untied)), slices.Collect(maps.Keys(e.leaving)))
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		v := w.index.VMs[id]
		change := config.VMChange{Name: nameOf(v.Ref(), w.namesakes(v)), VCPUs: e.vcpus[id], Untie: e.untied[id]}
		if to := e.leaving[id]; to != nil {
			change.Cluster = w.clusterName(to)
		}
		file.VMs = append(file.VMs, change)
	}
	return file
}

// nameOf names an object, by its ID if more than one has its name.
func nameOf(ref estate.Ref, namesakes int) config.Text {
	if namesakes != 1 {
		return config.Text{Value: ref.ID}
	}
	return config.Text{Value: ref.Name}
}

func (w *whatIf) clusterName(g *group) config.Text {
	if id, err := config.FindCluster(w.estate, g.name); err != nil || id != g.id() {
		return config.Text{Value: g.id()}
	}
	return config.Text{Value: g.name}
}

// namesakes counts the VMs whose name could be taken for this one's, with itself.
func (r *reduction) namesakes(v *estate.VM) int {
	r.countNames.Do(func() {
		r.vmNames = make(map[string]int, len(r.estate.VMs))
		for i := range r.estate.VMs {
			r.vmNames[estate.ShortName(r.estate.VMs[i].Name)]++
		}
	})
	return r.vmNames[estate.ShortName(v.Name)]
}
