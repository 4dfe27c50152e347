package assess

import (
	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// Totals counts what was assessed, and what the change costs.
type Totals struct {
	Clusters int `json:"clusters"`
	Hosts    int `json:"hosts"`
	VMsOn    int `json:"vms_on"`
	Cores    int `json:"cores"`
	// VMsHostMissing counts the running VMs whose host the source does not describe.
	VMsHostMissing int `json:"vms_host_missing"`

	// CapacityLost is the share of today's capacity that the policy gives up. HostsLost is the middle
	// of that in hosts.
	CapacityLost *result.Range `json:"capacity_lost"`
	HostsLost    float64       `json:"hosts_lost"`
	// HostsToAdd, CoresToAdd and Price add up each cluster's cheapest option. Price is nil if any of
	// those has none.
	HostsToAdd int      `json:"hosts_to_add"`
	CoresToAdd int      `json:"cores_to_add"`
	Price      *float64 `json:"price"`
	// HostsToAddAlone adds up the clusters' own HostsToAdd: what it takes if nothing else is done.
	HostsToAddAlone int `json:"hosts_to_add_alone"`
}

func (t *Totals) add(other Totals) {
	t.Clusters += other.Clusters
	t.Hosts += other.Hosts
	t.VMsOn += other.VMsOn
	t.Cores += other.Cores
	t.VMsHostMissing += other.VMsHostMissing
	t.HostsLost += other.HostsLost
}

// total works out the cost, once every part is in.
func (r *Result) total() {
	t := &r.Totals
	t.CapacityLost = lost(r.now, r.after)
	var price float64
	priced, unpriced := r.Assumptions.Prices != nil, false
	for _, c := range r.Clusters {
		if c.HostsToAdd != nil {
			t.HostsToAddAlone += *c.HostsToAdd
		}
		if len(c.Options) == 0 {
			continue
		}
		cheapest := c.Options[0]
		t.HostsToAdd, t.CoresToAdd = t.HostsToAdd+cheapest.HostsAdded, t.CoresToAdd+cheapest.CoresAdded
		if cheapest.Price != nil {
			price, priced = price+*cheapest.Price, true
		} else if cheapest.HostsAdded > 0 {
			unpriced = true
		}
	}
	if priced && !unpriced {
		t.Price = &price
	}
	if !r.Assumptions.SeekOptions {
		t.HostsToAdd, t.Price = t.HostsToAddAlone, nil
	}
}

// dates gives those of the inventory and history of the groups that are shown.
func (r *reduction) dates() result.Dates {
	var d result.Dates
	for _, s := range r.estate.Sources {
		d.AddInventory(s.CollectedAt)
	}
	for _, g := range r.read {
		for _, h := range g.hosts {
			if r.Only.Has(g.id()) {
				d.AddHistory(h.record.From, h.record.To)
			}
		}
	}
	return d
}

// warn adds what a reader must know about the whole result.
func (r *Result) warn() {
	count := func(is func(Host) bool) int { return len(hostNames(r.Hosts, is)) }
	if r.Hypothetical {
		r.Warnings.Addf(codes.Hypothetical, "This is a what-if. It describes an estate that does not exist yet, so you cannot make a plan "+
			"from it.")
	}
	if n := count(func(h Host) bool { return h.Reasons.Has(codes.OneReading) }); n > 0 {
		r.Warnings.Addf(codes.OneReading, "The load of %s is one reading, not a peak, so it cannot show that a change is safe. "+
			"Add a week or more of history before you act.", result.Count(n, "host"))
	}
	for _, doubt := range []struct{ code, message string }{
		{codes.HistoryContradicted, "The inventory shows %s busier than at any time in the history, so the history was set aside there. " +
			"Check that it is recent, and of the same hosts."},
		{codes.HistoryStale, "The history of %s is much older than the newest input, so it cannot show that a change is safe."},
		{codes.HistoryIncomplete, "The history of %s does not cover every weekday and hour, so it cannot show that a change is safe."},
	} {
		if n := count(func(h Host) bool { return h.Reasons.Has(doubt.code) }); n > 0 {
			r.Warnings.Addf(doubt.code, doubt.message, result.Count(n, "host"))
		}
	}
	if n := count(func(h Host) bool { return h.Scheduler == estate.UnknownScheduler && h.Target != h.Scheduler }); n > 0 {
		r.Warnings.Addf(codes.UnknownScheduler, "The input does not say which scheduler runs on %s. The forecast assumes one that does not "+
			"isolate VMs.", result.Count(n, "host"))
	}
	if old := r.Dates.Old(r.Assumptions.Now); old != "" {
		r.Warnings.Addf(codes.OldInput, "%s", old)
	}
}
