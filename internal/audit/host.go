package audit

import (
	"cmp"
	"slices"
	"time"

	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// Host is a host with all that its VMs inherit. Host is nil for one that the inputs lack.
type Host struct {
	*estate.Host
	// Cluster is nil on a standalone host. Peers are the hosts with the same ClusterID.
	Cluster *estate.Cluster
	Peers   []*estate.Host
	// VMs are all that are registered on it, whether they run or not.
	VMs       []*estate.VM
	Processor cpu.Processor
	// Revision is that of the running microcode, from whichever source showed it, or 0.
	Revision uint32
	Catalog  *cpu.Catalog
	// Chains has the host's links for each flaw. It is complete once HostLinks has been through them all.
	Chains map[cpu.Flaw][]Link
	rules  Rules
	now    time.Time
}

// Has takes the first two Spectres as given, since every processor that runs VMs has them.
func Has(p cpu.Processor, flaw cpu.Flaw) cpu.Answer {
	if p.Generation == "" && (flaw == cpu.SpectreV1 || flaw == cpu.SpectreV2) {
		return cpu.Affected
	}
	return p.Has(flaw)
}

// CrossesThreads reports whether the flaw leaks between two VMs on one core of this host.
func (h *Host) CrossesThreads(flaw cpu.Flaw) bool {
	return h.Processor.LeaksAcrossThreads(h.Catalog.Entry(flaw))
}

// NeedsUpdate reports whether the host's firmware or hypervisor is seen to lack the flaw's mitigation.
func (h *Host) NeedsUpdate(flaw cpu.Flaw) bool { return lacksMitigation(h.Chains[flaw]) }

// lacksMitigation reports whether a layer other than the scheduler is seen to be exposed.
func lacksMitigation(chain []Link) bool {
	return slices.ContainsFunc(chain, func(l Link) bool { return l.Status == Exposed && l.Layer != Scheduler })
}

// ByCatalog gives the firmware and hypervisor links of a flaw for which a product's vendor names no
// build or setting. collect is the way to see the host's microcode revision.
func (h *Host) ByCatalog(flaw cpu.Flaw, product string, collect *Action) []Link {
	entry := h.Catalog.Entry(flaw)
	links := MicrocodeLinks(entry, h.Processor, h.Revision, collect)
	if entry.ByMicrocode() {
		return links
	}
	return append(links, Unseen(Hypervisor, "headroom knows of no "+product+" build or setting for this flaw", AskVendor))
}

// SupportReasons says so if a release, named as in the catalogue, is past its end of support.
func (h *Host) SupportReasons(release string) (reasons result.Notes) {
	if ends, ok := h.Catalog.SupportEnds(release); ok && h.now.After(ends.AddDate(0, 0, 1)) {
		reasons.Addf(codes.OutOfSupport, "general support for %s ended on %s, so new flaws get no fix without an upgrade or an extended contract",
			release, ends.Format(time.DateOnly))
	}
	return reasons
}

func immuneByTable(p cpu.Processor) []Link {
	return Immune(cmp.Or(p.Generation, "this CPU") + " does not have this flaw")
}

// prepare judges a host. paste may be nil.
func (a *auditor) prepare(from *estate.Host, vms []*estate.VM, paste *estate.Machine) *Host {
	h := &Host{
		Host: from, Cluster: a.index.Clusters[from.ClusterID], Peers: a.index.HostsIn[from.ClusterID], VMs: vms,
		Processor: a.Catalog.Identify(from.CPU), Revision: from.Microcode, Catalog: a.Catalog,
		Chains: make(map[cpu.Flaw][]Link, len(a.Flaws)), rules: a.rulesOf(from.Platform), now: a.Now,
	}
	if from.Report != nil {
		h.Processor = h.Processor.With(a.ownWord(from.Report, h.Processor))
	}
	for _, report := range []*estate.Machine{from.Report, paste} {
		if h.Revision == 0 && report != nil {
			h.Revision = report.Microcode
		}
	}
	for _, flaw := range a.Flaws {
		h.Chains[flaw.ID] = h.chain(flaw.ID)
	}
	return h
}

// ownWord lists the flaws on which a host's own system corrects the catalogue. Its word that the CPU has
// a flaw always stands. Its word to the contrary only settles a doubt, and only on a physical machine.
func (a *auditor) ownWord(report *estate.Machine, p cpu.Processor) map[cpu.Flaw]cpu.Answer {
	m, better := a.newMachine(report), map[cpu.Flaw]cpu.Answer{}
	for _, flaw := range a.Flaws {
		says, listed := m.witness.Opinion(flaw.ID).Says, Has(p, flaw.ID)
		if says == cpu.Affected && listed != cpu.Affected || says == cpu.Immune && listed == cpu.Unknown && m.CPUIsReal {
			better[flaw.ID] = says
		}
	}
	return better
}

func (h *Host) chain(flaw cpu.Flaw) []Link {
	answer := Has(h.Processor, flaw)
	if answer == cpu.Immune {
		return immuneByTable(h.Processor)
	}
	chain := h.rules.HostLinks(h, flaw)
	if h.Disconnected {
		chain = append(chain, Unseen(Hypervisor, "the host is disconnected, so what is known of it may be stale", reconnectHost))
	}
	if answer == cpu.Unknown {
		cure := doubtCure(h.Processor)
		return append([]Link{Unseen(Firmware, "the catalogue does not say whether this CPU has the flaw", cure)}, inDoubt(chain, cure)...)
	}
	return chain
}

// missingHost stands in for any host that the inputs name but do not describe.
func (a *auditor) missingHost(e *estate.Estate) *Host {
	h := &Host{rules: a.rulesBehind(e.Sources), Catalog: a.Catalog, Chains: map[cpu.Flaw][]Link{}}
	for _, flaw := range a.Flaws {
		h.Chains[flaw.ID] = []Link{Unseen(Hypervisor, "the VM's host is not in the inputs", CollectHost)}
	}
	return h
}

func (a *auditor) addHost(h *Host, paste *estate.Machine) {
	s := a.start(h.Ref(), KindHost, h.Cluster, h)
	s.Report, s.chains = paste, h.Chains
	for _, flaw := range a.Flaws {
		a.record(s, flaw, h.Chains[flaw.ID], len(h.Chains[flaw.ID]), "")
	}
	s.Reasons = h.rules.HostReasons(h)
	if h.Scheduler != h.Configured && h.Scheduler.Known() && h.Configured.Known() {
		s.Reasons.Addf(codes.RebootPending, "it runs the %s scheduler, and will run %s after its next boot", h.Scheduler, h.Configured)
	}
}
