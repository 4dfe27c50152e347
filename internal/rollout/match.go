package rollout

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"headroom/internal/estate"
	"headroom/internal/plan"
)

var (
	uuid       = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// match returns the plan in terms of the live estate's IDs, and refuses a plan for another estate.
// Only the chosen hosts need be there.
func match(p *plan.Plan, live *estate.Estate, chosen map[string]bool) (*plan.Plan, error) {
	planned, now := p.Estate.Index(), live.Index()
	ids := map[string]string{}
	if !p.RealIDs {
		matchNames(planned, now, ids)
	}
	for _, c := range p.Clusters {
		for _, change := range c.Changes {
			was := planned.Hosts[change.ID]
			if err := sameHost(was, now.Hosts[cmp.Or(ids[was.ID], was.ID)], p, live); err != nil && chosen[was.ID] {
				return nil, fmt.Errorf("this plan is for another estate: %w; connect to the one that it was "+
					"made from. If only that host has gone, leave it out with --skip-host", err)
			}
		}
	}
	if len(ids) == 0 {
		return p, nil
	}
	return replaceIDs(p, ids)
}

func sameHost(was, now *estate.Host, p *plan.Plan, live *estate.Estate) error {
	switch {
	case now == nil && p.RealIDs:
		return fmt.Errorf("%s has no host %s with the id %s", sourceNames(live), was.Name, was.ID)
	case now == nil:
		return fmt.Errorf("the plan has no ids and must find hosts by name, but %s has no host, or several, called %s in a cluster of the "+
			"same name", sourceNames(live), was.Name)
	case uuid.MatchString(was.SourceID) && !strings.EqualFold(was.SourceID, now.SourceID):
		return fmt.Errorf("host %s was under the server %s, and is under %s", was.Name, was.SourceID, now.SourceID)
	case was.Cores > 0 && now.Cores > 0 && was.Cores != now.Cores:
		return fmt.Errorf("host %s had %d cores when the plan was made, and has %d now", was.Name, was.Cores, now.Cores)
	}
	return nil
}

func sourceNames(e *estate.Estate) string {
	var names []string
	for _, s := range e.Sources {
		names = append(names, s.Name)
	}
	return cmp.Or(strings.Join(names, " or "), "this one")
}

// matchNames fills ids with the live ID of each planned object that its names single out on both sides.
func matchNames(planned, now *estate.Index, ids map[string]string) {
	hostName := func(x *estate.Index, h *estate.Host) string {
		if c := x.Clusters[h.ClusterID]; c != nil {
			return strings.ToLower(h.Name) + "\x00" + c.Name
		}
		return strings.ToLower(h.Name)
	}
	pair(unique(planned, planned.Hosts, hostName), unique(now, now.Hosts, hostName), ids)

	// A cluster is the one that its hosts are in. Should they disagree, each wave's check says so.
	for clusterID, hosts := range planned.HostsIn {
		if i := slices.IndexFunc(hosts, func(h *estate.Host) bool { return ids[h.ID] != "" }); i >= 0 && clusterID != "" {
			ids[clusterID] = now.Hosts[ids[hosts[i].ID]].ClusterID
		}
	}
	// A VM without a match is merely new to the plan, and is sized by its live readings.
	vmName := func(x *estate.Index, v *estate.VM) string {
		h := x.Hosts[v.HostID]
		if h == nil || !v.On {
			return ""
		}
		place := cmp.Or(h.ClusterID, h.ID)
		return v.Name + "\x00" + cmp.Or(ids[place], place)
	}
	pair(unique(planned, planned.VMs, vmName), unique(now, now.VMs, vmName), ids)
}

// unique maps each name to the ID of the one object that has it, or to "" if several do.
func unique[T any](x *estate.Index, objects map[string]T, name func(*estate.Index, T) string) map[string]string {
	ids := make(map[string]string, len(objects))
	for id, object := range objects {
		key := name(x, object)
		if _, taken := ids[key]; taken || key == "" {
			id = ""
		}
		ids[key] = id
	}
	return ids
}

func pair(planned, now, ids map[string]string) {
	for name, id := range planned {
		if id != "" && now[name] != "" {
			ids[id] = now[name]
		}
	}
}

// replaceIDs works on the plan's text, so that no place where an ID stands can be forgotten.
func replaceIDs(p *plan.Plan, ids map[string]string) (*plan.Plan, error) {
	text, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	quoted := make(map[string][]byte, len(ids))
	for from, to := range ids {
		key, _ := json.Marshal(from)
		quoted[string(key)], _ = json.Marshal(to)
	}
	text = jsonString.ReplaceAllFunc(text, func(s []byte) []byte {
		if to, ok := quoted[string(s)]; ok {
			return to
		}
		return s
	})
	matched := &plan.Plan{Rules: p.Rules}
	return matched, json.Unmarshal(text, matched)
}
