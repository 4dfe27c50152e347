package logon

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"headroom/internal/codes"
	"headroom/internal/desktop/probe"
	"headroom/internal/platform/powershell"
	"headroom/internal/result"
)

// Home is the test of a home directory, as it stands now and from where headroom runs.
type Home struct {
	Path string `json:"path"`
	// SID is the account that has it. It is null for a path that was given.
	SID       *string      `json:"sid"`
	Status    probe.Status `json:"status"`
	LatencyMS *float64     `json:"latency_ms"`
	Detail    string       `json:"detail"`
}

// Missing is the status of a local or mounted path that answers, but not with a folder.
const Missing probe.Status = "missing"

// Dead reports whether the test showed that the directory cannot be used.
func (h Home) Dead() bool { return h.Status == Missing || h.Status.Failed() }

// TestHomes tests each home directory, each server once, and adds the dead ones to the causes of
// their users' logons.
func (r *Result) TestHomes(ctx context.Context, homes []Home, timeout time.Duration) {
	checks := map[string]func() probe.Check{}
	var testing sync.WaitGroup
	for i, h := range homes {
		key, check := h.Path, func() probe.Check { return checkFolder(ctx, h.Path, timeout) }
		if server, ok := fileServer(h.Path); ok {
			key, check = server.String(), func() probe.Check { return probe.Greet(ctx, server, probe.SMB, timeout) }
		}
		if checks[key] == nil {
			checks[key] = sync.OnceValue(check)
		}
		once := checks[key]
		testing.Go(func() {
			c := once()
			homes[i].Status, homes[i].LatencyMS, homes[i].Detail = c.Status, c.LatencyMS, c.Detail
		})
	}
	testing.Wait()
	r.Homes = homes
	for _, h := range homes {
		if h.Dead() {
			r.blame(h)
		}
	}
}

// blame names a dead home directory in the logons that it can have slowed.
func (r *Result) blame(h Home) {
	for i := range r.Logons {
		l := &r.Logons[i]
		theirs := h.SID == nil || l.SID != nil && *l.SID == *h.SID
		if took := orZero(l.Phases[profile].MS); theirs && took >= slowPhaseMS {
			at := slices.IndexFunc(l.Causes, func(n result.Note) bool { return n.Code == codes.TCPTimeouts }) + 1
			if at == 0 {
				at = len(l.Causes)
			}
			l.Causes = slices.Insert(l.Causes, at, result.Note{Code: codes.DeadHome, Message: fmt.Sprintf(
				"The home directory %s does not work now (%s). Windows counts the wait for it as profile time.", h.Path, h.Detail)})
		}
	}
}

// fileServer returns the server of \\server\share, //server/share or smb://server:port/share.
func fileServer(path string) (probe.Target, bool) {
	u, err := url.Parse(networkPath.FindString(strings.ReplaceAll(path, `\`, "/")))
	if err != nil {
		return probe.Target{}, false
	}
	server, err := probe.ParseTarget(u.Host)
	return server, err == nil
}

var networkPath = regexp.MustCompile(`^(?i:smb:)?//[^/]+`)

// checkFolder cannot interrupt a dead mount, so it stops waiting for it.
func checkFolder(ctx context.Context, path string, timeout time.Duration) probe.Check {
	began, done := time.Now(), make(chan error, 1)
	go func() {
		_, err := os.Stat(path)
		done <- err
	}()
	select {
	case err := <-done:
		switch {
		case errors.Is(err, os.ErrNotExist):
			return probe.Check{Status: Missing, Detail: "this machine has no such folder"}
		case err != nil:
			return probe.Check{Status: probe.Unknown, Detail: err.Error()}
		}
		return probe.Check{Status: probe.Answering, LatencyMS: ms(time.Since(began)), Detail: "the folder is there"}
	case <-time.After(timeout):
	case <-ctx.Done():
	}
	return probe.Check{Status: probe.TimedOut, Detail: "no answer in " + timeout.String()}
}

//go:embed homes.ps1
var homesScript string

// accountSID is that of a local or domain account. Nothing else may reach an LDAP filter.
var accountSID = regexp.MustCompile(`^S-1-5-21(-\d+){4}$`)

// FindHomes reads the users' home directories from their domain accounts, through the first of
// hosts that can ask the domain. It keeps those on file servers.
func (r *Result) FindHomes(ctx context.Context, runner powershell.Runner, hosts []string) []Home {
	sids := map[string]bool{}
	for _, l := range r.Logons {
		computer, _, _ := strings.Cut(strings.ToLower(l.Computer), ".")
		if local := strings.HasPrefix(account(l.Name()), computer+`\`); !local && l.SID != nil && accountSID.MatchString(*l.SID) {
			sids[*l.SID] = true
		}
	}
	if len(sids) == 0 {
		return nil
	}
	var err error
	for _, host := range hosts {
		var homes []Home
		err = runner.Stream(ctx, host, homesScript, map[string]any{"Sids": slices.Sorted(maps.Keys(sids))}, func(object json.RawMessage) error {
			var h Home
			err := json.Unmarshal(object, &h)
			if _, ok := fileServer(h.Path); ok {
				homes = append(homes, h)
			}
			return err
		})
		if err == nil {
			return homes
		}
	}
	r.Warnings.Addf(codes.HomeUnknown, "Cannot read home directories from the accounts (%v). Name one with --home.", err)
	return nil
}
