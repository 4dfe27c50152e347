package sim

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"headroom/internal/assess"
	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/hypervisor"
	"headroom/internal/result"
)

// FromEstate describes the host that has this name or id, with its running VMs at its peak. The
// assumptions are those that assess would make.
func FromEstate(ctx context.Context, e *estate.Estate, history estate.History, assumed assess.Options, name string) (Host, error) {
	h, err := findHost(e, name)
	if err != nil {
		return Host{}, err
	}
	rules := assumed.Rules.For(h.Platform)
	if !rules.Traits().Known() {
		return Host{}, fmt.Errorf("the platform of %s is %q, which this headroom does not know", h.Name, h.Platform)
	}
	if h.Cores == 0 {
		return Host{}, fmt.Errorf("the input does not say how many cores %s has: add its inventory", h.Name)
	}
	alone := &estate.Estate{Sources: e.Sources, Hosts: []estate.Host{*h}}
	for _, vm := range e.VMs {
		if vm.On && vm.HostID == h.ID {
			alone.VMs = append(alone.VMs, vm)
		}
	}
	// Other policies would add the formula's allowance for crowding, which is simulated here.
	o := assess.Defaults(assumed.Rules)
	o.Policy, o.Percentile = assess.Unmitigated, assumed.Percentile
	assessed, err := assess.Run(ctx, alone, history, o)
	if err != nil {
		return Host{}, err
	}

	host := Host{Ref: new(h.Ref()), Platform: h.Platform, Traits: rules.Traits(), Cores: h.Cores, NoSMT: h.SMTAvailable != nil && !*h.SMTAvailable}
	for _, vm := range alone.VMs {
		host.add(rules, h, &vm, assessed.Mid.VMWorkMHz[vm.ID])
	}
	slices.SortFunc(host.VMs, func(a, b VM) int { return strings.Compare(a.ID, b.ID) })
	if err := host.Check(); err != nil {
		return Host{}, fmt.Errorf("%s: %w", h.Name, err)
	}
	host.explain(assessed.Hosts[0])
	host.GuestCost = assumed.For(h).GuestCost
	assumed.Only = estate.Selection{h.ID: true, h.ClusterID: true}
	if assessed, err = assess.Run(ctx, e, history, assumed); err != nil {
		return Host{}, err
	}
	host.noteForecasts(assessed.Hosts[0])
	return host, nil
}

// noteForecasts keeps the load that assess gives the host under each scheduler that it has a figure for.
func (host *Host) noteForecasts(assessed assess.Host) {
	host.Assessed = map[estate.Scheduler]*result.Range{}
	if !assessed.Scheduler.Isolates() {
		host.Assessed[host.schedulers()[0]] = assessed.LoadNow
	}
	for _, f := range assessed.Policies {
		// A host that needs no change keeps the scheduler that it has, whatever the policy.
		if s := host.Traits.Schedulers[f.Policy]; s == assessed.Scheduler || f.Verdict != assess.Done && f.Verdict != assess.Unneeded {
			host.Assessed[s] = f.LoadAfter
		}
	}
}

func (host *Host) add(rules hypervisor.Rules, h *estate.Host, from *estate.VM, workMHz float64) {
	vm := VM{Ref: from.Ref(), VCPUs: max(from.VCPUs, 1), NoSMT: from.NoSMT}
	if from.VCPUs < 1 {
		host.Doubts.Addf(codes.NoData, "The input gives no vCPUs for %s. It is simulated with one.", vm.Name)
	}
	if vm.VCPUs > h.Cores && !rules.CannotRun(h, estate.Core, from) {
		vm.NoSMT = false // newer builds pair the vCPUs of such a VM without telling it
	}
	if workMHz > 0 {
		vm.PeakCores = workMHz / h.MHz
	}
	host.VMs = append(host.VMs, vm)
}

// explain passes on what limits the worth of the host's measured peak.
func (host *Host) explain(assessed assess.Host) {
	// Below this, users are so few and far between that the peak says nothing about the VMs.
	const idleCores = 0.01
	if peakCores(host.VMs) < idleCores {
		for i := range host.VMs {
			host.VMs[i].PeakCores = 0
		}
		host.Doubts.Addf(codes.NoData, "The input shows no CPU load on %s, so its VMs are simulated as equally "+
			"busy. Add its history to see its peak.", assessed.Name)
	}
	for _, note := range assessed.Reasons {
		if note.Code == codes.OneReading || note.Code == codes.Saturated {
			host.Doubts.Addf(note.Code, "%s: %s", assessed.Name, note.Message)
		}
	}
	if assessed.Scheduler.Isolates() && !host.NoSMT {
		host.Doubts.Addf(codes.AlreadyIsolated, "%s already runs with %s. Its capacity is still compared with that under %s.",
			assessed.Name, assessed.Scheduler.Title(), host.schedulers()[0].Title())
	}
}

// findHost takes an id, a name in any letter case, or a name without its domain.
func findHost(e *estate.Estate, name string) (*estate.Host, error) {
	hosts := make([]*estate.Host, len(e.Hosts))
	for i := range e.Hosts {
		hosts[i] = &e.Hosts[i]
	}
	switch found, _ := estate.Match(name, hosts, (*estate.Host).Ref); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fmt.Errorf("%d hosts are called %q: give one of their ids: %s", len(found), name, result.Some(e.Describe(found)))
	}
	names := make([]string, len(e.Hosts))
	for i, h := range e.Hosts {
		names[i] = h.Name
	}
	return nil, fmt.Errorf("no host is called %q: the input has %s", name, cmp.Or(result.Some(names), "none"))
}
