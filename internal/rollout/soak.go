package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"headroom/internal/estate"
	"headroom/internal/plan/planner"
	"headroom/internal/result"
)

const (
	// A canary is read every soakPause, or soakReadings times if the soak is short. It is judged on the
	// mean of its last soakReadings, since a forecast is for half an hour and not for a moment.
	soakPause    = time.Minute
	soakReadings = 10
	// SoakSlack is how far a canary may run above its forecast. The forecast is for an ordinary
	// day's peak, and shares it out among the VMs only roughly.
	SoakSlack = 0.05
)

// soak watches the canaries side by side, and stops at the first that fails. On the way to the other
// waves, one that has been soaked for as long is not watched again.
func (r *Rollout) soak(ctx context.Context) error {
	ids := slices.DeleteFunc(slices.Clone(r.canaries), func(id string) bool {
		rec := r.record(id)
		return r.opts.Soak == 0 || r.opts.rehearsal || !rec.finished(false) || !r.opts.Canaries && rec.soaked >= r.opts.Soak
	})
	others, stopOthers := context.WithCancel(ctx)
	defer stopOthers()
	return each(ids, len(ids), func(id string) error {
		h := &hostRun{Rollout: r, wave: r.record(id).wave, host: r.hosts[id]}
		h.cluster, _ = find(r.forward, id)
		e := h.entry(ActionSoak)
		e.Message, e.Data[dataSoak] = "for "+result.Duration(r.opts.Soak), r.opts.Soak.String()
		err := r.doWithin(others, r.opts.Soak, r.opts.Soak+r.opts.Timeout, e, func(ctx context.Context) error {
			return h.watch(ctx, e.Data)
		})
		if err != nil && others.Err() != nil && ctx.Err() == nil {
			return nil // another canary has failed, and says why
		}
		if err != nil {
			stopOthers()
		}
		return err
	})
}

// watch reads a canary until the soak is over, and leaves its highest mean load in data.
func (h *hostRun) watch(ctx context.Context, data map[string]string) error {
	var (
		loads, forecasts []float64
		boot             Boot
		highest          = -1.0
	)
	pause := min(soakPause, h.opts.Soak/soakReadings)
	for end := time.Now().Add(h.opts.Soak); len(loads) < soakReadings || time.Now().Before(end); {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		var load, forecast float64
		err := Retry(ctx, func() (err error) {
			load, forecast, err = h.readCanary(ctx, &boot)
			return err
		})
		if err != nil {
			return err
		}
		loads, forecasts = append(loads, load), append(forecasts, forecast)
		load, forecast = meanOfLast(loads), meanOfLast(forecasts)
		Explain(ctx, fmt.Sprintf("it runs at %s, and the forecast for its VMs is %s", result.Percent(load), result.Percent(forecast)))
		if len(loads) < soakReadings {
			continue
		}
		if load > highest {
			highest, data[DataLoad], data[DataForecast] = load, fmt.Sprintf("%.3f", load), fmt.Sprintf("%.3f", forecast)
		}
		if load > forecast+SoakSlack {
			return fmt.Errorf("it runs at %s, above the %s that the plan forecast for its VMs at their peak. Find out why "+
				"before changing more hosts, or take it back with --undo", result.Percent(load), result.Percent(forecast))
		}
	}
	return nil
}

func meanOfLast(values []float64) (mean float64) {
	values = values[max(0, len(values)-soakReadings):]
	for _, v := range values {
		mean += v / float64(len(values))
	}
	return mean
}

// readCanary gives the host's present load, and the plan's figure for the VMs that it runs now.
func (h *hostRun) readCanary(ctx context.Context, boot *Boot) (load, forecast float64, _ error) {
	live, err := h.readCluster(ctx, h.host)
	if err != nil {
		return 0, 0, NotYet(err)
	}
	x, budget := live.Index(), planner.LiveBudget(h.forward, live)
	now, size := x.Hosts[h.host.ID], budget.Hosts[h.host.ID]
	vms := x.RunningOn[h.host.ID]
	switch {
	case now == nil || !now.InService():
		return 0, 0, errors.New("it is out of service")
	case boot.IsNew(now):
		return 0, 0, errors.New("it has restarted during the soak")
	case !slices.ContainsFunc(vms, func(vm *estate.VM) bool { return !vm.Agent }):
		return 0, 0, errors.New("it runs no VM, so there is no load to watch: move some VMs onto it")
	case size.NowMHz == 0:
		return 0, 0, errors.New("the plan has no forecast for it")
	case now.Usage == nil:
		return 0, 0, NotYet(errors.New("its load cannot be read"))
	}
	*boot = BootOf(now)
	workMHz := size.OwnMHz
	for _, vm := range vms {
		workMHz += budget.VMWorkMHz[vm.ID]
	}
	return h.loadOf(now, vms).Mid, workMHz / cmp.Or(h.cluster.WorkScale, 1) / size.NowMHz, nil
}
