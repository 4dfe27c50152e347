package demand

import (
	"slices"

	"headroom/internal/smt"
)

// A laid run is one with what is known of the samples behind it.
type laid struct {
	run
	intervalSec int32
	// sampled is the share of the run's time that its samples cover.
	sampled float32
}

// A layer turns the samples of one interval into runs. Samples that end in the same slot are averaged.
type layer struct {
	runs        []laid
	intervalSec int64
	// slots and sampled are those of a run of one sample.
	slots   int32
	sampled float32
	// samples counts those in the last run.
	samples float32
}

// next is where the caller puts a sample's whole reading, before it calls add. That saves a copy.
func (l *layer) next() *reading {
	l.runs = slices.Grow(l.runs, 1)
	return &l.runs[:len(l.runs)+1][len(l.runs)].reading
}

// add takes in the reading at next as the sample that ends at a time.
func (l *layer) add(endSec int64) {
	to := int32((endSec + slotSec - 1) / slotSec)
	from, n := to-l.slots, len(l.runs)
	added := &l.runs[:n+1][n]
	if n > 0 && l.runs[n-1].to >= to {
		last := &l.runs[n-1]
		l.samples++
		last.reading = last.times((l.samples - 1) / l.samples)
		last.add(&added.reading, 1/l.samples)
		last.sampled = min(last.sampled*l.samples/(l.samples-1), 1)
		return
	} else if n > 0 {
		from = max(from, l.runs[n-1].to)
	}
	l.samples, l.runs = 1, l.runs[:n+1]
	added.from, added.to, added.intervalSec, added.sampled = from, to, int32(l.intervalSec), l.sampled
}

// widen raises the high end of every run.
func (l *layer) widen(factor float64) {
	if factor == 1 {
		return
	}
	for i := range l.runs {
		l.runs[i].one[smt.High] *= float32(factor)
		l.runs[i].both[smt.High] *= float32(factor)
	}
}

// A stack lays an entity's levels on one timeline, finest first. It keeps its buffers from one
// entity to the next.
type stack struct {
	runs, spare []laid
	top         layer
}

// begin starts the next level.
func (s *stack) begin(intervalSec int64) *layer {
	s.top = layer{
		runs: s.top.runs[:0], intervalSec: intervalSec,
		slots: int32((intervalSec + slotSec - 1) / slotSec), sampled: min(float32(intervalSec)/slotSec, 1),
	}
	return &s.top
}

// settle lets the level fill the time that finer ones left uncovered, and reports whether there was any.
func (s *stack) settle() (used bool) {
	if len(s.runs) == 0 {
		s.runs, s.top.runs = s.top.runs, s.runs
		return len(s.runs) > 0
	}
	out, fine := s.spare[:0], s.runs
	var covered int32
	for _, coarse := range s.top.runs {
		for {
			coarse.from = max(coarse.from, covered)
			piece := coarse
			if len(fine) > 0 {
				piece.to = min(piece.to, fine[0].from)
			}
			if piece.slots() > 0 {
				out, covered, used = append(out, piece), piece.to, true
			}
			if len(fine) == 0 || fine[0].from >= coarse.to {
				break
			}
			out, covered, fine = append(out, fine[0]), fine[0].to, fine[1:]
		}
	}
	s.runs, s.spare = append(out, fine...), s.runs
	return used
}
