// Package hypervisor is what the analyses need to know of a platform, as one interface. Each
// platform implements it in platform/NAME/rules, and package platform lists them. Nothing here or
// there does I/O.
package hypervisor

import (
	"headroom/internal/estate"
	"headroom/internal/result"
)

// Rules is one platform's knowledge. An implementation embeds Plain, which gives the answers of a
// platform that has nothing particular to say.
type Rules interface {
	// Traits gives the facts that do not depend on a host. The caller must not change them.
	Traits() *Traits

	// Immune reports whether the host's processor is free of the flaws that the platform's isolating
	// schedulers answer, and if it is, says so in a sentence or two.
	Immune(h *estate.Host) (why string, immune bool)
	// Supports says whether the host's build can run a scheduler.
	Supports(h *estate.Host, s estate.Scheduler) estate.Support
	// Target says what a policy means for the host. For most platforms it is PlainTarget.
	Target(h *estate.Host, w Wish) Target

	// Bring adds to a change the settings, or the manual step, that make the host boot into
	// change.To. With force, it does so even on a processor that the platform holds to be immune.
	Bring(change *Change, h *estate.Host, force bool)
	// Boots is the scheduler that the host boots into with these settings, spelled as in
	// estate.Host.Options. It must not share logic with Bring, which it is used to check.
	Boots(h *estate.Host, options map[string]string) estate.Scheduler
	// Unset is the value that an undo writes to a key that the host did not have before the
	// rollout. If write is false, the undo leaves the key alone.
	Unset(h *estate.Host, key string) (value string, write bool)
	// Suppress adds to a change the setting that hides or shows the platform's own warning.
	Suppress(change *Change, h *estate.Host, hide bool)
	// WouldUndo says what would take the change back later, and what to do instead. It is empty if
	// nothing would. The cluster is nil for a host outside any.
	WouldUndo(c *estate.Cluster, h *estate.Host, change *Change) string

	// Installs reports whether an upgrade is one for this host.
	Installs(u *Upgrade, h *estate.Host) bool
	// Manages says why the server that a source was read from could not manage a host after the
	// upgrade. It is nil if it could, or if that is unknown.
	Manages(source *estate.Source, u *Upgrade) error
	// MayBring is false if the upgrade is known not to give the platform's hosts a scheduler.
	MayBring(u *Upgrade, s estate.Scheduler) bool

	// Quorum says how many of a cluster's hosts may be out at once.
	Quorum(c *estate.Cluster, members []*estate.Host) Quorum
	// CannotRun reports whether the VM could not run on the host under a scheduler.
	CannotRun(h *estate.Host, s estate.Scheduler, v *estate.VM) bool
	// CannotMove says why a VM that started on one host cannot move to another, as a clause such as
	// "its hardware version needs a newer ESXi". Its code is empty if the VM can. Room, placement
	// rules, CPU features, networks and datastores are checked for every platform, and not here.
	CannotMove(v *estate.VM, from, to *estate.Host) result.Note
	// MasksCPU reports whether the VM is shown the same processor on every generation in its cluster.
	MasksCPU(c *estate.Cluster, v *estate.VM) bool
	// NeedsColdBoot reports whether a VM that ends up on the host gains from the rollout only once
	// it has been shut down and started. change is that of the host on which it started, or nil.
	NeedsColdBoot(v *estate.VM, h *estate.Host, change *Change) bool

	// MadeUpID is empty if an object's ID is one that the live platform would give. Otherwise it is
	// the warning that a plan from this source needs.
	MadeUpID(source *estate.Source, id string) string
	// Cautions says what whoever approves a plan should know of a cluster and the hosts that reboot.
	Cautions(c *estate.Cluster, rebooted []*estate.Host) result.Notes
	// Steps tells a person how to make a change by hand. No step names a host or a VM, so that hosts
	// with the same change share them.
	Steps(change *Change, at Site) Steps
}

// Quorum is how many of a cluster's hosts may be out at once.
type Quorum struct {
	// Usual applies unless the admin asks for another number, and Most is the limit on that. Where
	// Most is 0, no host of the cluster is rebooted.
	Usual, Most int
	// Why explains Most in a clause. It is empty if Most is all the hosts.
	Why string
}

// Majority is the Quorum of a cluster that stops unless more than half of its hosts are up.
func Majority(hosts int) Quorum {
	return Quorum{Usual: 1, Most: max((hosts-1)/2, 1), Why: "with more hosts out, the cluster could lose its quorum"}
}

// TooWide reports whether the VM has more vCPUs than the host would have processors for it.
func TooWide(h *estate.Host, s estate.Scheduler, v *estate.VM) bool {
	most := h.MostVCPUs(v, s)
	return most > 0 && v.VCPUs > most
}
