package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"headroom/internal/codes"
	"headroom/internal/measure/runs"
	"headroom/internal/result"
)

// MaxScenarios is the most scenarios in one comparison.
const MaxScenarios = 100

var errTooManyScenarios = fmt.Errorf("more than the limit of %d scenarios: compare fewer at a time", MaxScenarios)

// Scenarios reads arguments of the form NAME=PATH or PATH, where a path is a file, a folder or a
// pattern. progress is told how many of the files are read.
func Scenarios(ctx context.Context, args []string, o Options, progress func(done, total int)) (
	[]runs.Scenario, result.Notes, error,
) {
	sources, err := listFiles(args)
	if err != nil {
		return nil, nil, err
	}
	var scenarios []runs.Scenario
	var warnings result.Notes
	var hosts []host
	sittings, spare := map[string]int{}, newSpares(sources)
	for i, source := range sources {
		progress(i, len(sources))
		f := &file{Options: o, ctx: ctx, path: source.path, warnings: &warnings}
		found, err := spare.read(f, source)
		if err != nil {
			return nil, nil, err
		}
		for _, s := range found {
			if f.startAt != nil {
				hosts, s.Runs = addToHost(hosts, s.Name, *f.startAt, s.Runs[0]), nil
			}
			if scenarios = join(scenarios, s.Name, s.Runs...); len(scenarios) > MaxScenarios {
				return nil, nil, errTooManyScenarios
			}
			if f.sitting && len(f.scenarios) == 1 {
				sittings[s.Name]++
			}
		}
	}
	for _, h := range hosts {
		scenarios = join(scenarios, h.scenario, h.run(&warnings))
	}
	if len(scenarios) > 1 && slices.ContainsFunc(scenarios, func(s runs.Scenario) bool { return sittings[s.Name] == 1 }) {
		warnings.Addf(codes.OneSitting, "The runs in one bench file are made within minutes of each other, so they cannot show how much "+
			"the machine varies from one boot or hour to the next. To be sure, run bench several times, and give a folder of its files "+
			"for each scenario.")
	}
	return scenarios, warnings, nil
}

// spares counts, for each scenario, the files that have not turned out to be unusable.
type spares map[string]int

func newSpares(sources []source) spares {
	s := spares{}
	for _, source := range sources {
		s[source.scenario()]++
	}
	return s
}

// read gives a file's scenarios. An unusable file costs only a warning, unless it is its scenario's last.
func (s spares) read(f *file, from source) ([]runs.Scenario, error) {
	err := cmp.Or(f.ctx.Err(), f.read())
	if _, useless := errors.AsType[unusableError](err); useless && s[from.scenario()] > 1 {
		s[from.scenario()]--
		f.warnings.Addf(codes.FileSkipped, "A file was left out, because %v.", err)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return from.name(f.scenarios)
}

// join adds runs to the scenario of that name, in any letter case, or starts it.
func join(scenarios []runs.Scenario, name string, more ...runs.Run) []runs.Scenario {
	i := slices.IndexFunc(scenarios, func(s runs.Scenario) bool { return strings.EqualFold(s.Name, name) })
	if i < 0 {
		return append(scenarios, runs.Scenario{Name: name, Runs: more})
	}
	scenarios[i].Runs = append(scenarios[i].Runs, more...)
	return scenarios
}

// source is a file, with the scenario that the user named and the one to fall back on.
type source struct{ path, given, fallback string }

func (s source) scenario() string { return strings.ToLower(cmp.Or(s.given, s.fallback)) }

// name gives a file's scenarios their final names.
func (s source) name(found []runs.Scenario) ([]runs.Scenario, error) {
	if len(found) == 1 {
		found[0].Name = cmp.Or(s.given, found[0].Name, s.fallback)
		return found, nil
	}
	if s.given == "" {
		return found, nil
	}
	var names []string
	for _, own := range found {
		if strings.EqualFold(own.Name, s.given) {
			return []runs.Scenario{own}, nil
		}
		names = append(names, own.Name)
	}
	return nil, fmt.Errorf("%s holds the scenarios %s, and none is %q: name one of them, or give the path alone",
		s.path, result.Some(names), s.given)
}

func listFiles(args []string) ([]source, error) {
	var sources []source
	seen := map[source]bool{}
	fallbacks := map[string]string{}
	for _, arg := range args {
		name, path, named := strings.Cut(arg, "=")
		if _, err := os.Stat(arg); !named || err == nil {
			name, path = "", arg
		}
		paths, err := expand(path)
		if err != nil {
			return nil, err
		}
		fallback := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		if other, taken := fallbacks[strings.ToLower(fallback)]; fallback == "" || taken && other != path {
			fallback = path // old/log.csv and new/log.csv are two scenarios
		} else if name == "" {
			fallbacks[strings.ToLower(fallback)] = path
		}
		for _, p := range paths {
			key := source{path: filepath.Clean(p), given: strings.ToLower(name)}
			if seen[key] {
				return nil, fmt.Errorf("%s is given twice for one scenario: a copy is not another run", p)
			}
			seen[key], sources = true, append(sources, source{p, name, fallback})
		}
	}
	return sources, nil
}

// expand lists the files that a path stands for. A shell does not expand the pattern in NAME=*.csv.
func expand(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		if matches, _ := filepath.Glob(path); len(matches) > 0 {
			return matches, nil
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no file or folder %q", path)
		}
		return nil, err
	}
	if !info.IsDir() {
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is a pipe or a device: save it to a file first", path)
		}
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, e := range entries {
		name := e.Name()
		switch {
		case strings.HasPrefix(name, "."), strings.HasPrefix(name, "~$"), name == "Thumbs.db", name == "desktop.ini":
		case e.IsDir():
			return nil, fmt.Errorf("%s holds the folder %s: give a folder with a file per run, or a pattern such as %s",
				path, name, filepath.Join(path, "*", "*.csv"))
		default:
			paths = append(paths, filepath.Join(path, name))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("the folder %s is empty: put a file in it for each run", path)
	}
	return paths, nil
}
