package rules

import (
	"headroom/internal/audit"
	"headroom/internal/estate"
	"headroom/internal/platform/linux/kvmaudit"
)

// Audit is the audit's rules for KVM, with Proxmox's ways to act on a finding.
var Audit = kvmaudit.Rules{
	Source: estate.FromProxmox,
	Collect: &audit.Action{ID: "collect-proxmox", Step: audit.StepCollect,
		Text:    "Collect the node again while it is up. If its kernel still does not list a flaw, install a newer kernel",
		Command: "headroom collect proxmox NODE -o estate.zip"},
	AddFlags: &audit.Action{ID: "proxmox-add-cpu-flags", Step: audit.StepColdBoot,
		Text: "Once every node has the microcode, add to each VM's CPU type the flags that its findings name, keeping the " +
			"flags that it has; then reboot it from Proxmox, not from inside",
		Command: "qm set VMID --cpu 'TYPE,flags=+FLAG;+FLAG' && qm reboot VMID"},
	DropFlags: &audit.Action{ID: "proxmox-drop-cpu-flags", Step: audit.StepColdBoot,
		Text: "Give each VM a CPU type, and flags, that do not tell it falsely that it is unaffected; then reboot it " +
			"from Proxmox, not from inside",
		Command: "qm set VMID --cpu TYPE && qm reboot VMID"},
}
