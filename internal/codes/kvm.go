package codes

// Codes from KVM hosts and their guests.
const (
	// CPUFlagsMissing means that a KVM guest's CPU model lacks mitigation flags that its host could give it.
	CPUFlagsMissing = "cpu-flags-missing"
	// GuestsUnlisted means that a KVM host runs VMs or containers that libvirt does not list, so it will not be rebooted.
	GuestsUnlisted = "guests-unlisted"
	// MitigationsOff means that a Linux host's kernel command line turns a mitigation off.
	MitigationsOff = "mitigations-off"
	// NoShell means that libvirt answered but the host's shell did not, so the host's mitigations are unknown.
	NoShell = "no-shell"
	// NoUUID means that a machine's report has no UUID, so that only its name can join it to a VM.
	NoUUID = "no-uuid"
)
