// Package audit finds each system's exposure to each CPU flaw, through every layer beneath it.
//
// A platform's rules and an operating system's (rules.go) each turn what was seen into links.
// host.go, vm.go and machine.go join the links into chains, and finding.go judges a chain. What was not
// seen is a link too, with the status unknown.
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

type auditor struct {
	*Result
	Knowledge
	Options
	index    *estate.Index
	findings findings
	fixes    fixList
}

// Options narrow an audit, and say what matters to its user.
type Options struct {
	Scope Scope
	// HostsOnly leaves out the VMs, which take most of the time. What they need of their hosts still counts.
	HostsOnly bool
	// Catalog is the built-in one if nil. Only, unless empty, lists the flaws of it to audit.
	Catalog *cpu.Catalog
	Only    []cpu.Flaw
	// Trust gives the trust of clusters, and of hosts outside any, by ID.
	Trust   map[string]Trust
	Waivers []Waiver
	// Now is when the audit is made. The zero time is before every expiry.
	Now time.Time
}

// Run audits an estate and machines' own reports, either of which may be empty. A report that is
// one of the estate's VMs or hosts joins it.
func Run(e *estate.Estate, reports []estate.Machine, k Knowledge, o Options) (*Result, error) {
	a := newAuditor(e, k, o)
	hostIn, vmIn, err := o.Scope.resolve(e, &a.Warnings)
	if err != nil {
		return nil, err
	}
	a.Systems = make([]System, 0, len(e.Hosts)+len(e.VMs)+len(reports))
	pastes, reports := a.joinHosts(e.Hosts, slices.Concat(e.Guests, reports))
	guests, alone := a.join(e.VMs, reports)

	placed := map[string][]*estate.VM{}
	for i := range e.VMs {
		placed[e.VMs[i].HostID] = append(placed[e.VMs[i].HostID], &e.VMs[i])
	}
	hosts := map[string]*Host{}
	for i := range e.Hosts {
		id := e.Hosts[i].ID
		hosts[id] = a.prepare(&e.Hosts[i], placed[id], pastes[id])
		if hostIn(id) {
			a.addHost(hosts[id], pastes[id])
		}
	}
	missing := a.missingHost(e)
	for i := range e.VMs {
		vm := &e.VMs[i]
		h, clusterID := missing, vm.ClusterID
		if found := hosts[vm.HostID]; found != nil {
			h, clusterID = found, found.ClusterID
		}
		if !o.HostsOnly && vmIn(vm) {
			a.addVM(vm, h, a.index.Clusters[clusterID], guests[vm.ID])
		}
	}
	if o.Scope.everything() {
		a.addMachines(alone)
	}
	a.finish(e)
	return a.Result, nil
}

func newAuditor(e *estate.Estate, k Knowledge, o Options) *auditor {
	if o.Catalog == nil {
		o.Catalog = cpu.Builtin()
	}
	a := &auditor{
		Result:    &Result{Header: result.NewHeader("audit"), Status: Unaffected, CPUTable: o.Catalog.About(), narrowed: !o.Scope.everything()},
		Knowledge: k, Options: o, index: e.Index(), fixes: fixList{},
	}
	a.Generated = slices.ContainsFunc(e.Sources, func(s estate.Source) bool { return s.Generated })
	for i := range o.Catalog.Flaws {
		if flaw := &o.Catalog.Flaws[i]; len(o.Only) == 0 || slices.Contains(o.Only, flaw.ID) {
			a.Flaws = append(a.Flaws, flaw)
		}
	}
	if !o.Now.IsZero() && o.Now.After(o.Catalog.Date.AddDate(1, 0, 0)) {
		a.Warnings.Addf(codes.CatalogOld, "The catalogue of flaws dates from %s, over a year ago, so newer flaws are missing from this "+
			"audit. Upgrade headroom, or give a newer catalogue with --catalog.", a.CPUTable.Date)
	}
	a.takeWaivers()
	return a
}

func (a *auditor) finish(e *estate.Estate) {
	if len(a.Systems) == 0 {
		a.Status = Unknown
	}
	seen := func(t time.Time) {
		if !t.IsZero() && (a.EvidenceDate == nil || t.Before(*a.EvidenceDate)) {
			a.EvidenceDate = &t
		}
	}
	for _, source := range e.Sources {
		seen(source.CollectedAt)
	}
	for i := range a.Systems {
		a.Status = worse(a.Status, a.Systems[i].Status)
		if report := a.Systems[i].Report; report != nil {
			seen(report.CollectedAt)
		}
	}
	a.Fixes, a.Gaps = a.fixes.ordered(a.Flaws)
	a.Script = a.script(a.Systems)
}

// start adds a system, which record then fills in. h is the system itself or its host, or nil.
func (a *auditor) start(ref estate.Ref, kind Kind, cluster *estate.Cluster, h *Host) *subject {
	a.Systems = append(a.Systems, System{
		Ref: ref, Kind: kind, Scheduler: estate.UnknownScheduler, Status: Unaffected, unwaived: Unaffected,
		Findings: make([]*Finding, 0, len(a.Flaws)),
	})
	s := &subject{System: &a.Systems[len(a.Systems)-1]}
	if h != nil && h.Host != nil {
		s.CPU, s.Generation = result.OrNull(h.CPU.Brand), result.OrNull(h.Processor.Generation)
		s.Scheduler, s.hostID, s.group = cmp.Or(h.Scheduler, s.Scheduler), h.ID, h.ID
	}
	if cluster != nil {
		s.Cluster, s.group = new(a.index.ClusterRef(cluster.ID)), cluster.ID
	}
	s.trust = a.Trust[s.group].weight()
	return s
}

// subject is a system while its findings are recorded.
type subject struct {
	*System
	// group is the ID of its cluster, or of its host outside any.
	hostID, group string
	trust         float64
}

// record judges a chain. The fixes of its last own links are for this system; the rest are its host's.
func (a *auditor) record(s *subject, flaw *cpu.Entry, chain []Link, own int, aside string) {
	var waiver *Waiver
	if len(a.Result.Waivers) > 0 && Weakest(chain).Status.Open() {
		waiver = a.waiverFor(s, flaw.ID)
	}
	f := a.findings.of(flaw, chain, aside, waiver)
	s.Findings = append(s.Findings, f)
	s.Status = worse(s.Status, f.Status)
	if f.Next == nil {
		return
	}
	s.await(*f.Next)
	if waiver != nil {
		waiver.Findings++
		return
	}
	s.unwaived = worse(s.unwaived, f.Status)
	if f.Next.ForUser() {
		s.Open++
	}
	a.fixes.add(s, flaw, chain, own)
}

func worse(a, b Status) Status { return Statuses[min(a.Rank(), b.Rank())] }
