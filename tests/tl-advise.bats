#!/usr/bin/env bats

load helpers
load advice

# The rules of the findings on a trace, as TIER:RULE.
rules() {
    events | tl-advise "$@" 2>/dev/null | columns findings tier rule | tr '|' : | paste -sd' '
}

json() {
    events | tl-advise --json "${@:2}" 2>/dev/null | jq -r "$1"
}

# gemm AT START DUR [KERNEL]: a product whose roofline on an H100 is about 140 to 200 us.
gemm() {
    launch aten::mm "$1" "$2" "$3" "${4:-gemm_kernel}" 7 "$(tensors 4096,4096 4096,4096)"
}

# The least time of that product, rounded up.
at_roofline() {
    gemm 0 10 1000 | json '.findings[0].efficiency * 10 | ceil'
}

# healthy [COUNT]: products at their roofline, back to back, launched well ahead.
healthy() {
    many "${1:-20}" 1000 "$FAST" | sed "s/op[0-9]*$/aten::mm|$(tensors 4096,4096 4096,4096)/"
}

setup_file() {
    FAST=$(at_roofline)
    export FAST
}

# unary NAME AT START DUR: an op on 16 MB, which an H100 passes over in about 10 us.
unary() {
    launch "aten::$1" "$2" "$3" "$4" "$1_kernel" 7 "$(tensors 8388608)"
}

@test "a healthy trace has no finding, and each form says so" {
    same "$(healthy | rules)" ''
    same "$(healthy | json '.findings | length')" 0
    contains "$(healthy | events | tl-advise --text)" 'No rule finds anything to fix.'
    contains "$(healthy | events | tl-advise --markdown)" 'No system finding.'
}

@test "a slow GEMM scores by its distance from the roofline" {
    same "$(gemm 0 10 $((FAST * 4)) | json '.findings[] | [.rule, .bound, .band, (.low, .mid, .high | round)] | join(" ")')" \
        'gemm compute 0-30 56 66 75'
}

@test "an op without a model gets a guess, and says so" {
    same "$(launch my::op 0 10 100 | json '.findings[] | [.bound, .low, .mid, .high] | join(" ")')" \
        'unmodeled 15 30 45'
    contains "$(launch my::op 0 10 100 | json '.findings[0].evidence')" guess
}

@test "a late host is idle time with its site; a prompt one is not" {
    late() {
        healthy 5
        echo 'py|1|1000|4000|train.py(7): load_batch'
        gemm 5000 5010 "$FAST"
    }
    same "$(late | rules)" system:idle
    contains "$(late | json '.findings[0].title')" 'from host wait; largest site train.py(7): load_batch'
    contains "$(late | json '.findings[0].remedy')" Prefetch
    same "$(healthy 6 | rules)" ''
}

@test "gaps between queued kernels are kernel wait, and long ones a wait between streams" {
    spaced() {
        for i in 0 1 2 3 4; do launch my::op $((i * 10)) $((1000 + i * $1)) 20; done
    }
    contains "$(spaced 40 | json '.findings[0].title')" 'from kernel wait'
    contains "$(spaced 80 | json '.findings[0].title')" 'from waits between streams'
    same "$(spaced 21 | rules)" compute:other
}

@test "idle time in a trace without launches is given no cause" {
    bare() {
        printf 'kernel|7|%s|10|work\n' 0 100
    }
    same "$(bare | json '.findings[0].title')" 'GPU idle 82% of the time'
    contains "$(bare | json '.warnings[].code')" no-ops
    contains "$(bare | events | tl-path --sheet answer)" 'cannot show why'
}

@test "eleven copies to or from the host are a finding, and ten are not" {
    copies() {
        healthy
        for ((i = 0; i < $1; i++)); do copy "$2" $((500 + i * 10)) 2 $((900 + i)) 1 4; done
    }
    for name in 'Memcpy DtoH (Device -> Pinned)' 'Memcpy HtoD (Pageable -> Device)'; do
        same "$(copies 11 "$name" | rules)" system:copies
        same "$(copies 10 "$name" | rules)" ''
    done
    same "$(copies 11 'Memcpy DtoD (Device -> Device)' | rules)" ''
}

@test "an all-reduce is exposed, overlaps poorly, or is hidden" {
    reducing() {
        healthy
        launch record_param_comms 500 "$1" "$2" ncclDevKernel_AllReduce 9
    }
    end=$((1000 + 20 * FAST))
    same "$(reducing $end 1000 | rules)" system:exposed_communication
    contains "$(reducing $end 1000 | json '.findings[0].title')" 'Exposed all-reduce'
    same "$(reducing $((end - 50)) 150 | rules)" system:poor_overlap
    same "$(reducing 1000 1000 | rules)" ''
}

@test "a sync that leaves the GPU idle is a finding; one at the end is not" {
    syncing() {
        healthy 5
        echo "op|1|100|$((1002 + 5 * FAST - 100))|aten::item"
        echo "api|1|101|$((1000 + 5 * FAST - 100))|cudaStreamSynchronize|corr=1"
    }
    same "$({ syncing && gemm 4000 4010 "$FAST"; } | rules)" 'system:idle system:synchronisation'
    same "$(syncing | rules)" ''
}

@test "one slow step among even ones is named with its part" {
    steps() {
        for step in 0 1 2 3; do
            echo "range|1|$((step * 100))|100|ProfilerStep#$step"
            gemm $((step * 100)) $((1000 + step * FAST + (step > 2 ? $1 : 0))) $((FAST + (step == 2 ? $1 : 0)))
        done
    }
    contains "$(steps 30 | json '.findings[] | select(.rule == "slow_step") | .title')" \
        'Step 2 is slow by 30 µs'
    contains "$(steps 30 | json '.findings[].title')" 'more computation'
    same "$(steps 0 | rules)" ''
}

@test "the host caps a gain that would take the total below its own time" {
    slow() {
        echo "range|1|0|$1|ProfilerStep#1"
        gemm 0 10 1000
    }
    same "$(slow 900 | json '.findings[0].host_cap')" 10
    contains "$(slow 900 | events | tl-advise | columns findings finding)" 'the host caps the gain at 10.0%'
    same "$(slow 50 | json '.findings[0].host_cap')" null
}

@test "a norm that is written out is a fusion finding, summed over its calls; a fused one is not" {
    norm() {
        for call in 0 1; do
            echo "py|1|$((call * 100))|90|nn.Module: RMSNorm_$call"
            unary neg $((call * 100)) $((1000 + call * 300)) 100
            unary rsqrt $((call * 100 + 10)) $((1100 + call * 300)) 100
            launch aten::sigmoid $((call * 100 + 20)) $((1200 + call * 300)) 100 "$1" 7 "$(tensors 8388608)"
        done
    }
    same "$(norm plain | json '.findings[] | select(.tier == "fusion") | [.site, .rule, .confidence, .count, (.high | floor)] | join(" ")')" \
        'RMSNorm norm high 2 96'
    contains "$(norm plain | json '.findings[] | select(.tier == "compute") | .evidence')" 'fusion P1 (RMSNorm)'
    same "$(norm triton_poi_fused | json '[.findings[] | select(.tier == "fusion")] | length')" 0
}

@test "attention is cut out of a long site, from the GEMM before its softmax to the one after" {
    attention() {
        echo 'py|1|0|900|nn.Module: SelfAttention_0'
        healthy 18
        launch aten::_softmax 300 $((1000 + 18 * FAST)) 500 softmax_kernel 7 "$(tensors 4096,4096)"
        gemm 310 $((1500 + 18 * FAST)) "$FAST"
    }
    same "$(attention | json '.findings[] | select(.tier == "fusion") | [.rule, (.data | length)] | join(" ")')" \
        'attention 3'
}

@test "a collective is no epilogue, and a site inside its namesake counts once" {
    same "$({
        echo 'op|1|0|900|AddmmBackward0'
        healthy 2 | sed 's/^op|1|0|4/op|1|1|3/'
        launch record_param_comms 500 1000 $((2 * FAST)) ncclDevKernel_AllReduce 9
    } | rules)" ''
    same "$({
        echo 'py|1|0|90|nn.Module: Sequential_0'
        echo 'py|1|5|80|nn.Module: Sequential_1'
        unary neg 10 1000 200
        unary sigmoid 20 1200 200
    } | json '.findings[] | select(.tier == "fusion") | .count')" 1
}

@test "remedies follow the evidence" {
    remedy() {
        json '.findings[] | select(.tier == "compute") | .remedy'
    }
    contains "$(launch aten::mm 0 10 900 gemm 7 "$(tensors 4,4096 4096,4096)" | remedy)" 'Enlarge the batch'
    contains "$(gemm 0 10 900 | remedy)" Autotune
    contains "$(launch aten::add 0 10 900 add 7 "$(tensors 1000 1000)" | remedy)" 'Remove the copy or cast'
    contains "$(many 1001 9000 | sed "s/op[0-9]*$/my::op/" | remedy)" foreach
    contains "$(launch aten::layer_norm 0 10 900 norm 7 'dims=[[64,1024],[],[1024],[1024],[],[]]|types=["float","ScalarList","float","float","Scalar","Scalar"]|values=["","[1024]","","","1e-05","True"]' | remedy)" 'fused norm'
    tagged() {
        launch "$1" 0 10 900 "${4:-work}" 7 "category=$2|flops=1e6|moved=1e6|spec=matrix_bf16${3:+|$3}" | remedy
    }
    contains "$(tagged my::attend SDPA_fwd)" 'fused attention backend'
    contains "$(tagged vllm::paged InferenceAttention 'param.c_sq=0|param.g_sq=8')" 'speculative decoding'
    contains "$(tagged vllm::paged InferenceAttention 'param.c_sq=900|param.g_sq=8')" 'chunked prefill'
    contains "$(tagged vllm::paged InferenceAttention '' reshape_and_cache)" 'block sizes'
    contains "$(tagged triton_poi triton)" 'graph breaks'
    same "$(tagged my::experts MoE_unfused)" 'Run more tokens a step, or narrow the weights. Use a fused expert kernel.'
    contains "$({ echo 'py|1|0|9|nn.Module: Attention_0' && launch aten::_softmax 1 10 900 work 7 category=reduce; } | remedy)" \
        'Use fused attention'
    conv() {
        local dims="dims=[[8,64,56,56],[64,$((64 / $2)),3,3],[],[],[],[],[],[],[]]"
        local types='types=["float","float","","ScalarList","ScalarList","ScalarList","Scalar","ScalarList","Scalar"]'
        local values='values=["","","","[1, 1]","[1, 1]","[1, 1]","False","[0, 0]","'$2'"]'
        launch aten::convolution 0 10 900 "$1" 7 "$dims|$types|$values"
    }
    contains "$(conv batched_transpose 1 | remedy)" channels_last
    contains "$(conv conv_kernel 64 | remedy)" depthwise
    contains "$(conv conv_kernel 1 | remedy)" Autotune
}

@test "doubtful evidence gets a warning" {
    codes() {
        json '[.warnings[].code] | join(" ")' "$@"
    }
    same "$(healthy | codes)" no-frames
    contains "$(healthy | codes --gpu none)" no-arch
    contains "$(gemm 0 10 20 | codes)" above-peak
    contains "$({ healthy 11 && gemm 500 9000 20000; } | codes)" unstable-timing
    contains "$(gemm 0 10 "$FAST" | sed 's/^op|1|0|4/op|1|0|5000/' | codes)" host-heavy
    same "$({ launch a 0 10 5 && echo 'kernel|7|0|5|lost|corr=77'; } | codes | tr ' ' '\n' | sort | paste -sd' ')" \
        'no-frames no-shapes unlinked'
    contains "$(launch a 0 10 5 | sed s/cudaLaunchKernel/cudaGraphLaunch/ | codes)" graphs
}

@test "against a second trace, only losses are findings, and the difference adds up" {
    side() {
        gemm 0 100 "$1"
        unary neg 10 $((100 + $1)) "$2"
    }
    side 500 300 | events >target.tl
    same "$(side 1000 100 | json '.findings[] | [.rule, .efficiency] | join(" ")' --against target.tl)" 'gemm 50'
    same "$(side 1000 100 | json '.difference[] | "\(.part) \(.delta_us)"' --against target.tl | paste -sd,)" \
        'gemm -500,idle 0,elementwise 200,remainder 0,total -300'
    side 10 100 | events >beyond.tl
    contains "$(side 1000 100 | json '.findings[0].evidence' --against beyond.tl)" capped
}

@test "against a second trace, more kernels for one op are a fusion finding" {
    op() {
        echo 'op|1|0|90|my::norm'
        for ((i = 0; i < $1; i++)); do
            echo "api|1|$((10 + i))|1|cudaLaunchKernel|corr=$i"
            echo "kernel|7|$((100 + i * 200))|200|${2:-part}$i|corr=$i"
        done
    }
    op 1 whole | events >target.tl
    same "$(op 3 | json '.findings[] | select(.tier == "fusion") | .title' --against target.tl)" \
        'my::norm runs 3 kernels where trace 2 runs 1'
    same "$(op 3 batched_transpose | rules --against target.tl)" compute:other
    op 3 | events | tl-advise --markdown --against target.tl >analysis.md 2>/dev/null
    contains "$(head -1 analysis.md)" '# Workload - Comparative Analysis: H100 vs H100'
    grep -qF '| Operation | Args (T1) | Kernel Path | Kernel Name | Trace 1 Time (ms) | Trace 2 Time (ms) | Count (T1/T2) | Difference (ms) | FLOPS/Byte (T1) | Bound (T1) |' analysis.md
    same "$(grep -cxF '| Kernel | Type | Duration (us) |' analysis.md)" 2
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
    grep -qx '<!-- impact-begin kind=p_item low=null mid=null high=null -->' out/analysis.md
    grep -q '^### 🔴 P1: ' out/analysis.md
    grep -q ' <!-- top-ops-row low=[0-9.]* high=[0-9.]* -->$' out/analysis.md
    grep -q '| (8192,1024) bf16<br>.* | [0-9.]*% of [0-9.]* TFLOPS | compute-bound |$' out/analysis.md
    tl-advise -o same.md "$SAMPLE" && cmp same.md out/analysis.md
    tl-advise -o same.json "$SAMPLE" && cmp same.json out/analysis.json
}

@test "every finding's command runs, whatever the file is called" {
    cp "$SAMPLE" "./-it's a trace.json.gz"
    tl-advise --json -- "-it's a trace.json.gz" | jq -r '.findings[].command' >commands
    (($(wc -l <commands) > 3))
    while read -r command; do
        (($(bash -o pipefail -c "$command" </dev/null | grep -vc '^#') > 0))
    done <commands
}

@test "a name from the trace stays text in a page, a command and a terminal" {
    launch "<script>\$(touch x)'\\x1b[2J --> [a](b)" 0 10 100 | events >odd.tl 2>/dev/null
    run -0 --separate-stderr tl-advise --markdown odd.tl
    [[ $(grep -v '^    tl-' <<<"$output") != *'<script'* && $output != *$'\e'* ]]
    run -0 --separate-stderr tl-advise --text odd.tl
    [[ $output == *'<script>'* && $output != *$'\e'* ]]
    cp odd.tl TRACE
    bash -c "$(tl-advise --json <odd.tl 2>/dev/null | jq -r '.findings[0].command')" >shown 2>/dev/null
    grep -q '^row.*<script>' shown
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
    same "$(sheet_names <all)" "$(sheet_names <plain) findings steps flame activity"
    same "$(awk -F'\t' '$2 !~ /^(sheet=)?(findings|steps|flame|activity)$/' all)" "$(cat plain)"
    same "$(columns findings finding <all)" "$(tl-advise --no-frames "$SAMPLE" | columns findings finding)"
    near "$(columns flame gpu_time_us <all | awk '{ t += $1 } END { printf "%.3f", t }')" \
        "$(columns activity width_us compute comm memcpy <all | awk -F'|' '{ t += $1 * ($2 + $3 + $4) } END { printf "%.3f", t }')" 0.01
}

@test "the flame sheet is bounded, and loses no time" {
    many 3500 40000 | events | tl-perf --layout pictures 2>/dev/null >sheets
    same "$(columns flame gpu_time_us <sheets | awk '{ t += $1 } END { print NR, t }')" '3001 3500'
}

@test "scores on a real trace, alone and against another" {
    needs_corpus
    scores() {
        tl-advise --json --ops tracelens --gpu MI300X "${@:2}" 2>/dev/null |
            jq -r ".findings[] | select(.tier == \"$1\") | \"\(.site // .rule | sub(\".*: \"; \"\"))\(.band // \"\") \(.mid)\"" >scores
    }
    are() {
        same "$(cut -d' ' -f1 scores | paste -sd' ')" "$1"
        for mid in "${@:2}"; do
            read -r _ got
            near "$got" "$mid" 0.02
        done <scores
    }
    scores fusion "$(real mi300-qwen)"
    are 'Qwen2RMSNorm apply_rotary_pos_emb Qwen2MLP' 14.01 7.87 4.45
    scores compute "$(real mi300-qwen)"
    are 'elementwise30-60 gemm60-100 sdpa_fwd0-30 elementwise60-100 other elementwise0-30 reduce30-60' \
        11.69 10.09 9.69 2.19 1.23 1.18 0.73
    scores compute --against "$(real h100-qwen)" "$(real mi300-qwen)"
    are 'gemm sdpa_fwd elementwise' 6.92 3.42 0.74
    scores fusion "$(real mi300-resnet-checkpoint)"
    are BatchNorm2d 6.06
}

@test "the first screen of real traces" {
    needs_corpus
    screen() {
        COLUMNS=80 tl-advise --text "$(real "$1")" 2>/dev/null >screen
        head -24 screen | tr -s ' \n' ' '
    }
    contains "$(screen h100-bert)" \
        '1. 92.1% system GPU idle 92% of the time, from host wait; largest site transformers/models/bert/modeling_bert.py(364)'
    contains "$(tr -s ' \n' ' ' <screen)" '61 GPU events'
    contains "$(screen recsys-train)" 'Step 1014 is slow by 4.29 ms (5.6%), with 3.23 ms more exposed communication'
    contains "$(screen mi300-resnet-checkpoint)" \
        '1. 62.1% system Exposed all-reduce: 62% of the time, with poor overlap; the host caps the gain at 13.9%'
    contains "$(tr -s ' \n' ' ' <screen)" 'transposes take 1.79 ms, 33% of the 5.44 ms of conv_bwd'
    contains "$(tr -s ' \n' ' ' <screen)" 'transposes take 2.43 ms, 49% of the 4.95 ms of conv_fwd'
}

@test "at a terminal the list fits the screen" {
    script -qec "stty rows 16 cols 100; tl-advise $(printf %q "$SAMPLE")" /dev/null </dev/null >screen
    (($(wc -l <screen) < 16))
    contains "$(cat screen)" 'Exposed all-reduce'
    contains "$(cat screen)" '--all adds'
}

@test "the commands of the skill file run" {
    for name in trace before after; do cp "$SAMPLE" $name.json.gz; done
    awk '/^```/ { inside = $0 == "```sh"; next } inside' "$ROOT/docs/skill/SKILL.md" >commands
    (($(wc -l <commands) > 5))
    while read -r command; do
        bash -o pipefail -c "$command" </dev/null >shown 2>errors
        [[ -s shown && ! -s errors ]]
    done <commands
}
