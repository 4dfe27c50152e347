package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/collect"
	"headroom/internal/estate"
	"headroom/internal/outfile"
	"headroom/internal/plan"
	"headroom/internal/platform/libvirt"
	"headroom/internal/platform/linux"
	"headroom/internal/result"
	"headroom/internal/rollout"
)

type collectLibvirtOptions struct {
	file, pool string
	sample     time.Duration
	remote     remoteFlags
	output     outputFlags
}

func newCollectLibvirt(a *app) *cobra.Command {
	var o collectLibvirtOptions
	cmd := &cobra.Command{
		Use:   "libvirt URI... -o FILE",
		Short: "Read KVM hosts that libvirt manages",
		Long: `Read KVM hosts, their guests and their mitigations into a snapshot. It changes nothing. Each URI is
qemu+ssh://HOST/system, or qemu:///system for this machine. ssh must log in without a prompt. If a
host does not answer, a warning names it and the others are still read.

libvirt does not know which hosts belong together. If guests can migrate between these hosts, give
the group a name with --pool. Otherwise each host is judged on its own.

libvirt keeps no history of its load, so use --sample to record one. A verdict of safe needs a week.
If you interrupt the recording, what was taken so far is written.`,
		Example: `  headroom collect libvirt qemu:///system -o host.zip
  headroom collect libvirt qemu+ssh://root@kvm{1,2}/system --pool prod --sample 168h -o prod.zip`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("pool") && strings.TrimSpace(o.pool) == "" {
				return usagef("--pool needs a name")
			}
			return a.runCollectLibvirt(cmd.Context(), args, o)
		},
	}
	cmd.Flags().StringVarP(&o.file, "output", "o", "", "write the snapshot to `FILE`")
	cmd.Flags().StringVar(&o.pool, "pool", "", "make the hosts one cluster with this `NAME`")
	cmd.Flags().DurationVar(&o.sample, "sample", 0, "record CPU load for `DURATION`, such as 168h for a week")
	o.remote.addSSH(cmd, 5*time.Minute, "")
	o.output.addJSON(cmd)
	_ = cmd.MarkFlagRequired("output")
	return cmd
}

func (a *app) runCollectLibvirt(ctx context.Context, uris []string, o collectLibvirtOptions) error {
	if err := checkSample(o.sample); err != nil {
		return err
	}
	if err := estate.CheckSize(len(uris), 0); err != nil {
		return usageError{err}
	}
	addresses, ssh, err := libvirtAddresses(uris, o.remote)
	if err == nil {
		err = outfile.Check(o.file)
	}
	if err != nil {
		return err
	}
	a.sayf("Reading %s", result.Count(len(addresses), "host"))
	collection, err := libvirt.Collect(ctx, ssh, addresses, o.pool)
	if err != nil {
		return err
	}
	return a.sampleAndSave(ctx, o.sample, o.output, collection.Sample, func() (*collect.Result, error) {
		e := collection.Estate()
		return collect.Save(o.file, e, func(add collect.Add) (result.Notes, error) {
			return collection.Warnings, collection.EachSeries(e, add)
		})
	})
}

func libvirtAddresses(uris []string, flags remoteFlags) (addresses []libvirt.Address, _ linux.SSH, _ error) {
	var hosts []string
	for _, uri := range uris {
		address, err := libvirt.ParseAddress(uri)
		if err != nil {
			return nil, linux.SSH{}, usageError{err}
		}
		addresses, hosts = append(addresses, address), append(hosts, address.Host)
	}
	ssh, err := flags.shell(hosts...)
	return addresses, ssh, err
}

// libvirtDriver may take addresses from the plan, since ssh sends no password to them.
func (a *app) libvirtDriver(ctx context.Context, p *plan.Plan, o applyOptions) (rollout.Driver, func(), error) {
	from, ssh, err := libvirtAddresses(o.from, o.remote)
	if err != nil {
		return nil, nil, err
	}
	driver, err := libvirt.NewDriver(ctx, p, ssh, from)
	return driver, func() {}, err
}
