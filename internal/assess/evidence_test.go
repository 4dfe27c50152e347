package assess

import (
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"headroom/internal/assess/demand"
	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/testenv/property"
)

const month = 4 * week

func at(hour float64) time.Time { return time.Unix(monday+int64(hour*3600), 0) }

// without gives a quiet load that has a gap wherever a test holds.
func without(gap func(day, hour int) bool) func(float64) float64 {
	return func(h float64) float64 {
		if gap(int(h/24)%7, int(h)%24) {
			return -1
		}
		return 0.2
	}
}

func TestHistorySupportsSafeOnlyIfItIsWholeRecentAndUncontradicted(t *testing.T) {
	type history struct {
		intervalSec int
		from, to    float64
		value       func(float64) float64
	}
	quiet := flat(0.2)
	for name, c := range map[string]struct {
		history
		reading    float64
		verdict    Verdict
		confidence Confidence
		code, says string
	}{
		"four weeks":               {history{1800, 0, month, quiet}, 0.2, Safe, High, "", ""},
		"a week":                   {history{1800, month - week, month, quiet}, 0.2, Safe, Medium, "", ""},
		"two-hour averages":        {history{7200, 0, month, quiet}, 0.2, Safe, Medium, codes.CoarseHistory, ""},
		"a week with a reboot":     {history{300, month - week, month, without(func(d, h int) bool { return d == 2 && h < 2 })}, 0.2, Safe, Medium, "", ""},
		"a slightly higher moment": {history{1800, 0, month, quiet}, 0.25, Safe, High, "", ""},
		"six days":                 {history{300, month - week + 24, month, quiet}, 0.2, Unknown, Low, codes.HistoryIncomplete, "Monday"},
		"weekends":                 {history{300, 0, month, without(func(d, _ int) bool { return d < 5 })}, 0.2, Unknown, Low, codes.HistoryIncomplete, "Monday, Tuesday"},
		"no mornings":              {history{300, 0, month, without(func(_, h int) bool { return h == 8 || h == 9 })}, 0.2, Unknown, Low, codes.HistoryIncomplete, "08:00-10:00 UTC"},
		"daily averages":           {history{86400, 0, month, quiet}, 0.2, Unknown, Low, codes.CoarseHistory, ""},
		"three weeks old":          {history{1800, -month, week, quiet}, 0.2, Unknown, Low, codes.HistoryStale, "9 Mar 2026"},
		"a higher reading":         {history{1800, 0, month, quiet}, 0.45, Unknown, Low, codes.HistoryContradicted, "45%"},
		"a full reading":           {history{1800, 0, month, quiet}, 0.93, Overloaded, Low, codes.HistoryContradicted, "93%"},
		"a quiet hour":             {history{300, month - 1, month, quiet}, 0.24, Unknown, Low, codes.OneReading, ""},
		"last year, and one day": {history{1800, -8000, month, func(h float64) float64 {
			if h > -7000 && h < month-24 {
				return -1
			}
			return 0.2
		}}, 0.2, Unknown, Low, codes.HistoryIncomplete, ""},
		"a quiet year, then a busy fortnight": {history{1800, -8000, month, func(h float64) float64 {
			return 0.2 + 0.73*math.Floor(min(max(h, 0)/(2*week), 1))
		}}, 0.2, Overloaded, High, "", ""},
		"a quiet month, then a busy day": {history{1800, 0, month, func(h float64) float64 {
			return 0.2 + 0.73*math.Floor(min(h/(month-12), 1))
		}}, 0.2, Tight, High, codes.NextMonth, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(3, SCAv1)
			f.Sources = []estate.Source{{CollectedAt: at(month)}}
			for i := range f.Hosts {
				f.Hosts[i].Usage = &c.reading
				f.series(f.Hosts[i].ID, estate.CPUUsage, c.intervalSec, c.from, c.to, c.value)
			}
			r := f.run(t)
			h, cluster := r.Hosts[0], r.Clusters[0]
			if h.Verdict != c.verdict || cluster.Verdict != c.verdict || h.Confidence != c.confidence || cluster.Confidence != c.confidence {
				t.Errorf("the host is %s (%s) and the cluster %s (%s): %v", h.Verdict, h.Confidence, cluster.Verdict, cluster.Confidence, h.Reasons)
			}
			if c.code != "" && !h.Reasons.Has(c.code) || !strings.Contains(h.Reasons.Sentences(), c.says) {
				t.Errorf("reasons: %v", h.Reasons)
			}
			if unknown := c.verdict == Unknown; unknown != (h.Provisional != nil) || unknown != (cluster.Provisional != nil) ||
				(c.confidence == Low) != (h.Margin == nil) || unknown && !cluster.Reasons.Has(c.code) {
				t.Errorf("provisional %v, margin %v, reasons %v", h.Provisional, h.Margin, cluster.Reasons)
			}
		})
	}
}

func TestAnUndatedInventoryIsAsNewAsItsLastBoot(t *testing.T) {
	f := newFixture(1, SCAv1).steady(estate.CPUUsage, 0.2)
	f.Hosts[0].BootTime = at(3 * month)
	h := f.run(t).Hosts[0]
	judged(t, h.Verdict, h.Reasons, Unknown, codes.HistoryStale)
}

func TestBusyDailyAveragesAreNotHiddenByAQuietWeek(t *testing.T) {
	f := newFixture(1, SCAv1).steady(estate.CPUUsage, 0.2)
	f.series("h0", estate.CPUUsage, 86400, -2*week, 0, flat(0.93))
	judged(t, f.run(t).Hosts[0].Verdict, nil, Overloaded)
}

func TestAMissingHostLeavesItsClusterUnproven(t *testing.T) {
	f := loaded(4, 0.2)
	f.vm(0, 2).HostID = ""
	if c := f.run(t).Clusters[0]; c.Verdict != Unknown || c.Provisional == nil || !c.Reasons.Has(codes.HostMissing) {
		t.Errorf("got %s: %v", c.Verdict, c.Reasons)
	}
}

func TestDatesAndOldInputs(t *testing.T) {
	f := newFixture(1, SCAv1).steady(estate.CPUUsage, 0.2)
	f.Sources = []estate.Source{{CollectedAt: at(week)}}
	for days, old := range map[float64]bool{29: false, 31: true} {
		f.options.Now = at(week + 24*days)
		r := f.run(t)
		if want := "The inventory dates from 9 Mar 2026, and the history covers 2 Mar 2026 to 9 Mar 2026."; r.Dates.String() != want {
			t.Error(r.Dates)
		}
		if r.Warnings.Has(codes.OldInput) != old {
			t.Errorf("after %v days: %v", days, r.Warnings)
		}
	}
}

func TestTheMarginFollowsTheHistory(t *testing.T) {
	margin := func(vms, intervalSec int, hours float64, value func(float64) float64) float64 {
		f := newFixture(1, SCAv1)
		f.options.Fit = demand.Fitted
		f.series("h0", estate.CPUUsage, intervalSec, 0, hours, value)
		for range vms {
			f.vm(0, 1)
		}
		return *f.run(t).Hosts[0].Margin
	}
	usual := daily(0.1, 0.4, 8, 12)
	base := margin(40, 1800, month, usual)
	for name, wilder := range map[string]float64{
		"fewer VMs":       margin(10, 1800, month, usual),
		"fewer days":      margin(40, 1800, week, usual),
		"coarser samples": margin(40, 7200, month, usual),
		"one freak day":   margin(40, 1800, month, func(h float64) float64 { return usual(h) * (1 + 0.5*(1-min(math.Floor(h/24), 1))) }),
	} {
		if base < 1.05 || wilder < base+0.03 {
			t.Errorf("%s give %.3f, against %.3f", name, wilder, base)
		}
	}
}

func TestTheMarginMakesABorderlineHostTight(t *testing.T) {
	f := loaded(1, 0.8)
	judged(t, f.run(t).Hosts[0].Verdict, nil, Safe)
	f.options.Fit = demand.Fitted
	h := f.run(t).Hosts[0]
	judged(t, h.Verdict, h.Reasons, Tight, codes.NextMonth)
	nearRange(t, h.LoadAfter, 0.8, 0.8, 0.8)
	near(t, "break-even", *h.BreakEven, 0.9/0.8)
}

func TestSteadyGrowthIsPointedOut(t *testing.T) {
	f := newFixture(2, SCAv1)
	for _, h := range f.Hosts {
		f.series(h.ID, estate.CPUUsage, 1800, 0, month, func(hour float64) float64 { return 0.1 + 0.1*hour/month })
	}
	c := f.run(t).Clusters[0]
	judged(t, c.Verdict, c.Reasons, Safe, codes.Rising)
}

func TestMoreLoadOnAnyDayNeverLowersNextMonth(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		days := rapid.SliceOfN(rapid.Float64Range(0, 0.6), 7, 40).Draw(rt, "days")
		interval := rapid.SampledFrom([]int{1800, 7200}).Draw(rt, "interval")
		nextMonth := func() float64 {
			f := newFixture(1, SCAv1)
			f.options.Fit = demand.Fitted
			f.series("h0", estate.CPUUsage, interval, 0, float64(24*len(days)), func(hour float64) float64 { return days[int(hour/24)] })
			h := f.run(t).Hosts[0]
			return h.LoadAfter.High * *h.Margin
		}
		before := nextMonth()
		days[rapid.IntRange(0, len(days)-1).Draw(rt, "day")] += rapid.Float64Range(0, 0.3).Draw(rt, "more")
		if after := nextMonth(); after < before-1e-5 {
			rt.Fatalf("next month's load fell from %v to %v", before, after)
		}
	})
}
