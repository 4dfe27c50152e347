package rules

import (
	"regexp"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/hypervisor"
	"headroom/internal/result"
)

// newestHardware is the newest VM hardware version that any update of an ESXi release runs.
var newestHardware = map[int]float64{55: 10, 60: 11, 65: 13, 67: 15, 70: 19}

// CannotMove implements hypervisor.Rules.
func (Rules) CannotMove(v *estate.VM, from, to *estate.Host) result.Note {
	if from.Version != to.Version {
		if newest, listed := newestHardware[Release(to.Version)]; listed && v.HardwareVersion > newest {
			return result.Note{Code: codes.NeedsPatch, Message: "its hardware version needs a newer ESXi"}
		}
	}
	return result.Note{}
}

// vCenter names its cluster agents "vCLS (1)" or "vCLS-" and a UUID. Horizon's instant-clone parents
// cannot migrate, and from Horizon 7.1 it deletes them when their host enters maintenance.
var agentName = regexp.MustCompile(`^(vCLS( \(\d+\))?|(vCLS|cp-parent)-[0-9a-f-]{36})$`)

// IsAgentName reports whether a VM has a name that only an agent VM is given.
func IsAgentName(name string) bool { return agentName.MatchString(name) }

// WouldUndo implements hypervisor.Rules.
func (Rules) WouldUndo(c *estate.Cluster, h *estate.Host, change *hypervisor.Change) string {
	switch {
	case h.Stateless:
		return "It boots from Auto Deploy, which would undo the change: put that in its Host Profile and image instead."
	case change.Upgrade && c != nil && c.ImageManaged:
		return "A Lifecycle Manager image would undo the upgrade: upgrade the image, then plan without --depot."
	}
	return ""
}

// Cautions implements hypervisor.Rules.
func (Rules) Cautions(c *estate.Cluster, rebooted []*estate.Host) (notes result.Notes) {
	hypervisor.Caution(&notes, rebooted, func(h *estate.Host) bool { return h.HostProfile != "" }, codes.HostProfile,
		"A Host Profile is attached to %s: put the settings in it too, or its next remediation may undo them.")
	if c.ProfileManaged {
		notes.Addf(codes.HostProfile, "A configuration profile manages this cluster: put the settings in it too, "+
			"or its next remediation may undo them.")
	}
	if c.ImageManaged {
		notes.Addf(codes.ImageManaged, "A Lifecycle Manager image manages this cluster: do not remediate it during "+
			"the rollout, and check the scheduler after the next remediation.")
	}
	return notes
}

var vCenterObjectID = regexp.MustCompile(`^[[:xdigit:]-]{36}/(domain-c|host-|vm-)\d+$`)

// MadeUpID implements hypervisor.Rules. Only some RVTools exports have vCenter's ids.
func (Rules) MadeUpID(source *estate.Source, id string) string {
	if source.Kind != estate.FromRVTools && source.Kind != estate.FromLiveOptics || vCenterObjectID.MatchString(id) {
		return ""
	}
	return "The input lacks vCenter's object ids, so apply must find this plan's hosts and VMs by name. A plan from 'headroom collect " +
		"vcenter' has the ids."
}
