package cli

import (
	"io"

	"github.com/spf13/cobra"

	"headroom/internal/platform/machine"
)

func newCollectScript(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "script",
		Short: "Print a script that reports a Windows machine's mitigations",
		Long: `Print a PowerShell script that reports a Windows machine's mitigations. Use it where headroom cannot
reach the machine itself. The script only reads, and needs no administrator. Run it on each machine
like this, and give the files to audit:

  powershell -ExecutionPolicy Bypass -File collect.ps1 > "$env:COMPUTERNAME.json"

If an administrator runs it on each Hyper-V host, the files serve for assess and plan too. There,
add -SampleMinutes 10080 to record a week of CPU load, which is the least that can show a cluster to
be safe.`,
		Example: "  headroom collect script > collect.ps1",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := io.WriteString(a.stdout, machine.Script)
			return err
		},
	}
}
