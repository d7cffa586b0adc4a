# Small PyTorch traces for tests: `load kineto`.

# event CATEGORY NAME START DURATION [ARGS] [TID]: one element. GPU events are on device 0.
event() {
    local pid=1 tid=${6:-1}
    [[ $1 == kernel || $1 == gpu_* ]] && pid=0 tid=${6:-7}
    printf '{"ph": "X", "cat": "%s", "name": "%s", "pid": %s, "tid": %s, "ts": %s, "dur": %s, "args": {%s}}\n' \
        "$1" "$2" "$pid" "$tid" "$3" "$4" "${5-}"
}

op() {
    event cpu_op "$@"
}

frame() {
    event python_function "$@"
}

# launch ID CALL_START KERNEL START DURATION [STREAM] [TID]: a call and its kernel.
launch() {
    event cuda_runtime cudaLaunchKernel "$2" 1 "\"correlation\": $1" "${7:-1}"
    event kernel "$3" "$4" "$5" "\"correlation\": $1, \"stream\": ${6:-7}" "${6:-7}"
}

# The args of an aten::mm of (32, 64) by (64, 16) floats: 65536 FLOPs and 14336 bytes.
export MM='"Input Dims": [[32, 64], [64, 16]], "Input type": ["float", "float"]'

# A trace of the elements on standard input, a line each.
trace() {
    awk 'BEGIN { printf "{\"traceEvents\": [" } { printf "%s\n%s", (NR > 1 ? "," : ""), $0 } END { print "\n]}" }'
}

# An aten::mm with a kernel of 30 us and an aten::relu with one of 12 us.
small_trace() {
    {
        op aten::mm 100 20 "$MM"
        launch 1 110 gemm 200 30
        op aten::relu 130 20 '"Input Dims": [[32, 16]], "Input type": ["float"]'
        launch 2 140 relu 250 12
    } | trace
}

# Each event of a tree on standard input as "name<parent's name", on one line.
parents() {
    awk -F'\t' '!/^#/ { name[$3] = $9; printf "%s%s<%s", (count++ ? " " : ""), $9, name[$4] } END { print "" }'
}

# The busy time, in ms, of a trace or stream.
busy() {
    tl-perf --sheet gpu_timeline "$@" | cell gpu_timeline busy_time 'time ms'
}

# The sheets on standard input, without the lines about the stream.
rows() {
    grep -E '^(row|#sheet)'
}

# bounded COMMAND...: within three minutes and, unless a sanitizer needs more, 1 GB of address space.
bounded() {
    (
        [[ ${TL_SANITIZE-} ]] || ulimit -v 1000000
        ulimit -s 512
        timeout 180 "$@"
    )
}
