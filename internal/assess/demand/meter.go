package demand

import (
	"headroom/internal/estate"
	"headroom/internal/hypervisor"
	"headroom/internal/smt"
)

// A Meter turns one host's counters into the share of time that its cores have one or both threads busy.
type Meter struct {
	Scheduler estate.Scheduler
	// Turbo is how far cpu.usage overstates the time that cores are busy. Calibrated is true if it
	// was measured on this host.
	Turbo      smt.Ends
	Calibrated bool

	oneThread, fillsIdleCores bool
	fullThreads               float64
}

// NewMeter gives a meter that is not calibrated.
func NewMeter(h *estate.Host, traits *hypervisor.Traits) Meter {
	s := h.Running()
	return Meter{Scheduler: s, Turbo: smt.Turbo, oneThread: s.OneThread(), fillsIdleCores: traits.FillsIdleCores, fullThreads: smt.FullThreads(s)}
}

// Exact reports whether the counters give the occupancy with no assumption.
func (m *Meter) Exact(c Counters) bool {
	if m.oneThread {
		return Known(c.Threads) || Known(c.Cores)
	}
	return Known(c.Threads) && Known(c.Cores)
}

// Occupancy is what the counters imply at each smt.End.
func (m *Meter) Occupancy(c Counters) [3]smt.Occupancy {
	threads, cores := Known(c.Threads), Known(c.Cores)
	var o smt.Occupancy
	switch {
	case !threads && !cores:
		return m.fromUsage(c.Usage)
	case m.oneThread:
		if o.One = c.Threads; !threads || c.Cores > c.Threads {
			o.One = c.Cores
		}
	case threads && cores:
		o = smt.FromCounters(c.Threads, c.Cores)
	case cores:
		o = smt.FromCores(c.Cores)
	case m.fillsIdleCores:
		return [3]smt.Occupancy{smt.FromThreads(c.Threads), smt.Spread(c.Threads), smt.Spread(c.Threads)}
	default:
		o = smt.FromThreads(c.Threads)
		return [3]smt.Occupancy{o, o, smt.Spread(c.Threads)}
	}
	return [3]smt.Occupancy{o, o, o}
}

func (m *Meter) fromUsage(usage float64) (busy [3]smt.Occupancy) {
	for e := range busy {
		charged := m.Charged(usage, smt.End(e))
		if m.oneThread {
			busy[e].One = min(charged, 1)
		} else {
			busy[e] = smt.FromUsage(charged, smt.Charge[e])
		}
	}
	return busy
}

// Charged is cpu.usage as it would read with the cores at their nominal speed.
func (m *Meter) Charged(usage float64, e smt.End) float64 {
	if e == smt.High && !m.Calibrated {
		usage = smt.BeforePowerSaving(usage)
	}
	return usage / m.Turbo[e]
}

// Fullness is 1 or more where the counters are so high that they hide how much work waits.
func (m *Meter) Fullness(c Counters) float64 {
	switch threads, cores := Known(c.Threads), Known(c.Cores); {
	case threads && cores && m.oneThread:
		return max(c.Threads, c.Cores) / smt.Full
	case threads:
		return c.Threads / m.fullThreads
	case cores:
		return c.Cores / smt.Full
	}
	return c.Usage / smt.Full
}

// Shown is the figure that the admin's console shows.
func (c Counters) Shown() float64 {
	switch {
	case Known(c.Usage):
		return c.Usage
	case Known(c.Threads):
		return c.Threads
	}
	return c.Cores
}

func (m *Meter) read(c Counters, out *reading) {
	out.shown, out.fullness = float32(c.Shown()), float32(m.Fullness(c))
	if Known(c.Threads) && Known(c.Cores) && !m.oneThread { // most samples of a large history
		o := smt.FromCounters(c.Threads, c.Cores)
		one, both := float32(o.One), float32(o.Both)
		out.one[0], out.one[1], out.one[2] = one, one, one
		out.both[0], out.both[1], out.both[2] = both, both, both
	} else {
		for e, o := range m.Occupancy(c) {
			out.one[e], out.both[e] = float32(o.One), float32(o.Both)
		}
	}
	// VMs are charged for their threads' time, or where there is cpu.usage for their cycles. That
	// counter stops at 100% on a host, and the VMs' counters do not.
	out.charged = out.work(smt.Mid, 2)
	if Known(c.Usage) {
		out.charged = float32(m.Turbo[smt.Mid]) * out.work(smt.Mid, float32(smt.Charge[smt.Mid]))
		if out.charged < out.shown {
			out.charged = out.shown
		}
	}
}
