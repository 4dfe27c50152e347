package assess

import (
	"fmt"
	"strings"

	"headroom/internal/assess/demand"
	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// busyShare is the CPU usage from which VMware counts a host as at risk. VMs get the same.
const busyShare = 0.7

// explainTarget says where the policy would do nothing, is already on, or needs a patch.
func (g *group) explainTarget(why *result.Notes, o outlook) {
	now, processor := o.Running(), cpu.Identify(o.CPU)
	switch {
	case o.Disconnected:
		why.Addf(codes.OutOfService, "It is disconnected, so its settings are unknown. Reconnect it and collect again.")
		return
	case o.settled == Done && now.OneThread():
		why.Addf(codes.AlreadyOn, "It already runs one thread per core (%s), so it has nothing more to lose.", now.Title())
	case o.settled == Done:
		why.Addf(codes.AlreadyOn, "It already runs %s.", now.Title())
	case o.settled == Unneeded:
		sentence, _ := g.rules.Immune(o.Host)
		why.Addf(codes.Immune, "%s", sentence)
	case processor.Has(cpu.L1TF) == cpu.Unknown:
		why.Addf(codes.UnknownCPU, "headroom does not know whether the CPU %q needs the change, so the forecast assumes that it does.", o.CPU.Brand)
	}
	g.explainSupport(why, o)
	if next := o.Configured; next.Known() && next != o.Scheduler &&
		now != estate.UnknownScheduler && (now != estate.SMTOff || o.Scheduler == now) {
		why.Addf(codes.RebootPending, "It runs %s, but is set to run %s after its next boot.", now.Title(), next.Title())
	}
	if o.Maintenance {
		why.Addf(codes.OutOfService, "It is in maintenance mode, so it does not count towards its cluster.")
	}
	if g.cluster == nil && o.settled == "" {
		why.Addf(codes.Standalone, "It is in no cluster, so its VMs must be shut down for the reboot.")
	}
}

func (g *group) explainSupport(why *result.Notes, o outlook) {
	build := "Its build"
	if o.Build > 0 {
		build = g.rules.Traits().VersionPrefix + strings.TrimSpace(fmt.Sprintf("%s build %d", o.Version, o.Build))
	}
	switch {
	case o.support == estate.NeedsPatch:
		why.Addf(codes.NeedsPatch, "%s cannot run %s: patch it first.", build, o.scheduler.Title())
	case o.support == estate.NeedsUpgrade:
		why.Addf(codes.NeedsPatch, "%s cannot run %s: upgrade it first.", build, o.scheduler.Title())
	case o.support == estate.SupportUnknown:
		why.Addf(codes.UnknownBuild, "Its build is unknown, so check that it has %s.", o.scheduler.Title())
	case o.lacks != "":
		why.Addf(codes.NeedsPatch, "%s lacks %s.", build, o.lacks)
	}
}

// explainGuests says what the host's VMs mean for the change.
func (g *group) explainGuests(h *Host, o outlook) {
	why := &h.Reasons
	if stopped := o.stopped(o.guests); len(stopped) > 0 {
		why.Addf(codes.TooWide, "%s would have too many vCPUs for its %d cores afterwards.", result.Some(names(stopped)), o.Cores)
	}
	if stopped := o.stopped(g.strays); len(stopped) > 0 {
		why.Addf(codes.HostMissing, "%s would have too many vCPUs for its %d cores afterwards, and may run here: the input does not say where.",
			result.Some(names(stopped)), o.Cores)
	}
	if h.LoadWithGuestSMT != nil {
		why.Addf(codes.NoGuestSMT, "VMs without SMT take a whole core per vCPU. With SMT in every VM the load would be %s, not %s.",
			result.Percent(h.LoadWithGuestSMT.Mid), result.Percent(h.LoadAfter.Mid))
	}
	if o.settled != "" {
		return
	}
	if o.crowding > 0 {
		why.Addf(codes.Overcommitted, "Its VMs with 4 or more vCPUs have %.1f vCPUs for each core, so they would wait for each other. "+
			"'headroom simulate' shows how long.", o.wideVCPUsPerCore)
	}
	for _, kind := range []struct {
		code string
		is   func(*estate.VM) bool
	}{{codes.Pinned, isPinned}, {codes.LatencySensitive, isLatencySensitive}} {
		found := where(o.guests, func(v guest) bool { return kind.is(v.VM) })
		if len(found) > 0 {
			why.Addf(kind.code, "%s %s %s.", result.Some(names(found)), result.Plural(len(found), "is", "are"), kind.code)
		}
	}
}

// explainLoad says how busy the host is, and how far its record can be trusted.
func (g *group) explainLoad(h *Host, o hostForecast) {
	why := &h.Reasons
	switch {
	case !o.hasLoad():
		why.Addf(codes.NoData, "It has no usable CPU sample. Collect its history.")
		return
	case o.saturated:
		why.Addf(codes.Saturated, "It is already full at its peak. Its counters cannot show how much work is waiting, so the real load may "+
			"be higher than this forecast.")
	case o.settled != "" && o.load.Mid > g.Limit:
		why.Addf(codes.Busy, "Its load is past the limit even without a change of scheduler.")
	case o.shown > busyShare+rounding && !g.hypothetical:
		why.Addf(codes.Busy, "Its console shows %s CPU at the peak already.", result.Percent(o.shown))
	}
	if o.settled == "" && o.load.High <= g.Limit+rounding && o.load.High*o.margin > g.Limit+rounding {
		why.Addf(codes.NextMonth, "The peak that was seen would fit, but next month's may be %.2f times as high, which is a load of %s.",
			o.margin, result.Percent(o.load.High*o.margin))
	}
	if o.Cores == 0 {
		why.Addf(codes.NoData, "Its number of cores is unknown, so headroom cannot check whether any VM has too many vCPUs for it.")
	}
	if !o.added {
		o.member.evidence.explain(why)
	}
	if sec := o.record.AssumedSec; sec > 0 && !why.Has(codes.CoarseHistory) {
		why.Addf(codes.CoarseHistory, "Its history holds %d-minute averages, which hide peaks. To allow for that, the high end of the "+
			"range was raised by %s.",
			sec/60, result.Percent(demand.AssumedFlattening(sec)-1))
	}
}
