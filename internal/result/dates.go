package result

import (
	"fmt"
	"time"
)

// Dates say when the evidence behind a result was taken. A date is nil if no input gives it.
type Dates struct {
	// InventoryFrom and InventoryTo differ only where there are several inventories.
	InventoryFrom *time.Time `json:"inventory_from"`
	InventoryTo   *time.Time `json:"inventory_to"`
	HistoryFrom   *time.Time `json:"history_from"`
	HistoryTo     *time.Time `json:"history_to"`
}

// AddInventory takes in the time of one inventory, unless it is zero.
func (d *Dates) AddInventory(t time.Time) { stretch(&d.InventoryFrom, &d.InventoryTo, t, t) }

// AddHistory takes in the ends of one history, unless they are zero.
func (d *Dates) AddHistory(from, to time.Time) { stretch(&d.HistoryFrom, &d.HistoryTo, from, to) }

func stretch(first, last **time.Time, from, to time.Time) {
	if to.IsZero() {
		return
	}
	if *first == nil || from.Before(**first) {
		*first = new(from.UTC())
	}
	if *last == nil || to.After(**last) {
		*last = new(to.UTC())
	}
}

// Later is the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Day writes a date as people read it.
func Day(t time.Time) string { return t.UTC().Format("2 Jan 2006") }

func period(from, to *time.Time) string {
	if Day(*from) == Day(*to) {
		return Day(*to)
	}
	return Day(*from) + " to " + Day(*to)
}

// String gives the dates in a sentence.
func (d Dates) String() string {
	inventory, history := "The inventory has no date", "there is no history"
	if d.InventoryTo != nil {
		inventory = "The inventory dates from " + period(d.InventoryFrom, d.InventoryTo)
	}
	if d.HistoryTo != nil {
		history = "the history covers " + period(d.HistoryFrom, d.HistoryTo)
	}
	return inventory + ", and " + history + "."
}

// Old is a warning if the newest inventory or the end of the history is over 30 days before now, and
// otherwise empty.
func (d Dates) Old(now time.Time) string {
	const most = 30 * 24 * time.Hour
	for _, input := range []struct {
		name string
		at   *time.Time
	}{{"inventory dates from", d.InventoryTo}, {"history ends on", d.HistoryTo}} {
		if input.at != nil && now.Sub(*input.at) > most {
			return fmt.Sprintf("The %s %s, %s ago. The estate may have changed since: collect again before you act.",
				input.name, Day(*input.at), Count(int(now.Sub(*input.at).Hours()/24), "day"))
		}
	}
	return ""
}
