package audit

import (
	"strings"

	"headroom/internal/codes"
	"headroom/internal/estate"
	"headroom/internal/result"
)

// join gives each report to the VM that it came from, by VM ID. A wrong match would lend one guest's
// protection to another, so a report that fits several VMs, or none, stands alone.
func (a *auditor) join(vms []estate.VM, reports []estate.Machine) (guests map[string]*estate.Machine, alone []*estate.Machine) {
	guests = map[string]*estate.Machine{}
	if len(reports) == 0 {
		return guests, nil
	}
	index := indexVMs(vms)
	var unmatched, physical, ambiguous, older []string
	for i := range reports {
		m := &reports[i]
		onMetal := IsFalse(a.Guests.Virtual(m))
		switch found := index.find(m, onMetal); {
		case len(found) == 0 && onMetal:
			if len(index.named(MachineName(m))) > 0 {
				physical = append(physical, MachineName(m))
			}
		case len(found) == 0:
			unmatched = append(unmatched, MachineName(m))
		case len(found) > 1:
			ambiguous = append(ambiguous, MachineName(m))
		default:
			earlier, taken := guests[found[0].ID]
			if !taken || m.CollectedAt.After(earlier.CollectedAt) {
				guests[found[0].ID], m = m, earlier
			}
			if !taken {
				continue
			}
			older = append(older, MachineName(m))
		}
		alone = append(alone, m)
	}
	if len(vms) > 0 && len(unmatched) > 0 {
		a.Warnings.Addf(codes.ReportUnmatched, "These reports were audited alone, because no VM has their UUID or name: %s. "+
			"To join a report to a VM, name its file after the VM.",
			result.Some(unmatched))
	}
	if len(physical) > 0 {
		a.Warnings.Addf(codes.ReportUnmatched, "These reports were audited alone, because they are of physical machines, although a VM has their name: %s.", result.Some(physical))
	}
	if len(ambiguous) > 0 {
		a.Warnings.Addf(codes.ReportAmbiguous, "These reports were audited alone, because several VMs have their name: %s. The output of 'headroom collect script', "+
			"or of 'headroom audit --json' as root, has the UUID.", result.Some(ambiguous))
	}
	if len(older) > 0 {
		a.Warnings.Addf(codes.ReportRepeated, "These reports were audited alone, because their VM has another report that is at least as new: %s.",
			result.Some(older))
	}
	return guests, alone
}

// vmIndex lists VMs by UUID, and by the short form of their own and their guests' names.
type vmIndex struct{ byUUID, byShort map[string][]*estate.VM }

func indexVMs(vms []estate.VM) vmIndex {
	x := vmIndex{map[string][]*estate.VM{}, map[string][]*estate.VM{}}
	add := func(m map[string][]*estate.VM, key string, vm *estate.VM) {
		if n := len(m[key]); key != "" && (n == 0 || m[key][n-1] != vm) {
			m[key] = append(m[key], vm)
		}
	}
	for i := range vms {
		vm := &vms[i]
		add(x.byUUID, estate.UUIDKey(vm.UUID), vm)
		for _, name := range []string{vm.Name, vm.GuestName} {
			add(x.byShort, estate.ShortName(name), vm)
		}
	}
	return x
}

func (x vmIndex) find(m *estate.Machine, onMetal bool) []*estate.VM {
	uuid := estate.UUIDKey(m.UUID)
	if len(x.byUUID[uuid]) == 1 || onMetal {
		return x.byUUID[uuid]
	}
	// Two different UUIDs are two machines, whatever their names. Clones can share one.
	var found []*estate.VM
	for _, vm := range x.named(MachineName(m)) {
		if other := estate.UUIDKey(vm.UUID); uuid == "" || other == "" || other == uuid {
			found = append(found, vm)
		}
	}
	return found
}

// named finds VMs by their own or their guests' names. A guest that gives another domain is another machine.
func (x vmIndex) named(name string) []*estate.VM {
	var whole, short []*estate.VM
	for _, vm := range x.byShort[estate.ShortName(name)] {
		own, guest := estate.Ref{Name: vm.Name}.Fit(name), estate.Ref{Name: vm.GuestName}.Fit(name)
		switch dotted := strings.Contains(name, "."); {
		case dotted && max(own, guest) == estate.FitName:
			whole = append(whole, vm)
		case !dotted, guest == estate.FitShort, own == estate.FitShort && !strings.Contains(vm.GuestName, "."):
			short = append(short, vm)
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return short
}
