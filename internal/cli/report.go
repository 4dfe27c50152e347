package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/audit"
	"headroom/internal/input"
	"headroom/internal/plan"
	"headroom/internal/plan/planner"
	"headroom/internal/report"
	"headroom/internal/report/reportview"
)

type reportOptions struct {
	assessOptions
	calendar planCalendar
}

func newReport(a *app) *cobra.Command {
	var o reportOptions
	cmd := &cobra.Command{
		Use:   "report INPUT... -o FILE",
		Short: "Write one page: what is at risk, what closing it costs, and how to roll it out",
		Long: `Write one page that you can hand to whoever decides. Its first screen says what is at risk, what
closing it costs, what to do first, and how sure that is. The details from audit, assess and plan
follow, with a search for any host or VM. The page works offline, and no host is changed.

An INPUT is a snapshot from 'headroom collect', an RVTools or Live Optics export, a file of CPU
history, or a machine's own report. To include your prices and the risks that you have accepted,
give --config.`,
		Example: `  headroom lab --hosts 8 --vms 80 --days 8 -o estate.zip
  headroom report estate.zip -o report.html
  headroom report rvtools.xlsx -o report.html --guest-cost vdi`,
		GroupID: groupStart,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, inputs []string) error {
			var err error
			if o.model.chosen.WhatIf, err = o.imagined(cmd); err != nil {
				return usageError{err}
			}
			return a.runReport(cmd.Context(), &o, inputs)
		},
	}
	cmd.Flags().StringVarP(&o.output.html, "output", "o", "", "write the page to `FILE`")
	o.add(cmd)
	o.calendar.add(cmd)
	o.output.addJSON(cmd)
	_ = cmd.MarkFlagRequired("output")
	return cmd
}

func (a *app) runReport(ctx context.Context, o *reportOptions, inputs []string) error {
	in, err := auditLoad(ctx, o.input, inputs)
	if err != nil {
		return err
	}
	defer in.data.Close()
	parts := reportview.Parts{Estate: in.estate, Inputs: in.estatePaths}
	if parts.Audit, err = a.auditLoaded(auditOptions{scope: audit.Scope{Clusters: o.clusters, Hosts: o.hosts}}, in); err != nil {
		return err
	}
	if len(in.estate.Hosts) > 0 {
		if parts.Assessment, err = a.assess(ctx, o.assessOptions, in.data); err != nil {
			return err
		}
		if parts.Plan, err = a.planForReport(ctx, o, in.data, parts); err != nil {
			return err
		}
	}
	summary := reportview.Summarize(parts, o.output.html)
	return a.show(o.output, views{
		result: summary,
		text:   func(t *report.Text) { reportview.Text(t, summary) },
		html:   func(w io.Writer) error { return reportview.HTML(w, summary, parts) },
	})
}

// planForReport makes the plan that the plan command would. It never plans for the hosts of a what-if.
func (a *app) planForReport(ctx context.Context, o *reportOptions, data *input.Data, parts reportview.Parts) (*plan.Plan, error) {
	r, planning := parts.Assessment, planner.Options{Audit: parts.Audit}
	warnings, err := o.calendar.settle(&planning, o.input.options.Zone, time.Now())
	if err != nil {
		return nil, err
	}
	if r.Hypothetical {
		today := o.assessOptions
		today.model.chosen.WhatIf, today.model.chosen.ChosenOnly = nil, true
		if r, err = a.assess(ctx, today, data); err != nil {
			return nil, err
		}
	}
	if err := a.informPlanner(&planning, data.Estate, o.clusters); err != nil {
		return nil, err
	}
	p, err := planner.Make(ctx, data.Estate, r, planning)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	p.Warnings = slices.Concat(warnings, p.Warnings)
	return p, nil
}
