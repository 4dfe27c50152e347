package rules

import (
	"fmt"
	"strings"

	"headroom/internal/hypervisor"
	"headroom/internal/result"
)

// Steps implements hypervisor.Rules.
func (Rules) Steps(change *hypervisor.Change, at hypervisor.Site) (s hypervisor.Steps) {
	var set, list []string
	for _, setting := range change.Settings {
		if name, ok := strings.CutPrefix(setting.Key, "VMkernel.Boot."); ok {
			set = append(set, "esxcli system settings kernel set "+result.Command("-s", name, "-v", strings.ToUpper(setting.Value)))
			list = append(list, "esxcli system settings kernel list -o "+name)
		} else {
			path := "/" + strings.ReplaceAll(setting.Key, ".", "/")
			set = append(set, "esxcli system settings advanced set "+result.Command("-o", path, "-i", setting.Value))
		}
	}
	if !change.Reboot {
		s.Add("Write the settings. No VM moves, and the host does not reboot.", set...)
		return s
	}
	update, enter, write := "", "esxcli system maintenanceMode set -e true", "Write the settings."
	if change.Upgrade {
		update = "esxcli software profile update " + result.Command("-d", at.Upgrade.Depot, "-p", at.Upgrade.Profile)
		if at.Upgrade.NoHardwareWarning {
			update += " --no-hardware-warning"
		}
		s.Add("Try the upgrade, before any VM is touched.", update+" --dry-run")
	}
	if at.HostStorage {
		enter += " -m ensureObjectAccessibility"
	}
	s.Add(at.Empty()+", and enter maintenance.", enter)
	if change.Upgrade {
		s.Add("Upgrade.", update)
		write += " If the old build refuses a key, set it after the reboot, and reboot again."
	}
	s.Add(write, set...)
	s.Add("Reboot.", `esxcli system shutdown reboot -r "Scheduler change"`)
	s.Add(fmt.Sprintf("Confirm %s: the column Runtime must equal the column Configured. If it does not, stop here.", change.To.Title()), list...)
	leave := "Leave maintenance."
	if at.HostStorage {
		leave += " Wait for vSAN to finish its resync before the next host."
	}
	s.Add(leave, "esxcli system maintenanceMode set -e false")
	return s
}
