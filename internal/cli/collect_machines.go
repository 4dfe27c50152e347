package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/collect/machines"
	"headroom/internal/estate"
	"headroom/internal/outfile"
	"headroom/internal/report"
	"headroom/internal/report/collectview"
	"headroom/internal/result"
)

type collectMachinesOptions struct {
	file, os string
	remote   remoteFlags
	output   outputFlags
}

func newCollectMachines(a *app) *cobra.Command {
	o := collectMachinesOptions{os: "auto"}
	cmd := &cobra.Command{
		Use:   "machines HOST... -o FILE",
		Short: "Gather guests' own reports of their mitigations, for audit",
		Long: `Ask Linux and Windows machines what they do about each CPU flaw, 32 at a time, and write their
answers to one file. Give that file to audit together with a snapshot, and each answer is matched to
its VM. A hypervisor cannot see inside a VM, so without this the audit cannot call a VM protected.

Nothing is installed or changed on the machines. Linux is reached through ssh, which must log in
without a prompt. Windows is reached through ssh too if it answers there, and otherwise by
Invoke-Command. If a machine fails, a warning names it and the others are still read.`,
		Example: `  headroom collect machines web01 root@db01 -o guests.json
  headroom collect machines sql01 rdsh01 --os windows -o windows.json
  headroom audit estate.zip guests.json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runCollectMachines(cmd.Context(), args, o) },
	}
	cmd.Flags().StringVarP(&o.file, "output", "o", "", "write the reports to `FILE`, as JSON")
	addChoice(cmd, &o.os, "os", "the machines' operating system, to save the time of trying both", "auto", estate.Linux, estate.Windows)
	o.remote.add(cmd, 2*time.Minute)
	o.output.addJSON(cmd)
	_ = cmd.MarkFlagRequired("output")
	return cmd
}

func (a *app) runCollectMachines(ctx context.Context, hosts []string, o collectMachinesOptions) error {
	seen := map[string]bool{}
	hosts = slices.DeleteFunc(hosts, func(host string) bool {
		defer func() { seen[strings.ToLower(host)] = true }()
		return seen[strings.ToLower(host)]
	})
	if seen[""] {
		return usagef("a machine's name is empty")
	}
	if err := estate.CheckSize(0, len(hosts)); err != nil {
		return usageError{err}
	}
	routes := machines.Routes{OS: o.os}
	var err error
	if o.os == estate.Windows {
		routes.Windows, err = o.remote.runner(hosts...)
	} else if routes.Linux, err = o.remote.shell(hosts...); err == nil {
		routes.Windows, err = o.remote.runner()
	}
	if err == nil {
		err = outfile.Check(o.file)
	}
	if err != nil {
		return err
	}
	a.sayf("Reading %s", result.Count(len(hosts), "machine"))
	r, err := machines.Collect(ctx, routes, hosts, o.file)
	if err != nil {
		return err
	}
	return a.show(o.output, views{result: r, text: func(t *report.Text) { collectview.Machines(t, r) }})
}
