package verifyview

import (
	"slices"
	"strconv"
	"strings"

	"headroom/internal/report"
	"headroom/internal/report/compareview"
	"headroom/internal/result"
	"headroom/internal/verify"
)

// Text writes the result of verify. next is the command to suggest, if any.
func Text(t *report.Text, r *verify.Result, next string) {
	for _, sentence := range slices.Concat(answers(r), []string{fitSentence(r)}) {
		t.Answer("%s", sentence)
	}
	if next != "" {
		t.Next(next)
	}

	t.Heading("Load in busy hours, against the forecast")
	table := report.Table{Header: []string{"Host", "Scheduler", "Before", "After", "Forecast", "Off by", "Outcome"}}
	for _, h := range byOutcome(r) {
		table.Add(h.Name, schedulers(h), result.Percent(*h.LoadBefore), result.Percent(*h.Measured),
			report.Load(h.Forecast), miss(h), string(*h.Outcome))
	}
	shortTable(t, table)
	t.Para("%s", loadNote)
	if r.Plan != nil {
		t.Heading("Peak load, against the plan")
		t.Table(planClusters(r.Plan))
		t.Line("")
		shortTable(t, planHosts(r.Plan))
		t.Para("%s", planNote)
	}

	t.Heading("The changed hosts over the whole week")
	means := report.Table{Header: []string{"Metric", "Unit", "Before", "After", "Hosts", "Change (95% interval)", "Verdict"}}
	for _, m := range metrics(r) {
		before, after := m.Results[0], m.Results[1]
		means.Add(m.Name, m.Unit, compareview.Figure(before.Center), compareview.Figure(after.Center),
			result.Number(after.N), compareview.Change(after), string(after.Verdict))
	}
	t.Table(means)
	t.Para("%s", platformFigure(r))

	t.Heading("What could be measured")
	for _, p := range parameters(r) {
		t.Bullet("%s", p)
	}
	t.Para("%s", basis(r))
	leftOut(t, r)
}

// shortTable writes the first rows of a table, which are those that need attention.
func shortTable(t *report.Text, table report.Table) {
	const most = 20
	more := len(table.Rows) - most
	table.Rows = table.Rows[:min(len(table.Rows), most)]
	t.Table(table)
	if more > 0 {
		t.Line("and %s more, which --html, --csv and --json list.", result.Number(more))
	}
}

// leftOut names the hosts that were left out, by reason.
func leftOut(t *report.Text, r *verify.Result) {
	var reasons []string
	names := map[string][]string{}
	for _, h := range r.Having(verify.LeftOut) {
		why := h.Reasons[len(h.Reasons)-1].Message
		if names[why] = append(names[why], h.Name); len(names[why]) == 1 {
			reasons = append(reasons, why)
		}
	}
	if len(reasons) > 0 {
		t.Heading("Left out")
	}
	for _, why := range reasons {
		t.Bullet("%s: %s", result.Some(names[why]), why)
	}
}

// CSV lists every host.
func CSV(r *verify.Result) report.Table {
	table := report.Table{Header: strings.Fields("host cluster role scheduler_before scheduler hours load_before " +
		"forecast_low forecast_mid forecast_high measured outcome disk_change vms_in vms_out reasons miss full_hours approved peak mark")}
	approved := map[string]verify.Peaks{}
	if r.Plan != nil {
		for _, h := range r.Plan.Hosts {
			approved[h.ID] = h.Peaks
		}
	}
	for _, h := range r.Hosts {
		var cluster, low, mid, high, outcome, fullHours, mark string
		peaks := approved[h.ID]
		if peaks.Mark != nil {
			mark = string(*peaks.Mark)
		}
		if h.Cluster != nil {
			cluster = *h.Cluster
		}
		if f := h.Forecast; f != nil {
			low, mid, high, outcome = report.Cell(&f.Low), report.Cell(&f.Mid), report.Cell(&f.High), string(*h.Outcome)
			fullHours = strconv.Itoa(h.FullHours)
		}
		table.Add(h.Name, cluster, string(h.Role), string(h.SchedulerBefore), string(h.Scheduler), strconv.Itoa(h.Hours),
			report.Cell(h.LoadBefore), low, mid, high, report.Cell(h.Measured), outcome, report.Cell(h.DiskChange),
			strconv.Itoa(h.VMsIn), strconv.Itoa(h.VMsOut), strings.Join(h.Reasons.Codes(), " "),
			report.Cell(h.Miss), fullHours, report.Cell(peaks.Approved), report.Cell(peaks.Peak), mark)
	}
	return table
}
