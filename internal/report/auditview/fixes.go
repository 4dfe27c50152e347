package auditview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"headroom/internal/audit"
	"headroom/internal/report"
	"headroom/internal/result"
)

// leading is how many fixes lead every view.
const leading = 3

// fixRow is a fix or a gap, worded for text and pages alike.
type fixRow struct {
	audit.Fix
	// Number is a fix's place in the order, from 1.
	Number int
	// Where, Gain and After are sentences, or empty. Paste is the command with the audit's inputs in it.
	Where, Gain, After, Paste string
}

// todo is an audit's fixes and gaps, as every view divides them.
type todo struct{ First, Then, Collect, Vendor []fixRow }

func todoOf(r *audit.Result, estates []string) (t todo) {
	for i, fix := range slices.Concat(r.Fixes, r.Gaps) {
		row := fixRow{Fix: fix, Paste: commandFor(fix, estates), Gain: gain(r, fix), After: after(r, fix)}
		if len(r.Systems) > 1 && len(fix.Systems) > 0 {
			row.Where = fmt.Sprintf("On %s: %s.", result.Count(len(fix.Systems), cmp.Or(kindName(fix.Kind), "system")), few(namesOf(fix.Systems)))
		}
		switch {
		case fix.Next == audit.NextCollect:
			t.Collect = append(t.Collect, row)
		case fix.Next == audit.NextVendor:
			t.Vendor = append(t.Vendor, row)
		case i < leading:
			row.Number = i + 1
			t.First = append(t.First, row)
		default:
			row.Number = i + 1
			t.Then = append(t.Then, row)
		}
	}
	return t
}

func gain(r *audit.Result, fix audit.Fix) string {
	if fix.Findings == 0 {
		return ""
	}
	findings := result.Count(fix.Findings, "finding")
	if len(r.Systems) > 1 {
		findings += " on " + result.Count(fix.Helps, "system")
	}
	switch fix.Next {
	case audit.NextVendor:
		return fmt.Sprintf("That leaves %s open, for %s.", findings, result.And(r.Names(fix.Flaws)))
	case audit.NextCollect:
		return fmt.Sprintf("It is needed to settle %s, for %s.", findings, flawList(r, fix.Flaws))
	}
	return fmt.Sprintf("It is needed to close %s, for %s.", findings, flawList(r, fix.Flaws))
}

func after(r *audit.Result, fix audit.Fix) string {
	var numbers []string
	for i, other := range r.Fixes {
		if slices.Contains(fix.Needs, other.ID) {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	if numbers == nil {
		return ""
	}
	return fmt.Sprintf("Where a system needs %s %s too, do that first.", result.Plural(len(numbers), "fix", "fixes"), result.And(numbers))
}

func commandFor(fix audit.Fix, estates []string) string {
	if len(estates) == 0 {
		return textOf(fix.Command)
	}
	return strings.Replace(textOf(fix.Command), audit.InputWord, report.Command(estates...), 1)
}

func fixList(t *report.Text, title string, rows []fixRow) {
	for i, row := range rows {
		if i == 0 {
			t.Heading("%s", title)
		}
		sentences := []string{row.Action + ".", row.Where, row.Gain, row.After}
		if row.Cost != nil {
			sentences = append(sentences, "Cost: "+*row.Cost)
		}
		if row.Number > 0 {
			t.Numbered(row.Number, "%s", strings.Join(sentences, " "))
		} else {
			t.Bullet("%s", strings.Join(sentences, " "))
		}
		if row.Command != nil {
			t.Code(row.Paste)
		}
	}
}

// waiverLine words a waiver.
func waiverLine(r *audit.Result, w audit.Waiver) string {
	state := fmt.Sprintf("is waived until %s, which covers %s", w.Expires, result.Count(w.Findings, "finding"))
	if w.Expired {
		state = "was waived until " + w.Expires + ", and counts again"
	}
	return fmt.Sprintf("%s %s %s. Owner: %s. Reason: %s.", r.Flaw(w.Flaw).Name, w.Covers(), state, w.Owner, strings.TrimSuffix(w.Reason, "."))
}
