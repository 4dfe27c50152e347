package verify

import (
	"cmp"
	"math"

	"headroom/internal/assess"
	"headroom/internal/codes"
	"headroom/internal/result"
	"headroom/internal/smt"
)

// widestLoss is the widest interval within which one figure for a loss is still given.
const widestLoss = 0.2

// lossOf spans what was lost at every yield that the fit accepts.
func (s *study) lossOf(f Fit, accepted []trial, busy *ledger, changed []*host) Loss {
	return Loss{
		CapacityLost: spanLoss(f, accepted, changed, func(trial) finding { return finding{} }),
		LostInAll: spanLoss(f, accepted, changed, func(t trial) finding {
			switch {
			case f.Yield.Reasons.Has(codes.NoFit): // the cost varies with the load, and it counts when hosts are busy
				if inBusy := busy.excess(t.yield); known(inBusy.margin) {
					return inBusy
				}
			case s.SchedulerOnly:
				return finding{}
			}
			return finding{value: t.excess.value, margin: t.room()}
		}),
	}
}

// spanLoss counts the scheduler, and the extra work that excess gives for each trial.
func spanLoss(f Fit, accepted []trial, changed []*host, excess func(trial) finding) Estimate {
	lostAt := func(t trial) result.Range {
		kept, extra := keptAt(changed, t.yield), excess(t)
		return result.Range{
			Low:  1 - kept.High/math.Exp(extra.value-extra.margin),
			Mid:  1 - kept.Mid/math.Exp(extra.value),
			High: 1 - kept.Low/math.Exp(extra.value+extra.margin),
		}
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, t := range accepted {
		lost := lostAt(t)
		low, high = min(low, lost.Low), max(high, lost.High)
	}
	e := Estimate{Low: &low, High: &high}
	if f.Yield.Value != nil || high-low <= widestLoss {
		e.Value = new(lostAt(nearest(accepted, *cmp.Or(f.Yield.Value, &usualYield))).Mid)
	} else {
		e.Reasons.Addf(codes.TooNoisy, "It depends on how much hyper-threading gains these hosts, which could not be measured.")
	}
	return e
}

// leastLost is the least that was lost in all, in the busy slots, at any yield in the model's range. Where
// the hosts were full, the truth may be far more.
func leastLost(busy *ledger, changed []*host) float64 {
	least := 1.0
	for _, yield := range smt.Yield {
		least = min(least, 1-keptAt(changed, yield).High/math.Exp(busy.excess(yield).least()))
	}
	return least
}

// keptAt is the share of their capacity that the hosts' new schedulers keep at a yield. Its range is
// the model's doubt about how well a scheduler pairs threads.
func keptAt(hosts []*host, yield float64) (kept result.Range) {
	var had float64
	for _, h := range hosts {
		size, was, is := h.sizeMHz(), h.before.threadLoad(&yield), h.after.threadLoad(&yield)
		if h.SchedulerBefore == h.Scheduler {
			is = &result.Range{Low: was.Mid, Mid: was.Mid, High: was.Mid}
		}
		had += size / was.Mid
		kept.Low, kept.Mid, kept.High = kept.Low+size/is.High, kept.Mid+size/is.Mid, kept.High+size/is.Low
	}
	return result.Range{Low: kept.Low / had, Mid: kept.Mid / had, High: kept.High / had}
}

// forecastLoss adds up what the model expects each host to lose, by its share of the earlier capacity.
func (s *study) forecastLoss(changed []*host) (sum result.Range) {
	var had float64
	for _, h := range changed {
		capacity, lost := h.sizeMHz()/h.before.threadLoad(s.Yield).Mid, h.after.gauge.CapacityLost(assess.Options{Yield: s.Yield}, h.SchedulerBefore)
		had += capacity
		sum.Low, sum.Mid, sum.High = sum.Low+capacity*lost.Low, sum.Mid+capacity*lost.Mid, sum.High+capacity*lost.High
	}
	return result.Range{Low: sum.Low / had, Mid: sum.Mid / had, High: sum.High / had}
}

func (h *host) sizeMHz() float64 { return float64(max(h.after.Cores, 1)) * cmp.Or(h.after.MHz, 1) }

// threadLoad is the load that one busy thread puts on a core, and so one over the core's capacity.
func (s *stay) threadLoad(yield *float64) *result.Range {
	return s.gauge.Load(assess.Options{Yield: yield}, assess.Occupancies{{One: 1}, {One: 1}, {One: 1}}, s.gauge.Scheduler())
}
