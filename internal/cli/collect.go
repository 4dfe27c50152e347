package cli

import "github.com/spf13/cobra"

func newCollect(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "collect",
		Short:   "Read your hosts, VMs and CPU history into one file, called a snapshot",
		Example: "  headroom collect vcenter -o estate.zip\n  headroom collect script > collect.ps1",
		GroupID: groupStart,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usagef("say what to collect: vcenter, hyperv, libvirt, proxmox, prometheus, machines or script")
		},
	}
	cmd.AddCommand(newCollectVCenter(a), newCollectHyperV(a), newCollectLibvirt(a), newCollectProxmox(a), newCollectMachines(a), newCollectScript(a))
	cmd.AddCommand(newCollectPrometheus(a), newCollectAnonymize(a))
	return cmd
}
