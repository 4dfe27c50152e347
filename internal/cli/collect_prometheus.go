package cli

import (
	"context"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"headroom/internal/collect/prometheus"
	"headroom/internal/estate"
	"headroom/internal/input"
	"headroom/internal/report"
	"headroom/internal/report/collectview"
	"headroom/internal/trace"
)

type collectPrometheusOptions struct {
	prometheus.Options
	file, tenant string
	headers      []string
	inputs       inputFlags
	output       outputFlags
}

func newCollectPrometheus(a *app) *cobra.Command {
	var o collectPrometheusOptions
	cmd := &cobra.Command{
		Use:   "prometheus URL [INPUT...] -o FILE",
		Short: "Read CPU history from Prometheus, and match it to your hosts and VMs",
		Long: `Read weeks of CPU history from Prometheus, VictoriaMetrics, Thanos or Mimir, and save it in a
snapshot with the inventory in INPUT: another snapshot, or an RVTools export. Linux hosts that run
node_exporter need no INPUT. headroom finds which exporters the server has, and says what it used.

The login comes from PROMETHEUS_USERNAME and PROMETHEUS_PASSWORD, or from PROMETHEUS_TOKEN.
PROMETHEUS_TLS_CA_CERTS names your certificate authority's PEM file.`,
		Example: `  headroom collect prometheus http://prometheus:9090 rvtools.xlsx -o estate.zip
  headroom collect prometheus http://prometheus:9090 --select 'job="kvm"' -o estate.zip
  headroom collect prometheus https://mimir/prometheus now.zip --tenant infra -o estate.zip`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.Counter = estate.Metric(o.inputs.options.Counter)
			return a.runCollectPrometheus(cmd.Context(), args[0], args[1:], o)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.file, "output", "o", "", "write the snapshot to `FILE`")
	flags.IntVar(&o.Days, "days", 30, "read `N` days of history")
	flags.StringVar(&o.Select, "select", "", "read only series with these label `MATCHERS`, such as job=\"kvm\"")
	flags.StringArrayVar(&o.Exporters, "exporter", nil, "use only the exporter of this `NAME`; may repeat: "+strings.Join(prometheus.Exporters(), ", "))
	flags.StringVar(&o.Label, "label", "instance", "the `LABEL` that holds the machine's name, for node_exporter, windows_exporter and --query")
	flags.StringVar(&o.Query, "query", "", "your own `PROMQL` for five-minute means, in percent or MHz; needs --counter")
	flags.StringVar(&o.tenant, "tenant", "", "the tenant's `ID`, which is sent in the header X-Scope-OrgID")
	flags.StringArrayVar(&o.headers, "header", nil, "send this `'NAME: VALUE'` with each request; may repeat")
	o.inputs.add(cmd)
	flags.Lookup("counter").Usage = strings.Replace(flags.Lookup("counter").Usage, "a plain table of history holds", "--query returns, or a plain table holds", 1)
	o.output.addJSON(cmd)
	_ = cmd.MarkFlagRequired("output")
	cmd.MarkFlagsMutuallyExclusive("query", "exporter")
	cmd.MarkFlagsMutuallyExclusive("query", "select")
	return cmd
}

var (
	labelName  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	headerName = regexp.MustCompile(`^[\w-]+$`)
	// Shells eat the quotes of a matcher, and the server's own message does not say so.
	quotedMatchers = regexp.MustCompile(`^\{?(\s*\w+\s*(=|!=|=~|!~)\s*("(\\.|[^"\\])*"|'[^']*')\s*,?\s*)*\}?$`)
)

// check refuses what the flags cannot mean, and gives the headers to send.
func (o collectPrometheusOptions) check(inventories int) (http.Header, error) {
	for _, name := range o.Exporters {
		if !slices.Contains(prometheus.Exporters(), name) {
			return nil, usagef("--exporter %s: choose from %s", name, strings.Join(prometheus.Exporters(), ", "))
		}
	}
	switch {
	case !labelName.MatchString(o.Label):
		return nil, usagef("--label takes the name of one label, such as nodename")
	case !quotedMatchers.MatchString(o.Select):
		return nil, usagef(`--select takes label matchers with quoted values. Protect the quotes from the shell: --select 'job="kvm"'`)
	case o.Query != "" && o.Counter == "":
		return nil, usagef("--query needs --counter, to say what the query measures")
	case o.Query != "" && inventories == 0:
		return nil, usagef("--query needs an inventory after the address: a snapshot, or an RVTools export")
	}
	header := http.Header{}
	for _, line := range o.headers {
		name, value, found := strings.Cut(line, ":")
		if !found || !headerName.MatchString(name) {
			return nil, usagef("--header takes a name, a colon and a value, such as 'THANOS-TENANT: infra'")
		}
		trace.Secret(strings.TrimSpace(value))
		header.Add(name, strings.TrimSpace(value))
	}
	if o.tenant != "" {
		header.Set("X-Scope-OrgID", o.tenant)
	}
	return header, checkHistoryDays(o.Days, maxHistoryDays)
}

func (a *app) runCollectPrometheus(ctx context.Context, address string, paths []string, o collectPrometheusOptions) error {
	header, err := o.check(len(paths))
	if err != nil {
		return err
	}
	client, err := prometheus.NewClient(address, header, os.Getenv)
	if err != nil {
		return usageError{err}
	}
	data := &input.Data{History: input.Merged()}
	if len(paths) > 0 {
		if data, err = o.inputs.load(ctx, paths); err != nil {
			return err
		}
		defer data.Close()
	}
	collection, err := prometheus.NewCollection(ctx, client, data.Estate, o.Options)
	if err != nil {
		return err
	}
	a.sayf("Reading history from %s", client.Name)
	update, stop := a.progress("History")
	r, err := collection.Save(ctx, o.file, data.History, data.Warnings, update)
	stop()
	if err != nil {
		return err
	}
	return a.show(o.output, views{result: r, text: func(t *report.Text) { collectview.Prometheus(t, r) }})
}
