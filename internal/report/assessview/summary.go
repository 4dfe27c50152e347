package assessview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"headroom/internal/assess"
	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/result"
)

var verdicts = []assess.Verdict{
	assess.Safe, assess.Tight, assess.Overloaded, assess.Blocked, assess.Unknown, assess.Done, assess.Unneeded,
}

func countHosts(r *assess.Result, is func(assess.Host) bool) (n int) {
	for _, h := range r.Hosts {
		if is(h) {
			n++
		}
	}
	return n
}

func withVerdict(r *assess.Result, v assess.Verdict) int {
	return countHosts(r, func(h assess.Host) bool { return h.Verdict == v })
}

// About says what was assessed, and from which sources and dates.
func About(r *assess.Result) string {
	var sources []string
	for _, s := range r.Sources {
		name := s.Name
		if s.Generated {
			name += " (generated)"
		}
		sources = append(sources, name)
	}
	t := r.Totals
	return fmt.Sprintf("%s, %s, %s and %s, from %s. %s", result.Count(t.Clusters, "cluster"), result.Count(t.Hosts, "host"),
		result.Count(t.Cores, "core"), result.Count(t.VMsOn, "running VM"), result.Some(slices.Compact(sources)), r.Dates)
}

// The meanings of the figures, for every view.
const (
	loadMeaning = "Load is the work at the peak, as a share of what the hosts can really do. It is measured the same way before and after " +
		"the change."
	costMeaning = "Cost is the share of today's capacity that the policy gives up."
	// consoleMeaning explains a figure that users know, and that would look like a contradiction.
	consoleMeaning = "Console CPU is the peak percentage that your platform's own console shows. It is another measure, and " +
		"often higher than the load, because it counts turbo and leaves out what a core's second thread could still do."
)

// assumptions lists what the verdicts rest on.
func assumptions(r *assess.Result) []string {
	o := r.Assumptions
	yield := "A core with both threads busy does 1.10 to 1.55 times the work of one thread, and up to 1.9 where VMs with many vCPUs crowd " +
		"a host. These come from few published studies."
	if o.Yield != nil {
		yield = fmt.Sprintf("A core with both threads busy does %.2f times the work of one thread (--yield).", *o.Yield)
	}
	ha := "While a host is out for its reboot, HA must still have the room that it keeps for a failure, and every VM must have a place."
	if o.IgnoreHA {
		ha = "While a host is out for its reboot, every VM must have a place. The room that HA keeps for a failure may be used (--ignore-ha)."
	}
	return []string{
		fmt.Sprintf("Safe means that the high end of the range, times a margin for next month, is within the %s limit. Tight means that "+
			"only the middle of the range is within it, or that the cluster lacks the memory or the room to spare a host. Overloaded "+
			"means that the middle is past the limit. Blocked means that a VM could not run afterwards.", result.Percent(o.Limit)),
		fmt.Sprintf("A day's peak is its busiest half hour. The loads shown are percentile %g of those daily peaks.", o.Percentile),
		fmt.Sprintf("A cluster is judged with %s out, largest first, and its memory must then stay within %s.",
			result.Count(o.Spare, "host"), result.Percent(o.MemoryLimit)),
		ha, yield, guestCosts(r),
	}
}

// guestCosts says what mitigations inside the guests are taken to add.
func guestCosts(r *assess.Result) string {
	least, most := 10.0, 0.0
	for _, h := range r.Hosts {
		least, most = min(least, h.GuestCost), max(most, h.GuestCost)
	}
	switch {
	case most == 0:
		return "The forecast assumes that mitigations inside the guests add no work (see --guest-cost)."
	case least < most:
		return fmt.Sprintf("Mitigations inside the guests add %s to %s of work, by cluster and CPU. The load afterwards includes that.",
			result.Percent(least), result.Percent(most))
	}
	return fmt.Sprintf("Mitigations inside the guests add %s of work. The load afterwards includes that.", result.Percent(most))
}

// label is a verdict as people are shown it. A host that stays without isolation is not done.
func label(r *assess.Result, v assess.Verdict) string {
	if v == assess.Done && r.Policy == assess.Unmitigated {
		return "unchanged"
	}
	return string(v)
}

// nextMonth is the load on which the verdict safe rests: the high end times the margin.
func nextMonth(load *result.Range, a assess.Allowance) *float64 {
	if load == nil || a.Margin == nil {
		return nil
	}
	return new(load.High * *a.Margin)
}

func middle(r *result.Range) string {
	if r == nil {
		return "-"
	}
	return result.Percent(r.Mid)
}

// protects says what a policy does, and what it protects against.
var protects = map[assess.Policy]string{
	assess.SCAv2:  "Both threads of a core run, but for one VM at a time. This keeps VMs apart, but not the users inside one VM.",
	assess.Core:   "Both threads of a core run, but for one VM at a time. This keeps VMs apart, but not the users inside one VM.",
	assess.SCAv1:  "Only one thread of each core runs. This keeps VMs apart, and also the users inside one VM.",
	assess.SMTOff: "Hyper-threading is turned off, so each core has one thread. This keeps VMs apart, and also the users inside one VM.",
}

// withOptions lists the clusters that have a way to become safe, or for which none was found.
func withOptions(r *assess.Result) []assess.Cluster {
	return slices.DeleteFunc(slices.Clone(r.Clusters), func(c assess.Cluster) bool {
		return !r.Assumptions.SeekOptions || c.Verdict.Severity() < assess.Tight.Severity()
	})
}

// outcome says what an option buys, and the load that results.
func outcome(r *assess.Result, o assess.Option) string {
	buys := "No new host"
	if o.HostsAdded > 0 {
		buys = result.Count(o.HostsAdded, "new host") + ", " + result.Count(o.CoresAdded, "core")
		if o.Price != nil {
			buys += ", " + price(r, o.Price)
		}
	}
	return buys
}

const (
	lowerBound = "Some of these hosts are already full at the peak, which hides part of their work, so you may need more than this."
	noOption   = "No mix of patches, smaller VMs, moves and more hosts makes it safe. Its reasons say what stands in the way."
)

// policyTitle names a policy in a heading.
func policyTitle(p assess.Policy) string {
	switch p {
	case assess.Core:
		return "Core scheduler"
	case assess.Unmitigated:
		return "Unmitigated"
	}
	return estate.Scheduler(p).Title()
}

// comparedPolicies lists the policies that any host was compared under, cheapest first.
func comparedPolicies(r *assess.Result) []assess.Policy {
	return slices.DeleteFunc([]assess.Policy{assess.SCAv2, assess.Core, assess.SCAv1, assess.SMTOff},
		func(p assess.Policy) bool {
			return countHosts(r, func(h assess.Host) bool {
				return slices.ContainsFunc(h.Policies, func(f assess.HostForecast) bool { return f.Policy == p })
			}) == 0
		})
}

// under finds a cluster's forecast under a policy, or nil if its platform has no such policy.
func under(c assess.Cluster, p assess.Policy) *assess.ClusterForecast {
	if i := slices.IndexFunc(c.Policies, func(f assess.ClusterForecast) bool { return f.Policy == p }); i >= 0 {
		return &c.Policies[i]
	}
	return nil
}

// worstFirst orders hosts by verdict, then by load.
func worstFirst(hosts []assess.Host) []assess.Host {
	high := func(h assess.Host) float64 {
		if h.LoadAfter == nil {
			return 0
		}
		return h.LoadAfter.High
	}
	return slices.SortedStableFunc(slices.Values(hosts), func(a, b assess.Host) int {
		return cmp.Or(b.Verdict.Severity()-a.Verdict.Severity(), cmp.Compare(high(b), high(a)))
	})
}

// vmsToFix leaves out the VMs whose only finding is a missing host, and puts the gravest first.
func vmsToFix(r *assess.Result) []assess.VM {
	order := []string{codes.TooWide, codes.Pinned, codes.LatencySensitive, codes.NoGuestSMT, codes.Busy, codes.SharedGuest}
	rank := func(v assess.VM) int { return slices.IndexFunc(order, v.Reasons.Has) }
	vms := slices.DeleteFunc(slices.Clone(r.VMs), func(v assess.VM) bool { return rank(v) < 0 })
	slices.SortStableFunc(vms, func(a, b assess.VM) int { return rank(a) - rank(b) })
	return vms
}

func codeList(n result.Notes) string { return strings.Join(n.Codes(), ", ") }

// notable gives a filter that drops a reason where the answer gives it for the whole estate.
func notable(r *assess.Result) func(result.Notes) result.Notes {
	said := onOneReading(r)
	return func(n result.Notes) result.Notes {
		return slices.DeleteFunc(slices.Clone(n), func(note result.Note) bool { return said && note.Code == codes.OneReading })
	}
}
