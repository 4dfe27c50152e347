package verify

import (
	"fmt"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// A move is a VM that a host gained or lost.
type move struct {
	// was and is are the VM in each snapshot, and nil where it did not run on a host that both have.
	was, is *estate.VM
	// from is the host that it ran on before.
	from *host
}

func (s side) runningOn(hosts []*host, stayOf func(*host) *stay) (vms []*estate.VM, on map[*estate.VM]*host) {
	on = map[*estate.VM]*host{}
	for _, h := range hosts {
		for _, v := range s.RunningOn[stayOf(h).ID] {
			vms, on[v] = append(vms, v), h
		}
	}
	return vms, on
}

// pairVMs finds each host's arrivals and departures.
func (s *study) pairVMs() {
	olds, wasOn := s.before.runningOn(s.hosts, func(h *host) *stay { return &h.before })
	news, isOn := s.after.runningOn(s.hosts, func(h *host) *stay { return &h.after })
	earlier, since := match(olds, news, (*estate.VM).Ref), map[*estate.VM]*estate.VM{}
	patched := 0
	for _, is := range news {
		was, h := earlier[is], isOn[is]
		since[was] = is
		if was != nil && h.Role == Control && featuresDiffer(was.Features, is.Features) {
			patched++
		}
		switch {
		case was == nil:
			s.VMs.Came++
		case wasOn[was] != h:
			s.VMs.Moved++
		default:
			continue
		}
		h.arrivals = append(h.arrivals, move{was, is, wasOn[was]})
	}
	for _, was := range olds {
		is, h := since[was], wasOn[was]
		if is == nil {
			s.VMs.Went++
		}
		if isOn[is] != h {
			h.departures = append(h.departures, move{was, is, h})
		}
	}
	if patched > 0 {
		s.Warnings.Addf(codes.ControlsPatched, "The CPU features for mitigations changed in %s on the unchanged hosts. What that costs is "+
			"missing from the guest cost.", result.Count(patched, "VM"))
	}
}

// shares gives the part of a host's work that a VM did in each slot of the week. A VM's counter
// changes its meaning with the scheduler just as its host's does, so only their ratio is used.
// recorded is false if the VM has no history, and counts by its vCPUs instead.
func (s *stay) shares(v *estate.VM, allVCPUs int) (shares [slotsPerWeek]float64, recorded bool, err error) {
	r, err := readFirst(s.history, v.ID,
		source{estate.CPUUsageMHz, 1 / (float64(s.Cores) * s.MHz)},
		source{estate.CPUUsage, float64(v.VCPUs) / float64(s.Cores)},
		source{estate.CPUUtilization, float64(v.VCPUs) / float64(max(s.Threads, s.Cores))})
	if err != nil {
		return shares, false, fmt.Errorf("history of VM %s: %w", v.Name, err)
	}
	t := r.over(s.span)
	if t.covered() == 0 {
		for i := range shares {
			shares[i] = float64(v.VCPUs) / float64(max(allVCPUs, 1))
		}
		return shares, false, nil
	}
	for _, bin := range s.bins {
		// A VM has no samples while it is off.
		if own, u := t[bin-s.span.first].mean, &s.usual[slotOf(bin)]; known(own) && u.shown > 0 {
			shares[slotOf(bin)] += own / u.weeks / u.shown
		}
	}
	return shares, true, nil
}

func (s side) vcpusOn(h *estate.Host) (vcpus int) {
	for _, v := range s.RunningOn[h.ID] {
		vcpus += v.VCPUs
	}
	return vcpus
}

// A transfer adds a VM's work to one of a host's weeks, or with a negative sign takes it out.
type transfer struct {
	vm *estate.VM
	// The VM's work is a share of what from did in side.
	side side
	from *stay
	to   *[slotsPerWeek]reading
	sign float64
}

// allowForVMs makes a host's two weeks hold the same VMs. One that moved takes its earlier work
// along, and one that ran in only one period is taken out of it.
func (s *study) allowForVMs(h *host) error {
	h.VMsIn, h.VMsOut = len(h.arrivals), len(h.departures)
	if h.Role == LeftOut {
		return nil
	}
	var before, after [slotsPerWeek]reading
	for i := range slotsPerWeek {
		before[i], after[i] = h.before.usual[i].reading, h.after.usual[i].reading
	}
	var transfers []transfer
	var newVCPUs, guessedVCPUs int
	for _, m := range h.departures {
		transfers = append(transfers, transfer{m.was, s.before, &h.before, &before, -1})
	}
	for _, m := range h.arrivals {
		if m.was != nil && len(m.from.before.bins) > 0 {
			transfers = append(transfers, transfer{m.was, s.before, &m.from.before, &before, 1})
		} else {
			transfers, newVCPUs = append(transfers, transfer{m.is, s.after, &h.after, &after, -1}), newVCPUs+m.is.VCPUs
		}
	}
	var gaps [slotsPerWeek]bool
	for _, t := range transfers {
		shares, recorded, err := t.from.shares(t.vm, t.side.vcpusOn(t.from.Host))
		if err != nil {
			return err
		}
		if !recorded {
			guessedVCPUs += t.vm.VCPUs
		}
		size := t.from.sizeAgainst(h.after.Host)
		for i, share := range shares {
			share = t.sign * min(share, 1)
			t.to[i].add(t.from.usual[i].reading, share*size, share)
			gaps[i] = gaps[i] || t.from.usual[i].weeks == 0
		}
	}
	h.lineUp(&before, &after, gaps)

	switch vcpus := s.after.vcpusOn(h.after.Host); {
	case 2*newVCPUs > vcpus:
		h.leaveOut(codes.VMsReplaced, "Most of its VMs have no earlier load to compare with.")
	case 10*guessedVCPUs > vcpus:
		h.leaveOut(codes.NoVMHistory, "VMs with no history of their own came or went, and make up over a tenth of its vCPUs.")
	case len(h.slots) < slotsPerDay/2:
		h.leaveOut(codes.TooShort, "Its history from before and after the change has under 12 hours of the week in common. Only the time "+
			"since its last boot counts, and for the later snapshot only the time since the earlier one. Collect again in a week.")
	}
	return nil
}

// sizeAgainst turns work per core here into work per core on another host.
func (s *stay) sizeAgainst(other *estate.Host) float64 {
	size := 1.0
	if s.Cores > 0 && other.Cores > 0 {
		size = float64(s.Cores) / float64(other.Cores)
	}
	if s.MHz > 0 && other.MHz > 0 {
		size *= s.MHz / other.MHz
	}
	return size
}
