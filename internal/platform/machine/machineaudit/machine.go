// Package machineaudit judges what Linux and Windows report of their own mitigations. It is pure.
package machineaudit

import (
	"cmp"
	"regexp"

	"headroom/internal/audit"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// Rules implements audit.GuestRules.
type Rules struct{}

// Audit audits machines by their own reports alone.
func Audit(reports ...estate.Machine) *audit.Result {
	r, _ := audit.Run(&estate.Estate{}, reports, audit.Knowledge{Guests: Rules{}}, audit.Options{}) // only an option can be wrong
	return r
}

// machine is a report, with Windows' state decoded.
type machine struct {
	*audit.Machine
	settings settings
}

var (
	virtualHardware  = regexp.MustCompile(`(?i)vmware|virtual|qemu|kvm|\bxen\b|hvm domu|google|amazon ec2|openstack|\bahv\b|parallels|bochs|ovirt|red hat|cloud`)
	physicalHardware = regexp.MustCompile(`(?i)^(dell|hpe?\b|hewlett|lenovo|supermicro|cisco|fujitsu|asus|acer|gigabyte|micro-star|microsoft corporation surface)`)
)

// Virtual goes by the report's own word, then by its hardware's name, then by its kernel's wordings.
func (Rules) Virtual(report *estate.Machine) *bool {
	switch {
	case audit.IsFalse(report.Virtual) && audit.IsTrue(kernelSeesHypervisor(report.Vulnerabilities)):
		return new(true) // the flag that shows a hypervisor was lost from a paste
	case report.Virtual != nil:
		return report.Virtual
	case virtualHardware.MatchString(report.Hardware):
		return new(true)
	case physicalHardware.MatchString(report.Hardware):
		return new(false)
	case report.OS == estate.Linux:
		return kernelSeesHypervisor(report.Vulnerabilities)
	}
	return nil
}

// Read implements audit.GuestRules.
func (Rules) Read(m *audit.Machine) audit.Witness { return read(m) }

func read(report *audit.Machine) *machine {
	m := &machine{Machine: report}
	if m.Windows != nil {
		m.settings = windowsSettings(m.Windows, m.Processor.Vendor)
	}
	return m
}

func (m *machine) ownWord(flaw cpu.Flaw) audit.Opinion {
	switch {
	case m.OS == estate.Linux:
		return m.linuxOpinion(flaw)
	case m.Windows != nil:
		return m.windowsOpinion(flaw)
	}
	silent := cmp.Or(m.Release, m.OS, "this system") + " does not report its mitigations"
	return audit.Opinion{Links: []audit.Link{audit.Unseen(audit.Guest, silent, audit.AskVendor)}}
}

func (m *machine) Reasons() result.Notes {
	if m.Windows != nil {
		return m.windowsReasons()
	}
	return m.linuxReasons()
}

const (
	noPCID = "the Meltdown mitigation runs without PCID, which makes every system call slower. On a VM, raise its hardware version " +
		"and EVC mode"
	needlessFix = "the Meltdown mitigation is on and costs time, although the CPU does not have the flaw. A hypervisor may be hiding the " +
		"real CPU from this system"
)

// suitsRetpoline is false where retpolines would not be enough, or hardware does the job cheaply:
// on Intel's processors from Skylake on.
func (m *machine) suitsRetpoline() bool {
	return m.Processor.Vendor == cpu.AMD || m.Processor.Has(cpu.Retbleed) == cpu.Immune && m.Processor.Has(cpu.BHI) == cpu.Immune
}
