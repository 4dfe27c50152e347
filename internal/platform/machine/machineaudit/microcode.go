package machineaudit

import (
	"headroom/internal/audit"
	"headroom/internal/cpu"
)

var collectRevision = &audit.Action{ID: "collect-microcode", Step: audit.StepCollect,
	Text: "Take a whole report of the machine, which has its microcode revision", Command: "headroom collect machines HOST... -o machines.json"}

// Opinion adds what the microcode revision shows to the system's own word.
func (m *machine) Opinion(flaw cpu.Flaw) audit.Opinion {
	seen, entry := m.ownWord(flaw), m.Catalog.Entry(flaw)
	if seen.Says == cpu.Immune || len(entry.Microcode) == 0 && !entry.ByMicrocode() {
		return seen
	}
	own, physical := audit.Weakest(seen.Links), audit.IsFalse(m.Virtual)
	switch {
	case !entry.ByMicrocode():
		if !physical || m.Microcode == 0 {
			break
		}
		if links := audit.MicrocodeLinks(entry, m.Processor, m.Microcode, collectRevision); links != nil && links[0].Status == audit.Exposed {
			seen.Links = append(links, seen.Links...)
		}
	case own.Status != audit.Unknown, seen.Says == cpu.Affected:
		// The system knows better than the revision, since it can switch such a fix off.
	case physical && own.Fix == audit.AskVendor:
		seen.Links = audit.MicrocodeLinks(entry, m.Processor, m.Microcode, collectRevision)
	case physical && m.Microcode != 0:
		if links := audit.MicrocodeLinks(entry, m.Processor, m.Microcode, collectRevision); links[0].Status == audit.Exposed {
			seen.Links = links
		}
	case own.Fix != audit.AskVendor:
	case m.Virtual == nil:
		seen.Links = []audit.Link{audit.Unseen(audit.Firmware, "the fix is in microcode, and the report does not show the revision of a "+
			"physical CPU", collectRevision)}
	default:
		seen.Links = []audit.Link{audit.HostUnseen(audit.Firmware, "the fix is in its host's microcode, which a guest cannot see")}
	}
	return seen
}
