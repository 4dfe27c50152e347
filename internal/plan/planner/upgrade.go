package planner

import (
	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/hypervisor"
	"headroom/internal/plan"
)

// checkUpgrade refuses an upgrade after which a host's server could not manage it.
func (m *maker) checkUpgrade(p *plan.Plan, e *estate.Estate) error {
	upgraded := map[string]hypervisor.Rules{}
	for _, c := range p.Clusters {
		for _, change := range c.Changes {
			if change.Upgrade {
				upgraded[m.x.Hosts[change.ID].SourceID] = p.RulesOf(&c)
			}
		}
	}
	for _, source := range e.Sources {
		if rules := upgraded[source.ID]; rules != nil {
			if err := rules.Manages(&source, m.Upgrade); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *maker) noteUpgrade(part *plan.Cluster) {
	var twice, newer []string
	for _, change := range part.Changes {
		switch {
		case change.SecondReboot:
			twice = append(twice, change.Name)
		case m.Upgrade != nil && change.Reboot && !change.Upgrade:
			newer = append(newer, change.Name)
		}
	}
	noteHosts(part, codes.SecondReboot, twice, "The scheduler can be set only once the new build is running. So there are two reboots, "+
		"without leaving maintenance in between, on %s.")
	noteHosts(part, codes.NotUpgraded, newer, "The profile is of an older release than %s, so no upgrade is planned there.")
}
