package audit

import (
	"errors"
	"slices"
	"strings"
	"time"

	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// Comparison is how an audit's systems differ from its baseline's.
type Comparison struct {
	EvidenceDate *time.Time              `json:"evidence_date"`
	Came         result.List[estate.Ref] `json:"came"`
	Went         result.List[estate.Ref] `json:"went"`
}

// Change is a finding whose status is not the baseline's.
type Change struct {
	System    estate.Ref `json:"system"`
	Flaw      cpu.Flaw   `json:"flaw"`
	Was       Status     `json:"was"`
	Now       Status     `json:"now"`
	Direction Direction  `json:"direction"`
	Waived    bool       `json:"waived"`
}

// Direction says whether a change is for the better.
type Direction string

// The directions. Unclear is a known weakness that has gone out of sight, or a move between protected
// and unaffected.
const (
	Worse   Direction = "worse"
	Better  Direction = "better"
	Unclear Direction = "unclear"
)

func direction(was, now Status) Direction {
	switch {
	case !was.Open() && !now.Open():
		return Unclear
	case now.Rank() < was.Rank():
		return Worse
	case now == Unknown:
		return Unclear
	}
	return Better
}

// Compare sets the audit's Changes and Baseline. It fails if the two have no finding in common, since
// nothing could then be worse.
func (r *Result) Compare(b *Baseline) error {
	columns := make([]int, len(r.Flaws))
	var fresh []cpu.Flaw
	for i, flaw := range r.Flaws {
		if columns[i] = slices.Index(b.flaws, flaw.ID); columns[i] < 0 {
			fresh = append(fresh, flaw.ID)
		}
	}
	r.Baseline, r.Changes = &Comparison{EvidenceDate: b.evidenceDate}, []Change{}
	pairs, went := b.pair(r.Systems)
	for i, was := range pairs {
		if was == nil {
			r.Baseline.Came = append(r.Baseline.Came, r.Systems[i].Ref)
		} else {
			r.compareSystem(&r.Systems[i], was, columns)
		}
	}
	if !r.narrowed {
		r.Baseline.Went = went
	}
	switch {
	case len(r.Baseline.Came) == len(r.Systems):
		return errors.New("it has none of this audit's systems: give an earlier audit of the same estate")
	case len(fresh) == len(r.Flaws):
		return errors.New("it has none of this audit's flaws, so there is nothing to compare")
	}
	r.noteBaseline(b, fresh)
	return nil
}

func (r *Result) compareSystem(s *System, was *earlier, columns []int) {
	for i, f := range s.Findings {
		if at := columns[i]; at >= 0 && at < len(was.ranks) && was.ranks[at] > 0 {
			if status := Statuses[was.ranks[at]-1]; status != f.Status {
				r.Changes = append(r.Changes, Change{s.Ref, f.ID, status, f.Status, direction(status, f.Status), f.Waiver != nil})
			}
		}
	}
}

func (r *Result) noteBaseline(b *Baseline, fresh []cpu.Flaw) {
	if fresh != nil {
		r.Warnings.Addf(codes.BaselineDiffers, "The baseline does not cover %s, so nothing is compared for them: %s.",
			result.Count(len(fresh), "flaw"), strings.Join(r.Names(fresh), ", "))
	}
	if b.early {
		r.Warnings.Addf(codes.BaselineDiffers, "The baseline is from an earlier headroom, which read less evidence, so a change may be in "+
			"what is known rather than in the estate. That release gave the status partial to VMs that share a core, which is read as "+
			"exposed here.")
	}
	if b.evidenceDate != nil && r.EvidenceDate != nil && b.evidenceDate.After(*r.EvidenceDate) {
		r.Warnings.Addf(codes.BaselineDiffers, "The baseline was collected on %s, later than this audit's inputs, so better and worse may "+
			"be the wrong way round.",
			b.evidenceDate.Format(time.DateOnly))
	}
}

// pair finds each system in the baseline, or nil: by its ID, or else by a name that only it has.
func (b *Baseline) pair(systems []System) (pairs []*earlier, went []estate.Ref) {
	left := make(map[string]*earlier, len(b.systems))
	for i := range b.systems {
		left[b.systems[i].ID] = &b.systems[i]
	}
	pairs = make([]*earlier, len(systems))
	seekers := map[namesake][]int{}
	for i := range systems {
		s := &systems[i]
		if pairs[i] = left[s.ID]; pairs[i] == nil {
			key := namesakeOf(s.Kind, s.Cluster, s.Name)
			seekers[key] = append(seekers[key], i)
		}
		delete(left, s.ID)
	}
	namesakes := map[namesake]int{}
	for _, was := range left {
		namesakes[was.key]++
	}
	for i := range b.systems {
		switch was := &b.systems[i]; {
		case left[was.ID] != was:
		case namesakes[was.key] == 1 && len(seekers[was.key]) == 1:
			pairs[seekers[was.key][0]] = was
		default:
			went = append(went, was.Ref)
		}
	}
	return pairs, went
}

// Worsened counts the findings that are worse than in the baseline, and not waived.
func (r *Result) Worsened() (n int) {
	for _, c := range r.Changes {
		if c.Direction == Worse && !c.Waived {
			n++
		}
	}
	return n
}
