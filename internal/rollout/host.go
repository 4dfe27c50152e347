package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/plan"
	"headroom/internal/rollout/journal"
)

// giveUpTimeout bounds the putting back of a host, which goes on after an interrupt.
const giveUpTimeout = 5 * time.Minute

// hostRun takes one host through its change. Each step looks at the host and its record, and does
// nothing if it is not needed, so a fresh host and a resumed one follow the same path.
type hostRun struct {
	*Rollout
	cluster *plan.Cluster
	wave    int
	change  plan.Change
	leftVMs []string
	// inWindow marks a host of a wave that has room only in a change window.
	begun, inWindow bool
	// host and running are as last read.
	host    *estate.Host
	running []string
}

func (h *hostRun) rec() *record { return h.record(h.host.ID) }

func (h *hostRun) entry(action string) journal.Entry {
	return journal.Entry{Action: action, Wave: h.wave, Host: h.host.Ref(), Data: map[string]string{}}
}

func (h *hostRun) read(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, h.opts.Timeout)
	defer cancel()
	now, running, err := h.driver.Host(ctx, h.host)
	if err != nil {
		return fmt.Errorf("%s: %w", h.host.Name, err)
	}
	h.showHeld(now, len(running))
	h.host, h.running = now, running
	return nil
}

// progress returns the host's progress in this run's direction, if it has got as far as a write.
func (h *hostRun) progress() pass {
	if rec := h.rec(); rec != nil && !rec.done && rec.touched && rec.undo == h.opts.Undo {
		return rec.pass
	}
	return pass{}
}

// booted reports whether the host has booted since its settings were last written.
func (h *hostRun) booted() bool { return h.progress().writtenIn.IsNew(h.host) }

// late returns the settings that had to wait for an upgrade to boot.
func (h *hostRun) late() []plan.Setting {
	written := h.progress().written
	return slices.DeleteFunc(unmet(h.host, h.change.Settings), func(s plan.Setting) bool { return written[s.Key] || h.lacks(s) })
}

// needsOutage reports whether a reboot is still to come.
func (h *hostRun) needsOutage() bool { return h.change.Reboot && (!h.booted() || len(h.late()) > 0) }

func (h *hostRun) begin() error {
	if h.begun || h.progress().touched {
		return nil
	}
	h.begun = true
	e := h.entry(ActionHost)
	e.Result, e.Data = journal.Started, map[string]string{
		dataFrom: string(nextScheduler(h.host)), dataTo: string(h.change.To),
		dataReboot: strconv.FormatBool(h.change.Reboot), dataUpgrade: strconv.FormatBool(h.change.Upgrade),
	}
	if h.change.Manual != "" && h.change.Reboot {
		e.Data[dataManual] = h.change.Manual
	}
	if h.inWindow {
		e.Data[dataRefill] = "true"
	}
	return h.note(e)
}

// finish takes the host from wherever it is to done. After a write, a failure leaves it in
// maintenance, where a host of unknown state does no harm.
func (h *hostRun) finish(ctx context.Context) error {
	if err := h.begin(); err != nil {
		return err
	}
	if h.needsOutage() {
		if err := h.leaveService(ctx); err != nil {
			return h.giveUp(ctx, err)
		}
	}
	for _, step := range []func(context.Context) error{h.write, h.confirm, h.release} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	e := h.entry(ActionHost)
	if h.change.Reboot && h.host.Maintenance {
		e.Message = "left in maintenance, which someone else began"
		h.warnf(codes.FoundInMaintenance, "%s is changed, but was left in maintenance, because someone else put it there.", h.host.Name)
	}
	return h.end(e, nil)
}

func (h *hostRun) migrate(ctx context.Context, vm *estate.VM, to *estate.Host) error {
	e := h.entry(ActionMigrate)
	e.Message = vm.Name + " to " + to.Name
	e.Data["vm_id"], e.Data["to_id"] = vm.ID, to.ID
	return h.do(ctx, e, func(ctx context.Context) error {
		if err := h.driver.Migrate(ctx, vm, to); err != nil {
			return fmt.Errorf("%s: %w", e.Message, err)
		}
		return nil
	})
}

func (h *hostRun) leaveService(ctx context.Context) error {
	if err := h.beforeHook(ctx); err != nil {
		return err
	}
	// Maintenance that someone else began, even during the moves, is theirs to end.
	wasOut := h.host.Maintenance
	if err := h.read(ctx); err != nil || h.host.Maintenance {
		return err
	}
	if wasOut {
		return fmt.Errorf("%s was taken out of maintenance just now, so its wave must be checked again", h.host.Name)
	}
	return h.withHold(ctx, ActionEnter, h.driver.EnterMaintenance)
}

// release takes the host out of maintenance and runs its after-hook, if the journal shows either as
// still due.
func (h *hostRun) release(ctx context.Context) error {
	if h.rec().maintenance || h.rec().rebooting != nil && !h.host.Maintenance {
		if err := h.withHold(ctx, ActionExit, h.driver.ExitMaintenance); err != nil {
			return err
		}
	}
	return h.afterHook(ctx)
}

// giveUp puts a host that could not be emptied back in service. A request for maintenance would
// otherwise outlive this run, and take the host out with nobody watching.
func (h *hostRun) giveUp(ctx context.Context, cause error) error {
	if h.rec() == nil {
		return cause
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), giveUpTimeout)
	defer cancel()
	return errors.Join(cause, h.release(ctx))
}
