package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"headroom/internal/assess"
	"headroom/internal/config"
	"headroom/internal/input"
	"headroom/internal/report"
	"headroom/internal/report/assessview"
	"headroom/internal/result"
)

type assessOptions struct {
	input           inputFlags
	model           assessFlags
	output          outputFlags
	clusters, hosts []string
	failOn          assess.Verdict
	growth          float64
	whatIf          string
}

func newAssess(a *app) *cobra.Command {
	var o assessOptions
	cmd := &cobra.Command{
		Use:   "assess INPUT...",
		Short: "Say what a mitigation costs, which hosts can take it, and how to make room",
		Long: `Forecast how much CPU capacity you would lose by keeping VMs from sharing a core, and how busy each
host and cluster would be afterwards. If a cluster would be too busy, assess lists the cheapest ways
to make room in it.

An INPUT is a snapshot from 'headroom collect', an RVTools or Live Optics export, or a file of CPU
history. You can give several, and they are merged. A verdict of safe needs at least a week of
history.

--policy chooses how VMs are kept apart:

  auto          for each cluster, the cheapest way that its hosts can run
  scav2, core   both threads of a core run, but for one VM at a time (ESXi, Hyper-V)
  scav1         ESXi uses only one thread of each core
  smt-off       hyper-threading is turned off
  unmitigated   VMs are not kept apart`,
		Example: `  headroom lab --hosts 8 --vms 80 --days 7 -o estate.zip
  headroom assess estate.zip --html report.html
  headroom assess estate.zip --policy scav1 --guest-cost vdi --csv hosts.csv
  headroom assess estate.zip --growth 20%`,
		GroupID: groupDecide,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, inputs []string) error {
			var err error
			if o.model.chosen.WhatIf, err = o.imagined(cmd); err != nil {
				return usageError{err}
			}
			return a.runAssess(cmd.Context(), o, inputs, carriedFlags(cmd, "json", "html", "csv", "fail-on"))
		},
	}
	o.add(cmd)
	o.output.addJSON(cmd).addHTML(cmd).addCSV(cmd, "the hosts and their verdicts")
	addChoice(cmd, &o.failOn, "fail-on", "exit with 3 on this verdict, or on one that comes later in this list", assess.Gates...)
	return cmd
}

// add adds the flags that assess and report share.
func (o *assessOptions) add(cmd *cobra.Command) {
	o.model.add(cmd)
	o.input.add(cmd)
	cmd.Flags().StringArrayVar(&o.clusters, "cluster", nil, "only the cluster of this `NAME`; may repeat")
	cmd.Flags().StringArrayVar(&o.hosts, "host", nil, "only the host of this `NAME`; may repeat")
	cmd.Flags().Var(percentValue{&o.growth}, "growth", "imagine that every VM uses this much more CPU and memory")
	cmd.Flags().StringVar(&o.whatIf, "what-if", "", "imagine the changes to hosts and VMs in the YAML `FILE`")
}

// imagined gives the what-if that the flags ask for, or nil. --growth overrides the file's.
func (o *assessOptions) imagined(cmd *cobra.Command) (w *config.WhatIf, err error) {
	if o.whatIf != "" {
		if w, err = config.LoadWhatIf(o.whatIf); err != nil {
			return nil, err
		}
	}
	if cmd.Flags().Changed("growth") && (w != nil || o.growth > 0) {
		w = cmp.Or(w, &config.WhatIf{})
		w.Growth = config.Percent(o.growth)
	}
	if w != nil && w.Growth > 10 {
		return nil, errors.New("the limit on growth is 1000%")
	}
	return w, nil
}

func (a *app) runAssess(ctx context.Context, o assessOptions, inputs, flags []string) error {
	data, err := o.input.load(ctx, inputs)
	if err != nil {
		return err
	}
	defer data.Close()
	r, err := a.assess(ctx, o, data)
	if err != nil {
		return err
	}
	if err := a.show(o.output, views{
		result: r,
		text:   func(t *report.Text) { assessview.Text(t, r, inputs, flags) },
		html:   func(w io.Writer) error { return assessview.HTML(w, r, data.Estate) },
		csv:    func() report.Table { return assessview.CSV(r) },
	}); err != nil || o.failOn == "" {
		return err
	}
	if hit := r.AtLeast(o.failOn); len(hit) > 0 {
		return stoppedf("%s or worse: %s", o.failOn, result.Some(hit))
	}
	return nil
}

func (a *app) assess(ctx context.Context, o assessOptions, data *input.Data) (*assess.Result, error) {
	options, err := a.assumptions(&o.model, data.Estate)
	if err != nil {
		return nil, err
	}
	options.SeekOptions = !options.ChosenOnly
	if options.Only, err = data.Estate.Select(o.clusters, o.hosts, &data.Warnings); err != nil {
		return nil, usageError{err}
	}
	r, err := assess.Run(ctx, data.Estate, data.History, options)
	if errors.As(err, &config.WhatIfError{}) {
		return nil, usageError{err}
	} else if err != nil {
		return nil, err
	}
	r.Warnings = slices.Concat(data.Warnings, r.Warnings)
	return r, nil
}
