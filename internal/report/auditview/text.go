package auditview

import (
	"fmt"
	"slices"
	"strings"

	"headroom/internal/audit"
	"headroom/internal/report"
	"headroom/internal/result"
)

// mostInDetail is how many systems the text shows flaw by flaw.
const mostInDetail = 3

// Text writes the audit for a terminal. command is the words that ran it, and estates are those of
// its inputs that assess takes.
func Text(t *report.Text, r *audit.Result, command, estates []string) {
	t.Answer("%s", Answer(r))
	if len(r.Systems) == 0 {
		return
	}
	todo, many := todoOf(r, estates), len(r.Systems) > mostInDetail
	t.Next(next(r, command, estates))
	fixList(t, "Do first", todo.First)
	if len(r.Flaws) <= mostInDetail {
		aboutFlaws(t, r)
	}
	changeList(t, r)
	if many {
		kindTables(t, r)
		flawTable(t, r)
	}
	for _, s := range inDetail(r, mostInDetail) {
		systemTable(t, r, s, !many)
	}
	fixList(t, "Further fixes", todo.Then)
	fixList(t, "Evidence to collect", todo.Collect)
	fixList(t, "With the vendors", todo.Vendor)
	for i, w := range r.Waivers {
		if i == 0 {
			t.Heading("Waivers")
		}
		t.Bullet("%s", waiverLine(r, w))
	}
	if many {
		reasonList(t, r)
	}
	t.Para("%s", about(r))
	if many {
		t.Line("--cve NAME explains one flaw, and --vm NAME shows one VM. --html and --csv list every system.")
	}
}

func next(r *audit.Result, command, estates []string) string {
	for _, fix := range r.Fixes {
		if strings.Contains(textOf(fix.Command), audit.InputWord) {
			return commandFor(fix, estates)
		}
	}
	switch {
	case Scriptable(r):
		return report.Command(slices.Concat(command, []string{"--fix-script", "fix.ps1"})...)
	case len(r.Fixes) == 0 && len(r.Gaps) > 0 && r.Gaps[0].Command != nil:
		return *r.Gaps[0].Command
	}
	return report.Command(slices.Concat(command, []string{"--html", "audit.html"})...)
}

func aboutFlaws(t *report.Text, r *audit.Result) {
	for _, flaw := range r.Flaws {
		t.Heading("%s (%s)", flaw.Name, strings.Join(flaw.CVEs, ", "))
		sentences := []string{flaw.Summary}
		if flaw.Severity != nil {
			sentences = append(sentences, fmt.Sprintf("Its CVSS base score is %.1f.", *flaw.Severity))
		}
		if len(flaw.Advisories) > 0 {
			sentences = append(sentences, "See "+result.And(flaw.Advisories)+".")
		}
		t.Line("%s", strings.Join(sentences, " "))
	}
}

var statusHeadings = []string{"Exposed", "Partial", "Unknown", "Protected", "Unaffected"}

func kindTables(t *report.Text, r *audit.Result) {
	nexts := report.Table{Header: slices.Concat([]string{"", "All"}, nextHeadings)}
	statuses := report.Table{Header: slices.Concat([]string{"", "All"}, statusHeadings)}
	for _, row := range byKind(r) {
		lead := []string{result.Capital(kindName(row.Kind)) + "s", result.Number(row.Total)}
		nexts.Add(slices.Concat(lead, countCells(row.Nexts[:]))...)
		statuses.Add(slices.Concat(lead, countCells(row.Statuses[:]))...)
	}
	t.Heading("Systems by what comes next")
	t.Table(nexts)
	t.Heading("Systems by their worst finding")
	t.Table(statuses)
}

// inDetail picks every system if there are few, and else the VMs whose whole chain is known, if few.
func inDetail(r *audit.Result, most int) (systems []*audit.System) {
	for i := range r.Systems {
		if s := &r.Systems[i]; len(r.Systems) <= most || s.Kind == audit.KindVM && s.Report != nil {
			systems = append(systems, s)
		}
	}
	if len(systems) > most {
		return nil
	}
	return systems
}

func flawTable(t *report.Text, r *audit.Result) {
	table := report.Table{Header: slices.Concat([]string{"Flaw", "CVSS"}, statusHeadings, []string{"Next"})}
	var absent []string
	for _, row := range byFlaw(r) {
		if row.Absent() {
			absent = append(absent, row.Name)
		} else {
			table.Add(slices.Concat([]string{row.Name, row.Score()}, countCells(row.Counts[:]), []string{row.Next()})...)
		}
	}
	if table.Rows == nil || len(r.Flaws) == 1 {
		return
	}
	t.Heading("Systems by flaw")
	t.Table(table)
	if absent != nil {
		t.Line("No system has %s.", strings.Join(absent, ", "))
	}
}

func countCells(counts []int) []string {
	cells := make([]string, len(counts))
	for i, n := range counts {
		cells[i] = countCell(n)
	}
	return cells
}

func countCell(n int) string {
	if n == 0 {
		return "-"
	}
	return result.Number(n)
}

func reasonList(t *report.Text, r *audit.Result) {
	for i, row := range byReason(r) {
		if i == 0 {
			t.Heading("Notes")
		}
		t.Bullet("%s (%s): %s. %s", row.Code, result.Number(len(row.Names)), row.Message, result.Some(row.Names))
	}
}
