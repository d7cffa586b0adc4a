# Small serving traces, as streams and as JSON, for the tests of captures and of tl-split.

# event KIND START DUR NAME [TAG]...: an unlinked line of thread 1, or of stream $STREAM for a GPU
# event. tl-tree numbers the lines in the order they come.
event() {
    local IFS=$'\t' where=$'10\t'${THREAD:-1}
    [[ $1 =~ ^(kernel|memcpy|memset|gpurange)$ ]] && where=$'0\t'${STREAM:-7}
    printf '%s\t0\t.\t.\t%s\t%s.000\t%s.000\t%s\n' "$1" "$where" "$2" "$3" "${*:4}"
}

# launch START CORRELATION KERNEL [DUR]: a call, and the kernel that it starts 1,000 µs later.
launch() {
    event api "$1" 1 hipLaunchKernel "corr=$2"
    event kernel $(($1 + 1000)) "${4:-1}" "$3" "corr=$2"
}

# decode_label TOKENS [KEYS]: vLLM's detailed label of a step that only decodes.
decode_label() {
    local keys=${2:-$(($1 * 100))}
    echo "execute_$1_context_0(sq0sk0sqsq0sqsk0)_generation_$1(sq$1sk${keys}sqsq$1sqsk$keys)"
}

# The host and GPU events of a tree on standard input, one name a line, indented by depth.
outline() {
    awk -F'\t' '$1 ~ /^(op|py|api|kernel|memcpy|memset)$/ {
        indent[$3] = $4 == "-" ? "" : indent[$4] " "
        print indent[$3] $9
    }'
}

# tag_of NAME KEY: that tag of each event of that name on standard input, or - if it has none.
tag_of() {
    NAME=$1 KEY=$2= awk -F'\t' '$9 == ENVIRON["NAME"] {
        value = "-"
        for (i = 10; i <= NF; i++)
            if (index($i, ENVIRON["KEY"]) == 1) value = substr($i, length(ENVIRON["KEY"]) + 1)
        printf "%s%s", count++ ? " " : "", value
    } END { print "" }'
}

# Each GPU event on standard input, without what a merge may change.
gpu_events() {
    awk -F'\t' '$1 ~ /^(kernel|memcpy|memset)$/ { print $1, $3, $5, $6, $7, $8, $9 }' | sort
}

# serving_trace LABEL...: Kineto's JSON for steps of 100 µs. Step i runs aten::mm and its kernel,
# which takes i + 1 µs. jq's filter $EXTRA may give more events.
serving_trace() {
    jq -n '
        def span($cat; $name; $ts; $dur): {ph: "X", cat: $cat, name: $name, pid: 10, tid: 1, ts: $ts, dur: $dur};
        def launch($ts; $id; $dur):
            span("cuda_runtime"; "hipLaunchKernel"; $ts; 2) + {args: {correlation: $id}},
            span("kernel"; "gemm"; $ts + 500; $dur) + {pid: 0, tid: 7, args: {correlation: $id}},
            {ph: "s", cat: "ac2g", name: "ac2g", id: $id, pid: 10, tid: 1, ts: $ts},
            {ph: "f", cat: "ac2g", name: "ac2g", id: $id, pid: 0, tid: 7, ts: ($ts + 500)};
        {schemaVersion: 1, deviceProperties: [{id: 0, name: "GPU"}], traceEvents: [
            {ph: "M", name: "thread_name", pid: 10, tid: 1, ts: 0, args: {name: "engine"}},
            ($ARGS.positional | to_entries[] | (1000 + 200 * .key) as $ts
                | span("user_annotation"; .value; $ts; 100), span("cpu_op"; "aten::mm"; $ts + 10; 20),
                  launch($ts + 15; .key + 1; .key + 1)),
            '"${EXTRA:-empty}"'], traceName: "run"}' --args "$@"
}
