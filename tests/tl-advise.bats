#!/usr/bin/env bats

load helpers
load advice

# The rules of the findings on a trace, best first.
rules() {
    events | tl-advise 2>/dev/null | columns findings rule | paste -sd' '
}

json() {
    events | tl-advise --json "${@:2}" 2>/dev/null | jq -r "$1"
}

# of RULE MEMBER: a member of that rule's findings.
of() {
    json ".findings[] | select(.rule == \"$1\") | .$2" "${@:3}"
}

# gemm AT START DUR [KERNEL]: a product whose roofline on an H100 is 139 us.
gemm() {
    launch aten::mm "$1" "$2" "$3" "${4:-gemm_kernel}" 7 "$(tensors 4096,4096 4096,4096)"
}

# wait_for AT UNTIL [OP]: the host blocks on the GPU.
wait_for() {
    echo "op|1|$1|$(($2 - $1))|${3:-aten::item}"
    echo "api|1|$(($1 + 1))|$(($2 - $1 - 2))|cudaStreamSynchronize|corr=$1"
}

# steps PERIOD BODY [COUNT]: BODY takes the start of a step, and its number.
steps() {
    local step
    for ((step = 0; step < ${3:-4}; step++)); do
        echo "range|1|$((step * $1))|$1|ProfilerStep#$step"
        "$2" $((step * $1)) "$step"
    done
}

# queued BODY: steps of 100 us on the host, whose kernels run back to back from 1000 us on, 1000 us
# a step. BODY takes the step's start on the host and on the GPU.
queued() {
    local step
    for step in 0 1 2 3; do
        echo "range|1|$((step * 100))|100|ProfilerStep#$step"
        "$1" $((step * 100)) $((10 + step * 1000))
    done
}

# Products at 70% of their roofline.
healthy() {
    local i
    for i in 0 1 2 3 4; do gemm $(($1 + i * 10)) $(($2 + i * 200)) 200; done
}

slow() {
    gemm "$1" "$2" 1000
}

# The host's part of a step of 1000 us is a range of 600; then it waits for a product of 200.
host_range() {
    echo "range|1|$1|600|$NAME"
    gemm $(($1 + 600)) $(($1 + 610)) 200
    wait_for $(($1 + 605)) $(($1 + 812))
}

@test "a healthy trace has no finding, and each form says what it saw" {
    same "$(queued healthy | rules)" ''
    contains "$(queued healthy | events | tl-advise --text | paste -sd' ')" \
        'would gain 1% here. Most GPU time goes to aten::mm [4096,4096],[4096,4096], at 69% of its roofline.'
    contains "$(queued healthy | events | tl-advise --markdown)" 'No system finding.'
}

@test "a slow GEMM gains the way to its roofline, unless the host is as slow" {
    same "$(queued slow | json '.findings[] | [.rule, .subject, .bound, (.efficiency, .impact | round)] | join(" ")')" \
        'roofline GEMM compute 14 86'
    paced() { gemm "$1" $(($1 + 10)) 990; }
    same "$(steps 1000 paced | of roofline 'impact | round')" 0
    contains "$(steps 1000 paced | of roofline evidence)" 'sets the pace'
}

@test "work without a roofline is not judged, and gets no guess" {
    opaque() { launch my::op "$1" "$2" 1000; }
    same "$(queued opaque | json '.findings[] | "\(.rule) \(.impact)"')" 'unmodelled null'
    contains "$(queued slow | of unmodelled remedy --gpu none)" --gpu
}

@test "products in full fp32 gain the ratio of the peaks, and those in TF32 nothing" {
    plain() { launch aten::mm "$1" "$2" 1000 "$KERNEL"; }
    same "$(KERNEL=ampere_sgemm_128x64_tn queued plain | of tf32 'impact | round' --gpu A100)" 88
    same "$(KERNEL=ampere_sgemm_128x64_tn queued plain | of tf32 impact --gpu none)" null
    same "$(KERNEL=sm80_xmma_gemm_f32f32_tf32f32_f32 queued plain | rules)" unmodelled
    both() {
        launch aten::mm "$1" "$2" 500 sm80_xmma_gemm_f32f32_tf32f32_f32
        launch aten::mm $(($1 + 10)) $(($2 + 500)) 500 ampere_sgemm_32x32_nn
    }
    same "$(queued both | rules)" unmodelled
}

@test "the loader and other work of the host are named, with the remedy that the trace lacks" {
    export NAME='enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__'
    same "$(steps 1000 host_range | of data_loader 'impact | round')" 60
    contains "$(steps 1000 host_range | of data_loader remedy)" num_workers
    NAME=${NAME/SingleProcess/MultiProcessing}
    contains "$(steps 1000 host_range | of data_loader remedy)" 'do not keep up'
    NAME=write_logs
    same "$(steps 1000 host_range | of host_work 'subject, (.impact | round)' | paste -sd' ')" 'write_logs 60'
}

@test "removing a wait gains the host's work that it keeps from overlapping" {
    stalling() {
        healthy "$1" $(($1 + 10))
        wait_for $(($1 + 50)) $(($1 + 1012))
    }
    same "$(steps 1250 stalling | of synchronisation 'impact | round')" 20
    contains "$(steps 1250 stalling | of synchronisation command)" 'sync:aten::item=0'
    same "$({ queued healthy && wait_for 390 4012; } | rules)" ''
}

@test "a wait's remedy follows what is copied, and other GPUs' waits do not count" {
    copying() {
        healthy "$1" $(($1 + 10))
        copy "Memcpy $WAY" $(($1 + 50)) 965 $(($1 + 1011)) 2 4 | sed s/Async//
    }
    contains "$(WAY='HtoD (Pageable -> Device)' steps 1250 copying | of synchronisation remedy)" 'pin them'
    [[ $(WAY='HtoD (Pinned -> Device)' steps 1250 copying | of synchronisation remedy) == *'GPU, or copy'* ]]
    contains "$(WAY='DtoH (Device -> Pinned)' steps 1250 copying | of synchronisation remedy)" 'a step later'
    needs_corpus
    tl-advise --json "$TRACES/nsys/h100-pipeline.sqlite.gz" 2>/dev/null |
        jq -e '(.findings[] | select(.rule == "synchronisation") | .time_us) < .total_us'
}

@test "where the host sets the pace, fusing gains its launches" {
    eager() {
        local at name
        for at in $1 $(($1 + 300)); do
            for name in gemm gelu_elementwise add_elementwise; do
                launch "aten::$name" "$at" $((at + 10)) 20 "${name}_kernel" | sed '1s/|4|/|100|/'
                at=$((at + 100))
            done
        done
    }
    contains "$(steps 600 eager | of fusion command)" '--scale host:aten::gelu_elementwise=0.5'
    same "$(steps 600 eager | of fusion 'impact | round')" 33
}

@test "given a whole job, free communication gains only what the late rank allows" {
    mkdir job
    for rank in 0 1; do
        meeting() {
            local work=$((200 + rank * 700))
            launch my::op "$1" "$2" $work
            launch record_param_comms $(($1 + 10)) $(($2 + work)) $((1000 - work)) ncclDevKernel_AllReduce |
                sed '$s/$/|Collective name="allreduce"|Group size=2|Process Group Name="0"|Process Group Ranks="[0, 1]"/'
        }
        queued meeting | events | awk -v rank="$rank" 'BEGIN { FS = OFS = "\t" }
            /^#tl/ { $3 = rank } !/^#(tl|end)/ { $2 = rank } 1' >"job/rank$rank.tl"
    done
    gains() {
        tl-advise --json "$1" 2>/dev/null |
            jq -r '.findings[] | select(.rule == "exposed_communication") | "\(.impact | round) \(.command) \(.remedy | test("^Find the late rank"))"'
    }
    same "$(gains job/rank0.tl)" '80 tl-whatif --scale class:communication=0 rank0.tl false'
    same "$(gains job)" $'10 tl-whatif --scale class:communication=0 job true\n10 tl-whatif --scale class:communication=0 job false'
}

@test "a graph is offered only to a run that has none" {
    sparse() { for i in 0 1 2 3; do launch my::op $(($1 + i * 100)) $(($1 + i * 100 + 10)) 10; done; }
    contains "$(steps 400 sparse | of idle remedy)" 'Capture a graph'
    contains "$(steps 400 sparse | sed s/cudaLaunchKernel/cudaGraphLaunch/ | of idle remedy)" 'Graphs are in use'
}

@test "a title states no share of idle time that the gain exceeds" {
    prompt() { launch my::op "$1" $(($1 + 10)) 100; }
    same "$(steps 400 prompt | of idle 'title, (.impact | round)' | paste -sd' ')" \
        'GPU idle for 75% of the step, waiting for the host 75'
    # Each kernel starts 50 us after its launch returns, but not once it is queued behind another.
    delayed() { launch my::op "$1" $(($1 + 53)) 100; }
    same "$(steps 400 delayed | of idle 'title, (.impact | round)' | paste -sd' ')" 'GPU idle, waiting for the host 75'
    contains "$(steps 400 delayed | of idle evidence)" 'That wait is 62% of the step. The gain is larger'
}

@test "findings call a TPU by its name" {
    NAME=GPUless steps 1000 host_range | events | sed 's/NVIDIA H100 80GB HBM3/TPU v6 Lite/' >trace.tl
    tl-advise --all trace.tl >advice 2>/dev/null
    contains "$(<advice)" 'The TPU waits for the host in GPUless for 60% of the step'
    run -1 grep -w GPU advice
}

@test "frees in the loop are the allocator's" {
    freeing() {
        gemm "$1" $(($1 + 10)) 200
        echo "op|1|$(($1 + 15))|980|aten::empty"
        echo "api|1|$(($1 + 20))|700|cudaFree|corr=$(($1 + 20))"
        echo "api|1|$(($1 + 720))|270|cudaMalloc|corr=$(($1 + 720))"
    }
    same "$(steps 1000 freeing 10 | json '.findings[] | "\(.rule) \(.impact | round)"')" 'allocator 80'
    same "$(steps 1000 freeing 10 | events | tl-perf --layout findings | columns findings command)" \
        'tl-whatif --scale sync:cudaFree=0 --scale host:cudaFree=0 --scale host:cudaMalloc=0 TRACE'
}

@test "start-up and a one-off pause are reported as such" {
    pausing() {
        local at=0 step
        for step in 0 1 2 3 4 5; do
            local pause=$((step == $1 ? 50000 : 0))
            echo "range|1|$at|$((1000 + pause))|ProfilerStep#$step"
            if ((pause)); then echo "op|1|$at|$pause|compile_inner"; fi
            healthy $((at + pause)) $((at + pause + 10))
            at=$((at + pause + 1000))
        done
    }
    same "$(pausing 0 | json '.findings[] | "\(.rule) \(.impact)"')" 'start_up null'
    same "$(pausing 3 | json '.findings[] | "\(.rule) \(.impact)"')" 'pause null'
    contains "$(pausing 3 | of pause evidence)" 'most of it in compile_inner'
}

@test "slow first launches are a cold run, and no case for a graph" {
    same "$(for i in 0 1; do
        echo "api|1|$((i * 9000))|8000|cudaLaunchKernel|corr=$i"
        echo "kernel|7|$((i * 9000 + 8010))|10|kernel$i|corr=$i"
    done | rules)" warm_up
}

@test "idle time while the host is blocked, or with no launch, is unexplained" {
    blocked() {
        gemm "$1" $(($1 + 10)) 200
        wait_for $(($1 + 5)) $(($1 + 995))
    }
    same "$(steps 1000 blocked | rules)" unexplained
    downloading() {
        gemm "$1" $(($1 + 10)) 200
        copy 'Memcpy DtoH (Device -> Pageable)' $(($1 + 5)) 990 $(($1 + 990)) 2 4
    }
    same "$(steps 1000 downloading | rules)" unexplained
    same "$(printf 'kernel|7|%s|10|work%s\n' 0 a 1000 b | rules)" unexplained
}

@test "a selection has no idle time, and a capture no findings" {
    NAME=write_logs steps 1000 host_range | events >whole.tl
    same "$(tl-select --op aten::mm whole.tl | tl-advise --json | jq -c '[.idle_us, .findings]')" '[null,[]]'
    contains "$({
        echo 'api|1|0|1|cudaStreamBeginCapture|corr=100'
        many 9 0 | grep -v ^kernel | awk -F'|' -v OFS='|' '{ $3 += 10; print }'
        echo 'api|1|200|1|cudaStreamEndCapture|corr=101'
    } | events | tl-advise --text 2>/dev/null)" 'graph capture, not a run'
}

@test "only pageable copies are told to pin memory" {
    uploading() {
        copy "Memcpy HtoD ($MEMORY -> Device)" "$1" 2 "$2" 800 8000000
        gemm $(($1 + 10)) $(($2 + 800)) 200
    }
    contains "$(MEMORY=Pageable queued uploading | of copies remedy)" 'Pin memory'
    same "$(MEMORY=Pinned queued uploading | of copies 'subject, (.impact | round), (.remedy | test("Pin"))' | paste -sd' ')" \
        'host-to-device 80 false'
}

@test "exposed collectives and a pipeline's bubble are system findings, and never compute's" {
    talking() {
        gemm "$1" "$2" 200
        launch record_param_comms $(($1 + 10)) $(($2 + 200)) 800 "$KERNEL"
    }
    same "$(KERNEL=ncclDevKernel_AllReduce queued talking | json '.findings[] | "\(.rule) \(.impact | round)"')" \
        'exposed_communication 80'
    same "$(KERNEL=cross_device_reduce_1stage queued talking | rules)" exposed_communication
    same "$(KERNEL=ncclDevKernel_SendRecv queued talking | rules)" bubble
}

# replay HOST_START GPU_START: one launch of the kernels in PARTS, twice over.
replay() {
    local at=$2 part
    echo "api|1|$(($1 + 1))|2|cudaGraphLaunch|corr=$1"
    for part in "${PARTS[@]}" "${PARTS[@]}"; do
        echo "kernel|7|$at|${part##*:}|${part%:*}|corr=$1"
        at=$((at + ${part##*:}))
    done
}

# graph NAME:DUR...: steps that replay those kernels, which take 500 us together.
graph() {
    PARTS=("$@")
    queued replay
}

@test "fusion is found from the kernels alone, inside a graph" {
    same "$(graph gemm:300 rms_norm:120 rope:80 | of fusion 'subject, (.impact | round), .count' | paste -sd'|')" \
        'rms_norm, rope|16|2'
    same "$(graph gemm:300 triton_poi_fused_add:120 triton_red_fused_sum:80 | rules)" unmodelled
    same "$(graph gemm:150 softmax:100 gemm:250 | of unfused_attention 'impact | round')" 20
    same "$(graph implicit_convolve:400 nchwToNhwcKernel:100 | of layout 'impact | round')" 20
    contains "$(graph 'CUDA graph 2:500' | of whole_graph remedy)" --cuda-graph-trace=node
}

@test "an optimiser of many passes is a finding, and a fused one is not" {
    updating() {
        gemm "$1" "$2" 200
        echo "range|1|$(($1 + 9))|40|Optimizer.step#Adam.step"
        launch aten::_foreach_mul_ $(($1 + 10)) $(($2 + 200)) 400 "multi_tensor_apply_kernel<Mul>"
        launch aten::_foreach_add_ $(($1 + 20)) $(($2 + 600)) 400 "multi_tensor_apply_kernel<$FUNCTOR>"
    }
    same "$(FUNCTOR=Add queued updating | of unfused_optimizer 'impact | round')" 40
    [[ $(FUNCTOR=FusedAdam queued updating | rules) != *fus* ]]
}

@test "against a second trace, steps are compared by kind of work, and the parts add up" {
    side() {
        gemm "$1" "$2" "$GEMM"
        launch aten::neg $(($1 + 10)) $(($2 + GEMM)) $((1000 - GEMM)) elementwise_kernel
    }
    GEMM=400 queued side | head -n -7 | events >target.tl
    same "$(GEMM=800 queued side | json '.findings[] | "\(.subject) \(.impact | round)"' --against target.tl)" 'GEMM 40'
    same "$(GEMM=800 queued side | json '.difference[] | "\(.part) \(.delta_us)"' --against target.tl | paste -sd,)" \
        'GEMM -400,elementwise 400,total 0'
    GEMM=800 queued side | events >subject.tl
    contains "$(tl-advise --markdown --against target.tl subject.tl 2>/dev/null | head -1)" \
        '# Workload - Comparative Analysis: H100 vs H100'
    gemm 0 10 100 | events >stepless.tl
    run -1 tl-advise --against stepless.tl subject.tl
    contains "$output" --step-marker
}

@test "an op above its roofline gets a warning and no finding" {
    same "$(gemm 0 10 20 | json '[.warnings[].code, .findings[]] | join(" ")')" above-peak
}

# Runs each finding's command, and the first three together, and checks the step times.
reproduces() {
    local impact command before after
    cp "$1" "./-it's a trace.$(basename "$1" | cut -d. -f2-)"
    tl-advise --json -- "-it's a trace".* 2>/dev/null >advice
    before=$(jq .total_us advice)
    jq -r '.findings | map(select(.impact)) |
        (.[] | "\(.impact) \(.command)"),
        (.[:3] | "\(last.together) tl-whatif \(map(.command | sub("^tl-whatif"; "") | sub(" -- .*"; "")) | add) -- -it*")' \
        advice >commands
    (($(wc -l <commands) > 1))
    while read -r impact command; do
        after=$(bash -o pipefail -c "$command" </dev/null 2>/dev/null | tl-advise --json 2>/dev/null | jq .total_us)
        near "$(jq -n "100 - 100 * $after / $before")" "$impact" 0.02
    done <commands
    rm -- "-it's a trace".*
}

@test "each finding's command gives its figure, whatever the file is called" {
    reproduces "$SAMPLE"
    NAME="it's [odd] * = ok" steps 1000 host_range | events >made.tl
    reproduces made.tl
}

@test "and so it does on real traces" {
    needs_corpus
    for name in mi300-qwen resnet18-no-pool switch-fp32; do reproduces "$(real $name)"; done
    reproduces "$TRACES/inference/sglang-moe-mi300.json.gz"
    reproduces "$TRACES/nsys/h100-pipeline.sqlite.gz"
}

@test "analysis.md has its headings and markers" {
    tl-advise -d out "$SAMPLE"
    same "$(head -1 out/analysis.md)" '# Transformer - H100 Standalone Analysis'
    same "$(sed -n 's/^## //p' out/analysis.md | grep -vx Warnings | paste -sd,)" \
        'Executive Summary,Compute Kernel Optimizations,Kernel Fusion Opportunities (Experimental),System-Level Optimizations,Detailed Analysis,Appendix'
    count=$(jq '.findings | length' out/analysis.json)
    same "$(grep -c '^<!-- impact-begin kind=p_item ' out/analysis.md)" "$count"
    same "$(grep -c '^<!-- reasoning-candidate tier=[a-z]* rank=[0-9]* -->$' out/analysis.md)" "$count"
    same "$(grep -c '^<!-- impact-begin ' out/analysis.md)" "$(grep -cx '<!-- impact-end -->' out/analysis.md)"
    same "$(sed -n 's/^\[Details\](#\(.*\))$/\1/p' out/analysis.md)" \
        "$(sed -n 's/^<a id="\(.*\)"><\/a>$/\1/p' out/analysis.md)"
    grep -qx '<!-- impact-begin kind=p_item category=gemm low=[0-9.]* mid=[0-9.]* high=[0-9.]* -->' out/analysis.md
    grep -q '^### 🔴 P1: ' out/analysis.md
    grep -q ' <!-- top-ops-row low=[0-9.]* high=[0-9.]* -->$' out/analysis.md
    grep -q '| (8192,1024) bf16<br>.* | [0-9.]*% of [0-9.]* TFLOPS | compute-bound |$' out/analysis.md
    tl-advise -o same.md "$SAMPLE" && cmp same.md out/analysis.md
    tl-advise -o same.json "$SAMPLE" && cmp same.json out/analysis.json
}

@test "a name from the trace stays text in a page, a command and a terminal" {
    NAME="<script>\$(touch x)'\\x1b[2J --> [a](b)" steps 1000 host_range | events >odd.tl
    run -0 --separate-stderr tl-advise --markdown odd.tl
    [[ $(grep -v '^    tl-' <<<"$output") != *'<script'* && $output != *$'\e'* ]]
    run -0 --separate-stderr tl-advise --text odd.tl
    [[ $output == *'<script>'* && $output != *$'\e'* ]]
    cp odd.tl TRACE
    bash -c "$(tl-advise --json <odd.tl 2>/dev/null | jq -r '.findings[0].command')" >shown 2>/dev/null
    grep -q '^range.*<script>' shown
    [[ ! -e x ]]
}

@test "bad usage is refused, and a failure spoils no earlier report" {
    run -2 tl-advise --json --markdown "$SAMPLE"
    echo kept >analysis.md
    run -1 tl-advise -o analysis.md missing.json
    same "$(cat analysis.md)" kept
}

@test "tl-perf's layouts add findings, steps and pictures, and change no other sheet" {
    tl-perf "$SAMPLE" >plain
    tl-perf --layout standard --layout findings --layout pictures "$SAMPLE" >all
    same "$(sheet_names <all)" "$(sheet_names <plain) findings steps budget flame timeline_views timeline"
    same "$(awk -F'\t' '$2 !~ /^(sheet=)?(findings|steps|budget|flame|timeline(_views)?)$/' all)" "$(cat plain)"
    same "$(columns findings finding <all)" "$(tl-advise --no-frames "$SAMPLE" | columns findings finding)"
    near "$(columns flame gpu_time_us <all | awk '{ t += $1 } END { printf "%.3f", t }')" \
        "$(tl-sum --by class "$SAMPLE" | columns sum kernel_us | awk '{ t += $1 } END { printf "%.3f", t }')" 0.01
}

# The key and the gain of each finding of tl-advise, or of tl-report.
advised() {
    tl-advise "$@" 2>/dev/null | tl-json --sheet findings | jq -r '"\(.key) \(.["impact (%)"])"'
}

reported() {
    tl-report -q -o report.json "$@" 2>/dev/null
    jq -r 'select(.sheet == "findings") | "\(.key) \(.["impact (%)"])"' report.json
}

@test "tl-report with frames gives the findings of tl-advise" {
    preparing() {
        echo "py|1|$1|900|train.py(1): step"
        echo "py|1|$(($1 + 1))|600|train.py(2): prepare"
        gemm $(($1 + 602)) $(($1 + 610)) 200
        wait_for $(($1 + 607)) $(($1 + 812))
    }
    steps 1000 preparing | events >trace.tl
    contains "$(reported --frames trace.tl)" 'host_work:train.py(2): prepare 60'
    same "$(reported --frames trace.tl)" "$(advised trace.tl)"
    same "$(reported trace.tl)" "$(advised --no-frames trace.tl)"
}

@test "a gain does not depend on how many of the host's events were read" {
    viewing() {
        echo "op|1|$1|90|my::op"
        for i in {1..80}; do echo "op|1|$(($1 + i))|0.5|aten::view"; done
        echo "api|1|$(($1 + 85))|2|cudaLaunchKernel|corr=$1"
        echo "kernel|7|$(($1 + 90))|0.05|work|corr=$1"
    }
    steps 100 viewing | events >trace.tl
    same "$(advised trace.tl)" "$(reported trace.tl)"
    # All that is left of 100 us is the kernel's 0.05, and the usual gap of 1.
    near "$(advised trace.tl | sed -n 's/^idle //p')" 98.95 0.001
}

@test "the flame sheet is bounded, and loses no time" {
    many 3500 40000 | events | tl-perf --layout pictures 2>/dev/null >sheets
    same "$(columns flame gpu_time_us <sheets | awk '{ t += $1 } END { print NR, t }')" '3001 3500'
}

@test "at a terminal the list fits the screen" {
    script -qec "stty rows 16 cols 100; tl-advise $(printf %q "$SAMPLE")" /dev/null </dev/null >screen
    (($(wc -l <screen) < 16))
    contains "$(cat screen)" 'Exposed communication'
    contains "$(cat screen)" '--all adds'
}

@test "the commands of the skill file run" {
    for name in trace before after; do cp "$SAMPLE" $name.json.gz; done
    awk '/^```/ { inside = $0 == "```sh"; next } inside && !/^tl-record/' "$ROOT/docs/skill/SKILL.md" >commands
    (($(wc -l <commands) > 5))
    while read -r command; do
        bash -o pipefail -c "$command" </dev/null >shown 2>errors
        [[ -s shown && ! -s errors ]]
    done <commands
}
