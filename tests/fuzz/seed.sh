#!/usr/bin/env bash
# seed.sh BIN CORPUS: gives each fuzz target the same small inputs of every format to start from.
set -euo pipefail
PATH=$(realpath "$1"):$PATH
tests=$(realpath "$(dirname "$0")/..")
data=$tests/data
mkdir -p "$2/seeds"
cd "$2/seeds"

gzip -dc "$data/transformer.json.gz" >sample
{ head -n 120 sample && tail -n 26 sample; } >kineto.json
sed -n '7,9p' sample | tr -d '\n' | sed 's/^ *//' >event.json
sed 's/"aten::t"/"a "b" \\c"/; s/"dur": 1/"dur": -1/; s/"Bytes": /&nan,/; s/"X"/"B"/' kineto.json >damaged.json
gzip -c kineto.json >kineto.json.gz
iconv -t UTF-16 kineto.json >kineto.utf16
tl-parse --frames sample | awk -F'\t' '/^#/ || $3 < 60 || ($3 > 590 && $3 < 640)' >events.tl
tl-tree events.tl >tree.tl
tl-perf --sheet gpu_timeline --sheet ops_summary sample >sheets.tl
tl-xlsx -o report.xlsx sheets.tl
tl-csv --sheet ops_summary sheets.tl >report.csv
rm -f sample ./*.db
cp "$data"/rocprof/*.{csv,json} .
sqlite3 -cmd 'PRAGMA page_size = 512' rocpd.db <"$data/rocprof/run_results.sql"
sqlite3 -cmd 'PRAGMA page_size = 512' nsight.db <"$data/nsight.sql"
protoc-c --encode=Trace --proto_path="$data" perfetto.proto <"$data/rocprof/run_results.pftrace.txt" >run.pftrace
awk -f "$tests/xplane/sketch.awk" "$tests/xplane/seed.txt" |
    protoc-c --encode=Space --proto_path="$tests/xplane" xspace.proto >host.xplane.pb
cp "$tests/xplane/host.trace.json" .

for target in "$tests"/fuzz/*.c; do
    folder=../$(basename "$target" .c)
    mkdir -p "$folder"
    cp ./* "$folder"
done
