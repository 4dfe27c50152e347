// Package simulateview shows a simulation as text, CSV and a page.
package simulateview

import (
	"fmt"
	"slices"
	"strings"

	"headroom/internal/result"
	"headroom/internal/smt/sim"
)

// answer gives the cheaper isolating scheduler first.
func answer(r *sim.Result) string {
	before := r.Schedulers[0].Name.Title()
	var parts []string
	for _, s := range slices.Backward(r.Schedulers[1:]) {
		if s.Kept == nil {
			parts = append(parts, s.Name.Title()+" cannot run every VM")
			continue
		}
		part := s.Name.Title() + " keeps " + result.Percent(*s.Kept)
		if before != "" {
			part, before = part+" of "+before+"'s capacity", ""
		}
		if s.UsersPerHost != nil {
			part += " (" + users(s.Capacity) + ")"
		}
		parts = append(parts, part)
	}
	where := fmt.Sprintf("%s with VMs %s", result.Count(r.Cores, "core"), r.Layout)
	if r.Ref != nil {
		where = r.Ref.Name
	}
	return fmt.Sprintf("On %s, %s.", where, strings.Join(parts, ", and "))
}

func users(c sim.Capacity) string {
	text := result.Count(*c.UsersPerHost, "user") + " a host"
	if c.HostsNeeded != nil {
		text += ", " + result.Count(*c.HostsNeeded, "host")
	}
	return text
}

// advice is what the result means for this host: how its peak fares, and which layouts to use.
func advice(r *sim.Result) (sentences []string) {
	if r.AtPeak {
		var loads []string
		for _, s := range slices.Backward(r.Schedulers) {
			if s.Load != nil {
				loads = append(loads, result.Percent(*s.Load)+" with "+s.Name.Title())
			}
		}
		sentences = append(sentences, fmt.Sprintf("As a share of the work that it can do before responses take %g times as long, "+
			"its peak is %s.", r.Assumptions.Threshold, strings.Join(loads, ", ")))
		if assessed := assessedLoads(r); len(assessed) > 0 {
			sentences = append(sentences, "assess gives "+strings.Join(assessed, ", ")+", because it counts a host as full only "+
				"when its cores can do no more work, however slowly they answer by then.")
		}
	}
	if r.Sweep == nil {
		return sentences
	}
	for _, l := range slices.Backward(r.Sweep.Recommended) {
		text := fmt.Sprintf("With %s, run %s of %s (%s), which keeps %s", l.Scheduler.Title(),
			result.Count(l.VMs, "VM"), result.Count(l.VCPUs, "vCPU"), layoutName(l), result.Percent(*l.Kept))
		if l.UsersPerHost != nil {
			text += " (" + users(l.Capacity) + ")"
		}
		sentences = append(sentences, text+".")
	}
	return sentences
}

// assessedLoads words the loads that assess gives the same peak.
func assessedLoads(r *sim.Result) (loads []string) {
	for _, s := range slices.Backward(r.Schedulers) {
		if s.LoadInAssess != nil {
			loads = append(loads, result.Percent(s.LoadInAssess.Mid)+" with "+s.Name.Title())
		}
	}
	return loads
}

func layoutName(l sim.Layout) string { return fmt.Sprintf("%dx%d", l.VMs, l.VCPUs) }

func about(r *sim.Result) string {
	o := r.Assumptions
	text := fmt.Sprintf("Simulated: %s, VMs %s, workload %s, %d seeds from %d.",
		result.Count(r.Cores, "core"), r.Layout, o.Workload, o.Seeds, o.Seed)
	if o.GuestCost > 0 {
		text += fmt.Sprintf(" Guest mitigations add %s to the work, except with %s, which stands for the host before them.",
			result.Percent(o.GuestCost), r.Schedulers[0].Name.Title())
	}
	return text
}

// key explains the table of schedulers.
func key(r *sim.Result) []string {
	load, idle := result.Percent(*r.Schedulers[0].Load)+" of "+r.Schedulers[0].Name.Title()+"'s capacity", "on an idle host"
	if r.AtPeak {
		load = "the host's peak"
	}
	if r.Measured() {
		idle = "at the peak if every vCPU had a core to itself"
	}
	lines := []string{
		fmt.Sprintf("Stretch is how many times longer a response takes than it would %s. A host counts as full when stretch reaches %g, "+
			"and its capacity is the work that it does then.",
			idle, r.Assumptions.Threshold),
		fmt.Sprintf("Load, CPU ready (per vCPU) and stretch are for %.1f cores of work, which is %s.", r.LoadCores, load),
		"The brackets show how much the result varies between runs (95% intervals). The error of the model itself comes on top of that.",
	}
	if len(assessedLoads(r)) > 0 {
		lines = append(lines, "\"In assess\" is the same peak in assess's measure, with its range. The two differ most where wide VMs "+
			"overcommit the cores, since vCPUs then wait for each other long before the cores are full. Use assess to see whether "+
			"the work fits, and the stretch here to see how it would feel.")
	}
	if r.Assumptions.UsersNow == nil {
		return lines
	}
	basis := "fill the host with " + r.Schedulers[0].Name.Title()
	if r.Measured() {
		basis = "make the host's peak"
	}
	return append(lines, fmt.Sprintf("The numbers of users are for a full host, and assume that %s users %s. The numbers of hosts include "+
		"no spare.",
		result.Number(*r.Assumptions.UsersNow), basis))
}

func sweepKey(r *sim.Result) string {
	return fmt.Sprintf("Capacity kept is compared with VMs %s under %s. Of the layouts within %s of the best, the one that needs the least "+
		"change is recommended. Memory, NUMA and licences are not simulated: try a layout on one host first.",
		r.Layout, r.Schedulers[0].Name.Title(), result.Percent(sim.CloseEnough))
}
