// Package density adds simulated users to this machine until their response time breaks.
package density

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"time"

	"headroom/internal/codes"
	"headroom/internal/measure/ramp"
	"headroom/internal/measure/rig"
	"headroom/internal/measure/runs"
	"headroom/internal/result"
)

// MaxUsers is the most users in one test. Each can hold a thread, of which Go allows 10,000.
const MaxUsers = 5000

// Options are the user's choices.
type Options struct {
	Workload Workload
	Duration time.Duration
	// Users is how many there are at the end; zero sizes the ramp to the machine.
	Users int
	// Threshold is the response time that counts as broken; zero is a second above the baseline.
	Threshold time.Duration
	// StartAt, if set, is when the first user starts.
	StartAt *time.Time
}

// Result is how many users the machine held.
type Result struct {
	result.Header
	// MaxUsers is the most users held within the threshold. Unless that was Reached, more may fit.
	MaxUsers    int     `json:"max_users"`
	Reached     bool    `json:"reached"`
	BaselineMS  float64 `json:"baseline_ms"`
	ThresholdMS float64 `json:"threshold_ms"`
	KneeUsers   *int    `json:"knee_users"`

	Settings Settings      `json:"settings"`
	Curve    []ramp.Level  `json:"curve"`
	Samples  []runs.Sample `json:"samples"`
	rig.Rig
}

// Settings are the conditions of the test.
type Settings struct {
	Workload string     `json:"workload"`
	Users    int        `json:"users"`
	Seconds  float64    `json:"seconds"`
	StartAt  *time.Time `json:"start_at"`
}

// Run runs the test, and tells progress how many of its seconds have passed.
func Run(ctx context.Context, o Options, machine rig.Rig, progress func(done, total int)) (_ *Result, err error) {
	dir, err := os.MkdirTemp("", "headroom-density-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if o.Workload.prepare != nil {
		if err := o.Workload.prepare(dir); err != nil {
			return nil, err
		}
	}
	alone, err := rehearse(ctx, o, dir)
	if err != nil {
		return nil, err
	}
	t := &test{Options: o, dir: dir, broken: cmp.Or(o.Threshold, alone.busy+ramp.MarginMS*time.Millisecond)}
	t.Users = cmp.Or(o.Users, size(alone, o.Workload.pauses()+t.broken, runtime.GOMAXPROCS(0)))

	r := &Result{Header: result.NewHeader("density"), Rig: machine}
	r.Settings = Settings{o.Workload.Name, t.Users, o.Duration.Seconds(), o.StartAt}
	if o.StartAt != nil && time.Since(*o.StartAt) > time.Second {
		return nil, errors.New("--start-at passed while the workload was being tried: give a later time")
	}
	failure := t.run(ctx, progress)
	samples := t.evidence()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(samples) == 0:
		return nil, cmp.Or(failure, fmt.Errorf("no user finished the workload in %s: raise --duration", o.Duration))
	case failure != nil:
		r.Warnings.Addf(codes.WorkloadFailed, "The test ended at %s, when %v.", result.Count(t.active, "user"), failure)
	}
	r.fit(samples, o.Threshold)
	if aloneMS := 1000 * alone.busy.Seconds(); r.BaselineMS > 1.5*aloneMS+100 {
		r.Warnings.Addf(codes.BaselineLoaded, "The workload took %.0f ms on its own, but %.0f ms at the start of the test. Either users "+
			"were added too fast, or other work is running. Stop that work, or raise --duration.", aloneMS, r.BaselineMS)
	}
	return r, nil
}

func (r *Result) fit(samples []runs.Sample, threshold time.Duration) {
	c := ramp.Fit(samples, 1000*threshold.Seconds())
	r.MaxUsers, r.Reached, r.BaselineMS, r.ThresholdMS = c.Capacity, c.Reached, c.BaselineMS, c.ThresholdMS
	r.Curve, r.Samples = c.Levels, samples
	switch {
	case !c.Reached:
		r.Warnings.Addf(codes.NotSaturated, "The machine never saturated, so it may hold more than %s.",
			result.Count(c.Capacity, "user"))
	case c.Capacity == 0:
		r.Warnings.Addf(codes.OverThreshold, "The response time was past the threshold from the start. "+
			"Raise --threshold or --duration, or lower --users.")
	default:
		r.KneeUsers = &c.Knee
	}
}

// rehearse runs the workload alone and without pauses, and returns its fastest lap. That shows a
// broken command before the test, and fills the caches.
func rehearse(ctx context.Context, o Options, dir string) (lap, error) {
	const laps, enough = 4, 3 * time.Second
	limit := max(o.Duration, time.Minute)
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	best, start := lap{math.MaxInt64, math.MaxInt64}, time.Now()
	for n := 0; n < laps && time.Since(start) < enough; n++ {
		err := o.Workload.once(bounded, dir, 1, func(time.Duration) {}, func(l lap) {
			best = lap{min(best.busy, l.busy), min(best.cpu, l.cpu)}
		})
		if errors.As(err, &cutShort{}) {
			err = cmp.Or(ctx.Err(), fmt.Errorf("the workload did not finish in %s: every command must end by itself", limit))
		}
		if err != nil {
			return lap{}, err
		}
	}
	return best, nil
}

// size chooses the users for a ramp that saturates about two thirds of the way. By Little's law a
// saturated machine holds its laps a second times the length of a lap with its pauses.
func size(alone lap, cycle time.Duration, processors int) int {
	const overshoot, fewest, mostPerProcessor = 1.6, 8, 200
	// A workload that mostly waits, for a disk or a server, runs out of something other than CPU.
	cost := max(alone.cpu, alone.busy/4, time.Millisecond)
	perProcessor := min(overshoot*float64(cycle)/float64(cost), mostPerProcessor)
	return min(max(int(perProcessor*float64(processors)), fewest), MaxUsers)
}
