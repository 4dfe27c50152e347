package logon_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"headroom/internal/desktop/eventlog"
	"headroom/internal/desktop/eventtest"
	"headroom/internal/desktop/farmtest"
	"headroom/internal/desktop/logon"
	"headroom/internal/testenv"
	"headroom/internal/testenv/property"
)

var morning = time.Date(2026, 3, 2, 8, 0, 0, 0, time.UTC)

func analyze(o logon.Options, events ...[]eventlog.Event) *logon.Result {
	var c logon.Collector
	for _, e := range slices.Concat(events...) {
		if c.Wants(&e) {
			c.Add(e)
		}
	}
	return c.Analyze(o)
}

func phase(l logon.Logon, name string) logon.Phase {
	return l.Phases[slices.IndexFunc(l.Phases, func(p logon.Phase) bool { return p.Name == name })]
}

func show(ms *float64) string {
	if ms == nil {
		return "null"
	}
	return fmt.Sprintf("%.1f", *ms)
}

func without(events []eventlog.Event, channel string) []eventlog.Event {
	return slices.DeleteFunc(events, func(e eventlog.Event) bool { return strings.Contains(e.Channel, channel) })
}

func TestTheRealLogons(t *testing.T) {
	var c logon.Collector
	reader := eventlog.Reader{Sink: &c}
	if err := reader.ReadPaths(t.Context(), []string{testenv.Sample(t, "evtx")}, func(int, int) {}); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, l := range c.Analyze(logon.Options{}).Logons {
		total := "null"
		if l.TotalMS != nil {
			total = fmt.Sprintf("%.0f", *l.TotalMS)
		}
		got = append(got, strings.Join([]string{l.Start.Format(time.DateTime), show(phase(l, "profile").MS), show(phase(l, "group-policy").MS), total}, " "))
		if p := phase(l, "pre-shell"); p.Status != logon.NotRecorded || p.MS != nil || !strings.HasPrefix(*p.Enable, "auditpol") {
			t.Errorf("pre-shell: %+v", p)
		}
	}
	want := []string{
		"2022-02-05 19:18:55 19.7 118.6 null", "2022-02-05 19:30:45 39.0 8.0 null",
		"2022-02-05 19:31:33 11.0 125.3 66248", "2022-02-07 05:20:31 100.4 6.4 6076",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// mismatch names the first phase whose duration is not the generated one. Null passes if mayLack.
func mismatch(g eventtest.Logon, l logon.Logon, mayLack bool) string {
	sum := func(steps []eventtest.Step) (total time.Duration) {
		for _, s := range steps {
			total += s.Took
		}
		return total
	}
	want := []time.Duration{g.NetworkProviders, g.Citrix + g.Pause, g.FSLogix, g.AppVolumes, g.WEM, g.Profile,
		sum(g.Extensions), g.Scripts, g.PreShell, sum(g.Printers), g.Shell}
	for i, p := range l.Phases {
		if p.MS == nil && !mayLack || p.MS != nil && math.Abs(*p.MS-want[i].Seconds()*1000) > 0.001 {
			return fmt.Sprintf("%s session %d, %s: got %s (%s), want %v", g.User, g.Session, p.Name, show(p.MS), p.Status, want[i])
		}
	}
	return ""
}

func drawLogons(t *rapid.T, user func(int) string) (logons []eventtest.Logon, events []eventlog.Event) {
	took := func() time.Duration { return time.Duration(rapid.IntRange(1, 20_000).Draw(t, "ms")) * time.Millisecond }
	start := morning
	for i := range rapid.IntRange(2, 5).Draw(t, "logons") {
		start = start.Add(took())
		g := eventtest.Healthy(user(i), i+1, start)
		for _, d := range []*time.Duration{&g.NetworkProviders, &g.Citrix, &g.FSLogix, &g.AppVolumes, &g.WEM, &g.Profile,
			&g.Scripts, &g.PreShell, &g.Shell, &g.Extensions[1].Took, &g.Printers[0].Took} {
			*d = took()
		}
		if user(0) == user(1) {
			g.RID = 1100
		}
		logons, events = append(logons, g), append(events, g.Events()...)
	}
	slices.Reverse(events)
	return logons, events
}

func TestSimultaneousLogonsAreNeverMixed(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		logons, events := drawLogons(t, func(i int) string { return fmt.Sprint("user", i) })
		r := analyze(logon.Options{}, events, events) // a log read twice changes nothing
		if len(r.Logons) != len(logons) || len(r.Warnings) > 0 {
			t.Fatalf("got %d logons, %v", len(r.Logons), r.Warnings)
		}
		for i, l := range r.Logons {
			if m := mismatch(logons[i], l, false); m != "" || *l.GapsMS != 9*100 {
				t.Fatal(m, " gaps ", show(l.GapsMS))
			}
		}
	})
}

func TestSimultaneousLogonsOfOneAccountAreRightOrUnknown(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		logons, events := drawLogons(t, func(int) string { return "kiosk" })
		r := analyze(logon.Options{}, events)
		if len(r.Logons) != len(logons) {
			t.Fatalf("got %d logons", len(r.Logons))
		}
		for i, l := range r.Logons {
			if m := mismatch(logons[i], l, true); m != "" || l.TotalMS == nil {
				t.Fatal(m, " total ", show(l.TotalMS))
			}
		}
	})
}

func TestOneAccountLoggingOnAgainAndAgain(t *testing.T) {
	var events []eventlog.Event
	for i := range 3 {
		g := eventtest.Healthy("tester", i+1, morning.Add(time.Duration(i)*time.Minute))
		g.RID = 1100
		events = append(events, g.Events()...)
	}
	r := analyze(logon.Options{}, events)
	for _, s := range r.Summary {
		if product := s.Name == "citrix-profile" || s.Name == "wem" || s.Name == "app-volumes"; !product && s.N != 3 {
			t.Errorf("%s was measured %d times", s.Name, s.N)
		}
	}
}

func TestDeadPrinterAndDeadHomeDrive(t *testing.T) {
	g := eventtest.Healthy("user1", 2, morning)
	g.Profile = 45 * time.Second
	g.Printers = append([]eventtest.Step{{Name: "Basement", Took: 150 * time.Second}}, g.Printers...)
	r := analyze(logon.Options{}, g.Events(), eventtest.Healthy("user2", 3, morning.Add(time.Minute)).Events())
	r.TestHomes(t.Context(), []logon.Home{{Path: "smb://" + farmtest.Serve(t, "127.0.0.1:0", "") + "/user1"}}, 50*time.Millisecond)
	slow, quick := r.Logons[0], r.Logons[1]
	if !slices.Equal(slow.Causes.Codes(), []string{"slow-printer", "tcp-timeouts", "dead-home"}) || len(quick.Causes) > 0 ||
		!strings.Contains(slow.Causes[0].Message, "Basement (from PC1102) in session 2 took 150.0 s and held up 2 more printers") {
		t.Errorf("got %v and %v", slow.Causes, quick.Causes)
	}
}

func TestCauses(t *testing.T) {
	for want, change := range map[string]func(*eventtest.Logon){
		"extension Registry took 8.0 s":                     func(g *eventtest.Logon) { g.Extensions[0].Took = 8 * time.Second },
		"Logon scripts took 30.0 s":                         func(g *eventtest.Logon) { g.Scripts = 30 * time.Second },
		"The profile phase took 33.0 s":                     func(g *eventtest.Logon) { g.Profile = 33 * time.Second },
		"The fslogix phase took 12.0 s":                     func(g *eventtest.Logon) { g.FSLogix = 12 * time.Second },
		"kept Windows waiting for 15.0 s and held up 1 mor": func(g *eventtest.Logon) { g.Printers[0].Took = -15 * time.Second },
		"11.0 s before network-providers":                   func(g *eventtest.Logon) { g.Pause = 11 * time.Second },
	} {
		g := eventtest.Healthy("user1", 2, morning)
		change(&g)
		if causes := analyze(logon.Options{}, g.Events()).Logons[0].Causes; len(causes) == 0 || !strings.Contains(causes[0].Message, want) {
			t.Errorf("got %v, want %q", causes, want)
		}
	}
}

func TestAMissingLogIsNeverZero(t *testing.T) {
	for channel, name := range map[string]string{
		"PrintService": "printers", "GroupPolicy": "logon-scripts", "Winlogon": "fslogix", "Shell-Core": "shell",
		"User Profile": "profile", "Security": "pre-shell",
	} {
		r := analyze(logon.Options{}, without(eventtest.Healthy("user1", 2, morning).Events(), channel))
		l := r.Logons[0]
		p := phase(l, name)
		if len(r.Logons) != 1 || p.MS != nil || p.Status != logon.NotRecorded || p.Enable == nil || *l.User != `CORP\user1` ||
			(l.TotalMS == nil) != (channel == "Security" || channel == "Shell-Core") {
			t.Errorf("without %s: %d logons, %+v, total %s", channel, len(r.Logons), p, show(l.TotalMS))
		}
	}
}

func TestAPublishedApplicationEndsWhenItStarts(t *testing.T) {
	g := eventtest.Healthy("user1", 2, morning)
	g.Published, g.Shell = true, 0
	if got := show(analyze(logon.Options{}, g.Events()).Logons[0].TotalMS); got != "6000.0" {
		t.Errorf("got %s", got)
	}
}

func TestPrintersAreNotJoinedByTimeAlone(t *testing.T) {
	events := eventtest.Healthy("user1", 2, morning).Events()
	for i, e := range events {
		if strings.Contains(e.Channel, "Print") {
			events[i].Data = eventtest.Fields("Param1", "Microsoft Print to PDF")
		}
	}
	if r := analyze(logon.Options{}, events); phase(r.Logons[0], "printers").MS != nil || !r.Warnings.Has("unmatched") {
		t.Errorf("got %+v, %v", phase(r.Logons[0], "printers"), r.Warnings)
	}
}

func TestNarrowingAndSpread(t *testing.T) {
	var events []eventlog.Event
	for i := range 40 {
		g := eventtest.Healthy(fmt.Sprint("User", i), i+1, morning.Add(time.Duration(i)*time.Minute))
		g.Profile = time.Duration(i+1) * time.Second
		events = append(events, g.Events()...)
	}
	all := analyze(logon.Options{}, events)
	if s := all.Summary[6]; s.Name != "profile" || s.N != 40 || *s.MedianMS != 20_500 || *s.P95MS != 38_000 {
		t.Errorf("got %+v", s)
	}
	for _, c := range []struct {
		o     logon.Options
		n     int
		first string
	}{
		{logon.Options{User: "user3"}, 1, "User3"}, {logon.Options{User: "user3@corp.example.com"}, 1, "User3"},
		{logon.Options{User: "S-1-5-21-11-22-33-1104"}, 1, "User3"}, {logon.Options{Slowest: 2}, 2, "User39"},
		{logon.Options{Since: morning.Add(30 * time.Minute), Until: morning.Add(32 * time.Minute)}, 3, "User30"},
	} {
		if got := analyze(c.o, events).Logons; len(got) != c.n || *got[0].User != `CORP\`+c.first {
			t.Errorf("%+v: got %d logons", c.o, len(got))
		}
	}
}

func TestHomes(t *testing.T) {
	r := &logon.Result{}
	r.TestHomes(t.Context(), []logon.Home{
		{Path: `\\` + farmtest.Serve(t, "127.0.0.1:0", farmtest.SMB) + `\home$\100% zoë`}, {Path: "//" + farmtest.Closed(t) + "/home"},
		{Path: t.TempDir()}, {Path: t.TempDir() + "/gone"},
	}, time.Minute)
	for i, want := range []string{"answering", "refused", "answering", "missing"} {
		if string(r.Homes[i].Status) != want {
			t.Errorf("got %+v, want %s", r.Homes[i], want)
		}
	}
}
