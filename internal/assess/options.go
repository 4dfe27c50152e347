package assess

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"headroom/internal/config"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// mostOptions is how many ways are listed for one cluster.
const mostOptions = 5

// Option is one way to make a cluster safe.
type Option struct {
	// Actions are its steps, in order.
	Actions result.List[string] `json:"actions"`
	// HostsAdded counts the hosts to buy, and CoresAdded their cores.
	HostsAdded   int `json:"hosts_added"`
	HostsRemoved int `json:"hosts_removed"`
	CoresAdded   int `json:"cores_added"`
	// Price is that of the hardware and of the licences beyond those that removed hosts free. It is nil
	// if the configuration lacks a price that it needs.
	Price *float64 `json:"price"`
	// Verdict is Safe, or Unknown where the history is too thin for that.
	Verdict     Verdict       `json:"verdict"`
	Policy      Policy        `json:"policy"`
	LoadRolling *result.Range `json:"load_rolling"`
	// LowerBound is true if hosts are full today, so that more may be needed.
	LowerBound bool `json:"lower_bound"`
	// WhatIf reproduces the option. It is nil for one that changes nothing but the evidence.
	WhatIf *config.WhatIf `json:"what_if"`
}

// seekOptions finds the options of each cluster that is in trouble. forecasts follows w.grown.
//
// The clusters take turns, and the VMs that any option of one would move count against the spare room
// that later ones see. So any option can be taken together with any of another cluster.
func (w *whatIf) seekOptions(ctx context.Context, forecasts []*forecast) (map[string][]Option, error) {
	var havens []*haven
	var turns []int
	for i, g := range w.grown {
		if h := w.asHaven(g, forecasts[i]); h != nil {
			havens = append(havens, h)
		} else if g.cluster != nil && forecasts[i].inTrouble() {
			turns = append(turns, i)
		}
	}
	slices.SortFunc(turns, func(a, b int) int { return cmp.Compare(w.grown[a].name, w.grown[b].name) })
	options := map[string][]Option{}
	for _, i := range turns {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		g := w.grown[i]
		s := &search{whatIf: w, g: g, base: w.edits[g], targets: havensFor(g, havens)}
		s.run(forecasts[i])
		for _, best := range s.best() {
			options[g.id()] = append(options[g.id()], s.describe(best))
			s.promise(best)
		}
	}
	return options, nil
}

// promise books the room that a way takes in other clusters.
func (s *search) promise(w way) {
	for _, h := range s.targets {
		for _, a := range s.arrivals(w.edit, h.g) {
			if !slices.ContainsFunc(h.promised, func(other arrival) bool { return other.ID == a.ID }) {
				h.promised = append(h.promised, a)
			}
		}
	}
}

// kinds is the kinds of step that an edit has. Two ways of the same kinds are not different enough to list.
type kinds struct {
	patch, resize, untie, move, add bool
	model                           *config.Model
}

func (e edit) kinds() kinds {
	k := kinds{patch: e.patch, resize: len(e.vcpus) > 0, untie: len(e.untied) > 0, move: len(e.leaving) > 0, add: len(e.additions) > 0}
	if k.add {
		k.model = e.additions[0].model
	}
	return k
}

// within reports whether the other has every kind of step that k has.
func (k kinds) within(other kinds) bool {
	return (!k.patch || other.patch) && (!k.resize || other.resize) && (!k.untie || other.untie) && (!k.move || other.move) &&
		(!k.add || other.add && k.model == other.model)
}

// disruption scores the trouble that an edit causes. A patch rides along with the reboot, a resize
// restarts a VM, and a move or a retired host needs planning.
func (e edit) disruption() (score int) {
	if e.patch {
		score++
	}
	return score + 2*len(e.untied) + 3*len(e.vcpus) + 4*len(e.leaving) + 4*len(e.removed)
}

// best orders the ways, cheapest first, and drops each that costs no less than one with fewer kinds of step.
func (s *search) best() (best []way) {
	priced := !slices.ContainsFunc(s.found, func(w way) bool { return s.bill(w).price == nil })
	slices.SortStableFunc(s.found, func(a, b way) int {
		x, y := s.bill(a), s.bill(b)
		if priced && *x.price != *y.price {
			return cmp.Compare(*x.price, *y.price)
		}
		return cmp.Or(x.hosts-y.hosts, a.disruption()-b.disruption(), x.cores-y.cores)
	})
	for _, w := range s.found {
		if len(best) < mostOptions && !slices.ContainsFunc(best, func(cheaper way) bool {
			// Replacing every host is another way than replacing some: it leaves no mix of CPUs.
			whole := len(w.removed) == len(s.g.hosts) && len(cheaper.removed) > 0 && len(cheaper.removed) < len(w.removed)
			return cheaper.kinds() == w.kinds() && !whole || cheaper.kinds().within(w.kinds()) && cheaper.kinds().add == w.kinds().add && !whole
		}) {
			best = append(best, w)
		}
	}
	return best
}

// A bill is what a way buys.
type bill struct {
	hosts, cores int
	price        *float64
}

func (s *search) bill(w way) (b bill) {
	prices := cmp.Or(s.Prices, &config.Prices{})
	licensed := func(h *estate.Host) int { return max(h.Cores, max(h.Sockets, 1)*prices.MinCoresPerSocket) }
	var hardware float64
	var licences int
	known := s.Prices != nil
	for _, a := range w.additions {
		h, each := w.hosts[len(w.hosts)-1], prices.Host // the hosts that were added last
		if h.model != nil {
			each = h.model.Price
		}
		b.hosts, b.cores, licences = a.count, a.count*h.Cores, a.count*licensed(h.Host)
		if known = each != nil; known {
			hardware = float64(a.count) * *each
		}
	}
	for _, id := range w.removed {
		licences -= licensed(s.index.Hosts[id])
	}
	if prices.Core != nil {
		hardware += float64(max(licences, 0)) * *prices.Core
	}
	if known {
		b.price = &hardware
	}
	return b
}

func (s *search) describe(w way) Option {
	b := s.bill(w)
	o := Option{
		Actions: s.actions(w), HostsAdded: b.hosts, HostsRemoved: len(w.removed), CoresAdded: b.cores, Price: b.price,
		Policy: w.shownPolicy(), LoadRolling: w.load, LowerBound: len(w.full) > 0, WhatIf: s.write(s.g, w.edit),
	}
	if o.Verdict, _ = w.evidence.qualify(Safe); o.Verdict != Safe {
		o.Actions = append(o.Actions, "Before you spend anything, "+w.howToCollect()+", because this option rests on too little history.")
	}
	return o
}

// howToCollect says, as a clause, how to get the evidence that the group lacks.
func (g *group) howToCollect() string {
	return fmt.Sprintf("collect at least a week of history with '%s'", g.rules.Traits().Collect)
}

// collectOption is the option of a cluster that lacks nothing but history.
func (f *forecast) collectOption() Option {
	o := Option{Verdict: Unknown, Policy: f.shownPolicy(), LoadRolling: f.load, Actions: []string{result.Sentence(f.howToCollect())}}
	if f.Prices != nil {
		o.Price = new(0.0)
	}
	return o
}
