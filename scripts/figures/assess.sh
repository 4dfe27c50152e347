# assess on generated estates up to the largest, beside DuckDB's scan of the same Parquet file.

for hosts in 250 2500; do
  timed "lab -o, $hosts hosts" "$HEADROOM" lab --hosts $hosts --vms $((hosts * 18)) --days 30 -o "$scratch/estate.zip"
  for _ in 1 2 3; do
    timed "assess, $hosts hosts" "$HEADROOM" assess "$scratch/estate.zip" --json
  done
done
timed "assess --html, 2500 hosts" "$HEADROOM" assess "$scratch/estate.zip" --html "$scratch/report.html"
du -h "$scratch/estate.zip" "$scratch/report.html"
go test ./internal/assess -run '^$' -bench Snapshot/hosts=2500 -benchtime 5x | grep ^Benchmark

python3 - "$scratch" <<'PY'
import sys, time, zipfile
import duckdb

path = zipfile.ZipFile(sys.argv[1] + "/estate.zip").extract("samples.parquet", sys.argv[1])
for _ in range(3):
    start = time.perf_counter()
    rows = duckdb.execute("select count(*), sum(series), bit_xor(epoch_us(time)), sum(value) from read_parquet(?)", [path]).fetchone()[0]
    print(f"DuckDB {duckdb.__version__}, every column of {rows:,} rows: {time.perf_counter() - start:.2f} s")
PY
