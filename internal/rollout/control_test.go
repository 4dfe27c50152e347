package rollout_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"headroom/internal/assess"
	"headroom/internal/calendar"
	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/lab/actions"
	"headroom/internal/rollout"
	"headroom/internal/rollout/journal"
)

// twoClusters has esx1 to esx3 in prod, and esx4 to esx6 in test.
func twoClusters() *estate.Estate {
	e := hyperV(6)
	second := e.Clusters[0]
	second.ID, second.Name, second.Rules = id("domain", 2), "test", nil
	e.Clusters = append(e.Clusters, second)
	for i := 3; i < 6; i++ {
		e.Hosts[i].ClusterID, e.VMs[i].ClusterID = second.ID, second.ID
	}
	return e
}

func onTwoClusters(t *testing.T) (*site, *paper) {
	s, d := onPaper(t, makePlan(t, twoClusters(), assess.Core, asked{}), 6)
	d.e = twoClusters()
	d.x = d.e.Index()
	return s, d
}

// doesAsShown runs, and demands that the hosts finish in the waves that the preview gave them.
func (s *site) doesAsShown(state rollout.State, o rollout.Options) (hosts []string) {
	s.t.Helper()
	o.AcceptLowConfidence = true
	r, err := rollout.Prepare(s.t.Context(), s.plan, s.driver, slices.Clone(s.entries), o)
	if err != nil {
		s.t.Fatal(err)
	}
	var shown, done []string
	preview, earlier := r.Preview(), len(s.entries)
	for _, h := range preview.First {
		shown = append(shown, h.Name+" first")
	}
	for _, w := range preview.Waves[:preview.Expected] {
		for _, change := range w.Changes {
			shown = append(shown, fmt.Sprint(change.Name, " ", w.Number))
		}
	}
	if err := r.Run(s.t.Context(), &s.book); err != nil || r.Result().State != state {
		s.t.Fatalf("got %+v, %v", r.Result(), err)
	}
	when := " first"
	for _, e := range s.entries[earlier:] {
		if e.Action == rollout.ActionWave {
			when = fmt.Sprint(" ", e.Wave)
		} else if e.Action == rollout.ActionHost && e.Result == journal.OK {
			done, hosts = append(done, e.Host.Name+when), append(hosts, e.Host.Name)
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(shown)), slices.Sorted(slices.Values(done))); diff != "" {
		s.t.Errorf("(-shown +done):\n%s", diff)
	}
	slices.Sort(hosts)
	return hosts
}

func (s *site) changes(want string, state rollout.State, o rollout.Options) {
	s.t.Helper()
	if got := strings.Join(s.doesAsShown(state, o), " "); got != want {
		s.t.Errorf("changed %q, want %q", got, want)
	}
}

func TestARunDoesWhatItShowedWhereverTheLastWasKilled(t *testing.T) {
	t.Parallel()
	p := makePlan(t, hyperV(5), assess.Core, asked{Parallel: 2})
	for _, o := range []rollout.Options{forward, undo} {
		for n := 1; n < 90; n++ {
			s, _ := onPaper(t, p, 5)
			s.killAt(n, true)
			_, _ = s.run(forward)
			s.doesAsShown(rollout.Done, o)
		}
	}
}

func TestAnInterruptedWaveCountsAsOne(t *testing.T) {
	p := makePlan(t, hyperV(3), assess.Core, asked{})
	for _, action := range []string{rollout.ActionMigrate, rollout.ActionEnter, rollout.ActionBoot, rollout.ActionExit} {
		s, _ := onPaper(t, p, 3)
		s.killBefore(action, journal.OK)
		s.mustFail("killed", forward)
		s.changes("esx1", rollout.Paused, rollout.Options{Waves: 1})
	}
}

func TestNarrowing(t *testing.T) {
	s, d := onTwoClusters(t)
	d.e.Hosts[0].Scheduler = estate.Root
	s.mustFail("esx1: it ran classic when the plan was made", forward)
	s.changes("esx4 esx6", rollout.Paused, rollout.Options{Clusters: []string{"TEST"}, SkipHosts: []string{"esx5"}})
	s.changes("esx2", rollout.Paused, rollout.Options{Hosts: []string{"esx2"}})
	s.changes("esx4", rollout.Paused, rollout.Options{Undo: true, Hosts: []string{"esx4"}})

	d.e.Hosts, d.e.VMs = d.e.Hosts[1:], d.e.VMs[1:]
	s.mustFail("leave it out with --skip-host", forward)
	s.changes("esx4 esx5", rollout.Paused, rollout.Options{Clusters: []string{"test"}})
	s.mustFail(`no host is named "esx9"`, rollout.Options{SkipHosts: []string{"esx9"}})
	s.mustFail("leave none", rollout.Options{Hosts: []string{"esx2"}, SkipHosts: []string{"esx2"}})
}

func TestAHostThatIsStuckHoldsUpNoOtherCluster(t *testing.T) {
	s, d := onTwoClusters(t)
	d.blind = true
	s.mustFail("cannot be confirmed", rollout.Options{Clusters: []string{"prod"}, Timeout: 300 * time.Millisecond})
	d.blind = false
	if res := s.mustReach(rollout.Paused, rollout.Options{Clusters: []string{"test"}}); res.HostsLeft != 3 || !res.Warnings.Has(codes.LeftPartWay) {
		t.Errorf("got %+v", res)
	}
	part, err := rollout.Reach(s.plan, rollout.Options{Hosts: []string{"esx5"}})
	if err != nil || len(part.Clusters) != 1 || len(part.Estate.Hosts) != 3 {
		t.Errorf("the driver must reach %+v, %v", part, err)
	}
}

func TestAShortNameMustFitOneHost(t *testing.T) {
	e := hyperV(3)
	e.Hosts[0].Name, e.Hosts[1].Name = "esx01.site-a", "esx01.site-b"
	p := makePlan(t, e, assess.Core, asked{})
	for _, o := range []rollout.Options{{Hosts: []string{"esx01"}}, {SkipHosts: []string{"esx01"}}} {
		if _, err := rollout.Reach(p, o); err == nil || !strings.Contains(err.Error(), "esx01.site-b") {
			t.Errorf("got %v", err)
		}
	}
}

func TestUndoSaysWhichHostsStayOnTheNewScheduler(t *testing.T) {
	pending := func(e *estate.Estate) *estate.Estate {
		e.Hosts[0].Configured = estate.SCAv2
		e.Hosts[0].Options["VMkernel.Boot.hyperthreadingMitigation"] = "true"
		e.Hosts[0].Options["VMkernel.Boot.hyperthreadingMitigationIntraVM"] = "false"
		return e
	}
	s := roll(t, pending(cluster(3)), asked{Hosts: only(1, 2)})
	s.mustReach(rollout.Done, forward)
	res := s.mustReach(rollout.Done, undo)
	if s.expect("scav2 1", "default 2", "default 0"); len(res.Warnings) != 1 || !strings.HasPrefix(res.Warnings[0].Message, "esx1 stays on SCAv2") {
		t.Errorf("got %+v", res.Warnings)
	}
}

func TestCanariesGetVMsBackThroughAnyKill(t *testing.T) {
	t.Parallel()
	canaries := rollout.Options{Canaries: true}
	for n, killed := 1, true; killed; n++ {
		s, d := onTwoClusters(t)
		s.killAt(n, false)
		_, err := s.run(canaries)
		killed = err != nil
		res := s.mustReach(rollout.Paused, canaries)
		for _, h := range res.Hosts {
			if len(res.Hosts) != 2 || d.reboots[h.ID] != 1 || len(d.e.Index().RunningOn[h.ID]) == 0 {
				t.Fatalf("after a kill at entry %d: %+v, with VMs %+v", n, res.Hosts, d.e.VMs)
			}
		}
		if d.x.Hosts[res.Hosts[0].ID].ClusterID == d.x.Hosts[res.Hosts[1].ID].ClusterID {
			t.Fatal("one cluster had both canaries")
		}
	}
}

func TestSoak(t *testing.T) {
	soak := rollout.Options{Soak: 20 * time.Millisecond}
	t.Run("goes on after a canary that keeps to its forecast", func(t *testing.T) {
		s := roll(t, cluster(3), asked{})
		s.mustReach(rollout.Paused, rollout.Options{Waves: 1})
		s.mustReach(rollout.Paused, rollout.Options{Soak: soak.Soak, Waves: 1})
		s.mustReach(rollout.Done, soak)
		if got := s.last(rollout.ActionSoak); s.count(rollout.ActionSoak) != 1 || got.Data[rollout.DataLoad] <= "0.000" {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("stops at one that runs above it", func(t *testing.T) {
		s := roll(t, cluster(3), asked{})
		s.lab.SetFaults(actions.Fault{Kind: actions.RunsHot})
		for range 2 {
			s.mustFail("that the plan forecast for its VMs", soak)
			s.expect("scav2 1", "default 0", "default 0")
		}
	})
	t.Run("stops at one with nothing to run", func(t *testing.T) {
		s := roll(t, cluster(3), asked{})
		s.mustReach(rollout.Paused, rollout.Options{Canaries: true})
		for vm := range 3 {
			s.powerOff(vm + 1)
		}
		s.mustFail("no load to watch", soak)
	})
}

func TestUntilGoesByThePlanAndThenByTheJournal(t *testing.T) {
	s, _ := onPaper(t, makePlan(t, hyperV(3), assess.Core, asked{}), 3)
	within := func(d time.Duration) rollout.Options { return rollout.Options{Until: time.Now().Add(d), Waves: 1} }
	s.changes("", rollout.Paused, within(time.Minute))
	s.changes("esx1", rollout.Paused, within(time.Hour))
	for i, e := range s.entries {
		if e.Action == rollout.ActionWave && e.Result == journal.Started {
			s.entries[i].Time = e.Time.Add(-2 * time.Hour)
		}
	}
	if res := s.mustReach(rollout.Paused, within(time.Hour)); res.HostsLeft != 2 || !strings.Contains(res.Message, "expected to take 2 h 0") {
		t.Errorf("got %+v", res)
	}
	s.changes("esx2", rollout.Paused, within(3*time.Hour))
}

// windowFrom is a calendar with one window, which opens and closes at these distances from now.
func windowFrom(t *testing.T, opens, closes time.Duration) *calendar.Calendar {
	now := time.Now().UTC()
	window, err := calendar.Parse(now.Add(opens).Format("Mon 15:04-") + now.Add(closes).Format("15:04"))
	if err != nil {
		t.Fatal(err)
	}
	windows, err := calendar.New(time.UTC, []calendar.Window{window})
	if err != nil {
		t.Fatal(err)
	}
	return windows
}

func TestWindows(t *testing.T) {
	later := rollout.Options{Until: time.Now().Add(48 * time.Hour)}
	for name, c := range map[string]struct {
		opens, closes time.Duration
		bound         bool
		o             rollout.Options
		pause         string
	}{
		"a bound wave waits for one":          {time.Hour, 5 * time.Hour, true, later, "has room only for the load of a change window"},
		"and must end in it":                  {-time.Hour, 3 * time.Minute, true, later, "the change window closes"},
		"and runs in it":                      {-time.Hour, 5 * time.Hour, true, forward, ""},
		"another may run outside":             {time.Hour, 5 * time.Hour, false, forward, ""},
		"a run ends with the one it began in": {-time.Hour, 3 * time.Minute, false, forward, "the change window closes"},
		"unless --until says otherwise":       {-time.Hour, 3 * time.Minute, false, later, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s, d := onPaper(t, makePlan(t, hyperV(3), assess.Core, asked{Hosts: only(1)}), 3)
			s.plan.Calendar, s.plan.Clusters[0].Waves[0].OnlyInWindow = windowFrom(t, c.opens, c.closes), c.bound
			res, err := s.run(c.o)
			if err != nil || !strings.Contains(res.Message, c.pause) || (res.State == rollout.Done) != (c.pause == "") ||
				res.Warnings.Has(codes.OutsideWindow) != (c.opens > 0 && !c.bound) {
				t.Fatalf("got %+v, %v", res, err)
			}
			if c.bound && len(d.e.Index().RunningOn[id("host", 1)]) == 0 {
				t.Error("the host was left empty for the week")
			}
		})
	}
}

func TestParseUntil(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2026, 3, 28, 22, 0, 0, 0, berlin) // the Saturday before summer time
	for text, want := range map[string]string{
		"06:00": "29 06:00 +02", "6:00": "29 06:00 +02", "23:30": "28 23:30 +01", " sunday  06:00": "29 06:00 +02",
		"Sat 21:00": "04 21:00 +02", "2026-03-30 05:00": "30 05:00 +02", "2026-03-30T05:00:00Z": "30 05:00 +00",
		"": "", "4h": "", "25:00": "", "Son 06:00": "", "03/04/2026 06:00": "",
	} {
		got, err := rollout.ParseUntil(text, now)
		if (err != nil) != (want == "") || err == nil && got.Format("02 15:04 -07") != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
