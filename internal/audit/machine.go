package audit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// Machine is an operating system's report, with what follows from it.
type Machine struct {
	*estate.Machine
	Processor cpu.Processor
	Catalog   *cpu.Catalog
	// Virtual is the report's own word, or else what its contents show.
	Virtual *bool
	// CPUIsReal is false where a hypervisor may have chosen the family and model that were seen.
	CPUIsReal bool
	witness   Witness
}

func (a *auditor) newMachine(report *estate.Machine) *Machine {
	m := &Machine{Machine: report, Processor: a.Catalog.Identify(report.CPU), Catalog: a.Catalog, Virtual: a.Guests.Virtual(report)}
	m.CPUIsReal = IsFalse(m.Virtual)
	m.witness = a.Guests.Read(m)
	return m
}

// IsTrue reports whether b is known to be true.
func IsTrue(b *bool) bool { return b != nil && *b }

// IsFalse reports whether b is known to be false.
func IsFalse(b *bool) bool { return b != nil && !*b }

// ByTable is the catalogue's answer.
func (m *Machine) ByTable(flaw cpu.Flaw) cpu.Answer {
	if m.CPUIsReal {
		return Has(m.Processor, flaw)
	}
	return Has(m.Catalog.InVM(m.CPU), flaw)
}

// An Opinion is what an operating system says of one flaw.
type Opinion struct {
	// Says is whether it holds the CPU to have the flaw. With Immune, its one link has the evidence.
	Says  cpu.Answer
	Links []Link
}

// SaysImmune is the opinion that the CPU does not have the flaw.
func SaysImmune(evidence string) Opinion { return Opinion{cpu.Immune, Immune(evidence)} }

// remark is the opinion's evidence, unless all it shows is that nothing was reported.
func (o Opinion) remark() string {
	if len(o.Links) == 0 || o.Says == cpu.Unknown && Weakest(o.Links).Status == Unknown {
		return ""
	}
	return Weakest(o.Links).Evidence
}

func (o Opinion) disputes(table cpu.Answer) bool {
	return o.Says != cpu.Unknown && table != cpu.Unknown && o.Says != table
}

// Chain weighs the opinion against the catalogue. Either one's word that the flaw is there stands:
// tables go stale, and so do kernels.
func (o Opinion) Chain(table cpu.Answer, p cpu.Processor) []Link {
	switch {
	case o.Says == cpu.Immune && table == cpu.Affected:
		return []Link{Unseen(Guest, o.remark()+", but headroom's catalogue lists this CPU as affected", CheckCPUAdvisory)}
	case o.Says == cpu.Unknown && table != cpu.Affected:
		return inDoubt(o.Links, doubtCure(p))
	}
	return o.Links
}

// foundByModel lists the flaws that an operating system rules out by the CPU's model or features,
// which a hypervisor can hide. The others it rules out only when the CPU declares itself immune.
var foundByModel = []cpu.Flaw{cpu.TAA, cpu.MMIO, cpu.SRBDS, cpu.Retbleed, cpu.GDS, cpu.SRSO, cpu.RFDS, cpu.BHI, cpu.ITS, cpu.TSA, cpu.PBRSB}

// hostDecides lists the flaws by which a neighbour reaches a VM whatever the VM's own system does.
var hostDecides = []cpu.Flaw{cpu.L1TF, cpu.MDS, cpu.TAA, cpu.MMIO, cpu.ITLBMultihit, cpu.VMScape, cpu.PBRSB}

// chainAlone is the chain of a machine whose host, if it has one, is not in the inputs.
func (m *Machine) chainAlone(flaw cpu.Flaw, seen Opinion, table cpu.Answer) []Link {
	chain := seen.Chain(table, m.Processor)
	switch {
	case seen.Says == cpu.Unknown && table == cpu.Immune:
		return immuneByTable(m.Processor)
	case !IsTrue(m.Virtual):
		return chain
	case seen.Says == cpu.Immune && table == cpu.Unknown && slices.Contains(foundByModel, flaw):
		return []Link{HostUnseen(Hypervisor, seen.remark()+", but a VM can be shown an older CPU than it runs on")}
	case Weakest(chain).Status == Protected && slices.Contains(hostDecides, flaw):
		return append(chain, HostUnseen(Hypervisor, Weakest(chain).Evidence+", but only its host can keep other VMs out"))
	}
	return chain
}

// machineRefs names the systems that reports would be if each were audited alone.
func machineRefs(reports []*estate.Machine) []estate.Ref {
	refs, namesakes := make([]estate.Ref, len(reports)), map[string]int{}
	for i, report := range reports {
		name := MachineName(report)
		refs[i] = estate.Ref{ID: "machine/" + name, Name: name}
		if namesakes[name]++; namesakes[name] > 1 {
			refs[i].ID += fmt.Sprintf("/%d", namesakes[name])
		}
	}
	return refs
}

func (a *auditor) addMachines(reports []*estate.Machine) {
	for i, ref := range machineRefs(reports) {
		a.addMachine(ref, a.newMachine(reports[i]))
	}
}

// MachineName is the machine's own name, or else its file's without the extension.
func MachineName(m *estate.Machine) string {
	return cmp.Or(m.Name, strings.TrimSuffix(m.File, path.Ext(m.File)), m.File, "unnamed")
}

func (a *auditor) addMachine(ref estate.Ref, m *Machine) {
	s := a.start(ref, KindMachine, nil, nil)
	s.CPU, s.Generation, s.Report = result.OrNull(m.CPU.Brand), result.OrNull(m.Processor.Generation), m.Machine
	if IsFalse(m.Virtual) && IsFalse(m.SMTActive) {
		s.Scheduler = estate.SMTOff
	}
	var disputed []string
	for _, entry := range a.Flaws {
		flaw := entry.ID
		seen, table := m.witness.Opinion(flaw), m.ByTable(flaw)
		chain := m.chainAlone(flaw, seen, table)
		if seen.disputes(table) {
			disputed = append(disputed, string(flaw))
		}
		a.record(s, entry, chain, len(chain), "")
	}
	if !IsFalse(m.Virtual) && !s.Status.Open() {
		s.Status, s.unwaived, s.Next = Unknown, Unknown, new(NextCollect)
		t := a.fixes.of(CollectHost)
		t.targets, t.Helps = append(t.targets, s), t.Helps+1
	}
	if m.Virtual == nil {
		s.Reasons.Addf(codes.HostUnseen, "this report was made inside the machine; if that is a VM, its host can still expose it")
	} else if *m.Virtual {
		s.Reasons.Addf(codes.HostUnseen, "this report was made inside a VM, whose host can still expose it")
	}
	m.explain(s.System, disputed)
}

// explain adds the reasons that come from the report itself.
func (m *Machine) explain(s *System, disputed []string) {
	if len(disputed) > 0 {
		s.Reasons.Addf(codes.SourcesDisagree, "the operating system and the catalogue (%s) differ on whether this CPU has %s",
			m.Catalog.Date.Format(time.DateOnly), strings.Join(disputed, ", "))
	}
	s.Reasons = slices.Concat(s.Reasons, m.witness.Reasons())
}
