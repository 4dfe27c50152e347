package demand

import (
	"slices"
	"time"

	"headroom/internal/estate"
	"headroom/internal/hypervisor"
)

// MostDays bounds the history used, so that one mistyped year cannot stretch it without end.
const MostDays = 400

// A Reader reads one entity after another, and keeps its buffers between them. It is for one goroutine.
type Reader struct {
	history estate.History
	series  []estate.Series
	levels  []level
	stack   stack
	curve   Curve
}

// NewReader reads from a history.
func NewReader(history estate.History) *Reader { return &Reader{history: history} }

func (r *Reader) read(id string, metric estate.Metric) ([]estate.Series, error) {
	all, err := r.history.Read(id, metric, r.series)
	if len(all) > 0 {
		r.series = all
	}
	return all, err
}

// A Record is what a host's history, or failing that its one reading, says of its load per core.
type Record struct {
	// Peaks is empty when there is no usable sample.
	Peaks    Peaks
	Coverage Coverage
	// From and To are the ends of the history, and zero without one.
	From, To time.Time
	// OneReading is true if Peaks holds one reading and not a peak.
	OneReading bool
	// Contradicted is set if the inventory's reading is clearly busier than anything in the history.
	// The reading then stands in for the history.
	Contradicted *Contradiction
	// AssumedSec is the longest interval whose flattening no finer sample could show, or 0.
	AssumedSec          int64
	Calibrated, Trimmed bool
}

// A Contradiction holds the inventory's reading and the history's busiest sample, as the console shows them.
type Contradiction struct{ Reading, Busiest float64 }

// Host reads a host. The curve is in half-hour means, and holds until the reader is next used.
func (r *Reader) Host(h *estate.Host, traits *hypervisor.Traits) (Record, Curve, error) {
	if !traits.Known() {
		return Record{}, nil, nil // what its counters mean is unknown
	}
	levels, err := r.readLevels(h)
	if err != nil {
		return Record{}, nil, err
	}
	var record Record
	m := NewMeter(h, traits)
	r.curve = r.curve[:0]
	if len(levels) > 0 {
		m.calibrate(levels)
		record = r.lay(&m, levels)
	}
	if h.Usage != nil && !h.Disconnected {
		var now reading
		m.read(Only(traits.Reading, min(*h.Usage, 1)), &now)
		if len(levels) == 0 || !h.UsageIsPeak && record.outdoneBy(&now, &m, levels) {
			record.OneReading, record.AssumedSec = true, 0
			r.curve = append(r.curve[:0], run{span{0, 1}, now})
		}
	}
	record.Peaks = r.curve.Peaks()
	return record, r.curve, nil
}

// lay puts the levels on one timeline, in r.curve. Where they overlap, the finer one counts.
func (r *Reader) lay(m *Meter, levels []level) Record {
	record := Record{Calibrated: m.Calibrated, OneReading: len(levels) == 1 && len(levels[0].samples) == 1}
	var last int64
	for _, l := range levels {
		last = max(last, l.samples[len(l.samples)-1].end)
	}
	r.stack.runs = r.stack.runs[:0]
	for _, l := range levels {
		top := r.stack.begin(l.intervalSec)
		for _, s := range l.samples {
			if s.end <= last-MostDays*daySec {
				record.Trimmed = true
				continue
			}
			m.read(s.Counters, top.next())
			top.add(s.end)
		}
		if l.intervalSec > coarsestSec && coverageOf(r.stack.runs).Days() >= 0.9 {
			top.keepBusierThan(r.stack.runs, last)
			r.stack.settle()
			continue
		}
		ratio, seen := flattening(r.stack.runs, l.intervalSec)
		top.widen(ratio)
		if r.stack.settle() && !seen {
			record.AssumedSec = l.intervalSec
		}
	}
	r.curve, record.Coverage = halfHours(r.curve, r.stack.runs), coverageOf(r.stack.runs)
	from, _ := r.curve.Span()
	record.From, record.To = time.Unix(from, 0).UTC(), time.Unix(last, 0).UTC()
	return record
}

// keepBusierThan drops the very long averages, which would outvote the days whose peaks are known.
// It keeps those of the last month that are busier than any finer sample, since they prove a peak.
func (l *layer) keepBusierThan(finer []laid, lastSec int64) {
	var most float32
	for i := range finer {
		raise(&most, finer[i].typicalWork())
	}
	l.runs = slices.DeleteFunc(l.runs, func(r laid) bool {
		return r.typicalWork() <= most || int64(r.to)*slotSec < lastSec-monthDays*daySec
	})
}

// outdoneBy reports whether the inventory's one reading must stand in for the history. A history of
// less than a week gives way as soon as it never gets as high. A longer one gives way only to a
// reading that is clearly higher, since one reading is a moment and a sample is an average.
func (record *Record) outdoneBy(now *reading, m *Meter, levels []level) bool {
	const rounding, clearFactor, clearPoints = 0.01, 1.1, 0.05
	var busiest, value reading
	var most float32
	for _, l := range levels {
		for _, s := range l.samples {
			if s.end < record.From.Unix() {
				continue
			}
			m.read(s.Counters, &value)
			if work := value.typicalWork(); work+rounding >= now.typicalWork() || value.shown+rounding >= now.shown && Known(s.Usage) {
				return false
			} else if work >= most {
				busiest, most = value, work
			}
		}
	}
	if now.typicalWork() > clearFactor*most+clearPoints {
		record.Contradicted = &Contradiction{Reading: float64(now.shown), Busiest: float64(busiest.shown)}
	}
	return record.Contradicted != nil || !record.Coverage.Before(record.To).WholeWeek()
}
