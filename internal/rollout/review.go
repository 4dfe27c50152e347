package rollout

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/plan"
	"headroom/internal/result"
	"headroom/internal/rollout/journal"
)

// review compares the finished hosts with the estate as last read. It returns an entry for each host
// that has lost its change since the journal last spoke of it, or has got it back.
func (r *Rollout) review() (news []journal.Entry) {
	for _, rec := range r.history.order {
		h := r.hosts[rec.ID]
		if !rec.done || h == nil || h.Disconnected || h.Options == nil {
			continue
		}
		lost := r.lostBy(rec, h)
		if lost == "" && !h.Scheduler.Known() || lost == rec.reverted {
			continue
		}
		e := journal.Entry{Action: ActionReview, Result: journal.OK, Host: rec.Ref, Message: lost}
		if lost != "" {
			e.Result = journal.Failed
		}
		news = append(news, e)
	}
	return news
}

// lostBy says what a finished host no longer has.
func (r *Rollout) lostBy(rec *record, h *estate.Host) string {
	_, change := find(r.forward, rec.ID)
	if change == nil {
		return ""
	}
	if change.Reboot && h.Scheduler.Known() && rec.confirmed.Known() && h.Scheduler != rec.confirmed {
		return fmt.Sprintf("it ran %s when headroom finished with it, and now runs %s", rec.confirmed, h.Scheduler)
	}
	wrong := slices.DeleteFunc(unmet(h, change.Settings), func(s plan.Setting) bool { return !rec.written[s.Key] })
	if !rec.undo && len(wrong) > 0 {
		return fmt.Sprintf("headroom set its %s to %q, and it is now %q", wrong[0].Key, wrong[0].Value, h.Options[wrong[0].Key])
	}
	return ""
}

// checkReverted fails a run that has hosts which something else has changed back.
func (r *Rollout) checkReverted() error {
	var names []string
	for _, rec := range r.history.order {
		if r.scope.chosen[rec.ID] && rec.isReverted(r.opts.Undo) {
			names = append(names, rec.Name)
		}
	}
	switch {
	case len(names) == 0:
		return nil
	case r.opts.Undo:
		return errors.New("something else has changed " + result.Some(names) + " since the undo: collect and plan again")
	}
	return errors.New("something else has changed " + result.Some(names) + " back. Find out what did, and stop it. " +
		"To change such a host once more, name it with --host")
}

// standingWarnings tells of what the run leaves as it is, though the admin may expect otherwise.
func (r *Rollout) standingWarnings() (warnings result.Notes) {
	for _, rec := range r.history.order {
		switch {
		case rec.reverted != "":
			warnings.Addf(codes.ChangedSince, "Something else has changed %s: %s.", rec.Name, rec.reverted)
		case !rec.done && !r.scope.chosen[rec.ID]:
			warnings.Addf(codes.LeftPartWay, "This run leaves out %s, which an earlier one left part-way: it is %s.", rec.Name, rec.whereabouts())
		}
	}
	return warnings
}

// warnOfWhatStays tells of what an undo does not take back.
func (r *Rollout) warnOfWhatStays() {
	var upgraded []string
	for _, rec := range r.history.order {
		if !r.scope.chosen[rec.ID] {
			continue
		}
		if rec.upgradedEver {
			upgraded = append(upgraded, rec.Name)
		}
		_, change := find(r.forward, rec.ID)
		if change.From != change.To && rec.before.Scheduler == change.To && (r.hosts[rec.ID].Scheduler == change.To || rec.rebooting != nil) {
			r.warnf(codes.KeepsScheduler, "%s stays on %s. It was already set to boot into that before the rollout, so it has "+
				"no older setting to go back to. To take it back all the same, make a plan with --policy unmitigated.",
				rec.Name, change.To.Title())
		}
	}
	if len(upgraded) > 0 {
		r.warnf(codes.UpgradeStays, "The upgrade of %s is not undone: only the settings go back.", result.Some(upgraded))
	}
}

// warnOfSecondReboots goes by the live hosts, since a plan from an export may not know their settings.
func (r *Rollout) warnOfSecondReboots() {
	var twice []string
	for _, s := range r.steps {
		for _, id := range s.hostIDs {
			h, change := r.hosts[id], s.cluster.Change(id)
			if change.Upgrade && h.Options != nil && change.To.PairsThreads() && r.forward.RulesOf(s.cluster).Supports(h, change.To) > estate.Supported {
				twice = append(twice, change.Name)
			}
		}
	}
	if len(twice) > 0 {
		r.warnf(codes.SecondReboot, "The setting for the new scheduler exists only once the new build runs, so %s must reboot twice before "+
			"leaving maintenance.", result.Some(twice))
	}
}

// warnOfWindows tells of a run outside the change windows that the plan was dated in.
func (r *Rollout) warnOfWindows() {
	windows := r.forward.Calendar
	if windows == nil || r.opts.rehearsal || !slices.ContainsFunc(r.steps, func(s step) bool { return !s.wave.OnlyInWindow }) {
		return
	}
	if _, open := windows.Open(time.Now()); !open {
		r.warnf(codes.OutsideWindow, "This run is outside the plan's change windows, %s. The next one opens on %s.",
			windows, Moment(windows.Next(time.Now()).Start))
	}
}
