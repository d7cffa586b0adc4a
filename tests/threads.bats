#!/usr/bin/env bats

load helpers
load kineto

@test "the output is the same bytes for any number of threads" {
    "$ROOT/scripts/sample/transformer.py" --steps 12 | sed 's/nn.Module: MLP/19" MLP/' >t.json
    gzip -k t.json
    for file in t.json t.json.gz; do
        tl-parse --frames --threads 1 "$file" >one.tl
        for threads in 2 16; do
            tl-parse --frames --threads "$threads" "$file" | cmp - one.tl
        done
    done
}

# A database whose table of ranges fills many batches.
export_many_ranges() {
    sqlite3 t.sqlite <"$DATA/nsight.sql"
    sqlite3 t.sqlite "DELETE FROM NVTX_EVENTS;
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40000)
        INSERT INTO NVTX_EVENTS SELECT i * 1000, i * 1000 + 1, 59, 'range ' || i, NULL, 9 FROM n"
}

@test "a large table gives every row in order, for any number of threads" {
    export_many_ranges
    for threads in 1 2; do
        tl-parse --only range --threads "$threads" t.sqlite | grep '^range' | cut -f9 | cmp - <(seq -f 'range %g' 40000)
    done
}

@test "damage late in a large table is reported at the same row, for any number of threads" {
    export_many_ranges
    printf '\xff' | dd of=t.sqlite bs=1 seek=$(($(wc -c <t.sqlite) - 20 * 4096)) conv=notrunc status=none
    run -0 tl-parse --threads 1 -o one.tl t.sqlite
    contains "$output" 'NVTX_EVENTS after row 3'
    same "$(tl-parse --threads 2 -o two.tl t.sqlite 2>&1)" "$output"
    cmp one.tl two.tl
}

@test "gzip output of many batches is whole, and the same bytes each time" {
    "$ROOT/scripts/sample/transformer.py" --steps 24 >t.json
    tl-parse --raw -o plain.tl t.json
    (($(wc -c <plain.tl) > 3 << 20))
    tl-parse --raw -o one.tl.gz t.json
    gzip -dc one.tl.gz | cmp - plain.tl
    tl-parse --raw -o two.tl.gz t.json
    cmp one.tl.gz two.tl.gz
}

@test "a failure does not wait for input that never comes" {
    mkfifo input
    exec 5<>input
    { printf '[{"x": ' && printf '%200000s' '' | tr ' ' '['; } >input 2>/dev/null 3>&- 5>&- &
    run -1 timeout 20 tl-parse --threads 2 input
    kill $! 2>/dev/null || true
    contains "$output" 'deeper than the limit'
}

@test "a raw trace on standard input is fed to the stages that it needs" {
    same "$(gzip -dc "$SAMPLE" | tl-csv --sheet gpu_timeline)" "$(tl-perf "$SAMPLE" | tl-csv --sheet gpu_timeline)"
}

@test "tl-advise, tl-path and tl-whatif give the same on one CPU" {
    "$ROOT/scripts/sample/transformer.py" --steps 55 >t.json
    (($(tl-parse --frames t.json | wc -l) > 1 << 15))
    local cpu
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    for command in tl-advise tl-path 'tl-whatif --scale host:*forward=0.5'; do
        read -ra words <<<"$command"
        "${words[@]}" t.json >two
        taskset -c "$cpu" "${words[@]}" t.json | cmp - two
    done
}

@test "a layout that adds collectives to its ops changes no finding that is worked out beside it" {
    "$ROOT/scripts/sample/transformer.py" --steps 12 >t.json
    layouts=(--layout inference --enable-coll-analysis --layout findings)
    tl-perf "${layouts[@]}" t.json >two.tl
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    taskset -c "$cpu" tl-perf "${layouts[@]}" t.json | cmp - two.tl
    grep -q $'^row\tunified_perf_summary\t.*nccl' two.tl
    same "$(grep $'^row\tfindings' two.tl)" "$(tl-perf --layout findings t.json | grep $'^row\tfindings')"
}
