package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/audit"
	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/platform"
	"headroom/internal/report"
	"headroom/internal/report/auditview"
	"headroom/internal/result"
)

type auditOptions struct {
	input                                 inputFlags
	output                                outputFlags
	scope                                 audit.Scope
	cves                                  []string
	catalog, baseline, fixScript, metrics string
	failOn                                audit.Status
	failOnWorse, printCatalog             bool
}

func newAudit(a *app) *cobra.Command {
	var o auditOptions
	cmd := &cobra.Command{
		Use:   "audit [INPUT...]",
		Short: "Show exposure to CPU side channels, and what to fix first",
		Long: `Show which hosts and VMs are exposed to which CPU flaw. A VM is protected only if its host's
firmware, hypervisor and scheduler, its own settings and its guest system all have the mitigation.
The audit lists the fixes, starting with the one that removes the most risk, and says when nothing
is left for you to do. If it lacks evidence it says unknown, never protected, and tells you what to
collect.

With no INPUT it audits this machine, and needs no root or administrator. An INPUT is a snapshot
from 'headroom collect', an RVTools export, a machine's own report, or a folder of reports. Each
report is matched to its VM by UUID or name. A report is the output of one of these:

  headroom collect machines
  headroom audit --json
  the script that 'headroom collect script' prints
  Get-SpeculationControlSettings
  lscpu
  grep . /sys/devices/system/cpu/vulnerabilities/*

In the file of --config, you can list the risks that you accept and the clusters that run untrusted
VMs.`,
		Example: `  headroom audit
  headroom lab --hosts 8 --vms 80 --days 1 -o estate.zip
  headroom audit estate.zip --html audit.html --fix-script fix.ps1
  headroom audit estate.zip --cve CVE-2022-40982`,
		GroupID: groupExposed,
		RunE: func(cmd *cobra.Command, inputs []string) error {
			return a.runAudit(cmd.Context(), o, inputs, carriedFlags(cmd, "json", "html", "csv", "metrics", "fail-on", "fail-on-worse", "fix-script"))
		},
	}
	o.input.add(cmd)
	o.output.addJSON(cmd).addHTML(cmd).addCSV(cmd, "the systems and their statuses")
	flags := cmd.Flags()
	flags.StringArrayVar(&o.scope.Clusters, "cluster", nil, "only the cluster of this `NAME`; may repeat")
	flags.StringArrayVar(&o.scope.Hosts, "host", nil, "only the host of this `NAME`, and its VMs; may repeat")
	flags.StringArrayVar(&o.scope.VMs, "vm", nil, "only the VM of this `NAME`, and its host; may repeat")
	flags.StringArrayVar(&o.cves, "cve", nil, "only the flaw with this CVE number, name or `ID`; may repeat")
	flags.StringVar(&o.catalog, "catalog", "", "read the flaws from `FILE`, not from the built-in catalogue")
	flags.BoolVar(&o.printCatalog, "print-catalog", false, "print the built-in catalogue, to start your own from, and stop")
	flags.StringVar(&o.baseline, "baseline", "", "list what changed since the audit whose JSON is in `FILE`")
	flags.StringVar(&o.fixScript, "fix-script", "", "write a PowerShell script of fixes to `FILE`, to review and run yourself")
	flags.StringVar(&o.metrics, "metrics", "", "write counts to `FILE`, for Prometheus's textfile collector")
	addChoice(cmd, &o.failOn, "fail-on", "exit with 3 on this status or a worse one", audit.Exposed, audit.Partial, audit.Unknown)
	flags.BoolVar(&o.failOnWorse, "fail-on-worse", false, "exit with 3 if a finding is worse than in the baseline")
	return cmd
}

func (a *app) runAudit(ctx context.Context, o auditOptions, inputs, flags []string) error {
	switch {
	case o.printCatalog && len(inputs) > 0:
		return usagef("--print-catalog only prints the catalogue, so leave out the INPUT")
	case o.printCatalog:
		_, err := io.WriteString(a.stdout, cpu.BuiltinText)
		return err
	case o.failOnWorse && o.baseline == "":
		return usagef("--fail-on-worse needs --baseline, with the JSON of an earlier audit")
	}
	r, estates, err := a.audit(ctx, o, inputs)
	if err != nil {
		return err
	}
	if o.fixScript != "" && !auditview.Scriptable(r) {
		r.Warnings.Addf(codes.NothingToScript, "The fix script is empty, because no guest needs a change that a script can make. It leaves hosts alone.")
	}

	command := slices.Concat([]string{"headroom", "audit"}, inputs, flags)
	v := views{
		result: r,
		text:   func(t *report.Text) { auditview.Text(t, r, command, estates) },
		html:   func(w io.Writer) error { return auditview.HTML(w, r, estates) },
		csv:    func() report.Table { return auditview.CSV(r) },
		json:   func(w io.Writer) error { return auditview.JSON(w, r) },
	}
	if err := a.show(o.output, v); err != nil {
		return err
	}
	if err := a.save(o.fixScript, func(w io.Writer) error { return auditview.FixScript(w, r) }); err != nil {
		return err
	}
	if err := a.saveMetrics(o.metrics, r); err != nil {
		return err
	}
	return o.gate(r)
}

// audit makes the result, and lists those of the inputs that hold an estate.
func (a *app) audit(ctx context.Context, o auditOptions, inputs []string) (r *audit.Result, estates []string, err error) {
	in, err := auditLoad(ctx, o.input, inputs)
	if err != nil {
		return nil, nil, err
	}
	defer in.data.Close()
	r, err = a.auditLoaded(o, in)
	return r, in.estatePaths, err
}

func (a *app) auditLoaded(o auditOptions, in auditInputs) (r *audit.Result, err error) {
	options := audit.Options{Scope: o.scope, Now: time.Now()}
	if options.Catalog, options.Only, err = o.flaws(); err != nil {
		return nil, err
	}
	if err := a.configureAudit(&options, in); err != nil {
		return nil, err
	}
	if r, err = audit.Run(in.estate, in.reports, platform.Audit(), options); err != nil {
		return nil, usageError{err}
	}
	r.Warnings = slices.Concat(in.warnings, r.Warnings)
	return r, compareAudit(r, o.baseline)
}

// saveMetrics makes a new file readable by all, since the collector runs under an account of its own.
func (a *app) saveMetrics(path string, r *audit.Result) error {
	_, absent := os.Stat(path)
	if err := a.save(path, func(w io.Writer) error { return auditview.Metrics(w, r) }); err != nil || path == "" || absent == nil {
		return err
	}
	return os.Chmod(path, 0o644)
}

func (o auditOptions) gate(r *audit.Result) error {
	var hit []string
	if n := r.AtOrWorse(o.failOn); o.failOn != "" && (n > 0 || len(r.Systems) == 0 && o.failOn == audit.Unknown) {
		hit = append(hit, fmt.Sprintf("%s or worse: %s", o.failOn, result.Count(n, "system")))
	}
	if n := r.Worsened(); o.failOnWorse && n > 0 {
		hit = append(hit, "worse than in the baseline: "+result.Count(n, "finding"))
	}
	if hit == nil {
		return nil
	}
	return stoppedf("%s", strings.Join(hit, "; "))
}
