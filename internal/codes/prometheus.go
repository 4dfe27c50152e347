package codes

// Codes from collect prometheus.
const (
	// CollectorOff means that node_exporter runs without a collector that would describe a host's processor or vulnerabilities.
	CollectorOff = "collector-off"
	// HistoryPartial means that the server failed, or answered only in part, for some hours, which are a gap in the history.
	HistoryPartial = "history-partial"
	// HostsOnly means that the hosts are known from node_exporter alone, which shows neither VMs nor clusters.
	HostsOnly = "hosts-only"
	// ShortRetention means that the server's history of a host starts later than was asked for.
	ShortRetention = "short-retention"
)
