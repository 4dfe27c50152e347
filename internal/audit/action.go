package audit

// An Action mends a link, or brings it into view. Each is a package variable, compared by address.
type Action struct {
	ID   string
	Step Step
	// Text is a sentence without its full stop. Cost is what published measurements found.
	Text, Command, Cost string
	// Vendor marks what only the vendor can supply, so that the user has nothing left to do.
	Vendor bool
	// Isolates marks a change of scheduler that a link outside the scheduler's layer can ask for.
	Isolates bool
}

func (a *Action) next() Next {
	switch {
	case a.Vendor:
		return NextVendor
	case a.Step == StepCollect:
		return NextCollect
	}
	return NextFix
}

func (a *Action) String() string {
	if a.Command == "" {
		return a.Text
	}
	return a.Text + ": " + a.Command
}

// The words that several platforms' actions share.
const (
	// InputWord stands, in a fix's command, for the estate that was audited.
	InputWord     = "ESTATE"
	AssessCommand = "headroom assess " + InputWord
	RebootText    = "Reboot the host, so that the scheduler that is configured takes effect. First check that the host has the capacity for it"
)

// The actions that no one platform owns.
var (
	UpdateFirmware = &Action{ID: "update-firmware", Step: StepFirmware,
		Text: "Install the current firmware (BIOS) or microcode package on the physical machine"}
	PowerCycleLater = &Action{ID: "power-cycle-after-hosts", Step: StepColdBoot,
		Text: "Once every host of its cluster has the firmware and patches, power the VM off and on"}
	CollectHost = &Action{ID: "collect-host", Step: StepCollect,
		Text: "Collect a snapshot of the hosts that these systems run on, and add it as an input", Command: "headroom collect --help"}
	reconnectHost = &Action{ID: "reconnect-host", Step: StepCollect, Text: "Reconnect the host, and take a new snapshot"}
	CollectGuest  = &Action{ID: "collect-guest", Step: StepCollect,
		Text:    "Collect each guest's own report, and add the file as an input",
		Command: "headroom collect machines GUEST... -o guests.json"}
	IdentifyCPU = &Action{ID: "identify-cpu", Step: StepCollect,
		Text: "Add an input that shows the physical CPU's family, model and stepping: a snapshot, or the machine's own report"}
	CheckCPUAdvisory = &Action{ID: "check-cpu-advisory", Step: StepCollect,
		Text: "Update the operating system and audit again. If the system and headroom's catalogue still disagree, go by the CPU vendor's " +
			"advisory"}

	askCPUVendor = &Action{ID: "ask-cpu-vendor", Step: StepCollect, Vendor: true,
		Text: "headroom knows of no statement from the CPU's maker on whether this CPU has the flaw"}
	CheckMicrocode = &Action{ID: "check-microcode", Step: StepCollect, Vendor: true,
		Text: "headroom knows of no microcode that fixes the flaw on this CPU"}
	AskVendor = &Action{ID: "ask-vendor", Step: StepCollect, Vendor: true,
		Text: "The hypervisor or operating system does not report whether it is protected from the flaw, and headroom knows of no fix from " +
			"its vendor"}
	// SealedVM is for a VM that the platform makes and manages itself.
	SealedVM = &Action{ID: "agent-vm", Step: StepCollect, Vendor: true,
		Text: "The platform makes and manages these agent VMs itself, so only its vendor can change them or look inside"}
)
