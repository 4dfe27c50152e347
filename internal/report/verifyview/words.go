// Package verifyview shows what a change cost as text, CSV and a page.
package verifyview

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"headroom/internal/estate"
	"headroom/internal/measure/compare"
	"headroom/internal/report"
	"headroom/internal/result"
	"headroom/internal/verify"
)

// fitSentence gives the flags that fit, and names what the data cannot tell.
func fitSentence(r *verify.Result) string {
	var untold []string
	if r.Fit.Yield.Value == nil {
		untold = append(untold, "the yield")
	}
	if r.Fit.GuestCost.Value == nil && !r.Assumptions.SchedulerOnly {
		untold = append(untold, "the guest cost")
	}
	var sentences []string
	if r.Outcome == verify.Above {
		sentences = append(sentences, "Change no more hosts until you have assessed them again.")
	}
	if len(r.Fit.Flags) > 0 {
		sentences = append(sentences, "To forecast the hosts that are still to come, give assess "+strings.Join(r.Fit.Flags, " ")+".")
	}
	if len(untold) > 0 {
		sentences = append(sentences, "The snapshots are not enough to measure "+strings.Join(untold, " or ")+".")
	}
	return strings.Join(sentences, " ")
}

// A parameter is a fitted figure in words.
type parameter struct{ Name, Value, Interval, Why string }

func parameters(r *verify.Result) []parameter {
	all := []parameter{
		inWords("Capacity lost to the scheduler", r.CapacityLost, percent),
		inWords("Yield (the work of a core with both threads busy)", r.Fit.Yield, func(v float64) string { return fmt.Sprintf("%.2f", v) }),
	}
	if !r.Assumptions.SchedulerOnly {
		all = append(all, inWords("Guest cost (extra work for the same demand)", r.Fit.GuestCost, signed))
	}
	for i := len(all) - 1; i > 0; i-- { // one reason may stand for several figures, and is given once
		if all[i].Why == all[i-1].Why {
			all[i].Why = ""
		}
	}
	return append(all, inWords("The whole week's load against the forecast's middle", r.ForecastError, signed))
}

func inWords(name string, e verify.Estimate, write func(float64) string) parameter {
	p := parameter{Name: name, Value: "cannot tell", Why: e.Reasons.Sentences()}
	if e.Value != nil {
		p.Value = write(*e.Value)
	}
	if e.Low != nil {
		p.Interval = "95% interval " + write(*e.Low) + " to " + write(*e.High)
	}
	return p
}

func (p parameter) String() string {
	s := p.Name + ": " + p.Value
	if p.Interval != "" {
		s += " (" + p.Interval + ")"
	}
	return s + ". " + p.Why
}

// percent writes no minus sign before a zero.
func percent(fraction float64) string { return fmt.Sprintf("%d%%", int(math.Round(100*fraction))) }

func signed(fraction float64) string { return fmt.Sprintf("%+.1f%%", 100*fraction) }

// basis says what was compared, and what was allowed for.
func basis(r *verify.Result) string {
	period := func(p verify.Period) string {
		return p.From.Format(time.DateOnly) + " to " + p.To.Format(time.DateOnly)
	}
	s := fmt.Sprintf("Compares %s with %s, at the same hours of the week.", period(r.After), period(r.Before))
	if d := r.ControlDrift; d != nil {
		s += fmt.Sprintf(" The work of %s changed by %s meanwhile, which is allowed for.",
			result.Count(len(r.Having(verify.Control)), "control host"), report.OrDash(d.Value, signed))
	}
	if r.VMs != (verify.Churn{}) {
		s += fmt.Sprintf(" It allows for %s that moved, %s that came and %s that went.",
			result.Count(r.VMs.Moved, "VM"), result.Number(r.VMs.Came), result.Number(r.VMs.Went))
	}
	s += " " + assumed(r)
	if slices.ContainsFunc(r.After.Sources, func(s estate.Source) bool { return s.Generated }) {
		s += " The data is generated."
	}
	return s
}

// assumed says what the forecast was made with.
func assumed(r *verify.Result) string {
	o, yield, whose := r.Assumptions, "the model's range of yields", ""
	if o.Yield != nil {
		yield = fmt.Sprintf("a yield of %.2f", *o.Yield)
	}
	if r.Plan != nil {
		whose = ", as the plan did,"
	}
	least, most := math.Inf(1), 0.0
	for _, h := range r.Having(verify.Changed) {
		least, most = min(least, h.GuestCost), max(most, h.GuestCost)
	}
	cost := "a guest cost of " + percent(least)
	switch {
	case most == 0:
		cost = "no guest cost"
	case most > least:
		cost = "guest costs from " + percent(least) + " to " + percent(most)
	}
	return fmt.Sprintf("The forecast assumes%s %s and %s.", whose, yield, cost)
}

const loadNote = "Load is the work done, as a share of the capacity that the host had at the time. It is for the busiest " +
	"tenth of the week, with the VMs that the host runs today. \"Near\" is outside the forecast's range by less than the load " +
	"varies by chance. \"Saturated\" is a host that ran full, whose load may be higher than shown."

// miss says on which side of the forecast's range a host fell, and by how many percentage points.
func miss(h verify.Host) string {
	side, points := "over", math.Round(100**h.Miss)
	if *h.Miss < 0 {
		side, points = "under", -points
	}
	switch {
	case *h.Miss == 0:
		return "-"
	case points == 0:
		return "just " + side
	}
	return fmt.Sprintf("%s by %.0f", side, points)
}

// metrics lists the figures that mean the same before and after, the load first.
func metrics(r *verify.Result) (shown []compare.Metric) {
	for _, m := range r.Metrics {
		if m.Name == verify.Load {
			shown = slices.Insert(shown, 0, m)
		} else if m.Name != verify.PlatformCPU {
			shown = append(shown, m)
		}
	}
	return shown
}

// platformFigure gives the CPU figure of the platform's own console, apart from the load.
func platformFigure(r *verify.Result) string {
	i := slices.IndexFunc(r.Metrics, func(m compare.Metric) bool { return m.Name == verify.PlatformCPU })
	if i < 0 {
		return ""
	}
	before, after := r.Metrics[i].Results[0].Center, r.Metrics[i].Results[1].Center
	if schedulerChanged(r) {
		return fmt.Sprintf("The platform's own CPU figure averages %.0f%% since the change. It counts differently under "+
			"each scheduler, so do not compare it with what it showed before.", *after)
	}
	return fmt.Sprintf("The platform's own CPU figure averaged %.0f%% before the change, and %.0f%% since.", *before, *after)
}

func schedulerChanged(r *verify.Result) bool {
	return slices.ContainsFunc(r.Having(verify.Changed), func(h verify.Host) bool {
		return h.SchedulerBefore != h.Scheduler && (h.SchedulerBefore.Isolates() || h.Scheduler.Isolates())
	})
}

// byOutcome lists the changed hosts, those that need attention first.
func byOutcome(r *verify.Result) []verify.Host {
	hosts := r.Having(verify.Changed)
	slices.SortStableFunc(hosts, func(a, b verify.Host) int {
		return slices.Index(verify.Outcomes, *a.Outcome) - slices.Index(verify.Outcomes, *b.Outcome)
	})
	return hosts
}

func schedulers(h verify.Host) string {
	if h.SchedulerBefore == h.Scheduler {
		return string(h.Scheduler)
	}
	return string(h.SchedulerBefore) + " to " + string(h.Scheduler)
}
