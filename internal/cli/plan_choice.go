package cli

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/audit"
	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/input/hostlist"
	"headroom/internal/plan/planner"
	"headroom/internal/platform"
	"headroom/internal/result"
)

// planChoice is the flags that choose hosts. Each one that is given narrows the choice.
type planChoice struct {
	clusters, hosts []string
	file            string
}

func (c *planChoice) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&c.clusters, "cluster", nil, "only the cluster of this `NAME`; may repeat, in the order of the rollout")
	flags.StringArrayVar(&c.hosts, "host", nil, "only the host of this `NAME`; may repeat")
	flags.StringVar(&c.file, "hosts-from", "", "only the hosts in `FILE`, such as rows of assess --csv")
}

func (c *planChoice) selection(e *estate.Estate, encoding string, warnings *result.Notes) (estate.Selection, error) {
	named, err := e.SelectToChange(c.clusters, c.hosts, warnings)
	if err != nil {
		return nil, usageError{err}
	}
	if c.file == "" {
		return named, nil
	}
	listed, err := hostlist.Read(c.file, encoding, e, warnings)
	if err != nil {
		return nil, err
	}
	chosen := estate.Selection{}
	for _, h := range listed {
		if named.Has(h.ID) {
			chosen[h.ID], chosen[cmp.Or(h.ClusterID, h.ID)] = true, true
		}
	}
	if len(chosen) == 0 {
		return nil, usagef("--cluster and --host leave none of the hosts in %s", c.file)
	}
	return chosen, nil
}

// informPlanner gives the planner the order of the clusters, which is that of their names or else of the
// configuration file.
func (a *app) informPlanner(o *planner.Options, e *estate.Estate, clusters []string) error {
	for _, name := range clusters {
		for _, c := range e.ClustersNamed(name) {
			o.Order = append(o.Order, c.ID)
		}
	}
	configured, err := a.configuredClusters(e)
	if err != nil {
		return err
	}
	for _, c := range configured {
		o.Order = append(o.Order, c.ID)
	}
	return nil
}

// auditHosts makes the audit from which a plan tells what its change is for, and what it leaves open.
func (a *app) auditHosts(e *estate.Estate, inputs []string, warnings *result.Notes) (*audit.Result, error) {
	auditing := audit.Options{HostsOnly: true, Catalog: cpu.Builtin(), Now: time.Now()}
	if err := a.configureAudit(&auditing, auditInputs{estate: e, estatePaths: inputs}); err != nil {
		// A waiver may name a machine or a flaw that only an audit is given.
		auditing.Waivers = nil
		warnings.Addf(codes.WaiversUnused, "Your waivers were ignored in the list of flaws that stay open, because one of them does not "+
			"fit these inputs: %v", err)
	}
	return audit.Run(e, nil, platform.Audit(), auditing)
}
