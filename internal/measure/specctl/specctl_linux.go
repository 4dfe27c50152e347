package specctl

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"

	"headroom/internal/measure/child"
)

// controls follows the kernel's Documentation/userspace-api/spec_ctrl.rst. The kernel speaks of the
// speculation, so "disabled" means that the mitigation is on.
var controls = map[Mitigation]struct {
	which                  uintptr
	field, off, on, option string
}{
	StoreBypass: {
		unix.PR_SPEC_STORE_BYPASS, "Speculation_Store_Bypass", "thread vulnerable", "thread mitigated",
		"spec_store_bypass_disable=prctl",
	},
	IndirectBranch: {
		unix.PR_SPEC_INDIRECT_BRANCH, "SpeculationIndirectBranch", "conditional enabled", "conditional disabled",
		"spectre_v2_user=prctl",
	},
}

func (m Mitigation) state() (int, error) {
	return unix.PrctlRetInt(unix.PR_GET_SPECULATION_CTRL, controls[m].which, 0, 0, 0)
}

// Check says why the mitigation cannot be switched, or else what switching it leaves out.
func (m Mitigation) Check() (caveat string, err error) {
	if err := m.obstacle(m.state()); err != nil {
		return "", fmt.Errorf("cannot switch %s: %w", m, err)
	}
	if m == IndirectBranch {
		status, _ := os.ReadFile("/sys/devices/system/cpu/vulnerabilities/spectre_v2")
		if !strings.Contains(string(status), "STIBP: conditional") {
			return "This kernel does not switch STIBP for each process, which is usual without SMT or with enhanced IBRS. So ibranch " +
				"measures only IBPB, the barrier that runs when the CPU goes from one process to another.", nil
		}
	}
	return "", nil
}

// obstacle explains an answer to PR_GET_SPECULATION_CTRL that leaves no choice.
func (m Mitigation) obstacle(state int, err error) error {
	switch {
	case err != nil:
		return fmt.Errorf("this kernel or sandbox has no such control on this processor (prctl: %w)", err)
	case state == unix.PR_SPEC_NOT_AFFECTED:
		return errors.New("the kernel says that this processor is not affected, so there is no cost to measure")
	case state&unix.PR_SPEC_FORCE_DISABLE != 0:
		return errors.New("it is forced on for this process, as seccomp does on older kernels: run outside the container")
	case state&unix.PR_SPEC_PRCTL != 0:
		return nil
	case state&unix.PR_SPEC_DISABLE != 0:
		return fmt.Errorf("it is on for every process: boot with %s", controls[m].option)
	}
	return fmt.Errorf("it is off for every process: boot with %s, and see with headroom audit whether the "+
		"microcode or the VM lacks it", controls[m].option)
}

// Run runs a process with the switch set, and returns the kernel's word that it was.
//
// prctl acts on one thread, and Go moves goroutines between threads. So the switch is set on a
// locked thread, which starts the process; every thread and child of the process inherits it.
func (s Switch) Run(p *child.Process) (evidence string, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // never unlocked, so that the thread is not used again
		evidence, err = s.runFromThisThread(p)
	}()
	<-done
	return evidence, err
}

func (s Switch) runFromThisThread(p *child.Process) (string, error) {
	want := unix.PR_SPEC_ENABLE
	if s.On {
		want = unix.PR_SPEC_DISABLE
	}
	if err := unix.Prctl(unix.PR_SET_SPECULATION_CTRL, controls[s.Mitigation].which, uintptr(want), 0, 0); err != nil {
		return "", fmt.Errorf("the kernel refused %s: %w", s, err)
	}
	if state, err := s.Mitigation.state(); err != nil || state != want|unix.PR_SPEC_PRCTL {
		return "", fmt.Errorf("%s did not take effect: prctl reports state %d", s, state)
	}
	if err := p.Start(); err != nil {
		return "", err
	}
	// A process can set the switch itself, so look once it has ended, before it is reaped.
	for errors.Is(unix.Waitid(unix.P_PID, p.Process.Pid, &unix.Siginfo{}, unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
		continue
	}
	evidence, err := s.confirm(fmt.Sprint(p.Process.Pid))
	return cmp.Or(evidence, fmt.Sprintf("prctl state %d", want|unix.PR_SPEC_PRCTL)), cmp.Or(p.Wait(), err)
}

// ConfirmSelf checks that every thread of this process has the switch set.
func (s Switch) ConfirmSelf() error {
	_, err := s.confirm("self")
	return err
}

// confirm checks the threads of a process, and returns their status line. Kernels before 5.11 have
// no line for indirect branches.
func (s Switch) confirm(pid string) (line string, err error) {
	c := controls[s.Mitigation]
	want := c.off
	if s.On {
		want = c.on
	}
	threads, _ := filepath.Glob("/proc/" + pid + "/task/*/status")
	for _, path := range threads {
		status, _ := os.ReadFile(path) // a thread may just have ended
		_, rest, found := strings.Cut(string(status), "\n"+c.field+":")
		if !found {
			continue
		}
		got, _, _ := strings.Cut(rest, "\n")
		if line = c.field + ": " + strings.TrimSpace(got); strings.TrimSpace(got) != want {
			return "", fmt.Errorf("%s did not hold: the process shows %q, so it sets the mitigation itself", s, line)
		}
	}
	return line, nil
}
