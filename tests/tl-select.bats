#!/usr/bin/env bats
# tl-select, and the views of tl-tree.

load helpers
load advice

# Two steps. The first has a forward pass through two modules and its backward pass, whose last
# kernel runs during the second.
training() {
    events <<'END' | tl-tree 2>/dev/null
range|1|0|100|ProfilerStep#1
range|1|100|100|ProfilerStep#2
range|1|50|40|backward pass
py|1|0|200|train.py(1): main
py|1|1|40|nn.Module: Net_0
py|1|2|10|nn.Module: Linear_0
op|1|3|8|aten::linear|seq=1
op|1|4|6|aten::mm|dims=[[2,3],[3,4]]
api|1|5|1|cudaLaunchKernel|corr=1
kernel|7|10|20|gemm;fast|corr=1
py|1|15|2|nn.Module: Dropout_0
op|1|20|5|aten::relu|seq=2
api|1|21|1|cudaLaunchKernel|corr=2
kernel|7|30|5|relu|corr=2
op|2|55|5|autograd::engine::evaluate_function: ReluBackward0|seq=2
api|2|56|1|cudaLaunchKernel|corr=3
kernel|7|60|7|relu_grad|corr=3
op|2|70|5|autograd::engine::evaluate_function: MmBackward0|seq=1
api|2|71|1|cudaLaunchKernel|corr=4
kernel|7|110|40|gemm_grad|corr=4
op|1|120|5|aten::add_
api|1|121|1|cudaLaunchKernel|corr=5
kernel|7|150|3|update|corr=5
kernel|7|0|2|unlinked|corr=99
END
}

kernels() {
    training | tl-select --kind kernel --fields name "$@" 2>/dev/null | sort | paste -sd' '
}

@test "a step keeps what it launches, whenever that runs, though a frame spans both" {
    same "$(kernels --step 1)" 'gemm;fast gemm_grad relu relu_grad'
    same "$(kernels --step 2)" update
    same "$(kernels --step 1-2)" "$(kernels --step 2,1)"
    same "$(training | tl-select --step 2 --fields name | paste -sd' ')" \
        'ProfilerStep#2 aten::add_ cudaLaunchKernel update'
}

@test "ranges and windows choose by the start of the op, on any thread" {
    same "$(kernels --range 'back*')" 'gemm_grad relu_grad'
    same "$(kernels --from 20 --to 70)" 'relu relu_grad'
    same "$(kernels --to +4)" 'gemm;fast unlinked'
}

@test "modules and ops choose by name, and different options must all hold" {
    same "$(kernels --module Net)" 'gemm;fast relu'
    same "$(kernels --module Linear_0)" 'gemm;fast'
    same "$(kernels --op aten::relu --op 'aten::add*')" 'relu update'
    same "$(kernels --op aten::relu --op 'aten::add*' --module Net)" relu
    same "$(training | tl-select --op aten::mm -f name | paste -sd' ')" 'aten::mm cudaLaunchKernel gemm;fast'
}

@test "forward and backward split the linked work, and backward follows a module's ops" {
    same "$(kernels --forward)" 'gemm;fast relu update'
    same "$(kernels --backward)" 'gemm_grad relu_grad'
    same "$(kernels --module Linear --backward)" gemm_grad
    same "$(kernels --op aten::relu --forward --backward)" 'relu relu_grad'
}

@test "--ancestors keeps each line above a subtree once" {
    same "$(training | tl-select --op aten::mm --op aten::relu --ancestors --kind py,op -f uid | paste -sd' ')" \
        '4 5 6 7 8 12'
}

@test "with no selection the stream is unchanged, and a selection is a stream" {
    same "$(training | tl-select)" "$(training)"
    training | tl-select --step 1 >step.tl
    same "$(grep -o 'steps=[0-9]*' step.tl | tail -1)" steps=1
    same "$(tl-perf step.tl | cell gpu_timeline computation_time 'time ms')" 0.072
}

@test "the count of steps is that of the chosen ones, whether or not their ranges are written" {
    counted() {
        tl-select "$@" 2>/dev/null | grep -o 'steps=[0-9]*' | tail -1
    }
    same "$(training | counted --step 1 --forward)" steps=1
    same "$(training | counted --from 100 --kind kernel)" steps=1
    same "$(training | counted --op aten::mm)" steps=2
    for step in 0 1 2; do
        echo "range|1|$((step * 100))|90|step[DECODE bs=8]"
        launch a $((step * 100)) $((step * 100 + 20)) 10
    done | events >serving.tl
    same "$(counted --step 1-2 serving.tl)" steps=2
    same "$(counted --to 150 serving.tl)" steps=1
    same "$(counted --to 50 serving.tl)" steps=0
}

@test "a step that is left out between two others is not idle time" {
    same "$(tl-select --step 1,3 "$SAMPLE" | tl-sum | cell sum idle wall_us)" ''
    near "$(tl-select --step 1,3 "$SAMPLE" | tl-sum | cell sum GEMM wall_us)" 14350.5 0.05
    near "$(tl-select --step 2,3 "$SAMPLE" | tl-sum --per-step | cell sum idle wall_us)" 3900 100
}

@test "only a selection by time has idle time" {
    training >trace.tl
    for criteria in '--op aten::mm' --forward '--range backward*' '--kind kernel'; do
        read -ra words <<<"$criteria"
        same "$(tl-select "${words[@]}" trace.tl | grep -c $'^#meta.*\tselection=true')" 1
    done
    same "$(tl-select --op aten::relu trace.tl | tl-sum --by class | columns sum class)" compute
    same "$(tl-select --step 1 trace.tl | tl-sum --by class | columns sum class | sort | xargs)" 'compute idle'
    same "$(tl-select --step 2 trace.tl | grep '^#step' | cut -f3)" number=2
}

@test "--step-marker names the steps, of a stream that has others too" {
    same "$(kernels --step-marker 'aten::relu' --step 0)" 'gemm_grad relu relu_grad update'
}

@test "--fields gives fields and tags as plain columns" {
    same "$(training | tl-select --op aten::mm --header --fields kind,end,dims,op)" "$(tabs <<'END'
kind|end|dims|op
op|10.000|[[2,3],[3,4]]|
api|6.000||
kernel|30.000||aten::mm
END
    )"
}

@test "an empty selection warns, and what cannot be selected is refused" {
    training >trace.tl
    run -0 tl-select --step 9 trace.tl
    contains "$output" 'no event meets the selection'
    run -2 tl-select --step one trace.tl
    run -2 tl-select --kind kernels trace.tl
    run -2 tl-select --from soon trace.tl
    tl-parse "$SAMPLE" >plain.tl
    run -1 tl-select --module Linear -o out.tl plain.tl
    contains "$output" 'add --frames to tl-parse'
    [[ ! -e out.tl ]]
}

@test "--print shows GPU time to a depth, and a node with its ancestors" {
    same "$(training | tl-tree --print --depth 1 --gpu-only | head -4 | tr -s ' ')" ' GPU us host us uid name
 28.000 200.000 4 train.py(1): main
 25.000 40.000 5 nn.Module: Net_0
 3.000 5.000 21 aten::add_'
    same "$(training | tl-tree --node 8 | cut -c40-)" 'name
train.py(1): main
  nn.Module: Net_0
    nn.Module: Linear_0
      aten::linear
        aten::mm  [[2,3],[3,4]]
          cudaLaunchKernel
            gemm;fast'
    training >trace.tl
    run -1 tl-tree --node 999 trace.tl
    run -2 tl-tree --folded --modules trace.tl
}

@test "the module view charges backward time to the module of the forward op" {
    same "$(training | tl-tree --modules | tr -s ' ')" ' GPU us % parent non-module us backward us uid module
 25.000 - 5.000 47.000 5 Net_0
 20.000 80.0 - 40.000 6 Linear_0
 0.000 0.0 - 0.000 11 Dropout_0'
    training | tl-tree --module-sheets >sheets
    same "$(columns modules name 'GPU Time' 'Pct Parent' 'Non-nn.Module GPU Time' 'Backward GPU Time' <sheets)" \
        'nn.Module: Net_0|25.0||5.0|47.0
nn.Module: Linear_0|20.0|80.0||40.0
nn.Module: Dropout_0|0.0|0.0||0.0'
    same "$(cell module_classes Net 'Own GPU Time' <sheets)" 5.0
    same "$(training | tl-tree --modules --root Linear | wc -l)" 2
}

@test "folded stacks are weighted by GPU nanoseconds" {
    same "$(training | tl-tree --folded --root Net)" 'train.py(1): main;nn.Module: Net_0;nn.Module: Linear_0;aten::linear;aten::mm;gemm,fast 20000
train.py(1): main;nn.Module: Net_0;aten::relu;relu 5000'
    same "$(training | tl-tree --folded --depth 0 | awk '{ t += $NF } END { print NR, t }')" '4 77000'
}

@test "the views of a tree 20,000 deep grow no faster than it" {
    awk 'BEGIN { for (i = 0; i < 20000; i++)
        printf "py|1|%d|%d|nn.Module: M_%d\napi|1|%d|1|launch|corr=%d\nkernel|7|%d|1|k|corr=%d\n", 2 * i, 100000 - 2 * i, i, 2 * i + 1, i, i, i }' |
        events | tl-tree 2>/dev/null >deep.tl
    (($(tl-tree --print deep.tl | wc -L) < 250))
    same "$(tl-tree --modules deep.tl | sed -n 2p | awk '{ print $1 }')" 20000.000
    same "$(tl-tree --folded deep.tl | awk '{ t += $NF } END { print NR, t }')" '255 20000000'
}

@test "a real module view, where one module has no GPU work" {
    needs_corpus
    tl-tree --module-sheets "$(real h100-bert)" >sheets
    near "$(cell modules 'nn.Module: BertLMHeadModel_0' 'GPU Time' <sheets)" 309.4 0.05
    same "$(cell modules 'nn.Module: Dropout_0' 'GPU Time' <sheets)" 0.0
}
