package verify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"headroom/internal/codes"
	"headroom/internal/result"
	"headroom/internal/smt"
)

// A fit is told only if it says more than is known without it: for the yield the model's own range,
// and for the guest cost the span from nothing to the dearest study.
var (
	widestYield     = smt.Yield[smt.High] - smt.Yield[smt.Low]
	widestGuestCost = smt.GuestCosts["vdi"]
)

// A trial is one candidate yield. Trying them all keeps the interval honest where the data hardly
// depends on the yield, which a standard error around the best one would not.
type trial struct {
	yield float64
	// excess is the extra work that remains at this yield, which is the guest cost.
	excess finding
	// misfit is the squared distance from what this yield predicts. 1 is the edge of the 95% interval.
	misfit float64
}

// room is how far the excess may stray. The worse a yield fits, the less room it leaves.
func (t trial) room() float64 { return t.excess.margin * math.Sqrt(1-t.misfit) }

// trials tries the yields from 1 to 2.
func (s *study) trials(work *ledger) []trial {
	const steps = 100
	all := make([]trial, steps+1)
	for i := range all {
		yield := float64(steps+i) / steps
		test := s.test(work, yield)
		distance := test.value / test.margin
		all[i] = trial{yield, work.excess(yield), distance * distance}
	}
	return all
}

// test finds a statistic that is zero at the true yield. The yield shows in how the excess grows with
// load, since a guest cost is the same at every load. With no guest cost, it shows in the excess itself.
func (s *study) test(work *ledger, yield float64) finding {
	if s.SchedulerOnly {
		return work.excess(yield)
	}
	return work.tilt(yield)
}

// reach is how far the interval would extend on each side if yields had no bounds. An interval that
// is narrow only because it ends at 1 or 2 says little about its best value.
func (s *study) reach(work *ledger, yield float64) float64 {
	const step = 0.1
	here := s.test(work, yield)
	return here.margin * step / math.Abs(s.test(work, yield+step).value-here.value)
}

// fit finds the parameters, and the capacity that was lost at the yields that it accepts.
func (s *study) fit(work *ledger, changed, controls []*host) (f Fit, lost Loss) {
	trials, busy := s.trials(work), busyLedger(changed, controls, slot.work)
	if slices.ContainsFunc(trials, func(t trial) bool { return !known(t.misfit + t.excess.margin) }) {
		return untold(scarcity(changed), busy, changed)
	}
	switch best := slices.MinFunc(trials, func(a, b trial) int { return cmp.Compare(a.misfit, b.misfit) }); {
	case !slices.ContainsFunc(changed, func(h *host) bool { return h.gainLost() != 0 }):
		f.Yield.Reasons.Addf(codes.SameScheduler, "No host changed its scheduler, and only such a change shows what hyper-threading gains.")
		acceptAll(trials)
	case best.misfit > 1:
		f.Yield.Reasons.Addf(codes.NoFit, "No possible gain from hyper-threading (a yield from 1 to 2) explains the load. Something else "+
			"changed too, or the model does not suit this workload.")
		acceptAll(trials)
	default:
		for i := range trials {
			trials[i].misfit -= best.misfit
		}
		trials = slices.DeleteFunc(trials, func(t trial) bool { return t.misfit > 1 })
		f.Yield = s.yieldOf(trials, best.yield, s.reach(work, best.yield))
	}
	if s.SchedulerOnly {
		f.GuestCost.Reasons.Addf(codes.SchedulerOnly, "With --scheduler-only, the guest cost is taken to be nothing.")
	} else {
		f.GuestCost = guestCostOf(trials, *cmp.Or(f.Yield.Value, &usualYield))
	}
	if ranFull(changed) && worseWhenBusy(busy, trials) {
		var why result.Notes
		why.Addf(codes.Saturated, "The changed hosts ran full in busy hours, with more work than their quiet hours explain. A figure based "+
			"on the quiet hours would understate the cost.")
		return untold(why, busy, changed)
	}
	if f.Yield.Value != nil {
		f.Flags = append(f.Flags, "--yield", fmt.Sprintf("%.2f", *f.Yield.Value))
	}
	if f.GuestCost.Value != nil {
		f.Flags = append(f.Flags, "--guest-cost", result.Percent(max(*f.GuestCost.Value, 0)))
	}
	return f, s.lossOf(f, trials, busy, changed)
}

// untold is a fit that tells nothing. Full hosts still set a floor under what was lost in all.
func untold(why result.Notes, busy *ledger, changed []*host) (Fit, Loss) {
	lost := Loss{Estimate{Reasons: why}, Estimate{Reasons: why}}
	if floor := leastLost(busy, changed); why.Has(codes.Saturated) && floor > 0 {
		lost.LostInAll.Low, lost.LostInAll.High = &floor, new(1.0)
	}
	return Fit{Yield: Estimate{Reasons: why}, GuestCost: Estimate{Reasons: why}}, lost
}

// worseWhenBusy reports whether the busy slots, which the fit leaves out where they are full, hold
// clearly more extra work than the rest at every yield that the fit accepts.
func worseWhenBusy(busy *ledger, accepted []trial) bool {
	return !slices.ContainsFunc(accepted, func(t trial) bool { return busy.excess(t.yield).least() <= t.excess.value+t.excess.margin })
}

func ranFull(changed []*host) bool {
	return slices.ContainsFunc(changed, func(h *host) bool { return h.fullHours() > 0 })
}

func acceptAll(trials []trial) {
	for i := range trials {
		trials[i].misfit = 0
	}
}

func mostlyFull(changed []*host) bool {
	var all, usable int
	for _, h := range changed {
		_, slots := h.total(slot.work)
		all, usable = all+len(h.slots), usable+slots
	}
	return 2*usable < all
}

// scarcity says why there is no interval at all.
func scarcity(changed []*host) (why result.Notes) {
	if mostlyFull(changed) {
		why.Addf(codes.Saturated, "The changed hosts were full most of the time, so their counters hide how much work waited.")
	} else {
		why.Addf(codes.TooShort, "There is too little to compare. Both periods need the same %d days of the week, or "+
			"else there must be control hosts, and %d changed or control hosts. Collect again a week after the change.", leastDays, leastHosts)
	}
	return why
}

func (s *study) yieldOf(accepted []trial, best, reach float64) Estimate {
	// The true edge lies somewhere before the next trial.
	const step = 0.01
	low, high := max(accepted[0].yield-step, 1), min(accepted[len(accepted)-1].yield+step, 2)
	e := Estimate{Low: new(math.Round(100*low) / 100), High: new(math.Round(100*high) / 100)}
	switch {
	case 2*reach <= widestYield:
		e.Value = &best
	case s.SchedulerOnly:
		e.Reasons.Addf(codes.TooQuiet, "These hosts were too lightly loaded to measure what hyper-threading gains them. "+
			"Change a busier host next, or collect more weeks.")
	default:
		e.Reasons.Addf(codes.Confounded, "The load varied too little to separate the loss of hyper-threading from other extra work. If only the "+
			"scheduler changed, add --scheduler-only; otherwise change more or busier hosts, or collect more weeks.")
	}
	return e
}

// guestCostOf spans the guest costs that go with every accepted yield. The value
// is the one that goes with the yield that assess will use.
func guestCostOf(accepted []trial, yield float64) Estimate {
	low, high := math.Inf(1), math.Inf(-1)
	for _, t := range accepted {
		low, high = min(low, t.excess.value-t.room()), max(high, t.excess.value+t.room())
	}
	e := Estimate{Low: new(math.Expm1(low)), High: new(math.Expm1(high))}
	if *e.High-*e.Low > widestGuestCost {
		e.Reasons.Addf(codes.TooNoisy, "Hosts and days differ too much, or the yield is too uncertain. "+
			"Change more hosts, or collect more weeks.")
		return e
	}
	e.Value = new(math.Expm1(nearest(accepted, yield).excess.value))
	return e
}

func nearest(trials []trial, yield float64) trial {
	return slices.MinFunc(trials, func(a, b trial) int {
		return cmp.Compare(math.Abs(a.yield-yield), math.Abs(b.yield-yield))
	})
}

// drift is the change in the controls' own work, or nil if none has a usable slot.
func drift(controls []*host) *Estimate {
	l := newLedger(controls, nil, slot.work)
	if l.changed == 0 {
		return nil
	}
	return new(l.excess(usualYield).change())
}
