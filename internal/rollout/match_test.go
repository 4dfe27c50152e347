package rollout_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"headroom/internal/assess"
	"headroom/internal/estate"
	"headroom/internal/lab/actions"
	"headroom/internal/plan"
	vsphererules "headroom/internal/platform/vsphere/rules"
	"headroom/internal/rollout"
	"headroom/internal/rollout/journal"
)

func withSource(t *testing.T, e *estate.Estate, id string) *estate.Estate {
	text, _ := json.Marshal(e)
	copied := &estate.Estate{}
	if err := json.Unmarshal([]byte(strings.ReplaceAll(string(text), source, id)), copied); err != nil {
		t.Fatal(err)
	}
	return copied
}

// exportedPlan is a plan for SCAv2 from a source with no real IDs, settings or boot times.
func exportedPlan(t *testing.T, e *estate.Estate) *plan.Plan {
	export := withSource(t, e, "export.xlsx")
	for i := range export.Hosts {
		h := &export.Hosts[i]
		h.Name, h.Options, h.BootTime = strings.ToUpper(h.Name), nil, time.Time{}
		h.Scheduler, h.Configured = estate.UnknownScheduler, estate.UnknownScheduler
	}
	p := makePlan(t, export, assess.SCAv2, asked{})
	p.RealIDs = false
	return p
}

func TestAPlanFromAnExportMeetsTheRealSettings(t *testing.T) {
	t.Parallel()
	e := cluster(3)
	p := exportedPlan(t, e)
	h := &e.Hosts[2]
	h.Scheduler, h.Options[vsphererules.OptionMitigation], h.Options[vsphererules.OptionIntraVM] = estate.SCAv2, "true", "false"
	s := serve(t, e, p, actions.Options{})
	s.mustReach(rollout.Done, forward)
	s.expect("scav2 1", "scav2 1", "scav2 0")
	s.mustReach(rollout.Done, undo)
	s.expect("default 2", "default 2", "scav2 0")
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*estate.Estate){
		"no host, or several, called ESX1":                func(e *estate.Estate) { e.Hosts[1].Name = "esx1" },
		"no host, or several, called ESX":                 func(e *estate.Estate) { e.Clusters[0].Name = "test" },
		"had 28 cores when the plan was made, and has 14": func(e *estate.Estate) { e.Hosts[1].Cores = 14 },
		"has no setting":                                  func(e *estate.Estate) { delete(e.Hosts[2].Options, vsphererules.OptionIntraVM) },
		"it would boot into smt-off":                      func(e *estate.Estate) { e.Hosts[2].Options[vsphererules.OptionHyperthreading] = "false" },
		"Auto Deploy":                                     func(e *estate.Estate) { e.Hosts[2].Stateless = true },
		"boot time cannot be read":                        func(e *estate.Estate) { e.Hosts[2].BootTime = time.Time{} },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			e := cluster(3)
			p := exportedPlan(t, e)
			change(e)
			s := serve(t, e, p, actions.Options{})
			if s.mustFail(want, forward); s.count(rollout.ActionHost) > 0 {
				t.Error("a host was begun")
			}
		})
	}
}

func TestTheSameNamesUnderAnotherVCenterAreAnotherEstate(t *testing.T) {
	t.Parallel()
	e := cluster(3)
	p := makePlan(t, e, assess.SCAv2, asked{})
	s := serve(t, withSource(t, e, "99999999-2222-3333-4444-555555555555"), p, actions.Options{})
	s.mustFail("this plan is for another estate", forward)
	p.RealIDs = false
	s.mustFail("this plan is for another estate", forward)
}

func TestAHostThatChangedSinceThePlanIsRefused(t *testing.T) {
	t.Parallel()
	e := cluster(3)
	p := makePlan(t, e, assess.SCAv2, asked{})
	e = cluster(3)
	e.Hosts[1].Scheduler, e.Hosts[1].SMTActive = estate.SCAv1, new(false)
	serve(t, e, p, actions.Options{}).mustFail("ran default when the plan was made, and now runs scav1", forward)
}

func TestAnotherPlansJournalIsRefused(t *testing.T) {
	err := rollout.CheckJournal(&plan.Plan{Checksum: "b"}, []journal.Entry{{Plan: "a"}})
	if err == nil || !strings.Contains(err.Error(), "another plan") {
		t.Errorf("got %v", err)
	}
}
