package compare

import (
	"math"
	"slices"

	"headroom/internal/codes"
	"headroom/internal/measure/stats"
	"headroom/internal/result"
)

// Saturation says where the scenarios saturate.
type Saturation struct {
	// The unsaturated window runs from the start of each run. Both are null if nothing saturated.
	WindowSeconds *float64 `json:"window_seconds"`
	WindowUsers   *float64 `json:"window_users"`
	Scenarios     []Limit  `json:"scenarios"`
}

// Limit is where one scenario saturates, averaged over its runs.
type Limit struct {
	Name string `json:"name"`
	// Reached says that every run saturated. If not, Capacity is a lower bound.
	Reached     bool     `json:"reached"`
	Capacity    *float64 `json:"capacity"`
	KneeSeconds *float64 `json:"knee_seconds"`
	KneeUsers   *float64 `json:"knee_users"`
	BaselineMS  *float64 `json:"baseline_ms"`
	ThresholdMS *float64 `json:"threshold_ms"`
	// FullCPU is the share of the test spent at full CPU.
	FullCPU *float64 `json:"full_cpu"`
}

func (l limits) summary(names []string) *Saturation {
	s := &Saturation{WindowSeconds: known(l.seconds())}
	if math.IsInf(l.givenSeconds, 1) && l.responseSeconds <= l.cpuSeconds {
		s.WindowUsers = known(l.responseUsers)
	}
	worthShowing := s.WindowSeconds != nil
	for i, all := range l.scenarios {
		deciding := timed(all)
		limit := Limit{
			Name:        names[i],
			Reached:     len(deciding) > 0 && !slices.ContainsFunc(deciding, func(r runLimit) bool { return !r.reached() }),
			Capacity:    average(deciding, runLimit.capacity),
			KneeSeconds: average(deciding, func(r runLimit) float64 { return r.kneeSeconds }),
			KneeUsers:   average(deciding, func(r runLimit) float64 { return r.kneeUsers }),
			FullCPU:     average(all, runLimit.fullCPU),
		}
		if len(deciding) > 0 && deciding[0].curve != nil {
			worthShowing = true
			limit.BaselineMS = average(deciding, func(r runLimit) float64 { return r.curve.BaselineMS })
			limit.ThresholdMS = average(deciding, func(r runLimit) float64 { return r.curve.ThresholdMS })
		}
		s.Scenarios = append(s.Scenarios, limit)
	}
	if !worthShowing {
		return nil
	}
	return s
}

func (r runLimit) fullCPU() float64 {
	switch {
	case r.plateau != nil:
		return r.plateau.Share
	case r.run.CPU != nil:
		return 0
	}
	return math.NaN()
}

// average is the centre of a figure over the runs that have it.
func average(all []runLimit, of func(runLimit) float64) *float64 {
	var values []float64
	for _, r := range all {
		if v := of(r); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	if len(values) == 0 {
		return nil
	}
	return known(stats.MeanFor(values).Of(values))
}

func (l limits) warn(names []string, warnings *result.Notes) {
	var peaks, thresholds []float64
	for i, all := range l.scenarios {
		short, broken := 0, 0
		for _, r := range all {
			if r.curve == nil {
				continue
			}
			peaks = append(peaks, float64(r.curve.Levels[len(r.curve.Levels)-1].Users))
			thresholds = append(thresholds, r.curve.ThresholdMS)
			if !r.curve.Reached {
				short++
			} else if r.curve.Capacity == 0 {
				broken++
			}
		}
		if short > 0 {
			warnings.Addf(codes.NotSaturated, "%s never became full in %s, so it may hold more users than are shown. Test with more users.",
				names[i], result.Count(short, "run"))
		}
		if broken > 0 {
			warnings.Addf(codes.OverThreshold, "%s was slower than the threshold even with its first user in %s. Raise --threshold, or "+
				"start with fewer users.", names[i], result.Count(broken, "run"))
		}
	}
	if l.seconds() == 0 {
		warnings.Addf(codes.NoWindow, "In one run the machine was full from the start, so there is no unsaturated part to compare. Start "+
			"the test with less load.")
	}
	if len(peaks) > 0 && slices.Max(peaks) > 1.1*slices.Min(peaks) {
		warnings.Addf(codes.RampsDiffer, "The runs end at %.0f to %.0f users, so their whole-test response times are "+
			"not comparable. Go by capacity and the unsaturated window, or give every run the same ramp.",
			slices.Min(peaks), slices.Max(peaks))
	}
	if len(thresholds) > 0 && slices.Max(thresholds) > 1.25*slices.Min(thresholds) {
		warnings.Addf(codes.ThresholdsDiffer, "The runs' thresholds range from %.0f to %.0f ms, so the slower runs seem to hold more users "+
			"than they should. Set one for all with --threshold.", slices.Min(thresholds), slices.Max(thresholds))
	}
}
