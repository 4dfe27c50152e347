package demand

import (
	"fmt"
	"math"
	"slices"

	"headroom/internal/estate"
)

// A Trace is a VM's own history.
type Trace struct {
	series []estate.Series
	// mhz turns a sample into MHz.
	mhz float64
}

// VM reads a VM's history. coreMHz is the speed of its host's cores. The trace holds until the reader
// is next used, unless it is kept.
func (r *Reader) VM(v *estate.VM, coreMHz float64) (Trace, error) {
	for _, metric := range []estate.Metric{estate.CPUUsageMHz, estate.CPUUsage, estate.CPUUtilization} {
		series, err := r.read(v.ID, metric)
		switch {
		case err != nil:
			return Trace{}, fmt.Errorf("history of VM %s: %w", v.Name, err)
		case len(series) > 0 && metric == estate.CPUUsageMHz:
			return Trace{series, 1}, nil
		case len(series) > 0:
			return Trace{series, float64(v.VCPUs) * coreMHz}, nil
		}
	}
	return Trace{}, nil
}

// Keep lets the caller keep the trace that was read last. The reader takes over the memory of
// another that is no longer wanted, which may be empty.
func (r *Reader) Keep(unwanted Trace) { r.series = unwanted.series }

// Empty is true if the VM has no history.
func (t Trace) Empty() bool { return len(t.series) == 0 }

// PeakMHz is the percentile of the days' busiest half hours. It works on the samples as they are,
// not on a curve, because VMs hold nearly all of an estate's history.
func (t Trace) PeakMHz(percentile float64) float64 {
	p, tops := Peaks{days: make([]day, 0, monthDays+4)}, make([]float64, 0, monthDays+4)
	for _, s := range t.series {
		if s.IntervalSec > coarsestSec && len(tops) > 1 {
			break
		}
		window := min(max(peakSec/max(s.IntervalSec, 1), 1), len(s.Values))
		for from := 0; from < len(s.Times); {
			number := (s.Times[from] - 1) / daySec
			to := endOfDay(s, from)
			i, found := len(p.days), false
			if i > 0 && p.days[i-1].number >= int32(number) {
				i, found = slices.BinarySearchFunc(p.days, int32(number), func(d day, n int32) int { return int(d.number - n) })
			}
			if !found {
				p.days, tops = slices.Insert(p.days, i, day{number: int32(number)}), slices.Insert(tops, i, 0)
			}
			tops[i] = max(tops[i], greatestSum(s.Values[max(from-window+1, 0):to], window)/float64(window))
			from = to
		}
	}
	return t.mhz * p.peak(tops, percentile)
}

// endOfDay is the index of the first sample that is of a later day than the one at from.
func endOfDay(s estate.Series, from int) int {
	midnight := ((s.Times[from]-1)/daySec + 1) * daySec
	to := from + 1 + int(midnight-s.Times[from])/max(s.IntervalSec, 1) // if the day has no gap
	if to >= len(s.Times) || s.Times[to-1] > midnight || s.Times[to] <= midnight {
		to, _ = slices.BinarySearch(s.Times, midnight+1)
	}
	return to
}

// greatestSum is the greatest sum of n consecutive values, or the sum of all if there are fewer.
func greatestSum(values []float32, n int) float64 {
	n = min(n, len(values))
	var sum float32
	for _, v := range values[:n] {
		sum += v
	}
	// Sums are not negative, so their bits order as they do. Comparing bits needs no branch, which
	// noisy samples would make the processor guess wrongly.
	bits := func(v float32) int32 { return int32(math.Float32bits(v)) }
	top, entering := bits(sum), values[n:]
	leaving := values[:len(entering)]
	i := 1
	for ; i < len(entering); i += 2 { // two steps at a time halve the additions that must wait for each other
		step := entering[i-1] - leaving[i-1]
		between := sum + step
		sum += step + (entering[i] - leaving[i])
		top = max(top, bits(between), bits(sum))
	}
	if i == len(entering) {
		top = max(top, bits(sum+entering[i-1]-leaving[i-1]))
	}
	return float64(math.Float32frombits(uint32(top)))
}
