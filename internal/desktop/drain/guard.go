package drain

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"headroom/internal/desktop/farm"
	"headroom/internal/desktop/probe"
	"headroom/internal/estate"
	"headroom/internal/result"
	"headroom/internal/rollout/journal"
)

// Member is a server of a farm. Each group, such as a Citrix delivery group, is a farm of its own.
type Member struct {
	Host, Group string
	Drained     bool
}

// SiteMembers returns a site's machines, those to be drained under the names by which they were given.
func SiteMembers(site farm.Site, hosts []string) ([]Member, error) {
	given := map[int]string{}
	var errs []error
	for _, host := range hosts {
		m, err := site.Find(host)
		given[m.UID], errs = host, append(errs, err)
	}
	members := make([]Member, len(site.Machines))
	for i, m := range site.Machines {
		members[i] = Member{Host: given[m.UID], Group: m.Group, Drained: m.InMaintenance}
	}
	return members, errors.Join(errs...)
}

// ProbedMembers returns the servers of a probe or a list. One is drained if the probe says so, or
// if that is the last that the journal says of it.
func ProbedMembers(servers []probe.Server, history []journal.Entry) []Member {
	var members []Member
	for _, s := range servers {
		m := Member{Host: s.Host()}
		if hasMember(members, m.Host) {
			continue
		}
		m.Drained = s.Drained != nil && *s.Drained || lastDrained(history, m.Host)
		if s.Group != nil {
			m.Group = *s.Group
		}
		members = append(members, m)
	}
	return members
}

func lastDrained(history []journal.Entry, host string) bool {
	for _, e := range slices.Backward(history) {
		if (e.Action == actionDrain || e.Action == actionUndo) && e.Result == journal.OK && sameHost(e.Host.Name, host) {
			return e.Action == actionDrain
		}
	}
	return false
}

// sameHost lets rds01 stand for rds01.example.com, but keeps two domains' rds01 apart.
func sameHost(a, b string) bool { return estate.Ref{Name: a}.Named(b) }

func hasMember(members []Member, host string) bool {
	return slices.ContainsFunc(members, func(m Member) bool { return sameHost(m.Host, host) })
}

// MostBlind is the most servers that may be drained from a farm of unknown size.
const MostBlind = 2

// Guard refuses to leave more than half of a farm drained. Hosts that are not among its members
// belong to a farm of unknown size.
func Guard(hosts []string, members []Member) error {
	type tally struct{ size, drained, asked int }
	groups := map[string]tally{}
	for _, m := range members {
		g := groups[m.Group]
		g.size++
		switch {
		case m.Drained:
			g.drained++
		case slices.ContainsFunc(hosts, func(host string) bool { return sameHost(host, m.Host) }):
			g.asked++
		}
		groups[m.Group] = g
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		if g := groups[name]; g.asked > 0 && 2*(g.drained+g.asked) > g.size {
			what := "the farm"
			if name != "" {
				what = "the delivery group " + name
			}
			return fmt.Errorf("this would leave most of %s without new logons: %s of %s, with %s already drained",
				what, result.Number(g.drained+g.asked), result.Count(g.size, "server"), result.Number(g.drained))
		}
	}
	if blind := len(slices.DeleteFunc(slices.Clone(hosts), func(h string) bool { return hasMember(members, h) })); blind > MostBlind {
		return fmt.Errorf("headroom does not know how large the farm is, so %s may be most of it: name all its servers with --farm, or "+
			"give --broker",
			result.Count(blind, "server"))
	}
	return nil
}
