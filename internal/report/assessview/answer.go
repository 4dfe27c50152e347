// Package assessview shows an assessment as text, CSV and HTML.
package assessview

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"headroom/internal/assess"
	"headroom/internal/assess/demand"
	"headroom/internal/codes"
	"headroom/internal/result"
)

// Answer is the assessment in a few sentences: what the change costs, who can absorb that, and what
// the others need.
func Answer(r *assess.Result) string {
	return join(Cost(r), Room(r), Bill(r))
}

func join(sentences ...string) string {
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

// Cost says how much capacity the policy gives up.
func Cost(r *assess.Result) string {
	var opening string
	if r.Hypothetical {
		opening = "What if " + supposing(r) + "?"
	}
	done, unneeded, lost := withVerdict(r, assess.Done), withVerdict(r, assess.Unneeded), r.Totals.CapacityLost
	switch {
	case len(r.Hosts) == 0:
		return "The input describes no host."
	case done+unneeded == len(r.Hosts):
		return join(opening, noChange(r, done, unneeded))
	case lost == nil:
		return join(opening, "The cost is unknown, because no host's load and size are both known.")
	case r.Policy == assess.Unmitigated:
		return join(opening, fmt.Sprintf("Running without isolation wins back %s of capacity (%s to %s), but lets VMs read each other's data again.",
			result.Percent(math.Abs(lost.Mid)), result.Percent(math.Abs(lost.High)), result.Percent(math.Abs(lost.Low))))
	}
	return join(opening, fmt.Sprintf("Isolating VMs costs %s of capacity (%s to %s), %s.",
		result.Percent(lost.Mid), result.Percent(lost.Low), result.Percent(lost.High), hostsWorth(r.Totals.HostsLost)))
}

func hostsWorth(hosts float64) string {
	switch n := int(math.Round(hosts)); n {
	case 0:
		return "less than half a host's worth"
	case 1:
		return "about 1 host's worth"
	default:
		return "about " + result.Number(n) + " hosts' worth"
	}
}

// supposing words a what-if as a clause.
func supposing(r *assess.Result) string {
	w := r.WhatIf
	var parts []string
	if w.Growth > 0 {
		parts = append(parts, fmt.Sprintf("demand grew by %.4g%%", 100*w.Growth))
	}
	if len(w.Clusters)+len(w.VMs) > 0 || len(parts) == 0 {
		parts = append(parts, "the estate changed as the what-if file says")
	}
	return strings.Join(parts, ", and ")
}

func noChange(r *assess.Result, done, unneeded int) string {
	if r.Policy == assess.Unmitigated {
		return "No host would change its scheduler."
	}
	answer := fmt.Sprintf("No host needs a change of scheduler: %s done, %s with a CPU on which it would do nothing.",
		result.Number(done), result.Number(unneeded))
	if n := countHosts(r, func(h assess.Host) bool { return h.Reasons.Has(codes.NeedsPatch) }); n > 0 {
		answer += fmt.Sprintf(" But %s %s not protected until patched.", result.Count(n, "host"), result.Plural(n, "is", "are"))
	}
	return answer
}

// A unit is a cluster, or a host outside any, that has a verdict on a change.
type unit struct {
	name        string
	verdict     assess.Verdict
	provisional bool
	needsPatch  bool
	hostsToAdd  *int
	breakEven   *float64
}

func units(r *assess.Result) (clusters, alone []unit) {
	for _, c := range r.Clusters {
		if c.Verdict.Severity() >= 0 && c.Hosts > 0 {
			clusters = append(clusters, unit{c.Name, c.Verdict, c.Provisional != nil, c.NeedsPatch, c.HostsToAdd, roomToGrow(c)})
		}
	}
	for _, h := range r.Hosts {
		if h.Verdict.Severity() >= 0 && h.ClusterID == nil {
			alone = append(alone, unit{h.Name, h.Verdict, h.Provisional != nil, h.Reasons.Has(codes.NeedsPatch), nil, h.BreakEven})
		}
	}
	return clusters, alone
}

// roomToGrow is the factor by which a cluster's demand could grow before it lacks room, for the limit or for HA.
func roomToGrow(c assess.Cluster) *float64 {
	if c.BreakEvenWithHA != nil {
		return c.BreakEvenWithHA
	}
	return c.BreakEven
}

// times writes a factor, rounded down so that it never promises too much.
func times(factor float64) string { return fmt.Sprintf("%.1f", math.Floor(10*factor)/10) }

// Room says which clusters, and which hosts outside any, can take the change.
func Room(r *assess.Result) string {
	clusters, alone := units(r)
	return join(roomOf(r, clusters, "cluster"), roomOf(r, alone, "standalone host"))
}

func roomOf(r *assess.Result, all []unit, noun string) string {
	if len(all) == 0 {
		return ""
	}
	var safe, patch, hosts int
	var short, stuck, blocked, unknown, unproven []string
	least := math.Inf(1)
	for _, u := range all {
		switch {
		case u.verdict == assess.Safe:
			if safe++; u.needsPatch {
				patch++
			}
		case u.provisional:
			if unproven = append(unproven, u.name); u.breakEven != nil {
				least = min(least, *u.breakEven)
			}
		case u.verdict == assess.Unknown:
			unknown = append(unknown, u.name)
		case u.verdict == assess.Blocked:
			blocked = append(blocked, u.name)
		case u.hostsToAdd != nil:
			short, hosts = append(short, u.name), hosts+*u.hostsToAdd
		default:
			stuck = append(stuck, u.name)
		}
	}
	var clauses []string
	say := func(names []string, one, many string) {
		if len(names) > 0 {
			clauses = append(clauses, listed(names, noun)+" "+result.Plural(len(names), one, many))
		}
	}
	if fit := fitsUnless(r, least); len(unproven) == 1 {
		say(unproven, "fits"+fit, "")
	} else {
		say(unproven, "", "fit"+fit)
	}
	more := fmt.Sprintf(" %s more %s", result.Number(hosts), result.Plural(hosts, "host", "hosts"))
	say(short, "needs"+more, "need"+more)
	say(stuck, "lacks room", "lack room")
	say(blocked, "has a VM that could not run", "have VMs that could not run")
	say(unknown, "cannot be judged", "cannot be judged")
	opening := fmt.Sprintf("Of the %s that would change, %s can absorb it", result.Count(len(all), noun), result.Number(safe))
	switch {
	case safe == 0 && len(unproven) > 0:
		opening = "No " + noun + " is proven safe yet"
	case len(all) == 1 && safe == 0:
		return "The " + noun + " " + clauses[0] + "."
	case len(all) == 1 && patch > 0:
		opening = fmt.Sprintf("The %s %s can absorb it once patched", noun, all[0].name)
	case len(all) == 1:
		opening = fmt.Sprintf("The %s %s can absorb it", noun, all[0].name)
	case patch > 0:
		opening += fmt.Sprintf(" (%s once patched)", result.Number(patch))
	}
	return strings.Join(append([]string{opening}, clauses...), "; ") + "."
}

func fitsUnless(r *assess.Result, factor float64) string {
	switch {
	case math.IsInf(factor, 1):
		return " on what was seen"
	case onOneReading(r) && !r.UsagesArePeaks:
		return " unless the real peak is more than " + times(factor) + " times this reading"
	}
	return " unless the real peak is more than " + times(factor) + " times the one seen"
}

// listed names up to three things, and counts more.
func listed(names []string, noun string) string {
	if len(names) > 3 {
		return result.Count(len(names), noun)
	}
	return result.And(names)
}

// Bill totals the cheapest option of each cluster that is not safe.
func Bill(r *assess.Result) string {
	var solved int
	var unsolved []string
	var atLeast bool
	for _, c := range r.Clusters {
		switch {
		case c.Verdict.Severity() < assess.Tight.Severity():
		case len(c.Options) == 0:
			unsolved = append(unsolved, c.Name)
		default:
			solved, atLeast = solved+1, atLeast || c.Options[0].LowerBound || c.Options[0].Verdict != assess.Safe
		}
	}
	if !r.Assumptions.SeekOptions {
		return ""
	}
	t, need := r.Totals, "no new host"
	if t.HostsToAdd > 0 {
		need = fmt.Sprintf("%s with %s", result.Count(t.HostsToAdd, "new host"), result.Count(t.CoresToAdd, "core"))
		if t.Price != nil {
			need += ", for " + price(r, t.Price)
		}
	}
	var bill, rest string
	if solved > 0 {
		bill = result.Plural(solved, "The cheapest option needs ", "The cheapest options need ") + need + "."
	}
	if solved > 0 && t.HostsToAdd != t.HostsToAddAlone {
		bill = "Counting other steps too, such as patches and moves, t" + bill[1:]
	}
	if solved > 0 && atLeast {
		bill += " You may need more, because the load of some hosts is not fully known."
	}
	if len(unsolved) > 0 {
		rest = "No option was found for " + listed(unsolved, "cluster") + "."
	}
	return join(bill, rest)
}

// price writes an amount of money, or a dash.
func price(r *assess.Result, amount *float64) string {
	if amount == nil {
		return "-"
	}
	var currency string
	if r.Assumptions.Prices != nil {
		currency = r.Assumptions.Prices.Currency
	}
	return strings.TrimSpace(currency + " " + result.Number(int(math.Round(*amount))))
}

// Certainty says how far the verdicts can be trusted, and what would settle them.
func Certainty(r *assess.Result) string {
	if onOneReading(r) && !r.UsagesArePeaks {
		return fmt.Sprintf("One reading is not a peak. In traces of real VMs, the next month's peak was a median of %.1f times one "+
			"reading, and in one case of ten it was over %.0f times. A week or more of history settles it: %s",
			demand.MedianOverReading, demand.HighOverReading, r.Collect)
	}
	byLevel := map[assess.Confidence][]string{}
	for _, c := range r.Clusters {
		byLevel[c.Confidence] = append(byLevel[c.Confidence], c.Name)
	}
	for _, h := range r.Hosts {
		if h.ClusterID == nil {
			byLevel[h.Confidence] = append(byLevel[h.Confidence], h.Name)
		}
	}
	var clauses []string
	for _, level := range []assess.Confidence{assess.High, assess.Medium, assess.Low} {
		if names := byLevel[level]; len(byLevel) == 1 && len(names) > 0 {
			clauses = append(clauses, string(level)+" throughout")
		} else if len(names) > 0 {
			clauses = append(clauses, string(level)+" for "+result.Some(names))
		}
	}
	if len(clauses) == 0 {
		return ""
	}
	sentence := "Confidence in the forecast is " + strings.Join(clauses, "; ") + "."
	if len(byLevel[assess.High])+len(byLevel[assess.Medium]) > 0 {
		sentence += " High confidence takes about four weeks of history, and medium at least one."
	}
	if r.Collect != "" {
		sentence += " Where it is low, a week or more of recent history settles it: " + r.Collect
	}
	return sentence
}

// onOneReading reports whether no host has more than one reading, as with an inventory export alone.
func onOneReading(r *assess.Result) bool {
	return r.Warnings.Has(codes.OneReading) &&
		countHosts(r, func(h assess.Host) bool { return h.LoadAfter != nil && !h.Added && !h.Reasons.Has(codes.OneReading) }) == 0
}
