// Package compareview shows a comparison as text, CSV and a page. Headline, Table, CSV and Bars
// serve every command whose result embeds one.
package compareview

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"headroom/internal/measure/compare"
	"headroom/internal/report"
	"headroom/internal/result"
)

// Table writes the metrics: a table for each scenario against the baseline, or the only scenario.
func Table(t *report.Text, c compare.Comparison) {
	if len(c.Scenarios) == 1 {
		t.Line("")
		t.Table(alone(c))
		return
	}
	for i := 1; i < len(c.Scenarios); i++ {
		if len(c.Scenarios) > 2 {
			t.Heading("%s against %s", c.Scenarios[i], c.Scenarios[0])
		} else {
			t.Line("")
		}
		t.Table(against(c, i))
	}
	if note := luckNote(c); note != "" {
		t.Para("%s", note)
	}
}

func alone(c compare.Comparison) report.Table {
	tab := report.Table{Header: []string{"Metric", "Value", "Unit", "Runs", "Spread", "Better"}}
	for _, m := range c.Metrics {
		o, spread := m.Results[0], "-"
		if o.Spread != nil {
			spread = fmt.Sprintf("%.1f%%", 100**o.Spread)
		}
		tab.Add(m.Title(), Figure(o.Center), m.Unit, strconv.Itoa(o.N), spread, string(m.Better))
	}
	return withoutEmptyColumns(tab)
}

func against(c compare.Comparison, scenario int) report.Table {
	tab := report.Table{Header: []string{
		"Metric", "Unit", c.Scenarios[0], c.Scenarios[scenario], "Runs", "Change (95% interval)", "Verdict",
	}}
	for _, m := range c.Metrics {
		base, o := m.Results[0], m.Results[scenario]
		runs := strconv.Itoa(o.N)
		if base.N != o.N {
			runs = fmt.Sprintf("%d, %d", base.N, o.N)
		}
		tab.Add(m.Title(), m.Unit, Figure(base.Center), Figure(o.Center), runs, Change(o), verdict(o))
	}
	return withoutEmptyColumns(tab)
}

func withoutEmptyColumns(tab report.Table) report.Table {
	for column := len(tab.Header) - 1; column > 0; column-- {
		if slices.ContainsFunc(tab.Rows, func(row []string) bool { return row[column] != "" && row[column] != "-" }) {
			continue
		}
		tab.Header = slices.Delete(tab.Header, column, column+1)
		for i, row := range tab.Rows {
			tab.Rows[i] = slices.Delete(row, column, column+1)
		}
	}
	return tab
}

func lucky(o compare.Outcome) bool { return o.Significant && o.Verdict == compare.Unproven }

func verdict(o compare.Outcome) string {
	if lucky(o) {
		return string(o.Verdict) + "*"
	}
	return string(o.Verdict)
}

// luckNote explains the mark on a verdict, if any has it.
func luckNote(c compare.Comparison) string {
	if !slices.ContainsFunc(c.Metrics, func(m compare.Metric) bool { return slices.ContainsFunc(m.Results, lucky) }) {
		return ""
	}
	return fmt.Sprintf("* This change would count on its own, but among %s one can look changed by luck. More runs would settle it.",
		result.Count(c.Tested(), "comparison"))
}

// Change writes "+4.2% (+1.0 to +7.5)", without the interval if there is none.
func Change(o compare.Outcome) string {
	switch {
	case o.Change == nil:
		return "-"
	case o.Low == nil || o.High == nil:
		return points(*o.Change) + "%"
	}
	return fmt.Sprintf("%s%% (%s to %s)", points(*o.Change), points(*o.Low), points(*o.High))
}

// points writes a fraction as signed percentage points.
func points(fraction float64) string {
	switch size := math.Abs(fraction); {
	case size >= 1e4:
		return fmt.Sprintf("%+.0e", 100*fraction)
	case size >= 1:
		return fmt.Sprintf("%+.0f", 100*fraction)
	}
	return fmt.Sprintf("%+.1f", 100*fraction)
}

// Figure writes a measurement to four significant digits, or a dash when it is unknown.
func Figure(v *float64) string {
	switch {
	case v == nil:
		return "-"
	case math.Abs(*v) >= 999.95 && math.Abs(*v) < 1e15:
		return result.Number(int(math.Round(*v)))
	}
	return strconv.FormatFloat(*v, 'g', 4, 64)
}

// CSV lists every metric in every scenario.
func CSV(c compare.Comparison) report.Table {
	tab := report.Table{Header: strings.Fields(
		"metric unit better window scenario n center spread change low high p significant p_adjusted verdict")}
	for _, m := range c.Metrics {
		for _, o := range m.Results {
			tab.Add(m.Name, m.Unit, string(m.Better), string(m.Window), o.Scenario, strconv.Itoa(o.N),
				report.Cell(o.Center), report.Cell(o.Spread), report.Cell(o.Change), report.Cell(o.Low),
				report.Cell(o.High), report.Cell(o.P), strconv.FormatBool(o.Significant),
				report.Cell(o.AdjustedP), string(o.Verdict))
		}
	}
	return tab
}
