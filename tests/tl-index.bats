#!/usr/bin/env bats

load helpers
load render

# trace FILE GPU GEMM_US IDLE_US [KERNEL]: a product of 512 x 1024 by 1024 x 4096, a gap, an addition.
trace() {
    mkdir -p -- "$(dirname -- "$1")"
    cat >"$1" <<END
{"deviceProperties": [{"id": 0, "name": "$2"}], "distributedInfo": {"rank": 3, "world_size": 8},
 "baseTimeNanoseconds": 1700000000000000000, "traceEvents": [
{"ph":"X","cat":"cpu_op","name":"aten::mm","pid":1,"tid":1,"ts":60000000,"dur":10,"args":{"Input Dims":[[512,1024],[1024,4096]],"Input type":["c10::BFloat16","c10::BFloat16"]}},
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":1,"tid":1,"ts":60000001,"dur":1,"args":{"correlation":1}},
{"ph":"X","cat":"kernel","name":"${5:-sm90_xmma_gemm}","pid":0,"tid":7,"ts":60000100,"dur":$3,"args":{"correlation":1,"stream":7}},
{"ph":"X","cat":"cpu_op","name":"aten::add","pid":1,"tid":1,"ts":60000020,"dur":10,"args":{"Input Dims":[[64],[64],[]],"Input type":["float","float","Scalar"]}},
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":1,"tid":1,"ts":60000021,"dur":1,"args":{"correlation":2}},
{"ph":"X","cat":"kernel","name":"add_kernel","pid":0,"tid":7,"ts":$((60000100 + $3 + $4)),"dur":10,"args":{"correlation":2,"stream":7}}
]}
END
}

three_traces() {
    trace runs/a/rank0.json "NVIDIA H100" 10 80
    trace runs/b/rank0.json "NVIDIA H100" 40 0
    trace runs/c.json "AMD Instinct MI300X" 20 10
    tl-index add runs >/dev/null
}

# ask TITLES WORD...: those columns of the answer, with paths from the test's folder.
ask() {
    local titles answer
    IFS=, read -ra titles <<<"$1"
    answer=$(tl-index "${@:2}") || return
    columns "$(sheet_names <<<"$answer")" "${titles[@]}" <<<"$answer" | sed "s|$(pwd -P)/||g"
}

# sql QUERY: the rows of its result.
sql() {
    tl-index sql "$1" | grep ^row | cut -f3- | tr '\t' '|'
}

@test "files of one name in two folders keep their own figures" {
    three_traces
    same "$(ask 'path,gpu,idle (%),top categories' list)" \
        'runs/a/rank0.json|NVIDIA H100|80.0|GEMM 50.0%, elementwise 50.0%
runs/b/rank0.json|NVIDIA H100|0.0|GEMM 80.0%, elementwise 20.0%
runs/c.json|AMD Instinct MI300X|25.0|GEMM 66.7%, elementwise 33.3%'
}

@test "the GPU, world size, capture time, category time and kernel stream are stored" {
    trace t.json "NVIDIA H100" 10 80
    tl-index add t.json
    same "$(sql 'SELECT name, format, gpu, rank, world_size, captured_at FROM traces')" \
        "t.json|kineto|NVIDIA H100|3|8|2023-11-14T22:14:20Z"
    same "$(sql "SELECT time_us, count FROM op_category_rows WHERE category = 'GEMM'")" "10.0|1"
    same "$(sql "SELECT parent_op, stream, work, is_tensile FROM kernel_summary WHERE name LIKE 'sm90%'")" "aten::mm|7|GEMM|0"
    same "$(sql "SELECT row_json ->> 'mean_duration_us' FROM unified_perf_rows LIMIT 1")" 10.0
}

@test "a second run does nothing, and a changed file replaces its rows" {
    three_traces
    echo '{' >runs/bad.json
    tl-index add runs
    cp trace_index.sqlite before
    run -0 ask status add runs runs/a
    same "${lines[*]}" "unchanged unchanged skipped unchanged"
    cmp trace_index.sqlite before
    trace runs/c.json "AMD Instinct MI300X" 200 10
    same "$(ask status add runs/c.json)" updated
    same "$(sql "SELECT count(*), sum(time_us) FROM op_rows WHERE name = 'aten::mm'")" "3|250.0"
    same "$(ask status add --force runs/a runs/b | paste -sd ' ')" "updated updated"
}

@test "bad files are reported and skipped, one at a time or in a batch" {
    trace runs/good.json H100 10 0
    echo '<html>' >runs/login.json
    : >runs/empty.json.gz
    for jobs in 1 2; do
        tl-index --db "$jobs.db" --jobs "$jobs" add runs >/dev/null 2>messages
        same "$(grep -c ': skipped: ' messages)" 2
        contains "$(cat messages)" "login.json: skipped: this is an HTML page"
        same "$(ask path --db "$jobs.db" list)" runs/good.json
        same "$(ask path --db "$jobs.db" list --failed | paste -sd ' ')" "runs/empty.json.gz runs/login.json"
    done
    run -1 tl-index add runs/login.json
    run -1 tl-index add missing
    contains "$output" "missing: cannot read"
}

@test "the scan passes over captures, logs, links and the index itself" {
    trace a/trace_without_suffix H100 10 0
    trace a/capture_traces/x.json H100 10 0
    trace .git/x.json H100 10 0
    echo text | tee a/profile.log >notes
    ln -s .. a/loop
    same "$(ask path add .)" a/trace_without_suffix
}

@test "names with blanks, quotes, a dash or a command survive, and no temporary file stays" {
    mkdir scratch
    # shellcheck disable=SC2016
    odd=("-a b.json" "it's \"q\".json" '$(touch x){}.json')
    for name in "${odd[@]}"; do trace "./$name" H100 10 0; done
    TMPDIR=$PWD/scratch tl-index --db "my 'index'.db" --jobs 2 add -- "${odd[@]}"
    same "$(ask path --db "my 'index'.db" list | wc -l)" 3
    [[ ! -e x ]]
    rmdir scratch
}

@test "workbooks, folders of CSV and saved streams are indexed like traces" {
    trace t.json "NVIDIA H100" 10 80
    mkdir saved
    tl-perf t.json | tee saved/t.tl | tl-xlsx --pass -o saved/t.xlsx | tl-csv --source -d saved/csv
    tl-index add saved
    same "$(ask 'path,gpu,idle (%)' list)" 'saved/csv|NVIDIA H100|80.0
saved/t.tl|NVIDIA H100|80.0
saved/t.xlsx|NVIDIA H100|80.0'
    same "$(ask name search --kind op xmma | paste -sd ' ')" "aten::mm aten::mm aten::mm"
}

@test "search takes its terms literally, in any case, and all must be in one row" {
    trace t.json H100 10 0 "a'b\\\"c_100%"
    trace u.json H100 20 0
    tl-index add .
    same "$(ask 'path,kind,name,time ms' search aten::mm)" "u.json|op|aten::mm|0.02
t.json|op|aten::mm|0.01
u.json|kernel|sm90_xmma_gemm|0.02
t.json|kernel|a'b\"c_100%|0.01"
    same "$(ask name search "a'b\"c")" "a'b\"c_100%"
    same "$(ask name search XMM sm9)" sm90_xmma_gemm
    same "$(ask name search '%')" "a'b\"c_100%"
    same "$(ask name search xmma add_kernel)" ""
    same "$(ask name search --kind category gemm | paste -sd ' ')" "GEMM GEMM"
}

@test "list chooses and orders by GPU, idle share and category" {
    three_traces
    same "$(ask path list --gpu mi300)" runs/c.json
    same "$(ask path list --min-idle 20 | paste -sd ' ')" "runs/a/rank0.json runs/c.json"
    same "$(ask path list --max-idle 20)" runs/b/rank0.json
    same "$(ask 'path,category (%)' list --category gemm --min-share 60 --top 1)" "runs/b/rank0.json|80.0"
    same "$(ask path list --sort time | paste -sd ' ')" "runs/a/rank0.json runs/b/rank0.json runs/c.json"
    run -2 tl-index list --min-share 5
}

@test "best gives the highest rate for a shape on each GPU" {
    three_traces
    # 2 * 512 * 1024 * 4096 FLOPs in 10 and in 20 microseconds.
    want=$'429.497|NVIDIA H100|runs/a/rank0.json|2\n214.748|AMD Instinct MI300X|runs/c.json|1'
    for shape in 512x1024 '[[512, 1024], [1024, 4096]]' 512x4096x1024 N=4096 aten::mm; do
        same "$(ask 'TFLOPS/s,gpu,path,times seen' best "$shape" | awk -F'|' -v OFS='|' '{ $1 += 0 } 1')" "$want"
    done
    same "$(ask path best --gpu MI300 bfloat16 m=512)" runs/c.json
    for shape in 512x102 12x1024 N=409 1024x512; do
        same "$(ask path best "$shape")" ""
    done
}

@test "duplicates and prune" {
    three_traces
    cp runs/c.json runs/d.json
    tl-index add runs
    same "$(ask 'path,same as' duplicates)" "runs/d.json|runs/c.json"
    rm runs/c.json
    same "$(ask path prune)" runs/c.json
    same "$(sql 'SELECT count(*), count(DISTINCT trace_id) FROM op_rows')" "6|3"
}

@test "sql only reads" {
    three_traces
    cp trace_index.sqlite before
    for statement in 'DELETE FROM traces' 'SELECT 1; DROP TABLE traces' "VACUUM INTO 'copy'" \
        "ATTACH 'copy' AS other" 'PRAGMA user_version = 9' 'CREATE TEMP TABLE t (x)' 'SELEC' ''; do
        run -1 tl-index sql "$statement"
    done
    cmp trace_index.sqlite before
    [[ ! -e copy ]]
    same "$(tl-index sql 'SELECT 1 AS a, 2 AS a; -- twice' | tl-csv)" $'a,a.1\n1,2'
}

@test "two writers at once lose nothing" {
    for n in {1..6}; do trace "a/$n.json" H100 "$n" 0 && trace "b/$n.json" H100 "$n" 0; done
    tl-index --jobs 1 add a b >/dev/null &
    tl-index --jobs 2 add b a >/dev/null
    wait $!
    same "$(sql "SELECT count(*), sum(time_us) FROM op_rows WHERE name = 'aten::mm'")" "12|42.0"
}

@test "a writer that dies in its transaction loses nothing, and the next run finishes the work" {
    three_traces
    { printf '#sheet\tops_summary\tname\ttotal_direct_kernel_time_ms\n' &&
        printf 'row\tops_summary\top%d\t1\n' {1..20000}; } >big.tl
    # The limit on a file's size ends it by a signal, with the index half written.
    run bash -c 'ulimit -c 0 -f 200; exec tl-index add big.tl'
    ((status > 128))
    [[ -e trace_index.sqlite-journal ]]
    same "$(sql 'SELECT count(*) FROM traces') $(sql 'SELECT count(*) FROM op_rows')" "3 6"
    run -1 within_kilobytes 200 tl-index add big.tl
    contains "$output" "check that the disk has space"
    same "$(ask status add big.tl)" added
}

@test "a missing index, another database and another version of the schema are refused" {
    run -1 tl-index list
    contains "$output" "tl-index add FOLDER"
    [[ ! -e trace_index.sqlite ]]
    three_traces
    sqlite3 other.db 'CREATE TABLE mine (x)'
    run -1 tl-index --db other.db add runs
    contains "$output" "not an index"
    sqlite3 trace_index.sqlite 'PRAGMA user_version = 99'
    run -1 tl-index add runs
    contains "$output" "schema version 99"
}

@test "an index of version 1 is read as it is, and upgraded by a writer" {
    needs_corpus
    gzip -dc "$CORPUS/released/v1/index.sqlite.gz" >trace_index.sqlite
    before=$(tl-index list | grep -c ^row)
    same "$(sqlite3 trace_index.sqlite 'PRAGMA user_version')" 1
    tl-index add "$SAMPLE" &>/dev/null
    same "$(tl-index list | grep -c ^row)" $((before + 1))
    same "$(sqlite3 trace_index.sqlite 'PRAGMA user_version; SELECT count(*) FROM kernel_summary WHERE work IS NULL' | xargs)" '2 0'
}

@test "the corpus is indexed, and its bad files are skipped" {
    needs_corpus
    tl-index add "$TRACES" "$CORPUS/awkward" >/dev/null 2>messages
    contains "$(cat messages)" "zero-bytes.json: skipped"
    same "$(ask status add "$TRACES" "$CORPUS/awkward" | sort -u | paste -sd ' ')" "skipped unchanged"
    contains "$(ask path,kind,count search aten::addmm)" "mi300-owlv2.json.gz|op|1125"
    near "$(sql "SELECT time_us FROM op_category_rows JOIN traces ON id = trace_id
        WHERE name = 'h100-bert.json.gz' AND category = 'GEMM'")" 198 0.5
}
