// Package auditview shows an audit as text, a page, CSV, JSON, metrics and a script of its fixes.
package auditview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"headroom/internal/audit"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// tally counts systems by status, in the order of audit.Statuses.
type tally [5]int

// kindRow counts the systems of one kind by status, and by what each waits for most.
type kindRow struct {
	Kind     audit.Kind
	Total    int
	Statuses tally
	// Nexts is in the order of audit.Nexts, and ends with the systems that wait for nothing.
	Nexts [5]int
}

func byKind(r *audit.Result) []kindRow {
	kinds := []audit.Kind{audit.KindHost, audit.KindVM, audit.KindMachine}
	rows := make([]kindRow, len(kinds))
	for i := range r.Systems {
		s := &r.Systems[i]
		row := &rows[slices.Index(kinds, s.Kind)]
		row.Kind = s.Kind
		row.Total++
		row.Statuses[s.Status.Rank()]++
		row.Nexts[nextRank(s)]++
	}
	return slices.DeleteFunc(rows, func(row kindRow) bool { return row.Total == 0 })
}

func nextRank(s *audit.System) int {
	if s.Next == nil {
		return len(audit.Nexts)
	}
	return s.Next.Rank()
}

var nextHeadings = []string{"Need a fix", "Need evidence", "Waived", "With the vendor", "Nothing open"}

func kindName(kind audit.Kind) string {
	if kind == audit.KindVM {
		return "VM"
	}
	return string(kind)
}

func about(r *audit.Result) string {
	text := "The inputs do not say when they were collected."
	if r.EvidenceDate != nil {
		text = "The oldest evidence dates from " + r.EvidenceDate.Format(time.DateOnly) + "."
	}
	if r.Generated {
		text = "This is a generated estate. " + text
	}
	return text + " The catalogue of flaws dates from " + r.CPUTable.Date + "."
}

// flawRow is one flaw across all systems.
type flawRow struct {
	*cpu.Entry
	Counts tally
	// Nexts counts its open findings, in the order of audit.Nexts.
	Nexts [4]int
	// Layers are those at fault where a system is exposed or partly protected.
	Layers string
}

// Absent reports whether no system has the flaw.
func (row flawRow) Absent() bool { return row.Counts == tally{4: row.Counts[4]} }

// Next is the most pressing thing that any of its findings waits for.
func (row flawRow) Next() string {
	if at := slices.IndexFunc(row.Nexts[:], func(n int) bool { return n > 0 }); at >= 0 {
		return string(audit.Nexts[at])
	}
	return ""
}

// Score is the flaw's published severity.
func (row flawRow) Score() string {
	if row.Severity == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f", *row.Severity)
}

func byFlaw(r *audit.Result) []flawRow {
	rows := make([]flawRow, len(r.Flaws))
	for i, flaw := range r.Flaws {
		uses := map[*audit.Finding]int{}
		for s := range r.Systems {
			uses[r.Systems[s].Findings[i]]++
		}
		rows[i] = flawRow{Entry: flaw, Layers: layersAtFault(slices.Collect(maps.Keys(uses)))}
		for f, n := range uses {
			rows[i].Counts[f.Status.Rank()] += n
			if f.Next != nil {
				rows[i].Nexts[f.Next.Rank()] += n
			}
		}
	}
	return rows
}

func layersAtFault(findings []*audit.Finding) string {
	var layers []string
	for _, layer := range audit.Layers {
		if slices.ContainsFunc(findings, func(f *audit.Finding) bool {
			return f.Status.Rank() <= audit.Partial.Rank() && *f.Layer == layer
		}) {
			layers = append(layers, string(layer))
		}
	}
	return strings.Join(layers, ", ")
}

// reasonRow is one reason, with the systems that have it.
type reasonRow struct {
	result.Note
	Names []string
}

func byReason(r *audit.Result) []reasonRow {
	names := map[result.Note][]string{}
	for i := range r.Systems {
		for _, note := range r.Systems[i].Reasons {
			names[note] = append(names[note], r.Systems[i].Name)
		}
	}
	var rows []reasonRow
	for note, systems := range names {
		rows = append(rows, reasonRow{note, systems})
	}
	slices.SortFunc(rows, func(a, b reasonRow) int {
		return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
	})
	return rows
}

func namesOf(refs []estate.Ref) []string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = ref.Name
	}
	return names
}

func nameOf(ref *estate.Ref) string {
	if ref == nil {
		return ""
	}
	return ref.Name
}

func textOf[T ~string](s *T) string {
	if s == nil {
		return ""
	}
	return string(*s)
}

// flawList names a few flaws, and counts many.
func flawList(r *audit.Result, flaws []cpu.Flaw) string {
	if len(flaws) > 6 {
		return result.Count(len(flaws), "flaw")
	}
	return result.And(r.Names(flaws))
}
