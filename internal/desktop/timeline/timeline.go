// Package timeline merges Windows events and headroom's journals into one list, in order of time.
package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"headroom/internal/codes"
	"headroom/internal/desktop/eventlog"
	"headroom/internal/result"
)

// Result is the events document.
type Result struct {
	result.Header
	Sources result.List[eventlog.Source] `json:"sources"`
	Events  []Event                      `json:"events"`
}

// Event is one line of the timeline.
type Event struct {
	Time     time.Time `json:"time"`
	Computer string    `json:"computer"`
	Channel  string    `json:"channel"`
	Provider string    `json:"provider"`
	// ID is nil for a journal's entry.
	ID      *int            `json:"id"`
	Level   string          `json:"level"`
	SID     *string         `json:"sid"`
	Message *string         `json:"message"`
	Data    eventlog.Fields `json:"data"`
}

// Text is the event's message or, without one, those of its values that say something.
func (e Event) Text() string {
	if e.Message != nil {
		return *e.Message
	}
	var parts []string
	for _, f := range e.Data {
		switch value := strings.TrimSpace(f.Value); {
		case value == "" || value == "-":
		case strings.Trim(f.Name, "0123456789") == "":
			parts = append(parts, value)
		default:
			parts = append(parts, f.Name+"="+value)
		}
	}
	return strings.Join(parts, "; ")
}

// Merger is the eventlog.Sink that keeps the newest Limit events that pass the Filter.
type Merger struct {
	Filter Filter
	Limit  int

	events   []eventlog.Event
	dropped  int
	warnings result.Notes
}

// Wants implements eventlog.Sink.
func (m *Merger) Wants(e *eventlog.Event) bool { return m.Filter.keepsHeader(e) }

// Add implements eventlog.Sink.
func (m *Merger) Add(e eventlog.Event) {
	if !m.Filter.keepsText(&e) {
		return
	}
	if m.events = append(m.events, e); len(m.events)-m.Limit > m.Limit/2 {
		m.trim()
	}
}

func order(a, b eventlog.Event) int {
	if c := a.Time.Compare(b.Time); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(a.Computer, b.Computer), cmp.Compare(a.Channel, b.Channel), cmp.Compare(a.Record, b.Record))
}

// trim sorts the events, and drops the oldest past the limit and the repeats from overlapping exports.
func (m *Merger) trim() {
	slices.SortStableFunc(m.events, order)
	m.events = slices.CompactFunc(m.events, func(a, b eventlog.Event) bool {
		return order(a, b) == 0 && a.ID == b.ID && a.Record != 0 && (a.Channel != journalChannel || slices.Equal(a.Data, b.Data))
	})
	excess := max(0, len(m.events)-m.Limit)
	m.events, m.dropped = slices.Delete(m.events, 0, excess), m.dropped+excess
}

// Result returns the timeline, oldest first.
func (m *Merger) Result() *Result {
	m.trim()
	r := &Result{Header: result.NewHeader("events"), Events: make([]Event, len(m.events))}
	for i, e := range m.events {
		r.Events[i] = Event{Time: e.Time, Computer: e.Computer, Channel: e.Channel, Provider: e.Provider,
			Level: e.Level.String(), SID: result.OrNull(e.UserSID), Message: result.OrNull(e.Message), Data: e.Data}
		if e.Channel != journalChannel {
			r.Events[i].ID = new(e.ID)
		}
	}
	r.Warnings = m.warnings
	if m.dropped > 0 {
		r.Warnings.Addf(codes.Limit, "Only the newest %s are shown, and %s older ones also match. Add a filter, or raise --newest.",
			result.Count(m.Limit, "event"), result.Number(m.dropped))
	}
	return r
}
