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
