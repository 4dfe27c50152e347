// Package densityview shows the result of density.
package densityview

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"headroom/internal/measure/density"
	"headroom/internal/measure/runs"
	"headroom/internal/report"
	"headroom/internal/result"
)

func answer(r *density.Result) string {
	users := result.Count(r.MaxUsers, "user")
	if !r.Reached {
		return fmt.Sprintf("This machine never saturated: it held %s within %s.", users, ms(r.ThresholdMS))
	}
	return fmt.Sprintf("This machine holds %s before the response time passes %s.", users, ms(r.ThresholdMS))
}

func about(r *density.Result) string {
	s := fmt.Sprintf("The baseline is %s", ms(r.BaselineMS))
	if r.KneeUsers != nil {
		s += ", and responses begin to slow down after " + result.Count(*r.KneeUsers, "user")
	}
	return fmt.Sprintf("%s. Workload %s, ramped to %s in %.0f s, on %s.",
		s, r.Settings.Workload, result.Count(r.Settings.Users, "user"), r.Settings.Seconds, r.Summary())
}

func ms(v float64) string { return result.Number(int(math.Round(v))) + " ms" }

// Text writes the result and its curve, with the command to run next.
func Text(t *report.Text, r *density.Result, next string) {
	const rows, width = 15, 50
	t.Answer("%s", answer(r))
	t.Next(next)
	t.Para("%s", about(r))

	// The bars run to twice the threshold, which a | marks.
	tab := report.Table{Header: []string{"Users", "Response", "Samples", strings.Repeat("-", width/2) + "| threshold"}}
	for levels := range slices.Chunk(r.Curve, (len(r.Curve)+rows-1)/rows) {
		var mean runs.Point
		for _, l := range levels {
			mean = mean.Merge(runs.Point{Value: l.MS, N: float64(l.Samples)})
		}
		users := strconv.Itoa(levels[0].Users)
		if len(levels) > 1 {
			users += "-" + strconv.Itoa(levels[len(levels)-1].Users)
		}
		length := int(math.Ceil(min(mean.Value/r.ThresholdMS*width/2, width)))
		tab.Add(users, ms(mean.Value), strconv.Itoa(int(mean.N)), strings.Repeat("#", length))
	}
	t.Line("")
	t.Table(tab)
}

// CSV lists the curve.
func CSV(r *density.Result) report.Table {
	tab := report.Table{Header: []string{"users", "samples", "ms", "fitted_ms"}}
	for _, l := range r.Curve {
		tab.Add(strconv.Itoa(l.Users), strconv.Itoa(l.Samples), report.Cell(&l.MS), report.Cell(&l.FittedMS))
	}
	return tab
}

var layout = report.NewLayout(`<h2>The curve</h2>{{template "chart" .}}`, nil)

// HTML writes the result as a page.
func HTML(w io.Writer, r *density.Result) error {
	measured, fitted := report.Line{Name: "measured"}, report.Line{Name: "fitted"}
	for _, l := range r.Curve {
		users := float64(l.Users)
		measured.X, measured.Y = append(measured.X, users), append(measured.Y, l.MS)
		fitted.X, fitted.Y = append(fitted.X, users), append(fitted.Y, l.FittedMS)
		if r.KneeUsers != nil && l.Users == *r.KneeUsers {
			fitted.Mark = &report.Mark{X: users, Y: l.FittedMS, Label: "knee"}
		}
	}
	chart := report.Chart{
		Title: "Response time by users", X: report.Axis{Title: "Users"}, Y: report.Axis{Title: "ms"},
		Lines: []report.Line{measured, fitted}, Rules: []report.Rule{{Y: r.ThresholdMS, Label: "threshold"}},
	}
	return layout.Write(w, report.Page{Title: "Density test", Answer: answer(r), About: about(r), Warnings: r.Warnings, Body: chart})
}
