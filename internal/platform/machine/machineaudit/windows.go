package machineaudit

import (
	"slices"
	"strconv"
	"strings"

	"headroom/internal/audit"
	"headroom/internal/cpu"
	"headroom/internal/platform/machine/winreg"
)

func (m *machine) windowsOpinion(flaw cpu.Flaw) audit.Opinion {
	s := m.settings
	switch flaw {
	case cpu.SpectreV1:
		// Its fixes came with the first update that reports anything, and have no switch.
		return audit.Opinion{Says: cpu.Affected, Links: []audit.Link{s.switchLink("BTIWindowsSupportPresent", "BTIWindowsSupportPresent", nil)}}
	case cpu.SpectreV2:
		return audit.Opinion{Says: cpu.Affected, Links: m.branchLinks()}
	case cpu.Meltdown:
		// Windows can ask for the shadow on a CPU that declares itself immune.
		if s.on("RdclHardwareProtected") && !s.on("KVAShadowWindowsSupportEnabled") {
			return audit.SaysImmune(s.quote("RdclHardwareProtected"))
		}
		return s.weigh([]string{"KVAShadowRequired"},
			s.switchLink("KVAShadowWindowsSupportPresent", "KVAShadowWindowsSupportEnabled", enableWindows))
	case cpu.SSB:
		links := []audit.Link{s.switchLink("SSBDWindowsSupportPresent", "SSBDWindowsSupportEnabledSystemWide", enableSSBD)}
		if s.on("SSBDWindowsSupportPresent") && s.off("SSBDHardwarePresent") {
			links = append(links, audit.Broken(audit.Firmware, s.quote("SSBDHardwarePresent"), audit.UpdateFirmware))
		}
		return s.weigh([]string{"SSBDHardwareVulnerable"}, links...)
	case cpu.L1TF:
		return s.weigh([]string{"L1TFHardwareVulnerable"}, append(m.ownHypervisorLinks(),
			s.switchLink("L1TFWindowsSupportPresent", "L1TFWindowsSupportEnabled", enableBufferWipe))...)
	case cpu.MDS:
		return s.weigh([]string{"MDSHardwareVulnerable"}, m.bufferLinks("MDS")...)
	case cpu.TAA:
		return m.taaOpinion()
	case cpu.MMIO:
		return s.weigh(mmioProperties, m.bufferLinks("FBClear")...)
	case cpu.BHI:
		return audit.Opinion{Links: s.historyLinks()}
	case cpu.Retbleed:
		return m.retbleedOpinion()
	case cpu.GDS:
		return s.statusOpinion("Gds", enableGDS)
	case cpu.SRSO:
		return s.statusOpinion("Srso", enableSRSO)
	case cpu.RFDS:
		return s.statusOpinion("Rfds", enableByKB)
	}
	return audit.Opinion{Links: []audit.Link{audit.Unseen(audit.Guest, "Windows does not report on this flaw", audit.AskVendor)}}
}

// taaOpinion goes by Windows' state of TSX. Where that is on, clearing buffers as for MDS closes TAA too.
func (m *machine) taaOpinion() audit.Opinion {
	switch s := m.settings; {
	case s.on("TaaHardwareImmune"):
		return audit.SaysImmune(s.quote("TaaHardwareImmune"))
	case s.on("TsxDisabled"):
		return audit.Opinion{Links: []audit.Link{audit.Holds(audit.Guest, "Windows reports TSX as off")}}
	case s.on("MDSHardwareVulnerable"), s.off("TsxDisabled"):
		return audit.Opinion{Links: m.bufferLinks("MDS")}
	case m.Windows.Words == nil:
		return audit.Opinion{Links: []audit.Link{audit.Unseen(audit.Guest, "the report does not show whether TSX is on", collectWindows)}}
	}
	return audit.Opinion{Links: []audit.Link{audit.Unseen(audit.Guest, "this Windows is too old to report whether TSX is on", updateWindows)}}
}

// weigh goes by the properties that say whether the CPU has a flaw: any one, or none.
func (s settings) weigh(vulnerable []string, links ...audit.Link) audit.Opinion {
	switch {
	case slices.ContainsFunc(vulnerable, s.on):
		return audit.Opinion{Says: cpu.Affected, Links: links}
	case slices.ContainsFunc(vulnerable, func(p string) bool { return !s.off(p) }):
		return audit.Opinion{Says: cpu.Unknown, Links: links}
	}
	return audit.SaysImmune(s.quote(vulnerable[0]))
}

// switchLink reads a mitigation that an update brings and the registry switches on.
func (s settings) switchLink(present, enabled string, enable *audit.Action) audit.Link {
	switch {
	case s.on(enabled):
		return audit.Holds(audit.Guest, s.quote(enabled))
	case s.off(present):
		return audit.Broken(audit.Guest, s.quote(present), updateWindows)
	case s.off(enabled):
		return audit.Broken(audit.Guest, s.quote(enabled), enable)
	}
	return audit.Unseen(audit.Guest, s.quote(enabled), collectWindows)
}

// branchLinks reads Spectre v2, which policy and missing microcode can each hold off.
func (m *machine) branchLinks() []audit.Link {
	s, enable := m.settings, enableWindows
	if m.Processor.Vendor == cpu.AMD {
		enable = enableAMDBranch
	}
	guest := s.switchLink("BTIWindowsSupportPresent", "BTIWindowsSupportEnabled", enable)
	if guest.Status == audit.Protected && m.leavesAMDKernelOpen() {
		guest = audit.Weak(audit.Guest, guest.Evidence+", but on AMD the kernel is covered only with retpolines or bit 64 of the registry", enable)
	}
	if guest.Status != audit.Exposed || guest.Fix != enable {
		return []audit.Link{guest}
	}
	if s.on("BTIDisabledBySystemPolicy") {
		guest.Evidence = s.quote("BTIDisabledBySystemPolicy")
	}
	firmware := audit.Broken(audit.Firmware, s.quote("BTIHardwarePresent"), audit.UpdateFirmware)
	switch {
	case s.on("BTIDisabledByNoHardwareSupport"):
		firmware.Evidence = s.quote("BTIDisabledByNoHardwareSupport")
	case !s.off("BTIHardwarePresent"):
		return []audit.Link{guest}
	}
	if s.off("BTIDisabledBySystemPolicy") {
		return []audit.Link{firmware}
	}
	return []audit.Link{firmware, guest}
}

// leavesAMDKernelOpen is Windows' default on AMD, which none of its flags shows (KB4072698).
func (m *machine) leavesAMDKernelOpen() bool {
	override, _ := strconv.ParseInt(m.Windows.Registry[winreg.Override], 10, 64)
	return m.Processor.Vendor == cpu.AMD && m.Windows.Registry != nil && uint32(override)&overrideBits[enableAMDBranch] == 0 &&
		m.settings.off("BTIKernelRetpolineEnabled") && !m.settings.on("EnhancedIbrs")
}

// ownHypervisorLinks is for L1TF on a machine that runs Hyper-V itself, for VMs or for
// virtualization-based security. What protects Windows from its processes does not stop those.
func (m *machine) ownHypervisorLinks() []audit.Link {
	s := m.settings
	switch {
	case audit.IsTrue(m.Virtual) || !s.on("HvL1tfStatusAvailable") || s.on("HvL1tfProcessorNotAffected"):
		return nil
	case s.off("HvL1tfMitigationEnabled") && s.on("HvL1tfNoHardware"):
		return []audit.Link{audit.Broken(audit.Firmware, "it runs Hyper-V, whose L1TF mitigation lacks its microcode", audit.UpdateFirmware)}
	case s.off("HvL1tfMitigationEnabled") && s.on("HvL1tfNoCoreScheduler"):
		return []audit.Link{audit.Broken(audit.Hypervisor, "it runs Hyper-V, whose L1TF mitigation is off because it needs the core scheduler", isolateOwnVMs)}
	case s.off("HvL1tfMitigationEnabled"):
		return []audit.Link{audit.Broken(audit.Hypervisor, "it runs Hyper-V, whose L1TF mitigation is off", enableBufferWipe)}
	case s.on("HvL1tfMitigationEnabled") && audit.IsFalse(m.SMTActive):
		return []audit.Link{audit.Holds(audit.Hypervisor, "Hyper-V's L1TF mitigation is on, and SMT is off")}
	}
	return []audit.Link{audit.HostUnseen(audit.Scheduler, "it runs Hyper-V, whose scheduler the report does not show")}
}

// bufferLinks reads MDS or MMIO, by the start of its properties' names. Clearing buffers does not stop
// the other thread of a core from sampling them.
func (m *machine) bufferLinks(name string) []audit.Link {
	guest := m.settings.switchLink(name+"WindowsSupportPresent", name+"WindowsSupportEnabled", enableBufferWipe)
	switch {
	case guest.Fix == enableBufferWipe:
		guest.Evidence += " (switched off, or the microcode is missing)"
		return []audit.Link{guest}
	case guest.Status != audit.Protected:
		return []audit.Link{guest}
	case audit.IsTrue(m.Virtual):
		return []audit.Link{guest, audit.HostUnseen(audit.Scheduler, guest.Evidence+", but a guest cannot see who shares its cores")}
	case audit.IsTrue(m.SMTActive):
		return []audit.Link{guest, audit.Weak(audit.Scheduler, guest.Evidence+", but SMT is on", disableWindowsSMT)}
	case m.SMTActive == nil:
		return []audit.Link{guest, audit.Unseen(audit.Scheduler, guest.Evidence+", but that needs SMT off, which the report does not show", collectWindows)}
	case m.Virtual == nil:
		return []audit.Link{guest, audit.HostUnseen(audit.Scheduler, guest.Evidence+", but this may be a VM, whose host decides who shares its cores")}
	}
	return []audit.Link{guest, audit.Holds(audit.Scheduler, guest.Evidence+", and SMT is off")}
}

func (s settings) historyLinks() []audit.Link {
	if s.off("BhbEnabled") && s.on("BhbDisabledNoHardwareSupport") {
		return []audit.Link{audit.Broken(audit.Firmware, s.quote("BhbDisabledNoHardwareSupport"), audit.UpdateFirmware)}
	}
	links := []audit.Link{s.switchLink("", "BhbEnabled", enableBHI)}
	if s.off("BhbEnabled") && s.off("BhbDisabledSystemPolicy") {
		// Off for neither of its reasons: this Windows predates it, and the registry alone would do nothing.
		links = append(links, audit.Broken(audit.Guest, s.quote("BhbEnabled"), updateWindows))
	}
	return links
}

// retbleedOpinion follows Spectre v2 on Intel, where IBRS is the mitigation. SpeculationControl calls
// an Intel CPU immune when its microcode is missing, so that word counts only beside the microcode.
func (m *machine) retbleedOpinion() audit.Opinion {
	s := m.settings
	status := s.statusOpinion("BranchConfusion", enableByKB)
	retpolines := s.on("BTIWindowsSupportEnabled") && !s.off("BTIKernelRetpolineEnabled")
	switch vendor := m.Processor.Vendor; {
	case vendor == cpu.AMD:
		return status
	case retpolines && (vendor == cpu.Intel || audit.Weakest(status.Links).Status == audit.Protected):
		return audit.Opinion{Links: []audit.Link{audit.Unseen(audit.Guest, s.quote("BTIKernelRetpolineEnabled")+", and retpolines do not stop Retbleed", audit.AskVendor)}}
	case vendor == cpu.Intel:
		return audit.Opinion{Links: m.branchLinks()}
	case !s.on("BTIHardwarePresent"):
		return audit.Opinion{Links: []audit.Link{audit.Unseen(audit.Guest, "without microcode, BranchConfusionStatus can be wrong", collectWindows)}}
	}
	return status
}

// statusOpinion reads a status such as SYSTEM_SPECULATION_CONTROL_GDS_MITIGATED.
func (s settings) statusOpinion(name string, enable *audit.Action) audit.Opinion {
	property := name + "Status"
	evidence, status := s.quote(property), s.value(property)
	for _, prefix := range []string{"system_speculation_control_", "branch_confusion_", strings.ToLower(name) + "_"} {
		status = strings.TrimPrefix(status, prefix)
	}
	l := audit.Unseen(audit.Guest, evidence, audit.AskVendor)
	switch status {
	case "":
		if s.off(name + "Reported") {
			return audit.Opinion{Links: []audit.Link{audit.Unseen(audit.Guest, "this Windows is too old to report it", updateWindows)}}
		}
		return audit.Opinion{Links: []audit.Link{audit.Unseen(audit.Guest, evidence, collectWindows)}}
	case "hardware_immune":
		return audit.SaysImmune(evidence)
	case "mitigated", "mitigated_and_locked":
		l = audit.Holds(audit.Guest, evidence)
	case "mitigation_disabled":
		l = audit.Broken(audit.Guest, evidence, enable)
	case "mitigation_unsupported":
		// A CPU that lacks the flaw lacks its microcode too, so this does not show the flaw to be there.
		return audit.Opinion{Links: []audit.Link{audit.Broken(audit.Firmware, evidence, audit.UpdateFirmware)}}
	}
	return audit.Opinion{Says: cpu.Affected, Links: []audit.Link{l}}
}
