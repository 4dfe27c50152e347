package rules

import (
	"slices"
	"strings"

	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// MasksCPU implements hypervisor.Rules. A guest with a named CPU model sees that model everywhere,
// and CannotMove checks that the host can provide it.
func (Rules) MasksCPU(_ *estate.Cluster, v *estate.VM) bool {
	return v.CPUModel != "" && v.CPUModel != estate.HostCPU
}

// CannotMove implements hypervisor.Rules.
func (r Rules) CannotMove(v *estate.VM, from, to *estate.Host) result.Note {
	here, there := cpu.Identify(from.CPU), cpu.Identify(to.CPU)
	switch {
	case here.Generation == there.Generation || !r.MasksCPU(nil, v):
		return result.Note{}
	case cpu.OtherVendor(from.CPU, to.CPU):
		return result.Note{Code: codes.CPUFeatures, Message: "the CPU is from another vendor"}
	case !provides(there.Generation, v.CPUModel):
		return result.Note{Code: codes.CPUFeatures, Message: "its CPU model is not one that the host is known to provide"}
	}
	return result.Note{}
}

// lines lists each vendor's server generations, oldest first, with how QEMU's models of them begin.
var lines = [][]struct{ generation, models string }{{
	{"Nehalem or Westmere", "qemu64 kvm64 Conroe Penryn Nehalem Westmere x86-64-v2"}, {"Sandy Bridge", "SandyBridge"},
	{"Ivy Bridge", "IvyBridge"}, {"Haswell", "Haswell x86-64-v3"}, {"Haswell-EX", ""}, {"Broadwell", "Broadwell"},
	{"Skylake", "Skylake x86-64-v4"}, {"Cascade Lake", "Cascadelake"}, {"Ice Lake", "Icelake"},
	{"Sapphire Rapids", "SapphireRapids"}, {"Emerald Rapids", ""}, {"Granite Rapids", "GraniteRapids"},
}, {
	{"Zen 1", "qemu64 kvm64 x86-64-v2 x86-64-v3 EPYC-IBPB EPYC-v"}, {"Zen 2", "EPYC-Rome"}, {"Zen 3", "EPYC-Milan"},
	{"Zen 4", "EPYC-Genoa x86-64-v4"}, {"Zen 5", "EPYC-Turin"},
}}

// provides reports whether a CPU model is of a generation, or of an older one in the same line.
func provides(generation, model string) bool {
	model += "-v" // so that plain EPYC is told from EPYC-Rome
	for _, line := range lines {
		found := false
		for _, step := range line {
			found = found || slices.ContainsFunc(strings.Fields(step.models), func(m string) bool { return strings.HasPrefix(model, m) })
			if step.generation == generation {
				return found
			}
		}
	}
	return false
}
