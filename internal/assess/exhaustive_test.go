package assess

import (
	"maps"
	"math"
	"slices"
	"testing"

	"headroom/internal/smt"
)

// An exhaustive search tries every mix of the steps that options are made of. It shares the judging
// with the real search, and none of its choosing.
type exhaustive struct {
	*search
	others []*group
}

// hardware lists every purchase that costs less than a price, with that price.
func (x exhaustive) hardware(below float64) (all []edit, prices []float64) {
	offer := func(e edit) bool {
		price := *x.bill(way{e, x.judge(e)}).price
		if price < below {
			all, prices = append(all, e), append(prices, price)
		}
		return price < below
	}
	offer(edit{})
	const most = 8
	for n := 1; n <= most && offer(edit{additions: []addition{{n, nil}}}); {
		n++
	}
	for chosen := 1; chosen < 1<<len(x.g.hosts); chosen++ {
		var removed []string
		tied := false
		for i, h := range x.g.hosts {
			if chosen&(1<<i) != 0 {
				removed, tied = append(removed, h.ID), tied || slices.ContainsFunc(h.guests, func(v guest) bool { return isTied(v.VM) })
			}
		}
		for n := 1; !tied && n <= most && offer(edit{removed: removed, additions: []addition{{n, &x.Models[0]}}}); {
			n++
		}
	}
	return all, prices
}

// refits lists every mix of a patch, and of narrowing or untying each VM.
func (x exhaustive) refits() []edit {
	all := []edit{{}, {patch: true}}
	for _, h := range x.g.hosts {
		for _, v := range h.guests {
			var choices []edit
			if least := max(h.leastVCPUs(v, x.g.Limit), smt.WideVCPUs-1); least < v.VCPUs && (v.VCPUs > h.Cores || h.wideVCPUsPerCore > 1) {
				choices = append(choices, edit{vcpus: map[string]int{v.ID: least}})
			}
			if isTied(v.VM) {
				choices = append(choices, edit{untied: map[string]bool{v.ID: true}})
			}
			for _, choice := range choices {
				for _, e := range all {
					all = append(all, e.and(choice))
				}
			}
		}
	}
	return all
}

// moves reports whether the cluster holds after an edit, with up to three more of some VMs sent anywhere.
func (x exhaustive) moves(e edit, vms []guest) bool {
	if x.judge(e).holds() && !slices.ContainsFunc(x.others, func(to *group) bool {
		return !to.altered(edit{arriving: x.arrivals(e, to), known: x.base.known}).chosen().holds()
	}) {
		return true
	}
	for i, v := range vms {
		if len(e.leaving) == mostMoved || isTied(e.refit(v).VM) || len(x.g.cluster.Rules) > 0 && slices.Contains(x.g.cluster.Rules[0].VMIDs, v.ID) {
			continue
		}
		for _, to := range x.others {
			if x.moves(e.and(edit{leaving: map[string]*group{v.ID: to}}), vms[i+1:]) {
				return true
			}
		}
	}
	return false
}

// gap gives the price of the first cluster's cheapest option, and the least that any mix of steps costs.
// ok is false if that cluster has room.
func gap(t testing.TB, seed uint64) (found, least float64, ok bool) {
	e := NewRandom(seed, 2, 4, 3)
	e.Options.SeekOptions = true
	result, err := Run(t.Context(), e.Estate, e.History, e.Options)
	if err != nil {
		t.Fatal(err)
	}
	if result.Clusters[0].Verdict == Safe {
		return 0, 0, false
	}
	if found = math.Inf(1); len(result.Clusters[0].Options) > 0 {
		found = *result.Clusters[0].Options[0].Price
	}
	r := newReduction(e.Estate, e.History, &e.Options)
	r.moving = map[string]bool{} // keeps every VM's history
	for _, v := range e.VMs {
		r.moving[v.ID] = true
	}
	if err := r.reduce(t.Context(), func(*group) bool { return true }); err != nil {
		t.Fatal(err)
	}
	w, _ := r.imagine()
	x := exhaustive{search: &search{whatIf: w, g: w.grown[0], base: edit{known: newKnownPeaks()}}}
	if result.Clusters[1].Verdict == Safe {
		x.others = w.grown[1:2]
	}
	least = found
	purchases, prices := x.hardware(found)
	refits := x.refits()
	for i, purchase := range purchases {
		if prices[i] < least && slices.ContainsFunc(refits, func(refit edit) bool { return x.moves(purchase.and(refit), x.g.guests) }) {
			least = prices[i]
		}
	}
	return found, least, true
}

// gaps compares so many clusters that lack room, and gives by seed how much each dearer option costs too much.
func gaps(t testing.TB, clusters int) map[uint64]float64 {
	dearer := map[uint64]float64{}
	for seed := uint64(0); clusters > 0; seed++ {
		found, least, ok := gap(t, seed)
		if ok {
			clusters--
		}
		if found > least {
			dearer[seed] = found - least
		}
	}
	return dearer
}

func TestTheCheapestOptionIsTheCheapestThereIs(t *testing.T) {
	if dearer := gaps(t, 8); len(dearer) > 0 {
		t.Errorf("by seed, the cheapest option costs too much by %v", dearer)
	}
}

func BenchmarkAgainstExhaustiveSearch(b *testing.B) {
	for b.Loop() {
		dearer := gaps(b, 300)
		b.ReportMetric(float64(len(dearer)), "dearer-of-300")
		b.ReportMetric(slices.Max(append(slices.Collect(maps.Values(dearer)), 0)), "most-EUR-too-much")
		b.Log(dearer)
	}
}
