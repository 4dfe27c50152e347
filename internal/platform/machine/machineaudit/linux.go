package machineaudit

import (
	"maps"
	"slices"
	"strings"

	"headroom/internal/audit"
	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/result"
)

const collectKernelCommand = "grep . /sys/devices/system/cpu/vulnerabilities/* > report.txt"

var (
	updateKernel = &audit.Action{ID: "update-kernel", Step: audit.StepGuestPatch, Text: "Install the distribution's current kernel, and reboot"}
	enableKernel = &audit.Action{ID: "kernel-parameters", Step: audit.StepGuestSetting,
		Text: "Remove any kernel parameter that weakens a mitigation (mitigations=off, nopti), or set the one that turns this " +
			"mitigation on, and reboot",
		Command: "cat /proc/cmdline"}
	disableStoreBypass = &audit.Action{ID: "kernel-ssbd", Step: audit.StepGuestSetting,
		Text:    "To protect all processes, and not only those that ask for it, add this kernel parameter and reboot",
		Command: "spec_store_bypass_disable=on",
		Cost:    "The cost depends on your software. 'headroom bench --mitigation' measures it without a reboot."}
	disableSMT = &audit.Action{ID: "kernel-smt-off", Step: audit.StepHostSetting,
		Text:    "If untrusted code or VMs run here, turn SMT off, and keep it so with mitigations=auto,nosmt",
		Command: "echo off | sudo tee /sys/devices/system/cpu/smt/control",
		Cost:    "One thread per core kept 55% to 94% of capacity in tests on ESXi (GO-EUC and VMware, 2019)."}
	disableEBPF = &audit.Action{ID: "kernel-ebpf", Step: audit.StepGuestSetting,
		Text:    "Turn unprivileged eBPF off, and keep it so in /etc/sysctl.d",
		Command: "sudo sysctl kernel.unprivileged_bpf_disabled=1"}
	enableSTIBP = &audit.Action{ID: "kernel-stibp", Step: audit.StepHostSetting,
		Text:    "If untrusted VMs run here, keep a core's threads apart with this kernel parameter, and reboot",
		Command: "spectre_v2_user=on"}
	collectKernel = &audit.Action{ID: "collect-kernel", Step: audit.StepCollect,
		Text:    "Collect the kernel's own list of vulnerabilities. If a flaw is missing from it, install a newer kernel",
		Command: collectKernelCommand}
	collectWhole = &audit.Action{ID: "collect-whole-report", Step: audit.StepCollect,
		Text: "Save the report straight to a file, so that no line is wrapped or cut", Command: collectKernelCommand}
	readKernelGuide = &audit.Action{ID: "read-kernel-guide", Step: audit.StepCollect,
		Text: "headroom does not understand what the kernel reports. Look it up in the kernel's guide, under admin-guide/hw-vuln. If it " +
			"names a mitigation, add that to a copy of the catalogue (--print-catalog)"}
)

func (m *machine) linuxOpinion(flaw cpu.Flaw) audit.Opinion {
	file := m.Catalog.Entry(flaw).LinuxFile
	if file == "" {
		return audit.Opinion{Links: []audit.Link{audit.Unseen(audit.Guest, "Linux does not report on this flaw", audit.AskVendor)}}
	}
	text, ok := m.Vulnerabilities[file]
	if !ok {
		return audit.Opinion{Links: []audit.Link{audit.Unseen(audit.Guest, "the report has no entry for "+file, collectKernel)}}
	}
	evidence := file + ": " + text
	clauses := splitClauses(text)
	switch {
	case flaw == cpu.BHI && !notAffected(text):
		return bhiOpinion(clauses, evidence)
	case flaw == cpu.PBRSB && !notAffected(text):
		return pbrsbOpinion(clauses, evidence)
	case !notAffected(text):
		return audit.Opinion{Says: cpu.Affected, Links: m.kernelLinks(flaw, clauses, evidence)}
	case flaw == cpu.VMScape && !audit.IsFalse(m.Virtual):
		return audit.Opinion{Links: []audit.Link{audit.HostUnseen(audit.Hypervisor, evidence+", as it always reads inside a VM")}}
	}
	return audit.SaysImmune(evidence)
}

// kernelSeesHypervisor tells a VM from a physical machine by wordings that the kernel keeps for one
// or the other, for a report with no CPU flags.
func kernelSeesHypervisor(entries map[string]string) *bool {
	for _, text := range entries {
		if text = squeeze(text); strings.Contains(text, "hoststateunknown") || strings.Contains(text, "hypervisor") {
			return new(true)
		}
	}
	for _, file := range []string{"mds", "tsx_async_abort", "mmio_stale_data"} {
		if text := squeeze(entries[file]); strings.HasSuffix(text, "smtvulnerable") || strings.HasSuffix(text, "smtdisabled") ||
			strings.HasSuffix(text, "smtmitigated") {
			return new(false)
		}
	}
	return nil
}

// kernelLinks reads an entry that is not "Not affected". An entry is protected only if every one of
// its clauses is known.
func (m *machine) kernelLinks(flaw cpu.Flaw, clauses []string, evidence string) []audit.Link {
	strange := []audit.Link{audit.Unseen(audit.Guest, evidence, readKernelGuide)}
	switch whole := strings.Join(clauses, ";"); {
	case whole == "unknowndependentonhypervisorstatus":
		return []audit.Link{audit.HostUnseen(audit.Hypervisor, evidence)}
	case whole == "unknownnomitigations":
		return []audit.Link{audit.Unseen(audit.Firmware, evidence, audit.AskVendor)}
	case whole == "processorvulnerable", whole == "mitigation;none":
		return []audit.Link{audit.Broken(audit.Guest, evidence, updateKernel)}
	case len(clauses) > 0 && clauses[0] == "vulnerable":
		return []audit.Link{m.vulnerableLink(flaw, whole, evidence)}
	case len(clauses) < 2 || clauses[0] != "mitigation":
		return strange
	}
	entry, links := m.Catalog.Entry(flaw), []audit.Link{audit.Holds(audit.Guest, evidence)}
	for i, clause := range clauses[1:] {
		whole := func(mitigation string) bool { return squeeze(mitigation) == clause }
		if l, ok := m.caveat(flaw, clause, evidence); ok {
			links = append(links, l)
		} else if (i == 0 || !slices.Contains(kernelRemarks, clause)) && !slices.ContainsFunc(entry.LinuxMitigations, whole) {
			return strange
		}
	}
	if m.looksCut(entry.LinuxFile) || flaw == cpu.VMScape && m.looksCut("spectre_v2") {
		links = append(links, audit.Unseen(audit.Guest, evidence+" (the report may be cut short)", collectWhole))
	}
	if flaw == cpu.VMScape && m.threadsSharePredictions() {
		links = append(links, audit.Weak(audit.Scheduler, evidence+", but SMT is on without STIBP", enableSTIBP))
	}
	return links
}

// threadsSharePredictions is a gap in VMScape's mitigation that the kernel names only in its log.
func (m *machine) threadsSharePredictions() bool {
	clauses := splitClauses(m.Vulnerabilities["spectre_v2"])
	return slices.Contains(clauses, "stibpconditional") || slices.Contains(clauses, "stibpdisabled") && audit.IsTrue(m.SMTActive)
}

func (m *machine) vulnerableLink(flaw cpu.Flaw, whole, evidence string) audit.Link {
	switch {
	case strings.Contains(whole, "nomicrocode"):
		return audit.Broken(audit.Firmware, evidence, audit.UpdateFirmware)
	case strings.Contains(whole, "unprivilegedebpf"):
		return audit.Broken(audit.Guest, evidence, disableEBPF)
	case strings.Contains(whole, "asmretpoline"): // built by a compiler that had none
		return audit.Broken(audit.Guest, evidence, updateKernel)
	}
	if audit.IsTrue(m.Virtual) && (flaw == cpu.SSB || flaw == cpu.Retbleed) {
		evidence += " (switched off, or the VM is not shown the CPU feature)"
	}
	if flaw == cpu.SSB {
		return audit.Broken(audit.Guest, evidence, disableStoreBypass)
	}
	return audit.Broken(audit.Guest, evidence, enableKernel)
}

// caveat gives the link for a clause that takes something back from "Mitigation".
func (m *machine) caveat(flaw cpu.Flaw, clause, evidence string) (audit.Link, bool) {
	switch clause {
	case "smtvulnerable", "vmxsmtvulnerable":
		return audit.Weak(audit.Scheduler, evidence, disableSMT), true
	case "smthoststateunknown":
		return audit.HostUnseen(audit.Scheduler, evidence), true
	case "smtdisabled":
		if audit.IsTrue(m.Virtual) {
			return audit.HostUnseen(audit.Scheduler, evidence+", but a guest cannot see who shares its cores"), true
		}
	case "nomicrocode", "avxdisabled":
		return audit.Weak(audit.Firmware, evidence, audit.UpdateFirmware), true
	case "speculativestorebypassdisabledviaprctl", "speculativestorebypassdisabledviaprctlandseccomp":
		return audit.Weak(audit.Guest, evidence, disableStoreBypass), true
	case "bhivulnerable", "bhivulnerable(syscallhardeningenabled)", "pbrsb-eibrsvulnerable", "ibpbdisabled", "vmxvulnerable", "l1dvulnerable",
		"vulnerable", "kvmnotaffected", "clearcpubuffersvm", "lfence", "fullamdretpoline", "vulnerablemoduleloaded":
		return audit.Weak(audit.Guest, evidence, enableKernel), true
	case "butnotbhb":
		return audit.Weak(audit.Guest, evidence, updateKernel), true
	case "ibpbonvmexitonly":
		// Zen 5's kernel cannot be reached from user space this way, so there nothing more is needed.
		if flaw == cpu.SRSO && m.Processor.GenerationID == "zen5" {
			return audit.Holds(audit.Guest, evidence), true
		}
		return audit.Weak(audit.Guest, evidence, enableKernel), true
	case "clearcpubuffersuser/kernelboundary":
		// The other boundary is with VMs of its own, which a guest seldom has.
		if audit.IsTrue(m.Virtual) {
			return audit.Holds(audit.Guest, evidence), true
		}
		return audit.Weak(audit.Guest, evidence, enableKernel), true
	}
	return audit.Link{}, false
}

func (m *machine) linuxReasons() (reasons result.Notes) {
	if slices.Contains(splitClauses(m.Vulnerabilities["meltdown"]), "pti") {
		if audit.Has(m.Processor, cpu.Meltdown) == cpu.Immune {
			reasons.Addf(codes.NeedlessMitigation, needlessFix)
		}
		if audit.IsFalse(m.PCID) {
			reasons.Addf(codes.NoPCID, noPCID)
		}
	}
	if slices.Contains(splitClauses(m.Vulnerabilities["spectre_v2"]), "ibrs") && m.suitsRetpoline() {
		reasons.Addf(codes.NoRetpoline, "Spectre v2 is mitigated by IBRS, where retpolines would cost less: spectre_v2=retpoline")
	}
	others := maps.Clone(m.Vulnerabilities)
	for i := range m.Catalog.Flaws {
		delete(others, m.Catalog.Flaws[i].LinuxFile)
	}
	for _, file := range slices.Sorted(maps.Keys(others)) {
		if !notAffected(others[file]) {
			reasons.Addf(codes.OtherFlaw, "headroom does not judge this entry: %s: %s", file, others[file])
		}
	}
	return reasons
}
