package demand

import (
	"fmt"
	"math"
	"slices"

	"headroom/internal/estate"
)

// Counters are a host's CPU counters over one interval, as fractions. A missing one is NaN.
type Counters struct{ Usage, Threads, Cores float64 }

// Known reports whether a counter is there.
func Known(counter float64) bool { return !math.IsNaN(counter) }

// Only gives counters that hold one metric.
func Only(metric estate.Metric, value float64) Counters {
	c := Counters{math.NaN(), math.NaN(), math.NaN()}
	c.set(fieldOf(metric), value)
	return c
}

// A field is one of the Counters. It spares each sample the comparing of metrics' names.
type field int

const (
	usageField field = iota
	threadsField
	coresField
)

func fieldOf(metric estate.Metric) field {
	switch metric {
	case estate.CPUUtilization:
		return threadsField
	case estate.CPUCoreUtilization:
		return coresField
	}
	return usageField
}

func (c *Counters) set(f field, value float64) {
	switch f {
	case threadsField:
		c.Threads = value
	case coresField:
		c.Cores = value
	default:
		c.Usage = value
	}
}

// A sample is counters and the time at which their interval ends.
type sample struct {
	end int64
	Counters
}

// A level is a host's samples of one interval, oldest first.
type level struct {
	intervalSec int64
	samples     []sample
}

// readLevels joins a host's counters by interval and time. The finest level comes first. The result
// holds until the next call.
func (r *Reader) readLevels(h *estate.Host) ([]level, error) {
	for i := range r.levels {
		r.levels[i].samples = r.levels[i].samples[:0]
	}
	for _, metric := range []estate.Metric{estate.CPUUsageMHz, estate.CPUUsage, estate.CPUUtilization, estate.CPUCoreUtilization} {
		full := 1.0
		if metric == estate.CPUUsageMHz {
			full = float64(h.Cores) * h.MHz
		}
		if full == 0 {
			continue
		}
		all, err := r.read(h.ID, metric)
		if err != nil {
			return nil, fmt.Errorf("history of host %s: %w", h.Name, err)
		}
		for _, s := range all {
			i := slices.IndexFunc(r.levels, func(l level) bool { return l.intervalSec == int64(s.IntervalSec) })
			if i < 0 {
				i, r.levels = len(r.levels), append(r.levels, level{intervalSec: int64(s.IntervalSec)})
			}
			r.levels[i].samples = join(r.levels[i].samples, s, metric, full)
		}
	}
	r.levels = slices.DeleteFunc(r.levels, func(l level) bool { return len(l.samples) == 0 || l.intervalSec <= 0 })
	slices.SortFunc(r.levels, func(a, b level) int { return int(a.intervalSec - b.intervalSec) })
	return r.levels, nil
}

// join merges one counter's series into samples. Turbo takes a host's MHz past its nominal speed,
// where its usage reads 100%, so a share stops at 1.
func join(samples []sample, s estate.Series, metric estate.Metric, full float64) []sample {
	f, none := fieldOf(metric), Only(metric, 0)
	value := func(i int) float64 {
		v := float64(s.Values[i])
		switch {
		case v >= full:
			return 1
		case full == 1:
			return v
		}
		return v / full
	}
	// Counters nearly always share their times, and then nothing need be copied.
	if slices.EqualFunc(samples, s.Times, func(a sample, end int64) bool { return a.end == end }) {
		for i := range samples {
			if s.Values[i] >= 0 {
				samples[i].set(f, value(i))
			}
		}
		return samples
	}
	joined := samples
	if len(samples) > 0 {
		joined = make([]sample, 0, max(len(samples), len(s.Times)))
	}
	for i, end := range s.Times {
		if !(s.Values[i] >= 0) || end <= int64(s.IntervalSec) {
			continue
		}
		for len(samples) > 0 && samples[0].end <= end {
			joined, samples = append(joined, samples[0]), samples[1:]
		}
		if len(joined) == 0 || joined[len(joined)-1].end != end {
			joined = append(joined, sample{end, none})
		}
		joined[len(joined)-1].set(f, value(i))
	}
	return append(joined, samples...)
}
