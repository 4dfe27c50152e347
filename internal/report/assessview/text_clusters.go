package assessview

import (
	"slices"
	"strconv"
	"strings"

	"headroom/internal/assess"
	"headroom/internal/report"
	"headroom/internal/result"
)

// Clusters writes the table of clusters.
func Clusters(t *report.Text, r *assess.Result) {
	t.Heading("Clusters%s", ifHypothetical(r))
	table := report.Table{Header: []string{"cluster", "hosts", "policy", "cost", "now", "after", "rolling", "next month", "add", "verdict"}}
	var thin bool
	for _, c := range r.Clusters {
		next := report.OrDash(nextMonth(c.LoadRolling, c.Allowance), result.Percent)
		if factor := roomToGrow(c); c.Provisional != nil && factor != nil {
			next, thin = "<"+times(*factor)+"x", true
		}
		policy := string(c.Policy)
		if c.Verdict == assess.Unneeded {
			policy = "none"
		}
		table.Add(c.Name, strconv.Itoa(c.Hosts), policy, middle(c.CapacityLost), middle(c.LoadNow), middle(c.LoadAfter),
			report.Load(c.LoadRolling), next, report.OrDash(c.HostsToAdd, strconv.Itoa), label(r, c.Verdict))
	}
	t.Table(table)
	legend := "\"Now\" and \"After\" are the load with every host in service. \"Rolling\" is the load afterwards with " + result.Count(r.Assumptions.Spare, "host") +
		" out for a reboot. \"Next month\" is the high end of that, plus a margin in case next month is busier. \"Add\" is the number of " +
		"hosts to add if you do nothing else."
	if thin {
		legend += " Where there is too little history for a margin, a figure such as <2.6x means that the cluster fits unless its real " +
			"peak is more than 2.6 times the load that was seen."
	}
	t.Line("%s", legend)
}

// sideBySide sets each cluster that a what-if changes beside what it is today.
func sideBySide(t *report.Text, r *assess.Result) {
	if !r.Hypothetical {
		return
	}
	t.Heading("Today and in the what-if (hosts, policy, rolling load, verdict)")
	table := report.Table{Header: []string{"cluster", "today", "", "", "", "what if", "", "", ""}}
	cells := func(hosts int, f assess.ClusterForecast) []string {
		return []string{strconv.Itoa(hosts), string(f.Policy), middle(f.LoadRolling), label(r, f.Verdict)}
	}
	for _, c := range r.Clusters {
		if today, then := cells(c.Today.Hosts, c.Today.ClusterForecast), cells(c.Hosts, c.ClusterForecast); !slices.Equal(today, then) {
			table.Add(slices.Concat([]string{c.Name}, today, then)...)
		}
	}
	if len(table.Rows) > 0 {
		t.Table(table)
	}
	if same := len(r.Clusters) - len(table.Rows); same > 0 {
		t.Line("%s %s as today.", result.Count(same, "cluster"), result.Plural(same, "stays", "stay"))
	}
}

func clusterReasons(t *report.Text, r *assess.Result) {
	shown, notable := 0, notable(r)
	for _, c := range r.Clusters {
		reasons := notable(c.Reasons)
		if len(reasons) == 0 {
			continue
		}
		if shown++; shown == 1 {
			t.Line("")
		}
		if shown <= mostReasons {
			t.Bullet("%s: %s", c.Name, reasons.Sentences())
		}
	}
	more(t, shown-mostReasons, "cluster")
}

// mostWithOptions is how many clusters' options a terminal gets.
const mostWithOptions = 10

// Options writes the ways to make each cluster safe.
func Options(t *report.Text, r *assess.Result) {
	clusters := withOptions(r)
	for _, c := range clusters[:min(len(clusters), mostWithOptions)] {
		t.Heading("Options for %s, cheapest first", c.Name)
		for _, o := range c.Options {
			t.Bullet("%s. %s The rolling load becomes %s.", outcome(r, o), strings.Join(o.Actions, " "), report.Load(o.LoadRolling))
		}
		if len(c.Options) == 0 {
			t.Line(noOption)
		} else if c.Options[0].LowerBound {
			t.Line(lowerBound)
		}
	}
	more(t, len(clusters)-mostWithOptions, "cluster")
}

func policies(t *report.Text, r *assess.Result) {
	t.Heading("Policies side by side (rolling load; * needs a patch first)")
	compared := comparedPolicies(r)
	table := report.Table{Header: []string{"cluster"}}
	for _, p := range compared {
		table.Header = append(table.Header, string(p), "")
	}
	for _, c := range r.Clusters {
		row := []string{c.Name}
		for _, p := range compared {
			switch f := under(c, p); {
			case f == nil:
				row = append(row, "", "")
			case f.NeedsPatch:
				row = append(row, report.Load(f.LoadRolling), string(f.Verdict)+"*")
			default:
				row = append(row, report.Load(f.LoadRolling), string(f.Verdict))
			}
		}
		table.Add(row...)
	}
	t.Table(table)
	for _, p := range compared {
		t.Bullet("%s: %s", p, protects[p])
	}
}
