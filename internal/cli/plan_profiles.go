package cli

import (
	"context"

	"headroom/internal/estate"
	"headroom/internal/platform"
	"headroom/internal/report"
	"headroom/internal/result"
)

// planProfiles is the result of plan --list-profiles.
type planProfiles struct {
	result.Header
	Depot    string              `json:"depot"`
	Profiles result.List[string] `json:"profiles"`
}

func showPlanProfiles(ctx context.Context, a *app, o *planOptions, e *estate.Estate, chosen estate.Selection) error {
	var hosts []*estate.Host
	for i := range e.Hosts {
		if h := &e.Hosts[i]; chosen.Has(h.ID) && platform.Rules.For(h.Platform).Traits().Depots {
			hosts = append(hosts, h)
		}
	}
	if len(hosts) == 0 {
		return usagef("--depot upgrades ESXi, and none of the chosen hosts runs ESXi")
	}
	profiles, err := a.listProfiles(ctx, o.depot, hosts)
	if err != nil {
		return err
	}
	r := &planProfiles{result.NewHeader("profiles"), o.depot, profiles}
	return a.show(o.output, views{result: r, text: func(t *report.Text) {
		t.Answer("%s holds %s.", r.Depot, result.Count(len(profiles), "image profile"))
		t.Next("the same command with --profile NAME in place of --list-profiles")
		t.Line("")
		for _, name := range profiles {
			t.Code(name)
		}
		t.Para("Most sites want the one that ends in -standard. An s after the date marks security fixes only.")
	}})
}
