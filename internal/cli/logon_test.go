package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"headroom/internal/desktop/eventlog"
	"headroom/internal/desktop/eventtest"
	"headroom/internal/desktop/farmtest"
	"headroom/internal/desktop/logon"
	"headroom/internal/testenv/windows"
)

// desk runs headroom in a folder of its own, as on Windows if it has a farm.
type desk struct {
	t    *testing.T
	dir  string
	path string
}

func newDesk(t *testing.T, farm *windows.Farm) desk {
	if farm == nil {
		return desk{t, t.TempDir(), os.Getenv("PATH")}
	}
	return desk{t, t.TempDir(), farm.Path()}
}

// run demands an exit code, and that the two streams together hold each of want. It returns stdout.
func (d desk) run(code int, line string, want ...string) string {
	d.t.Helper()
	cmd := exec.CommandContext(d.t.Context(), "headroom", strings.Fields(line)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = d.dir, append(os.Environ(), "PATH="+d.path), &stderr
	stdout, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		d.t.Fatal(err)
	}
	said := strings.Join(strings.Fields(string(stdout)+" "+stderr.String()), " ")
	if i := slices.IndexFunc(want, func(w string) bool { return !strings.Contains(said, w) }); i >= 0 || cmd.ProcessState.ExitCode() != code {
		d.t.Fatalf("headroom %s: %v; want exit code %d and %q (%d) in:\n%s%s", line, err, code, want, i, stdout, &stderr)
	}
	return string(stdout)
}

func (d desk) write(name, content string) {
	d.t.Helper()
	if err := os.WriteFile(filepath.Join(d.dir, name), []byte(content), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

func TestLogonDiagnosesADeadPrinterAndHomeDrive(t *testing.T) {
	t.Parallel()
	g := eventtest.Healthy("user1", 2, time.Date(2026, 3, 2, 8, 0, 0, 0, time.UTC))
	g.Profile, g.Printers[0].Took = 45*time.Second, 150*time.Second
	d := newDesk(t, nil)
	d.write("log.xml", eventtest.XML(g.Events()...))
	d.run(0, "logon log.xml --home //"+farmtest.Closed(t)+"/user1 --until 2026-03-02 --csv out.csv",
		"The printer Reception (from PC1102) in session 2 took 150.0 s and held up 1 more printer",
		"as long as Windows waits", "does not work now", "- Group Policy Drive Maps")
	d.run(0, "logon log.xml --since 2026-03-02T08:01", "No logons were found")
	d.run(0, "logon log.xml --since 2026-03-02T09:00 --time-zone Europe/Berlin", "The logon of")
	d.run(0, "logon log.xml --until 2026-03-01 --time-zone -09:00", "The logon of")
	d.run(2, "logon log.xml --since 02/03/2026", "with the year first")
	d.run(1, "logon out.csv", "out.csv: not an event log")
}

func TestLogonShowsCompareThePhaseThatAPatchSlowed(t *testing.T) {
	t.Parallel()
	d := newDesk(t, nil)
	for name, profile := range map[string]time.Duration{"before": time.Second, "after": 2 * time.Second} {
		var events []eventlog.Event
		for i := range 12 {
			g := eventtest.Healthy(fmt.Sprint("user", i), i+1, time.Date(2026, 3, 2, 8, i, 0, 0, time.UTC))
			g.Profile = profile + time.Duration(i)*time.Millisecond
			events = append(events, g.Events()...)
		}
		d.write("log.xml", eventtest.XML(events...))
		d.write(name+".json", d.run(0, "logon log.xml --json"))
	}
	var compared struct {
		Metrics []struct {
			Name    string
			Results []struct{ Significant bool }
		}
	}
	if err := json.Unmarshal([]byte(d.run(0, "compare before=before.json after=after.json --json")), &compared); err != nil {
		t.Fatal(err)
	}
	var slowed []string
	for _, m := range compared.Metrics {
		if m.Results[len(m.Results)-1].Significant && !strings.Contains(m.Name, "total") {
			slowed = append(slowed, m.Name)
		}
	}
	if len(slowed) != 1 || !strings.Contains(slowed[0], "profile") {
		t.Errorf("got %v of %+v", slowed, compared)
	}
}

// logonDirectory stands in for Active Directory, in which every account has the home in the file home.
const logonDirectory = `
class Searcher {
    [string] $Filter
    [Collections.ArrayList] $PropertiesToLoad = @()
    [object] FindOne() {
        if ($this.Filter -ne '(objectSid=S-1-5-21-11-22-33-1102)') { return $null }
        return @{ Properties = @{ homedirectory = @([IO.File]::ReadAllText("$env:FARM/home")) } }
    }
}
function New-Object([string] $TypeName) {
    if ($TypeName -eq 'DirectoryServices.DirectorySearcher') { [Searcher]::new() } else { throw "no stand-in for $TypeName" }
}
`

func TestLogonAndEventsFetchFromMachines(t *testing.T) {
	t.Parallel()
	farm := windows.New(t, eventtest.StandIns+logonDirectory, "rds01", "rds02")
	farm.Deny("rds02")
	farm.Write("home", `\\`+farmtest.Closed(t)+`\home\zoë`)
	g := eventtest.Healthy("zoë", 2, time.Now().Add(-time.Hour))
	g.Profile, g.Printers = 45*time.Second, nil
	unrelated := eventlog.Event{Time: g.Start, Computer: g.Computer, Channel: "Application", ID: 1}
	eventtest.Install(farm, "rds01", append(g.Events(), unrelated), "Microsoft-Windows-PrintService/Operational")
	eventtest.Install(farm, windows.LocalName, g.Events())

	var r logon.Result
	out := newDesk(t, nil).run(0, "logon --json --from rds01 rds02 --ssh-config "+farm.SSHConfig(),
		"rds02: access denied", "Turn it on with: wevtutil sl Microsoft-Windows-PrintService/Operational /e:true")
	if err := json.Unmarshal([]byte(out), &r); err != nil || len(r.Logons) != 1 || *r.Logons[0].User != `CORP\zoë` ||
		*r.Logons[0].TotalMS != 52_400 || !slices.Equal(r.Logons[0].Causes.Codes(), []string{"tcp-timeouts", "dead-home"}) {
		t.Fatalf("%v in %s", err, out)
	}
	if citrix, printers := r.Logons[0].Phases[1], r.Logons[0].Phases[9]; citrix.Status != logon.Absent || printers.Status != logon.NotRecorded ||
		!slices.Equal(r.Warnings.Codes(), []string{"log-off", "machine-failed"}) {
		t.Errorf("got %+v, %+v, %v", citrix, printers, r.Warnings)
	}
	if queries := farm.Read("rds01.queries"); !strings.Contains(queries, "(EventID=811 or EventID=812) and TimeCreated[@SystemTime>='20") {
		t.Errorf("the machine was asked for %s", queries)
	}
	d := newDesk(t, farm)
	d.run(0, "events --channel Security --id 4689 --text gerendert", "1 event on 1 computer", "Größe <gerendert>")
	d.run(2, "events --from=-x", "not a host name")
}
