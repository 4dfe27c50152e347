// Package vsphereaudit has the audit's rules for vSphere. It is pure.
package vsphereaudit

import (
	"fmt"
	"strings"

	"headroom/internal/audit"
	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	vsphererules "headroom/internal/platform/vsphere/rules"
	"headroom/internal/result"
)

// Rules implements audit.Rules.
type Rules struct{ audit.NoRules }

// Reads is true of the sources whose VMs can only be on ESXi.
func (Rules) Reads(kind estate.SourceKind) bool {
	return kind == estate.FromVCenter || kind == estate.FromESXi || kind == estate.FromRVTools || kind == estate.FromLiveOptics
}

// HostLinks implements audit.Rules.
func (Rules) HostLinks(h *audit.Host, flaw cpu.Flaw) (links []audit.Link) {
	switch flaw {
	case cpu.Meltdown:
		links = []audit.Link{audit.Holds(audit.Hypervisor, "ESXi itself runs no untrusted programs, so only the guests need this mitigation")}
	case cpu.SpectreV1:
		links = []audit.Link{patchLink(h, flaw)}
	case cpu.SpectreV2, cpu.SSB, cpu.MDS:
		links = patchAndFirmware(h, flaw)
	case cpu.L1TF:
		links = append(patchAndFirmware(h, flaw), flushLinks(h)...)
	case cpu.ITLBMultihit:
		links = []audit.Link{pageSizeLink(h)}
	case cpu.Retbleed:
		return retbleedLinks(h)
	case cpu.TAA:
		return taaLinks(h)
	case cpu.MMIO:
		return mmioLinks(h)
	default:
		links = h.ByCatalog(flaw, "ESXi", collectMicrocode)
	}
	if h.CrossesThreads(flaw) {
		links = append(links, schedulerLink(h))
	}
	return links
}

// patchAndFirmware does not blame the firmware for a feature that the build is too old to name.
func patchAndFirmware(h *audit.Host, flaw cpu.Flaw) []audit.Link {
	patch, features := patchLink(h, flaw), h.HardwareFeatures
	if features == nil {
		features = h.Features
	}
	switch name := audit.FeatureName(flaw); {
	case audit.Offers(features, flaw):
		return []audit.Link{audit.Holds(audit.Firmware, "the CPU offers "+name), patch}
	case flaw == cpu.MDS && h.Processor.GenerationID == "nehalem":
		return []audit.Link{audit.Broken(audit.Firmware, "Intel made no microcode with "+name+" for this CPU", replaceHost), patch}
	case patch.Status == audit.Exposed:
		return []audit.Link{patch}
	case features == nil:
		return []audit.Link{audit.Unseen(audit.Firmware, "the CPU's features are not in the inputs", collectESXi), patch}
	case h.HardwareFeatures == nil && h.Cluster != nil && h.Cluster.EVCMode != "":
		return []audit.Link{audit.Broken(audit.Firmware, name+" is missing, or hidden by EVC", audit.UpdateFirmware), patch}
	default:
		return []audit.Link{audit.Broken(audit.Firmware, "the CPU does not offer "+name, audit.UpdateFirmware), patch}
	}
}

func schedulerLink(h *audit.Host) audit.Link {
	const shares = "two VMs can share a core"
	switch {
	case h.Scheduler.Isolates():
		return audit.Holds(audit.Scheduler, "the "+string(h.Scheduler)+" scheduler keeps VMs from sharing a core")
	case audit.IsFalse(h.SMTActive):
		return audit.Holds(audit.Scheduler, "one thread runs on each core")
	case !h.Scheduler.Known() && h.Configured.Isolates():
		return audit.Unseen(audit.Scheduler, string(h.Configured)+" is configured, but whether it is running was not seen", collectESXi)
	case !h.Scheduler.Known():
		return audit.Unseen(audit.Scheduler, "the running scheduler was not seen", collectESXi)
	case h.Configured.Isolates():
		return audit.Broken(audit.Scheduler, shares+" until a reboot starts "+string(h.Configured), rebootHost)
	case h.Processor.Has(cpu.L1TF) == cpu.Immune:
		return audit.Broken(audit.Scheduler, shares+" under the default scheduler", forceScheduler)
	}
	return audit.Broken(audit.Scheduler, shares+" under the default scheduler", isolateVMs)
}

// retbleedLinks leaves a shared core in doubt where the vendors differ on it: on Zen 1, which has no
// STIBP to keep a core's threads apart.
func retbleedLinks(h *audit.Host) []audit.Link {
	links := patchAndFirmware(h, cpu.Retbleed)
	if !h.CrossesThreads(cpu.Retbleed) {
		return links
	}
	l := schedulerLink(h)
	if l.Status == audit.Exposed {
		l.Status = audit.Unknown
		l.Evidence += ". VMware holds that its patch is enough (VMSA-2022-0020), but Linux and Xen want SMT off on this CPU"
	}
	return append(links, l)
}

// HostReasons implements audit.Rules.
func (Rules) HostReasons(h *audit.Host) result.Notes {
	release := vsphererules.Release(h.Version)
	reasons := h.SupportReasons(fmt.Sprintf("ESXi %d.%d", release/10, release%10))
	if value := h.Options[vsphererules.OptionSuppressWarning]; value != "" && value != "0" {
		reasons.Addf(codes.WarningSuppressed, "%s hides the hyper-threading warning, and mitigates nothing", vsphererules.OptionSuppressWarning)
	}
	if h.Scheduler == estate.Default && h.Configured == estate.Default && h.Options[vsphererules.OptionMitigation] == "true" {
		reasons.Addf(codes.SettingIgnored, "%s does nothing on a CPU that is immune to L1TF: there it takes %s",
			vsphererules.OptionMitigation, vsphererules.OptionForce)
	}
	for _, flaw := range []cpu.Flaw{cpu.SpectreV2, cpu.SSB, cpu.MDS} {
		if audit.Offers(h.Features, flaw) && audit.Weakest(patchAndFirmware(h, flaw)).Status == audit.Exposed {
			reasons.Addf(codes.SourcesDisagree, "it offers %s, which %s should not have", audit.FeatureName(flaw), esxiName(h))
		}
	}
	return reasons
}

func esxiName(h *audit.Host) string {
	if h.Build == 0 {
		return strings.TrimSpace("ESXi " + h.Version)
	}
	return fmt.Sprintf("ESXi %s build %d", h.Version, h.Build)
}
