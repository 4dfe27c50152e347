package result

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var english = message.NewPrinter(language.English)

// Number writes n with thousands separators.
func Number(n int) string { return english.Sprint(n) }

// Count writes "1 host" or "2,500 hosts".
func Count(n int, noun string) string { return Number(n) + " " + Plural(n, noun, noun+"s") }

// Plural chooses the word that agrees with n.
func Plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Percent writes a fraction as a whole percentage.
func Percent(fraction float64) string { return fmt.Sprintf("%.0f%%", 100*fraction) }

// Some joins names for a message, giving the first five and counting the rest.
func Some(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:most], ", "), Number(len(names)-most))
}

// And joins words as a sentence does: "a, b and c".
func And(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Capital gives text a capital first letter, unless it starts with the program's name.
func Capital(text string) string {
	if strings.HasPrefix(text, "headroom") {
		return text
	}
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// Sentence turns a clause into a sentence. An empty clause stays empty.
func Sentence(clause string) string {
	if clause == "" {
		return ""
	}
	return strings.TrimSuffix(Capital(clause), ".") + "."
}

// Duration writes a length of time, rounded up to the minute, or to the second if it is shorter.
func Duration(d time.Duration) string {
	minutes := int((d + time.Minute - 1) / time.Minute)
	switch {
	case d > 0 && d < time.Minute:
		return fmt.Sprintf("%d s", (d+time.Second-1)/time.Second)
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	}
	return fmt.Sprintf("%d h %02d min", minutes/60, minutes%60)
}
