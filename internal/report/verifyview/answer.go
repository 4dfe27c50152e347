package verifyview

import (
	"fmt"
	"math"

	"headroom/internal/result"
	"headroom/internal/verify"
)

// Headline says what was lost, and how the forecast held.
func Headline(r *verify.Result) string { return lossSentence(r) + " " + forecastSentence(r) }

func answers(r *verify.Result) []string {
	sentences := []string{lossSentence(r), forecastSentence(r)}
	if r.Plan != nil {
		sentences = append(sentences, planSentence(r.Plan))
	}
	return sentences
}

func lossSentence(r *verify.Result) string {
	changed := len(r.Having(verify.Changed))
	hosts, their := "the "+result.Count(changed, "changed host"), "their"
	if changed == 1 {
		hosts, their = "the changed host", "its"
	}
	lost, all := r.CapacityLost, r.LostInAll
	switch {
	case lost.Low == nil && all.Low != nil:
		return fmt.Sprintf("Since the change, %s can carry at least %s less demand than before.", hosts, percent(*all.Low))
	case lost.Low == nil:
		return fmt.Sprintf("The snapshots cannot show how much capacity %s lost.", hosts)
	case !schedulerChanged(r):
		return fmt.Sprintf("No scheduler changed, so %s lost no capacity.%s", hosts, extraWork(r))
	case lost.Value == nil:
		return fmt.Sprintf("The new scheduler %s between %s and %s of %s capacity, where the forecast was %s.%s",
			costOrGave(lost, hosts), percent(min(math.Abs(*lost.Low), math.Abs(*lost.High))),
			percent(max(math.Abs(*lost.Low), math.Abs(*lost.High))), their, percent(math.Abs(r.ForecastLoss.Mid)), extraWork(r))
	}
	return fmt.Sprintf("The new scheduler %s %s of %s capacity (%s), where the forecast was %s.%s",
		costOrGave(lost, hosts), percent(math.Abs(*lost.Value)), their, interval(lost), percent(math.Abs(r.ForecastLoss.Mid)), extraWork(r))
}

// costOrGave words a loss, which is negative where a change took isolation away.
func costOrGave(lost verify.Estimate, hosts string) string {
	if *lost.Low+*lost.High < 0 {
		return "gave " + hosts + " an extra"
	}
	return "cost " + hosts
}

func interval(e verify.Estimate) string {
	low, high := math.Abs(*e.Low), math.Abs(*e.High)
	return fmt.Sprintf("%.0f to %.0f", 100*min(low, high), 100*max(low, high))
}

// extraWork is a sentence, after a space, if the same demand is proven to take more or less work.
func extraWork(r *verify.Result) string {
	cost := r.Fit.GuestCost
	if cost.Value == nil || !cost.Proven() {
		return ""
	}
	if *cost.Value < 0 {
		return fmt.Sprintf(" The same demand takes %s less work (%s).", percent(-*cost.Value), interval(cost))
	}
	return fmt.Sprintf(" The same demand takes %s more work (%s).", percent(*cost.Value), interval(cost))
}

// forecastSentence counts the rows of the table of hosts, and nothing else.
func forecastSentence(r *verify.Result) string {
	total := len(r.Having(verify.Changed))
	words := map[verify.Outcome]string{
		verify.Above: "ran above its range", verify.Saturated: "ran full", verify.Below: "ran below its range",
		verify.Near: "fell just outside its range", verify.Within: "stayed within its range",
	}
	var parts []string
	for _, outcome := range verify.Outcomes {
		switch n := len(r.With(outcome)); {
		case n == 0:
		case total == 1:
			parts = append(parts, "the host "+words[outcome])
		case n == total:
			parts = append(parts, fmt.Sprintf("all %s %s", result.Count(n, "host"), words[outcome]))
		case len(parts) == 0:
			parts = append(parts, fmt.Sprintf("%s of %s %s", result.Number(n), result.Count(total, "host"), words[outcome]))
		default:
			parts = append(parts, result.Number(n)+" "+words[outcome])
		}
	}
	verdict := map[verify.Outcome]string{
		verify.Above: "was too low", verify.Saturated: "cannot be confirmed", verify.Below: "was too high",
		verify.Near: "nearly held", verify.Within: "held",
	}[r.Outcome]
	if missed := r.Outcome == verify.Above || r.Outcome == verify.Below; missed && 2*len(r.With(r.Outcome)) < total {
		verdict += " in places"
	}
	return fmt.Sprintf("The forecast %s: %s.", verdict, result.And(parts))
}
