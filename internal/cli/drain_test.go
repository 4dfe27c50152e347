package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"headroom/internal/desktop/eventlog"
	"headroom/internal/desktop/eventtest"
	"headroom/internal/desktop/farmtest"
	"headroom/internal/testenv/windows"
)

func TestDrainTakesProbeFailuresAndIsUndone(t *testing.T) {
	t.Parallel()
	farm := windows.New(t, farmtest.StandIns, "127.0.0.1", "127.0.0.2", "127.0.0.3")
	d := newDesk(t, farm)
	for host, sessions := range map[string]string{"127.0.0.1": "1", "127.0.0.2": "30", "127.0.0.3": "28"} {
		farm.Write(host+".sessions", sessions)
	}
	d.write("farm.txt", strings.Join([]string{
		farmtest.Closed(t), farmtest.Serve(t, "127.0.0.2:0", farmtest.RDP), farmtest.Serve(t, "127.0.0.3:0", farmtest.RDP),
	}, "\r\n"))
	d.run(0, "probe farm.txt --timeout 1m", "2 of 3 servers answer", "headroom drain probe.json")
	d.write("probe.json", d.run(0, "probe farm.txt --timeout 1m --sessions --json", `"few-sessions"`, `"sessions": 30`))

	d.run(2, "drain probe.json", "nothing was changed", "--yes")
	d.run(3, "drain farm.txt --yes", "nothing was changed", "--force")
	if farm.Read("127.0.0.1.drained") != "" {
		t.Fatal("drained without leave")
	}
	d.run(0, "drain probe.json --yes", "stopped on 1 of 1 server", "headroom drain --undo 127.0.0.1")
	if farm.Read("127.0.0.1.drained") == "" || farm.Read("127.0.0.2.drained") != "" {
		t.Fatal("the wrong servers were drained")
	}
	d.run(3, "drain 127.0.0.2 --farm farm.txt --yes", "2 of 3 servers, with 1 already drained")
	farm.Write("127.0.0.2.stubborn", "")
	d.run(3, "drain 127.0.0.1 127.0.0.2 --farm farm.txt --yes --force", "as before", "had no effect")
	d.run(0, "drain --undo 127.0.0.1 --yes --ssh-config "+farm.SSHConfig(), "allowed on 1 of 1")
	if farm.Read("127.0.0.1.drained") != "" {
		t.Fatal("still drained")
	}

	d.write("app.xml", eventtest.XML(
		eventlog.Event{Time: time.Now().Add(-time.Hour), Channel: "Application", Provider: "ControlUp action auditing", Data: eventtest.Fields(1, "Kill Process")},
		eventlog.Event{Time: time.Now(), Channel: "Application", Provider: "Other"}))
	d.run(0, "events app.xml drain.journal --preset actions", "9 events", "with 1 error", "- Kill Process", "allow-logons 127.0.0.1: ok")
}

func TestProbeAndDrainThroughACitrixBroker(t *testing.T) {
	t.Parallel()
	farm := windows.New(t, farmtest.StandIns, "ddc1", "127.0.0.1")
	farm.Write("site", "xa1 Office 20\nxa2 Office 0\nxa3 Office 25\n"+strings.Repeat("vdi Desktops 1\n", 260)+"xa4 Office 22\n")
	d := newDesk(t, farm)
	server := farmtest.Serve(t, "127.0.0.1:0", farmtest.ICA)
	d.run(0, "probe "+server+" --timeout 1m --apps --ica Größe", "publishes 2 applications - Größe - Word")
	ica, err := os.ReadFile(filepath.Join(d.dir, "127.0.0.1.ica"))
	if !strings.Contains(string(ica), "[Größe]\r\nAddress="+server+"\r\nInitialProgram=#Größe\r\n") {
		t.Errorf("got %q, %v", ica, err)
	}

	d.run(0, "drain XA2 --broker ddc1 --yes", "stopped on 1 of 1", "--undo XA2 --broker ddc1")
	d.run(3, "drain xa1 xa4.corp.example.com --broker ddc1 --yes", "delivery group Office", "3 of 4 servers")
	if farm.Read("machine2.maintenance") == "" || farm.Read("machine1.maintenance") != "" {
		t.Fatal("the wrong machines are in maintenance")
	}
	d.run(1, "drain xa2 vdi xa9 --undo --broker ddc1 --yes", "nothing was changed", "260 such machines", "xa9: the broker ddc1 has no such")
	d.run(0, "drain xa2 --undo --broker ddc1 --yes", "allowed on 1 of 1")
	if farm.Read("machine2.maintenance") != "" {
		t.Fatal("still in maintenance")
	}
}
