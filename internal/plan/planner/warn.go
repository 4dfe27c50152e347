package planner

import (
	"slices"

	"headroom/internal/assess"
	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/plan"
	"headroom/internal/result"
)

func (m *maker) warn(p *plan.Plan, e *estate.Estate) {
	for _, pattern := range m.LeaveVMs {
		matches := plan.Matcher(pattern)
		if !slices.ContainsFunc(e.VMs, func(v estate.VM) bool { return v.On && matches(v.Name) }) {
			p.Warnings.Addf(codes.LeaveVMUnmatched, "No running VM matches --leave-vm %q.", pattern)
		}
	}
	if p.Policy != nil && *p.Policy == assess.Unmitigated {
		p.Warnings.Addf(codes.Unmitigated, "Hosts that this plan changes will no longer isolate VMs that share a core.")
	}
	if p.Limits.IgnoreHA {
		p.Warnings.Addf(codes.HAIgnored, "The rollout may use the room that HA keeps for a host failure. If a host fails meanwhile, some "+
			"VMs may not restart.")
	}
	for i := range p.Clusters {
		if warning := p.RulesOf(&p.Clusters[i]).Traits().Suppressing; warning != "" && m.SuppressWarning != nil && *m.SuppressWarning {
			p.Warnings.Addf(codes.WarningSuppressed, "%s", warning)
			break
		}
	}
	strays := map[string]int{}
	for _, v := range m.x.RunningOn[""] {
		strays[v.ClusterID]++
	}
	for i := range p.Clusters {
		if part := &p.Clusters[i]; strays[part.ID] > 0 && len(part.Waves) > 0 {
			part.Notes.Addf(codes.HostMissing, "No moves are planned for %s whose host is missing from the input. If you find one on a "+
				"host that is to reboot, move it too.",
				result.Count(strays[part.ID], "running VM"))
		}
	}
}

// explain says which flaws the change is for, and which it leaves open.
func (m *maker) explain(p *plan.Plan) {
	patched := map[string]bool{}
	for _, c := range p.Clusters {
		for _, change := range c.Changes {
			if change.Reboot && change.To.Isolates() {
				patched[change.ID] = change.Upgrade
			}
		}
	}
	if m.Audit != nil {
		p.Flaws, p.LeftOpen = m.Audit.Names(m.Audit.NeedIsolation(patched)), m.Audit.LeftOpen(patched)
	}
}
