// Package cli is the command line: a file per command, each taking flags in and putting a result out.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/report"
)

// The groups of the command list.
const (
	groupStart        = "start"
	groupExposed      = "exposed"
	groupDecide       = "decide"
	groupChange       = "change"
	groupMeasure      = "measure"
	groupTroubleshoot = "troubleshoot"
)

// Main runs the process's command line and returns its exit code.
func Main() int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // under nohup, the work goes on
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	// The first signal asks the command to finish cleanly. A later one ends the process, but not
	// one that comes at once, as it does when a whole process group is signalled too.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })

	cobra.EnableCommandSorting = false // help lists them in the order of the work
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	return a.execute(ctx, os.Args[1:])
}

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "headroom",
		Short: "Find out what CPU side-channel mitigations cost, and roll them out safely",
		Long: `Flaws in many CPUs let one VM read another's data. Closing them can cost a host nothing, or half its
users. headroom finds out how much it would cost on your hosts, and then rolls the change out host
by host. It works with vSphere, Hyper-V, Proxmox VE and libvirt.

Only apply and drain change your servers, and only after you confirm.`,
		Example:       "  headroom demo\n  headroom report rvtools.xlsx -o report.html",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", fmt.Sprintf(".FlagUsagesWrapped %d ", report.Width)))
	addConfig(root)
	root.PersistentFlags().BoolVar(&a.verbose, "verbose", false, "log each call to a server on stderr, with its time and any fault")
	root.AddGroup(
		&cobra.Group{ID: groupStart, Title: "Start here:"},
		&cobra.Group{ID: groupExposed, Title: "Am I exposed?"},
		&cobra.Group{ID: groupDecide, Title: "What will it cost here? Which hosts can take it?"},
		&cobra.Group{ID: groupChange, Title: "How do I roll it out safely?"},
		&cobra.Group{ID: groupMeasure, Title: "What did it really cost?"},
		&cobra.Group{ID: groupTroubleshoot, Title: "Desktop tools, for slow logons and stuck servers:"},
	)
	root.AddCommand(
		newDemo(a), newReport(a),
		newCollect(a), newAudit(a), newAssess(a), newSimulate(a),
		newPlan(a), newApply(a), newJournal(a), newLab(a),
		newVerify(a), newBench(a), newDensity(a), newCompare(a), newBenchWorker(a),
		newLogon(a), newEvents(a), newProbe(a), newDrain(a), newConsole(a),
		newVersion(),
	)
	return root
}
