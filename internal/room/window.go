package room

import (
	"cmp"

	"headroom/internal/codes"
	"headroom/internal/result"
)

// Scale multiplies all work, as for the quiet hours of a change window.
func (c *Cluster) Scale(factor float64) {
	c.total.workMHz *= factor
	for _, h := range c.Hosts {
		h.used.workMHz *= factor
		h.budget.OwnMHz *= factor
		for _, v := range h.VMs {
			v.use.workMHz *= factor
		}
	}
}

// Aftermath is what follows a wave that had room only for the load of its window.
type Aftermath struct {
	// Returns spread the work over the hosts again.
	Returns []Move
	// PeakLoad is the cluster's load at its peak if the wave's hosts do not come back.
	PeakLoad float64
}

// RollInWindows is Roll for a cluster that can do without a host only in its change windows, when its
// work is a share of the peak. Every wave is followed by moves that spread the work again. The obstacle,
// if there is one, says why the cluster would not be ready for its peak after every wave.
func (c *Cluster) RollInWindows(share float64, most int, each func(*Wave), after func(Aftermath)) ([]Skip, *Obstacle) {
	unready, found := c.cannotCarryPeak(), map[*Host]float64{}
	for _, h := range c.Hosts {
		found[h] = h.used.workMHz
	}
	c.Scale(share)
	defer c.Scale(1 / share)
	for w := c.nextWave(1); len(w.Hosts) > 0; w = c.nextWave(most) {
		each(w)
		c.finish(w)
		c.Scale(1 / share)
		ids := make([]string, len(w.Hosts))
		for i, h := range w.Hosts {
			ids[i], found[h] = h.ID, 0
		}
		after(Aftermath{c.Refill(ids), *cmp.Or(w.Load, new(0.0)) / share})
		unready = cmp.Or(unready, c.leftOverLimit(found))
		c.Scale(share)
	}
	return c.leftOver(), unready
}

// cannotCarryPeak says why the cluster could not carry its peak, at some point of its change, even with every host in.
func (c *Cluster) cannotCarryPeak() *Obstacle {
	var least float64
	for _, h := range c.Hosts {
		if h.TakesVMs() && h.Change != nil {
			least += min(h.capacityMHz, h.budget.AfterMHz)
		} else if h.TakesVMs() {
			least += h.capacityMHz
		}
	}
	if load := c.total.workMHz / least; least > 0 && load > c.limits.CPU+slack {
		return Obstaclef(codes.CPUShort, "Even with every host in, its weekly peak may be a load of %s, past the limit of %s.",
			result.Percent(load), result.Percent(c.limits.CPU))
	}
	return nil
}

// leftOverLimit names a host that is past the CPU limit with more work than it was found with.
func (c *Cluster) leftOverLimit(found map[*Host]float64) *Obstacle {
	for _, h := range c.Hosts {
		if h.Counts() && c.OverLimit(h) && h.used.workMHz > found[h]*(1+slack) {
			return Obstaclef(codes.CPUShort, "The cluster must carry its weekly peak between change windows, and no way was found to "+
				"spread the VMs so that %s then stays within the limit.", h.Name)
		}
	}
	return nil
}
