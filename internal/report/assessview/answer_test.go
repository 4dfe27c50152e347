package assessview

import (
	"testing"

	"headroom/internal/assess"
)

func TestRoomIsWordedForOneClusterAndForSeveral(t *testing.T) {
	web, old := unit{name: "web", verdict: assess.Safe}, unit{name: "old", verdict: assess.Safe, needsPatch: true}
	vdi := unit{name: "vdi", verdict: assess.Tight, hostsToAdd: new(2)}
	for want, clusters := range map[string][]unit{
		"The cluster web can absorb it.":                                                                 {web},
		"The cluster old can absorb it once patched.":                                                    {old},
		"The cluster vdi needs 2 more hosts.":                                                            {vdi},
		"No cluster is proven safe yet; new fits on what was seen.":                                      {{name: "new", verdict: assess.Unknown, provisional: true}},
		"Of the 3 clusters that would change, 2 can absorb it (1 once patched); vdi needs 2 more hosts.": {web, old, vdi},
	} {
		if got := roomOf(&assess.Result{}, clusters, "cluster"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
