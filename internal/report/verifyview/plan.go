package verifyview

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/internal/report"
	"headroom/internal/result"
	"headroom/internal/verify"
)

const planNote = "A peak is the busiest half hour of a busy day since the change, as assess measures it. Approved is the peak " +
	"that the plan allowed for, with its margin, and on a host for the VMs that it runs today. Growth and new VMs count against it. " +
	"A cluster is checked once all its hosts isolate VMs."

// planSentence counts the rows of planHosts.
func planSentence(p *verify.PlanCheck) string {
	var done, pastLimit int
	marks := map[string]int{}
	for _, h := range p.Hosts {
		if h.Done() {
			done++
			marks[markOf(h.Peaks)]++
		}
		if h.Peak != nil && *h.Peak > p.Limit {
			pastLimit++
		}
	}
	var parts []string
	for _, kind := range [][2]string{
		{string(verify.Over), "peaked over the approved load"}, {string(verify.Full), "ran full"},
		{string(verify.Under), "stayed under the approved load"}, {unmeasured, "could not be measured"},
	} {
		if n := marks[kind[0]]; n > 0 {
			parts = append(parts, result.Number(n)+" "+kind[1])
		}
	}
	s := fmt.Sprintf("%s of the plan's %s %s the planned scheduler.", result.Number(done), result.Count(len(p.Hosts), "host"),
		result.Plural(done, "runs", "run"))
	if done > 0 {
		s += " Of those, " + result.And(parts) + "."
	}
	if pastLimit > 0 {
		s += fmt.Sprintf(" %s passed the plan's limit of %s.", result.Count(pastLimit, "host"), percent(p.Limit))
	}
	return s
}

const unmeasured = "unknown"

func markOf(p verify.Peaks) string {
	if p.Mark == nil {
		return unmeasured
	}
	return string(*p.Mark)
}

func peakCells(p verify.Peaks) []string {
	return []string{report.OrDash(p.Approved, percent), report.OrDash(p.Peak, percent), markOf(p)}
}

// worstFirst puts the peaks that are over before those that are under.
func worstFirst(a, b verify.Peaks) int {
	order := []string{string(verify.Over), string(verify.Full), unmeasured, string(verify.Under)}
	return cmp.Compare(slices.Index(order, markOf(a)), slices.Index(order, markOf(b)))
}

func planClusters(p *verify.PlanCheck) report.Table {
	table := report.Table{Header: []string{"Cluster", "Approved", "Peak", "Outcome"}}
	for _, c := range slices.SortedStableFunc(slices.Values(p.Clusters), func(a, b verify.PlanCluster) int { return worstFirst(a.Peaks, b.Peaks) }) {
		table.Add(append([]string{c.Name}, peakCells(c.Peaks)...)...)
	}
	return table
}

func planHosts(p *verify.PlanCheck) report.Table {
	table := report.Table{Header: []string{"Host", "Cluster", "Change", "Approved", "Peak", "Outcome"}}
	for _, h := range slices.SortedStableFunc(slices.Values(p.Hosts), func(a, b verify.PlanHost) int { return worstFirst(a.Peaks, b.Peaks) }) {
		change := "not done"
		switch {
		case h.Scheduler == nil:
			change = "host not found"
		case h.Done():
			change = "done"
		}
		table.Add(append([]string{h.Name, h.Cluster, change}, peakCells(h.Peaks)...)...)
	}
	return table
}
