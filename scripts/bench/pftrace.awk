# Describes `count` launches and their kernels for tests/data/perfetto.proto, as rocprofv3 7 writes
# them: interned names, and 8 and 17 annotations.
function arg(id, value) { return sprintf(" arg{id:%d uint:%.0f}", id, value) }
function slice(track, cat, name, start, length_ns, args) {
    printf "packet{time:%.0f sequence:2 flags:2 clock:6 event{type:BEGIN track:%s cat_id:%d " \
        "name_id:%d flow:%d%s%s%s%s%s%s%s}}\n", start, track, cat, name, i, arg(1, start),
        arg(2, start + length_ns), arg(3, length_ns), arg(4, 4242), arg(5, 11), arg(6, i), args
    printf "packet{time:%.0f sequence:2 flags:2 clock:6 event{type:END track:%s}}\n",
        start + length_ns, track
}
BEGIN {
    host = "10198461838423985206"; gpu = "13325359807406621679"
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
}
