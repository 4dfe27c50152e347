package hypervaudit

import (
	"cmp"
	"fmt"
	"strings"

	"headroom/internal/estate"
	hypervrules "headroom/internal/platform/hyperv/rules"
)

// minrootAdvice is Microsoft's fallback against Spectre v2 where no firmware is to be had: the host's
// own partition on some cores, and every VM in a CPU group on the others.
func minrootAdvice(h *estate.Host) string {
	const lacks = "its firmware has no Spectre v2 microcode"
	if h.Build < hypervrules.Server2016 {
		return lacks + ", and the fallback of minroot and CPU groups needs Server 2016"
	}
	root, guests := splitCores(h)
	if root == 0 {
		return lacks + "; its cores are too few, or not known well enough, to propose a minroot split"
	}
	advice := lacks
	if h.Minroot > 0 && h.Minroot != root {
		advice += fmt.Sprintf(", and its minroot of %d does not leave each NUMA node whole cores for both host and VMs", h.Minroot)
	}
	return fmt.Sprintf("%s. If no such firmware exists, give the host and its VMs separate cores: run 'bcdedit /set hypervisorrootproc "+
		"%d', restart, and bind every VM to a CPU group of logical processors %s (check with 'CpuGroups GetCpuTopology'). That shields "+
		"the host, not one VM from another", advice, root, guests)
}

// splitCores gives the host's partition the first cores of each NUMA node, as minroot does: as many as
// it has already if those are whole cores, and otherwise an eighth of them, and two at least.
func splitCores(h *estate.Host) (rootThreads int, guestThreads string) {
	nodes := cmp.Or(h.NUMANodes, h.Sockets)
	if nodes <= 0 || h.Cores <= 0 || h.Threads < h.Cores || h.Cores%nodes != 0 || h.Threads%h.Cores != 0 || nodes > 64 {
		return 0, ""
	}
	perCore, nodeCores := h.Threads/h.Cores, h.Cores/nodes
	rootCores := max(nodeCores/8, 2)
	if has := h.Minroot / (nodes * perCore); has > 0 && has < nodeCores && h.Minroot%(nodes*perCore) == 0 {
		rootCores = has
	}
	if rootCores >= nodeCores {
		return 0, ""
	}
	ranges := make([]string, nodes)
	for n := range ranges {
		ranges[n] = fmt.Sprintf("%d-%d", (n*nodeCores+rootCores)*perCore, (n+1)*nodeCores*perCore-1)
	}
	return nodes * rootCores * perCore, strings.Join(ranges, ", ")
}
