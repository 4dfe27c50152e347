package result

import "testing"

func TestWordsMakeSentences(t *testing.T) {
	for got, want := range map[string]string{
		Sentence("éteignez it"):      "Éteignez it.",
		Sentence("headroom can."):    "headroom can.",
		Sentence("") + And(nil):      "",
		And([]string{"a"}):           "a",
		And([]string{"a", "b", "c"}): "a, b and c",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
