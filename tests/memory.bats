#!/usr/bin/env bats
# Tables that do not fit in TL_MEMORY_MB lie in temporary files.

load helpers

# So many launches that the records and the node table are large blocks.
setup_file() {
    awk 'BEGIN {
        OFS = "\t"
        print "#tl", "v1", 0
        for (i = 0; i < 200000; i++) {
            print "op", 0, 3 * i, ".", 1, 1, 20 * i, 6, "aten::op" i % 7
            print "api", 0, 3 * i + 1, ".", 1, 1, 20 * i + 1, 2, "cudaLaunchKernel", "corr=" i
            print "kernel", 0, 3 * i + 2, ".", 0, 7, 20 * i + 8, 1 + i % 5, "k" i % 7, "corr=" i
        }
        print "#end"
    }' >"$BATS_FILE_TMPDIR/many.tl"
}

setup() {
    common_setup
    [[ ${TL_SANITIZE-} != thread ]] || ((BATS_TEST_NUMBER == 1)) ||
        skip "the first test runs the same threads, and each takes half a minute here"
    many=$BATS_FILE_TMPDIR/many.tl
    mkdir scratch
    export TMPDIR=$PWD/scratch
}

needs_nameless_files() {
    python3 -c 'import os; os.posix_fallocate(os.open("scratch", os.O_TMPFILE | os.O_RDWR), 0, 1)' ||
        skip "this file system has no files without a name"
}

sum_many() {
    tl-sum --by kernel "$many"
}

@test "a report is the same whether its tables lie in memory or in files, and no file is left" {
    TL_MEMORY_MB=4096 tl-report -q -o memory.json "$many"
    for limit in 1 64; do
        TL_MEMORY_MB=$limit tl-report -q -o files.json "$many"
        cmp memory.json files.json
    done
    same "$(ls -A scratch)" ""
    same "$(TL_MEMORY_MB=1 sum_many | awk -F'\t' '$1 == "row" {calls += $4; us += $5} END {print calls, us}')" \
        "200000 600000"
}

@test "a trace that does not fit in the memory that the system allows is still read" {
    [[ ! ${TL_SANITIZE-} ]] || skip "a sanitizer needs more address space than this allows"
    needs_nameless_files
    sum_many >expected
    # shellcheck disable=SC2016
    local limited='ulimit -d 50000 && exec tl-sum --by kernel "$0"'
    TL_MEMORY_MB=4096 run -1 bash -c "$limited" "$many"
    contains "$output" "out of memory"
    TL_MEMORY_MB=8 bash -c "$limited" "$many" | cmp - expected
}

@test "tables stay in memory where no temporary file can hold them" {
    sum_many >expected
    TL_MEMORY_MB=1 TMPDIR=missing sum_many | cmp - expected
    # Nothing may be that large; then only the first blocks, which have to move as they grow.
    for kilobytes in 100 10000; do
        (ulimit -f "$kilobytes" && TL_MEMORY_MB=1 sum_many) | cmp - expected
    done
}

@test "a limit that is no number is reported, and changes no result" {
    sum_many >expected
    for limit in 4G 0 -1; do
        TL_MEMORY_MB=$limit sum_many 2>said | cmp - expected
        same "$(grep -c 'TL_MEMORY_MB must be a whole number of megabytes' said)" 1
    done
}

@test "only a person at a terminal is told how to be faster" {
    needs_nameless_files
    same "$(TL_MEMORY_MB=8 sum_many 2>&1 >/dev/null | grep -c TL_MEMORY_MB)" 0
    TL_MEMORY_MB=8 script -qec "tl-sum -o sum.tl '$many'" /dev/null >said
    same "$(grep -c 'needs more than 8 MB.*raise TL_MEMORY_MB' said)" 1
}
