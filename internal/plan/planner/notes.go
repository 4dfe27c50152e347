package planner

import (
	"slices"
	"strings"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/plan"
	"headroom/internal/result"
	"headroom/internal/room"
)

// annotate says what whoever approves the plan should know of a cluster, once its waves are made.
func (c cluster) annotate(part *plan.Cluster, last *room.Wave, bent []string) {
	c.changes = map[string]*plan.Change{}
	for i := range part.Changes {
		c.changes[part.Changes[i].ID] = &part.Changes[i]
	}
	c.annotateChanges(part)
	c.annotateColdBoots(part)
	if c.Standalone {
		return
	}
	if c.DRS != estate.DRSFull && part.WindowShare == 0 {
		empty := names(c.Hosts, func(h *room.Host) bool {
			return c.changes[h.ID] != nil && h.TakesVMs() && !slices.ContainsFunc(h.VMs, func(v *room.VM) bool { return v.StoppedBy == "" })
		})
		noteHosts(part, codes.LeftEmpty, empty, "As far as headroom knows, nothing rebalances this cluster by itself, so each host stays "+
			"empty after its reboot. At the end, move some VMs to %s. 'apply --canaries' gives the first host VMs back by itself.")
	}
	if len(bent) > 0 {
		part.Notes.Addf(codes.PreferenceBroken, "Some moves go against %s %s, which could not be kept; put those VMs back afterwards.",
			result.Plural(len(bent), "the preference", "the preferences"), result.Some(bent))
	}
	if slices.ContainsFunc(c.Hosts, func(h *room.Host) bool { return h.Runs != last.Hosts[0].Runs }) {
		part.Notes.Addf(codes.MixedSchedulers, "The cluster ends with more than one scheduler, so a VM's protection and speed "+
			"depend on where it runs.")
	}
	noteHosts(part, codes.NotCounted, names(c.Hosts, func(h *room.Host) bool { return !h.Counts() }),
		"No VM is moved to a host that is out of service or of unknown load: %s.")
	noteHosts(part, codes.OverLimit, names(c.Hosts, func(h *room.Host) bool {
		return h.Counts() && c.OverLimit(h)
	}), "At their peak, some hosts are past the CPU limit already, and the plan leaves them so: %s.")
	if slices.ContainsFunc(c.Hosts, func(h *room.Host) bool { return h.TakesVMs() && (h.Networks == nil || h.Datastores == nil) }) {
		part.Notes.Addf(codes.ReachUnknown, "The input does not say which networks and datastores each host can reach. The plan assumes "+
			"that every host reaches all of them.")
	}
}

func (c cluster) annotateChanges(part *plan.Cluster) {
	rebooted := func(test func(*room.Host) bool) []string {
		return names(c.Hosts, func(h *room.Host) bool {
			change := c.changes[h.ID]
			return change != nil && change.Reboot && test(h)
		})
	}
	noteHosts(part, codes.UnknownScheduler, rebooted(func(h *room.Host) bool { return h.Scheduler == estate.UnknownScheduler }),
		"The input does not say which scheduler runs on %s, so the change may be in place already. 'headroom collect' can tell.")
	noteHosts(part, codes.RebootPending, rebooted(func(h *room.Host) bool { return h.Configured == h.Runs && h.Scheduler != h.Runs }),
		"The settings are in place, and only the reboot is missing, on %s.")
	var hosts []*estate.Host
	for _, h := range c.Hosts {
		if change := c.changes[h.ID]; change != nil && change.Reboot {
			hosts = append(hosts, h.Host)
		}
	}
	part.Notes = append(part.Notes, c.Platform.Cautions(c.Cluster.Cluster, hosts)...)
}

func names(hosts []*room.Host, test func(*room.Host) bool) []string {
	var found []string
	for _, h := range hosts {
		if test(h) {
			found = append(found, h.Name)
		}
	}
	return found
}

func noteHosts(part *plan.Cluster, code string, hosts []string, format string) {
	if len(hosts) > 0 {
		part.Notes.Addf(code, format, result.Some(hosts))
	}
}

// annotateColdBoots lists cold boots only if every node could take the VMs afterwards.
func (c cluster) annotateColdBoots(part *plan.Cluster) {
	vms := c.coldBoots()
	if len(vms) == 0 {
		return
	}
	behind := names(c.Hosts, func(h *room.Host) bool {
		return slices.ContainsFunc(c.Hosts, func(other *room.Host) bool {
			_, lacks := room.FirstMissing(other.Features, h.Features)
			return lacks
		})
	})
	if len(behind) > 0 {
		noteHosts(part, codes.ColdBootsWait, behind, "Do not shut down and start the VMs yet. They would gain CPU features that %s may "+
			"lack, and then could not live-migrate there. Update the firmware there first.")
		return
	}
	slices.SortStableFunc(vms, func(a, b estate.Ref) int { return strings.Compare(a.Name, b.Name) })
	part.ColdBoots = vms
}

// coldBoots lists the VMs that gain from the rollout only once they have been shut down and started.
func (c cluster) coldBoots() []estate.Ref {
	var vms []estate.Ref
	for _, h := range c.Hosts {
		for _, v := range h.VMs {
			if c.Platform.NeedsColdBoot(v.VM, h.Host, c.changes[v.Origin.ID]) {
				vms = append(vms, v.Ref())
			}
		}
	}
	return vms
}
