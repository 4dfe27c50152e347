package input

import (
	"slices"

	"headroom/internal/codes"
	"headroom/internal/input/rvtools"
	"headroom/internal/result"
)

// noteReplaced warns where one inventory stands in for another without proof that they describe
// the same hosts, or that it is the newer. Two estates can use the same names.
func (l *loader) noteReplaced() {
	usedFrom := map[string]*inventory{}
	for _, v := range l.inventories {
		replaced, byName := map[*inventory][]string{}, false
		for _, h := range v.Hosts {
			used := usedFrom[h.ID]
			if used == nil {
				usedFrom[h.ID] = v
				continue
			}
			for _, path := range []string{used.path, v.path} {
				if !slices.Contains(l.Overlapping, path) {
					l.Overlapping = append(l.Overlapping, path)
				}
			}
			unproven := v.matchedByName[h.ID] || used.matchedByName[h.ID] || rvtools.NamesNoServer(h.SourceID)
			if unproven || v.takenAt().IsZero() {
				replaced[used], byName = append(replaced[used], h.Name), byName || unproven
			}
		}
		for _, used := range l.inventories {
			if hosts := replaced[used]; len(hosts) > 0 {
				l.Warnings.Addf(codes.SameEstate, "%s and %s both describe %s (%s). %s", used.path, v.path,
					result.Count(len(hosts), "host"), result.Some(hosts), whyReplaced(used, v, byName))
			}
		}
	}
}

func whyReplaced(used, replaced *inventory, byName bool) string {
	why := used.path + " was used in place of the other, because it is newer."
	if replaced.takenAt().IsZero() && used.takenAt().IsZero() {
		why = used.path + " was used in place of the other, because neither has a date and it was given later."
	} else if replaced.takenAt().IsZero() {
		why = used.path + " was used in place of the other, which has no date."
	}
	if byName {
		why += " The hosts were matched only by their names and numbers of cores. If these are two estates, run the command once for each"
	}
	return why
}

// noteRenamed warns where one id stands for hosts of different names. A vCenter that was cloned
// keeps its UUID, and then numbers its own hosts as the original does.
func (l *loader) noteRenamed() {
	type named struct{ name, path string }
	newest := map[string]named{}
	for _, v := range l.inventories {
		var renamed []string
		for _, h := range v.Hosts {
			if used, known := newest[h.ID]; !known {
				newest[h.ID] = named{h.Name, v.path}
			} else if !h.Ref().Named(used.name) {
				renamed = append(renamed, h.Name+" is "+used.name+" in "+used.path)
			}
		}
		if len(renamed) > 0 {
			l.Warnings.Addf(codes.SameEstate, "%s has hosts whose ids a newer input gives to hosts of other names, and each pair was "+
				"taken as one host (%s). If these are two estates, run the command once for each", v.path, result.Some(renamed))
		}
	}
}
