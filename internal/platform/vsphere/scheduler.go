package vsphere

import (
	"context"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"
	"golang.org/x/sync/errgroup"

	"headroom/internal/codes"
	"headroom/internal/cpu"
	"headroom/internal/estate"
	"headroom/internal/platform/vsphere/rules"
	"headroom/internal/result"
)

// hostTimeout bounds a call that vCenter passes on to a host.
var hostTimeout = 45 * time.Second

// SchedulerFor is the scheduler that a host runs after booting with the given options (VMware KB 55806).
func SchedulerFor(h *estate.Host, options map[string]string) estate.Scheduler {
	if h.SMTAvailable != nil && !*h.SMTAvailable {
		return estate.SMTOff
	}
	return rules.Rules{}.Boots(h, options)
}

// runningScheduler weighs the evidence, best first: the policy that 8.0 U3 reports, the options
// that the kernel booted with (nil if unread), and whether second threads are active. A configured
// option is never taken for proof that VMs are isolated.
func runningScheduler(h *estate.Host, policy string, booted map[string]string) estate.Scheduler {
	likely := h.Configured
	if booted != nil {
		likely = SchedulerFor(h, booted)
	}
	switch types.HostCpuSchedulerInfoCpuSchedulerPolicyInfo(policy) {
	case types.HostCpuSchedulerInfoCpuSchedulerPolicyInfoScav1:
		return estate.SCAv1
	case types.HostCpuSchedulerInfoCpuSchedulerPolicyInfoScav2:
		return estate.SCAv2
	case types.HostCpuSchedulerInfoCpuSchedulerPolicyInfoSystemDefault:
		likely = estate.Default
	}
	if h.SMTActive != nil && !*h.SMTActive {
		if likely == estate.SCAv1 || likely == estate.SCAv2 && booted == nil {
			return estate.SCAv1
		}
		return estate.SMTOff
	}
	// Whether the pair took effect depends on the processor, which may be one that we do not know.
	effective := booted[rules.OptionForce] == "true" || cpu.Identify(h.CPU).Has(cpu.L1TF) == cpu.Affected
	switch {
	case likely.OneThread() && h.SMTActive != nil:
		return estate.Default
	case likely.Isolates() && (booted == nil || likely != estate.SMTOff && !effective):
		return estate.UnknownScheduler
	}
	return likely
}

// findSchedulers sets each host's configured and running scheduler. It asks esxcli on hosts too
// old to report a policy, and does without where that fails.
func (v *inventory) findSchedulers(ctx context.Context, policies map[string]string) error {
	failures := make([]error, len(v.estate.Hosts))
	var asking errgroup.Group
	asking.SetLimit(hostConcurrency)
	for i := range v.estate.Hosts {
		asking.Go(func() error {
			h := &v.estate.Hosts[i]
			var booted map[string]string
			if !h.Disconnected && policies[h.ID] == "" {
				booted, failures[i] = v.bootedOptions(ctx, h.ID)
			}
			h.Configured = SchedulerFor(h, h.Options)
			h.Scheduler = runningScheduler(h, policies[h.ID], booted)
			return ctx.Err()
		})
	}
	if err := asking.Wait(); err != nil {
		return err
	}

	var unconfirmed []string
	var cause error
	for i, h := range v.estate.Hosts {
		if h.Scheduler == estate.UnknownScheduler && failures[i] != nil {
			unconfirmed, cause = append(unconfirmed, h.Name), failures[i]
		}
	}
	if cause != nil {
		v.warnings.Addf(codes.SchedulerUnconfirmed, "The running scheduler is unknown on %s (%s). Before 8.0 U3, only esxcli shows whether "+
			"SCAv2 is running or still needs a reboot, and esxcli failed (%v). Collect again with an account that may run esxcli.",
			result.Count(len(unconfirmed), "host"), result.Some(unconfirmed), cause)
	}
	return nil
}

// bootedOptions reads the values that a host's kernel runs with, under the keys of Host.Options.
func (c *Client) bootedOptions(ctx context.Context, hostID string) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, hostTimeout)
	defer cancel()
	rows, err := c.Esxcli(ctx, hostID, "system settings kernel list", nil)
	if len(rows) == 0 {
		return nil, err
	}
	booted := map[string]string{}
	for _, row := range rows {
		booted["VMkernel.Boot."+row.Value("Name")] = strings.ToLower(row.Value("Runtime"))
	}
	return booted, nil
}
