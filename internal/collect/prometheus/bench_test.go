package prometheus_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"headroom/internal/collect"
	"headroom/internal/estate"
	"headroom/internal/result"
	"headroom/internal/testenv"
	"headroom/internal/testenv/metrics"
)

const benchHosts, benchDays = 500, 30

func benchName(host int) string { return fmt.Sprintf("host-%03d", host) }

// generated writes a month of a host's load, at an interval.
func generated(host int, everySec int64, write func(atSec int64, load float64)) {
	noise, end := rand.New(rand.NewPCG(1, uint64(host))), time.Now().Unix()
	for at := end - benchDays*86400; at <= end; at += everySec {
		write(at, 0.4+0.2*math.Sin(float64(at)/86400*2*math.Pi)+0.1*noise.Float64())
	}
}

// threeCounters is the most that headroom ever takes from a server for a host.
func threeCounters(write func(string, int64, float64)) {
	for _, counter := range []string{"usage", "utilization", "coreUtilization"} {
		for host := range benchHosts {
			series := fmt.Sprintf(`vsphere_host_cpu_%s_average{esxhostname=%q,cpu="instance-total"}`, counter, benchName(host))
			generated(host, 300, func(at int64, load float64) { write(series, at, math.Round(1e4*load)/100) })
		}
	}
}

// twoThreads is the least that node_exporter can hold for a host. The server's work grows with every
// thread and every scrape.
func twoThreads(write func(string, int64, float64)) {
	const everySec = 120
	for host := range benchHosts {
		for i := range 4 {
			cpu, mode, total := i/2, []string{"idle", "user"}[i%2], 0.0
			series := fmt.Sprintf(`node_cpu_seconds_total{instance=%q,cpu="%d",mode=%q}`, benchName(host), cpu, mode)
			generated(host, everySec, func(at int64, load float64) {
				if mode == "idle" {
					load = 1 - load
				}
				total += everySec * load
				write(series, at, math.Round(100*total)/100)
			})
		}
	}
}

// BenchmarkCollect runs the binary that HEADROOM names against each server, and reports its own
// processor time and memory apart from the server's. scripts/figures/prometheus.sh runs it.
func BenchmarkCollect(b *testing.B) {
	if os.Getenv("HEADROOM") == "" {
		testenv.Missing(b, "HEADROOM, the path of a built binary")
	}
	e, folder := &estate.Estate{Sources: []estate.Source{{ID: "vc", Kind: estate.FromVCenter, Name: "vc", Generated: true}}}, b.TempDir()
	for host := range benchHosts {
		e.Hosts = append(e.Hosts, estate.Host{ID: benchName(host), Name: benchName(host), SourceID: "vc", Platform: estate.VSphere})
	}
	inventory := filepath.Join(folder, "inventory.zip")
	if _, err := collect.Save(inventory, e, func(collect.Add) (result.Notes, error) { return nil, nil }); err != nil {
		b.Fatal(err)
	}
	for name, start := range map[string]func(*testing.B) string{
		"telegraf/prometheus":      func(b *testing.B) string { return metrics.Prometheus(b, threeCounters, "") },
		"telegraf/victoriametrics": func(b *testing.B) string { return metrics.VictoriaMetrics(b, threeCounters) },
		"node/prometheus":          func(b *testing.B) string { return metrics.Prometheus(b, twoThreads, "") },
		"node/victoriametrics":     func(b *testing.B) string { return metrics.VictoriaMetrics(b, twoThreads) },
	} {
		b.Run(name, func(b *testing.B) {
			url := start(b)
			loading := metrics.CPUSeconds(b, url)
			for b.Loop() {
				said, err := exec.Command(testenv.Program(b, "time"), "-f", "%e s elapsed, %U s user, %S s system, %M KiB", os.Getenv("HEADROOM"),
					"collect", "prometheus", url, inventory, "-o", filepath.Join(folder, "estate.zip")).CombinedOutput()
				if b.Logf("%s", said); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(metrics.CPUSeconds(b, url)-loading, "server-cpu-s")
		})
	}
}
