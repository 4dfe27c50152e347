// Package read turns the result files of headroom and of other benchmarks into runs. A file's
// content decides its kind.
package read

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"headroom/internal/measure/runs"
	"headroom/internal/result"
	"headroom/internal/table"
	"headroom/internal/table/pdh"
	"headroom/internal/textfile"
)

// Options holds what the files cannot say about themselves. Each is optional.
type Options struct {
	table.Options
	// Metrics picks a counter log's columns.
	Metrics runs.Filter
	// GroupBy names the columns that group a tidy table's rows; nil takes all the spare ones.
	GroupBy []string
	// The columns of a timer log, where they do not have the usual names.
	TimeColumn, UsersColumn, ResponseColumn string
}

// file is a result file, being read.
type file struct {
	Options
	ctx      context.Context
	path     string
	warnings *result.Notes

	// scenarios has one with no name, unless the file names its own.
	scenarios []runs.Scenario
	// startAt is set for a density log that was lined up with others.
	startAt *time.Time
	// sitting marks headroom's own repeats, made within minutes of each other.
	sitting bool
}

// kinds are tried in order on the start of a text file; what fits none may be a table.
var kinds = []struct {
	sign *regexp.Regexp
	read func(*file) error
}{
	{regexp.MustCompile(`"fio version"\s*:|\(groupid=\d+, jobs=\d+\)`), readFio},
	{regexp.MustCompile(`^\s*\{`), readDocument},
	{regexp.MustCompile(`(?s)^\s*(<.*)?<testResults[\s>]`), readJMeterXML},
	{regexp.MustCompile(`(?s)<Results>.*<TimeSpan`), readDiskSpdXML},
	{regexp.MustCompile(`Results for timespan \d+:`), readDiskSpdText},
	{regexp.MustCompile(`(?ms)^Results:\s.*^\s+(CPU_|ME_|SUMM_)`), readPassMark},
	{regexp.MustCompile(`(?m)^(sysbench \d|Threads fairness:|SQL statistics:)`), readSysbench},
	{regexp.MustCompile(`^\s*\d{13}[,;\t]\d+[,;\t]([^,;\t\n]*[,;\t]){3,}"?(true|false)\b`), refuseHeadlessJMeter},
	{regexp.MustCompile(`(?m)^Benchmark\S*[ \t]+\d+[ \t]+[\d.e+]+ \S`), readGoBench},
}

func (f *file) read() error {
	read, err := f.reader()
	if err != nil {
		return err
	}
	if err := read(f); err != nil {
		return err
	}
	if len(f.scenarios) == 0 {
		return unusable("%s holds no results: check that the test ran to its end", f.path)
	}
	for _, s := range f.scenarios {
		for _, run := range s.Runs {
			if slices.ContainsFunc(run.Values, func(v runs.Value) bool { return !(math.Abs(v.Value) < 1e100) }) {
				return fmt.Errorf("%s holds a figure that is infinite or not a number: repeat that run", f.path)
			}
		}
	}
	return nil
}

func (f *file) reader() (func(*file) error, error) {
	if table.IsWorkbook(f.path) {
		return readTable, nil
	}
	head, err := textfile.Head(f.path, f.Encoding, 1<<18)
	switch {
	case err != nil:
		return nil, err
	case len(bytes.TrimSpace(head)) == 0:
		return nil, unusable("%s is empty: check that the test ran to its end", f.path)
	case pdh.Is(head), counterPath.Match(head[:min(len(head), 700)]):
		return readCounters, nil
	}
	for _, kind := range kinds {
		if kind.sign.Match(head) {
			return kind.read, nil
		}
	}
	return readTable, nil
}

// unusableError marks a file that holds no result, as opposed to a damaged or failed one.
type unusableError struct{ error }

func unusable(format string, args ...any) error { return unusableError{fmt.Errorf(format, args...)} }

func (f *file) unknownKind() error {
	return unusable("%s is not a kind of file that compare reads. It reads the results of bench, density and logon; Perfmon and esxtop "+
		"CSV; DiskSpd, fio, PassMark, sysbench, JMeter and Go benchmarks; and a table with metric and value columns. For a timer log, "+
		"give --time-column, --users-column and --response-column", f.path)
}

// maxReportBytes bounds the files that are read whole. Logs and tables are streamed.
const maxReportBytes = 128 << 20

// terminalCodes are what a captured console adds to a report: colours and carriage returns.
var terminalCodes = regexp.MustCompile(`\x1b\[[\d;]*m|\r`)

// text reads a whole report.
func (f *file) text() ([]byte, error) {
	text, err := textfile.Head(f.path, f.Encoding, maxReportBytes+1)
	if len(text) > maxReportBytes {
		return nil, fmt.Errorf("%s is larger than the limit of 128 MiB for a benchmark's report: split it", f.path)
	}
	return terminalCodes.ReplaceAll(text, nil), err
}

// addRun adds a run to one of the file's scenarios.
func (f *file) addRun(scenario string, run runs.Run) {
	run.Source = f.path
	f.scenarios = join(f.scenarios, scenario, run)
}

// addValues adds a report's figures, or those of several that were appended to one file.
func (f *file) addValues(values []runs.Value) {
	for _, run := range repeats(values) {
		f.addRun("", run)
	}
}

// repeats sorts figures into runs: a name that comes again belongs to the next run.
func repeats(values []runs.Value) []runs.Run {
	var found []runs.Run
	seen := map[string]int{}
	for _, v := range values {
		n := seen[v.Name]
		if seen[v.Name]++; n == len(found) {
			found = append(found, runs.Run{})
		}
		found[n].Values = append(found[n].Values, v)
	}
	return found
}

func value(name, unit string, better runs.Direction, v float64) runs.Value {
	return runs.Value{Label: runs.Label{Name: name, Unit: unit, Better: better}, Value: v}
}
