// Package reportview joins an audit, an assessment and a plan into one report. It words nothing that
// their own views word, so that the report cannot disagree with them.
package reportview

import (
	"slices"
	"strings"

	"headroom/internal/assess"
	"headroom/internal/audit"
	"headroom/internal/estate"
	"headroom/internal/plan"
	"headroom/internal/report"
	"headroom/internal/report/assessview"
	"headroom/internal/report/auditview"
	"headroom/internal/report/planview"
	"headroom/internal/result"
)

// Parts is what a report is made from. Assessment and Plan are nil if the inputs describe no hosts.
type Parts struct {
	Estate     *estate.Estate
	Audit      *audit.Result
	Assessment *assess.Result
	Plan       *plan.Plan
	// Inputs are the files that hold the estate, for the commands that the report suggests.
	Inputs []string
}

// Summary is a report's first screen, and the command's JSON.
type Summary struct {
	result.Header
	File     string `json:"file"`
	Headline string `json:"headline"`
	// The others answer the four questions of the first screen, in sentences.
	Risk      result.List[string] `json:"risk"`
	Cost      result.List[string] `json:"cost"`
	First     result.List[string] `json:"first"`
	Certainty result.List[string] `json:"certainty"`
}

// mostRisks is how many flaws the first screen describes.
const mostRisks = 2

// Summarize makes the first screen of the report that is written to file.
func Summarize(p Parts, file string) *Summary {
	s := &Summary{
		Header: result.NewHeader("report"), File: file, Headline: auditview.Headline(p.Audit),
		Risk: auditview.Risks(p.Audit, mostRisks), First: auditview.FirstSteps(p.Audit), Certainty: []string{auditview.Certainty(p.Audit)},
	}
	s.warn(p.Audit.Warnings)
	if s.Risk == nil {
		s.Risk = []string{"No system is known to be exposed, or only partly protected."}
	}
	if r := p.Assessment; r != nil {
		s.Headline += " " + assessview.Cost(r)
		s.Cost = sentences(assessview.Cost(r)+" "+assessview.Room(r), bill(r))
		if certainty := assessview.Certainty(r); certainty != "" {
			s.Certainty = append([]string{certainty}, s.Certainty...)
		}
		s.warn(r.Warnings)
	} else {
		s.Cost = []string{"Unknown, because the inputs describe no hypervisor's hosts. Add a snapshot or an RVTools export."}
	}
	if p.Plan != nil {
		s.Cost = append(s.Cost, "The rollout on today's hosts: "+planview.Answer(p.Plan))
		s.warn(p.Plan.Warnings)
	}
	if s.First == nil {
		s.First = []string{"The audit leaves nothing for you to do."}
	}
	return s
}

func sentences(all ...string) (kept []string) {
	for _, s := range all {
		if s = strings.TrimSpace(s); s != "" {
			kept = append(kept, s)
		}
	}
	return kept
}

func bill(r *assess.Result) string {
	s := assessview.Bill(r)
	if r.Totals.HostsToAdd == 0 {
		return s
	}
	if r.Totals.Price == nil {
		s += " To see the cost in money, put your prices in the configuration file."
	}
	return s
}

// warn adds the warnings that it lacks. The parts share those about the inputs.
func (s *Summary) warn(warnings result.Notes) {
	for _, w := range warnings {
		if !slices.Contains(s.Warnings, w) {
			s.Warnings = append(s.Warnings, w)
		}
	}
}

type question struct {
	Question string
	Answers  []string
	// Ordered marks steps to take one after another.
	Ordered bool
}

func (s *Summary) questions() []question {
	return []question{
		{"What is at risk?", s.Risk, false},
		{"What does closing it cost?", s.Cost, false},
		{"What should be done first?", s.First, len(s.First) > 1},
		{"How sure is this?", s.Certainty, false},
	}
}

// Text writes the first screen.
func Text(t *report.Text, s *Summary) {
	t.Answer("%s", s.Headline)
	t.Next("open " + report.Command(s.File) + " in a browser")
	for _, q := range s.questions() {
		t.Heading("%s", q.Question)
		for i, answer := range q.Answers {
			if q.Ordered {
				t.Numbered(i+1, "%s", answer)
			} else {
				t.Bullet("%s", answer)
			}
		}
	}
}
