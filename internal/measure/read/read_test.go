package read

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"headroom/internal/measure/compare"
	"headroom/internal/measure/runs"
	"headroom/internal/testenv"
)

func tryCompare(t testing.TB, o Options, args ...string) (*compare.Result, error) {
	scenarios, warnings, err := Scenarios(t.Context(), args, o, func(int, int) {})
	if err != nil {
		return nil, err
	}
	r, err := compare.Scenarios(scenarios, compare.Options{Metrics: o.Metrics})
	if err == nil {
		r.Warnings = append(warnings, r.Warnings...)
	}
	return r, err
}

func mustCompare(t testing.TB, o Options, args ...string) *compare.Result {
	t.Helper()
	r, err := tryCompare(t, o, args...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// centers are metrics' values in the last scenario. NaN demands that there be no such metric.
type centers map[string]float64

var absent = math.NaN()

func (want centers) check(t *testing.T, r *compare.Result) {
	t.Helper()
	got := centers{}
	for _, m := range r.Metrics {
		if center := m.Results[len(m.Results)-1].Center; center != nil {
			got[m.Title()] = *center
		}
	}
	for name, v := range want {
		if own, ok := got[name]; ok == math.IsNaN(v) || ok && math.Abs(own-v) > 2e-6*v {
			t.Errorf("%s: want %v among %v", name, v, got)
		}
	}
}

func TestRealFiles(t *testing.T) {
	for name, want := range map[string]centers{
		"diskspd.txt":          {"IOPS": 1189.03, "read IOPS": 834.98, "latency": 0.840, "latency p99": 4.713, "CPU usage": 0.82},
		"diskspd.xml":          {"IOPS": 3030.31, "write IOPS": absent, "latency": absent},
		"fio-2.1.json":         {"random_write_test write IOPS": 1610, "random_write_test write latency": 0.61769},
		"passmark.yml":         {"SUMM_CPU": 19595.75, "SUMM_ME": absent, "NumTestProcesses": absent},
		"jmeter.jtl":           {"response time": 4142.125, "response time (Home)": 7930.25, "errors": 0},
		"jmeter-multiline.jtl": {"response time": 1008, "errors": 50},
		"sysbench.txt":         {"transactions": 143.01, "latency": 28.97, "latency p95": 68.05},
	} {
		t.Run(name, func(t *testing.T) { want.check(t, mustCompare(t, Options{}, testenv.Sample(t, "benchmarks/"+name))) })
	}
}

func TestPublishedPassMarkTable(t *testing.T) {
	r := mustCompare(t, Options{}, testenv.Study(t, "hyperv-passmark.tsv"))
	m := r.Metrics[3]
	if got := fmt.Sprint(r.Scenarios, len(r.Metrics), m.Name, m.Better, m.Group, *m.Results[0].Center, r.Warnings.Codes()); got !=
		"[before after] 21CPU Mark (Windows 10, idle)highermap[load:idle system:Windows 10] 4198 [one-run]" {
		t.Error(got)
	}
}

// fio's text, its JSON and both in one file must agree, with its two jobs added up.
func TestFioItself(t *testing.T) {
	dir := t.TempDir()
	both, err := exec.Command(testenv.Program(t, "fio"), "--name=job", "--directory="+dir, "--size=1M", "--rw=randrw",
		"--numjobs=2", "--output-format=normal,json").Output()
	if err != nil {
		t.Fatal(err)
	}
	text := both[strings.LastIndex(string(both), "\n}\n")+3:]
	r := mustCompare(t, Options{}, testenv.File(t, "both", string(both)), testenv.File(t, "text", string(text)))
	for _, m := range r.Metrics {
		if change := m.Results[1].Change; len(r.Metrics) != 6 || change == nil || math.Abs(*change) > 0.02 {
			t.Errorf("%s, of %d metrics: %+v", m.Name, len(r.Metrics), m.Results)
		}
	}
}

const esxtop = `"(PDH-CSV 4.0) (UTC)(0)","\\esx1\Physical Cpu(0)\% Util Time","\\esx1\Physical Cpu(_Total)\% Util Time",` +
	`"\\esx1\Group Cpu(1:idle)\% Ready","\\esx1\Group Cpu(77:hostd.2098)\% Ready","\\esx1\Group Cpu(81:web1)\% Ready",` +
	`"\\esx1\Group Cpu(82:web2)\% Ready","\\esx1\Physical Disk Adapter(vmhba0)\Commands/sec",` +
	`"\\esx1\Physical Disk Adapter(vmhba1)\Commands/sec",""
"03/02/2026 09:00:00","1","20","900","50","1","3","100","10",""
"03/02/2026 09:00:10","1","40","900","50"," ","6","200","10",""
`

// generated are small files of each kind, with their right answers.
var generated = map[string]struct {
	text string
	want centers
}{
	"esxtop": {esxtop, centers{
		`Physical Cpu(_Total)\% Util Time`: 30, `Physical Cpu(0)\% Util Time`: absent,
		`Group Cpu(mean VM)\% Ready`: 4, `Physical Disk Adapter(all)\Commands/sec`: 160,
	}},
	"esxtop, in capitals":           {strings.ToUpper(esxtop), centers{`Group Cpu(mean VM)\% Ready`: 4}},
	"esxtop, with the host's group": {strings.Replace(esxtop, "1:idle", "0:host", 1), centers{`Group Cpu(mean VM)\% Ready`: 4}},
	"perfmon": {`"(PDH-CSV 4.0) (GMT Standard Time)(0)","\\PC\Processor(_Total)\% Processor Time","\\PC\Memory\Pages/sec"
"03/02/2026 09:00:00.100"," ","1"
"03/02/2026 09:00:01.100","12.5","1"
`, centers{`Processor(_Total)\% Processor Time`: 12.5, `Memory\Pages/sec`: absent}},
	"tidy, as a German spreadsheet saves it": {"Results\n\nMetric;Value;Unit;Notes\nlogon;1,5;s;cold\nlogon;6;s;\n", centers{"logon": 3}},
	"tidy, with runs":                        {"metric,run,value\nm,1,1\nm,1,3\nm,2,8\n", centers{"m": 4}},
	"tidy, with samples":                     {"time,metric,value\n1,m,1\n2,m,3\n3,m,8\n", centers{"m": 4}},
	"timer log, past midnight": {
		"Time,Active Sessions,Response time\n23:59:58,1,100\n23:59:59,2,100\n0:00:00,3,100\n0:00:01,4,2000\n0:00:02,5,2000\n0:00:03,6,2000\n",
		centers{"capacity": 3, "response time": 1050, "response time, unsaturated": 100},
	},
	"timer log, in a spreadsheet's days": {
		"time,users,ms\n46083.375,1,100\n46083.376,2,100\n46083.377,3,2000\n46083.378,4,2000\n46083.379,5,2000\n", centers{"capacity": 2},
	},
	"tidy, with an accent written both ways": {"metric,value\ncaf\u00e9,1\ncafe\u0301,4\n", centers{"caf\u00e9": 2}},
	"jmeter csv": {
		"timeStamp,elapsed,label,success,allThreads\n1700000000000,100,a,true,1\n1700000001000,1000,b,false,1\n",
		centers{"response time": 550, "response time (b)": 1000, "errors": 50, "throughput": 1},
	},
	"jmeter xml, with parts": {
		`<testResults><sample t="30" ts="1" lb="a"><httpSample t="10" ts="1" lb="image"/></sample></testResults>`,
		centers{"response time": 30, "response time (image)": absent},
	},
	"go": {
		"pkg: x\nBenchmarkSum-8 \t100\t 20 ns/op\t 0 B/op\nBenchmarkSum-8 \t100\t 80 ns/op\t 0 B/op\nBenchmarkN/n-1 1 1 ns/op\nBenchmarkN/n-2 1 2 ns/op\nPASS\n",
		centers{"Sum ns/op": 40, "Sum B/op": 0, "N/n-2 ns/op": 2},
	},
	"sysbench, appended": {
		"sysbench 1.0.20\nCPU speed:\n    events per second:  100.00\nsysbench 1.0.20\nCPU speed:\n    events per second:  400.00\n",
		centers{"CPU speed": 200},
	},
	"fio 2 text": {
		"j: (groupid=0, jobs=1): err= 0: pid=1\n  read : io=1MB, bw=2048.0KB/s, iops=512, runt=1msec\n     lat (msec): min=1, max=3, avg= 1.95\n",
		centers{"j read IOPS": 512, "j read throughput": 2, "j read latency": 1.95},
	},
	"diskspd text, without latency": {
		"Results for timespan 1:\r\nTotal IO\r\nthread | bytes | I/Os | MiB/s | I/O per s | file\r\n\x1b[32mtotal:\x1b[0m 1 | 2 | 3.5 | 4.5\r\n",
		centers{"IOPS": 4.5, "throughput": 3.5, "latency": absent},
	},
	"diskspd xml, with latency": {
		"<Results><TimeSpan><TestTimeSeconds>2</TestTimeSeconds><Latency><AverageTotalMilliseconds>0.5</AverageTotalMilliseconds>" +
			"</Latency><Thread><Target><WriteCount>8</WriteCount></Target></Thread></TimeSpan></Results>",
		centers{"write IOPS": 4, "latency": 0.5},
	},
	"passmark": {"Results:\n  CPU_PRIME: 62.5\n  ME_LARGE: 0\n", centers{"CPU_PRIME": 62.5, "ME_LARGE": absent}},
	"logons": {`{"format":1,"document":"logon","logons":[
		{"total_ms":null,"phases":[{"name":"profile","ms":10},{"name":"shell","ms":null}]},
		{"total_ms":900,"phases":[{"name":"profile","ms":40}]}]}`, centers{"total": 900, "profile": 20, "shell": absent}},
}

func TestGeneratedFiles(t *testing.T) {
	for name, c := range generated {
		t.Run(name, func(t *testing.T) { c.want.check(t, mustCompare(t, Options{}, testenv.File(t, "file", c.text))) })
	}
}

func TestMetricPicksCountersAcrossHostsAndBoots(t *testing.T) {
	later := strings.NewReplacer("esx1", "esx2", "82:web2", "907:web2", `"6"`, `"15"`).Replace(esxtop)
	r := mustCompare(t, Options{Metrics: runs.Filter{"web2*ready"}}, testenv.File(t, "a", esxtop), testenv.File(t, "b", later))
	if m := r.Metrics[0]; len(r.Metrics) != 1 || m.Name != `Group Cpu(web2)\% Ready` || m.Better != runs.Lower || *m.Results[1].Change != 1 {
		t.Errorf("%+v", r.Metrics)
	}
}

func TestUnitsInTimerHeaders(t *testing.T) {
	for header, ms := range map[string]float64{
		"ResponseSeconds": 2000, "Response (µs)": 0.002, "ResponseMilliSeconds": 2, "response_mS": 2, "Status": 2,
	} {
		path := testenv.File(t, "log.csv", "time,users,"+header+"\n1,1,2\n")
		centers{"response time": ms}.check(t, mustCompare(t, Options{ResponseColumn: header}, path))
	}
	// Seconds since midnight are as large as a spreadsheet's days.
	r := mustCompare(t, Options{}, testenv.File(t, "log.csv", "seconds,users,ms\n36000,1,2\n36060,1,2\n"))
	if x := r.Curves[0].Lines[0].X; x[1] != 60 {
		t.Errorf("got %v", x)
	}
}

func TestNamedTimerColumns(t *testing.T) {
	path := testenv.File(t, "vsi.csv", "When,Logged on,NFO (s)\n2026-03-02 09:00:00,1,0.5\n2026-03-02 09:00:30,2,\n2026-03-02 09:01:00,3,1.5\n")
	r := mustCompare(t, Options{TimeColumn: "when", UsersColumn: "Logged on", ResponseColumn: "NFO (s)"}, path)
	centers{"response time": 1000}.check(t, r)
	if !r.Warnings.Has("row-skipped") {
		t.Error("the empty row was dropped in silence")
	}
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		"Dear diary":                             "not a kind of file that compare reads",
		`{"document":"assess","format":1}`:       "not a kind of file that compare reads",
		`{"document":"bench","format":2}`:        "upgrade headroom",
		`{"document":"bench"`:                    "not whole JSON",
		" \n":                                    "is empty",
		"metric,value\n":                         "holds no results",
		"metric,value\nm,fast\n":                 `row 2, column "value": "fast" is not a number`,
		"scenario,metric,value\na,m,1\n,m,2\n":   `row 3, column "scenario": the cell is empty`,
		"BenchmarkX 1 1 ns/op +Inf MB/s\n":       "infinite",
		"j: (groupid=0, jobs=1): err=28: pid=1":  "ended in an error",
		`<testResults><sample t="1" ts="1"/>`:    "once JMeter has finished",
		"timeStamp,elapsed,label\n1.7E+12,1,a\n": "a spreadsheet has rounded the time",
		`"(PDH-CSV 4.0) (X)(0)","\\PC\Prozessor(_Total)\Prozessorzeit (%)"`: `--metric "Prozessor(_Total)\Prozessorzeit (%)"`,
	} {
		path := testenv.File(t, "file", text)
		if _, err := tryCompare(t, Options{}, path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestNamesAndPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, text := range map[string]string{
		"old/log.csv": "metric,value\nm,1\n", "old/more.csv": "metric,value\nm,2\n", "old/.DS_Store": "x",
		"new/log.csv": "metric,value\nm,3\n", "all.csv": "scenario,metric,value\na,m,1\nB,m,2\nb,m,3\n",
	} {
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for args, want := range map[string]string{
		"old new":                       "old 2 new 1",
		"old/log.csv new/log.csv":       "log 1 new/log.csv 1",
		"x=old/*.csv x=new":             "x 3",
		"all.csv":                       "a 1 B 2",
		"b=all.csv a=all.csv":           "B 2 a 1",
		"c=all.csv":                     "holds the scenarios a, B",
		"x=old x=old/log.csv":           "given twice",
		"x=.":                           "holds the folder new",
		"x=gone.csv":                    `no file or folder "gone.csv"`,
		"x=old/log.csv y=./old/log.csv": "x 1 y 1",
	} {
		r, err := tryCompare(t, Options{}, strings.Fields(args)...)
		got := fmt.Sprint(err)
		if err == nil {
			for _, o := range r.Metrics[0].Results {
				got += fmt.Sprint(" ", o.Scenario, " ", o.N)
			}
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

// FuzzCompare demands a result that can be written as JSON, or an error, from any file.
func FuzzCompare(f *testing.F) {
	for _, c := range generated {
		f.Add(c.text)
	}
	for _, c := range forms {
		f.Add(c.text)
	}
	f.Add(`{"format":1,"document":"density","settings":{"start_at":"2026-03-02T09:00:00Z"},"samples":[{"seconds":1,"users":1,"ms":2}]}`)
	f.Add(`{"format":1,"document":"bench","scenarios":["a","b"],"metrics":[{"name":"m","results":[{"values":[1,2]},{"values":[3,4]}]}]}`)
	path := filepath.Join(f.TempDir(), "file")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if r, err := tryCompare(t, Options{}, path); err == nil {
			if _, err := json.Marshal(r); err != nil {
				t.Fatal(err)
			}
		}
	})
}
