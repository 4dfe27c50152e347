package planner

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/internal/assess"
	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/hypervisor"
	"headroom/internal/plan"
	"headroom/internal/result"
	"headroom/internal/room"
)

// change says what the host needs, if anything.
func (m *maker) change(rules hypervisor.Rules, h *estate.Host) (change plan.Change, needed bool) {
	a := m.assessed[h.ID]
	change = plan.Change{Ref: h.Ref(), From: a.Scheduler, To: a.Scheduler}
	if !m.KeepScheduler && a.Verdict != assess.Done && a.Verdict != assess.Unneeded {
		change.To, change.Reboot = a.Target, true
		change.Upgrade = m.Upgrade != nil && rules.Installs(m.Upgrade, h)
		change.SecondReboot = change.Upgrade && a.Reasons.Has(codes.NeedsPatch) && change.To != estate.SMTOff
	}
	// A host that isolates VMs today, and would stop at its next boot, needs only its settings.
	slipping := !m.KeepScheduler && a.Verdict == assess.Done && a.Scheduler == h.Scheduler &&
		h.Scheduler.Isolates() && h.Scheduler != estate.SMTOff && h.Configured.Known() && !h.Configured.Isolates()
	if change.Reboot || slipping {
		rules.Bring(&change, h, m.assumed.ForceScheduler || slipping)
	}
	if m.SuppressWarning != nil {
		rules.Suppress(&change, h, *m.SuppressWarning)
	}
	return change, change.Reboot || len(change.Settings) > 0
}

// ruledOut says why a change is not even tried.
func (m *maker) ruledOut(rules hypervisor.Rules, part *plan.Cluster, h *estate.Host, change plan.Change) *room.Obstacle {
	a, undoing := m.assessed[h.ID], rules.WouldUndo(m.x.Clusters[h.ClusterID], h, &change)
	switch {
	case !rules.Traits().Known():
		return &room.Obstacle{Reasons: only(a.Reasons, codes.NoRules)}
	case h.Disconnected:
		return room.Obstaclef(codes.OutOfService, "It is disconnected: reconnect it, and collect again.")
	case undoing != "":
		return room.Obstaclef(codes.WouldNotLast, "%s", undoing)
	case !change.Reboot:
		return nil
	case h.Maintenance:
		return room.Obstaclef(codes.OutOfService, "It is in maintenance, and a rollout would put it back in service. Take it out of "+
			"maintenance yourself, and collect again.")
	case a.Reasons.Has(codes.NeedsPatch) && (!change.Upgrade || !rules.MayBring(m.Upgrade, change.To)):
		return m.unpatched(rules, h)
	case a.Verdict == assess.Unknown && a.Provisional == nil:
		o := room.Obstaclef(codes.NotSafe, "Its verdict is unknown.")
		o.Reasons = append(o.Reasons, only(a.Reasons, codes.NoData, codes.HostMissing, codes.UnreadFact)...)
		return o
	}
	if o := m.tooWideAnywhere(h); o != nil {
		return o
	}
	return m.lacksRoom(part)
}

// lacksRoom says why the verdict on a cluster's load rules it out. A cluster that is provisionally
// safe is planned on what was seen, and so is one in which a VM blocks some host.
func (m *maker) lacksRoom(part *plan.Cluster) *room.Obstacle {
	var fits assess.Verdict
	var reasons result.Notes
	var load string
	if part.Standalone {
		h := m.assessed[part.Members(m.x)[0].ID]
		fits, reasons, load = h.Fits, h.Reasons, m.loadWords("Afterwards", h.LoadAfter)
	} else {
		c := m.clusters[part.ID]
		fits, reasons = c.Fits, c.Reasons
		load = m.loadWords(fmt.Sprintf("Afterwards, with %s out,", result.Count(m.assumed.Spare, "host")), c.LoadRolling)
	}
	if part.WindowShare > 0 || fits == assess.Safe || fits == assess.Tight && m.AllowTight {
		return nil
	}
	o := room.Obstaclef(codes.NotSafe, "The load of %s is %s.%s", part.Name, fits, load)
	o.Reasons = append(o.Reasons, only(reasons, codes.NextMonth, codes.HARoom, codes.MemoryShort, codes.CPUShort, codes.NoTarget,
		codes.Saturated, codes.Overcommitted, codes.NoData, codes.UnreadFact)...)
	if fits == assess.Tight {
		o.Reasons.Addf(codes.NotSafe, "To plan it all the same, pass --allow tight. The plan then counts on the middle of the forecast, "+
			"with no margin.")
	}
	return o
}

// loadWords gives, in a sentence after a space, a load whose high end is past the limit.
func (m *maker) loadWords(when string, load *result.Range) string {
	if load == nil || load.High <= m.assumed.Limit {
		return ""
	}
	return fmt.Sprintf(" %s its peak load would be %s, and at worst %s; the limit is %s.", when,
		result.Percent(load.Mid), result.Percent(load.High), result.Percent(m.assumed.Limit))
}

// unpatched says that the host's build lacks its scheduler, and that no upgrade in the plan brings it.
func (m *maker) unpatched(rules hypervisor.Rules, h *estate.Host) *room.Obstacle {
	o := &room.Obstacle{Reasons: only(m.assessed[h.ID].Reasons, codes.NeedsPatch)}
	switch {
	case !rules.Traits().Depots:
	case m.Upgrade == nil:
		o.Reasons[0].Message += " With --depot, the plan does that while the host is in maintenance anyway."
	default:
		o.Reasons[0].Message += " The profile " + m.Upgrade.Profile + " is too old for that."
	}
	return o
}

// tooWideAnywhere names the host's VMs that no host could run afterwards. Their host keeps its
// scheduler; moving them would only leave another host unchanged.
func (m *maker) tooWideAnywhere(h *estate.Host) *room.Obstacle {
	if m.assessed[h.ID].Verdict != assess.Blocked {
		return nil
	}
	var o room.Obstacle
	for _, v := range m.x.RunningOn[h.ID] {
		found := m.findings[v.ID]
		if found == nil || found.FitsElsewhere == nil || *found.FitsElsewhere {
			continue
		}
		for _, reason := range only(found.Reasons, codes.TooWide) {
			o.VM = cmp.Or(o.VM, new(v.Ref()))
			o.Reasons.Addf(reason.Code, "VM %s has too many vCPUs. %s", v.Name, reason.Message)
		}
	}
	if o.VM == nil {
		return nil
	}
	return &o
}

func only(reasons result.Notes, wanted ...string) result.Notes {
	return slices.DeleteFunc(slices.Clone(reasons), func(n result.Note) bool { return !slices.Contains(wanted, n.Code) })
}
