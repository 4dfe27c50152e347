package audit

import (
	"slices"
	"strings"

	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/estate"
)

// vmAudit is one VM while its chains are joined.
type vmAudit struct {
	*estate.VM
	host *Host
	// guest is nil without a report from inside.
	guest *Machine
	// configuration gathers the VM layer's links.
	configuration []Link
	// disputed are the flaws that the guest and the CPU table differ on; missed are those for which the
	// guest lacks a feature that the VM is said to have.
	disputed, missed []string
}

// addVM audits a VM. report may be nil.
func (a *auditor) addVM(vm *estate.VM, h *Host, cluster *estate.Cluster, report *estate.Machine) {
	s := a.start(vm.Ref(), KindVM, cluster, h)
	s.Report, s.VM = report, vm
	if h.Host != nil {
		s.Host = new(h.Ref())
	}
	v := vmAudit{VM: vm, host: h}
	if report != nil {
		v.guest = a.newMachine(report)
		v.guest.Virtual = new(true)
		if h.Processor.Generation != "" {
			v.guest.Processor, v.guest.CPUIsReal = h.Processor, true
		}
	}
	for _, flaw := range a.Flaws {
		seen := Opinion{Links: v.guestUnseen(flaw)}
		if v.guest != nil {
			seen = v.guest.witness.Opinion(flaw.ID)
		}
		chain, own := v.chain(flaw, seen)
		a.record(s, flaw, chain, own, seen.remark())
	}

	s.Reasons = h.rules.VMReasons(vm, h, v.configuration)
	a.explainVM(s.System, vm, h)
	if v.missed != nil {
		s.Reasons.Addf(codes.SourcesDisagree, "the guest does not see the CPU feature for %s, although the VM has it; its report may be "+
			"older than its last power cycle",
			strings.Join(v.missed, ", "))
	}
	if v.guest != nil {
		v.guest.explain(s.System, v.disputed)
	}
}

// chain joins the host's links, the VM's and the guest's. The fixes of the last own are for this VM.
func (v *vmAudit) chain(entry *cpu.Entry, seen Opinion) (chain []Link, own int) {
	h, flaw := v.host, entry.ID
	below, answer := h.Chains[flaw], Has(h.Processor, flaw)
	if v.guest == nil && answer == cpu.Immune || len(below) == 1 && below[0].Settles {
		return below, 0
	}
	if v.guest != nil {
		answer = v.guest.ByTable(flaw)
		if seen.disputes(answer) {
			v.disputed = append(v.disputed, string(flaw))
		}
		// The host's CPU settles it. The CPU that a guest is shown does not outweigh the guest's own word.
		if answer == cpu.Immune && (v.guest.CPUIsReal || seen.Says != cpu.Affected) {
			return immuneByTable(v.guest.Processor), 0
		}
	}

	links := h.rules.VMLinks(v.VM, h, flaw)
	if answer != cpu.Affected {
		links = inDoubt(links, doubtCure(h.Processor))
	}
	v.configuration = append(v.configuration, links...)
	// On a flaw that only the host can close, a guest speaks of its own VMs, or of microcode that it cannot see well.
	hostSilent := h.Host == nil || entry.ByMicrocode() && Weakest(below).Status.Open()
	if entry.NeedsGuest() || seen.Says == cpu.Affected && hostSilent {
		links = v.withGuest(flaw, links, seen.Chain(answer, h.Processor))
	}
	if h.Host == nil {
		return slices.Concat(below, links), len(below) + len(links)
	}
	if len(links) == 0 {
		return below, 0
	}
	return slices.Concat(below, links), len(links)
}

// withGuest adds the guest's links to the VM's own.
func (v *vmAudit) withGuest(flaw cpu.Flaw, own, guest []Link) []Link {
	h, inside := v.host, guest
	if v.guest != nil {
		inside = guestLinks(guest, slices.Concat(h.Chains[flaw], own))
	}
	if h.Host != nil {
		own, inside = h.rules.AskGuest(own, inside, v.guest, h, flaw)
		if v.guest != nil {
			v.configuration = append(v.configuration, own...)
		}
	}
	// TAA and MMIO can need newer microcode than the feature shows, so there the guest may be right.
	if flaw != cpu.TAA && flaw != cpu.MMIO && len(own) > 0 && len(inside) > 0 &&
		Weakest(own).Status == Protected && Weakest(inside).Fix == UpdateFirmware {
		v.missed = append(v.missed, string(flaw))
		inside = blameVM(inside)
	}
	if len(own) == 0 {
		return inside
	}
	return append(own, inside...)
}

var reportAgain = &Action{ID: "report-again", Step: StepColdBoot,
	Text: "Collect the guest's report again. If it still does not see the feature, power the VM off and on"}

// blameVM corrects a guest that blames the firmware for a feature which the firmware is seen to have.
func blameVM(inside []Link) []Link {
	for i, l := range inside {
		if l.Fix == UpdateFirmware {
			inside[i].Layer, inside[i].Fix = VM, reportAgain
		}
	}
	return inside
}

// The guest's links where there is no report. VMs share them, so nothing may write to them.
var (
	noReport  = []Link{Unseen(Guest, "there is no report from inside the guest", CollectGuest)}
	noLogin   = []Link{Unseen(Guest, "it is the platform's own agent VM, which gives no report from inside", SealedVM)}
	noWitness = []Link{Unseen(Guest, "no operating system reports whether it is protected from this flaw", AskVendor)}
)

func (v *vmAudit) guestUnseen(flaw *cpu.Entry) []Link {
	switch {
	case !flaw.NeedsGuest():
		return nil
	case flaw.LinuxFile == "":
		return noWitness
	case v.Agent:
		return noLogin
	}
	return noReport
}

// guestLinks fits a guest's own chain on top of the links below it, which know better than the
// guest does what lies beneath it.
func guestLinks(chain, below []Link) (links []Link) {
	for _, l := range chain {
		switch {
		case l.Beneath:
			l = Holds(Guest, l.Evidence)
		case l.Status == Unaffected:
			// The host's CPU is not known, and a guest sees only what it is shown.
			continue
		case l.Layer == Firmware && lacksMitigation(below):
			// A guest blames missing microcode for whatever hides a feature from it.
			continue
		}
		links = append(links, l)
	}
	return links
}

func (a *auditor) explainVM(s *System, vm *estate.VM, h *Host) {
	if !vm.On {
		s.Reasons.Addf(codes.PoweredOff, "it is powered off, and is judged as if it were started on its present host")
	}
	if h.Host == nil {
		s.Reasons.Addf(codes.HostMissing, "its host is not in the inputs")
	}
	if s.Report == nil {
		s.Reasons = append(s.Reasons, a.Guests.Unreported(s)...)
	}
}
