package assess

import (
	"slices"

	"headroom/internal/codes"
	"headroom/internal/config"
	"headroom/internal/result"
)

// explain gives the cluster its reasons. others holds it under each of its platform's policies.
func (f *forecast) explain(c *Cluster, hosts []Host, others []*forecast) {
	why := &c.Reasons
	if f.explainNoRules(why) {
		return
	}
	if len(hosts) == 0 {
		why.Addf(codes.NoData, "The input describes none of its hosts.")
	}
	if c.Verdict != Done && c.Verdict != Unneeded {
		f.explainStuck(why, hosts, others)
		f.explainRoom(why)
		f.explainRisks(why, c, hosts)
	}
	if len(f.full) > 0 {
		why.Addf(codes.Saturated, "The real load may be higher than this forecast, because %s %s already full at the peak. A full host's "+
			"counters cannot show how much work is waiting.",
			someOf(f.full, len(hosts)), result.Plural(len(f.full), "is", "are"))
	}
	for _, shared := range []struct{ code, message string }{
		{codes.NeedsPatch, "Patch or upgrade %s first."},
		{codes.Overcommitted, "On %s, the VMs with 4 or more vCPUs have more vCPUs than there are cores, so with one thread per " +
			"core they will wait for each other."},
		{codes.NoData, "The load or size of %s is unknown."},
		{codes.OutOfService, "Out of service, and not counted as capacity: %s."},
	} {
		if found := hostNames(hosts, func(h Host) bool { return h.Reasons.Has(shared.code) }); len(found) > 0 {
			why.Addf(shared.code, shared.message, someOf(found, len(hosts)))
		}
	}
	f.evidence.explain(why)
	*why = append(*why, f.cautions...)
	if f.inTrouble() && f.changes() && f.Options.cluster(f.id()).Trust == config.Trusted {
		why.Addf(codes.WaiverPossible, "Its VMs are marked as trusted, so you could also leave it as it is, and accept the risk with a "+
			"waiver in the configuration file. Whoever owns the risk must decide that.")
	}
}

// explainStuck names the VMs that could not run afterwards, and a policy under which they could.
func (f *forecast) explainStuck(why *result.Notes, hosts []Host, others []*forecast) {
	blocked := hostNames(hosts, func(h Host) bool { return h.Verdict == Blocked })
	if len(f.stuck) == 0 {
		if len(blocked) > 0 {
			why.Addf(codes.TooWide, "A VM has too many vCPUs to stay on %s after the change. The plan moves it away first.", result.Some(blocked))
		}
		return
	}
	why.Addf(codes.TooWide, "Afterwards, %s would be too large for %s host, and could not move to one that can run %s.",
		result.Some(names(f.stuck)), result.Plural(len(f.stuck), "its", "their"), result.Plural(len(f.stuck), "it", "them"))
	if i := slices.IndexFunc(others, func(other *forecast) bool { return len(other.stuck) == 0 }); i >= 0 {
		first := ""
		if others[i].needsPatch() {
			first = ", once the hosts are patched or upgraded"
		}
		why.Addf(codes.OtherPolicy, "%s would avoid that (--policy %s)%s.", f.rules.Traits().Scheduler(others[i].policy).Title(), others[i].policy, first)
	}
}

// explainRoom says what the cluster lacks, where its load does not show it.
func (f *forecast) explainRoom(why *result.Notes) {
	out := result.Count(f.Spare, "host")
	switch {
	case len(f.hosts) == 0:
	case f.tooFew:
		why.Addf(codes.Standalone, "With %s out of service, no host is left to carry its VMs.", out)
	case f.memoryRolling != nil && *f.memoryRolling > f.MemoryLimit:
		why.Addf(codes.MemoryShort, "With %s out, its VMs need %s of its memory; the limit is %s.",
			out, result.Percent(*f.memoryRolling), result.Percent(f.MemoryLimit))
	}
	if f.load != nil && f.load.High <= f.Limit+rounding && f.load.High*f.margin > f.Limit+rounding {
		why.Addf(codes.NextMonth, "The peak that was seen would fit, but next month's may be %.2f times as high. With %s out "+
			"that is a load of %s; the limit is %s.", f.margin, out, result.Percent(f.load.High*f.margin), result.Percent(f.Limit))
	}
	*why = append(*why, f.short...)
	if unknown := where(f.hosts, func(h *member) bool { return h.working() && h.counted() && !h.sized() }); len(unknown) > 0 {
		var names []string
		for _, h := range unknown {
			names = append(names, h.Name)
		}
		why.Addf(codes.NoData, "The memory or clock speed of %s is unknown, so no VM can be planned onto %s.",
			someOf(names, len(f.hosts)), result.Plural(len(names), "it", "them"))
	}
}

// explainRisks names what a verdict on room does not show.
func (f *forecast) explainRisks(why *result.Notes, c *Cluster, hosts []Host) {
	if over := hostNames(hosts, func(h Host) bool { return h.Verdict == Overloaded }); len(over) > 0 && c.Fits == Safe {
		why.Addf(codes.HostsAtRisk, "The cluster has room as a whole, but some VMs must move off %s, which would be too busy.", result.Some(over))
	}
	if len(f.skipped) > 0 {
		why.Addf(codes.CannotEmpty, "The cluster has room, but at least one VM cannot move off %s. 'headroom plan' skips %s, and names the VM.",
			someOf(f.skipped, len(hosts)), result.Plural(len(f.skipped), "that host", "those hosts"))
	}
	if rise := f.peaks.Rise(); rise > 1.1 && !f.hypothetical {
		why.Addf(codes.Rising, "Its load rose in each of the last weeks, by %s in all. The forecast does not allow for steady growth, so "+
			"check it with --growth %s.", result.Percent(rise-1), result.Percent(rise-1))
	}
	pairs := slices.ContainsFunc(f.outlooks, func(o outlook) bool { return o.scheduler.PairsThreads() })
	if pairs && (f.GuestWorkload == "rdsh" || slices.ContainsFunc(f.guests, func(v guest) bool { return isSessionHost(v.VM) })) {
		why.Addf(codes.SharedGuest, "%s keeps VMs apart, but does not protect the users of one session host from each other.",
			result.Capital(f.rules.Traits().Scheduler(f.policy).Title()))
	}
}

func hostNames(hosts []Host, keep func(Host) bool) (found []string) {
	for i := range hosts {
		if keep(hosts[i]) {
			found = append(found, hosts[i].Name)
		}
	}
	return found
}
