#!/usr/bin/env bats

load helpers
load advice

path() {
    events | tl-path "$@" 2>/dev/null
}

# The classes of each window that have any time, longest first.
classes() {
    columns critical_path class time_us | sed -n 's/|/=/; s/\.0$//; /=0$/!p' | paste -sd' '
}

@test "a gap is host wait, kernel wait or other, and a side stream hides none of them" {
    out=$({
        launch a 0 10 100
        launch b 10 120 100
        launch c 20 260 100
        launch d 400 410 100
        launch e 30 230 10 side 9
    } | path --sheet idle)
    same "$(columns idle stream host_wait_us kernel_wait_us other_us events <<<"$out")" \
        'all|43.0|47.0|0.0|5
7|43.0|17.0|40.0|4
9|0.0|0.0|0.0|1'
}

@test "host wait ends when the launch returns" {
    out=$({ launch a 0 10 91 && launch b 100 105 5; } | path --sheet idle)
    same "$(columns idle host_wait_us kernel_wait_us <<<"$out" | head -1)" '2.0|2.0'
}

@test "time in which the host waits for the GPU is no host wait" {
    out=$({ launch a 0 10 10 && echo 'api|1|5|95|cudaDeviceSynchronize|corr=7' && launch b 110 115 5; } |
        path --sheet idle)
    same "$(columns idle host_wait_us kernel_wait_us other_us <<<"$out" | head -1)" '13.0|2.0|80.0'
}

@test "host wait goes to the user's frame, else the annotation, else the outermost op" {
    { launch a 0 5 5 && launch b 100 110 5 && cat; } >trace <<'END'
py|1|20|20|model.py(3): forward
py|1|25|10|lib/torch/nn/module.py(9): call
range|1|0|200|ProfilerStep#1
range|1|15|35|load
op|1|45|25|outer
op|1|55|5|inner
END
    same "$(path --sheet idle_sites <trace | columns idle_sites site time_us)" '(untraced)|35.0
model.py(3): forward|20.0
outer|20.0
load|15.0
b|3.0'
    same "$(path --sheet idle_sites --no-frames --top 2 <trace | cell idle_sites load time_us)" 35.0
}

@test "launches gives delays and the depth of the queue" {
    out=$(many 1030 20000 | path --sheet launches)
    same "$(columns launches stream events max_delay_us max_queue queue_full_us shorter_than_call <<<"$out" | tail -1)" \
        '7|1030|19997.0|1030|9775.0|1030'
}

@test "a pageable read blocks and a pinned one does not; a sync record narrows what is awaited" {
    out=$({
        copy 'Memcpy DtoH (Device -> Pageable)' 0 50 40 5 4
        copy 'Memcpy DtoH (Device -> Pinned)' 60 50 70 5 5000
        launch a 120 130 15
        echo 'api|1|140|60|cudaStreamSynchronize|corr=900'
        echo 'sync|8|141|58|Stream Sync|corr=900'
    } | path)
    same "$(columns syncs call root_op count host_us awaited <<<"$out")" \
        'cudaStreamSynchronize||1|60.0|0
cudaMemcpyAsync|aten::copy_|1|50.0|1'
    same "$(cell copies 'Memcpy DtoH (Device -> Pinned)' GB/s <<<"$out")" 1.0
    same "$(columns copies direction <<<"$out" | uniq)" D2H
}

@test "a step owns what it launches, whenever that runs, and the slow one names its part" {
    out=$(for step in 0 1 2; do
        at=$((5 + step * 110 + (step == 2) * 50))
        echo "range|1|$((step * 20))|20|ProfilerStep#$step"
        launch a $((step * 20)) "$at" 100
        launch b $((step * 20 + 10)) $((at + 100)) $((step == 1 ? 60 : 10)) ncclKernel
    done | path)
    same "$(columns steps step time_us exposed_comm_us slow slow_part excess_us <<<"$out")" \
        '0|115.0|10.0|False||
1|160.0|60.0|True|exposed communication|45.0
2|110.0|10.0|False||'
    contains "$(columns answer answer <<<"$out")" 'Step 1 is slow'
}

@test "an engine's steps are compared within their phase, and each has a critical path" {
    for step in 0 1 2 3; do
        echo "range|1|$((step * 100))|$((step == 3 ? 900 : 100))|step[$( ((step == 3)) && echo EXTEND || echo DECODE) bs=2]"
        launch a $((step * 100)) $((step * 100 + 20)) 10
    done >trace
    same "$(path <trace | columns steps phase time_us slow | uniq)" $'decode|100.0|False\nprefill|900.0|False'
    same "$(path --step 2 <trace | columns critical_path window window_us | uniq)" 'step 2|30.0'
}

@test "the critical path follows a sync, a stream's wait, a gap and a launch" {
    { launch a 0 10 50 && launch b 5 62 38 && launch c 30 105 20 last 9 && cat; } >trace <<'END'
api|1|12|1|cudaEventRecord|corr=800
api|1|14|1|cudaStreamWaitEvent|corr=801
api|1|40|90|cudaDeviceSynchronize|corr=802
op|1|137|3|after
END
    wanted='compute=108 launch=9 untraced=7 stream_wait=5 sync=5 host=4 kernel_gap=2'
    out=$(path <trace)
    same "$(classes <<<"$out")" "$wanted"
    same "$(columns critical_path inferred <<<"$out" | uniq)" True
    echo 'sync|9|14|1|Stream Wait Event|corr=801|wait_on_stream=7|wait_on_cuda_event_record_corr_id=800' >>trace
    out=$(path <trace)
    same "$(classes <<<"$out")" "$wanted"
    same "$(columns critical_path inferred <<<"$out" | uniq)" False
    contains "$(columns critical_path_events class name time_us <<<"$out")" 'compute|last|20.0'
}

@test "behind a backlog, the path of a step or range begins where the one before it ends" {
    for step in 0 1 2; do
        echo "range|1|$((step * 10))|10|ProfilerStep#$step"
        launch a $((step * 10)) $((100 + step * 51)) 50
    done >trace
    same "$(path --step 2 <trace | classes)" 'compute=50 kernel_gap=1'
    same "$(path --range 'Prof*' <trace | columns critical_path window_us | uniq)" $'150.0\n51.0'
}

@test "--step takes the numbers, runs and lists that tl-select takes" {
    for step in 0 1 2 3; do
        echo "range|1|$((step * 100))|100|ProfilerStep#$step"
        launch a $((step * 100)) $((step * 100 + 20)) 10
    done | events >trace.tl
    windows() {
        tl-path --sheet critical_path "$@" trace.tl 2>/dev/null | columns critical_path window | uniq | cut -d'#' -f2 | paste -sd' '
    }
    same "$(windows --step 2)" 2
    same "$(windows --step 1-2)" '1 2'
    same "$(windows --step 3,0-1 --step 2)" '3 0 1 2'
    same "$(windows --step 2-99)" '2 3'
    run -1 tl-path --step 1,7-9 trace.tl
    contains "$output" 'no step from 7 to 9'
    for program in tl-path tl-select; do
        for word in one 2-1 1- -1 '1,' ''; do
            run -2 "$program" --step="$word" trace.tl
            contains "$output" "--step takes numbers such as 7, 7-9 or 7,9, not '$word'"
        done
    done
}

@test "clocks that disagree do not send the walk in a circle" {
    out=$(path <<'END'
op|1|0|5|first
api|1|10|10|cudaDeviceSynchronize|corr=1
api|1|20|5|cudaLaunchKernel|corr=2
kernel|7|20|0|early|corr=2
END
    )
    same "$(classes <<<"$out")" 'host=20 untraced=5'
}

@test "memory gives the peak and the ops that hold it" {
    out=$(path <<'END'
op|1|0|10|aten::zeros
op|1|20|10|aten::mm
mem|1|1|0|[memory]|Bytes=100|Addr=1|Total Allocated=1100|Device Id=0|Device Type=1
mem|1|2|0|[memory]|Bytes=50|Addr=2|Total Allocated=1150|Device Id=0|Device Type=1
mem|1|3|0|[memory]|Bytes=-50|Addr=2|Total Allocated=1100|Device Id=0|Device Type=1
mem|1|21|0|[memory]|Bytes=400|Addr=2|Total Allocated=1500|Device Id=0|Device Type=1
mem|1|22|0|[memory]|Bytes=8|Addr=9|Total Allocated=8|Device Id=-1|Device Type=0
mem|1|40|0|[memory]|Bytes=-100|Addr=1|Total Allocated=1400|Device Id=0|Device Type=1
END
    )
    same "$(columns memory device peak_bytes peak_op start_bytes end_bytes <<<"$out")" \
        '0|1500|aten::mm|1000|1400
host|8|aten::mm|0|8'
    same "$(columns memory_holders op bytes <<<"$out" | head -3)" '(allocated before the trace)|1000
aten::mm|400
aten::zeros|100'
    same "$(columns memory_timeline allocated_bytes <<<"$out" | paste -sd' ')" '1100 1150 1100 1500 1400 8'
}

@test "what cannot be given is refused with a remedy" {
    run -2 tl-path --sheet idel "$SAMPLE"
    contains "$output" 'the sheets are: answer, idle'
    run -1 tl-path --step 999 "$SAMPLE"
    contains "$output" 'no step 999'
    run -1 tl-path --range nothing "$SAMPLE"
    contains "$output" "no range 'nothing'"
    tl-parse "$SAMPLE" >plain.tl
    run -1 tl-path --sheet memory plain.tl
    contains "$output" 'add --memory to tl-parse'
}

@test "a tree 50,000 deep is walked, and as many nested windows are refused" {
    awk 'BEGIN { for (i = 0; i < 50000; i++) printf "op|1|%d|%d|deep\nrange|1|%d|%d|nest\n", i, 200000 - 2 * i, i, 200000 - 2 * i }' |
        events | tl-tree 2>/dev/null >deep.tl
    same "$(tl-path deep.tl | classes)" host=200000
    run -1 tl-path --range nest deep.tl
    contains "$output" 'overlap more than 64 deep'
}

@test "idle time and queues by stream are those that Holistic Trace Analysis gives" {
    needs_corpus
    figures() {
        tl-path --sheet idle --sheet launches "$(real "$1")" 2>/dev/null >sheets
        paste -d'|' <(columns idle stream idle_us <sheets) \
            <(columns launches max_queue <sheets) | sed '1d; s/\.0//g' | paste -sd' '
        columns launches events median_delay_us max_delay_us delays_over_100us calls_over_50us \
            shorter_than_call <sheets | sed -n '1s/\.0//gp'
    }
    same "$(figures alexnet-sync)" $'7|12855111|18 20|12011721|2\n98|32.5|1533|43|11|32'
    same "$(figures simple-add)" $'7|15976830|5 20|13582784|1\n98|3.5|874|22|10|37'
    same "$(figures event-sync-streams)" $'20|32|1 24|15|1 28|15|2\n6|3|6|0|0|3'
    same "$(figures recsys-train)" '7|183214|288 20|434879|10 21|285884|2 22|342287|22
9450|605|11684|6098|30|3704'
}

@test "critical paths of real traces" {
    needs_corpus
    of() {
        tl-path --sheet critical_path "${@:2}" "$(real "$1")" 2>/dev/null
    }
    forward() {
        of "$1" --range '[param|pytorch.model.alex_net|0|0|0|measure|forward]' | grep -v $'\t266$'
    }
    same "$(of alexnet-sync | classes)" \
        'host=43294259 untraced=68685 memcpy=55503 compute=3712 launch=2016 sync=99 kernel_gap=50 stream_wait=1'
    same "$(forward alexnet-sync | classes)" \
        'host=32056 compute=3712 untraced=176 kernel_gap=50 launch=30 sync=8 stream_wait=1'
    same "$(of simple-add | classes)" 'host=41394449 untraced=143717 memcpy=39080 launch=1555 sync=105'
    same "$(forward simple-add | classes)" 'host=241735 untraced=1146'
    same "$(of event-sync-streams | grep -v 'step [0-9]' | classes)" \
        'untraced=18723 host=1056 compute=123 launch=15 sync=13'
    # The last kernel of step 1009 ends 139 us after the first op of step 1010 starts. That time is
    # in the first window only, so the two add up to 152,488 us: from the first op to the last end.
    same "$(of recsys-train --step 1009 --step 1010 | classes)" \
        'host=44629 untraced=14076 compute=11268 comm=4850 kernel_gap=621 launch=116 sync=73 memcpy=20 stream_wait=1 host=44915 untraced=13474 compute=10017 comm=8115 launch=121 kernel_gap=89 sync=84 memcpy=16 stream_wait=3'
}

@test "sites, syncs, copies and steps of real traces" {
    needs_corpus
    tl-path "$(real h100-bert)" >bert
    same "$(columns idle host_wait_us host_wait_gaps events <bert | head -1)" '3496.135|60|61'
    same "$(columns idle_sites site <bert | head -1)" 'transformers/models/bert/modeling_bert.py(364): forward'
    near "$(columns idle_sites time_us <bert | head -1)" 857.4 0.05
    same "$(cell memory 0 peak_bytes <bert)" 101305344
    tl-path "$(real recsys-train)" >recsys
    same "$(columns idle host_wait_us kernel_wait_us <recsys | head -1)" '65134.0|10730.0'
    same "$(columns idle_sites site time_us <recsys | head -1)" \
        'autograd::engine::evaluate_function: AddmmBackward0|16950.0'
    same "$(columns syncs call count host_us <recsys |
        awk -F'|' '$1 == "cudaMemcpyAsync" { n += $2; t += $3 } END { print n, t }')" '60 75663'
    same "$(cell copies 'Memcpy HtoD (Pinned -> Device)' count <recsys)" 150
    near "$(cell copies 'Memcpy HtoD (Pinned -> Device)' GB/s <recsys)" 8.369
    same "$(columns steps slow step host_us busy_us exposed_comm_us <recsys | grep True)" \
        'True|1014|81120.0|67302.0|17626.0'
}

@test "the classes add up to their window on every trace of the corpus" {
    needs_corpus
    local trace windows=0
    while read -r trace; do
        tl-path --sheet critical_path "$trace" 2>/dev/null >sheets || { echo "$trace" && false; }
        count=$(columns critical_path window_us time_us <sheets | awk -F'|' '
            { sum += $2 }
            NR % 9 == 0 { if (sum - $1 > 0.0005 || $1 - sum > 0.0005) exit 1; sum = 0 }
            END { print NR / 9 }') || { echo "$trace" && false; }
        windows=$((windows + count))
    done < <(find "$TRACES" -type f \( -name '*.json*' -o -name '*.pb*' -o -name '*.pftrace*' \) \
        ! -name '*manifest.json')
    ((windows > 100))
}

@test "a copy's direction is read from each profiler's spelling" {
    local name events='' at=0
    for name in 'Memcpy HtoD (Pinned -> Device)' MemcpyD2H 'Memcpy PtoP (Device -> Device)' \
        MEMORY_COPY_HOST_TO_DEVICE 'Memcpy HtoH'; do
        events+="${events:+,}{\"ph\":\"X\",\"cat\":\"gpu_memcpy\",\"name\":\"$name\",\"pid\":0,\"tid\":7,"
        events+="\"ts\":$((at += 100)),\"dur\":10,\"args\":{\"stream\":7,\"correlation\":$at}}"
    done
    echo "{\"traceEvents\":[$events]}" >copies.json
    same "$(tl-path --sheet copies copies.json | columns copies direction | xargs)" 'H2D D2H D2D H2D other'
}
