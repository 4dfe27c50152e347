package auditview

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"

	"headroom/internal/audit"
	"headroom/internal/report"
	"headroom/internal/result"
)

//go:embed page.html
var body string

const (
	// mostChains is how many systems get a table of their own.
	mostChains = 50
	// mostNames is how many systems are named under a fix or a note. The grid names them all.
	mostNames = 200
)

var layout = report.NewLayout(body, template.FuncMap{
	"names": namesOf, "describe": describe, "cell": countCell, "kind": kindName,
	"capital": result.Capital, "sample": result.Some,
	"first": func(names []string) string {
		if len(names) <= mostNames {
			return strings.Join(names, ", ")
		}
		return strings.Join(names[:mostNames], ", ") + " and " + result.Number(len(names)-mostNames) + " more, which --json lists"
	},
	"mark": func(s audit.Status) string { return [...]string{"✕", "▲", "?", "✓", "·"}[s.Rank()] },
	"tone": func(s audit.Status) string { return [...]string{"bad", "warn", "unsure", "good", "plain"}[s.Rank()] },
})

// group is the systems of one kind and cluster whose findings are all the same.
type group struct {
	*audit.System
	ClusterName string
	Names       []string
	Cells       []*evidence
}

// evidence is one distinct finding. The grid's cells link to it.
type evidence struct {
	*audit.Finding
	Name                    string
	Number, Systems, column int
}

// groupSystems looks at the findings in the given places.
func groupSystems(r *audit.Result, columns []int) ([]*group, []*evidence) {
	var groups []*group
	var distinct []*evidence
	byKey, byFinding := map[string]*group{}, map[*audit.Finding]*evidence{}
	cells := make([]*evidence, len(columns))
	for i := range r.Systems {
		s := &r.Systems[i]
		key := []byte(string(s.Kind) + "\x00" + textOf(s.Generation) + "\x00")
		if s.Cluster != nil {
			key = append(key, s.Cluster.ID...)
		}
		for j, column := range columns {
			f := s.Findings[column]
			if byFinding[f] == nil {
				byFinding[f] = &evidence{Finding: f, Name: r.Flaws[column].Name, column: j, Number: len(distinct)}
				distinct = append(distinct, byFinding[f])
			}
			cells[j] = byFinding[f]
			cells[j].Systems++
			key = strconv.AppendInt(append(key, ' '), int64(cells[j].Number), 10)
		}
		g := byKey[string(key)]
		if g == nil {
			g = &group{System: s, ClusterName: nameOf(s.Cluster), Cells: slices.Clone(cells)}
			byKey[string(key)], groups = g, append(groups, g)
		}
		g.Names = append(g.Names, s.Name)
	}
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(a.Status.Rank()-b.Status.Rank(), cmp.Compare(a.ClusterName, b.ClusterName), cmp.Compare(a.Kind, b.Kind))
	})
	slices.SortStableFunc(distinct, func(a, b *evidence) int {
		return cmp.Or(a.Status.Rank()-b.Status.Rank(), a.column-b.column)
	})
	return groups, distinct
}

// pageBody is the data of the page's body.
type pageBody struct {
	*audit.Result
	todo
	Statuses     []audit.Status
	Layers       []audit.Layer
	NextHeadings []string
	Kinds        []kindRow
	// Present are the flaws that some system has, which are the matrix's columns.
	Present, Absent []flawRow
	Groups          []*group
	Evidence        []*evidence
	Chains          []*audit.System
	Reasons         []reasonRow
	Changed         []*changeGroup
	Many            bool
}

// Unaffected names the flaws that a system does not have.
func (b pageBody) Unaffected(s *audit.System) []string { return unaffectedBy(b.Result, s) }

// WaiverLine words a waiver.
func (b pageBody) WaiverLine(w audit.Waiver) string { return waiverLine(b.Result, w) }

// Page gives the audit's page, which a longer report can take as a section. Every id in it starts with
// "audit-", and its styles apply only inside it. Its size grows with the kinds of system, apart from their names.
func Page(r *audit.Result, estates []string) (report.Layout, report.Page) {
	b := pageBody{
		Result: r, todo: todoOf(r, estates), Statuses: audit.Statuses, Layers: audit.Layers[:], NextHeadings: nextHeadings,
		Kinds: byKind(r), Chains: inDetail(r, mostInDetail), Reasons: byReason(r), Changed: byChange(r), Many: len(r.Systems) > 1,
	}
	var columns []int
	for i, row := range byFlaw(r) {
		if row.Absent() {
			b.Absent = append(b.Absent, row)
		} else {
			b.Present, columns = append(b.Present, row), append(columns, i)
		}
	}
	b.Groups, b.Evidence = groupSystems(r, columns)
	if len(r.Systems) > mostInDetail {
		b.Chains = slices.DeleteFunc(inDetail(r, mostChains), func(s *audit.System) bool { return s.Report == nil })
	}
	return layout, report.Page{Title: "Exposure audit", Answer: Answer(r), About: about(r), Warnings: r.Warnings, Body: b}
}

// HTML writes the audit as one page.
func HTML(w io.Writer, r *audit.Result, estates []string) error {
	layout, page := Page(r, estates)
	page.Finder = &report.Finder{}
	Find(page.Finder, r)
	return layout.Write(w, page)
}
