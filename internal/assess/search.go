package assess

import (
	"cmp"
	"slices"

	"headroom/internal/config"
	"headroom/internal/smt"
)

// A search looks for the ways to make one cluster safe. It judges every candidate exactly as a
// what-if would be judged, so each way that it finds can be replayed.
type search struct {
	*whatIf
	// g is the cluster before any edit. base is what the admin's own what-if does to it.
	g    *group
	base edit
	// targets are the clusters that could take its VMs.
	targets []*haven
	found   []way
	// wasted counts the pairs of a VM and a host in the rehearsals that sets of moves have failed.
	wasted int
}

// A way is an edit that makes the cluster hold, and the forecast that shows it.
type way struct {
	edit
	*forecast
}

func (s *search) judge(e edit) *forecast { return s.g.altered(s.base.and(e)).chosen() }

// run tries each mix of a patch and changes to VMs, and finishes each with hosts and moves.
func (s *search) run(today *forecast) {
	s.base.known = newKnownPeaks()
	starts := []way{{edit{}, today}}
	if patched := s.judge(edit{patch: true}); patched.policy != today.policy {
		starts = append(starts, way{edit{patch: true}, patched})
	}
	for _, start := range starts {
		for _, unblocked := range s.unblock(start) {
			s.finish(unblocked)
			if freed, ok := s.untieAll(unblocked); ok {
				s.finish(freed)
			}
			for _, uncrowded := range s.uncrowd(unblocked) {
				s.finish(uncrowded)
			}
		}
		if len(start.stuck) > 0 {
			s.replace(start) // a larger host may run what none can today
		}
	}
}

// finish makes room with hosts like the present ones, and with each model on offer.
func (s *search) finish(w way) {
	if w.holds() {
		s.found = append(s.found, w)
		return
	}
	if largest(s.g.hosts) != nil {
		s.withHosts(w.edit, nil, 1, true)
		s.replace(w)
	}
}

// withHosts records the fewest hosts of a model, from least on, that make the cluster hold after an
// edit. With moves, it also looks for VMs whose leaving saves some. It returns the number, or -1.
func (s *search) withHosts(e edit, model *config.Model, least int, moves bool) int {
	adding := func(n int) edit {
		if n == 0 {
			return e
		}
		return e.and(edit{additions: []addition{{n, model}}})
	}
	added, f := leastHosts(least, len(s.g.hosts), func(n int) *forecast { return s.judge(adding(n)) })
	if f != nil {
		s.found = append(s.found, way{adding(added), f})
	} else {
		added = -1
	}
	if moves {
		fewest := min(len(e.removed), 1) // removing hosts and adding none is no replacement
		s.withMoves(adding, fewest, max(added-1, 0))
	}
	return added
}

// smallCluster is the most hosts in a cluster for which the search takes fewer short cuts.
const smallCluster = 8

// replace tries each model in place of some of the hosts, the smallest first, and in place of all.
func (s *search) replace(w way) {
	if largest(s.g.hosts) == nil || len(s.Models) == 0 {
		return
	}
	old := where(s.g.hosts, func(h *member) bool {
		return h.sized() && !slices.Contains(s.base.removed, h.ID) &&
			!slices.ContainsFunc(h.guests, func(v guest) bool { return isTied(v.VM) && !s.base.untied[v.ID] && !w.untied[v.ID] })
	})
	slices.SortStableFunc(old, func(a, b *member) int { return cmp.Compare(a.sizeMHz, b.sizeMHz) })
	removing := func(n int) edit {
		var e edit
		for _, h := range old[:n] {
			e.removed = append(e.removed, h.ID)
		}
		return w.and(e)
	}
	for i := range s.Models {
		// More old hosts can go for as long as the same number of new ones will do, which frees licences.
		most, fewest := 0, -1
		for n := 1; n < len(old); n++ {
			added := s.withHosts(removing(n), &s.Models[i], 1, false)
			if fewest >= 0 && added > fewest {
				break
			}
			if added >= 0 {
				most, fewest = n, added
			}
		}
		for n := 1; n <= len(old); n++ {
			if n == 1 || n == most || n == len(old) || len(old) <= smallCluster {
				s.withHosts(removing(n), &s.Models[i], 1, true)
			}
		}
		// In a small cluster it matters which host goes: a crowded one, or one that is short of memory.
		for k := 1; k < len(old) && len(old) <= smallCluster; k++ {
			s.withHosts(w.and(edit{removed: []string{old[k].ID}}), &s.Models[i], 1, true)
		}
	}
}

// changeable reports whether an option may resize, untie or move a VM. Those that the admin's what-if
// names are left as it has them.
func (s *search) changeable(v guest, e edit) bool {
	_, named := s.moving[v.ID]
	return !named && !v.Agent && e.leaving[v.ID] == nil && s.index.Hosts[s.index.VMs[v.ID].HostID] != nil
}

// unblock gives the ways to deal with the VMs that could not run afterwards: resize, untie or move
// them, with each of those preferred in turn.
func (s *search) unblock(w way) (ways []way) {
	if len(w.stuck) == 0 {
		return []way{w}
	}
	cures := []func(way, guest) (edit, bool){s.shrink, s.untie, s.evict}
	for first := range cures {
		e, cured := w.edit, 0
		for _, v := range where(w.stuck, func(v guest) bool { return s.changeable(v, w.edit) }) {
			for i := range cures {
				if cure, ok := cures[(first+i)%len(cures)](way{e, w.forecast}, v); ok {
					e, cured = e.and(cure), cured+1
					break
				}
			}
		}
		if cured < len(w.stuck) || slices.ContainsFunc(ways, func(other way) bool { return other.kinds() == e.kinds() }) {
			continue
		}
		if f := s.judge(e); len(f.stuck) == 0 {
			ways = append(ways, way{e, f})
		}
	}
	return ways
}

// fewestVCPUs is how narrow an option may make a VM: its peak must stay within the limit. It is 0
// for a VM with no history.
func (s *search) fewestVCPUs(home *member, v guest) int {
	if v.oneReading {
		return 0
	}
	return home.leastVCPUs(v, s.g.Limit)
}

// shrink cuts a VM to the width of its host, if its peak allows that.
func (s *search) shrink(w way, v guest) (edit, bool) {
	home := w.outlookOf(v.HostID)
	most, least := home.MostVCPUs(v.VM, home.scheduler), s.fewestVCPUs(home.member, v)
	return edit{vcpus: map[string]int{v.ID: most}}, least > 0 && least <= most
}

// untie frees a VM that another host of the cluster could run.
func (s *search) untie(w way, v guest) (edit, bool) {
	return edit{untied: map[string]bool{v.ID: true}},
		isTied(v.VM) && slices.ContainsFunc(w.outlooks, func(o outlook) bool { return o.takes(v.VM) })
}

// evict moves a VM to another cluster.
func (s *search) evict(w way, v guest) (edit, bool) {
	var e edit
	if isTied(v.VM) {
		e.untied = map[string]bool{v.ID: true}
	}
	if !s.mayLeave(v) {
		return e, false
	}
	e.leaving = s.destinations(w.and(e), []guest{v})
	return e, e.leaving != nil
}

// untieAll frees the tied VMs, if there are only a few. Their work must stay on their own hosts, which
// more hosts do not relieve.
func (s *search) untieAll(w way) (way, bool) {
	tied := where(w.guests, func(v guest) bool { return isTied(v.VM) && s.changeable(v, w.edit) })
	if len(tied) == 0 || len(tied) > mostMoved || w.holds() {
		return w, false
	}
	e := w.and(edit{untied: s.leaving(tied).untied})
	return way{e, s.judge(e)}, true
}

// mostResized is how many VMs one option may resize.
const mostResized = 12

// uncrowd gives ways to narrow the wide VMs that would crowd a host with one thread per core. The
// VMs with the most vCPUs to spare go first, and it keeps the fewest that save each host.
func (s *search) uncrowd(w way) (ways []way) {
	type cut struct {
		id           string
		vcpus, saved int
	}
	var cuts []cut
	for _, o := range where(w.outlooks, func(o outlook) bool { return o.crowding > 0 }) {
		for _, v := range o.guests {
			least := s.fewestVCPUs(o.member, v)
			if v.VCPUs < smt.WideVCPUs || least == 0 || least >= v.VCPUs || !s.changeable(v, w.edit) || w.vcpus[v.ID] > 0 {
				continue
			}
			c := cut{v.ID, max(least, smt.WideVCPUs-1), v.VCPUs}
			if c.vcpus >= smt.WideVCPUs {
				c.saved -= c.vcpus
			}
			cuts = append(cuts, c)
		}
	}
	slices.SortStableFunc(cuts, func(a, b cut) int { return b.saved - a.saved })
	fewest := w.hostsToAdd()
	e := w.edit
	for _, c := range cuts[:min(len(cuts), mostResized)] {
		if fewest != nil && *fewest == 0 {
			break
		}
		e = e.and(edit{vcpus: map[string]int{c.id: c.vcpus}})
		f := s.judge(e)
		if added := f.hostsToAdd(); added != nil && (fewest == nil || *added < *fewest) {
			ways, fewest = append(ways, way{e, f}), added
		}
	}
	if len(cuts) > 0 && len(s.targets) > 0 && (fewest == nil || *fewest > 0) {
		ways = append(ways, way{e, s.judge(e)}) // it may save a host together with a move
	}
	return ways
}

func (f *forecast) outlookOf(hostID string) outlook {
	return f.outlooks[slices.IndexFunc(f.outlooks, func(o outlook) bool { return o.ID == hostID })]
}
