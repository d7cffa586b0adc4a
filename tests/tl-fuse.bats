# shellcheck disable=SC2016,SC2028

load helpers
load ranks

# events FILTER: jq over the events of the trace on standard input, on one line.
events() {
    jq -c ".traceEvents | $1"
}

# The GPU time of each rank of the stream on standard input.
gpu_times() {
    awk -F'\t' '$1 ~ /^(kernel|memcpy|memset)$/ { time[$2] += $8 }
        END { for (rank in time) printf "%d %.3f\n", rank, time[rank] }' | sort -n
}

# The number of flows that start at a launch and end at a GPU event of the same rank and correlation.
sound_flows() {
    events '(map(select(.cat == "cuda_runtime" or .cat == "kernel") | [.pid, .tid, .ts, .args.correlation_raw])) as $ends
        | map(select(.ph == "s" or .ph == "f")) | group_by(.id)
        | map(select(map(.ph) == ["s", "f"] and all([.pid, .tid, .ts, .args.id_raw] | IN($ends[])))) | length'
}

# trace PID...: a trace with an op in each process.
trace() {
    jq -n '{traceEvents: [$ARGS.positional[] | {ph: "X", cat: "cpu_op", name: "op", pid: ., tid: 1, ts: 1, dur: 1}]}' \
        --jsonargs "$@"
}

@test "each rank gets its own ids, and keeps the old ones" {
    late_job 2 1
    same "$(tl-fuse job | events 'map(select(.cat == "kernel" and .args.rank == 1))[0]')" \
        '{"ph":"X","cat":"kernel","name":"gemm","pid":10000,"tid":7,"ts":9900,"dur":11,"args":{"correlation":1001,"stream":7,"rank":1,"pid_raw":0,"correlation_raw":1}}'
}

@test "processes are named and ordered by rank, and threads keep their names" {
    late_job 2 1
    tl-fuse job/rank1.json job/rank0.json >fused
    same "$(events 'map(select(.ph == "M") | [.pid, .args.name // .args.sort_index])' <fused)" \
        '[[900,"main"],[10900,"main"],[0,"RANK 0 - GPU"],[0,1],[900,"RANK 0 - CPU"],[900,0],[10000,"RANK 1 - GPU"],[10000,3],[10900,"RANK 1 - CPU"],[10900,2]]'
    same "$(jq -c keys fused)" '["tl_meta","traceEvents","writtenBy"]'
}

@test "flows stay paired, and are rebuilt for a stream that lacks them" {
    late_job 2 1
    same "$(tl-fuse job | sound_flows)" 48
    tl-parse job/* | tl-tree | tl-fuse >fused
    same "$(sound_flows <fused)" 48
    same "$(events 'map(select(.name == "thread_name")) | length' <fused)" 2
    same "$(tl-parse job/* | grep -v gemm | tl-fuse | events 'map(select(.cat == "ac2g")) | length')" 48
}

@test "a fused file, parsed again, gives each rank the GPU time of its source" {
    late_job 3 1
    tl-fuse job -o fused.json.gz
    gzip -t fused.json.gz
    same "$(tl-parse fused.json.gz | gpu_times | xargs)" "0 3720.000 1 1332.000 2 3744.000"
    same "$(tl-parse job/* | tl-fuse | tl-parse | gpu_times)" "$(tl-parse job/* | gpu_times)"
    same "$(tl-fuse fused.json.gz | tl-parse | gpu_times)" "$(tl-parse job/* | gpu_times)"
    same "$(tl-perf fused.json.gz | columns gpu_timeline type 'time ms')" \
        "$(tl-perf job/* | columns gpu_timeline type 'time ms')"
}

@test "the stride comes from all files" {
    trace 7 >a.json && trace 107 '"Spans"' >b.json && trace 7 >c.json
    same "$(tl-fuse a.json b.json c.json | events 'map(select(.ph == "X").pid)')" '[7,10107,"Spans",20007]'
}

@test "pids that would not fit in 32 bits are numbered anew" {
    trace 4000000 >rank0.json && trace 4000000 5 >rank30.json
    same "$(tl-fuse rank*.json | events 'map(select(.ph == "X") | [.pid, .args.pid_raw])')" \
        '[[1,4000000],[2,4000000],[3,5]]'
}

@test "an old trace is linked by its External id" {
    echo '[{"ph":"X","cat":"Runtime","name":"cudaLaunchKernel","pid":1,"tid":1,"ts":1,"dur":1,"args":{"External id":5}}]' >rank1.json
    same "$(tl-fuse rank1.json | events '.[0].args')" '{"External id":105,"rank":1,"pid_raw":1,"External id_raw":5}'
}

@test "frames and the profiler's span are left out, frames unless asked for" {
    trace 1 2 3 | jq '.traceEvents[0].cat = "python_function" | .traceEvents[1].cat = "Trace"' >in.json
    same "$(tl-fuse in.json | events 'map(.cat | values)')" '["cpu_op"]'
    same "$(tl-fuse --frames in.json | events 'map(.cat | values)')" '["python_function","cpu_op"]'
    run -1 tl-fuse --frames <(tl-parse in.json)
    contains "$output" "give tl-parse --raw or --frames"
}

@test "filters keep what they name, and no flow or name without its events" {
    late_job 3 1
    local names='map(.name) | group_by(.) | map("\(length) \(.[0])") | join(",")'
    same "$(tl-fuse --collectives job | events "$names")" \
        '"36 ncclDevKernel_AllReduce,3 process_name,3 process_sort_index"'
    same "$(tl-fuse --ranks 0,2-7 --category op job | events "$names")" \
        '"48 aten::op,2 process_name,2 process_sort_index,2 thread_name"'
    tl-fuse --name GEMM --name launch job >fused
    same "$(sound_flows <fused) $(events 'map(select(.cat == "ac2g")) | length' <fused)" "36 72"
    run -2 tl-fuse --ranks 3-1 job
    run -1 tl-fuse --ranks 9 job
}

@test "clocks are aligned on request" {
    late_job 3 1
    tl-fuse job | events 'map(.ts)' >expected
    late_job 3 1 2 3000
    tl-fuse --align-clocks job | events 'map(.ts)' | cmp - expected
}

@test "spilling to a temporary file changes nothing" {
    late_job 3 1
    tl-fuse --memory-limit 1K job | cmp - <(tl-fuse job)
}

@test "odd names, tags and begin-end pairs give sound JSON" {
    tabs >in <<'END'
op|0|.|.|host|1|1|2|say "hi"\t\\|dims=[[1,2]]|note=bare words|cut=[1,|arg.op=3|place=0
END
    same "$(tl-fuse in | events '.[0] | [.name, .pid, .args]')" \
        '["say \"hi\"\t\\","host",{"Input Dims":[[1,2]],"note":"bare words","cut":"[1,","op":3,"rank":0,"pid_raw":"host"}]'
    echo '[{"ph":"B","cat":"cpu_op","name":"é\n","pid":1,"tid":1,"ts":1},{"ph":"E","pid":1,"tid":1,"ts":4}]' >in.json
    same "$(tl-fuse in.json | events 'map(select(.ph != "M") | [.ph, .name, .dur])')" '[["X","é\n",3]]'
}

@test "bad input is named, and spoils no earlier result" {
    late_job 2 1
    echo old >out.json
    run -1 tl-fuse -o out.json job job/rank0.json
    contains "$output" "this is rank 0, and so is job/rank0.json"
    echo 'plain words' >notes.txt
    run -1 tl-fuse -o out.json job notes.txt
    contains "$output" notes.txt
    same "$(<out.json)" old
    same "$(tl-fuse --by-place job/rank1.json job/rank1.json | events 'map(.args.rank) | unique')" "[0,1]"
}

@test "real jobs fuse to the known numbers of events" {
    needs_corpus
    local figures='[length, (map(select(.ph == "M")) | length), .[-1].pid]'
    tl-fuse "$TRACES/multirank/dlrm-v100-8" >fused
    same "$(events "$figures" <fused)" "[26338,144,7059818]"
    same "$(tl-parse fused | gpu_times)" "$(tl-parse "$TRACES"/multirank/dlrm-v100-8/* | gpu_times)"
    same "$(tl-fuse "$TRACES/multirank/synthetic-8" | events "$figures")" "[3520,104,700071537]"
}

# The code, rank and count of each warning that tl-parse gives.
warnings() {
    tl-parse "$@" 2>/dev/null | awk -F'\t' '$1 == "#warning" { print $3, $2, ($5 ~ /^count/ ? $5 : "once") }' | sort
}

@test "a fused trace gives the warnings of its ranks again, and so does a fusion of it" {
    late_job 3 0
    jq -c '(first(.traceEvents[] | select(.cat == "kernel")) | .dur) = -5' job/rank2.json >damaged
    mv damaged job/rank2.json
    truncate -s -40 job/rank1.json
    expected=$'code=bad-duration 2 count=1\ncode=truncated 1 once'
    same "$(warnings job/*)" "$expected"
    tl-fuse job -o fused.json
    same "$(warnings fused.json)" "$expected"
    tl-fuse fused.json --category kernel -o again.json
    same "$(warnings again.json)" "$expected"
    run -1 tl-parse --strict fused.json
    tl-fuse --ranks 0 job -o sound.json
    tl-parse --strict sound.json >/dev/null
}

@test "a fused trace keeps its count of steps, and counts unlinked kernels if its profiler does" {
    tl-tree "$SAMPLE" >tree.tl
    tl-fuse --category kernel -o fused.json tree.tl
    same "$(tl-parse fused.json | grep -o 'steps=.*')" steps=3
    printf 'Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n4,k,1000,3000\n' >k.csv
    tl-fuse k.csv -o fused.json
    contains "$(tl-parse fused.json)" count_unlinked=true
}

@test "--tracks adds the findings, the idle time and the critical path, as the other programs give them" {
    tl-fuse --tracks "$SAMPLE" >fused.json
    tracks='(map(select(.name == "thread_name") | {(.tid | tostring): .args.name}) | add) as $names
        | map(select(.cat == "tl_track") | .track = $names[.tid | tostring])'
    same "$(events "$tracks"' | map(select(.track | startswith("finding")) | .name) | unique | .[]' <fused.json | jq -r .)" \
        "$(tl-advise --no-frames "$SAMPLE" | columns findings finding | LC_ALL=C sort)"
    near "$(events "$tracks"' | map(select(.track == "idle").dur) | add' <fused.json)" \
        "$(tl-sum --by class "$SAMPLE" | cell sum idle wall_us)" 0.01
    near "$(events "$tracks"' | map(select(.track == "critical path" and .args.class == "comm").dur) | add' <fused.json)" \
        "$(tl-path --sheet critical_path "$SAMPLE" | columns critical_path window class time_us |
            awk -F'|' '$1 != "trace" && $2 == "comm" { t += $3 } END { printf "%.3f", t }')" 0.01
    same "$(events 'map(select(.cat != "tl_track" and .ph != "M"))' <fused.json)" "$(tl-fuse "$SAMPLE" | events 'map(select(.ph != "M"))')"
    same "$(tl-sum fused.json | columns sum wall_us)" "$(tl-sum "$SAMPLE" | columns sum wall_us)"
}

@test "each rank's tracks lie in its own GPU's process, and stay whatever events are chosen" {
    tl-fuse --tracks --align-clocks --collectives "$ROOT/tests/data/job" >fused.json
    same "$(events 'map(select(.cat == "tl_track").pid) | unique' <fused.json)" \
        "$(events 'map(select(.cat == "kernel").pid) | unique' <fused.json)"
    same "$(tl-fuse --tracks --ranks 1 "$ROOT/tests/data/job" | events 'map(select(.cat == "tl_track").pid) | unique | length')" 1
}
