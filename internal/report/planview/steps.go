package planview

import (
	"fmt"
	"slices"

	"headroom/internal/hypervisor"
	"headroom/internal/plan"
)

// procedure is the steps that make a change by hand, and the hosts that they are for.
// No step holds a host's or VM's name: its commands run on the host itself.
type procedure struct {
	Hosts []string
	Steps hypervisor.Steps
	// BackOut holds the steps that differ when the change is taken back.
	BackOut hypervisor.Steps
}

// procedures lists each distinct procedure of the plan once.
func procedures(p *plan.Plan) []procedure {
	var all []procedure
	index, x := map[string]int{}, p.Estate.Index()
	for _, c := range p.Clusters {
		site := hypervisor.Site{Standalone: c.Standalone, Upgrade: p.Upgrade}
		if known := x.Clusters[c.ID]; known != nil && known.HostStorage != nil {
			site.HostStorage = *known.HostStorage
		}
		for _, change := range c.Changes {
			site.Host = x.Hosts[change.ID]
			proc := procedureOf(p.RulesOf(&c), &change, site, p.Undo)
			key := fmt.Sprint(proc)
			if _, ok := index[key]; !ok {
				index[key], all = len(all), append(all, proc)
			}
			all[index[key]].Hosts = append(all[index[key]].Hosts, change.Name)
		}
	}
	return all
}

func procedureOf(rules hypervisor.Rules, change *plan.Change, site hypervisor.Site, undo bool) procedure {
	proc := procedure{Steps: rules.Steps(change, site)}
	if back := plan.BackOut(rules, site.Host, change); !undo && (len(back.Settings) > 0 || back.Manual != "") {
		proc.BackOut = slices.DeleteFunc(rules.Steps(&back, site), func(s hypervisor.Step) bool {
			return slices.ContainsFunc(proc.Steps, func(same hypervisor.Step) bool {
				return s.Say == same.Say && slices.Equal(s.Commands, same.Commands)
			})
		})
	}
	return proc
}

// backOutByHand introduces a procedure's BackOut.
const backOutByHand = "To back out by hand, empty the host and follow the same steps again. Leave out any upgrade, and use these steps in " +
	"place of the ones that they reverse:"
