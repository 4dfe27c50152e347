package assess

import (
	"fmt"
	"slices"
	"strings"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/result"
	"headroom/internal/room"
)

// actions gives a way's steps in words.
func (s *search) actions(w way) (steps []string) {
	say := func(format string, args ...any) { steps = append(steps, fmt.Sprintf(format, args...)) }
	if w.patch {
		want := s.g.rules.Traits().Scheduler(w.policy)
		var behind []string
		for _, h := range s.g.hosts {
			if s.g.rules.Supports(h.Host, want) != estate.Supported && !slices.Contains(w.removed, h.ID) {
				behind = append(behind, h.Name)
			}
		}
		say("Patch or upgrade %s to a build that has %s, which costs less capacity.", someOf(behind, len(s.g.hosts)), want.Title())
	}
	var resized []string
	for _, v := range s.g.guests {
		if w.untied[v.ID] {
			say("Untie %s from its host (%s).", v.Name, describeTies(v.Ties))
		}
		if vcpus := w.vcpus[v.ID]; vcpus > 0 {
			resized = append(resized, fmt.Sprintf("%s from %d to %d vCPUs", v.Name, v.VCPUs, vcpus))
		}
	}
	if len(resized) > 0 {
		say("Cut %s. %s peak load fits in the vCPUs that remain. The change needs a restart.",
			strings.Join(resized, ", "), result.Plural(len(resized), "Its", "Each one's"))
	}
	for _, h := range s.targets {
		if moved := s.arrivals(w.edit, h.g); len(moved) > 0 {
			steps = append(steps, s.moveStep(moved, h.g))
		}
	}
	for _, a := range w.additions {
		h := w.hosts[len(w.hosts)-1]
		size := fmt.Sprintf("%d cores, %s GiB", h.Cores, result.Number(int(h.MemoryMiB+512)>>10))
		if a.model == nil {
			say("Add %s like its largest (%s).", result.Count(a.count, "host"), size)
			continue
		}
		var old []string
		for _, id := range w.removed {
			old = append(old, s.index.Hosts[id].Name)
		}
		say("Replace %s with %s of the model %s (%s).", someOf(old, len(s.g.hosts)), result.Count(a.count, "host"), a.model.CPU, size)
		for _, caution := range w.cautions {
			steps = append(steps, caution.Message)
		}
	}
	return steps
}

// moveStep words the move of some VMs, with what stands in the way of a live migration.
func (s *search) moveStep(moved []arrival, to *group) string {
	var names, needs []string
	there := largest(to.hosts)
	for _, a := range moved {
		names = append(names, a.Name)
		if home := s.index.Hosts[a.HostID]; room.Generation(home.CPU) != room.Generation(there.CPU) {
			needs = append(needs, "That cluster's CPUs are of another generation, so expect to shut down each VM for its move.")
		}
		_, network := room.FirstMissing(a.Networks, there.Networks)
		_, datastore := room.FirstMissing(a.Datastores, there.Datastores)
		if network || datastore {
			needs = append(needs, "First give that cluster's hosts the networks and storage that the VMs use.")
		}
	}
	slices.Sort(needs)
	step := fmt.Sprintf("Move %s to the cluster %s, which stays safe.", strings.Join(names, ", "), to.name)
	return strings.Join(append([]string{step}, slices.Compact(needs)...), " ")
}

// hostAction says what to do about a host that is not safe. c is nil for a host in no cluster.
func (f *forecast) hostAction(h *Host, o hostForecast, c *Cluster) string {
	switch h.Verdict {
	case Safe:
		return ""
	case Done, Unneeded:
		if h.Reasons.Has(codes.RebootPending) {
			return "Check its settings before its next boot changes the scheduler."
		}
		return "Leave its scheduler as it is. 'headroom audit' shows which other fixes it needs."
	case Unknown:
		return f.unknownAction(h, o)
	case Blocked:
		stopped := o.stopped(o.guests)
		return fmt.Sprintf("Cut %s to %d vCPUs, or move %s to a host with more cores.", result.Some(names(stopped)),
			o.MostVCPUs(stopped[0].VM, o.scheduler), result.Plural(len(stopped), "it", "them"))
	}
	excess := fmt.Sprintf("about %s of its work", result.Percent(max(1-f.Limit/(o.load.High*o.margin), 0.01)))
	if o.saturated {
		excess = "work, until it is no longer full at its peak,"
	}
	switch {
	case c == nil:
		return fmt.Sprintf("Move %s to another host, or replace it with a larger one.", excess)
	case c.Fits == Safe:
		return fmt.Sprintf("Move %s to the other hosts of %s, which have room.", excess, c.Name)
	case len(c.Options) > 0:
		return fmt.Sprintf("Make room in %s with one of its options, and then spread its VMs.", c.Name)
	}
	return fmt.Sprintf("Move %s to another cluster, or add hosts to %s.", excess, c.Name)
}

func (f *forecast) unknownAction(h *Host, o hostForecast) string {
	switch {
	case !f.rules.Traits().Known():
		return "Upgrade headroom to a release that knows its platform, and assess it again."
	case o.Disconnected:
		return "Reconnect it, and collect again."
	case h.Provisional != nil || !o.hasLoad():
		return result.Sentence(f.howToCollect())
	}
	return fmt.Sprintf("Get the facts that the input lacks, for instance with '%s'.", f.rules.Traits().Collect)
}
