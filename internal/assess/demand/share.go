package demand

import "slices"

// A Share is a VM's part of its cluster's work at each moment. It lets the VM's history be taken out
// of one cluster's curve and put into another's.
type Share struct {
	// ofRun has a value for each run of the cluster's curve. Where the VM has no sample, it is the
	// VM's usual share, negated.
	ofRun    []float32
	Coverage Coverage
	// Most is the VM's busiest half hour, over the cluster's.
	Most float64
}

// ShareOf sets a VM's history beside the curve of its cluster, which must be in MHz.
func (r *Reader) ShareOf(t Trace, cluster Curve) Share {
	r.stack.runs = r.stack.runs[:0]
	for _, s := range t.series {
		top := r.stack.begin(int64(s.IntervalSec))
		for i, end := range s.Times {
			*top.next() = reading{charged: s.Values[i] * float32(t.mhz)}
			top.add(end)
		}
		r.stack.settle()
	}
	r.curve = halfHours(r.curve[:0], r.stack.runs)
	share := Share{ofRun: make([]float32, len(cluster)), Coverage: coverageOf(r.stack.runs)}
	own, usual := r.curve, r.curve.usual()
	var ownMost, clusterMost float32
	for i := range cluster {
		at := &cluster[i]
		for len(own) > 0 && own[0].to <= at.from {
			own = own[1:]
		}
		var mhz, slots float32
		for k := 0; k < len(own) && own[k].from < at.to; k++ {
			overlap := float32(min(own[k].to, at.to) - max(own[k].from, at.from))
			mhz, slots = mhz+overlap*own[k].charged, slots+overlap
		}
		sign := float32(1)
		if slots == 0 {
			mhz, slots, sign = usual.during(at.span).charged, 1, -1
		}
		if at.charged > 0 {
			share.ofRun[i] = sign * min(mhz/slots/at.charged, 1)
		}
		raise(&ownMost, mhz/slots)
		raise(&clusterMost, at.charged)
	}
	share.Most = float64(ownMost / max(clusterMost, 1))
	return share
}

// EvenShare stands in for a VM that has no history: it takes the same part of the work at all times.
func EvenShare(part float64, cluster Curve) Share {
	share := Share{ofRun: make([]float32, len(cluster)), Most: part}
	for i := range share.ofRun {
		share.ofRun[i] = float32(part)
	}
	return share
}

// Without gives the curve less some of its VMs. Where a VM has no sample, nothing is taken off.
// It reuses the memory of spare, which may be nil.
func (c Curve) Without(shares []Share, spare Curve) Curve {
	return c.scaled(spare, func(i int) float32 {
		left := float32(1)
		for _, s := range shares {
			if s.ofRun[i] > 0 {
				left -= s.ofRun[i]
			}
		}
		return max(left, 0)
	})
}

// Part gives the curve of some of its VMs. Where a VM has no sample, it counts as it usually does.
func (c Curve) Part(shares []Share) Curve {
	return c.scaled(nil, func(i int) (part float32) {
		for _, s := range shares {
			part += max(s.ofRun[i], -s.ofRun[i])
		}
		return part
	})
}

func (c Curve) scaled(out Curve, factor func(i int) float32) Curve {
	out = slices.Grow(out[:0], len(c))[:len(c)]
	for i := range c {
		out[i] = run{span: c[i].span}
		out[i].add(&c[i].reading, factor(i))
	}
	return out
}
