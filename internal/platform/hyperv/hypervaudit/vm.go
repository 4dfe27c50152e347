package hypervaudit

import (
	"fmt"
	"slices"
	"strconv"

	"headroom/internal/audit"
	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/platform/machine/machineaudit"
	"headroom/internal/platform/machine/winreg"
	"headroom/internal/result"
)

// defaultMinVMVersion is the first VM version that sees new CPU features with no registry value.
const defaultMinVMVersion = 8.0

var (
	exposeFeatures = &audit.Action{ID: "min-vm-version", Step: audit.StepHostSetting,
		Text: "On every host that these VMs can run on, set " + winreg.MinVMVersion + " to 1.0 (headroom plan does), " +
			"or raise their version with Update-VMVersion; then cold-boot them"}
	coldBoot = &audit.Action{ID: "cold-boot", Step: audit.StepColdBoot,
		Text: "Shut the VM down and start it again; a restart from inside the guest is not enough"}
)

func minVMVersion(h *estate.Host) float64 {
	if version, err := strconv.ParseFloat(h.Options[winreg.MinVMVersion], 64); err == nil {
		return version
	}
	return defaultMinVMVersion
}

// hiddenByVersion reports whether the VM's version keeps the host's speculation controls from it.
func hiddenByVersion(vm *estate.VM, h *audit.Host) bool {
	return h.Host != nil && h.Options != nil && vm.HardwareVersion > 0 && vm.HardwareVersion < minVMVersion(h.Host)
}

// VMLinks cannot show that a running VM has a feature: Hyper-V does not say, and the VM may have been
// started on another host. Only its guest can, through AskGuest.
func (Rules) VMLinks(vm *estate.VM, h *audit.Host, flaw cpu.Flaw) []audit.Link {
	if !audit.GuestNeedsFeature(flaw) {
		return nil
	}
	name := audit.FeatureName(flaw)
	switch {
	case hiddenByVersion(vm, h):
		return []audit.Link{audit.Broken(audit.VM, fmt.Sprintf("VM version %.1f hides %s, because its host's %s does not include that version",
			vm.HardwareVersion, name, winreg.MinVMVersion), exposeFeatures)}
	case vm.On && h.Host != nil && lacksFirmware(h, flaw):
		return []audit.Link{audit.Broken(audit.VM, "the VM does not see "+name+", which its host does not offer", audit.PowerCycleLater)}
	case audit.RunsSinceBefore(vm, flaw):
		return []audit.Link{audit.Broken(audit.VM, "the VM was started before "+name+" existed", coldBootFix(h, flaw))}
	case !vm.On && h.Host != nil && h.Options != nil && audit.Offers(h.Features, flaw) && vm.HardwareVersion > 0:
		return []audit.Link{audit.Holds(audit.VM, "the VM will get "+name+" at its next cold boot")}
	}
	return []audit.Link{audit.Unseen(audit.VM, "only its guest can tell whether it was cold-booted since its host has had "+name, audit.CollectGuest)}
}

func lacksFirmware(h *audit.Host, flaw cpu.Flaw) bool {
	return slices.ContainsFunc(h.Chains[flaw], func(l audit.Link) bool { return l.Layer == audit.Firmware && l.Status == audit.Exposed })
}

// coldBootFix puts the cold boot off while it would gain nothing, or tie the VM to some of the nodes.
func coldBootFix(h *audit.Host, flaw cpu.Flaw) *audit.Action {
	if h.Host == nil || h.NeedsUpdate(flaw) || h.ClusterID != "" &&
		slices.ContainsFunc(h.Peers, func(other *estate.Host) bool { return other.Features == nil || lacksFeatureOf(other, h.Host) }) {
		return audit.PowerCycleLater
	}
	return coldBoot
}

// AskGuest settles a VM's doubtful link by what its guest sees. A guest that misses a feature which
// its host has blames the firmware, where a cold boot is what it needs.
func (Rules) AskGuest(own, inside []audit.Link, guest *audit.Machine, h *audit.Host, flaw cpu.Flaw) (_, _ []audit.Link) {
	if len(own) != 1 || own[0].Status != audit.Unknown || len(inside) == 0 {
		return own, inside
	}
	misses := func(l audit.Link) bool { return l.Fix == audit.UpdateFirmware && l.Status == audit.Exposed }
	lacks := slices.ContainsFunc(inside, misses) || machineaudit.LacksBranchControls(guest, flaw)
	switch {
	case lacks && hasMicrocode(h, flaw):
		missed := audit.Broken(audit.VM, "the guest does not see "+audit.FeatureName(flaw)+", which its host offers", coldBootFix(h, flaw))
		return []audit.Link{missed}, slices.DeleteFunc(slices.Clone(inside), misses)
	case lacks:
	case audit.Weakest(inside).Status == audit.Protected, flaw == cpu.SSB && audit.Weakest(inside).Status == audit.Partial:
		return []audit.Link{audit.Holds(audit.VM, "the guest sees what its mitigation needs")}, inside
	}
	return own, inside
}

// hasMicrocode also goes by the host's own mitigation, since Windows shows MD_CLEAR only by using it.
func hasMicrocode(h *audit.Host, flaw cpu.Flaw) bool {
	own := slices.DeleteFunc(slices.Clone(h.Chains[flaw]), func(l audit.Link) bool { return l.Layer == audit.Scheduler })
	return audit.Offers(h.Features, flaw) || len(own) > 0 && audit.Weakest(own).Status == audit.Protected
}

// VMReasons implements audit.Rules.
func (Rules) VMReasons(vm *estate.VM, h *audit.Host, own []audit.Link) (reasons result.Notes) {
	if hiddenByVersion(vm, h) {
		reasons.Addf(codes.OldHardwareVersion, "VM version %.1f hides the CPU's speculation controls: its host shows them from version %.1f",
			vm.HardwareVersion, minVMVersion(h.Host))
	}
	if slices.ContainsFunc(own, func(l audit.Link) bool { return l.Fix == coldBoot }) {
		reasons.Addf(codes.NeedsPowerCycle, "it lacks a CPU feature until it is shut down and started again")
	}
	return reasons
}
