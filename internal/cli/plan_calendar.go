package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/calendar"
	"headroom/internal/codes"
	"headroom/internal/plan/planner"
	"headroom/internal/result"
)

// planCalendar is the flags that date a plan's waves.
type planCalendar struct {
	windows windowsValue
	start   string
}

func (c *planCalendar) add(cmd *cobra.Command) {
	cmd.Flags().Var(&c.windows, "window", "fit the waves into this weekly change `WINDOW`, such as 'Sat 22:00-06:00' in your --time-zone; "+
		"may repeat")
	cmd.Flags().StringVar(&c.start, "start", "", "use no window before this `DATE`, such as 2027-03-06 (default: now)")
}

// settle gives the planner its calendar, and returns what the admin should be warned of.
func (c *planCalendar) settle(o *planner.Options, zone *time.Location, now time.Time) (warnings result.Notes, err error) {
	switch {
	case len(c.windows) > 0:
	case c.start != "":
		return nil, usagef("--start needs a change window, such as --window 'Sat 22:00-06:00'")
	case o.AllowWindow:
		return nil, usagef("--allow window needs a change window, such as --window 'Sat 22:00-06:00'")
	default:
		return nil, nil
	}
	if o.Calendar, err = calendar.New(zone, c.windows); err != nil {
		return nil, usageError{err}
	}
	if zone == nil {
		warnings.Addf(codes.ZoneAssumed, "The change windows are taken to be in UTC. Give --time-zone if you mean local time.")
	}
	if o.Start = now; c.start == "" {
		return warnings, nil
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", "2006-01-02T15:04"} {
		if wall, err := time.Parse(layout, c.start); err == nil {
			o.Start = o.Calendar.Zone.When(wall)
			// Today's date means from now on.
			if layout == time.DateOnly && o.Start.Before(now) && now.Before(o.Start.AddDate(0, 0, 1)) {
				o.Start = now
			}
			if o.Start.Before(now) {
				warnings.Addf(codes.StartPast, "--start %s has passed, so some waves may be dated in the past.", c.start)
			}
			return warnings, nil
		}
	}
	return nil, usagef("--start takes a date such as 2027-03-06, or with a time, '2027-03-06 23:00'")
}

// windowsValue is a flag that takes a window, and may repeat.
type windowsValue []calendar.Window

func (w *windowsValue) Type() string { return "WINDOW" }

func (w *windowsValue) String() string { return strings.Trim(fmt.Sprint(*w), "[]") }

func (w *windowsValue) Set(s string) error {
	window, err := calendar.Parse(s)
	*w = append(*w, window)
	return err
}

// allowValue is --allow, which takes several words.
type allowValue struct{ o *planner.Options }

func (allowValue) Type() string    { return "WORD" }
func (allowValue) words() []string { return []string{"tight", "window"} }

func (a allowValue) String() string {
	given := map[string]bool{"tight": a.o.AllowTight, "window": a.o.AllowWindow}
	return strings.Join(slices.DeleteFunc(a.words(), func(word string) bool { return !given[word] }), ",")
}

func (a allowValue) Set(s string) error {
	for word := range strings.SplitSeq(s, ",") {
		if err := (choiceValue[string]{&word, a.words()}).Set(strings.TrimSpace(word)); err != nil {
			return err
		}
		a.o.AllowTight, a.o.AllowWindow = a.o.AllowTight || word == "tight", a.o.AllowWindow || word == "window"
	}
	return nil
}
