#!/usr/bin/env bats
# A program that is handed a raw trace runs the earlier stages in its own process. It must give the
# same bytes as the pipeline of separate programs.

load helpers
load kineto

# agree TRACE OPTIONS_OF_PARSE COMMAND...
agree() {
    local trace=$1 options=$2
    shift 2
    "$@" "$trace" >direct 2>/dev/null
    # shellcheck disable=SC2086 # They are several words.
    tl-parse $options "$trace" 2>/dev/null | tl-tree 2>/dev/null | "$@" >piped 2>/dev/null
    cmp direct piped || { echo "$* on $trace" && return 1; }
}

every_program_agrees() {
    agree "$1" '' tl-perf --layout standard --layout phases --layout findings
    agree "$1" '--frames --memory' tl-path
    agree "$1" '' tl-model
}

@test "both roads agree on the sample" {
    every_program_agrees "$SAMPLE"
    agree "$SAMPLE" '' tl-select --op 'aten::*mm'
    agree "$SAMPLE" '' tl-html
    agree "$SAMPLE" --frames tl-advise --json
    agree "$SAMPLE" --frames tl-tree --modules
}

@test "both roads agree on every trace of the corpus" {
    needs_corpus
    [[ ! ${TL_SANITIZE-} ]] || skip "too slow under a sanitizer"
    local trace count=0
    for trace in "$TRACES"/{pytorch,inference,jax,nsys}/*.* "$TRACES"/rocprof/{*.json.gz,rocm*,synthetic-rocm7/*.{db,pftrace}}; do
        [[ $trace != */inference/xdit* ]] || continue
        every_program_agrees "$trace"
        count=$((count + 1))
    done
    ((count > 60))
}

@test "tl-report gives the report of the pipeline that it prints" {
    for options in '' '--frames --gpu MI300X --topk-ops 3' '--pseudo-ops --rank 3 --layout standard'; do
        # shellcheck disable=SC2086 # They are several words.
        tl-report $options -o direct "$SAMPLE" | grep -v '^Report: ' >direct.txt
        # shellcheck disable=SC2086
        bash -o pipefail -c "$(tl-report -n $options -o piped "$SAMPLE")" >piped.txt
        diff -r direct piped
        same "$(<direct.txt)" "$(<piped.txt)"
    done
}

@test "a program needs no other beside it" {
    small_trace >t.json
    mkdir alone
    for program in tl-perf tl-path tl-tree tl-select tl-model tl-show tl-html tl-fuse tl-replay; do
        cp "$BUILD/bin/$program" alone/program
        PATH=$PWD/alone alone/program t.json >result
        [[ -s result ]]
    done
    cp "$BUILD/bin/tl-report" alone/program
    contains "$(PATH=$PWD/alone alone/program -o r.xlsx t.json)" 'Report: r.xlsx'
    same "$(head -c 2 r.xlsx)" PK
}

@test "a signal to tl-report ends its filter, and what that started" {
    small_trace >t.json
    printf '#!/bin/sh\nsleep 100 &\necho $! >pid\nwait\n' >filter
    chmod +x filter
    tl-report --filter filter -o r.xlsx t.json 3>&- &
    until [[ -s pid ]]; do sleep 0.02; done
    kill -TERM $!
    wait $! || same $? 143
    for _ in {1..100}; do
        [[ -e /proc/$(<pid)/exe ]] || break
        sleep 0.02
    done
    [[ ! -e /proc/$(<pid)/exe && ! -e r.xlsx ]]
}

@test "a filter that fails, or writes no stream, is named and spares the report" {
    small_trace >t.json
    printf '#!/bin/sh\ncat\nexit 3\n' >failing
    printf '#!/bin/sh\ngrep -v "^#end"\n' >cutting
    chmod +x failing cutting
    run -1 tl-report --filter failing -o r.xlsx t.json
    contains "$output" './failing failed'
    run -1 tl-report --filter cutting -o r.xlsx t.json
    contains "$output" 'the output of ./cutting:'
    [[ ! -e r.xlsx ]]
}
