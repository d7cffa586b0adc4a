#!/usr/bin/env bats
# tl-sum's own options. Its figures are tested in account.bats and agreement.bats.

load helpers
load xplane/helpers

kernel_figures() {
    tl-sum --by gpu,kernel "$@" 2>/dev/null | columns sum gpu kernel calls kernel_us wall_us |
        grep -v idle | sort
}

# Skipping the host's events in the reader gives what cutting their lines does.
same_without_host() {
    same "$(tl-sum --gpu-only --by gpu,kernel "$1" 2>/dev/null | grep ^row)" \
        "$(tl-parse "$1" 2>/dev/null | grep -E '^(#|kernel|memcpy|memset)' | tl-tree 2>/dev/null |
            tl-sum --by gpu,kernel | grep ^row)"
}

@test "--gpu-only gives each kernel its calls and times, and no FLOPs" {
    sqlite3 t.sqlite <"$DATA/nsight.sql"
    xplane >t.xplane.pb <<'END'
plane|0|/host:CPU
line|1|python
event|launch|1|1|correlation_id=1
event|launch|3|1|correlation_id=2
plane|0|/device:GPU:0
line|7|Stream #7
event|k|9|2|correlation_id=1|hlo_op=it
event|k|20|3|correlation_id=2|hlo_op=it
END
    for trace in "$SAMPLE" t.sqlite t.xplane.pb; do
        same "$(kernel_figures --gpu-only "$trace")" "$(kernel_figures "$trace")"
        same_without_host "$trace"
    done
    same "$(kernel_figures --gpu-only t.xplane.pb)" '0|k|2|5.0|5.0'
    [[ $(tl-sum --by kernel "$SAMPLE" | columns sum gflops | tr -d '\n') ]]
    same "$(tl-sum --gpu-only --by kernel "$SAMPLE" | columns sum gflops | tr -d '\n')" ""
}

@test "--gpu-only reads real profiles of each format as it would their GPU lines" {
    needs_corpus
    for trace in nsys/h100-2gpu.sqlite jax/gemm.xplane.pb jax/tpu-v6e.xplane.pb \
        rocprof/synthetic-rocm7/run_results.db pytorch/nccl-train.json.gz; do
        same_without_host "$TRACES/$trace"
    done
}

@test "--gpu-only refuses what only the host can tell" {
    for option in --by=op --by=work,phase --by=range --by=module --by=wait --step-marker=x \
        --capture=. "--shapes-from=$SAMPLE"; do
        run -2 tl-sum --gpu-only "$option" "$SAMPLE"
        contains "$output" "needs the host's events; leave out --gpu-only"
    done
}
