package auditview

import (
	"cmp"
	"slices"

	"headroom/internal/audit"
	"headroom/internal/result"
)

// Headline is the first sentence of Answer where that says how many systems need a fix, and otherwise all of it.
func Headline(r *audit.Result) string {
	if sentences := progress(r, byKind(r)); len(r.Systems) > 1 && len(r.Fixes) > 0 && len(sentences) > 0 {
		return sentences[0]
	}
	return Answer(r)
}

// Risks names the flaws to which the most systems are exposed, a sentence each, and counts the other open ones.
func Risks(r *audit.Result, most int) (sentences []string) {
	exposed, partial := audit.Exposed.Rank(), audit.Partial.Rank()
	open := slices.DeleteFunc(byFlaw(r), func(row flawRow) bool { return row.Counts[exposed]+row.Counts[partial] == 0 })
	slices.SortStableFunc(open, func(a, b flawRow) int {
		return cmp.Or(b.Counts[exposed]-a.Counts[exposed], b.Counts[partial]-a.Counts[partial])
	})
	for _, row := range open[:min(most, len(open))] {
		var who []string
		if n := row.Counts[exposed]; n > 0 {
			who = append(who, result.Count(n, "system")+" exposed")
		}
		if n := row.Counts[partial]; n > 0 {
			who = append(who, result.Count(n, "system")+" only partly protected")
		}
		sentences = append(sentences, row.Name+": "+result.And(who)+". "+row.Summary)
	}
	var others []string
	for _, row := range open[min(most, len(open)):] {
		others = append(others, row.Name)
	}
	if others != nil {
		sentences = append(sentences, "Also open: "+result.And(others)+".")
	}
	return sentences
}

// FirstSteps gives the fixes that the audit puts first or, if it knows of none, the evidence to collect.
func FirstSteps(r *audit.Result) (sentences []string) {
	t := todoOf(r, nil)
	steps := t.First
	if steps == nil {
		steps = t.Collect[:min(leading, len(t.Collect))]
	}
	for _, row := range steps {
		s := row.Action
		if len(r.Systems) > 1 && len(row.Systems) > 0 {
			s += " (" + result.Count(len(row.Systems), cmp.Or(kindName(row.Kind), "system")) + ")"
		}
		sentences = append(sentences, s+".")
	}
	return sentences
}

// Certainty says how much of the audit rests on evidence that is missing.
func Certainty(r *audit.Result) string {
	var unknown, all int
	for _, row := range byFlaw(r) {
		unknown += row.Counts[audit.Unknown.Rank()]
		all += len(r.Systems) - row.Counts[audit.Unaffected.Rank()]
	}
	if unknown == 0 {
		return "The audit had evidence for every finding."
	}
	return "Of the audit's " + result.Count(all, "finding") + ", " + result.Number(unknown) + result.Plural(unknown, " is", " are") +
		" unknown for lack of evidence, so the exposure may be greater than shown."
}
