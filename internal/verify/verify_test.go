package verify_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"headroom/internal/estate"
	"headroom/internal/lab/generate"
	"headroom/internal/measure/compare"
	"headroom/internal/platform"
	"headroom/internal/verify"
)

func wantNear(t *testing.T, what string, e verify.Estimate, truth, tolerance float64) {
	t.Helper()
	if e.Value == nil || math.Abs(*e.Value-truth) > tolerance || !covers(e, truth) {
		got, _ := json.Marshal(e)
		t.Errorf("%s: got %s, want %v", what, got, truth)
	}
}

func hostNamed(t *testing.T, r *verify.Result, name string) verify.Host {
	t.Helper()
	i := slices.IndexFunc(r.Hosts, func(h verify.Host) bool { return h.Named(name) })
	if i < 0 {
		t.Fatalf("no host is named %s", name)
	}
	return r.Hosts[i]
}

func TestRecoversPlantedValues(t *testing.T) {
	for name, edit := range map[string]func(*world){
		"low yield":       func(w *world) { w.yield, w.guestCost = 1.15, 0.19 },
		"high yield":      func(w *world) { w.yield, w.guestCost = 1.55, 0 },
		"growth, moves":   func(w *world) { w.growth, w.moved = 0.1, 100 },
		"cpu.usage alone": func(w *world) { w.keep = estate.CPUUsage },
		"threads alone":   func(w *world) { w.keep = estate.CPUUtilization },
	} {
		t.Run(name, func(t *testing.T) {
			w := halves()
			w.hosts, w.changed = 32, 16
			edit(&w)
			r := w.run(t)
			wantNear(t, "yield", r.Fit.Yield, w.yield, 0.1)
			wantNear(t, "guest cost", r.Fit.GuestCost, w.guestCost, 0.025)
			wantNear(t, "drift", *r.ControlDrift, w.growth, 0.01)
			if r.Warnings.Has("one-counter") != (w.keep != "") || r.Warnings.Has("controls-grew") != (w.growth > 0) {
				t.Errorf("warnings: %v", r.Warnings.Codes())
			}
			want := fmt.Sprintf("--yield %.2f --guest-cost %.0f%%", *r.Fit.Yield.Value, 100*max(*r.Fit.GuestCost.Value, 0))
			if got := strings.Join(r.Fit.Flags, " "); got != want {
				t.Errorf("flags: got %q, want %q", got, want)
			}
		})
	}
}

// Read as if threads landed independently, one counter would make SCAv2 itself look like a cost.
func TestPairedSchedulerFromOneCounter(t *testing.T) {
	w := halves()
	w.scheduler, w.yield = estate.SCAv2, 1.35
	exact := *w.run(t).ForecastError.Value
	for _, w.keep = range []estate.Metric{estate.CPUUsage, estate.CPUUtilization, estate.CPUCoreUtilization} {
		if got := *w.run(t).ForecastError.Value; math.Abs(got-exact) > 0.005 {
			t.Errorf("%s alone gives %.3f, and every counter %.3f", w.keep, got, exact)
		}
	}
}

func TestSaysWhatItCannotTell(t *testing.T) {
	for _, c := range []struct {
		yield, cost string
		edit        func(*world)
	}{
		{"confounded", "", func(w *world) { w.load = 0.3 }},
		{"too-quiet", "scheduler-only", func(w *world) { w.load, w.guestCost, w.options.SchedulerOnly = 0.2, 0, true }},
		{"same-scheduler", "", func(w *world) { w.scheduler = estate.Default }},
		{"no-fit", "scheduler-only", func(w *world) { w.guestCost, w.options.SchedulerOnly = 0.4, true }},
		{"too-short", "too-short", func(w *world) { w.changed, w.options.Days = w.hosts, 1 }},
		{"saturated", "saturated", func(w *world) { w.load, w.desktops = 30, false }},
	} {
		w := halves()
		c.edit(&w)
		f := w.run(t).Fit
		if f.Yield.Value != nil || slices.Contains(f.Flags, "--yield") || !f.Yield.Reasons.Has(c.yield) {
			t.Errorf("%s: the yield's reasons are %v, and the flags %v", c.yield, f.Yield.Reasons.Codes(), f.Flags)
		}
		if c.cost == "" {
			wantNear(t, c.yield, f.GuestCost, w.guestCost, 0.03)
		} else if f.GuestCost.Value != nil || !f.GuestCost.Reasons.Has(c.cost) {
			t.Errorf("%s: the guest cost's reasons are %v", c.yield, f.GuestCost.Reasons.Codes())
		}
	}
}

func TestJudgesTheForecast(t *testing.T) {
	for _, c := range []struct {
		forecastCost float64
		want         verify.Outcome
	}{{0, verify.Above}, {0.3, verify.Within}, {0.8, verify.Below}} {
		w := halves()
		w.load, w.guestCost, w.growth, w.options.GuestCost = 1.2, 0.3, 0.1, c.forecastCost
		r := w.run(t)
		nearly := c.want == verify.Within && r.Outcome == verify.Near
		if r.Outcome != c.want && !nearly || 2*len(r.With(c.want)) < w.changed {
			t.Errorf("forecast with %v: got %s, with %d hosts %s", c.forecastCost, r.Outcome, len(r.With(c.want)), c.want)
		}
		disk := r.Metrics[1].Results[1]
		if disk.Verdict != compare.Changed || *disk.Low > 0.3 || *disk.High < 0.3 || math.Abs(*disk.Center / *r.Metrics[1].Results[0].Center - 1 - *disk.Change) > 0.005 {
			t.Errorf("disk: %s by %v", disk.Verdict, *disk.Change)
		}
	}
}

func TestAllowsForVMs(t *testing.T) {
	w := halves()
	w.scheduler, w.guestCost, w.load = estate.Default, 0, 1
	w.edit = func(e *estate.Estate) {
		canary := e.Hosts[0].ID
		for i := range 8 {
			e.VMs[len(e.VMs)-1-i].HostID = canary
		}
		e.VMs[16].On, e.VMs[17].On, e.VMs[18].On = false, false, false
		for i := range 5 {
			fresh := e.VMs[32+i]
			fresh.ID, fresh.Name = fmt.Sprint("new-", i), fmt.Sprint("new-", i)
			e.VMs = append(e.VMs, fresh)
		}
		for i := range e.VMs {
			if v := &e.VMs[i]; v.HostID == e.Hosts[3].ID {
				v.ID, v.Name = "other-"+v.ID, "other-"+v.Name
			}
		}
	}
	r := w.run(t)
	if want := (verify.Churn{Moved: 8, Came: 5 + 16, Went: 3 + 16}); r.VMs != want {
		t.Errorf("got %+v, want %+v", r.VMs, want)
	}
	for _, name := range []string{"esx-c001-01", "esx-c001-02", "esx-c001-03", "esx-c001-12"} {
		if h := hostNamed(t, r, name); math.Abs(*h.Measured / *h.LoadBefore - 1) > 0.12 {
			t.Errorf("%s went from %.3f to %.3f", name, *h.LoadBefore, *h.Measured)
		}
	}
	if h := hostNamed(t, r, "esx-c001-04"); h.Role != verify.LeftOut || !h.Reasons.Has("vms-replaced") {
		t.Errorf("a host with only new VMs: %+v", h)
	}
	wantNear(t, "guest cost", r.Fit.GuestCost, 0, 0.02)
}

func TestMovesWithoutVMHistoryLeaveAHostOut(t *testing.T) {
	w := halves()
	w.edit = func(e *estate.Estate) {
		for i := range 8 {
			e.VMs[i].HostID = e.Hosts[1].ID
		}
	}
	before, after := w.snapshots()
	before.History = edited{before.History, func(s *estate.Series) {
		if strings.Contains(s.EntityID, "/vm-") {
			s.Times = nil
		}
	}}
	r := run(t, before, after, w.options)
	if lost := r.Having(verify.LeftOut); len(lost) != 2 || !lost[0].Reasons.Has("no-vm-history") || !r.Warnings.Has("left-out") {
		t.Errorf("left out: %+v", lost)
	}
}

// A later snapshot holds weeks from before the change, and hours in which hosts stood empty.
func TestUsesOnlyWhatFollowsTheRollout(t *testing.T) {
	w := halves()
	before, after := w.snapshots()
	rolloutEnd, repair := firstCollection.Add(3*day), firstCollection.Add(6*day).Truncate(2*time.Hour).Unix()
	after.Estate.Hosts[5].BootTime = rolloutEnd
	after.History = edited{after.History, func(s *estate.Series) {
		for i, at := range s.Times {
			if at <= rolloutEnd.Unix() {
				s.Values[i] *= 1.5
			} else if s.EntityID == after.Estate.Hosts[0].ID && at > repair && at <= repair+10*3600 {
				s.Values[i] = 0.001
			}
		}
	}}
	r := run(t, before, after, w.options)
	wantNear(t, "guest cost", r.Fit.GuestCost, w.guestCost, 0.03)
	if wait := r.After.From.Sub(rolloutEnd); wait < time.Hour || wait > 3*time.Hour {
		t.Errorf("the later period starts %v after the last reboot", wait)
	}
	if first, second := r.Hosts[0].Hours, r.Hosts[1].Hours; first > second-6 {
		t.Errorf("a host that stood empty has %d hours, and its neighbour %d", first, second)
	}
}

// rolledUp keeps what vCenter does at statistics level 1: cpu.usage alone, in two-hour means.
func rolledUp(h estate.History) estate.History {
	return edited{h, func(s *estate.Series) {
		fine := *s
		s.Times, s.Values, s.IntervalSec = nil, nil, 7200
		if fine.IntervalSec != 300 || fine.Metric != estate.CPUUsage {
			return
		}
		var n float32
		for i, at := range fine.Times {
			if end := (at + 7199) / 7200 * 7200; len(s.Times) == 0 || s.Times[len(s.Times)-1] != end {
				s.Times, s.Values, n = append(s.Times, end), append(s.Values, 0), 0
			}
			n++
			s.Values[len(s.Values)-1] += (fine.Values[i] - s.Values[len(s.Values)-1]) / n
		}
	}}
}

// Turbo inflates cpu.usage by a tenth here, which must not pass for a saving.
func TestReadsBothPeriodsFromTheSameCounters(t *testing.T) {
	w := halves()
	w.changed = w.hosts
	before, after := w.snapshots()
	before.History = rolledUp(before.History)
	r := run(t, before, after, w.options)
	wantNear(t, "guest cost", r.Fit.GuestCost, w.guestCost, 0.03)
	if !r.Warnings.Has("no-control") || r.ControlDrift != nil || len(r.Metrics) != 2 {
		t.Errorf("%d metrics, and warnings %v", len(r.Metrics), r.Warnings.Codes())
	}
}

func TestGuestPatchesMustBeNamed(t *testing.T) {
	w := halves()
	w.scheduler, w.guestCost = estate.Default, 0.2
	before, after := w.snapshots()
	named := map[string]bool{}
	for i, h := range before.Estate.Hosts {
		after.Estate.Hosts[i].Build, after.Estate.Hosts[i].BootTime, named[h.ID] = h.Build, h.BootTime, i < w.changed
	}
	r := run(t, before, after, verify.Options{})
	if !r.Warnings.Has("no-change-seen") || !r.Warnings.Has("change-time-unknown") || len(r.Having(verify.Changed)) != w.hosts {
		t.Errorf("warnings: %v", r.Warnings.Codes())
	}
	after.Estate.VMs[len(after.Estate.VMs)-1].Features = []string{}
	r = run(t, before, after, verify.Options{Changed: named})
	wantNear(t, "guest cost", r.Fit.GuestCost, 0.2, 0.02)
	if !r.Warnings.Has("controls-patched") {
		t.Errorf("warnings: %v", r.Warnings.Codes())
	}
}

func TestChoosesControlsAndLeavesHostsOut(t *testing.T) {
	w := halves()
	w.hosts = 24
	w.edit = func(e *estate.Estate) {
		e.Hosts[0].Maintenance, e.Hosts[1].Cores, e.Hosts[2].BootTime = true, 64, firstCollection.Add(8*day-5*time.Hour)
		e.Hosts[6].ID = "added-again" // found by name, but its VMs have lost it
	}
	r := w.run(t)
	for name, want := range map[string]string{
		"esx-c001-01": "out-of-service", "esx-c001-02": "hardware-changed", "esx-c001-03": "too-short", "esx-c002-01": "other-cluster",
	} {
		if h := hostNamed(t, r, name); h.Role != verify.LeftOut || !h.Reasons.Has(want) {
			t.Errorf("%s: %s, %v", name, h.Role, h.Reasons.Codes())
		}
	}
	if h := hostNamed(t, r, "esx-c001-04"); h.Hours < 150 || r.Warnings.Has("unmatched-hosts") {
		t.Errorf("one late reboot left another host %d hours; warnings: %v", h.Hours, r.Warnings.Codes())
	}
}

func TestRefuses(t *testing.T) {
	before, after := halves().snapshots()
	stranger, bare, undated := after, after, before
	stranger.Estate = &estate.Estate{Hosts: []estate.Host{{ID: "x", Name: "elsewhere"}}}
	bare.History = estate.MemoryHistory(nil)
	undated.Estate = &estate.Estate{Hosts: before.Estate.Hosts}
	for want, pair := range map[string][2]verify.Snapshot{
		"give the earlier snapshot first": {after, before},
		"at the same moment":              {before, before},
		"no host in common":               {before, stranger},
		"after has no CPU history":        {before, bare},
		"has under 12 hours":              {after, undated},
	} {
		if _, err := verify.Run(context.Background(), pair[0], pair[1], verify.Options{Rules: platform.Rules}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDemoAWeekLater(t *testing.T) {
	was, history := generate.Demo(1, firstCollection)
	changed := generate.EverySecondHost(was, estate.SCAv1)
	is, week := generate.WeekLater(was, history, changed, 0.1)
	r := run(t, verify.Snapshot{Estate: was, History: history}, verify.Snapshot{Estate: is, History: week}, verify.Options{})
	wantNear(t, "guest cost", r.Fit.GuestCost, 0.1, 0.03)
	if got := r.Having(verify.Changed); len(got) != len(changed) || got[0].Hours < 150 || len(r.Warnings) > 0 {
		t.Errorf("%d of %d hosts changed; warnings: %v", len(got), len(changed), r.Warnings.Codes())
	}
}
