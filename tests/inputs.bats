#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.
# Inputs as users have them: with secrets in their metadata, packed, saved by other programs, or
# named misleadingly.

load helpers
load kineto

secret_trace() {
    cat <<END
{"schemaVersion": 1, "API_KEY": "SECRET", "env": {"TOKEN": "SECRET"}, "with_stack": {"a": "SECRET"},
 "deviceProperties": [{"id": 0, "name": "H100", "serial": "SECRET"}, "SECRET"],
 "distributedInfo": {"rank": 3, "world_size": 4, "init_method": "tcp://SECRET",
                     "pg_config": [{"pg_name": "0", "ranks": [0, 3], "store": "SECRET"}]},
 "traceEvents": [
{"ph": "M", "name": "environment", "pid": 1, "args": {"name": "SECRET"}},
{"ph": "M", "name": "process_name", "pid": 1, "note": "SECRET", "args": {"name": "/home/SECRET/python a.py --key SECRET"}},
{"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "main", "cwd": "SECRET"}},
{"metadata": {"TOKEN": "SECRET"}},
$({ event user_annotation 'ProfilerStep#1' 0 99 && launch 1 1 gemm 10 5; } | paste -sd,)
], "traceName": "/home/SECRET/t.json"}
END
}

@test "only the harmless part of a trace's metadata reaches a stream, a piece or a fused trace" {
    secret_trace >t.json
    tl-parse --raw t.json >raw.tl
    tl-fuse -o fused.json t.json
    tl-split --profiler-steps --each -d pieces t.json
    gzip -dc pieces/*.gz >piece.json
    same "$(grep -l gemm raw.tl fused.json piece.json | wc -l)" 3
    run -1 grep SECRET raw.tl fused.json piece.json
    same "$(grep -E '^#(device|group|process|thread)|schemaV|world' raw.tl)" "$(tabs <<'END'
#meta|3|schemaVersion=1
#device|3|id=0|name="H100"
#meta|3|world_size=4|distributedInfo={"rank":3,"world_size":4,"pg_config":[{"pg_name":"0","ranks":[0,3]}]}
#group|3|pg_name="0"|ranks=[0,3]
#process|3|pid=1|name="python"
#thread|3|pid=1|tid=1|name="main"
END
    )"
}

@test "--all-metadata keeps the rest" {
    secret_trace >t.json
    tl-parse --raw --all-metadata t.json >raw.tl
    contains "$(<raw.tl)" 'env={"TOKEN":"SECRET"}'
    contains "$(<raw.tl)" '"cwd":"SECRET"'
}

@test "a command line is cut to its program" {
    needs_corpus
    cp "$TRACES/rocprof/synthetic-rocm7/run_results.db" run.db
    chmod u+w run.db
    table=$(sqlite3 run.db "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'rocpd_info_process*'")
    sqlite3 run.db "UPDATE $table SET command = '/home/SECRET/python a.py --key SECRET'"
    same "$(tl-parse run.db | grep "^#process.*908")" $'#process\t0\tpid=908\tname="python"'
    contains "$(tl-parse --all-metadata run.db | grep ^#process)" '--key SECRET'
}

@test "a path gives the rank of a process, not that of a matrix" {
    local path rank
    while read -r path rank; do
        mkdir -p "$(dirname "$path")"
        small_trace >"$path"
        same "$path $(tl-parse "$path" | sed -n 1p | cut -f3)" "$path $rank"
    done <<'END'
lora_rank16/t.json 0
sweep-rank-8/t.json 0
rank16_alpha32/t.json 0
LoRA-rank-16.json 0
lora_rank16/rank3.json 3
rank2_lora_rank16.json 2
lora16_rank4.json 4
rank5/lora_rank16/t.json 5
node1_rank9/t.json 9
rank/7/t.json 7
END
}

@test "Nsight's row for a call's backtrace is no second call" {
    sqlite3 t.sqlite "
        CREATE TABLE StringIds (id, value);
        INSERT INTO StringIds VALUES (1, 'cudaMemcpy_v3020'), (2, 'cudaMemcpy');
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, correlationId, nameId);
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (2000, 5000, 0, 7, 1, 1), (1900, 5100, 67, 7, 1, 2)"
    same "$(tl-parse t.sqlite | grep ^api | cut -f7-9)" $'2.000\t3.000\tcudaMemcpy'
}

@test "every trace of a zip archive is read, by name or through a pipe" {
    small_trace >rank4.json
    small_trace | gzip >rank5.json.gz
    echo '{"layers": 2}' >config.json
    zip -q one.zip config.json rank4.json
    zip -q two.zip rank4.json config.json rank5.json.gz
    same "$(busy one.zip) $(gzip <one.zip | busy)" '0.042 0.042'
    same "$(tl-parse two.zip | grep ^kernel | cut -f2 | xargs)" '4 4 5 5'
    zip -q0 stored.zip rank4.json
    LC_ALL=C sed -i 's/"dur": 30/"dur": 90/' stored.zip
    run -1 tl-parse stored.zip
    contains "$output" 'the archive is damaged'
}

@test "rocprofv3's CSV reads the same with bare returns and a header in capitals" {
    mkdir run
    for file in "$DATA"/rocprof/*.csv; do
        sed '1s/.*/\U&/' "$file" | tr '\n' '\r' >"run/${file##*/}"
    done
    tl-parse --strict run | grep -v ^#meta >saved.tl
    tl-parse "$DATA/rocprof" | grep -v ^#meta | cmp - saved.tl
}

@test "two runs of rocprofv3 in one folder are refused, but not two processes of one run" {
    kernel() { printf 'Kernel_Name,Start_Timestamp,End_Timestamp\nk,%s000000,%s000000\n' "$2" "$3" >"out/host/$1_kernel_trace.csv"; }
    mkdir -p out/host
    kernel 300 1000 9000
    kernel 100 2000 2001
    kernel 200 9500 9600
    same "$(busy out)" 8100.0
    kernel 50 14600 14700
    run -1 tl-perf out
    contains "$output" 'out/host/50_* begins 5.0 s after out/host/200_* ends'
}

@test "a misspelt key of an arch file is named, at any level" {
    model() { echo "$1" >arch.json && tl-model aten::mm --dims 2x2,2x2 --gpu arch.json; }
    run -1 model '{"mem_bw_GBps": 1}'
    contains "$output" 'mem_bw_GBps is unknown; did you mean mem_bw_gbps?'
    run -1 model '{"max_achievable_tflops": {"matirx_bf16": 1}}'
    contains "$output" 'matirx_bf16 is unknown; did you mean matrix_bf16?'
    run -0 --separate-stderr model '{"vendor": "AMD", "memory_gb": 192, "max_achievable_tflops": {"bf16": 1}}'
    same "$(grep -o 'key .* is unknown' <<<"$stderr")" $'key vendor is unknown\nkey bf16 is unknown'
}

@test "a saved report reads the same with bare returns and headers in any case" {
    small_trace >t.json
    tl-report -q -o whole t.json
    mkdir saved edited
    cp whole/{gpu_timeline,ops_summary,ops_summary_by_category,ops_unique_args,unified_perf_summary}.csv saved
    tl-parse saved | rows >saved.tl
    for edit in '\U&' '\L&' '\u&'; do
        for file in saved/*; do
            LC_ALL=C.UTF-8 sed "1s/[^,]*/$edit/g" "$file" | tr '\n' '\r' >"edited/${file#*/}"
        done
        tl-parse edited | rows | diff saved.tl -
    done
}

@test "a saved CSV folder reads back with its source's warnings and steps" {
    facts() { grep -E '^#warning|^#meta.*steps=' | tr '\t' '\n' | grep -E '^(code|cause|count|unit|time|detail|remedy|steps)=' | sed 's,[.]0*$,,' | sort; }
    { event user_annotation 'ProfilerStep#1' 0 10 && launch 1 1 a 10 5 && event kernel stray 20 3 &&
        op last 30 1; } | trace | head -c -20 >cut.json
    tl-perf -o sheets.tl cut.json
    tl-csv -d saved sheets.tl
    facts <sheets.tl >wanted
    same "$(grep -E '^(code|steps)=' wanted | xargs)" 'code=truncated code=unlinked steps=1'
    tl-parse saved | facts | diff wanted -
}

@test "damage to one event of Perfetto's or JAX's JSON costs no other" {
    slice() { echo "{\"ph\": \"X\", \"cat\": \"hip_api\", \"pid\": 1, \"tid\": 1, \"ts\": $2, \"dur\": 1, \"name\": \"$1\"}"; }
    local damage file
    for damage in 's/lost.*/lo/' 's/.*lost.*/]}/' 's/"dur": 1, "name": "lost"/"dur": 1]/'; do
        { echo '{"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "/host:CPU"}}'
            slice first 1 && slice lost 3 && slice last 5; } | trace | sed "$damage" >perfetto.json
        sed '1s/{/{"metadata": {"highres-ticks": true}, /; s/hip_api/x/' perfetto.json >jax.json
        for file in perfetto.json jax.json; do
            run -0 --separate-stderr tl-parse "$file"
            same "$(grep -v '^#' <<<"$output" | cut -f9 | xargs)" 'first last'
            contains "$stderr" 'unreadable text was left out (1 place'
            [[ $output != *format=kineto* ]]
        done
    done
}

@test "nor does damage to one record of rocprofv3's JSON" {
    jq -c . "$DATA/rocprof/run_results.json" >whole.json
    names() { tl-parse "$1" 2>errors | grep -v '^#' | cut -f9; }
    sed -E 's/("kernel_dispatch":\[)\{"/\1{]"/' whole.json >garbled.json
    same "$(diff <(names whole.json) <(names garbled.json) | grep -c '^[<>]')" 1
    sed -E 's/("kernel_dispatch":\[)/\1]}/' whole.json >stray.json
    same "$(names stray.json)" "$(tl-parse whole.json | grep -v '^#' | cut -f9)"
    contains "$(<errors)" 'unreadable text was left out (1 place'
}

@test "no event is made of a damaged one's remains" {
    local rest='"dur": 5, "name": "k", "ph": "X", "pid": 1, "tid": 1, "ts": 10}' damaged
    for damaged in "{\"args\": {\"a\": \"bernel\", $rest" "{\"cat\": \"kernel\", ${rest/10/1x0}" \
        "{\"cat\": \"kernel\", ${rest/1,/x1,}"; do
        { echo "$damaged" && op sound 0 1; } | trace >t.json
        run -0 --separate-stderr tl-parse t.json
        same "$(grep -v '^#' <<<"$output" | cut -f9)" sound
        contains "$stderr" 'unreadable text was left out (1 place'
    done
}

@test "titles may be typed as words, and separators padded" {
    sed '1s/_/ /g' "$DATA/rocprof/run_kernel_trace.csv" >words.csv
    tl-parse words.csv | grep ^kernel | cmp - <(tl-parse "$DATA/rocprof/run_kernel_trace.csv" | grep ^kernel)
    printf '%s\n' 'Count, Name, Total direct kernel time ms' '2, "a, b", 1.5' >typed.csv
    same "$(tl-parse typed.csv | columns ops_summary name total_direct_kernel_time_ms)" 'a, b|1.5'
}

@test "a file of calls that is left from an earlier run is refused" {
    mkdir out
    printf 'Kernel_Name,Start_Timestamp,End_Timestamp\nk,9000000000,9000000001\n' >out/a_kernel_trace.csv
    printf 'Function,Start_Timestamp,End_Timestamp\nhipLaunchKernel,5,6\n' >out/a_hip_api_trace.csv
    run -1 tl-parse out
    contains "$output" 'the HIP calls and the GPU work of out/a_* are of different times'
}

@test "a time with a leading zero or a bare point is the number that it seems" {
    { op a 0100 5 && op b 200. 5; } | trace | tl-parse | awk -F'\t' '$1 == "op" { print $7 }' >starts
    same "$(<starts)" $'100.000\n200.000'
}

@test "an empty trace is called that by every program, and an empty pipe is never silent" {
    : >t.json
    for command in tl-parse tl-perf tl-report 'TraceLens_generate_perf_report_pytorch --profile_json_path'; do
        # shellcheck disable=SC2086
        run -1 $command t.json
        contains "$output" 't.json: the file is empty; check that the profiler finished writing it'
    done
    run -1 TraceLens_generate_perf_report_jax --profile_path - --output_xlsx_path r.xlsx </dev/null
    contains "$output" 'standard input: the input is empty'
}
