package auditview

import (
	"fmt"
	"slices"
	"strings"

	"headroom/internal/audit"
	"headroom/internal/cpu"
	"headroom/internal/result"
)

// Answer is what every view leads with: how much is left for the user to do.
func Answer(r *audit.Result) string {
	var sentences []string
	switch len(r.Systems) {
	case 0:
		return "The inputs have no hosts, VMs or machines to audit."
	case 1:
		sentences = []string{answerFor(r, &r.Systems[0])}
	default:
		sentences = progress(r, byKind(r))
	}
	if len(r.Fixes) == 0 && !slices.ContainsFunc(r.Gaps, func(gap audit.Fix) bool { return gap.Next.ForUser() }) {
		sentences = append(sentences, finished(r)...)
	}
	if r.Baseline != nil {
		sentences = append(sentences, sinceBaseline(r))
	}
	return strings.Join(sentences, " ")
}

// some words a count for each kind of system, such as "2 of 4 hosts and all 9 VMs", with their sum.
func some(rows []kindRow, count func(kindRow) int) (words string, n int) {
	var parts []string
	for _, row := range rows {
		switch c, all := count(row), result.Count(row.Total, kindName(row.Kind)); {
		case c == 0:
			continue
		case row.Total == 1:
			parts = append(parts, "the "+kindName(row.Kind))
		case c == 2 && row.Total == 2:
			parts = append(parts, "both "+kindName(row.Kind)+"s")
		case c == row.Total:
			parts = append(parts, "all "+all)
		default:
			parts = append(parts, result.Number(c)+" of "+all)
		}
		n += count(row)
	}
	return result.And(parts), n
}

func progress(r *audit.Result, rows []kindRow) (sentences []string) {
	if len(r.Flaws) == 1 {
		sentences = append(sentences, exposureTo(r.Flaws[0].Name, rows))
	}
	toFix, fixes := some(rows, func(row kindRow) int { return row.Nexts[audit.NextFix.Rank()] })
	toSee, gaps := some(rows, func(row kindRow) int { return row.Nexts[audit.NextCollect.Rank()] })
	switch {
	case fixes > 0:
		sentences = append(sentences, result.Capital(toFix)+result.Plural(fixes, " needs", " need")+" a fix.")
		if gaps > 0 {
			sentences = append(sentences, "For "+toSee+", no fix is known to be needed, but evidence is missing.")
		}
	case gaps > 0:
		sentences = append(sentences, "No fix is known to be needed, but evidence is missing for "+toSee+".")
	}
	return sentences
}

// exposureTo answers the question about one flaw.
func exposureTo(name string, rows []kindRow) string {
	for _, status := range audit.Statuses {
		who, n := some(rows, func(row kindRow) int { return row.Statuses[status.Rank()] })
		switch is := result.Plural(n, " is", " are"); {
		case n == 0:
		case status == audit.Exposed:
			return result.Capital(who) + is + " exposed to " + name + "."
		case status == audit.Partial:
			return result.Capital(who) + is + " only partly protected from " + name + "."
		case status == audit.Unknown:
			return "Whether " + who + is + " exposed to " + name + " is unknown."
		case status == audit.Protected:
			return "Every system that has " + name + " is protected from it."
		}
	}
	return "No system has a CPU with " + name + "."
}

// finished is for an audit that leaves its user nothing to do.
func finished(r *audit.Result) []string {
	var vendor, waived []cpu.Flaw
	for _, row := range byFlaw(r) {
		if row.Nexts[audit.NextVendor.Rank()] > 0 {
			vendor = append(vendor, row.ID)
		}
		if row.Nexts[audit.NextWaived.Rank()] > 0 {
			waived = append(waived, row.ID)
		}
	}
	sentences := []string{"Nothing is left for you to do."}
	if vendor != nil {
		sentences = append(sentences, result.Capital(flawList(r, vendor))+result.Plural(len(vendor), " remains", " remain")+" with the vendors.")
	}
	if waived != nil {
		sentences = append(sentences, "Waivers cover open findings of "+flawList(r, waived)+".")
	}
	if len(sentences) == 1 && len(r.Systems) > 1 && len(r.Flaws) > 1 {
		sentences = append(sentences, "Every system is protected from every flaw that it has.")
	}
	return sentences
}

func answerFor(r *audit.Result, s *audit.System) string {
	var flaws []cpu.Flaw
	for _, f := range s.Findings {
		if f.Status == s.Status {
			flaws = append(flaws, f.ID)
		}
	}
	switch {
	case s.Status == audit.Exposed:
		return fmt.Sprintf("%s is exposed to %s.", s.Name, flawList(r, flaws))
	case s.Status == audit.Partial:
		return fmt.Sprintf("%s is only partly protected from %s.", s.Name, flawList(r, flaws))
	case s.Status == audit.Unknown && flaws == nil:
		return s.Name + " is protected as far as it can see, but any host beneath it was not seen."
	case s.Status == audit.Unknown:
		return fmt.Sprintf("Whether %s is exposed to %s is unknown.", s.Name, flawList(r, flaws))
	case s.Status == audit.Protected && len(r.Flaws) > 1:
		return s.Name + " is protected from every flaw that it has."
	case s.Status == audit.Protected:
		return fmt.Sprintf("%s is protected from %s.", s.Name, flawList(r, flaws))
	}
	return fmt.Sprintf("The CPU of %s does not have %s.", s.Name, flawList(r, flaws))
}
