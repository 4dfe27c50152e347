package room

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// Obstacle is why a wave cannot go ahead.
type Obstacle struct {
	// VM is nil if no single VM is the cause.
	VM      *estate.Ref
	Reasons result.Notes
}

// Obstaclef makes an obstacle of which no single VM is the cause.
func Obstaclef(code, format string, args ...any) *Obstacle {
	o := &Obstacle{}
	o.add(nil, code, format, args...)
	return o
}

// RoomCode is the code of the first reason that more hosts would mend, or empty if there is none.
func (o *Obstacle) RoomCode() string {
	for _, r := range o.Reasons {
		switch r.Code {
		case codes.CPUShort, codes.MemoryShort, codes.HARoom, codes.NoTarget:
			return r.Code
		}
	}
	return ""
}

func (o *Obstacle) add(v *VM, code, format string, args ...any) {
	if o.VM == nil && v != nil {
		o.VM = new(v.Ref())
	}
	o.Reasons.Addf(code, format, args...)
}

func (o *Obstacle) orNil() *Obstacle {
	if len(o.Reasons) == 0 {
		return nil
	}
	return o
}

func (o *Obstacle) Error() string { return o.Reasons.Sentences() }

var tieWords = map[estate.TieKind]string{
	estate.TieCPUAffinity: "it has CPU affinity",
	estate.TiePassthrough: "it has a passthrough device",
	estate.TieLocalDisk:   "it has a disk on the host's own storage",
	estate.TieHostDevice:  "it is connected to a device of the host",
	estate.TieUnclustered: "it is not a clustered role",
	estate.TieContainer:   "it is a container, which cannot move while it runs",
	estate.TieLock:        "it is locked",
}

// pinned lists what keeps a host from its change, whatever room the other hosts have.
func (c *Cluster) pinned(h *Host) *Obstacle {
	if !h.sized {
		return Obstaclef(codes.NoData, "The load or size of %s is unknown: collect it again.", h.Name)
	}
	var o Obstacle
	if n := h.UnlistedGuests; n > 0 {
		o.add(nil, codes.GuestsUnlisted, "%s runs %s that cannot be moved, such as containers or another user's VMs. Stop or move "+
			"them yourself, and collect again.", h.Name, result.Count(n, "unlisted guest"))
	}
	for _, v := range h.VMs {
		if v.StoppedBy == "" {
			o.addTies(v)
		} else if most := h.widest(v, h.Change.To); v.VCPUs > most {
			o.add(v, codes.TooWide, "VM %s has %d vCPUs, and could not start on the %d that %s will have: make it smaller.",
				v.Name, v.VCPUs, most, h.Name)
		}
	}
	if load := h.residue().workMHz / h.budget.AfterMHz; load > c.limits.CPU+slack {
		o.add(nil, codes.CPUShort, "The work that cannot leave %s would load it to %s afterwards, past the limit of %s.",
			h.Name, result.Percent(load), result.Percent(c.limits.CPU))
	}
	return o.orNil()
}

func (o *Obstacle) addTies(v *VM) {
	for _, tie := range v.Ties {
		if tie.Kind == estate.TieNUMA {
			continue
		}
		why := cmp.Or(tieWords[tie.Kind], string(tie.Kind))
		if tie.Detail != "" {
			why += " (" + tie.Detail + ")"
		}
		o.add(v, codes.Pinned, "VM %s cannot migrate: %s. Remove that obstacle, shut the VM down, or name it with --leave-vm.", v.Name, why)
	}
}

// homeless says why no host takes a group, with one reason for each cause, the commonest first.
func (c *Cluster) homeless(g *group) *Obstacle {
	var causes []refusal
	refusing := map[refusal][]string{}
	for _, h := range c.Hosts {
		if !h.TakesVMs() {
			continue
		}
		r := c.refuses(h, g, true)
		if refusing[r] == nil {
			causes = append(causes, r)
		}
		refusing[r] = append(refusing[r], h.Name)
	}
	who := "VM " + g.vms[0].Name
	if others := len(g.vms) - 1; others > 0 {
		who += fmt.Sprintf(" (with %d more that a rule keeps beside it)", others)
	}
	var o Obstacle
	if len(causes) == 0 {
		o.add(g.vms[0], codes.NoTarget, "%s has nowhere to go: no other host is in service with a known load.", who)
	}
	slices.SortStableFunc(causes, func(a, b refusal) int { return len(refusing[b]) - len(refusing[a]) })
	for _, r := range causes {
		o.add(g.vms[0], r.code, "%s cannot go to %s: %s.", who, result.Some(refusing[r]), strings.TrimSpace(r.why+" "+r.what))
	}
	return &o
}
