package assess

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"headroom/internal/assess/demand"
	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/result"
	"headroom/internal/room"
)

// Run assesses an estate. It reads each series of the history once, and keeps none of them.
func Run(ctx context.Context, e *estate.Estate, history estate.History, o Options) (*Result, error) {
	if history == nil {
		history = estate.MemoryHistory(nil)
	}
	r := newReduction(e, history, &o)
	if o.WhatIf != nil {
		if err := r.findMoving(); err != nil {
			return nil, err
		}
	}
	shown := func(g *group) bool { return o.Only.Has(g.id()) }
	if err := r.reduce(ctx, func(g *group) bool { return shown(g) || o.WhatIf != nil }); err != nil {
		return nil, err
	}
	// The options of a cluster depend on the room in all the others, also in those that are not shown.
	if o.SeekOptions && len(r.read) < len(r.groups) && slices.ContainsFunc(r.read, func(g *group) bool { return g.chosen().inTrouble() }) {
		if err := r.reduce(ctx, func(*group) bool { return true }); err != nil {
			return nil, err
		}
	}
	return r.judge(ctx)
}

// judge gives the verdicts on the groups that were read.
func (r *reduction) judge(ctx context.Context) (*Result, error) {
	w, err := r.imagine()
	if err != nil {
		return nil, err
	}
	forecasts := make([]*forecast, len(w.grown))
	if err := each(ctx, w.grown, func(i int, g *group) error {
		forecasts[i] = g.altered(w.edits[g]).chosen()
		return nil
	}); err != nil {
		return nil, err
	}
	parts, err := w.parts(ctx, forecasts)
	if err != nil {
		return nil, err
	}

	out := newResult()
	out.Policy, out.Sources, out.Assumptions = r.Policy, r.estate.Sources, *r.Options
	out.Hypothetical, out.WhatIf, out.Dates = r.WhatIf != nil, r.WhatIf, r.dates()
	for _, part := range parts {
		if part != nil {
			out.absorb(part)
		}
	}
	out.sort()
	out.total()
	out.warn()
	return out, nil
}

// parts gives each group's part of the result, or nil if the group is not shown. The search for
// options takes one cluster after another, so the groups that need none are described meanwhile.
func (w *whatIf) parts(ctx context.Context, forecasts []*forecast) ([]*Result, error) {
	parts := make([]*Result, len(forecasts))
	describe := func(inTrouble bool, options map[string][]Option) error {
		return each(ctx, w.read, func(i int, today *group) error {
			if w.Only.Has(today.id()) && forecasts[i].inTrouble() == inTrouble {
				parts[i] = forecasts[i].part(today, options[today.id()])
			}
			return nil
		})
	}
	var others errgroup.Group
	others.Go(func() error { return describe(false, nil) })
	var options map[string][]Option
	var err error
	if w.SeekOptions {
		options, err = w.seekOptions(ctx, forecasts)
	}
	if err == nil {
		err = describe(true, options)
	}
	return parts, cmp.Or(others.Wait(), err)
}

func newResult() *Result {
	r := &Result{
		Header: result.NewHeader("assess"), High: room.NewBudget(), Mid: room.NewBudget(),
		HighScale: map[string]float64{}, MidScale: map[string]float64{},
	}
	r.High.End, r.Mid.End = "high", "mid"
	return r
}

// part gives the group's part of the result. today is the group without any what-if.
func (f *forecast) part(today *group, options []Option) *Result {
	r := newResult()
	r.VMs, r.Totals = f.vms(f.outlooks), f.totals()
	hosts := make([]hostForecast, len(f.outlooks))
	for i, o := range f.outlooks {
		hosts[i] = f.hostForecast(o)
		r.Hosts = append(r.Hosts, f.describeHost(hosts[i]))
		if o.working() && o.evidence.thin() {
			r.Collect, r.UsagesArePeaks = f.rules.Traits().Collect, r.UsagesArePeaks || o.UsageIsPeak
		}
		if o.record.Trimmed {
			r.Warnings.Addf(codes.OldHistory, "Only the last %d days of %s's history were used.", demand.MostDays, o.Name)
		}
	}
	var others []*forecast
	for _, p := range f.rules.Traits().Policies {
		if f.ChosenOnly {
			break
		}
		other := f.alternative(p)
		others = append(others, other)
		for i, o := range other.outlooks {
			r.Hosts[i].Policies = append(r.Hosts[i].Policies, other.hostForecast(o).summary(p))
		}
	}
	var c *Cluster
	if f.cluster != nil {
		r.Clusters = append(r.Clusters, f.describe(r.Hosts, others, options))
		if c = &r.Clusters[0]; f.WhatIf != nil {
			c.Today = today.chosen().today()
		}
	}
	for i := range r.Hosts {
		h := &r.Hosts[i]
		h.Action = result.OrNull(f.hostAction(h, hosts[i], c))
		if h.Verdict == Safe && c != nil && c.Verdict.Severity() > Safe.Severity() {
			h.Reasons.Addf(codes.ClusterNotSafe, "It could carry its own VMs, but its cluster is %s.", c.Verdict)
		}
	}
	f.account(r, hosts)
	r.Hosts = slices.DeleteFunc(r.Hosts, func(h Host) bool { return !f.Only.Has(h.ID) && !h.Added })
	r.VMs = slices.DeleteFunc(r.VMs, func(v VM) bool { return v.HostID != nil && !f.Only.Has(*v.HostID) && !f.hypothetical })
	return r
}

// alternative is the forecast under a policy that is asked for by name. Often that is this one.
func (f *forecast) alternative(p Policy) *forecast {
	if p == f.policy && slices.EqualFunc(f.outlooks, f.group.outlooks(p, false), func(a, b outlook) bool { return a.target == b.target }) {
		return f
	}
	return f.forecast(p, false)
}

// account enters the group's budgets, and its capacity for the estate's totals.
func (f *forecast) account(r *Result, hosts []hostForecast) {
	r.High.GuestCost, r.Mid.GuestCost = f.guestCost(), f.guestCost()
	if len(hosts) == 1 {
		h := hosts[0]
		h.budgetAlone(&r.High, h.work.over(h.after).greatest(), h.margin)
		h.budgetAlone(&r.Mid, middle, 1)
		r.HighScale[f.id()], r.MidScale[f.id()] = h.margin, 1
	} else {
		f.budget(&r.High, f.worst, f.margin)
		f.budget(&r.Mid, middle, 1)
		var peaks figures
		for _, h := range hosts {
			peaks = peaks.plus(h.work.times(h.sizeMHz))
		}
		if scale := f.work.over(peaks); peaks[middle] > 0 {
			r.HighScale[f.id()], r.MidScale[f.id()] = f.margin*scale[f.worst], scale[middle]
		}
	}
	whole := f.cluster != nil && !slices.ContainsFunc(f.hosts, func(h *member) bool { return !f.shows(h) })
	for _, h := range hosts {
		if !h.counted() || !f.takesVMs(h.member) || !f.shows(h.member) {
			continue
		}
		now, after := h.now.times(h.sizeMHz), h.after.times(h.sizeMHz)
		if whole {
			now, after = f.capacities(h.outlook, f.yield)
		}
		r.now, r.after = r.now.plus(now), r.after.plus(after)
		r.Totals.HostsLost += 1 - after[middle]/now[middle]
	}
}

func (r *Result) absorb(part *Result) {
	r.Totals.add(part.Totals)
	r.Collect, r.UsagesArePeaks = cmp.Or(r.Collect, part.Collect), r.UsagesArePeaks || part.UsagesArePeaks
	r.now, r.after = r.now.plus(part.now), r.after.plus(part.after)
	r.Clusters = append(r.Clusters, part.Clusters...)
	r.Hosts = append(r.Hosts, part.Hosts...)
	r.VMs = append(r.VMs, part.VMs...)
	r.Warnings = append(r.Warnings, part.Warnings...)
	maps.Copy(r.HighScale, part.HighScale)
	maps.Copy(r.MidScale, part.MidScale)
	for b, from := range map[*room.Budget]room.Budget{&r.High: part.High, &r.Mid: part.Mid} {
		maps.Copy(b.Hosts, from.Hosts)
		maps.Copy(b.VMWorkMHz, from.VMWorkMHz)
		b.GuestCost = max(b.GuestCost, from.GuestCost)
	}
}

// sort orders everything by name, so that the order of the input does not show.
func (r *Result) sort() {
	byName := func(a, b estate.Ref) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) }
	slices.SortFunc(r.Clusters, func(a, b Cluster) int { return byName(a.Ref, b.Ref) })
	slices.SortFunc(r.Hosts, func(a, b Host) int { return byName(a.Ref, b.Ref) })
	slices.SortFunc(r.VMs, func(a, b VM) int { return byName(a.Ref, b.Ref) })
}

// AtLeast names the clusters and hosts that have the verdict or a worse one.
func (r *Result) AtLeast(v Verdict) (names []string) {
	for _, c := range r.Clusters {
		if c.Verdict.Severity() >= v.Severity() {
			names = append(names, c.Name)
		}
	}
	return append(names, hostNames(r.Hosts, func(h Host) bool { return h.Verdict.Severity() >= v.Severity() })...)
}
