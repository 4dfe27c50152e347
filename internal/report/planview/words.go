// Package planview shows a plan as a runbook: what a change board approves, and what a person
// could follow by hand.
package planview

import (
	"fmt"
	"slices"
	"strings"

	"headroom/internal/estate"
	"headroom/internal/plan"
	"headroom/internal/result"
)

// Answer is the sentence that every view leads with.
func Answer(p *plan.Plan) string {
	t := p.Totals()
	switch {
	case t.Hosts == 0 && t.Skipped == 0:
		return "No host needs the change."
	case t.Hosts == 0:
		return fmt.Sprintf("No host can be changed: %s skipped.", isAre(t.Skipped))
	}
	verb := "Change"
	if p.Undo {
		verb = "Undo the change of"
	}
	s := fmt.Sprintf("%s %s in %s: %s, %s, about %s.", verb, result.Count(t.Hosts, "host"), result.Count(t.Waves, "wave"),
		result.Count(t.Reboots, "reboot"), result.Count(t.Moves, "VM move"), plan.Duration(t.DurationSec))
	if t.Skipped > 0 {
		s += fmt.Sprintf(" %s skipped.", isAre(t.Skipped))
	}
	return s + dated(p)
}

func isAre(hosts int) string {
	return result.Count(hosts, "host") + result.Plural(hosts, " is", " are")
}

// basis says what the plan was checked against.
func basis(p *plan.Plan) string {
	if p.Totals().Reboots == 0 {
		return ""
	}
	end, ha := "the high end of the forecast", " HA keeps its failover room, and mandatory rules hold."
	if p.Budget.End != "high" {
		end = "the middle of the forecast"
	}
	if p.Limits.IgnoreHA {
		ha = " Mandatory rules hold."
	}
	var margins []float64
	for _, c := range p.Clusters {
		if c.Margin != nil && len(c.Waves) > 0 {
			margins = append(margins, *c.Margin)
		}
	}
	if len(margins) > 0 {
		end += fmt.Sprintf(", and with up to %s added for a busier month", result.Percent(slices.Max(margins)-1))
	}
	load := "peak load"
	if slices.ContainsFunc(p.Clusters, func(c plan.Cluster) bool { return c.OnlyInWindow() }) {
		load += " (or, where a cluster says so, at the load of the windows)"
	}
	return fmt.Sprintf("Every move was checked at %s, at %s. No move takes a host past %s CPU or %s memory.%s Confidence is %s.",
		load, end, result.Percent(p.Limits.CPU), result.Percent(p.Limits.Memory), ha, p.Confidence)
}

// loadsMean says what the loads in a cluster's table of waves are.
func loadsMean(c plan.Cluster) string {
	if c.Standalone || c.Totals().Reboots == 0 {
		return ""
	}
	s := "Loads are those at the peak, with the wave's hosts out."
	if c.OnlyInWindow() {
		s = "Loads are the highest within the change windows, with the wave's hosts out."
	}
	if c.Margin != nil {
		s += fmt.Sprintf(" The CPU loads include %s for a busier month.", result.Percent(*c.Margin-1))
	}
	if c.Provisional != nil {
		s += fmt.Sprintf(" There is too little history to know the peak, so the cluster is only provisionally %s.", *c.Provisional)
	}
	return s
}

// about names the plan and its sources.
func about(p *plan.Plan) string {
	var sources []string
	for _, s := range p.Estate.Sources {
		name := s.Name
		if s.Generated {
			name += " (generated)"
		}
		if !s.CollectedAt.IsZero() && p.Dates == nil {
			name += " as of " + s.CollectedAt.UTC().Format("2006-01-02 15:04 MST")
		}
		sources = append(sources, name)
	}
	if len(sources) == 0 {
		return ""
	}
	s := fmt.Sprintf("Plan %.12s, from %s.", p.Checksum, result.Some(sources))
	if p.Dates != nil {
		s += " " + p.Dates.String()
	}
	return s
}

func share(fraction *float64) string {
	if fraction == nil {
		return "-"
	}
	return result.Percent(*fraction)
}

func names(refs []estate.Ref) []string {
	all := make([]string, len(refs))
	for i, r := range refs {
		all[i] = r.Name
	}
	return all
}

// schedulers sums a cluster's changes up as "default to scav2".
func schedulers(c plan.Cluster) string {
	var kinds []string
	for _, change := range c.Changes {
		kind := "settings only"
		if change.Reboot {
			kind = fmt.Sprintf("%s to %s", change.From, change.To)
		}
		if change.Upgrade {
			kind += ", upgrade"
		}
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) == 0 {
		return "-"
	}
	return strings.Join(kinds, "; ")
}
