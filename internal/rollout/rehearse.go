package rollout

import (
	"context"
	"slices"
	"time"

	"headroom/internal/codes"
	"headroom/internal/plan"
	"headroom/internal/result"
	"headroom/internal/rollout/journal"
)

// rehearsalTimeout is ample for a twin, where nothing takes time unless it is stuck.
const rehearsalTimeout = 2 * time.Minute

// Twin starts a stand-in for the plan's estate, with the same IDs, and returns its driver.
type Twin func(context.Context, *plan.Plan) (driver Driver, stop func(), err error)

// Rehearse runs a plan from its start against a twin, with no hooks and no journal on disk. It
// takes no notice of the time or the present load. To
// rehearse an undo it first applies the whole plan. A run that failed has a result as well.
func Rehearse(ctx context.Context, p *plan.Plan, twin Twin, opts Options) (*Result, error) {
	p, stopped := withStaysStopped(p)
	driver, stop, err := twin(ctx, p)
	if err != nil {
		return nil, err
	}
	defer stop()

	opts.BeforeHost, opts.AfterHost, opts.Timeout = "", "", rehearsalTimeout
	opts.rehearsal = true
	runs := []Options{opts}
	if opts.Undo {
		runs = []Options{{Timeout: opts.Timeout, rehearsal: true}, opts}
	}
	var (
		entries memoryJournal
		r       *Rollout
	)
	for _, run := range runs {
		if r, err = Prepare(ctx, p, driver, entries, run); err != nil {
			return nil, err
		}
		if err = r.Run(ctx, &entries); err != nil {
			break
		}
	}
	res := r.Result()
	if res.Rehearsal = true; len(stopped) > 0 {
		res.Warnings.Addf(codes.AssumedStopped, "The rehearsal assumes that you, or your hooks, stop %s.", result.Some(stopped))
	}
	return res, err
}

// withStaysStopped returns the plan with the VMs off that the admin or a hook is to stop.
func withStaysStopped(p *plan.Plan) (_ *plan.Plan, names []string) {
	copied := *p
	copied.RealIDs, copied.Estate.VMs = true, slices.Clone(p.Estate.VMs)
	vms := copied.Estate.Index().VMs
	for _, c := range p.Clusters {
		for _, wave := range c.Waves {
			for _, stay := range wave.Stays {
				if vm := vms[stay.VM.ID]; vm != nil && stay.StoppedBy != plan.ByPlatform {
					vm.On, names = false, append(names, vm.Name)
				}
			}
		}
	}
	return &copied, names
}

type memoryJournal []journal.Entry

func (m *memoryJournal) Append(e journal.Entry) error {
	*m = append(*m, e)
	return nil
}
