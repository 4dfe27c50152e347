package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/input"
	"headroom/internal/lab/generate"
	"headroom/internal/lab/vcenter"
	"headroom/internal/platform/vsphere"
	"headroom/internal/report"
	"headroom/internal/report/demoview"
	"headroom/internal/result"
)

type demoOptions struct {
	dir    string
	output outputFlags
}

func newDemo(a *app) *cobra.Command {
	var o demoOptions
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try headroom on generated hosts and VMs, and write its reports",
		Long: `Try headroom without a vCenter of your own. The demo starts a stand-in vCenter on this machine, with
generated hosts and VMs. It collects from that, and then audits, assesses, plans, rehearses and
verifies as you would. Nothing outside this machine is touched.`,
		Example: "  headroom demo\n  headroom demo -o elsewhere",
		GroupID: groupStart,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.runDemo(cmd.Context(), o) },
	}
	cmd.Flags().StringVarP(&o.dir, "output", "o", "headroom-demo", "write the files into `FOLDER`")
	o.output.addJSON(cmd).addHTML(cmd)
	return cmd
}

func (a *app) runDemo(ctx context.Context, o demoOptions) error {
	if err := os.MkdirAll(o.dir, 0o750); err != nil {
		return err
	}
	d := &demo{dir: o.dir, snapshot: filepath.Join(o.dir, "estate.zip")}
	d.story = &demoview.Story{Header: result.NewHeader("demo"), Report: cmp.Or(o.output.html, d.path("report.html"))}

	a.sayf("Starting a stand-in vCenter with a generated estate")
	d.estate, d.history = generate.Demo(labSeed, time.Now())
	err := a.collectDemo(ctx, d)
	if err != nil {
		return err
	}
	if d.data, err = input.Load(ctx, []string{d.snapshot}, input.Options{}); err != nil {
		return err
	}
	defer d.data.Close()
	a.sayf("Auditing, assessing, planning, rehearsing and verifying")
	for _, step := range []func(context.Context) error{d.audit, d.assess, d.makePlan, d.rehearse, d.verify, d.report} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return a.show(outputFlags{json: o.output.json}, views{
		result: d.story,
		text:   func(t *report.Text) { demoview.Text(t, d.story, d.assessment) },
	})
}

// collectDemo serves the demo's estate, and writes a snapshot of it over the API.
func (a *app) collectDemo(ctx context.Context, d *demo) error {
	server, err := vcenter.Start(d.estate, d.history, vcenter.Options{})
	if err != nil {
		return err
	}
	defer server.Close()
	client, err := vsphere.Connect(ctx, server.Config())
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = a.collectVCenters(ctx, []*vsphere.Client{client}, collectVCenterOptions{file: d.snapshot, days: generate.DemoDays})
	return err
}
