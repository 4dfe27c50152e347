package rvtools

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// warn says what the export left doubtful.
func (b *builder) warn() {
	var homeless int
	var unsized []string
	missing := map[string]bool{}
	for _, vm := range b.estate.VMs {
		if vm.On && vm.VCPUs == 0 {
			unsized = append(unsized, vm.Name)
		}
		if vm.On && vm.HostID == "" {
			homeless++
			missing[cmp.Or(vm.HostName, "(none)")] = true
		}
	}
	if homeless > 0 {
		b.warnings.Addf(codes.HostMissing, "%s: the host of %s is missing from %s, as happens when names are anonymised: %s",
			b.path, result.Count(homeless, "running VM"), b.hostSheet, result.Some(slices.Sorted(maps.Keys(missing))))
	}
	if len(unsized) > 0 {
		b.warnings.Addf(codes.CPUsMissing, "%s: the CPUs of %s are blank, so a VM with too many vCPUs for its host may go unnoticed: %s",
			b.path, result.Count(len(unsized), "running VM"), result.Some(unsized))
	}
	b.warnOfAlikeClusters()
	b.warnOfBlanks()
	b.checkHostCounts()
	var oneThread []string
	for _, h := range b.estate.Hosts {
		if h.Scheduler == estate.SCAv1 {
			oneThread = append(oneThread, h.Name)
		}
	}
	if len(oneThread) > 0 {
		b.warnings.Addf(codes.SCAv1Assumed, "%s: hyper-threading is available but not active on %s, which headroom shows as SCAv1. It may "+
			"be turned off instead, which also isolates VMs: %s",
			b.path, result.Count(len(oneThread), "host"), result.Some(oneThread))
	}
	if len(b.repeated) > 0 {
		b.warnings.Addf(codes.RowRepeated, "%s: left out %s with the name and ID of an earlier one: %s",
			b.path, result.Count(len(b.repeated), "row"), result.Some(b.repeated))
	}
}

// warnOfAlikeClusters catches a cluster that editing has split in two. vCenter allows such names,
// so they are not joined.
func (b *builder) warnOfAlikeClusters() {
	first := map[clusterKey]string{}
	for _, c := range b.estate.Clusters {
		key := clusterKey{c.SourceID, c.Datacenter, strings.TrimRight(strings.ToLower(norm.NFKC.String(c.Name)), ".")}
		if first[key] = cmp.Or(first[key], c.Name); first[key] != c.Name {
			b.warnings.Addf(codes.ClusterAlike, "%s: %q and %q were read as two clusters: if they are one, spell them alike",
				b.path, first[key], c.Name)
		}
	}
}

// warnOfBlanks names the facts that the export should give and does not.
func (b *builder) warnOfBlanks() {
	var blanks []string
	list := func(name string, unread []string) {
		for _, what := range unread {
			if what != vCPUCount && what != "cluster" && what != "identity" { // which have warnings of their own
				blanks = append(blanks, "the "+what+" of "+name)
			}
		}
	}
	for _, c := range b.estate.Clusters {
		list(c.Name, c.Unread)
	}
	for i := range b.estate.Hosts {
		list(b.estate.Hosts[i].Name, b.estate.Hosts[i].Unread)
	}
	for i := range b.estate.VMs {
		list(b.estate.VMs[i].Name, b.estate.VMs[i].Unread)
	}
	if len(blanks) > 0 {
		b.warnings.Addf(codes.CellBlank, "%s: blank cells, missing rows or contradictions leave %s unknown. Export again, and use the file unedited: %s",
			b.path, result.Count(len(blanks), "fact"), result.Some(blanks))
	}
	if len(b.twins) > 0 {
		b.warnings.Addf(codes.HostTwice, "%s: %s has different rows for one host name in one cluster, and each was counted. "+
			"If exports were pasted together, give each as a file of its own: %s", b.path, b.hostSheet, result.Some(b.twins))
	}
}

// checkHostCounts catches a cluster that has lost rows of vHost, or has gained another cluster's.
func (b *builder) checkHostCounts() {
	var wrong []string
	hostsIn := b.estate.Index().HostsIn
	for i := range b.estate.Clusters {
		c := &b.estate.Clusters[i]
		if counted, known := b.hostCounts[c.ID]; known && counted != int64(len(hostsIn[c.ID])) {
			wrong = append(wrong, fmt.Sprintf("%s (%d in vCluster, %d in vHost)", c.Name, counted, len(hostsIn[c.ID])))
			c.Unread = append(c.Unread, "full list of hosts")
		}
	}
	if len(wrong) > 0 {
		b.warnings.Addf(codes.HostCount, "%s: vCluster and vHost disagree on how many hosts a cluster has. "+
			"Use the export as RVTools wrote it, with every row: %s", b.path, result.Some(wrong))
	}
}
