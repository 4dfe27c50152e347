package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/calendar"
	"headroom/internal/estate"
	"headroom/internal/input"
	"headroom/internal/table"
)

// inputFlags say what an input file cannot say about itself.
type inputFlags struct{ options input.Options }

func (f *inputFlags) add(cmd *cobra.Command) {
	addEncoding(cmd, &f.options.Encoding)
	addDateOrder(cmd, &f.options.DateOrder)
	addTimeZone(cmd, &f.options.Zone)
	addChoice(cmd, &f.options.Counter, "counter", "which CPU counter a plain table of history holds", string(estate.CPUUsage),
		string(estate.CPUUtilization), string(estate.CPUCoreUtilization), string(estate.CPUUsageMHz))
}

// load reads and merges the inputs. Close the result.
func (f *inputFlags) load(ctx context.Context, paths []string) (*input.Data, error) {
	return input.Load(ctx, paths, f.options)
}

// addDateOrder adds --date-order, for table.Options.
func addDateOrder(cmd *cobra.Command, order *table.DateOrder) {
	addChoice(cmd, order, "date-order", "how to read a date such as 03/02/2026", table.DayFirst, table.MonthFirst)
}

// addTimeZone adds --time-zone, for table.Options.
func addTimeZone(cmd *cobra.Command, zone **time.Location) {
	cmd.Flags().Var(zoneValue{zone}, "time-zone", "time zone for times that give none, such as Europe/Berlin (default UTC)")
}

// zoneValue is a flag that takes a zone's name or its offset from UTC.
type zoneValue struct{ zone **time.Location }

func (z zoneValue) Type() string { return "ZONE" }

func (z zoneValue) String() string {
	if *z.zone == nil {
		return ""
	}
	return (*z.zone).String()
}

func (z zoneValue) Set(s string) error {
	var zone calendar.Zone
	if err := zone.UnmarshalText([]byte(s)); err != nil {
		return err
	}
	*z.zone = zone.Location
	return nil
}
