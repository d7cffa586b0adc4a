#!/usr/bin/env bash
# seed.sh BIN CORPUS: gives each fuzz target small, sound inputs of its own kind to start from.
set -euo pipefail
PATH=$(realpath "$1"):$PATH
tests=$(realpath "$(dirname "$0")/..")
data=$tests/data
rm -rf "$2/seeds"
mkdir -p "$2/seeds"
cd "$2/seeds"

# give TARGET FILE...
give() {
    [[ -f $tests/fuzz/$1.c ]]
    mkdir -p "../$1"
    cp "${@:2}" "../$1"
}

gzip -dc "$data/transformer.json.gz" >sample
{ head -n 120 sample && tail -n 26 sample; } >kineto.json
sed -n '7,9p' sample | tr -d '\n' | sed 's/^ *//' >event.json
sed 's/"aten::t"/"a "b" \\c"/; s/"dur": 1/"dur": -1/; s/"Bytes": /&nan,/; s/"X"/"B"/' kineto.json >damaged.json
gzip -c kineto.json >kineto.json.gz
iconv -t UTF-16 kineto.json >kineto.utf16
sed -n '7,120p' sample >events.json
give templates events.json
give scanner kineto.json event.json damaged.json

cp "$data"/rocprof/*.{csv,json} .
sqlite3 -cmd 'PRAGMA page_size = 512' rocpd.db <"$data/rocprof/run_results.sql"
sqlite3 -cmd 'PRAGMA page_size = 512' nsight.db <"$data/nsight.sql"
protoc-c --encode=Trace --proto_path="$data" perfetto.proto <"$data/rocprof/run_results.pftrace.txt" >run.pftrace
cat >run.pftrace.json <<'END'
{"traceEvents":[
{"ph":"M","pid":1,"tid":2,"name":"thread_name","args":{"name":"main"}},
{"ph":"B","cat":"hip_api","name":"hipLaunchKernel","pid":1,"tid":2,"ts":1,"args":{"corr_id":1}},
{"ph":"E","pid":1,"tid":2,"ts":2},
{"ph":"X","cat":"kernel_dispatch","name":"k.kd","pid":1,"tid":"q","ts":3,"dur":1,"args":{"corr_id":1,
"agent":"Agent 2","begin_ns":3000,"end_ns":4000,"grid_size":"512 (x=256, y=2, z=1)","workgroup_size":64,"a":[1]}},
{"ph":"b","cat":"memory_copy","name":"HOST_TO_DEVICE","pid":1,"id":7,"ts":5,"args":{"dst_agent":"2","copy_bytes":1e3}},
{"ph":"e","pid":1,"id":7,"ts":6}]}
END
sqlite3 -cmd 'PRAGMA page_size = 512' run.rpd <"$data/rocprof/run.rpd.sql"
protoc-c --encode=Trace --proto_path="$data" perfetto.proto <"$data/torch.pftrace.txt" >torch.pftrace
give rpd run.rpd
give kineto_pftrace torch.pftrace
give rocprof_csv run_*.csv
give rocprof_json run_results.json
give rocpd rocpd.db
give nsight nsight.db
give pftrace run.pftrace
give pftrace_json run.pftrace.json

awk -f "$tests/xplane/sketch.awk" "$tests/xplane/seed.txt" |
    protoc-c --encode=Space --proto_path="$tests/xplane" xspace.proto >host.xplane.pb
cp "$tests/xplane/host.trace.json" .
awk -f "$tests/xplane/sketch.awk" "$tests/xplane/tpu.txt" |
    protoc-c --encode=Space --proto_path="$tests/xplane" xspace.proto >tpu.xplane.pb
give xplane host.xplane.pb tpu.xplane.pb
give jaxjson host.trace.json

tl-parse --frames sample | awk -F'\t' '/^#/ || $3 < 60 || ($3 > 590 && $3 < 640)' >events.tl
tl-tree events.tl >tree.tl
tl-parse host.xplane.pb host.xplane.pb >jax.tl
tl-parse run_results.json >rocprof.tl
tl-perf --sheet gpu_timeline --sheet ops_summary sample >sheets.tl
give stream ./*.tl

tl-xlsx -o report.xlsx sheets.tl
tl-csv --sheet ops_summary sheets.tl >report.csv
printf 'sep=;\r\ntitle\r\ntype;time ms;flag\r\n"a;b";1.234,5;WAHR\r\nc;n/a;FALSCH\r\n' >locale.csv
cat >worksheet.xml <<'END'
<x><si><t>time ms</t><rPh><t>x</t></rPh></si>
<row r="1"><c r="A1" t="s"><v>0</v></c><c t="inlineStr"><is><t>a_x0041_</t></is></c></row>
<row><c><v>1.5</v></c><c t="b"><v>1</v></c><c r="AB2" t="e"><v>#N/A</v></c></row></x>
END
give report_csv report.csv locale.csv
give report_workbook report.xlsx worksheet.xml

rm sample
give parse ./*

{ gzip -c event.json && gzip -c event.json; } >members.gz
zstd -q --no-check -o event.zst event.json
printf '\xfe\xff\x00a\xd8\x3d\xde\x00\xdc\x00' >big_endian.utf16
zstd -qc big_endian.utf16 | gzip >layers.gz
echo '{"name": "a", "basis": "b", "mem_bw_gbps": 5300, "num_cus": 304, "freq_mhz": 2100,
"max_achievable_tflops": {"matrix_bf16": 708, "vector_fp32": 8.1e1}}' >arch.json
printf '{"ph":"s","id":1,"pid":2,"ts":3,"args":{"correlation":4,"External id":5}}' >element.json
split -l 1 --additional-suffix=.label <<'END'
execute_9_context_2(sq3sk4sqsq5sqsk6)_generation_7(sq8sk9sqsq10sqsk11)
execute_context_2(6144)_generation_3(3)
execute_diffusion_4_1024x768
step[MIXED bs=2 c=1 g=1 c_sq=5 c_sk=8 c_sqsq=25 c_sqsk=40 g_sqsk=12 g_sq=1 g_sk=12 g_sqsq=1]
prefill[bs=2 tok=900 ctx=[500, 400]...+3 sqsq=41 sqsk=42 sk=43]
decode[bs=117/128 tok=117 d=117]
capture_8_FULL
END
truncate -s -1 ./*.label
sed "p; s/1/22/g" element.json >elements.json
give small members.gz elements.json event.zst big_endian.utf16 layers.gz arch.json element.json ./*.label

# The tags of each kind of op that has shapes, for every model.
awk -F'\t' '$1 == "op" && /dims=\[\[[0-9]/ && !seen[$9]++' events.tl | cut -f10- >tags
for model in {0..255}; do
    printf '%b%s' "\\0$(printf %o "$model")" "$(sed -n "$((model % $(wc -l <tags) + 1))p" tags)" >"$model.op"
done
give models ./*.op

printf '\0\1\1\5\0\1\1\2\4\0\0\6\1\1\0\1\7\1\1\0\2\3\1\1\0' >kernels
give collectives kernels
