package demand

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"headroom/internal/estate"
	"headroom/internal/hypervisor"
	"headroom/internal/smt"
	"headroom/internal/testenv/property"
)

const firstSlot = 20000 * slotsPerDay

func drawCurve(rt *rapid.T) (c Curve) {
	at := int32(firstSlot)
	for range rapid.IntRange(1, 12).Draw(rt, "runs") {
		r := run{}
		r.from = at + rapid.SampledFrom([]int32{0, 0, 1, 300}).Draw(rt, "gap")
		r.to = r.from + rapid.SampledFrom([]int32{1, 6, 24, 288}).Draw(rt, "slots")
		r.one[smt.High], r.both[smt.High] = rapid.Float32Range(0, 1).Draw(rt, "one"), rapid.Float32Range(0, 1).Draw(rt, "both")
		c, at = append(c, r), r.to
	}
	return c
}

// dense gives a curve's work slot by slot.
func dense(c Curve, yield float32) map[int32]float64 {
	work := map[int32]float64{}
	for _, r := range c {
		for at := r.from; at < r.to; at++ {
			work[at] += float64(r.work(smt.High, yield))
		}
	}
	return work
}

func TestAPoolAddsCurvesSlotBySlot(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		var p Pool
		want := map[int32]float64{}
		for weight := range 3 {
			c := drawCurve(rt)
			p.Add(c, float64(weight+1), false)
			for at, work := range dense(c, 1.5) {
				want[at] += float64(weight+1) * work
			}
		}
		got := dense(p.Sum(), 1.5)
		for at := range want {
			if len(got) != len(want) || math.Abs(got[at]-want[at]) > 1e-4 {
				rt.Fatalf("slot %d of %d has %v, want %v of %d", at, len(got), got[at], want[at], len(want))
			}
		}
	})
}

func TestPeaksHoldForAnyYield(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		c, yield := drawCurve(rt), rapid.Float32Range(1, 2).Draw(rt, "yield")
		want, most := map[int32]float64{}, 0.0
		for at, work := range dense(c, yield) {
			want[at/slotsPerDay], most = max(want[at/slotsPerDay], work), max(most, work)
		}
		p := c.Peaks()
		for i, got := range p.dailyWork(smt.High, float64(yield)) {
			if len(p.days) != len(want) || math.Abs(got-max(want[p.days[i].number], most/1000)) > 1e-4 {
				rt.Fatalf("day %d of %d has %v, want %v", i, len(p.days), got, want)
			}
		}
	})
}

func TestMemoryFollowsTheSamplesAndNotTheirSpan(t *testing.T) {
	s := estate.Series{EntityID: "h", Metric: estate.CPUUsage, IntervalSec: daySec}
	for day := range int64(365) {
		s.Times, s.Values = append(s.Times, firstSlot*slotSec+day*daySec), append(s.Values, 0.3)
	}
	history := estate.MemoryHistory{}
	history.Add(s)
	_, curve, err := NewReader(history).Host(&estate.Host{ID: "h"}, &hypervisor.Traits{Policies: []hypervisor.Policy{hypervisor.SMTOff}})
	var p Pool
	p.Add(curve, 1, true)
	p.Add(curve, 1, true)
	if sum := p.Sum(); err != nil || len(curve) != 365 || len(sum) != 365 {
		t.Errorf("%d runs, and %d in a sum: %v", len(curve), len(sum), err)
	}
}

func TestTheFitKeepsTheMarginMonotonic(t *testing.T) {
	worst, lastWeek, usual := Fitted[1], Fitted[2], Fitted[6]
	if min(worst, lastWeek, usual) < 0 || worst+lastWeek+usual > 1 {
		t.Errorf("the weights %v, %v and %v must be positive and add up to at most 1", worst, lastWeek, usual)
	}
}

func TestHalfHoursSlideOverGapsAndLongSamples(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		var runs []laid
		var c Curve
		for at := int32(firstSlot); len(runs) < 40; at = c[len(c)-1].to {
			r := run{}
			r.from = at + rapid.SampledFrom([]int32{0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 9}).Draw(rt, "gap")
			r.to = r.from + rapid.SampledFrom([]int32{1, 1, 1, 1, 1, 1, 1, 1, 1, 3, 6}).Draw(rt, "slots")
			r.one[smt.High] = rapid.Float32Range(0, 1).Draw(rt, "work")
			runs, c = append(runs, laid{run: r}), append(c, r)
		}
		samples, got := dense(c, 1), dense(halfHours(nil, runs), 1)
		for _, r := range c {
			for at := r.from; at < r.to; at++ {
				var sum, n float64
				for back := range int32(peakSlots) {
					if v, ok := samples[at-back]; ok && (back == 0 || r.slots() < peakSlots) {
						sum, n = sum+v, n+1
					}
				}
				if math.Abs(got[at]-sum/n) > 1e-5 {
					rt.Fatalf("slot %d has %v, want %v", at, got[at], sum/n)
				}
			}
		}
	})
}

func TestNearestRankIsTheSortedValueAtThatRank(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(0, 9), 1, 60).Draw(rt, "values")
		percentile := rapid.IntRange(1, 100).Draw(rt, "percentile")
		want := slices.Sorted(slices.Values(values))[(percentile*len(values)+99)/100-1]
		if got := nearestRank(values, float64(percentile)); got != want {
			rt.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestGreatestSumSeesEveryWindow(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		values := rapid.SliceOfN(rapid.Float32Range(0, 9), 1, 40).Draw(rt, "values")
		n := rapid.IntRange(1, 8).Draw(rt, "window")
		var want float64
		for from := range values {
			var sum float64
			for _, v := range values[from:min(from+n, len(values))] {
				sum += float64(v)
			}
			want = max(want, sum)
		}
		if got := greatestSum(values, n); math.Abs(got-want) > 1e-3 {
			rt.Fatalf("got %v, want %v", got, want)
		}
	})
}
