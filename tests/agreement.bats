#!/usr/bin/env bats
# Two programs never disagree about one trace.

load helpers
load advice

# agree TRACE: fails, and says on what, unless the programs give the same steps and totals. Each of
# the first, a middle and the last step is also selected alone.
agree() {
    tl-tree "$1" >tree.tl 2>/dev/null
    local step
    {
        tl-perf --sheet summary --sheet gpu_timeline tree.tl
        tl-path --sheet steps tree.tl | tee steps.tl
        tl-sum --by class --per-step tree.tl
        tl-split tree.tl | sed 's/\tsteps\t/\tpieces\t/'
        for step in $(columns steps step <steps.tl | sort -nu |
            awk '{ all[NR] = $1 } END { if (NR) print all[1] "\n" all[int(NR / 2) + 1] "\n" all[NR] }' | uniq); do
            tl-select --step "$step" tree.tl | tl-path --sheet steps | sed 's/\tsteps\t/\talone\t/'
        done
    } 2>/dev/null >sheets.tl
    awk -F'\t' -v trace="$1" -f "$BATS_TEST_DIRNAME/agreement.awk" sheets.tl
}

# loop SOURCE: five steps of two kernels, in which the GPU runs ever further behind the host.
loop() {
    local step at
    for step in 0 1 2 3 4; do
        at=$((step * 100))
        case $1 in
        profiler) echo "range|1|$at|100|ProfilerStep#$((step + 7))" ;;
        engine) echo "range|1|$at|60|step[DECODE bs=4]" ;;
        optimizer) echo "range|1|$((at + 15))|20|Optimizer.step#SGD.step" ;;
        esac
        launch aten::mm $((at + 1)) $((10 + step * 130)) 80 gemm
        launch all_reduce $((at + 20)) $((70 + step * 130)) 50 ncclDevKernel_AllReduce 9
    done
}

@test "the programs agree on steps from each source" {
    for source in profiler engine optimizer loop; do
        loop "$source" | events >trace.tl
        agree trace.tl
        same "$(columns summary steps_from steps step_us <sheets.tl | sed -n 1p)" "$source|5|130.0"
    done
}

@test "the programs agree on a trace with no steps, and on one with work that has no launch" {
    { launch a 0 10 30 && launch b 50 60 10 gemm; } | events >trace.tl
    agree trace.tl
    same "$(columns summary steps_from step_us idle_us <sheets.tl)" 'none|60.0|20.0'
    { loop profiler && printf '%s\n' 'kernel|7|-50|55|queued' 'kernel|7|262|5|stray'; } | events >trace.tl
    agree trace.tl
    same "$(columns alone step time_us events <sheets.tl | paste -sd' ')" '7|115.0|2 9|130.0|3 11|130.0|2'
}

@test "the programs agree on a process whose GPUs end each step at different times" {
    loop profiler | events | awk -F'\t' -v OFS='\t' '$1 == "kernel" && $6 == 9 { $5 = 1 } 1' >trace.tl
    agree trace.tl
    same "$(columns alone device step time_us <sheets.tl | tail -2 | xargs)" '0|11|130.0 1|11|130.0'
}

@test "a step that tl-split cuts out as a stream keeps its period" {
    for source in profiler engine optimizer loop; do
        loop "$source" | events >trace.tl
        tl-split --format stream --steps 3 -d "$source" trace.tl &>/dev/null
        same "$(tl-path --sheet steps "$source"/*.tl.gz 2>/dev/null | columns steps time_us events)" '130.0|2'
    done
}

@test "the programs agree on every trace of the corpus" {
    needs_corpus
    local trace count=0
    for trace in "$TRACES"/{pytorch,inference,nsys,jax,rocprof}/*.* "$TRACES"/multirank/*/*[rk]0*; do
        [[ -f $trace ]] || continue
        agree "$trace"
        count=$((count + 1))
    done
    ((count > 60))
}
