package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/collect"
	"headroom/internal/estate"
	"headroom/internal/platform/hyperv"
	"headroom/internal/result"
)

const hypervReadTimeout = 5 * time.Minute

type collectHyperVOptions struct {
	file   string
	guests []string
	sample time.Duration
	remote remoteFlags
	output outputFlags
}

func newCollectHyperV(a *app) *cobra.Command {
	var o collectHyperVOptions
	cmd := &cobra.Command{
		Use:   "hyperv HOST... -o FILE",
		Short: "Read Hyper-V hosts and their failover clusters",
		Long: `Read Hyper-V hosts, their VMs and their mitigations into a snapshot. Name one node of a failover
cluster, and headroom finds the others. It changes nothing, and needs an account that is an
administrator of each host. If a machine does not answer, a warning names it and the others are
still read.

Hyper-V keeps no history of its load, so use --sample to record one. A verdict of safe needs a week.
If you interrupt the recording, what was taken so far is written. Where remoting is not allowed, see
'headroom collect script'.`,
		Example: `  headroom collect hyperv hv01 -o estate.zip
  headroom collect hyperv hv01 --sample 168h --guests sql01,rdsh01 -o estate.zip
  headroom collect hyperv admin@hv01.example.com --ssh -o estate.zip`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runCollectHyperV(cmd.Context(), args, o) },
	}
	cmd.Flags().StringVarP(&o.file, "output", "o", "", "write the snapshot to `FILE`")
	cmd.Flags().StringSliceVar(&o.guests, "guests", nil, "also read the Windows guests of these `NAMES`, separated by commas")
	cmd.Flags().DurationVar(&o.sample, "sample", 0, "record CPU load for `DURATION`, such as 168h for a week")
	o.remote.add(cmd, hypervReadTimeout)
	o.output.addJSON(cmd)
	_ = cmd.MarkFlagRequired("output")
	return cmd
}

func (a *app) runCollectHyperV(ctx context.Context, hosts []string, o collectHyperVOptions) error {
	machines := slices.Concat(hosts, o.guests)
	if err := checkSample(o.sample); err != nil {
		return err
	}
	if slices.Contains(machines, "") {
		return usagef("a machine's name is empty")
	}
	if err := estate.CheckSize(len(hosts), len(o.guests)); err != nil {
		return usageError{err}
	}
	runner, err := o.remote.runner(machines...)
	if err != nil {
		return err
	}
	a.sayf("Reading the hosts")
	collection, err := hyperv.Collect(ctx, runner, hosts)
	if err != nil {
		return err
	}
	collection.AddGuests(ctx, o.guests)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	save := func() (*collect.Result, error) { return saveHyperV(o.file, collection) }
	return a.sampleAndSave(ctx, o.sample, o.output, collection.Sample, save)
}

func saveHyperV(file string, collection *hyperv.Collection) (*collect.Result, error) {
	inv, err := collection.Inventory()
	if err != nil {
		return nil, err
	}
	return collect.Save(file, inv.Estate, func(add collect.Add) (result.Notes, error) {
		return inv.Warnings, inv.EachSeries(add)
	})
}
