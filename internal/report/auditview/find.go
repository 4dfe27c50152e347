package auditview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"headroom/internal/audit"
	"headroom/internal/report"
	"headroom/internal/result"
)

// Find gives each system a card with its status, its chain of layers and what to do about each flaw.
func Find(f *report.Finder, r *audit.Result) {
	if len(r.Systems) < 2 {
		return
	}
	f.Scope = "the " + result.Number(len(r.Systems)) + " systems that were audited"
	numbers, cards := map[*audit.Finding]int{}, map[string]report.CardNumber{}
	for i := range r.Systems {
		s := &r.Systems[i]
		key := []byte(string(s.Status) + s.Reasons.Sentences())
		for _, finding := range s.Findings { // systems share the findings that are equal
			if numbers[finding] == 0 {
				numbers[finding] = len(numbers) + 1
			}
			key = fmt.Append(key, " ", numbers[finding])
		}
		if _, stored := cards[string(key)]; !stored {
			cards[string(key)] = f.Store(card(r, s))
		}
		where := kindName(s.Kind)
		if s.Host != nil {
			where += " on " + s.Host.Name
		}
		if s.Cluster != nil {
			where += " in " + s.Cluster.Name
		}
		f.Add(s.Ref, where, cards[string(key)])
	}
}

func card(r *audit.Result, s *audit.System) report.Card {
	c := report.Card{Title: "Exposure", Status: string(s.Status)}
	c.Table.Header = []string{"Flaw", "Status", "Firmware", "Hypervisor", "Scheduler", "VM", "Guest", "Why, and what to do"}
	worstFirst := slices.SortedStableFunc(slices.Values(s.Findings), func(a, b *audit.Finding) int {
		return cmp.Compare(a.Status.Rank(), b.Status.Rank())
	})
	for _, f := range worstFirst {
		if f.Status == audit.Unaffected {
			continue
		}
		row := []string{r.Flaw(f.ID).Name, string(f.Status)}
		for _, layer := range audit.Layers {
			row = append(row, string(f.Layers[layer]))
		}
		why := result.Sentence(f.Evidence)
		if f.Fix != nil {
			why += " " + result.Sentence(*f.Fix)
		}
		c.Table.Add(append(row, why)...)
	}
	for _, note := range s.Reasons {
		c.Lines = append(c.Lines, result.Sentence(note.Message))
	}
	if flaws := unaffectedBy(r, s); flaws != nil {
		c.Lines = append(c.Lines, "Not affected by "+strings.Join(flaws, ", ")+".")
	}
	return c
}
