package logon

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"headroom/internal/codes"
	"headroom/internal/result"
)

// Options narrow the logons. The zero value keeps all.
type Options struct {
	// User is a name, with or without its domain, or a SID.
	User         string
	Since, Until time.Time
	// Slowest keeps that many, slowest first. Otherwise logons are in order of time.
	Slowest int
}

// Analyze makes logons of the events that were collected, and lets go of those.
func (c *Collector) Analyze(o Options) *Result {
	r := &Result{Header: result.NewHeader("logon"), Logons: []Logon{}}
	for _, key := range slices.Sorted(maps.Keys(c.machines)) {
		r.addMachine(c.machines[key], o)
		delete(c.machines, key)
	}
	slices.SortStableFunc(r.Logons, func(a, b Logon) int { return a.Start.Compare(b.Start) })
	if o.Slowest > 0 && o.Slowest < len(r.Logons) {
		r.Warnings.Addf(codes.SlowestOnly, "These are the slowest %s of %s logons. The medians cover only those that are shown.",
			result.Number(o.Slowest), result.Number(len(r.Logons)))
	}
	if o.Slowest > 0 {
		r.Logons = r.Slowest(o.Slowest)
	}
	r.summarize()
	return r
}

// Slowest returns up to n logons, slowest first.
func (r *Result) Slowest(n int) []Logon {
	logons := slices.Clone(r.Logons)
	slices.SortStableFunc(logons, func(a, b Logon) int { return cmp.Compare(b.LengthMS(), a.LengthMS()) })
	return logons[:min(n, len(logons))]
}

func (r *Result) addMachine(m *machine, o Options) {
	m.marks = sortMarks(m.marks)
	j := join(pair(m.marks))
	// Where no authentication led to a session, the logs that would show one are likely missing.
	onlySecurity := !slices.ContainsFunc(j.drafts, func(d *draft) bool { return d.begun }) && m.covered[profileLog] == nil
	kept, unaudited, ambiguous := 0, 0, 0
	for _, d := range j.drafts {
		if !d.begun && !onlySecurity || !o.keeps(d) {
			continue
		}
		l := j.measure(d, m)
		r.Logons, kept = append(r.Logons, l), kept+1
		if !d.audited {
			unaudited++
		}
		if slices.ContainsFunc(l.Phases, func(p Phase) bool { return p.Status == Ambiguous }) {
			ambiguous++
		}
	}
	warn := func(n int, code, noun, format string) {
		if n > 0 {
			r.Warnings.Addf(code, "%s: "+format, m.name, result.Count(n, noun))
		}
	}
	if onlySecurity {
		warn(kept, codes.OnlySecurity, "logon", "%s may include unlocks and reconnections, which the Security log alone cannot tell apart. Add the other logs.")
	}
	warn(unaudited, codes.NoStart, "logon", "the logs lack the start of %s, so the total time is unknown. Add a Security log that reaches "+
		"back far enough.")
	warn(ambiguous, codes.Ambiguous, "logon", "%s overlapped another by the same user. Phases that could belong to either are left out.")
	warn(j.strays[printers], codes.Unmatched, "printer", "left out %s whose events name no session, client or user that was logging on.")
	warn(j.strays[groupPolicy]+j.strays[logonScripts]+j.strays[citrixProfile], codes.Unmatched, "phase",
		"left out %s of policy, scripts or Citrix whose logon is not in the other logs.")
}

func (o Options) keeps(d *draft) bool {
	start := time.Unix(0, d.start)
	if start.Before(o.Since) || !o.Until.IsZero() && start.After(o.Until) {
		return false
	}
	wanted := account(o.User)
	return o.User == "" || strings.EqualFold(o.User, d.sid) || wanted == account(d.user) || wanted == bare(d.user)
}

func (r *Result) summarize() {
	add := func(name string, of func(Logon) *float64) {
		var values []float64
		for _, l := range r.Logons {
			if v := of(l); v != nil {
				values = append(values, *v)
			}
		}
		r.Summary = append(r.Summary, spread(name, values))
	}
	add("total", func(l Logon) *float64 { return l.TotalMS })
	for k, p := range phases {
		add(p.name, func(l Logon) *float64 { return l.Phases[k].MS })
	}
	add("gaps", func(l Logon) *float64 { return l.GapsMS })
}

// spread takes the 95th percentile by nearest rank, so that it is a time that someone waited.
func spread(name string, values []float64) Spread {
	n := len(values)
	s := Spread{Name: name, N: n}
	if n > 0 {
		slices.Sort(values)
		s.MedianMS = new((values[(n-1)/2] + values[n/2]) / 2)
		s.P95MS = new(values[int(math.Ceil(float64(95*n)/100))-1])
	}
	return s
}
