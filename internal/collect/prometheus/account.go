package prometheus

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"headroom/internal/codes"
	"headroom/internal/input/samples"
	"headroom/internal/result"
)

const minute = "2006-01-02 15:04 UTC"

// account records what a feed gave, and warns of the hosts' history that it did not give. A VM has
// no samples while it is off, so its gaps are no news.
func (h *harvest) account(f feed, p *pager, store *samples.Store, fromSec, toSec int64) {
	used := Used{Exporter: f.exporter, Metric: f.metric, Query: p.query, Counter: f.counter, IntervalSec: int(p.stepSec)}
	var gappy, late []string
	var missing, latestStart int64
	for s := range store.All() {
		host := h.index.Hosts[s.EntityID]
		if host == nil {
			used.VMs++
			continue
		}
		used.Hosts++
		// The last step may still be on its way.
		if n := (max(toSec-p.stepSec, s.Times[len(s.Times)-1])-s.Times[0])/p.stepSec + 1 - int64(len(s.Times)); n > 0 {
			missing, gappy = missing+n, append(gappy, host.Name)
		}
		if s.Times[0] > fromSec+daySec {
			latestStart, late = max(latestStart, s.Times[0]), append(late, host.Name)
		}
	}
	what := fmt.Sprintf("%s: %s", h.client.Name, cmp.Or(f.metric, "the query"))
	if p.lostSec > 0 {
		h.warnings.Addf(codes.HistoryPartial, "%s: the server failed or answered only in part for %s, starting at %s (%s). That time is a "+
			"gap in the history. Collect again to fill it in.",
			what, result.Count(int((p.lostSec+hourSec-1)/hourSec), "hour"), p.firstLost.Format(minute), p.why)
	}
	// The counters of one exporter have the same gaps, which are told once.
	told := slices.ContainsFunc(h.used, func(u Used) bool { return u.Exporter == f.exporter && u.Hosts >= used.Hosts })
	if slices.Sort(gappy); len(gappy) > 0 && !told {
		h.warnings.Addf(codes.HistoryGaps, "%s lacks %s of %s, where the exporter was not reached or a reboot reset its counters. "+
			"They are gaps, not idle time, and a peak at those times would not be seen.", what, result.Count(int(missing), "sample"), result.Some(gappy))
	}
	if slices.Sort(late); len(late) > 0 && !told {
		h.warnings.Addf(codes.ShortRetention, "%s has as little as %.1f of the %d days that were asked for, on %s. Prometheus keeps 15 "+
			"days unless --storage.tsdb.retention.time says more.", what,
			h.Until.Sub(time.Unix(latestStart, 0)).Hours()/24, h.Days, result.Some(late))
	}
	if used.Hosts+used.VMs > 0 {
		h.used = append(h.used, used)
	}
}
