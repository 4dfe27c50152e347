package logon

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"headroom/internal/codes"
	"headroom/internal/result"
)

// A phase or gap of slowPhaseMS, or an extension, script or printer of slowPartMS, is named as a cause.
const (
	slowPhaseMS = 10_000
	slowPartMS  = 5_000
)

// Duration writes milliseconds for people.
func Duration(ms float64) string {
	switch {
	case ms < 99.95:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 999.5:
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.1f s", ms/1000)
}

type cause struct {
	result.Note
	ms float64
}

type diagnosis []cause

func (d *diagnosis) addf(ms float64, code, format string, args ...any) {
	*d = append(*d, cause{result.Note{Code: code, Message: fmt.Sprintf(format, args...)}, ms})
}

// causes names what was slow, the costliest first.
func causes(l Logon) result.Notes {
	var d diagnosis
	for k, p := range l.Phases {
		if gap := orZero(p.GapBeforeMS); gap >= slowPhaseMS {
			d.addf(gap, codes.LongGap, "No recorded phase explains the %s before %s. 'headroom events' shows what was logged then.",
				Duration(gap), p.Name)
		}
		// Policy and scripts that began after the logon had ended kept nobody waiting. A printer did.
		if l.TotalMS == nil || orZero(p.OffsetMS) <= *l.TotalMS || kind(k) == printers {
			d.phase(kind(k), p)
		}
	}
	slices.SortStableFunc(d, func(a, b cause) int { return cmp.Compare(b.ms, a.ms) })
	var notes result.Notes
	for _, c := range d {
		notes = append(notes, c.Note)
	}
	return notes
}

func (d *diagnosis) phase(k kind, p Phase) {
	took, before := orZero(p.MS), len(*d)
	switch {
	case k == printers:
		d.printers(p.Parts)
	case k == groupPolicy:
		d.slowParts(p.Parts, codes.SlowExtension, "Group Policy extension")
	case k == logonScripts && took >= slowPartMS:
		if d.slowParts(p.Parts, codes.SlowScript, "logon script"); len(*d) == before {
			d.addf(took, codes.SlowScript, "Logon scripts took %s. To list them, run 'gpresult /h'.", Duration(took))
		}
	case k == profile && likeTCPTimeouts(took):
		d.addf(took, codes.TCPTimeouts, "The profile took %s, which is about as long as Windows waits for a server that does not answer. "+
			"Check the server of the home directory or roaming profile.", Duration(took))
	}
	if len(*d) == before && took >= slowPhaseMS {
		d.addf(took, codes.SlowPhase, "The %s phase took %s.", p.Name, Duration(took))
	}
}

func (d *diagnosis) slowParts(parts []Part, code, noun string) {
	for _, p := range parts {
		if orZero(p.MS) >= slowPartMS {
			d.addf(*p.MS, code, "The %s %s took %s.", noun, p.Name, Duration(*p.MS))
		}
	}
}

// printers relies on their being mapped one after another: one that never appears has held the
// next for as long as it took that one to start.
func (d *diagnosis) printers(parts []Part) {
	for i, p := range parts {
		took, verb, rest := orZero(p.MS), "took", parts[i+1:]
		if p.MS == nil && len(rest) > 0 {
			took, verb = *rest[0].OffsetMS-*p.OffsetMS, "never appeared, and kept Windows waiting for"
		}
		if took < slowPartMS {
			continue
		}
		held := ""
		if n := countFrom(rest, *p.OffsetMS+took); n > 0 {
			held = " and held up " + result.Count(n, "more printer")
		}
		d.addf(took, codes.SlowPrinter, "The printer %s %s %s%s; its print server or driver may be dead.", p.Name, verb, Duration(took), held)
	}
}

func countFrom(parts []Part, offsetMS float64) (n int) {
	for _, p := range parts {
		if *p.OffsetMS >= offsetMS-1 {
			n++
		}
	}
	return n
}

// likeTCPTimeouts reports whether a time is that of one to four connections that got no answer,
// and a few seconds of real work. Windows gives up on each after 3 + 6 + 12 seconds.
func likeTCPTimeouts(ms float64) bool {
	const attemptMS, workMS = 21_000, 6_000
	return ms >= attemptMS && ms < 5*attemptMS && math.Mod(ms, attemptMS) <= workMS
}
