# shellcheck disable=SC2016

load helpers
load serving

# steps SPEC...: vLLM labels in `labels`. A SPEC is COUNT:PREFILLING:DECODING requests.
steps() {
    local spec count prefilling decoding
    labels=()
    for spec; do
        IFS=: read -r count prefilling decoding <<<"$spec"
        for ((; count > 0; count--)); do
            labels+=("execute_context_$prefilling($((prefilling * 50)))_generation_$decoding($decoding)")
        done
    done
}

# The numbers of the steady steps of run.json, as ranges.
steady_ranges() {
    tl-split "$@" run.json | columns steps step steady | awk -F'|' '
        $2 == "True" && !inside { printf "%s%d:", count++ ? " " : "", $1 }
        $2 != "True" && inside { printf "%d", $1 }
        { inside = $2 == "True" } END { print inside ? NR : "" }'
}

# The durations of the kernels of a piece; that of step i is i + 1.
kernels() {
    gzip -dc "$1" | jq -c '[.traceEvents[] | select(.cat == "kernel") | .dur]'
}

# loop NAME...: a stream with a frame of each name in a row, each launching a kernel.
loop() {
    local at=10 name
    event py 0 900 main
    for name; do
        event py "$at" 8 "$name" && event op $((at + 1)) 5 aten::mm && launch $((at + 2)) "$at" "$name"
        at=$((at + 10))
    done
}

@test "with no option it lists the steps" {
    serving_trace 'step[EXTEND bs=2 toks=900]' 'step[DECODE bs=64]' other >run.json
    same "$(tl-split run.json | columns steps step phase tokens requests)" $'0|prefill_only|900|2\n1|decode_only|64|64'
}

@test "a piece has its step's events unchanged, the names of threads, and the top-level keys" {
    steps 3:0:4
    serving_trace "${labels[@]}" >run.pt.trace.json
    tl-split --each --steps 1 -d out run.pt.trace.json >sheets
    gzip -dc 'out/run_annotation_iteration_1_execute_context_0_0_generation_4_4.json.gz' >piece
    same "$(jq -cS 'del(.writtenBy)' piece)" "$(jq -cS 'del(.traceName) | .traceEvents |= [.[7, 8, 9, 11, 12, 10, 0]]' run.pt.trace.json)"
    same "$(jq -c '.[0] | del(.output_path)' out/execution_details.json)" \
        '{"idx":1,"event_count":7,"num_gpu_events":1,"gpu_duration":2,"gpu_busy_duration":2,"steps":[{"batch_size":4,"num_requests":4,"context_requests":0,"context_sum":0,"generation_requests":4,"generation_sum":4}],"phase":{"num_prefill":0,"num_prefilldecode":0,"num_decode":1,"avg_bs":4,"avg_conc":4}}'
    same "$(tl-csv sheets)" "$(<out/execution_details.csv)"
}

@test "other threads and processes count, and what follows the last step; enclosing frames do not" {
    steps 1:0:4
    EXTRA='(launch(1050; 7; 70) | .tid += 1), (launch(1060; 8; 80) | .pid += 1), launch(1150; 9; 90),
        span("python_function"; "main"; 900; 900)' serving_trace "${labels[@]}" >run.json
    tl-split --each -d out run.json
    same "$(kernels out/*.gz)" '[1,70,80,90]'
    run ! zgrep -q main out/*.gz
}

# Three steps, whose GPU runs a step behind. A kernel is named after the step that it belongs to.
lagging_steps() {
    local step at
    for step in 0 1 2; do
        at=$((step * 100))
        echo "range|0|.|.|1|1|$at|50|execute_context_0(0)_generation_4(4)"
        echo "api|0|.|.|1|1|$((at + 10))|1|cudaLaunchKernel|corr=1$step"
        echo "api|0|.|.|1|1|$((at + 49))|5|cudaLaunchKernel|corr=2$step"
        echo "kernel|0|.|.|0|7|$((at + 120))|5|inside$step|corr=1$step"
        echo "kernel|0|.|.|0|7|$((at + 130))|5|unlinked$step"
        echo "kernel|0|.|.|0|7|$((at + 140))|5|crossing$step|corr=2$step"
        ((step < 2)) || break
        echo "api|0|.|.|1|1|$((at + 70))|1|cudaLaunchKernel|corr=3$step"
        echo "kernel|0|.|.|0|7|$((at + 150))|5|between$step|corr=3$step"
    done | tabs
}

kernel_names() {
    tl-parse "$@" | awk -F'\t' '$1 == "kernel" { print $9 }' | xargs
}

@test "pieces keep unlinked kernels and the work between steps, each in one piece" {
    lagging_steps >run.tl
    tl-split --each -d out run.tl
    same "$(kernel_names out/*iteration_0*)" 'inside0 unlinked0 crossing0 between0'
    same "$(kernel_names out/*iteration_1*)" 'inside1 unlinked1 crossing1 between1'
    same "$(kernel_names out/*iteration_2*)" 'inside2 unlinked2 crossing2'
    same "$(tl-split --steps 0:3 -d whole run.tl | columns execution_details num_gpu_events)" 11
}

@test "TraceLens's pieces hold only the inside of steps, and say what they left out" {
    lagging_steps >run.tl
    run -0 TraceLens_split_inference_trace run.tl -o out -i 0:3
    contains "$output" 'launched between steps were left out (8 events, 0.040 ms)'
    same "$(kernel_names out/*.gz)" 'inside0 inside1 inside2'
}

@test "a range alone makes one piece, with the labels' batch sizes" {
    steps 2:0:1 1:0:15 2:0:7 1:0:1
    serving_trace "${labels[@]}" >run.json
    contains "$(TraceLens_split_inference_trace run.json -o out -i 2:5)" 'wrote out/run_annotation_iteration_0_'
    same "$(kernels out/run_annotation_iteration_0_prefill_0_prefilldecode_0_decode_3_bs9_conc9.json.gz)" '[3,4,5]'
    same "$(jq -c '[.[0].steps[].batch_size]' out/execution_details.json)" '[15,7,7]'
}

@test "an empty or misspelt range is an error, and no action writes nothing" {
    steps 3:0:4
    serving_trace "${labels[@]}" >run.json
    run -1 TraceLens_split_inference_trace run.json -o out -i 3:9 --find-steady-state
    contains "$output" 'the range 3:9 is empty; the steps are 0 to 2'
    run -1 tl-split --steps 2:2 -d out run.json
    run -2 tl-split --steps 1-2 -d out run.json
    run -2 tl-split --each run.json
    run -0 TraceLens_split_inference_trace run.json -o out
    serving_trace none >plain.json
    run -0 TraceLens_split_inference_trace plain.json -o out --store-single-iteration
    contains "$output" 'no steps were found'
    same "$(ls -A out)" ''
}

@test "a steady region opens at the sixth step near the peak, and closes at the sixth away from it" {
    steps 10:0:20
    serving_trace "${labels[@]}" >run.json
    same "$(steady_ranges)" 0:10
    steps 2:0:5 8:0:20 7:0:17 6:0:18
    serving_trace "${labels[@]}" >run.json
    same "$(steady_ranges --window 8)" '2:15 17:23'
    same "$(steady_ranges --window 32)" 2:23
    steps 1:0:20 11:0:5
    serving_trace "${labels[@]}" >run.json
    same "$(steady_ranges --window 8)" 4:8
}

@test "three windows show the steady state" {
    steps 3:0:8 2:1:7 5:0:8 1:1:7 1:0:8
    serving_trace "${labels[@]}" >run.json
    tl-split --steady --window 4 -d out run.json
    same "$(kernels out/mixed_steady_state_prefill_0_prefilldecode_1_decode_3_bs20_conc8_run.json.gz)" '[1,2,3,4]'
    same "$(kernels out/decode_only_steady_state_*)" '[6,7,8,9]'
    same "$(kernels out/prefilldecode_steady_state_*)" '[4,5]'
}

@test "the benchmark's figures set the mixed window's share and least length" {
    steps 3:0:8 2:1:7 5:0:8 1:1:7 1:0:8
    serving_trace "${labels[@]}" >run.json
    run -0 TraceLens_split_inference_trace run.json -o out --find-steady-state --num-steps 2 --CONC 9 --OSL 54 --R 1
    contains "$output" 'at most 8 requests run at once, not the 9'
    same "$(kernels out/mixed_*)" '[5,6,7,8,9,10]'
}

@test "phases are runs of like steps, across idle ones" {
    steps 2:1:3 1:0:4 1:0:0 2:0:4 1:4:0
    serving_trace "${labels[@]}" >run.json
    tl-split --phases --steps 0:99 -d out run.json
    same "$(kernels out/prefilldecodemix/*chunk0_steps2_*) $(kernels out/decode_only/*) $(kernels out/*/*chunk1*)" \
        '[1,2] [3,5,6] [7]'
}

@test "diffusion steps count as decoding" {
    serving_trace execute_diffusion_1_256x256{,,,,,,,,,} >run.json
    same "$(tl-split --phases -d out run.json | columns execution_details phase_num_decode)" 10
}

@test "TraceLens cuts a loop of calls into its turns, extra calls and all" {
    loop setup a b a b a b a b a log b >run.tl
    same "$(tl-split --tracelens-steps --each -d out run.tl | columns execution_details num_gpu_events | paste -sd ' ')" '2 2 2 2 3'
    loop A B A C A B A C A B A C >run.tl
    same "$(tl-split --tracelens-steps --each -d out run.tl | columns execution_details num_gpu_events | paste -sd ' ')" '4 4 4'
}

@test "ProfilerStep comes before an engine's labels, but phases are those of the labels" {
    serving_trace 'step[DECODE bs=4]'{,,,,,,,,,} >plain.json
    jq 'first(.traceEvents[] | select(.name | startswith("step[")))' plain.json >label.json
    jq --slurpfile first label.json '.traceEvents += [$first[0] | .name = "ProfilerStep#5" | .ts -= 1 | .dur = 1e6]' \
        plain.json >run.json
    same "$(tl-split run.json | columns steps step number name)" '0|5|ProfilerStep#5'
    same "$(tl-split --step-marker 'step*' run.json | columns steps name | uniq -c | xargs)" '10 step[DECODE bs=4]'
    same "$(tl-split --phases -d out run.json | columns execution_details phase_num_decode)" 10
}

@test "pieces of a training trace add up to its steps, as traces and as streams" {
    tl-split --profiler-steps --each -d json "$SAMPLE"
    tl-split --profiler-steps --each --format stream -d streams "$SAMPLE"
    whole=$(tl-tree "$SAMPLE" | grep -E '^(kernel|memcpy|memset).*step=' | cut -f7-9 | sort)
    [[ $whole ]]
    for folder in json streams; do
        same "$(tl-tree "$folder"/*.gz 2>/dev/null | grep -E '^(kernel|memcpy|memset)' | cut -f7-9 | sort)" "$whole"
    done
}

@test "a piece of a linked stream does not claim the whole trace's steps" {
    steps 3:0:4
    serving_trace "${labels[@]}" | tl-tree 2>/dev/null | tl-split --steps 1 --format stream -d out
    same "$(tl-tree out/*.tl.gz 2>/dev/null | grep -o 'steps=.*')" steps=1
}

@test "pieces of a damaged trace say so" {
    steps 3:0:4
    serving_trace "${labels[@]}" | head -c -40 >run.json
    for format in json stream; do
        tl-split --steps 1 --format $format -d $format run.json
        same "$(tl-tree $format/*.gz | grep -c 'code=truncated')" 1
    done
}

@test "a stream that is not raw becomes a trace with flows and names" {
    steps 2:0:4
    serving_trace "${labels[@]}" | tl-tree 2>/dev/null | tl-split --steps 1 -d out
    same "$(gzip -dc out/trace_*.gz | jq -c '[.traceEvents[].ph]')" '["X","X","X","s","X","f","M"]'
}

@test "labels and file names stay inside the folder" {
    serving_trace "decode[bs=1/8 tok=1 ../../x $(printf 'y%.0s' {1..300})]" >'-a "b".json'
    TraceLens_split_inference_trace -o 'my out' --store-single-iteration -- '-a "b".json'
    same "$(kernels 'my out/-a "b"_annotation_iteration_0_decode[bs=1_8_tok=1_.._.._x_y'*)" '[1]'
    [ -f "$(jq -r '.[0].output_path' 'my out/execution_details.json')" ]
}

@test "a zip archive gives its JSON trace" {
    steps 1:0:4
    serving_trace "${labels[@]}" >inner.json
    echo notes >notes.txt
    python3 -m zipfile -c run.json.zip notes.txt inner.json
    tl-split --each -d out run.json.zip
    same "$(kernels out/run_annotation_iteration_0_*)" '[1]'
    python3 -m zipfile -c empty.zip notes.txt
    run -1 tl-split empty.zip
    contains "$output" 'no .json trace'
}

@test "two traces give their most alike blocks, and a note for a phase that has none" {
    serving_trace "$(decode_label 4 100)" "$(decode_label 4 104)" "$(decode_label 8 900)" "$(decode_label 8 908)" \
        "$(decode_label 8 916)" >a.json
    serving_trace "$(decode_label 8 903)" "$(decode_label 8 910)" >b.json
    TraceLens_match_inference_trace_blocks a.json b.json -o out --num-steps 2
    same "$(jq -c '.[] | [.distance, (.TraceA, .TraceB | [.block_index, .start, .truncated, .avg_g_sk])]' out/match_report.json)" \
        '[[0,2.5],[1,2,true,904],[0,0,false,906.5]]'
    same "$(kernels out/decode_only/decode_only_best_A1_B0_A_prefill_0_prefilldecode_0_decode_2_bs8_conc8_a.json.gz)" '[3,4]'
    same "$(jq -c . out/match_notes.json)" '[{"phase":"prefilldecode","reason":"trace A has no block of this phase"}]'
    TraceLens_match_inference_trace_blocks a.json b.json -o uncut --num-steps -1 --no-extract
    same "$(cd uncut && echo *)" 'match_notes.json match_report.json'
    run -2 TraceLens_match_inference_trace_blocks a.json b.json -o out --phases decode
}

@test "the pieces conform" {
    conform 'split-*'
}
