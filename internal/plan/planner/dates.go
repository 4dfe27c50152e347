package planner

import (
	"fmt"
	"time"

	"headroom/internal/plan"
	"headroom/internal/result"
)

// date puts the waves, in their order, into the calendar's windows from a start on. A wave that would
// run past the end of one window waits for the next that is long enough.
func date(p *plan.Plan, start time.Time) error {
	at := start.Add(time.Minute - 1).Truncate(time.Minute).In(p.Calendar.Zone.Location)
	span, longest := p.Calendar.Next(at), p.Calendar.Longest()
	for i := range p.Clusters {
		c := &p.Clusters[i]
		for n := range c.Waves {
			w := &c.Waves[n]
			needs := time.Duration(w.Minutes()) * time.Minute
			if needs > longest {
				return fmt.Errorf("the wave of %s in %s needs %s, but the longest window lasts %s: give a longer --window, "+
					"or leave that cluster out", result.Some(w.HostNames()), c.Name, plan.Duration(w.DurationSec),
					plan.Duration(int(longest.Seconds())))
			}
			for at = result.Later(at, span.Start); at.Add(needs).After(span.End); at = span.Start {
				span = p.Calendar.Next(span.End)
			}
			w.StartsAt, w.EndsAt = new(at), new(at.Add(needs))
			at = *w.EndsAt
		}
	}
	return nil
}
