package drain

import (
	"strings"
	"testing"

	"headroom/internal/desktop/probe"
	"headroom/internal/estate"
	"headroom/internal/rollout/journal"
)

func TestGuard(t *testing.T) {
	four := []probe.Server{{Name: "a.example.com"}, {Name: "b:3390"}, {Name: "c"}, {Name: "d"}, {Name: "A"}}
	did := func(action, host string) journal.Entry {
		return journal.Entry{Action: action, Result: journal.OK, Host: estate.Ref{Name: host}}
	}
	groups := []Member{{"a", "x", false}, {"", "x", true}, {"", "x", false}, {"b", "y", false}, {"", "y", false}}
	domains := []probe.Server{{Name: "a.east"}, {Name: "a.west"}, {Name: "a.north"}, {Name: "b.east"}, {Name: "c.east"}}
	for name, c := range map[string]struct {
		hosts   string
		members []Member
		refusal string
	}{
		"half":                    {"a b", ProbedMembers(four, nil), ""},
		"most":                    {"a B c", ProbedMembers(four, nil), "3 of 4 servers"},
		"one by one":              {"c", ProbedMembers(four, []journal.Entry{did(actionDrain, "a"), did(actionDrain, "b")}), "2 already drained"},
		"after an undo":           {"c", ProbedMembers(four, []journal.Entry{did(actionDrain, "a"), did(actionDrain, "b"), did(actionUndo, "a")}), ""},
		"one name, three domains": {"a.east a.west a.north", ProbedMembers(domains, nil), "3 of 5 servers"},
		"most of its group":       {"a", groups, "delivery group x"},
		"half of its group":       {"b", groups, ""},
		"two of unknown farm":     {"a b", nil, ""},
		"more of unknown farm":    {"a b c", nil, "--farm"},
	} {
		err := Guard(strings.Fields(c.hosts), c.members)
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v, want %q", name, err, c.refusal)
		}
	}
}
