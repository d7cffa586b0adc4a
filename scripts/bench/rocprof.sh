#!/usr/bin/env bash
# The speed of the readers of rocprofv3's JSON and of .pftrace files.
# PFTRACE_BYTES sets the size of the generated one (default: 1 GB).
# shellcheck source=scripts/bench/common.bash
source "$(dirname "$0")/common.bash"

real_trace=$traces/rocprof/908_results.json.gz
pftrace_bytes=${PFTRACE_BYTES:-1000000000}

# Launches and their kernels, as rocprofv3 7 writes them: interned names, 8 and 17 annotations.
describe_pftrace() {
    awk 'function arg(id, value) { return sprintf(" arg{id:%d uint:%.0f}", id, value) }
    function slice(track, cat, name, start, length_ns, args) {
        printf "packet{time:%.0f sequence:2 flags:2 clock:6 event{type:BEGIN track:%s cat_id:%d " \
            "name_id:%d flow:%d%s%s%s%s%s%s%s}}\n", start, track, cat, name, i, arg(1, start),
            arg(2, start + length_ns), arg(3, length_ns), arg(4, 4242), arg(5, 11), arg(6, i), args
        printf "packet{time:%.0f sequence:2 flags:2 clock:6 event{type:END track:%s}}\n",
            start + length_ns, track
    }
    BEGIN {
        host = "10198461838423985206"; gpu = "13325359807406621679"; count = 5000
        printf "packet{snapshot{clock{id:6 time:1}} sequence:2 flags:1 interned{"
        n = split("begin_ns end_ns delta_ns tid kind corr_id operation stream_ID agent agent_type " \
            "queue kernel_id Scratch_Size LDS_Block_Size VGPR_Count Accum_VGPR_Count SGPR_Count " \
            "workgroup_size grid_size", names, " ")
        for (i = 1; i <= n; i++) printf "arg{id:%d text:\"%s\"}", i, names[i]
        printf "cat{id:1 text:\"hip_api\"} cat{id:2 text:\"kernel_dispatch\"}"
        printf "name{id:100 text:\"hipLaunchKernel\"}"
        for (i = 1; i <= 50; i++) {
            types = types ", sample::Functor<float>"
            printf "name{id:%d text:\"void kernel_%d<%s>(int) [clone .kd]\"}", i, i,
                substr(types, 3, 400)
        }
        print "}}"
        printf "packet{sequence:2 track{uuid:%s thread{pid:4242 tid:4242}}}\n", host
        printf "packet{sequence:2 track{uuid:%s parent:%s name:\"STREAM\"}}\n", gpu, host
        for (i = 1; i <= count; i++)
            slice(host, 1, 100, 63871238860588 + i * 9000, 4000 + i % 977, arg(7, 214) arg(8, 5))
        for (i = 1; i <= count; i++)
            slice(gpu, 2, 1 + i % 50, 63871238869588 + i * 9000, 2000 + i % 6007,
                " arg{id:9 text:\"Agent-2\"} arg{id:10 text:\"GPU\"}" arg(11, 3) arg(12, i % 50) \
                arg(13, 0) arg(14, 4096) arg(15, 64) arg(16, 0) arg(17, 32) arg(18, 256) \
                arg(19, 256 * (1 + i % 900)) arg(8, 5))
    }'
}

if [[ -f $real_trace ]]; then
    ours=$(cpu_seconds 9 tl-parse "$real_trace")
    theirs=$(cpu_seconds 9 gzip -dc "$real_trace")
    row 'CPU s' tl-parse 'gzip -dc' ratio target
    row "${real_trace##*/}" "$ours" "$theirs" "$(ratio "$ours" "$theirs")" 1.5
    echo
fi

block=$scratch/block.pftrace trace=$scratch/large.pftrace
trap 'rm -f "$block" "$trace"' EXIT
describe_pftrace | protoc-c --encode=Trace --proto_path="$root/tests/data" perfetto.proto >"$block"
block_bytes=$(wc -c <"$block")
for ((bytes = 0; bytes < pftrace_bytes; bytes += block_bytes)); do
    cat "$block"
done >"$trace"
parsing_rate 'generated .pftrace' "$trace" 2
