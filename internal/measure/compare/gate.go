package compare

import (
	"fmt"
	"math"

	"headroom/internal/codes"
	"headroom/internal/measure/runs"
	"headroom/internal/result"
)

// Gate is the answer to: did any metric get worse by more than a limit?
type Gate struct {
	MaxRegression float64      `json:"max_regression"`
	Status        GateStatus   `json:"status"`
	Reasons       result.Notes `json:"reasons"`
}

// GateStatus is a gate's decision.
type GateStatus string

// The decisions. A gate is ok only if every interval rules the regression out, and worse only if a
// metric is past the limit and provably worse. Between the two, the runs cannot decide.
const (
	GateOK      GateStatus = "ok"
	GateUnknown GateStatus = "unknown"
	GateWorse   GateStatus = "worse"
)

// Gate judges every scenario against a limit, given as a fraction of the baseline.
func (c Comparison) Gate(limit float64) *Gate {
	var worse, unknown result.Notes
	for _, m := range c.Metrics {
		for _, o := range m.Results[1:] {
			if m.Results[0].N == 0 {
				continue // a new metric cannot have regressed
			}
			what := fmt.Sprintf("%s in %s", m.Title(), o.Scenario)
			switch {
			case o.Verdict == Worse && o.Change == nil:
				worse.Addf(codes.Regression, "%s is worse than a baseline of zero", what)
			case o.Verdict == Worse && math.Abs(*o.Change) > limit:
				worse.Addf(codes.Regression, "%s is %.1f%% worse", what, 100*math.Abs(*o.Change))
			case o.Verdict == Missing:
				unknown.Addf(codes.Missing, "%s was not measured", what)
			case o.P == nil:
				unknown.Addf(codes.OneRun, "%s needs at least two runs on each side", what)
			case o.Verdict == Better, m.worstCase(o) <= limit:
			case m.Better == runs.Neither:
				unknown.Addf(codes.NoDirection, "%s may have changed by more than the limit, but headroom does not know which way is "+
					"worse: say so with --better", what)
			default:
				unknown.Addf(codes.TooNoisy, "%s may be worse by more than the limit: add more runs to find out", what)
			}
		}
	}
	switch {
	case len(worse) > 0:
		return &Gate{limit, GateWorse, worse}
	case len(unknown) > 0:
		return &Gate{limit, GateUnknown, unknown}
	}
	return &Gate{limit, GateOK, nil}
}

// worstCase is the greatest regression that the interval allows.
func (m Metric) worstCase(o Outcome) float64 {
	switch {
	case o.Low == nil || o.High == nil:
		return math.Inf(1)
	case m.Better == runs.Higher:
		return -*o.Low
	case m.Better == runs.Lower:
		return *o.High
	}
	return max(-*o.Low, *o.High)
}

// Tested counts the changes that had enough runs for a test.
func (c Comparison) Tested() int {
	n := 0
	for _, m := range c.Metrics {
		for _, o := range m.Results {
			if o.P != nil {
				n++
			}
		}
	}
	return n
}
