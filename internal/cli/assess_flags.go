package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/assess"
	"headroom/internal/estate"
	"headroom/internal/platform"
	"headroom/internal/smt"
)

// assessFlags are the assumptions that assess and plan share.
type assessFlags struct {
	chosen    assess.Options
	yield     float64
	guestCost *guestCostValue
}

func (f *assessFlags) add(cmd *cobra.Command) {
	f.chosen = assess.Defaults(platform.Rules)
	o, flags := &f.chosen, cmd.Flags()
	addChoice(cmd, &o.Policy, "policy", "how to keep VMs from sharing a core", assess.Policies...)
	f.guestCost = addGuestCost(cmd, &o.GuestCost)
	flags.Var(numberValue[float64]{&f.yield, 1, 2}, "yield",
		"what hyper-threading gains, from 1 to 2, where 1.25 is a quarter more work; verify measures it (default: a range)")
	flags.Var(shareValue{percentValue{&o.Limit}}, "limit", "highest acceptable CPU load")
	flags.Var(shareValue{percentValue{&o.MemoryLimit}}, "memory-limit", "highest acceptable share of memory in use")
	flags.Var(numberValue[float64]{&o.Percentile, 1, 100}, "percentile", "which percentile of the daily peaks to use; 100 is the busiest day")
	flags.Var(numberValue[int]{&o.Spare, 0, 100}, "spare", "number of hosts that each cluster must be able to do without")
	flags.BoolVar(&o.ForceScheduler, "force-scheduler", false, "isolate VMs even on CPUs that are immune to L1TF")
	flags.BoolVar(&o.IgnoreHA, "ignore-ha", false, "let the rollout use the room that HA keeps for a host failure")
}

// assumptions gives what the flags and the configuration file say, for one estate.
func (a *app) assumptions(f *assessFlags, e *estate.Estate) (o assess.Options, err error) {
	o = f.chosen
	if f.yield != 0 {
		o.Yield = &f.yield
	}
	o.GuestWorkload, o.Now = f.guestCost.workload, time.Now()
	o.Prices, o.Models = a.config.Prices, a.config.Models
	o.Clusters, err = a.clusterAssumptions(e)
	return o, err
}

// clusterAssumptions gives what the configuration file says of each cluster that it lists.
func (a *app) clusterAssumptions(e *estate.Estate) (all []assess.ClusterOptions, err error) {
	clusters, err := a.configuredClusters(e)
	for _, c := range clusters {
		o := assess.ClusterOptions{
			Ref: estate.Ref{ID: c.ID, Name: c.Name.Value}, Policy: assess.Policy(strings.ToLower(c.Policy.Value)), Trust: c.Trust,
		}
		if c.GuestCost.Given() {
			cost := guestCostValue{percentValue: percentValue{new(0.0)}}
			err = errors.Join(err, cost.Set(c.GuestCost.Value))
			o.GuestCost, o.GuestWorkload = cost.fraction, cost.workload
		}
		all = append(all, o)
	}
	return all, err
}

// guestCostValue is a percentage, or the name of a workload for which one was published.
type guestCostValue struct {
	percentValue
	workload string
}

func (g *guestCostValue) String() string {
	if g.workload != "" {
		return g.workload
	}
	return g.percentValue.String()
}

func (g *guestCostValue) Set(s string) error {
	if cost, ok := smt.GuestCosts[strings.ToLower(s)]; ok {
		*g.fraction, g.workload = cost, strings.ToLower(s)
		return nil
	}
	if err := g.percentValue.Set(s); err != nil {
		return err
	}
	if g.workload = ""; *g.fraction > 10 {
		return errors.New("the limit is 1000%")
	}
	return nil
}

func addGuestCost(cmd *cobra.Command, cost *float64) *guestCostValue {
	value := &guestCostValue{percentValue: percentValue{cost}}
	cmd.Flags().Var(value, "guest-cost", "extra work from the mitigations inside VMs: a percentage, or one of the workloads vdi (19%), "+
		"rdsh (10%), server (3 to 13%) and io (3 to 41%)")
	return value
}
