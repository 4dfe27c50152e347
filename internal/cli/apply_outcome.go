package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"headroom/internal/codes"
	"headroom/internal/report"
	"headroom/internal/report/applyview"
	"headroom/internal/result"
	"headroom/internal/rollout"
)

// applyOutcome is the error, and so the exit code, of a run that began.
func applyOutcome(ctx context.Context, res *rollout.Result, err error) error {
	left := result.Count(res.HostsLeft, "host")
	switch {
	case err == nil && res.State == rollout.Done:
		return nil
	case err == nil && res.Message != "":
		return stoppedf("%s", wrapError(fmt.Sprintf("paused because %s, with %s left. Nothing has failed.", res.Message, left)))
	case err == nil:
		return stoppedf("%s", wrapError("paused with "+left+" left, for the reasons in the warnings. The same command tries again."))
	}
	lines := []string{wrapError(err.Error())}
	if res.Rehearsal {
		return stoppedf("%s", lines[0])
	}
	for _, h := range res.Hosts {
		if !h.Reverted && (h.State == rollout.Failed || h.State == rollout.Unfinished) {
			lines = append(lines, report.Wrap(h.Name+" is "+h.Message+".", "", "  "))
		}
	}
	advice := "Fix the cause, then run the same command again: it resumes where it stopped. To go on without a host or a cluster, add " +
		"--skip-host or --cluster."
	if ctx.Err() != nil {
		advice = "Run the same command again: it resumes where it stopped."
	}
	return stoppedf("%s", strings.Join(append(lines, report.Wrap(advice, "", "")), "\n"))
}

// wrapError breaks each line of a message, allowing for the word that goes before an error.
func wrapError(message string) string {
	var lines []string
	for line := range strings.SplitSeq(message, "\n") {
		lines = append(lines, strings.TrimPrefix(report.Wrap(line, "headroom: ", "  "), "headroom: "))
	}
	return strings.Join(lines, "\n")
}

// tellOfStop runs --on-stop. res is nil if the run never began. A command that fails is a warning, so
// that the exit code still tells of the rollout.
func (a *app) tellOfStop(ctx context.Context, o applyOptions, res *rollout.Result, err error) {
	outcome := rollout.Outcome{State: "refused", ExitCode: exitCode(ctx, err), Plan: o.path}
	if res != nil {
		outcome.State, outcome.HostsLeft, outcome.Journal = string(res.State), &res.HostsLeft, *res.Journal
		outcome.Message = applyview.Answer(res) + " " + res.Message
	} else {
		outcome.Message = "The run did not begin: " + err.Error()
	}
	if outcome.Message = strings.TrimSpace(report.Clean(outcome.Message)); outcome.ExitCode == exitInterrupted {
		outcome.State = "interrupted"
	}
	if err := rollout.OnStop(ctx, o.onStop, o.Options, outcome); err != nil {
		a.warn(result.Notes{{Code: codes.OnStopFailed, Message: "--on-stop: " + err.Error() + "."}})
	}
}

// next is the command that goes on from a result. It keeps the flags that a safe run depends on. After a
// failure it also keeps those that limit the run, and after a pause it drops them.
func (o *applyOptions) next(res *rollout.Result) string {
	switch {
	case res.Rehearsal && res.State == rollout.Failed, !res.Rehearsal && res.State == rollout.Done && o.Undo:
		return ""
	case !res.Rehearsal && res.State == rollout.Done:
		return report.Command("headroom", "journal", *res.Journal)
	}
	words := []string{"headroom", "apply", o.path}
	add := func(when bool, flag ...string) {
		if when {
			words = append(words, flag...)
		}
	}
	addEach := func(when bool, flag string, values []string) {
		for _, value := range values {
			add(when, flag, value)
		}
	}
	for _, address := range o.from {
		// Before the @, a vCenter's address may hold a password, and one for ssh only a user.
		add(!strings.Contains(address, "@") || !strings.Contains(address, ":"), "--from", address)
	}
	add(o.remote.ssh, "--ssh")
	add(o.remote.sshConfig != "", "--ssh-config", o.remote.sshConfig)
	add(o.Undo, "--undo")
	add(o.AcceptLowConfidence, "--accept-low-confidence")
	again := res.State == rollout.Failed
	narrowed := again || res.Rehearsal || res.ChosenLeft > 0
	addEach(narrowed, "--cluster", o.Clusters)
	addEach(narrowed, "--host", o.Hosts)
	addEach(narrowed, "--skip-host", o.SkipHosts)
	add(again && o.Waves > 0, "--waves", fmt.Sprint(o.Waves))
	add(again && !o.Until.IsZero(), "--until", o.Until.Format(time.RFC3339))
	add((again || res.Rehearsal) && o.Canaries, "--canaries")
	add((again || res.Rehearsal || !o.Canaries) && o.Soak > 0, "--soak", o.Soak.String())
	add(o.Ticket != "", "--ticket", o.Ticket)
	add(o.BeforeHost != "", "--before-host", o.BeforeHost)
	add(o.AfterHost != "", "--after-host", o.AfterHost)
	add(o.onStop != "", "--on-stop", o.onStop)
	return report.Command(words...)
}
