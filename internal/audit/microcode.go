package audit

import (
	"fmt"
	"slices"

	"headroom/internal/cpu"
)

// MicrocodeLinks compares a running microcode revision, which is 0 if it was not seen, with the first
// that has a flaw's fix. A flaw that microcode alone closes always gets a link; another gets one only
// where the catalogue has a revision for the processor. collect is the way to see the revision.
func MicrocodeLinks(flaw *cpu.Entry, p cpu.Processor, revision uint32, collect *Action) []Link {
	fixed := p.FixedIn(flaw)
	at := slices.IndexFunc(fixed, func(first uint32) bool { return first>>24 == revision>>24 })
	var l Link
	switch {
	case len(fixed) == 0 && !flaw.ByMicrocode():
		return nil
	case len(fixed) == 0 && p.Exact:
		l = Unseen(Firmware, "the fix is in microcode, and headroom knows of no revision that has it for this CPU", CheckMicrocode)
	case len(fixed) == 0:
		l = Unseen(Firmware, "the fix is in microcode, which cannot be checked without the CPU's family, model and stepping", IdentifyCPU)
	case revision == 0:
		l = Unseen(Firmware, fmt.Sprintf("the fix needs microcode %#x or later, and the running revision is not in the inputs", fixed[0]), collect)
	case at < 0:
		l = Unseen(Firmware, fmt.Sprintf("microcode %#x is numbered unlike the revisions that headroom knows for this CPU, so it cannot be "+
			"compared with them", revision), CheckMicrocode)
	case revision >= fixed[at]:
		l = Holds(Firmware, fmt.Sprintf("microcode %#x has the fix, which came in %#x", revision, fixed[at]))
	default:
		l = Broken(Firmware, fmt.Sprintf("microcode %#x lacks the fix, which came in %#x", revision, fixed[at]), UpdateFirmware)
		if flaw.Remedy == cpu.MicrocodeOrHost {
			l.Status, l.Evidence = Unknown, l.Evidence+", and whether the host's system works around that cannot be seen"
		}
	}
	return []Link{l}
}
