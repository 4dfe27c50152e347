package verify

import (
	"headroom/internal/codes"
	"headroom/internal/result"
)

// warn adds what a reader must know about the whole result.
func (s *study) warn() {
	names := func(role Role, is func(*host) bool) (found []string) {
		for _, h := range s.having(role) {
			if is(h) {
				found = append(found, h.Name)
			}
		}
		return found
	}
	switch d := s.ControlDrift; {
	case d == nil:
		s.Warnings.Addf(codes.NoControl, "There is no unchanged host to compare with, so any growth in demand between the snapshots counts "+
			"as a cost of the change.")
	case d.Proven() && *d.Value > 0:
		s.Warnings.Addf(codes.ControlsGrew, "The work on the unchanged hosts grew by %s, which is taken as growth in demand. If guest "+
			"patches reached them too, add that to the guest cost.", result.Percent(*d.Value))
	}
	if len(s.having(Changed)) < leastHosts && len(s.having(Control)) < leastHosts {
		s.Warnings.Addf(codes.FewHosts, "There are too few hosts to show how much hosts differ, so the intervals cover only the "+
			"differences between days, and may be too narrow. Change more hosts, or keep more unchanged to compare with.")
	}
	if lost := names(LeftOut, func(h *host) bool { return !h.Reasons.Has(codes.NotChosen) && !h.Reasons.Has(codes.OtherCluster) }); len(lost) > 0 {
		s.Warnings.Addf(codes.LeftOut, "%s could not be compared: %s.", result.Count(len(lost), "host"), result.Some(lost))
	}
	if unknown := names(Changed, func(h *host) bool { return !h.after.BootTime.After(s.before.collectedAt()) }); len(unknown) > 0 && s.Days == 0 {
		s.Warnings.Addf(codes.ChangeTimeUnknown, "Nothing shows when %s changed, because there was no reboot. All the time since "+
			"the earlier snapshot therefore counts as after the change. If it came later, use --days to keep only the days since.", result.Count(len(unknown), "host"))
	}
	if short := names(Changed, func(h *host) bool { return len(h.slots) < slotsPerWeek*2/3 }); len(short) > 0 {
		s.Warnings.Addf(codes.PartOfWeek, "Under two thirds of the week can be compared on %s, which may leave out the "+
			"busiest hours.", result.Count(len(short), "changed host"))
	}
	if inexact := names(Changed, func(h *host) bool { return !h.exact && h.gainLost() != 0 }); len(inexact) > 0 {
		s.Warnings.Addf(codes.OneCounter, "The history of %s lacks thread or core utilisation, so the load is estimated from the one "+
			"counter that it has. You can give the yield to assess with the same kind of history, but it does not measure the "+
			"processor itself.",
			result.Count(len(inexact), "changed host"))
	}
}
