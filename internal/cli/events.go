package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"headroom/internal/desktop/eventlog"
	"headroom/internal/desktop/timeline"
	"headroom/internal/report"
	"headroom/internal/report/eventsview"
)

type eventsOptions struct {
	sources logSources
	filter  timeline.Filter
	level   string
	newest  int
	output  outputFlags
}

func newEvents(a *app) *cobra.Command {
	o := eventsOptions{newest: 100_000}
	cmd := &cobra.Command{
		Use:     "events [LOG...]",
		GroupID: groupTroubleshoot,
		Short:   "Merge Windows event logs into one timeline",
		Long: `Merge the event logs of many machines into one timeline, oldest first.

A LOG is an .evtx file, an XML export from wevtutil or Event Viewer, one of headroom's journals, or
a folder of these. --from fetches logs from other machines: Application and System, unless --channel
or --preset chooses others. On Windows, events reads this machine's logs if you name none.

--preset appv shows the App-V client's logs without their routine events. --preset actions shows who
did what, from ControlUp's audit trail and the journals of apply and drain.`,
		Example: `  headroom events logs --level warning --since 2h
  headroom events --from rds01.example.com rds02.example.com --preset appv
  headroom events Application.evtx drain.journal --preset actions`,
		RunE: func(cmd *cobra.Command, args []string) error { return runEvents(cmd.Context(), a, o, args) },
	}
	o.sources.add(cmd)
	flags := cmd.Flags()
	addChoice(cmd, &o.filter.Preset, "preset", "a ready-made view", timeline.AppV, timeline.Actions)
	addChoice(cmd, &o.level, "level", "only events of this level or a more severe one", eventlog.Levels...)
	flags.StringSliceVar(&o.filter.Channels, "channel", nil, "only logs with this in their `NAME`; with --from, give the whole name of a "+
		"log to fetch")
	flags.StringSliceVar(&o.filter.Providers, "provider", nil, "only providers with this in their `NAME`")
	flags.IntSliceVar(&o.filter.IDs, "id", nil, "only events with this `ID`")
	flags.StringVar(&o.filter.Text, "text", "", "only events with this `TEXT` in their message, values or computer")
	flags.Var(numberValue[int]{&o.newest, 1, 10_000_000}, "newest", "keep the newest `N` events that match")
	o.output.addJSON(cmd).addHTML(cmd).addCSV(cmd, "the events")
	return cmd
}

func runEvents(ctx context.Context, a *app, o eventsOptions, args []string) error {
	if err := o.sources.resolve(args); err != nil {
		return err
	}
	o.filter.Since, o.filter.Until = o.sources.since, o.sources.until
	o.filter.Level = eventlog.Level(slices.Index(eventlog.Levels, o.level) + 1)
	merger := &timeline.Merger{Filter: o.filter, Limit: o.newest}
	reader := &eventlog.Reader{Sink: merger, Other: merger.ReadJournal}
	if err := o.sources.read(ctx, a, reader, o.filter.Request()); err != nil {
		return err
	}
	r := merger.Result()
	r.Sources, r.Warnings = reader.Sources, append(reader.Warnings, r.Warnings...)
	text := func(t *report.Text) { eventsview.Text(t, r) }
	if o.output.json { // streamed here, since show would encode it whole
		if err := r.WriteJSON(a.stdout); err != nil {
			return err
		}
		o.output.json, text = false, func(*report.Text) {}
	}
	return a.show(o.output, views{
		result: r,
		text:   text,
		html:   func(w io.Writer) error { return eventsview.HTML(w, r) },
		csv:    func() report.Table { return eventsview.CSV(r) },
	})
}
