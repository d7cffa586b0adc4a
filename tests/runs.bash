# Generated runs of a training loop, for the tests of the gate: `load runs`.

# loop STEPS [NAME=VALUE]...: a trace whose step is 1 ms of GEMM and 1 ms of attention, which the GPU
# leads. The first step is 40% slower. The names are gemm (a factor), graphs (0 or 1), rank,
# jitter (the deviation of a step, as a fraction) with its seed, and prefills, which makes it a
# serving engine's: so many steps take three times as long, and the others decode.
loop() {
    awk 'function random() { seed = seed * 48271 % 2147483647; return seed / 2147483647 }
        function normal(  i, sum) { for (i = 0; i < 12; i++) sum += random(); return sum - 6 }
        function put(category, name, pid, start, dur, args) {
            printf "%s{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": 7, " \
                "\"ts\": %.3f, \"dur\": %.3f, \"args\": {%s}}\n", count++ ? "," : "", category, name,
                pid, start, dur, args
        }
        function kernel(op, name, dur) {
            if (!graphs) {
                put("cpu_op", op, 1, host, 8)
                put("cuda_runtime", "cudaLaunchKernel", 1, host + 1, 2, "\"correlation\": " ++id)
                host += 10
            }
            put("kernel", name, 0, gpu, dur, "\"stream\": 7, \"correlation\": " id)
            gpu += dur
        }
        BEGIN { gemm = seed = 1 }
        END {
            printf "{\"distributedInfo\": {\"rank\": %d}, \"traceEvents\": [\n", rank
            for (step = 1; step <= steps; step++) {
                factor = step <= prefills ? 3 : step == 1 ? 1.4 : 1
                factor *= 1 + jitter * normal()
                host = 100 * step
                gpu = step == 1 ? 200 : gpu
                label = "step[" (step <= prefills ? "EXTEND" : "DECODE") " bs=1]"
                put("user_annotation", prefills ? label : "ProfilerStep#" step, 1, host++, 90)
                if (graphs)
                    put("cuda_runtime", "cudaGraphLaunch", 1, host, 5, "\"correlation\": " ++id)
                kernel("aten::mm", "sgemm", 1000 * gemm * factor)
                kernel("aten::_flash_attention_forward", "flash_fwd_kernel", 1000 * factor)
            }
            print "]}"
        }' steps="$1" "${@:2}" /dev/null
}
