package audit

import (
	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// joinHosts takes the pastes from hosts' shells out of the reports, and gives each to its host, by ID.
func (a *auditor) joinHosts(hosts []estate.Host, reports []estate.Machine) (pastes map[string]*estate.Machine, rest []estate.Machine) {
	pastes, rest = map[string]*estate.Machine{}, make([]estate.Machine, 0, len(reports))
	byName := map[string][]*estate.Host{}
	for i := range hosts {
		short := estate.ShortName(hosts[i].Name)
		byName[short] = append(byName[short], &hosts[i])
	}
	var unmatched, repeated []string
	for i := range reports {
		m := &reports[i]
		if m.OS != estate.HypervisorOS {
			rest = append(rest, *m)
			continue
		}
		name := MachineName(m)
		found, _ := estate.Match(name, byName[estate.ShortName(name)], (*estate.Host).Ref)
		if len(found) != 1 {
			unmatched = append(unmatched, name)
			continue
		}
		other := pastes[found[0].ID]
		if other != nil && other.Microcode != m.Microcode {
			repeated = append(repeated, name)
		}
		if other == nil || m.Microcode < other.Microcode {
			pastes[found[0].ID] = m
		}
	}
	if unmatched != nil {
		a.Warnings.Addf(codes.ReportUnmatched, "The microcode revisions of %s were not used, because the name fits no host in the inputs, "+
			"or several. Give the snapshot too, and name each file after its host in full.", result.Some(unmatched))
	}
	if repeated != nil {
		a.Warnings.Addf(codes.ReportRepeated, "The inputs give several microcode revisions for %s, and the oldest was used. Remove the stale files.",
			result.Some(repeated))
	}
	return pastes, rest
}
