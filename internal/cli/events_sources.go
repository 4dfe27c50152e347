package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"headroom/internal/desktop/eventlog"
	"headroom/internal/platform/powershell"
)

// logSources are the flags by which logon and events find their logs.
type logSources struct {
	from        []string
	first, last momentValue
	zone        *time.Location
	encoding    string
	remote      remoteFlags

	// resolve sets these.
	since, until time.Time
	files, hosts []string
	runner       powershell.Runner
}

// logLookBack is how much of a running machine's logs is fetched without --since.
const logLookBack = 7 * 24 * time.Hour

func (s *logSources) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&s.from, "from", nil, "fetch the logs from these Windows machines: `HOST`...")
	flags.Var(&s.first, "since", "leave out events before this time, such as 2h or 7d ago, or '2026-03-02 08:00'")
	flags.Var(&s.last, "until", "leave out events after this time")
	addTimeZone(cmd, &s.zone)
	addEncoding(cmd, &s.encoding)
	s.remote.add(cmd, 10*time.Minute)
}

// resolve sorts the arguments into files and, after --from, further machines.
func (s *logSources) resolve(args []string) (err error) {
	s.since, _ = s.first.span(s.zone)
	if _, s.until = s.last.span(s.zone); !s.until.IsZero() && s.until.Before(s.since) {
		return usagef("--until is before --since")
	}
	s.hosts = slices.Clone(s.from)
	for _, arg := range args {
		if len(s.from) > 0 && !namesAFile(arg) {
			s.hosts = append(s.hosts, arg)
		} else {
			s.files = append(s.files, arg)
		}
	}
	if slices.Contains(s.hosts, "") {
		return usagef("--from needs a host name")
	}
	if len(s.files)+len(s.hosts) == 0 {
		if (powershell.Runner{}).Check(powershell.Local) != nil {
			return usagef("name the logs to read (.evtx files, folders of them, or wevtutil XML), or machines with --from")
		}
		s.hosts = []string{powershell.Local}
	}
	s.hosts = distinctHosts(s.hosts)
	s.runner, err = s.remote.runner(s.hosts...)
	return err
}

// read reads the files, then fetches from the machines.
func (s *logSources) read(ctx context.Context, a *app, r *eventlog.Reader, req eventlog.Request) error {
	r.Encoding = s.encoding
	if len(s.files) > 0 {
		update, stop := a.progress("Reading logs")
		err := r.ReadPaths(ctx, s.files, update)
		if stop(); err != nil {
			return err
		}
	}
	if len(s.hosts) == 0 {
		return nil
	}
	if req.Since.IsZero() {
		end := s.until
		if end.IsZero() {
			end = time.Now()
		}
		req.Since = end.Add(-logLookBack)
		a.sayf("Fetching the last 7 days of events. Use --since for another period.")
	}
	update, stop := a.progress("Fetching logs")
	defer stop()
	return r.Fetch(ctx, s.runner, s.hosts, req, update)
}

// namesAFile tells a file from a host where either can stand. A misspelt file must not be looked
// up on the network, so what only looks like one counts too.
func namesAFile(arg string) bool {
	_, err := os.Stat(arg)
	extensions := []string{".evtx", ".xml", ".json", ".jsonl", ".journal", ".txt", ".csv"}
	return err == nil || strings.Contains(arg, "/") || strings.Contains(arg, `\`) && !strings.Contains(arg, "@") ||
		slices.Contains(extensions, strings.ToLower(filepath.Ext(arg)))
}

// distinctHosts drops the names that repeat an earlier one in any letter case.
func distinctHosts(hosts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(hosts, func(host string) bool {
		key := strings.ToLower(host)
		defer func() { seen[key] = true }()
		return seen[key]
	})
}
