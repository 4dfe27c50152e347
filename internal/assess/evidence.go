package assess

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"headroom/internal/assess/demand"
	"headroom/internal/codes"
	"headroom/internal/result"
)

// evidence is how far the input can support the verdict safe.
type evidence struct {
	days, coarseness float64
	// doubts say what is missing from the history. With any, safe is only provisional.
	doubts result.Notes
	// unread say which facts of the inventory could not be read. With any, nothing is safe.
	unread result.Notes
}

// confidence follows the days and the resolution of the history. Exact counters narrow a range, but
// say nothing about next month.
func (e evidence) confidence() Confidence {
	const monthDays, fine = 0.9 * 28, 0.1
	switch {
	case e.days == 0 || len(e.doubts)+len(e.unread) > 0:
		return Low
	case e.days >= monthDays && e.coarseness <= fine:
		return High
	}
	return Medium
}

// thin reports whether the history is too thin to say anything of next month.
func (e evidence) thin() bool { return e.days == 0 || len(e.doubts) > 0 }

// qualify turns the verdict on what was seen into the verdict, and the provisional one.
func (e evidence) qualify(seen Verdict) (Verdict, *Verdict) {
	switch {
	case seen != Safe:
		return seen, nil
	case len(e.unread) > 0:
		return Unknown, nil
	case e.thin():
		return Unknown, &seen
	}
	return Safe, nil
}

// marginOf is the factor by which next month's peak may pass the one seen, or 1 on thin evidence.
func (o *Options) marginOf(p demand.Peaks, e evidence, vms int) float64 {
	if e.thin() || p.Empty() {
		return 1
	}
	shape := p.Shape(o.Percentile)
	shape.VMs, shape.Days, shape.Coarseness = vms, e.days, e.coarseness
	return o.Fit.Margin(shape)
}

// weigh judges a host's history against the time of the newest input.
func weigh(h *member, newest time.Time) evidence {
	r := h.record
	seen := r.Coverage.Before(newest)
	e := evidence{days: seen.Days, coarseness: seen.Coarseness}
	switch {
	case !h.hasLoad():
	case r.Contradicted != nil:
		e.doubts.Addf(codes.HistoryContradicted, "The inventory shows it at %s CPU, but its history never passes %s, "+
			"so the history misses its real load. The forecast uses the one reading.",
			result.Percent(r.Contradicted.Reading), result.Percent(r.Contradicted.Busiest))
	case r.OneReading && h.UsageIsPeak:
		e.doubts.Addf(codes.OneReading, "The input gives only its highest load, and not how long that lasted or which days were recorded.")
	case r.OneReading:
		e.doubts.Addf(codes.OneReading, "Its load is one reading, not a peak.")
	}
	switch {
	case r.To.IsZero():
	case newest.Sub(r.To) > demand.MostAgeDays*24*time.Hour:
		e.doubts.Addf(codes.HistoryStale, "Its history ends on %s, more than %d days before the newest input (%s).",
			result.Day(r.To), demand.MostAgeDays, result.Day(newest))
	case len(r.Coverage) == 0:
		e.doubts.Addf(codes.CoarseHistory, "Its history holds only averages over more than two hours, which hide each day's peak.")
	case !seen.WholeWeek():
		e.doubts.Addf(codes.HistoryIncomplete, "Its recent history does not cover a whole week: it has nothing for %s.", unseen(seen))
	}
	for _, fact := range h.Unread {
		e.unread.Addf(codes.UnreadFact, "The input does not give the %s of %s.", fact, h.Name)
	}
	for _, v := range h.guests {
		for _, fact := range v.Unread {
			e.unread.Addf(codes.UnreadFact, "The input does not give the %s of VM %s.", fact, v.Name)
		}
	}
	return e
}

// unseen words the parts of the week that a history lacks.
func unseen(e demand.Evidence) string {
	weekdays, hours := e.Unseen()
	var parts []string
	if len(weekdays) == 7 {
		return "most hours of every weekday"
	}
	for _, day := range weekdays {
		parts = append(parts, day.String())
	}
	var spans []string
	for len(hours) > 0 {
		n := 1
		for n < len(hours) && hours[n] == hours[0]+n {
			n++
		}
		spans, hours = append(spans, fmt.Sprintf("%02d:00-%02d:00", hours[0], hours[0]+n)), hours[n:]
	}
	if len(spans) > 0 {
		parts = append(parts, result.Some(spans)+" UTC on some days")
	}
	return strings.Join(parts, ", ")
}

// pooledEvidence is that of the group's worst host, with the doubts put as they concern a cluster.
func (g *group) pooledEvidence() (e evidence) {
	working := where(g.hosts, func(h *member) bool { return h.working() && h.hasLoad() })
	for i, h := range working {
		if i == 0 || h.evidence.days < e.days {
			e.days = h.evidence.days
		}
		e.coarseness = max(e.coarseness, h.evidence.coarseness)
	}
	for _, doubt := range []struct{ code, message string }{
		{codes.HistoryContradicted, "The inventory shows a higher load than any in the history of %s, so that history misses the real load."},
		{codes.OneReading, "The load of %s is one reading, not a peak."},
		{codes.HistoryStale, "The history of %s is much older than the newest input."},
		{codes.CoarseHistory, "The history of %s holds only averages over more than two hours, which hide each day's peak."},
		{codes.HistoryIncomplete, "The recent history of %s does not cover every weekday and hour."},
	} {
		var found []string
		for _, h := range working {
			if h.evidence.doubts.Has(doubt.code) {
				found = append(found, h.Name)
			}
		}
		if len(found) > 0 {
			e.doubts.Addf(doubt.code, doubt.message, someOf(found, len(g.hosts)))
		}
	}
	if len(g.strays) > 0 {
		e.doubts.Addf(codes.HostMissing, "The host of %s is missing from the input, so part of the cluster's load is unknown.",
			result.Count(len(g.strays), "running VM"))
	}
	if g.cluster != nil {
		for _, fact := range g.cluster.Unread {
			e.unread.Addf(codes.UnreadFact, "The input does not give its %s.", fact)
		}
	}
	for _, h := range g.hosts {
		e.unread = append(e.unread, h.evidence.unread...)
	}
	for _, v := range g.strays {
		for _, fact := range v.Unread {
			e.unread.Addf(codes.UnreadFact, "The input does not give the %s of VM %s.", fact, v.Name)
		}
	}
	return e
}

// explain adds the doubts to some reasons. Of many unread facts it gives the first few.
func (e evidence) explain(why *result.Notes) {
	const most = 3
	*why = slices.Concat(*why, e.doubts, e.unread[:min(len(e.unread), most)])
	if more := len(e.unread) - most; more > 0 {
		why.Addf(codes.UnreadFact, "It lacks %s too.", result.Count(more, "other fact"))
	}
}
