#!/usr/bin/env bats

load helpers
load advice

# The start and duration of the events of these names, after a change.
times_of() {
    NAMES=" $1 " awk -F'\t' '!/^#/ && index(ENVIRON["NAMES"], " " $9 " ") {
        printf "%s %s=%g+%g\n", $2, $9, sprintf("%.1f", $7), sprintf("%.1f", $8) }' |
        sort -s -n -k1,1 | cut -d' ' -f2 | paste -sd' '
}

# after NAMES OPTION...
after() {
    events | tl-whatif "${@:2}" 2>/dev/null | times_of "$1"
}

# The step time after a change, over that before.
ratio() {
    tl-whatif --text "$@" 2>/dev/null | awk '
        { time = $2 * ($3 == "s" ? 1000 : $3 == "ms" ? 1 : 0.001) }
        $1 == "before" { before = time }
        $1 == "after" { printf "%.2f\n", time / before }'
}

# Three steps of 200 us. In each the host loads for 50 us, launches 100 us of work and waits for it.
loop() {
    for at in 0 200 400; do
        echo "range|1|$at|200|ProfilerStep#$((at / 200))"
        echo "range|1|$at|50|load"
        launch mm $((at + 50)) $((at + 60)) 100 gemm
        echo "api|1|$((at + 60))|105|cudaStreamSynchronize|corr=$((at + 1))"
    done | events
}

@test "a faster kernel moves the queue behind it, but nothing ahead of its launch" {
    { launch x 0 10 100 a && launch y 10 111 100 b && launch z 150 212 10 c; } >trace
    same "$(after 'a b c' --scale kernel:a=0.5 <trace)" 'a=10+50 b=61+100 c=162+10'
    same "$(after 'a b c' --scale 'kernel:?=0.1' <trace)" 'a=10+10 b=21+10 c=160+1'
    same "$(after 'a b c' --scale op:y=2 --scale kernel:b=1.5 <trace)" 'a=10+100 b=111+300 c=412+10'
}

@test "an overlap of neighbours is kept, and only own time is scaled" {
    same "$({ launch x 0 10 100 a && launch y 10 106 54 b; } | after 'a b' --scale 'kernel:*=0.5')" \
        'a=10+50 b=56+29'
}

@test "host time is scaled once under nested names, and autograd shares the main thread's chain" {
    cat >trace <<'END'
range|1|0|400|train
op|1|0|40|fwd
op|1|10|20|fwd
api|1|12|2|cudaLaunchKernel|corr=1
kernel|7|20|1|a|corr=1
op|2|100|200|autograd::engine::evaluate_function: MmBackward0
api|2|110|2|cudaLaunchKernel|corr=2
kernel|7|118|1|b|corr=2
op|1|350|10|update
END
    same "$(after 'train update' --scale host:fwd=0.5 <trace)" 'train=0+380 update=330+10'
    same "$(after 'train update' --scale 'host:autograd*=0.5' <trace)" 'train=0+300 update=250+10'
    same "$(after 'train update' --scale 'host:*=0.5' <trace)" 'train=0+200 update=175+5'
}

@test "another thread wakes after the main one" {
    { echo 'op|1|0|1000|load' && launch x 1000 1010 5 && launch y 1020 1030 5; } >trace
    printf '%s\n' 'op|3|5|10|early' 'op|3|1040|10|late' >>trace
    same "$(after 'early late' --scale host:load=0.1 <trace)" 'early=5+10 late=140+10'
}

@test "a wait between streams binds after the change, with its record or without" {
    { launch x 0 10 20 a && launch y 50 60 10 b 9 && cat; } >trace <<'END'
api|1|40|1|cudaEventRecord|corr=800
api|1|45|1|cudaStreamWaitEvent|corr=801
END
    same "$(after b --scale kernel:a=10 <trace)" 'b=211+10'
    contains "$(events <trace | tl-whatif --scale kernel:a=10 2>&1)" 'code=inferred-waits'
    echo 'sync|9|45|1|Stream Wait Event|corr=801|wait_on_stream=7|wait_on_cuda_event_record_corr_id=800' >>trace
    events <trace | tl-whatif --scale kernel:a=10 >out 2>/dev/null
    same "$(times_of 'b' <out)" 'b=211+10'
    run -1 grep inferred out
    same "$(grep -v 'cudaStreamWait\|^sync' trace | after b --scale kernel:a=10)" 'b=60+10'
}

@test "a late start follows the event that ended just before, or else stays late and is reported" {
    { launch x 0 10 500 a && launch y 10 512 10 b 9 && launch z 20 1000 10 c 9; } >trace
    same "$(after 'b c' --scale kernel:a=0.2 <trace)" 'b=112+10 c=600+10'
    contains "$(events <trace | tl-whatif --text --scale kernel:a=0.2 2>&1)" \
        'later than any cause explains, and keep that delay (1 event, 0.477 ms'
}

@test "a blocking call keeps its remainder, unless the glob names it" {
    { launch x 0 10 100 a && cat; } >trace <<'END'
range|1|15|200|clean
api|1|20|190|hipFree|corr=900
END
    same "$(after hipFree --scale kernel:a=0.5 <trace)" 'hipFree=20+140'
    same "$(after hipFree --scale host:clean=0 <trace)" 'hipFree=15+195'
    same "$(after hipFree --scale host:hipFree=0 <trace)" 'hipFree=20+90'
    same "$(after hipFree --scale sync:hipFree=0 <trace)" 'hipFree=20+5'
}

@test "a call that did not wait blocks after the change" {
    { launch x 0 10 100 a && cat; } >trace <<'END'
op|1|20|200|load
api|1|220|4|cudaStreamSynchronize|corr=900
END
    same "$(after cudaStreamSynchronize --scale host:load=0 <trace)" 'cudaStreamSynchronize=20+94'
}

@test "a launch that a full queue held is no work of the host" {
    awk 'BEGIN {
        for (i = 0; i < 3000; i++) {
            end = i > 1000 && 110 + 100 * (i - 1000) > at + 5 ? 110 + 100 * (i - 1000) : at + 5
            printf "api|1|%d|%d|cudaLaunchKernel|corr=%d\nkernel|7|%d|99|k|corr=%d\n", at, end - at, i, 10 + 100 * i, i
            at = end + 5
        }
    }' | events >trace.tl
    same "$(ratio --scale kernel:k=0.25 trace.tl)" 0.26
    same "$(ratio --scale 'host:*=0.5' trace.tl)" 1.00
}

@test "ranks meet at a collective, whose transfer alone is scaled, whatever their clocks" {
    for rank in 0 1; do
        at=$((rank * 5000)) work=$((100 + rank * 200))
        {
            launch x "$at" $((at + 10)) "$work" gemm
            launch y $((at + 10)) $((at + 11 + work)) $((340 - work)) ncclDevKernel_AllReduce |
                sed '$s/$/|Collective name="allreduce"|Group size=2|Process Group Name="0"|Process Group Ranks="[0, 1]"/'
        } | events | awk -v rank="$rank" 'BEGIN { FS = OFS = "\t" }
            /^#tl/ { $3 = rank } !/^#(tl|end)/ { $2 = rank } 1' >"rank$rank.tl"
    done
    job() {
        tl-whatif "$@" rank0.tl rank1.tl 2>/dev/null | times_of ncclDevKernel_AllReduce | sed 's/nccl[^=]*=//g'
    }
    same "$(job --scale work:communication=0.5)" '111+220 5311+20'
    same "$(job --rank 1 --scale kernel:gemm=0.5)" '111+90 5161+40'
    same "$(job --rank 0 --scale kernel:gemm=0.5)" '61+290 5311+40'
    contains "$(tl-whatif --text --scale work:communication=0 rank0.tl 2>&1)" 'some ranks are missing'
    run -1 tl-whatif --rank 2 --scale kernel:gemm=0 rank0.tl rank1.tl
    contains "$output" 'no trace of rank 2'
}

@test "the text, the #step lines and the other programs agree on the new step" {
    loop >trace.tl
    same "$(tl-whatif --text --scale host:load=0 --scale kernel:gemm=0.5 trace.tl 2>/dev/null)" \
        $'Step time\n  before  200.00 µs\n  after   100.00 µs  (50.0% less, at best)'
    contains "$(tl-whatif --text --scale kernel:gemm=0.999 trace.tl 2>/dev/null)" '(no gain)'
    tl-whatif --scale host:load=0.5 --scale kernel:gemm=0.5 trace.tl >new.tl 2>/dev/null
    contains "$(cat new.tl)" $'number=1\tpid="100"\tfrom=125.000\tto=250.000\tbegin=125.000\trange_end=250.000'
    contains "$(cat new.tl)" 'whatif="--scale host:load=0.5 --scale kernel:gemm=0.5"'
    same "$(grep -c $'\tgpu=50.000\t' new.tl)" 6
    same "$(tl-perf --sheet summary new.tl 2>/dev/null | columns summary step_us)" 125.0
    same "$(tl-tree new.tl 2>/dev/null | tl-path 2>/dev/null | columns steps time_us | uniq)" 125.0
    same "$(tl-select --step 2 new.tl | tl-perf --sheet summary 2>/dev/null | columns summary step_us)" 125.0
    for program in tl-sum tl-advise tl-model tl-fuse tl-whatif; do
        "$program" new.tl >out 2>/dev/null
        test -s out
    done
}

@test "steps stay apart when the host takes no time" {
    loop | tl-whatif --scale 'host:*=0' 2>/dev/null | tl-tree >new.tl 2>/dev/null
    same "$(grep -c '^#step' new.tl)" 3
}

@test "annotations on a stream and sync records move with their events" {
    { launch x 0 10 100 a && launch y 10 111 100 b && cat; } >trace <<'END'
api|1|20|195|cudaStreamSynchronize|corr=900
sync|7|20|195|Sync|corr=900
END
    same "$(events <trace | sed $'$i gpurange\t0\t99\t.\t0\t7\t111\t100\tmark' |
        tl-whatif --scale 'kernel:*=0.5' 2>/dev/null | times_of 'Sync mark')" 'Sync=20+95 mark=61+50'
}

@test "clocks that make a circle of causes still give back every time" {
    events >trace.tl <<'END'
api|1|10|10|cudaDeviceSynchronize|corr=1
api|2|5|2|cudaLaunchKernel|corr=2
api|2|8|1|cudaStreamWaitEvent|corr=3
api|1|21|30|cudaMemcpy|corr=4
memcpy|7|2|3|Memcpy DtoH (Device -> Pageable)|corr=4
kernel|7|6|10|early|corr=2
END
    same "$(tl-whatif trace.tl 2>/dev/null)" "$(tl-tree trace.tl 2>/dev/null)"
}

@test "a change that cannot be read is a usage error, and one that fits nothing a warning" {
    loop >trace.tl
    for scale in GEMM work:GEMM work:=1 work:GEMM= work:GEMM=-1 'host:*=-0' 'sync:*=0.5' work:GEMM=nan work:GEMM=50% work:GEMM=0,5 wait:host=0; do
        run -2 tl-whatif --scale "$scale" trace.tl
        contains "$output" "--scale $scale: "
    done
    run -2 tl-whatif --scale kernels:a=1 trace.tl
    contains "$output" 'the kinds are host, sync, class, work'
    run -0 tl-whatif --text --scale 'op:a::b=c=2' trace.tl
    contains "$output" 'a change fits nothing (op:a::b=c=2)'
    run -1 tl-whatif --scale 'kernel:*=1e300' trace.tl
    contains "$output" 'use smaller factors'
}

@test "no change gives back every line of every trace of the corpus" {
    needs_corpus
    local trace count=0
    while read -r trace; do
        cmp <(tl-tree "$trace" 2>/dev/null) <(tl-whatif "$trace" 2>/dev/null || echo failed) || { echo "$trace" && false; }
        count=$((count + 1))
    done < <(find "$TRACES" -type f \( -name '*.json*' -o -name '*.pb*' -o -name '*.pftrace*' -o -name '*.sqlite*' \) \
        ! -name '*manifest.json' ! -name 'execution_details.json' && ls -d "$TRACES"/multirank/*)
    ((count > 80))
}

@test "real traces gain only as far as their other limits allow" {
    needs_corpus
    of() {
        ratio --scale "$2" "$TRACES/pytorch/$1.json.gz"
    }
    same "$(of h100-bert work:GEMM=0.5) $(of h100-bert 'host:*=0.5')" '1.00 0.50'
    same "$(of h100-qwen work:GEMM=0.5) $(of h100-timesformer work:GEMM=0.5)" '0.94 0.93'
    same "$(of epoch-ns 'kernel:*=0.5') $(of nccl-train work:communication=0)" '0.51 1.00'
    same "$(ratio --scale work:communication=0 "$TRACES/multirank/dlrm-v100-8")" 1.00
    same "$(ratio --scale work:communication=0 "$TRACES"/multirank/dlrm-v100-8/worker1_*)" 0.60
}

@test "a graph's branch that ended early binds after the change" {
    {
        echo 'api|1|0|5|cudaGraphLaunch|corr=1'
        for at in 10 132; do
            printf 'kernel|%s|%s|%s|%s|corr=1\n' 7 $at 20 fork 7 $((at + 21)) 100 main 9 $((at + 21)) 60 side
        done
        echo 'kernel|7|254|10|last|corr=1'
    } >trace
    same "$(after 'fork last' --scale kernel:main=0.1 <trace)" 'fork=10+20 fork=92+20 last=174+10'
}

@test "without launches, a stream that is seldom used holds back no other" {
    printf 'kernel|%s|%s|%s|%s\n' 9 0 10 rare 7 100 900 long 9 1100 10 rare 7 1111 10 next >trace
    same "$(after 'rare next' --scale kernel:long=0.1 <trace)" 'rare=0+10 rare=290+10 next=301+10'
}

@test "a wait is known under its versioned and per-thread names" {
    for name in cudaStreamSynchronize_ptsz cuCtxSynchronize_v2 cuMemFree_v2; do
        same "$({ launch x 0 10 100 a && echo "api|1|20|95|$name|corr=900"; } | after $name --scale kernel:a=0.5)" \
            "$name=20+45"
    done
}

@test "XLA's waits, which its profiler omits, are found from the GPU's queue" {
    { launch x 0 10 1000 a && launch y 1050 1060 10 b && launch z 3000 3010 10 c; } | events >plain.tl
    sed $'1a #meta\t0\tformat=xplane' plain.tl >xla.tl
    same "$(tl-whatif --scale kernel:a=0.5 xla.tl 2>/dev/null | times_of 'b c')" 'b=560+10 c=2510+10'
    same "$(tl-whatif --scale kernel:a=0.5 plain.tl 2>/dev/null | times_of 'b c')" 'b=1060+10 c=3010+10'
}
