// Package kvmaudit has the audit's rules for KVM, under libvirt and under Proxmox. It is pure.
package kvmaudit

import (
	"slices"
	"strings"

	"headroom/internal/audit"
	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/platform/linux/rules"
	"headroom/internal/platform/machine/machineaudit"
	"headroom/internal/result"
)

// Rules implements audit.Rules. KVM is part of the host's kernel, so a host is judged by that
// kernel's own report. The fields are what differs between the tools that manage it.
type Rules struct {
	audit.NoRules
	Source estate.SourceKind
	// Collect reads a host again. AddFlags gives a guest's CPU the flags that its evidence names, and
	// DropFlags takes them away.
	Collect, AddFlags, DropFlags *audit.Action
}

// Libvirt is the rules of hosts that libvirt manages.
var Libvirt = Rules{
	Source: estate.FromLibvirt,
	Collect: &audit.Action{ID: "collect-libvirt", Step: audit.StepCollect,
		Text:    "Collect the host again, with a login that has a shell. If its kernel still does not list a flaw, install a newer kernel",
		Command: "headroom collect libvirt qemu+ssh://HOST/system -o estate.zip"},
	AddFlags: &audit.Action{ID: "libvirt-add-cpu-flags", Step: audit.StepColdBoot,
		Text: "Once every host has the microcode, set each VM's CPU mode to host-model, or add <feature policy='require'> for " +
			"the flags that its findings name; then shut it down and start it",
		Command: "virsh edit VM"},
	DropFlags: &audit.Action{ID: "libvirt-drop-cpu-flags", Step: audit.StepColdBoot,
		Text: "Add <feature policy='disable'> to each VM's CPU for the flags that tell it, falsely, that it is unaffected; " +
			"then shut it down and start it",
		Command: "virsh edit VM"},
}

var (
	patchKernel = &audit.Action{ID: "patch-kvm", Step: audit.StepHostPatch,
		Text: "Empty each host in turn, install its distribution's current kernel and microcode packages, and reboot it"}
	turnSMTOff = &audit.Action{ID: "kvm-smt-off", Step: audit.StepHostSetting,
		Text: "Turn SMT off with the kernel parameter nosmt, on the hosts that can take it", Command: audit.AssessCommand}
	rebootKVM = &audit.Action{ID: "reboot-kvm", Step: audit.StepHostSetting,
		Text: "Reboot the host, so that nosmt takes effect. First check that the host has the capacity for it", Command: audit.AssessCommand}
)

// Reads implements audit.Rules.
func (r Rules) Reads(kind estate.SourceKind) bool { return kind == r.Source }

// HostLinks implements audit.Rules.
func (r Rules) HostLinks(h *audit.Host, flaw cpu.Flaw) []audit.Link {
	links := []audit.Link{audit.Unseen(audit.Hypervisor, "the report of the host's kernel is not in the inputs", r.Collect)}
	if own := machineaudit.OfHost(h); own != nil {
		var immune bool
		if links, immune = own.Links(h, flaw, machineaudit.HostFixes{Patch: patchKernel, Collect: r.Collect, Isolate: turnSMTOff}); immune {
			return links
		}
	}
	if flags := neededFlags(h, flaw); offers(h.Features, flags) {
		links = append([]audit.Link{audit.Holds(audit.Firmware, "the CPU offers "+strings.Join(flags, " and "))}, links...)
	}
	if h.CrossesThreads(flaw) && !tsxIsOff(h, flaw) {
		links = append(links, r.threadsLink(h))
	}
	return links
}

// tsxIsOff reports whether the flaw is TAA, and no guest can mount it.
func tsxIsOff(h *audit.Host, flaw cpu.Flaw) bool {
	return flaw == cpu.TAA && h.Host != nil && h.Report != nil && strings.Contains(h.Report.Vulnerabilities["tsx_async_abort"], "TSX disabled")
}

func (r Rules) threadsLink(h *audit.Host) audit.Link {
	const shares = "SMT is vulnerable: two VMs can share a core"
	fix := turnSMTOff
	if h.Configured == estate.SMTOff {
		fix = rebootKVM
	}
	switch {
	case h.Scheduler == estate.SMTOff:
		return audit.Holds(audit.Scheduler, "SMT is off, so one thread runs on each core")
	case !h.Scheduler.Known():
		return audit.Unseen(audit.Scheduler, "the host did not say whether SMT is on", r.Collect)
	case h.CoreScheduling:
		return audit.Weak(audit.Scheduler, "core scheduling keeps two VMs off one core, but a VM can still share one with the host's kernel", fix)
	case fix == rebootKVM:
		return audit.Broken(audit.Scheduler, shares+" until a reboot turns it off", fix)
	}
	return audit.Broken(audit.Scheduler, shares, fix)
}

// HostReasons implements audit.Rules.
func (Rules) HostReasons(h *audit.Host) (reasons result.Notes) {
	if m := machineaudit.OfHost(h); m != nil {
		reasons = m.Reasons()
	}
	if off := rules.Weakening(h.Host); len(off) > 0 {
		reasons.Addf(codes.MitigationsOff, "its kernel command line turns mitigations off: %s", strings.Join(off, " "))
	}
	var newer []string
	for _, other := range h.Peers {
		if h.ClusterID != "" && h.Features != nil && other.CPU.Brand == h.CPU.Brand &&
			slices.ContainsFunc(other.Features, func(f string) bool { return !slices.Contains(h.Features, f) }) {
			newer = append(newer, other.Name)
		}
	}
	if len(newer) > 0 {
		reasons.Addf(codes.NodesDiffer, "its microcode or kernel lacks CPU flags of %s: VMs that are given those flags cannot migrate here",
			result.Some(newer))
	}
	return reasons
}
