package assess

import (
	"cmp"
	"strings"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/hypervisor"
	"headroom/internal/result"
)

// Agent VMs are tied to their hosts by design, and the platform deals with them.
func isPinned(v *estate.VM) bool           { return len(v.Ties) > 0 && !v.Agent }
func isLatencySensitive(v *estate.VM) bool { return v.LatencySensitive }

// No inventory says that a VM serves many users, so its name has to.
func isSessionHost(v *estate.VM) bool { return NamesASessionHost(v.Name) }

// vms lists the group's VMs that have a finding.
func (g *group) vms(hosts []outlook) (found []VM) {
	byID := map[string]*outlook{}
	for i := range hosts {
		byID[hosts[i].ID] = &hosts[i]
	}
	all := append([]guest(nil), g.guests...)
	for _, v := range g.off {
		all = append(all, guest{VM: v})
	}
	for _, v := range all {
		out := VM{Ref: v.Ref(), VCPUs: v.VCPUs}
		home := byID[v.HostID]
		if home != nil {
			out.Host, out.HostID = &home.Name, &home.ID
		} else if v.HostName != "" {
			out.Host = &v.HostName
		}
		explainWidth(&out, v.VM, home, hosts)
		if v.On {
			g.explainVM(&out.Reasons, v, home)
		}
		if len(out.Reasons) > 0 {
			found = append(found, out)
		}
	}
	return found
}

// explainWidth checks the VM against its host or, if that is missing, against any in its cluster.
func explainWidth(out *VM, v *estate.VM, home *outlook, hosts []outlook) {
	var narrow *outlook
	var roomy []string
	for i := range hosts {
		o := &hosts[i]
		if (home == nil || o == home) && narrow == nil && hypervisor.TooWide(o.Host, o.scheduler, v) {
			narrow = o
		}
	}
	if narrow == nil || narrow.settled != "" && !v.NoSMT {
		return
	}
	for _, o := range hosts {
		if o.takes(v) && !hypervisor.TooWide(o.Host, o.scheduler, v) {
			roomy = append(roomy, o.Name)
		}
	}
	out.FitsElsewhere = new(len(roomy) > 0)
	cure, fate := "no host in its cluster could take it", "could not run"
	switch {
	case v.NoSMT && narrow.scheduler == estate.Core:
		cure = "or give it SMT with " + narrow.rules.Traits().GiveSMT
	case len(roomy) > 0:
		cure = "or move it to " + result.Some(roomy)
	case len(hosts) == 1:
		cure = "there is no other host to take it"
	}
	switch {
	case !narrow.rules.CannotRun(narrow.Host, narrow.scheduler, v):
		fate = "would have vCPUs share a core without knowing it"
	case !v.On:
		fate = "could not start"
	}
	most := narrow.MostVCPUs(v, narrow.scheduler)
	out.Reasons.Addf(codes.TooWide, "With %d vCPUs it %s on %s under %s. Cut it to %d vCPUs; %s.",
		v.VCPUs, fate, narrow.Name, narrow.scheduler.Title(), most, cure)
}

func (g *group) explainVM(why *result.Notes, v guest, home *outlook) {
	if home == nil {
		why.Addf(codes.HostMissing, "Its host, %s, is missing from the input.", cmp.Or(v.HostName, "which has no name"))
	}
	if home != nil && home.scheduler == estate.Core && v.NoSMT && v.VCPUs > 1 {
		why.Addf(codes.NoGuestSMT, "Each vCPU takes a whole core. While it is off, run %s.", g.rules.Traits().GiveSMT)
	}
	if home != nil && home.settled != "" {
		return // nothing changes for it
	}
	if isPinned(v.VM) {
		why.Addf(codes.Pinned, "It is tied to its host (%s). Remove the tie, or shut it down for the reboot.", describeTies(v.Ties))
	}
	if isLatencySensitive(v.VM) {
		why.Addf(codes.LatencySensitive, "It is latency-sensitive and needs whole cores. Test it on the first changed host.")
	}
	if home == nil {
		return
	}
	if mhz := float64(v.VCPUs) * home.MHz; v.peakMHz != nil && mhz > 0 && *v.peakMHz/mhz > busyShare {
		when := "at its peak"
		if v.oneReading {
			when = "in one reading"
		}
		share := result.Percent(*v.peakMHz / mhz)
		if *v.peakMHz >= mhz { // turbo lets a busy VM use more cycles than its vCPUs have at their nominal speed
			share = "all"
		}
		why.Addf(codes.Busy, "It uses %s of its vCPUs %s, so it will feel any wait first. Watch its CPU ready time.", share, when)
	}
	if home.scheduler.PairsThreads() && isSessionHost(v.VM) {
		why.Addf(codes.SharedGuest, "Its name suggests a session host, whose users %s does not separate. "+
			"If they distrust each other, use one thread per core.", home.scheduler.Title())
	}
}

func describeTies(ties []estate.Tie) string {
	parts := make([]string, len(ties))
	for i, tie := range ties {
		if parts[i] = string(tie.Kind); tie.Detail != "" {
			parts[i] += ": " + tie.Detail
		}
	}
	return strings.Join(parts, "; ")
}
