# shellcheck shell=bash
# collect prometheus for 500 hosts and 30 days, against a real Prometheus and a real VictoriaMetrics.
# Loading their history takes a few minutes, and several GB of disk.

go test ./internal/collect/prometheus -run '^$' -bench Collect -benchtime 1x -v -timeout 1h | grep -E '^Benchmark|elapsed|5 min'
