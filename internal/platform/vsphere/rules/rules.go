// Package rules is what the analyses need to know of vSphere. It does no I/O.
package rules

import (
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/hypervisor"
)

// Rules implements hypervisor.Rules.
type Rules struct{ hypervisor.Plain }

var traits = hypervisor.Traits{
	Name: "ESXi", VersionPrefix: "ESXi ", Collect: "headroom collect vcenter VCENTER -o estate.zip",
	Policies: []hypervisor.Policy{hypervisor.SCAv2, hypervisor.SCAv1, hypervisor.SMTOff},
	Schedulers: map[hypervisor.Policy]estate.Scheduler{
		hypervisor.SCAv2: estate.SCAv2, hypervisor.Core: estate.SCAv2, hypervisor.SCAv1: estate.SCAv1,
		hypervisor.SMTOff: estate.SMTOff, hypervisor.Unmitigated: estate.Default,
	},
	Simulated: []estate.Scheduler{estate.Default, estate.SCAv1, estate.SCAv2}, Fitted: true,
	Reading: estate.CPUUsage,
	Keys: []hypervisor.Key{
		{Name: OptionMitigation, Short: "hyperthreadingMitigation", Chooses: true},
		{Name: OptionIntraVM, Short: "hyperthreadingMitigationIntraVM"},
		{Name: OptionForce, Short: "forceHyperthreadingMitigation"},
		{Name: OptionHyperthreading, Short: "hyperthreading"},
		{Name: OptionSuppressWarning, Short: "SuppressHyperthreadWarning", Immediate: true},
	},
	Depots: true, HostStorage: "vSAN",
	Suppressing: "Hiding ESXi's warning protects nothing, and breaks a rule of DISA's hardening guide (STIG).",
}

// Traits implements hypervisor.Rules.
func (Rules) Traits() *hypervisor.Traits { return &traits }

// immune reports whether ESXi ignores its scheduler settings, as it does on any processor that is
// free of L1TF.
func immune(h *estate.Host) bool { return cpu.Identify(h.CPU).Has(cpu.L1TF) == cpu.Immune }

// Immune implements hypervisor.Rules.
func (Rules) Immune(h *estate.Host) (string, bool) {
	if !immune(h) {
		return "", false
	}
	p := cpu.Identify(h.CPU)
	why := p.Generation + " is immune to L1TF, so ESXi ignores the setting. "
	if p.Has(cpu.TAA) != cpu.Immune {
		return why + "TAA still applies while TSX is on: see audit, and --force-scheduler.", true
	}
	return why + "Other flaws remain: see audit.", true
}

// Target implements hypervisor.Rules.
func (r Rules) Target(h *estate.Host, w hypervisor.Wish) hypervisor.Target {
	t := hypervisor.PlainTarget(r, h, w, h.Options[OptionHyperthreading] == "false")
	if !immune(h) {
		if t.Scheduler == estate.SMTOff && Supports(h, estate.SCAv1) > estate.Supported {
			t.Lacks = "the L1TF patch, without which SMT off does not protect it"
		}
		return t
	}
	// On an immune processor, only the force key has any effect, and it brings SCAv2.
	switch {
	case t.Outcome != hypervisor.Changes:
		return t
	case w.Policy == hypervisor.Unmitigated && h.Running() == estate.UnknownScheduler && SupportsForce(h) > estate.Supported:
		return hypervisor.Stays(h, hypervisor.Done) // nothing could have changed its scheduler
	case t.Scheduler != estate.SCAv1 && t.Scheduler != estate.SCAv2:
		return t
	case !w.Force:
		return hypervisor.Stays(h, hypervisor.Unneeded)
	case h.Running() == estate.SCAv2:
		return hypervisor.Stays(h, hypervisor.Done)
	}
	return hypervisor.Target{Scheduler: estate.SCAv2, Support: SupportsForce(h)}
}
