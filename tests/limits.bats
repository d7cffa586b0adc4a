#!/usr/bin/env bats
# Below the stated limits, extreme input takes linear time and no stack. Past them it is refused.

load helpers
load kineto

# generate AWK_STATEMENTS: a trace of what they make with event(category, name, tid, start, duration, args).
generate() {
    MM=$MM awk 'function event(category, name, tid, start, duration, args) {
            printf "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":1,\"tid\":%d,\"ts\":%d,\"dur\":%d,\"args\":{%s}},\n",
                category, name, tid, start, duration, args
        }
        function launch(id, tid, start) {
            event("cuda_runtime", "cudaLaunchKernel", tid, start, 1, "\"correlation\":" id)
            event("kernel", "k", 7, 1000000 + id, 2, "\"correlation\":" id)
        }
        BEGIN { print "["; '"$1"'; print "{}]" }'
}

report() {
    bounded tl-report -q -o out "$@"
}

@test "a tree 100,000 deep, with a kernel at each level" {
    generate 'for (i = 0; i < 100000; i++) { event("cpu_op", "aten::mm", 1, 3 * i, 900000 - 6 * i, ENVIRON["MM"]); launch(i, 1, 3 * i + 1) }' >t.json
    report t.json
    # Level i has kernels busy for 100,001 - i us below it.
    contains "$(cat out/ops_summary.csv)" 'aten::mm,200000.0,5000150000.0,'
}

@test "frames 100,000 deep, with call stacks" {
    generate 'for (i = 0; i < 100000; i++) event("python_function", "a/f.py(1): f", 1, i, 900000 - 2 * i)
        for (i = 0; i < 20000; i++) { event("cpu_op", "aten::mm", 1, 200000 + 5 * i, 4, ENVIRON["MM"]); launch(i, 1, 200001 + 5 * i) }' >t.json
    report --include-call-stack t.json
    contains "$(cat out/ops_summary.csv)" 'aten::mm,40000.0,'
}

@test "100,000 threads" {
    generate 'for (i = 0; i < 100000; i++) { event("cpu_op", "aten::mm", i, 0, 5, ENVIRON["MM"]); launch(i, i, 1) }' >t.json
    report t.json
    contains "$(cat out/ops_summary.csv)" 'aten::mm,200000.0,200000.0,200.0,200.0,100000,'
}

@test "a million kernels under one launch" {
    generate 'event("cpu_op", "replay", 1, 0, 5); event("cuda_runtime", "cudaGraphLaunch", 1, 1, 1, "\"correlation\":1")
        for (i = 0; i < 1000000; i++) event("kernel", "k", 7, 10 + 2 * i, 1, "\"correlation\":1")' | report -
    contains "$(cat out/ops_summary.csv)" 'replay,1000000.0,'
    grep -q "'(980000 smaller kernels)', 'count': 980000" out/ops_unique_args.csv
}

@test "a small gzip file that inflates to two gigabytes of blanks" {
    head -c 64M /dev/zero | tr '\0' ' ' | gzip >blanks.gz
    small_trace >t.json
    { head -n 2 t.json | gzip && for _ in {1..32}; do cat blanks.gz; done && tail -n +3 t.json | gzip; } >t.json.gz
    same "$(bounded tl-parse --strict t.json.gz | busy)" 0.042
}

@test "an event of 20 MB is read, and one past 64 MiB is refused" {
    long_name() { printf '[{"ph": "X", "cat": "cpu_op", "ts": 0, "dur": 1, "name": "' && head -c "$1" /dev/zero | tr '\0' x && echo '"}]'; }
    same "$(long_name 20000000 | bounded tl-parse | grep ^op | cut -f9 | wc -c)" 20000001
    run -1 bounded tl-parse < <(long_name 2G)
    contains "$output" 'byte 1: one JSON value is larger than the limit of 64 MiB'
}

@test "JSON nested 900 deep is read, and past 1000 refused" {
    nested() { op deep 0 1 "\"x\": $(printf "%$1s" | tr ' ' '[')$(printf "%$1s" | tr ' ' ']')" | trace; }
    same "$(nested 900 | bounded tl-parse --strict | grep -c ^op)" 1
    run -1 bounded tl-parse < <(nested 100000)
    contains "$output" 'deeper than the limit of 1000'
}

@test "a line past 256 MiB is refused" {
    run -1 bounded tl-tree < <(printf '#tl\tv1\t0\nop\t' && head -c 2G /dev/zero | tr '\0' x)
    contains "$output" 'standard input:2: the line is longer than the limit of 256 MiB'
}
