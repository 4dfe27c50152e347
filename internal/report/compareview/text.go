package compareview

import (
	"fmt"
	"math"
	"strings"
	"time"

	"headroom/internal/measure/compare"
	"headroom/internal/report"
	"headroom/internal/result"
)

// Text writes the result of compare. next is the command to suggest, if any.
func Text(t *report.Text, r *compare.Result, next string) {
	t.Answer("%s", Headline(r.Comparison))
	if r.Gate != nil {
		t.Answer("%s", GateSentence(r.Gate))
	}
	if next != "" {
		t.Next(next)
	}
	Table(t, r.Comparison)
	if r.Saturation != nil {
		t.Heading("Saturation")
		t.Line("%s", windowSentence(r.Saturation))
		t.Table(saturationTable(r.Saturation))
	}
	if len(r.Differences) > 0 {
		t.Heading("What differed between the machines")
		t.Table(differencesTable(r))
	}
	if r.Gate != nil && len(r.Gate.Reasons) > 0 {
		const most = 10
		t.Heading("Gate")
		for _, reason := range r.Gate.Reasons[:min(len(r.Gate.Reasons), most)] {
			t.Bullet("%s", reason.Message)
		}
		if more := len(r.Gate.Reasons) - most; more > 0 {
			t.Bullet("and %s more, which --json lists", result.Number(more))
		}
	}
}

// GateSentence gives a gate's decision.
func GateSentence(g *compare.Gate) string {
	limit := fmt.Sprintf("%.4g%%", 100*g.MaxRegression)
	count := result.Count(len(g.Reasons), "metric")
	switch g.Status {
	case compare.GateOK:
		return "The gate passes: no metric is more than " + limit + " worse."
	case compare.GateWorse:
		return "The gate fails: a regression of more than " + limit + " in " + count + "."
	}
	return "The gate cannot decide: a regression of more than " + limit + " is neither shown nor ruled out in " + count + "."
}

func windowSentence(s *compare.Saturation) string {
	switch {
	case s.WindowSeconds == nil:
		return "No run saturated, so the whole test is unsaturated."
	case *s.WindowSeconds == 0:
		return "In one run the machine was full from the start, so there is no unsaturated part to compare."
	case s.WindowUsers != nil:
		return fmt.Sprintf("The unsaturated window ends where the first run begins to fill up: %s, after %s.",
			result.Count(int(*s.WindowUsers), "user"), elapsed(*s.WindowSeconds))
	}
	return fmt.Sprintf("The unsaturated window is the first %s of each run.", elapsed(*s.WindowSeconds))
}

func elapsed(seconds float64) string {
	return strings.Replace((time.Duration(math.Round(seconds)) * time.Second).String(), "m0s", "m", 1)
}

func saturationTable(s *compare.Saturation) report.Table {
	tab := report.Table{Header: []string{
		"Scenario", "Saturated", "Capacity", "Knee", "Knee after", "Baseline", "Threshold", "At full CPU",
	}}
	written := func(v *float64, write func(float64) string) string {
		if v == nil {
			return "-"
		}
		return write(*v)
	}
	users := func(v float64) string { return result.Count(int(math.Round(v)), "user") }
	ms := func(v float64) string { return Figure(&v) + " ms" }
	for _, l := range s.Scenarios {
		saturated, capacity := "yes", written(l.Capacity, users)
		if !l.Reached {
			if saturated = "no"; l.KneeSeconds != nil {
				saturated = "some runs"
			}
			if l.Capacity != nil {
				capacity += " (or more)"
			}
		}
		tab.Add(l.Name, saturated, capacity, written(l.KneeUsers, users), written(l.KneeSeconds, elapsed),
			written(l.BaselineMS, ms), written(l.ThresholdMS, ms), written(l.FullCPU, result.Percent))
	}
	return withoutEmptyColumns(tab)
}

func differencesTable(r *compare.Result) report.Table {
	tab := report.Table{Header: append([]string{"What"}, r.Scenarios...)}
	for _, d := range r.Differences {
		row := []string{d.Name}
		for _, v := range d.Values {
			if v == nil {
				v = new("-")
			}
			row = append(row, *v)
		}
		tab.Add(row...)
	}
	return tab
}
