// Package hypervaudit has the audit's rules for Hyper-V. It is pure.
package hypervaudit

import (
	"slices"

	"headroom/internal/audit"
	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/platform/machine/machineaudit"
	"headroom/internal/platform/machine/winreg"
	"headroom/internal/result"
)

// Rules implements audit.Rules. The hypervisor is patched and configured with the host's Windows,
// so a host is judged by that Windows' own report.
type Rules struct{ audit.NoRules }

var (
	patchHyperV = &audit.Action{ID: "patch-hyperv", Step: audit.StepHostPatch,
		Text: "Drain each host in turn, install the current cumulative update of Windows, and restart it"}
	useCoreScheduler = &audit.Action{ID: "core-scheduler", Step: audit.StepHostSetting,
		Text:    "Switch to Hyper-V's core scheduler, or before Server 2016 turn SMT off, on the hosts that can take it",
		Command: audit.AssessCommand, Isolates: true}
	chooseCoreScheduler = &audit.Action{ID: "choose-core-scheduler", Step: audit.StepHostSetting,
		Text:    "Switch to Hyper-V's core scheduler on the hosts that can take it, although their CPUs are immune to L1TF and MDS",
		Command: audit.AssessCommand + " --policy core"}
	rebootHyperV  = &audit.Action{ID: "reboot-hyperv", Step: audit.StepHostSetting, Text: audit.RebootText, Command: audit.AssessCommand}
	collectHyperV = &audit.Action{ID: "collect-hyperv", Step: audit.StepCollect,
		Text: "Collect the host as an administrator. If the event that names its scheduler is no longer in the log, the next restart " +
			"logs a new one",
		Command: "headroom collect hyperv HOST -o estate.zip"}
)

// HostLinks implements audit.Rules.
func (Rules) HostLinks(h *audit.Host, flaw cpu.Flaw) []audit.Link {
	own := machineaudit.OfHost(h)
	if own == nil {
		return []audit.Link{audit.Unseen(audit.Hypervisor, "the host's own report is not in the inputs", collectHyperV)}
	}
	links, immune := own.Links(h, flaw, machineaudit.HostFixes{Patch: patchHyperV, Collect: collectHyperV, Isolate: useCoreScheduler})
	if immune {
		return links
	}
	if audit.Offers(h.Features, flaw) {
		links = append([]audit.Link{audit.Holds(audit.Firmware, "the CPU offers "+audit.FeatureName(flaw))}, links...)
	}
	if h.CrossesThreads(flaw) {
		links = append(links, hyperVSchedulerLink(h))
	}
	return links
}

func hyperVSchedulerLink(h *audit.Host) audit.Link {
	const shares = "two VMs can share a core"
	switch {
	case h.Scheduler == estate.Core:
		return audit.Holds(audit.Scheduler, "the core scheduler keeps VMs from sharing a core")
	case h.Scheduler == estate.SMTOff:
		return audit.Holds(audit.Scheduler, "one thread runs on each core")
	case !h.Scheduler.Known():
		return audit.Unseen(audit.Scheduler, "the event that names the running scheduler is not in the host's log", collectHyperV)
	case h.Configured == estate.Core:
		return audit.Broken(audit.Scheduler, shares+" until a reboot starts the core scheduler", rebootHyperV)
	case h.Processor.Has(cpu.L1TF) == cpu.Immune && h.Processor.Has(cpu.MDS) == cpu.Immune && h.Processor.Has(cpu.TAA) == cpu.Immune:
		return audit.Broken(audit.Scheduler, shares+" under "+h.Scheduler.Title()+" with SMT on", chooseCoreScheduler)
	}
	return audit.Broken(audit.Scheduler, shares+" under "+h.Scheduler.Title()+" with SMT on", useCoreScheduler)
}

// releases names the long-term releases by their builds, as the catalogue does.
var releases = map[int]string{
	9200: "Windows Server 2012", 9600: "Windows Server 2012 R2", 14393: "Windows Server 2016", 17763: "Windows Server 2019",
	20348: "Windows Server 2022", 26100: "Windows Server 2025",
}

// HostReasons implements audit.Rules.
func (Rules) HostReasons(h *audit.Host) (reasons result.Notes) {
	if m := machineaudit.OfHost(h); m != nil {
		reasons = m.Reasons()
		if m.LacksBranchMicrocode() && audit.Has(h.Processor, cpu.SpectreV2) != cpu.Immune {
			reasons.Addf(codes.NoFirmware, "%s", minrootAdvice(h.Host))
		}
	}
	return slices.Concat(reasons, h.SupportReasons(releases[h.Build]), nodeDifferences(h))
}

// nodeDifferences says where a VM that was started on another node of the cluster could not come here.
func nodeDifferences(h *audit.Host) (reasons result.Notes) {
	if h.ClusterID == "" || h.Report == nil {
		return nil
	}
	for _, difference := range []struct {
		words string
		test  func(other *estate.Host) bool
	}{
		{"its firmware or Windows lacks CPU features of %s: VMs that are cold-booted there cannot live-migrate here",
			func(other *estate.Host) bool { return lacksFeatureOf(h.Host, other) }},
		{"its CPU is another model than that of %s: VMs live-migrate between them only in processor compatibility mode",
			func(other *estate.Host) bool { return otherModel(h.Host, other) }},
		{"its microcode is older than that of %s: VMs that are cold-booted there may not live-migrate here",
			func(other *estate.Host) bool {
				return h.Microcode > 0 && h.Microcode < other.Microcode && h.CPU.Brand == other.CPU.Brand && !lacksFeatureOf(h.Host, other)
			}},
		{"it lacks the " + winreg.MinVMVersion + " of %s: an older VM's CPU features depend on where it starts",
			func(other *estate.Host) bool {
				return h.Options != nil && other.Options != nil && minVMVersion(h.Host) > minVMVersion(other)
			}},
	} {
		var names []string
		for _, other := range h.Peers {
			if difference.test(other) {
				names = append(names, other.Name)
			}
		}
		if len(names) > 0 {
			reasons.Addf(codes.NodesDiffer, difference.words, result.Some(names))
		}
	}
	return reasons
}

func lacksFeatureOf(h, other *estate.Host) bool {
	return h.Features != nil && slices.ContainsFunc(other.Features, func(f string) bool { return !slices.Contains(h.Features, f) })
}

func otherModel(h, other *estate.Host) bool {
	a, b := h.CPU.ID, other.CPU.ID
	return a != nil && b != nil && (a.Family != b.Family || a.Model != b.Model)
}
