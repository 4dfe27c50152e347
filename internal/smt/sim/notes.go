package sim

import (
	"slices"

	"headroom/internal/codes"
	"headroom/internal/result"
	"headroom/internal/smt"
)

// widestMeasured is the width of the widest VMs in the measurements that the model was fitted to.
const widestMeasured = 8

func (st *study) warnings() (notes result.Notes) {
	h := st.host
	if h.NoSMT {
		notes.Addf(codes.NoSMT, "The processor has one thread per core, so every scheduler behaves alike.")
	}
	if vcpus := totalVCPUs(h.VMs); vcpus < h.Cores {
		notes.Addf(codes.NeverFull, "%s cannot fill %s. The VMs run out of vCPUs before the host runs out of cores, so this result does "+
			"not show how a fuller host would do.", result.Count(vcpus, "vCPU"), result.Count(h.Cores, "core"))
	}
	if st.Workload == Server {
		notes.Addf(codes.Unmeasured, "The model was fitted to desktops (--workload vdi or rdsh). "+
			"No measurement checks the server workload.")
	}
	if !h.Traits.Fitted {
		notes.Addf(codes.Unmeasured, "The model was fitted to ESXi. No measurement checks it on %s.", h.Traits.Name)
	}
	if totalVCPUs(h.VMs) > h.Cores && slices.ContainsFunc(h.VMs, func(vm VM) bool { return vm.VCPUs > widestMeasured }) {
		notes.Addf(codes.Unmeasured, "The model was fitted to VMs of up to %d vCPUs, and may overstate how much larger VMs lose when their "+
			"vCPUs wait for each other.", widestMeasured)
	}
	return notes
}

func (st *study) reasons(s Scheduler) (notes result.Notes) {
	if s.Load == nil || *s.Load > 1 || *s.Stretch > st.Threshold {
		notes.Addf(codes.Overloaded, "At this load, responses would take longer than the threshold allows.")
	}
	if st.host.effective(s.Name).OneThread() && st.host.crowding() > 0 {
		notes.Addf(codes.Overcommitted, "VMs with %d or more vCPUs have more vCPUs than there are cores, so their vCPUs wait "+
			"for each other. A measured host felt this at lighter loads than the simulator does, so CPU ready and stretch may be higher.",
			smt.WideVCPUs)
	}
	if st.Workload == RDSH && st.host.effective(s.Name).PairsThreads() {
		notes.Addf(codes.SharedGuest, "It separates VMs, but not the users of one VM.")
	}
	return notes
}

func (h Host) crowding() float64 {
	wide := slices.DeleteFunc(slices.Clone(h.VMs), func(vm VM) bool { return vm.VCPUs < smt.WideVCPUs })
	return smt.Crowding(float64(totalVCPUs(wide)) / float64(h.Cores))
}

func tooWideReason(wide []VM, cores int) (notes result.Notes) {
	names := make([]string, len(wide))
	for i, vm := range wide {
		names[i] = vm.Name
	}
	notes.Addf(codes.TooWide, "%s cannot run with more than %s, one for each core.",
		result.Some(names), result.Count(cores, "vCPU"))
	return notes
}
