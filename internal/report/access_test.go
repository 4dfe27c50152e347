package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"headroom/internal/estate"
	"headroom/internal/testenv/browser"
)

var matrixLayout = NewLayout(`<h2>Hosts</h2><div class="scroll"><table class="data">
<thead><tr><th>Group</th><th>A</th><th>B</th><th>Why</th></tr></thead><tbody>
{{range .}}<tr><td><details><summary>group</summary><div>hidden-{{.}}.</div></details></td>
<td><a href="#a{{.}}">{{badge "safe"}}</a></td><td><a href="#b{{.}}">{{badge "exposed"}}</a></td>
<td>A reason that is long enough to need a line of its own on a phone.</td></tr>{{end}}
</tbody></table></div><a href="#end" id="after">after</a><figure><svg></svg></figure>`, nil)

func TestAPageCanBeUsedEverywhere(t *testing.T) {
	var rows []int
	finder := &Finder{Scope: "150 VMs"}
	for i := range 150 {
		rows = append(rows, i)
		card := Card{Title: "Exposure", Status: "exposed", Lines: []string{browser.Hostile},
			Table: Table{Header: []string{"Flaw", "Host"}, Rows: [][]string{{"mds", "partial"}}}}
		finder.Add(estate.Ref{ID: fmt.Sprint(i), Name: fmt.Sprintf("vm%d.example.com", i)}, "VM on esx1", finder.Store(card))
	}
	finder.Add(estate.Ref{ID: "14"}, "", finder.Store(Card{Title: "Capacity", Status: "safe"}))
	page := browser.Open(t, func(w io.Writer) error { return matrixLayout.Write(w, Page{Body: rows, Finder: finder}) })
	want := func(what, expression, want string) {
		t.Helper()
		if got := page.Eval(expression); got != want {
			t.Errorf("%s: got %s, want %s", what, got, want)
		}
	}
	shows := func(what string, texts ...string) {
		t.Helper()
		for _, text := range texts {
			if !strings.Contains(strings.Join(strings.Fields(page.Text()), " "), text) {
				t.Errorf("%s: the page does not show %q", what, text)
			}
		}
	}
	const shown = `Array.from(document.querySelectorAll(".data tbody tr")).filter(r => r.offsetHeight).length`

	page.Type("#find input", "VM14")
	shows("a search", "11 found", "vm14.example.com VM on esx1 ✕exposed ✓safe", "mds ▲partial", browser.Hostile, "Capacity")
	page.Type("#find input", "nothing")
	shows("a miss", "This page knows 150 VMs")
	shows("the end of a folded table", "Rows not shown: 50")

	page.Type(".tools input", "hidden-149.")
	shows("a match in a closed group", "hidden-149.")
	page.Emulate("print", "dark")
	want("rows printed under a filter", shown, "150")
	want("headings that may end a printed page",
		`[...document.querySelectorAll("h2, thead")].map(h => getComputedStyle(h).breakAfter).filter((v, i, all) => all.indexOf(v) == i).join()`, "avoid")
	want("paper in a dark scheme", `getComputedStyle(document.body).backgroundColor`, "rgb(255, 255, 255)")
	page.Emulate("screen", "dark")
	want("a dark screen", `getComputedStyle(document.body).backgroundColor`, "rgb(20, 24, 30)")
	want("a chart on a dark screen", `getComputedStyle(document.querySelector("figure > svg")).filter`, "invert(0.92) hue-rotate(180deg)")
	page.Type(".tools input", "")
	want("groups left open", `document.querySelectorAll(".data details[open]").length`, "0")

	page.Press(strings.Repeat("\t", 5) + kb.ArrowRight + kb.ArrowRight + kb.ArrowDown) // past the four headers
	want("the arrow keys", `document.activeElement.hash`, "#b1")
	page.Press("\t\t") // past Show all
	want("leaving the table", `document.activeElement.id`, "after")
	page.Press(kb.F3)
	want("rows for the browser's search", shown, "150")

	page.Resize(390)
	want("a phone's width", `document.documentElement.scrollWidth`, "390")
	want("a long cell on a phone", `document.querySelector("tbody td:last-child").offsetWidth > 300`, "true")
	want("rows on a phone", shown, "10")
}

func TestChaptersAreListedAndTermsExplainedOnce(t *testing.T) {
	body := NewLayout(`<style>.wave { color: red }</style><h2>First</h2><p class="wave">canary-01 runs {{.}}</p><h2>Second</h2><p>Two waves</p>`, nil)
	page := browser.Open(t, func(w io.Writer) error {
		return NewLayout(`<p class="wave" id="outside">x</p>`, nil).Write(w, Page{},
			Chapter{body, Page{Title: browser.Hostile, Body: "SCAv2"}}, Chapter{body, Page{Title: "Again", Body: "SCAv2"}})
	})
	for expression, want := range map[string]string{
		`Array.from(document.querySelectorAll("nav a"), a => document.querySelector(a.hash).tagName)`:               "SECTION,H3,H3,SECTION,H3,H3",
		`Array.from(document.querySelectorAll("dfn"), d => d.closest("p").previousSibling.innerText + d.innerText)`: "FirstSCAv2:,SecondWave:",
		`Array.from(document.querySelectorAll(".wave"), p => getComputedStyle(p).color == "rgb(255, 0, 0)")`:        "false,true,true",
	} {
		if got := page.Eval(expression); got != want {
			t.Errorf("%s: got %s, want %s", expression, got, want)
		}
	}
}

func TestTheGlossaryHasThePagesTerms(t *testing.T) {
	glossary, err := os.ReadFile("../../docs/glossary.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, term := range terms {
		if row := "| " + term.name + " | " + term.meaning; !strings.Contains(string(glossary), row) {
			t.Errorf("docs/glossary.md lacks: %s", row)
		}
	}
}

func TestAPageNamesNoLocalFolder(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "O'Neil + R&D")
	file := filepath.Join(folder, "estate.zip")
	var page strings.Builder
	err := WithoutFolders(func(w io.Writer) error {
		return NewLayout(`{{.}}`, nil).Write(w, Page{About: fmt.Sprintf("From %s, %[1]q.", file), Body: Command("audit", file)})
	}, []string{file, "", "relative/path"})(&page)
	if got := page.String(); err != nil || strings.Contains(got, "Neil") || strings.Count(got, "estate.zip") != 3 {
		t.Errorf("%v: %s", err, got[strings.Index(got, "<header>"):strings.Index(got, "</main>")])
	}
}

func TestATerminalTableKeepsNamesWhole(t *testing.T) {
	const name = "esx-production-017.frankfurt.datacenter.example.com"
	var view Text
	view.Table(Table{Header: []string{"host", "a", "b"}, Rows: [][]string{{name, strings.Repeat("word ", 30), strings.Repeat("word ", 30)}}})
	for line := range strings.Lines(view.String()) {
		if len(line) > Width+1 || !strings.Contains(view.String(), name) {
			t.Fatal(view.String())
		}
	}
}
