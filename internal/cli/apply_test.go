package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"headroom/internal/estate"
	"headroom/internal/lab/actions"
	"headroom/internal/lab/generate"
	"headroom/internal/lab/vcenter"
	"headroom/internal/platform/vsphere"
	"headroom/internal/rollout"
	"headroom/internal/rollout/journal"
)

// applyLab is a lab in this process, and a folder in which to run real headroom processes against it.
type applyLab struct {
	*actions.Lab
	t      testing.TB
	estate *estate.Estate
	server *vcenter.Server
	dir    string
	env    []string
	stop   func()
}

// startApplyLab serves four hosts with DRS off and an anti-affinity rule.
func startApplyLab(t testing.TB, seed uint64, o actions.Options) *applyLab {
	e, history := generate.Sized(4, 8, 8, seed, time.Now())
	e.Clusters[0].DRS = estate.DRSOff
	server, err := vcenter.Start(e, history, vcenter.Options{})
	if err != nil {
		t.Fatal(err)
	}
	l := &applyLab{Lab: actions.Install(server, e, o), t: t, estate: e, server: server, dir: t.TempDir()}
	l.stop = sync.OnceFunc(func() { l.Close(); server.Close() })
	t.Cleanup(l.stop)
	certificate := filepath.Join(l.dir, "lab.pem")
	if err := os.WriteFile(certificate, server.CertificatePEM(), 0o600); err != nil {
		t.Fatal(err)
	}
	l.env = append(os.Environ(), server.Environment(certificate)...)
	return l
}

func (l *applyLab) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(l.t.Context(), "headroom", args...)
	cmd.Dir, cmd.Env = l.dir, l.env
	return cmd
}

// run demands an exit code, and that the output holds want.
func (l *applyLab) run(code int, want string, args ...string) (stdout string) {
	l.t.Helper()
	cmd := l.command(args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, _ := cmd.Output()
	all := strings.Join(strings.Fields(string(out)+stderr.String()), " ")
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(all, want) {
		l.t.Fatalf("headroom %v: %v, want exit %d and %q in:\n%s%s", args, cmd.ProcessState, code, want, out, &stderr)
	}
	return string(out)
}

func (l *applyLab) plan() {
	l.run(0, "", "collect", "vcenter", "-o", "lab.zip", "--days", "8")
	l.run(0, "Change 4 hosts", "plan", "lab.zip", "--policy", "scav2", "-o", "plan.json")
}

// killUntilDone runs apply again and again, killing it a few steps further on each time.
func (l *applyLab) killUntilDone(random *rand.Rand, args ...string) (kills int) {
	for ; kills < 200; kills++ {
		cmd := l.command(args...)
		stderr, _ := cmd.StderrPipe()
		if err := cmd.Start(); err != nil {
			l.t.Fatal(err)
		}
		var said strings.Builder
		for steps, lines := 2+random.IntN(7), bufio.NewScanner(stderr); lines.Scan(); {
			said.WriteString(lines.Text() + "\n")
			if strings.Contains(lines.Text(), " wave ") && (strings.Contains(lines.Text(), ", esx-") || strings.Contains(lines.Text(), ", pve-")) {
				if steps--; steps == 0 {
					time.Sleep(time.Duration(random.IntN(8)) * time.Millisecond)
					_ = cmd.Process.Kill()
				}
			}
		}
		if cmd.Wait() == nil {
			return kills
		}
		if strings.Contains(said.String(), "headroom: ") {
			l.t.Fatalf("after %d kills:\n%s", kills, &said)
		}
	}
	l.t.Fatal("the rollout never ended")
	return kills
}

func (l *applyLab) expect(scheduler estate.Scheduler, reboots int) {
	l.t.Helper()
	client, err := vsphere.Connect(l.t.Context(), l.server.Config())
	if err != nil {
		l.t.Fatal(err)
	}
	defer client.Close()
	e, _, err := client.Inventory(l.t.Context())
	if err != nil {
		l.t.Fatal(err)
	}
	for _, h := range e.Hosts {
		if h.Scheduler != scheduler || !h.InService() || l.Reboots(h.ID) != reboots {
			l.t.Errorf("%s runs %s after %d reboots; in service: %v", h.Name, h.Scheduler, l.Reboots(h.ID), h.InService())
		}
	}
	x, apart := e.Index(), e.Clusters[0].Rules[0].VMIDs
	if x.VMs[apart[0]].HostID == x.VMs[apart[1]].HostID {
		l.t.Error("the anti-affinity rule is broken")
	}
	for _, vm := range e.VMs {
		if !vm.On {
			l.t.Errorf("%s is off", vm.Name)
		}
	}
}

func TestApplyAndUndoThroughRepeatedKills(t *testing.T) {
	t.Parallel()
	l := startApplyLab(t, 1, actions.Options{RebootTime: 250 * time.Millisecond})
	l.plan()
	random := rand.New(rand.NewPCG(1, 2))
	there := l.killUntilDone(random, "apply", "plan.json", "--yes")
	l.expect(estate.SCAv2, 1)
	back := l.killUntilDone(random, "apply", "plan.json", "--yes", "--undo")
	l.expect(estate.Default, 2)
	if t.Logf("%d kills there, %d back", there, back); there < 2 || back < 2 {
		t.Error("too few kills to prove anything")
	}
	l.run(0, "The undo is done: 4 hosts changed back", "journal", "plan.json.journal")
	if text, _ := os.ReadFile(filepath.Join(l.dir, "plan.json.journal")); bytes.Contains(text, []byte(l.server.Config().Password)) {
		t.Error("the journal holds the password")
	}
}

func TestApplyGuardsAndExitCodes(t *testing.T) {
	t.Parallel()
	l, other := startApplyLab(t, 1, actions.Options{}), startApplyLab(t, 2, actions.Options{})
	l.plan()
	l.run(2, "pass --yes", "apply", "plan.json")
	l.run(1, "nothing to undo", "apply", "plan.json", "--undo", "--yes")
	other.run(1, "this plan is for another estate", "apply", filepath.Join(l.dir, "plan.json"), "--yes")
	held, err := journal.Open(filepath.Join(l.dir, "plan.json.journal"), "apply")
	if err != nil {
		t.Fatal(err)
	}
	l.run(1, "another run of headroom is using it", "apply", "plan.json", "--yes")
	_ = os.Remove(filepath.Join(l.dir, "plan.json.journal.lock"))
	l.run(1, "another run of headroom is using it", "apply", "plan.json", "--yes")
	_ = held.Close()
	l.expect(estate.Default, 0)

	var res rollout.Result
	out := l.run(3, "--waves 1 was reached, with 3 hosts left", "apply", "plan.json", "--yes", "--waves", "1", "--json")
	if err := json.Unmarshal([]byte(out), &res); err != nil || res.State != rollout.Paused || res.Hosts[0].Scheduler != estate.SCAv2 {
		t.Errorf("got %s, %v", out, err)
	}
	l.SetFaults(actions.Fault{Kind: actions.ReturnsUnchanged})
	l.run(3, "is in maintenance; rebooted, but its change is not confirmed. Fix", "apply", "plan.json", "--yes")
	l.run(0, "Change", "plan", "lab.zip", "--policy", "scav1", "-o", "other.json")
	if err := os.Rename(filepath.Join(l.dir, "other.json"), filepath.Join(l.dir, "plan.json")); err != nil {
		t.Fatal(err)
	}
	l.run(1, "it belongs to another plan", "apply", "plan.json", "--yes")
	l.run(0, "ESXi-6.7.0-20190402001-standard", "plan", "lab.zip", "--depot", "/vmfs/volumes/a/b.zip", "--list-profiles")
}

func TestConsole(t *testing.T) {
	t.Parallel()
	l := startApplyLab(t, 1, actions.Options{})
	twin, _ := generate.Sized(1, 1, 1, 2, time.Now())
	twin.VMs[0].Name = l.estate.VMs[0].Name
	second, err := vcenter.Start(twin, nil, vcenter.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	// Each lab has a password of its own, which an address can carry where no variable overrides it.
	l.env = append(l.env, "GOVC_PASSWORD=", "GOVC_INSECURE=true")
	var from []string
	for _, server := range []*vcenter.Server{l.server, second} {
		address := *server.Config().URL
		address.User = url.UserPassword(server.Config().Username, server.Config().Password)
		from = append(from, "--from", address.String())
	}
	console := func(vm string) []string { return append([]string{"console", vm}, from...) }

	if out := l.run(1, "2 VMs have that name", console(strings.ToUpper(twin.VMs[0].Name))...); strings.Contains(out, "vmrc:") {
		t.Errorf("a VM was guessed: %s", out)
	}
	l.run(1, "no VM is called", console("nothing")...)
	logouts := second.Calls("Logout")
	link, err := url.Parse(strings.TrimSpace(l.run(0, "vmrc://clone:", console(twin.VMs[0].ID)...)))
	if err != nil || link.Host != second.Config().URL.Host || !strings.HasSuffix(twin.VMs[0].ID, "/"+link.Query().Get("moid")) {
		t.Errorf("got %v, %v", link, err)
	}
	if second.Calls("Logout") != logouts {
		t.Error("the ticket's session was ended")
	}
	second.Close()
	l.run(0, "One vCenter was not searched", append(console(twin.VMs[0].Name), "--json")...)
}
