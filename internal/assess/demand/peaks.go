package demand

import (
	"math"
	"slices"

	"headroom/internal/smt"
)

// monthDays is the length of the month that a forecast looks ahead, and of the latest one it looks back on.
const monthDays = 28

// Peaks holds the busiest half hour of each day of a curve. Days end at midnight UTC. Which half
// hour is the busiest depends on the SMT yield, so a day keeps every one that can be.
type Peaks struct {
	days   []day
	points []point
}

type day struct {
	number int32
	// points[bounds[e]:bounds[e+1]] are the day's at smt.End e.
	bounds [4]int32
	// These are the greatest values of the day, with both taken in the middle.
	shown, fullness, both float32
}

// A point is an occupancy.
type point struct{ one, both float32 }

func (p point) work(yield float32) float32 { return p.one + yield*p.both }

// Peaks finds the curve's daily peaks.
func (c Curve) Peaks() Peaks {
	var p Peaks
	c.stretches(slotsPerDay, func(number int32, runs Curve) {
		d := day{number: number}
		exact := true
		for i := range runs {
			r := &runs[i]
			raise(&d.shown, r.shown)
			raise(&d.fullness, r.fullness)
			raise(&d.both, r.both[smt.Mid])
			exact = exact && r.one[0] == r.one[2] && r.one[1] == r.one[2] && r.both[0] == r.both[2] && r.both[1] == r.both[2]
		}
		for e := range smt.End(3) {
			d.bounds[e] = int32(len(p.points))
			if exact && e > 0 {
				p.points = append(p.points, p.points[d.bounds[0]:d.bounds[1]]...)
				continue
			}
			first, last := runs.busiest(e, 1), runs.busiest(e, 2)
			if p.points = append(p.points, first); first != last {
				p.points = append(runs.between(p.points, e, first, last), last)
			}
		}
		d.bounds[3] = int32(len(p.points))
		p.days = append(p.days, d)
	})
	return p
}

func raise(top *float32, v float32) {
	if v > *top {
		*top = v
	}
}

// busiest is the occupancy that does the most work at a yield.
func (c Curve) busiest(e smt.End, yield float32) point {
	best, most := 0, float32(0)
	for i := range c {
		if work := c[i].work(e, yield); work > most {
			best, most = i, work
		}
	}
	return point{c[best].one[e], c[best].both[e]}
}

// between appends the points that are the busiest at some yield between those of a and b.
func (c Curve) between(points []point, e smt.End, a, b point) []point {
	if b.both <= a.both {
		return points
	}
	crossing := (a.one - b.one) / (b.both - a.both)
	top := c.busiest(e, crossing)
	if top.both <= a.both || top.both >= b.both {
		return points
	}
	return c.between(append(c.between(points, e, a, top), top), e, top, b)
}

// Empty is true if there is no sample.
func (p Peaks) Empty() bool { return len(p.days) == 0 }

// daily gives one value for each day. None is less than a thousandth of the greatest, so that a
// margin can always be put as a factor of the peak.
func (p Peaks) daily(value func(*day) float32) []float64 {
	values := make([]float64, len(p.days))
	var most float64
	for i := range p.days {
		values[i] = float64(value(&p.days[i]))
		most = max(most, values[i])
	}
	for i := range values {
		values[i] = max(values[i], most/1000)
	}
	return values
}

func (p Peaks) dailyWork(e smt.End, yield float64) []float64 {
	return p.daily(func(d *day) (most float32) {
		for _, busy := range p.points[d.bounds[e]:d.bounds[e+1]] {
			raise(&most, busy.work(float32(yield)))
		}
		return most
	})
}

// latest cuts daily values down to those of the last day and of so many days before it.
func (p Peaks) latest(values []float64, days int32) []float64 {
	from := len(p.days)
	for from > 0 && p.days[from-1].number >= p.days[len(p.days)-1].number-days {
		from--
	}
	return values[from:]
}

// peak is a percentile of daily values: of them all, or of the latest month's if that is more. A
// long quiet past must not outvote a busy present.
func (p Peaks) peak(values []float64, percentile float64) float64 {
	top := nearestRank(values, percentile)
	if recent := p.latest(values, monthDays); len(recent) < len(values) {
		top = max(top, nearestRank(recent, percentile))
	}
	return top
}

// nearestRank never interpolates, so with few days it gives the worst one rather than less.
func nearestRank(values []float64, percentile float64) float64 {
	if len(values) == 0 {
		return 0
	}
	rank := min(max(int(math.Ceil(percentile*float64(len(values))/100)), 1), len(values))
	// Only the few values from that rank upward are kept in order, which costs far less than a sort.
	above := len(values) - rank
	top := append(make([]float64, 0, 8), values[:above+1]...)
	slices.Sort(top)
	for _, v := range values[above+1:] {
		if v <= top[0] {
			continue
		}
		i := 0
		for ; i < above && top[i+1] < v; i++ {
			top[i] = top[i+1]
		}
		top[i] = v
	}
	return top[0]
}

// Work is the peak work at one end of the counters' range and one yield.
func (p Peaks) Work(percentile float64, e smt.End, yield float64) float64 {
	return p.peak(p.dailyWork(e, yield), percentile)
}

// Shown is the peak of the figure that the admin's console shows.
func (p Peaks) Shown(percentile float64) float64 {
	return p.peak(p.daily(func(d *day) float32 { return d.shown }), percentile)
}

// BothBusy is the peak share of time that both threads of a core are busy.
func (p Peaks) BothBusy(percentile float64) float64 {
	return p.peak(p.daily(func(d *day) float32 { return d.both }), percentile)
}

// Saturated reports whether the counters are, at the peak, so high that they hide how much work waits.
func (p Peaks) Saturated(percentile float64) bool {
	return p.peak(p.daily(func(d *day) float32 { return d.fullness }), percentile) > 1-1e-4
}

// Rise is the factor by which a usual day's peak grew over the last four weeks, if it grew in each
// of them. Otherwise it is 1.
func (p Peaks) Rise() float64 {
	const week, leastStep = 7, 1.03
	values := p.latest(p.dailyWork(smt.Mid, smt.Yield[smt.Mid]), monthDays-1)
	if len(values) < monthDays {
		return 1
	}
	first := nearestRank(values[:week], 50)
	last := first
	for days := range slices.Chunk(values[week:], week) {
		usual := nearestRank(days, 50)
		if usual <= leastStep*last {
			return 1
		}
		last = usual
	}
	return last / first
}
