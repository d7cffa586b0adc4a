# Figures without shapes: --model-config, --model-flops and the MFU.

load helpers
load models

# config [MEMBERS]: two layers. Each has 6144 weights in attention and 12288 in its MLP; the head has 3200.
config() {
    echo '{"model_type": "llama", "num_hidden_layers": 2, "hidden_size": 32, "intermediate_size": 128,
        "num_attention_heads": 8, "num_key_value_heads": 4, "head_dim": 8, "vocab_size": 100'"${1:+, $1}}" >config.json
}

# part NAME COLUMN [OPTION]...: a figure of the projection, in FLOPs or bytes.
part() {
    tl-model --model-config config.json "${@:3}" | cell projection_parts "$1" "$2" | awk '{ printf "%.0f\n", $1 * 1e9 }'
}

# step LABEL: a step of 100 us that replays a GEMM and an attention kernel.
step() {
    printf 'range\t0\t1\t.\t1\t1\t0.000\t100.000\t%s\n' "$1"
    printf 'api\t0\t2\t.\t1\t1\t1.000\t5.000\tcudaGraphLaunch\tcorr=1\n'
    printf 'kernel\t0\t3\t.\t0\t7\t10.000\t40.000\tnvjet_tst_128x256\tcorr=1\n'
    printf 'kernel\t0\t4\t.\t0\t7\t50.000\t20.000\tflash_fwd_kernel\tcorr=1\n'
}

DECODE='step[DECODE bs=4 g_sq=4 g_sk=40 g_sqsq=4 g_sqsk=40]'

slow_gpu() {
    echo '{"mem_bw_gbps": 8, "max_achievable_tflops": {"matrix_bf16": 0.1}}' >gpu.json
}

@test "a decode step reads every weight once, and the cache of each request" {
    config
    same "$(part MLP gflops --batch 4 --length 10) $(part MLP weight_gbytes --length 10)" '196608 49152'
    same "$(part attention gflops --batch 4 --length 10) $(part attention kv_gbytes --batch 4 --length 10)" '20480 10240'
    same "$(part 'LM head' gflops --batch 4 --length 10 --phase prefill)" 25600
    same "$(part MLP gflops --tokens 40 --length 10)" $((3 * 10 * 196608))
    same "$(tl-model --model-config . --length 10 --sheet projection_layers | columns projection_layers layer | xargs)" '0 1 LM head'
}

@test "tensor parallelism divides heads and matrices, and copies key heads that are too few" {
    config
    same "$(part MLP weight_gbytes --length 10 --tp 2) $(part attention kv_gbytes --length 10 --tp 2)" '24576 1280'
    same "$(part attention kv_gbytes --length 10 --tp 8)" 640
    run -2 tl-model --model-config config.json --length 10 --tp 3
    contains "$output" "must divide the model's 8 heads"
}

@test "a window limits the layers that have one" {
    config '"model_type": "gemma2", "sliding_window": 4'
    same "$(part 'sliding attention' kv_gbytes --length 10) $(part attention kv_gbytes --length 10)" '512 1280'
    same "$(part 'sliding attention' gflops --length 8 --phase prefill)" $((24 * 2 * 8 * 16))
    config '"model_type": "qwen2", "sliding_window": 4, "max_window_layers": 0'
    same "$(part attention kv_gbytes --length 10)" 2560
}

@test "quantised weights and caches are narrower, and the head is not" {
    config '"quantization_config": {"quant_method": "awq", "bits": 4, "group_size": 16}'
    same "$(part MLP weight_gbytes --length 10) $(part 'LM head' weight_gbytes --length 10)" '15360 6400'
    same "$(part MLP weight_gbytes --length 10 --weight-type fp8) $(part attention kv_gbytes --length 10 --kv-type fp8)" '24576 1280'
    config '"quantization_config": {"quant_method": "mxfp4", "modules_to_not_convert": ["model.layers.*.self_attn"]}'
    same "$(part MLP weight_gbytes --length 10) $(part 'attention projections' weight_gbytes --length 10)" '13056 24576'
    config '"quantization_config": {"quant_method": "compressed-tensors", "kv_cache_scheme": {"num_bits": 8},
        "config_groups": {"group_0": {"weights": {"num_bits": 8, "type": "float"}}}}'
    same "$(part MLP weight_gbytes --length 10) $(part attention kv_gbytes --length 10)" '24576 1280'
}

@test "the experts that are read are an estimate, which says so" {
    config '"model_type": "mixtral", "num_local_experts": 8, "num_experts_per_tok": 2'
    same "$(part experts weight_gbytes --length 10) $(part experts weight_gbytes --length 10 --batch 2)" '98304 172032'
    same "$(part experts weight_gbytes --length 10 --batch 1000 --tp 2 --ep 2)" 196608
    same "$(part experts gflops --length 10 --ep 4) $(part experts gflops --length 10 --tp 4 --ep 4)" '98304 24576'
    contains "$(tl-model --model-config config.json --length 10 | cell projection decode estimated)" 'at random'
}

@test "no more experts are read than their kernels had time for" {
    config '"model_type": "mixtral", "num_local_experts": 8, "num_experts_per_tok": 2' && slow_gpu
    { step "$DECODE" && printf 'kernel\t0\t5\t.\t0\t7\t70.000\t20.000\tfused_moe_kernel\tcorr=1\n'; } >in.tl
    tl-perf --model-config config.json --gpu gpu.json in.tl >report.tl 2>warnings
    near "$(cell summary_by_work MoE tb_per_s <report.tl)" 0.008
    contains "$(columns speed_of_light weight_percent estimated <report.tl)" '|routing is skewed'
    contains "$(<warnings)" 'which experts were hit'
}

@test "a config whose weights the GPU had no time to read gets a warning" {
    config '"intermediate_size": 4096' && slow_gpu
    step "$DECODE" >in.tl
    contains "$(tl-perf --model-config config.json --gpu gpu.json in.tl 2>&1 >/dev/null)" "cannot read the config's weights"
    config
    [[ $(tl-perf --model-config config.json --gpu gpu.json in.tl 2>&1 >/dev/null) != *weights* ]]
}

@test "Llama 4 has a shared expert, dense layers between, and attention in chunks" {
    config '"model_type": "llama4_text", "num_local_experts": 8, "num_experts_per_tok": 1, "interleave_moe_layer_step": 2,
        "intermediate_size_mlp": 256, "attention_chunk_size": 16'
    same "$(for name in MLP experts 'shared experts'; do part "$name" weight_gbytes --length 10; done | xargs)" '49152 24576 24576'
    same "$(part 'sliding attention' kv_gbytes --length 10) $(part 'sliding attention' kv_gbytes --length 100)" '2560 2048'
}

@test "LLaVA's sparse config and NVIDIA's second file are completed" {
    echo '{"model_type": "llava", "text_config": {"model_type": "llama", "vocab_size": 32064}}' >config.json
    same "$(part MLP weight_gbytes --length 1)" $((32 * 3 * 4096 * 11008 * 2))
    config
    echo '{"quantization": {"quant_algo": "NVFP4", "kv_cache_quant_algo": "FP8"}}' >hf_quant_config.json
    same "$(part MLP weight_gbytes --length 10) $(part attention kv_gbytes --length 10)" '13824 1280'
}

@test "latent attention caches one short vector, whole on every GPU" {
    config '"model_type": "deepseek_v3", "n_routed_experts": 4, "num_experts_per_tok": 1, "kv_lora_rank": 12, "qk_rope_head_dim": 4'
    same "$(part attention kv_gbytes --length 10 --tp 4) $(part attention gflops --length 10)" "640 $((2 * 2 * 8 * 10 * 28))"
}

@test "a config is read as it is saved, or refused with the cause" {
    config
    printf '\xef\xbb\xbf{"model_type": "gemma3",\r\n"text_config": %s}\r\n' "$(<config.json)" >nested.json
    same "$(tl-model --model-config nested.json --length 9)" "$(tl-model --model-config config.json --length 9)"
    while IFS='|' read -r members message; do
        config "$members"
        run -1 tl-model --model-config config.json --length 9
        contains "$output" "$message"
    done <<'END'
"model_type": "mamba"|the architecture "mamba" is not known
"hidden_size": null|the key hidden_size is missing
"num_attention_heads": 0|num_attention_heads is 0
"vocab_size": 1e300|vocab_size is 1e300
"num_hidden_layers": 5000|more than 1024 layers
"layer_types": ["linear_attention"]|layers of type "linear_attention"
"quantization_config": {"quant_method": "aqlm"}|the quantisation "aqlm" is not known
"text_config": [|no Hugging Face config.json
END
}

@test "the kernels of a graph get their figures from the config and the step's label" {
    config && slow_gpu
    step "$DECODE" >in.tl
    same "$(tl-sum --model-config config.json in.tl | columns sum work gflops | awk -F'|' '$2 { printf "%s %.0f ", $1, $2 * 1e9 }')" \
        'GEMM 320512 attention 20480 '
    tl-perf --model-config config.json --gpu gpu.json in.tl >report.tl
    near "$(cell speed_of_light decode us_per_token <report.tl)" 25
    near "$(cell speed_of_light decode weight_percent <report.tl)" 25.04
    near "$(cell speed_of_light decode kv_percent <report.tl)" 6.4
    near "$(columns summary mfu_percent <report.tl)" 3.40992
    contains "$(tl-report --model-config config.json --gpu gpu.json in.tl | tr -s ' \n' ' ')" 'FLOPs from --model-config. A decode step has a floor of'
}

@test "a label without lengths gives attention no figure, unless --length does" {
    config && slow_gpu
    step 'step[DECODE bs=4]' >in.tl
    contains "$(tl-perf --model-config config.json --gpu gpu.json in.tl | columns summary mfu_percent mfu_basis)" '|only 66% of'
    near "$(tl-perf --model-config config.json --length 10 --gpu gpu.json in.tl | columns summary mfu_percent)" 3.40992
}

@test "a trace that does not say enough for a config is refused" {
    config
    step 'ProfilerStep#1' >train.tl
    run -1 tl-sum --model-config config.json train.tl
    contains "$output" '--tokens and --length for training'
    run -2 tl-sum --model-config config.json --tokens 40 train.tl
    run -2 tl-sum --tokens 40 train.tl
    near "$(tl-sum --model-config config.json --tokens 40 --length 10 train.tl | cell sum GEMM gflops)" 0.00961536
    { step "$DECODE" && printf 'kernel\t0\t5\t.\t1\t7\t10.000\t40.000\tnvjet_tst_128x256\n'; } >two.tl
    run -1 tl-sum --model-config config.json two.tl
    contains "$output" 'the job has 2 GPUs'
    tl-sum --model-config config.json --tp 2 two.tl
}

@test "the MFU is of the datasheet's peak, and says what it rests on" {
    product 1000 1000 1000 | launches >in.tl
    tl-perf --gpu MI300X in.tl >report.tl
    near "$(columns summary mfu_percent <report.tl)" "$(awk 'BEGIN { print 2e4 / 1307.4 }')"
    same "$(columns summary mfu_basis <report.tl)" "of 1307 TFLOP/s (bf16), with FLOPs from the ops' shapes"
    contains "$(tl-report --gpu MI300X in.tl)" 'MFU 15.3% of 1307 TFLOP/s'
    same "$(tl-perf in.tl | columns summary mfu_percent mfu_basis)" "|the GPU's peak is not known; give --gpu"
}

@test "the MFU is left out where it would be understated or absurd" {
    slow_gpu
    step "$DECODE" >in.tl
    contains "$(tl-report --gpu gpu.json in.tl)" "No MFU: the matrix kernels' FLOPs are not known"
    near "$(tl-perf --gpu gpu.json --model-flops 5e6 in.tl | columns summary mfu_percent)" 50
    contains "$(tl-perf --gpu gpu.json --model-flops 4e7 in.tl | columns summary mfu_percent mfu_basis)" '|it would be 400%'
    run -2 tl-perf --model-flops -1 in.tl
}

@test "an op above its roofline has a reason" {
    {
        product 1600 1600 1600
        product 4096 4096 4096
        echo "aten::add|k|dims=[[4096,4096],[4096,4096]]|types=[$BF16,$BF16]"
    } | launches >in.tl
    run -0 columns above_roofline reason < <(tl-perf --gpu MI300X in.tl)
    contains "${lines[0]}" 'none:'
    contains "${lines[1]}" 'cache'
    contains "${lines[2]}" 'a measured rate'
}

@test "nothing in a real trace passes a datasheet's roof without a reason" {
    needs_corpus
    for trace in "$TRACES"/{pytorch/*.gz,inference/*/*.gz,jax/*.pb}; do
        [[ $trace == *synthetic* ]] || tl-perf --sheet above_roofline "$trace" 2>/dev/null >>sheets
    done
    columns above_roofline name reason <sheets >reasons
    (($(wc -l <reasons) > 20))
    same "$(grep '|none' reasons)" ''
    cp "$DATA/configs/Qwen3-30B-A3B/config.json" .
    near "$(tl-sum --model-config config.json "$TRACES/inference/sglang-moe-b300.json.gz" | cell sum MoE tb_per_s)" 8
}

@test "a config gives what the shapes of a real prefill do" {
    needs_corpus
    echo '{"model_type": "qwen3", "num_hidden_layers": 36, "hidden_size": 4096, "intermediate_size": 12288,
        "num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 151936}' >config.json
    tl-sum "$TRACES"/inference/sglang_prefilldecode/*.json.gz >shapes.tl
    tl-sum --model-config config.json "$TRACES"/inference/sglang_prefilldecode/*.json.gz >config.tl
    for work in GEMM attention; do
        near "$(cell sum $work gflops <config.tl)" "$(cell sum $work gflops <shapes.tl)"
    done
}

# The counter charges a causal pass the whole square of scores, and tl the half that kernels compute.
@test "every architecture has the FLOPs that PyTorch's counter finds in its real model" {
    needs_python transformers
    "$PYTHON" "$ROOT/tests/models/count_flops.py" . 2 10 >counted
    same "$(cut -d' ' -f1 counted | uniq | wc -l)" 35
    while read -r name phase attention rest; do
        same "$name $phase $(tl-model --model-config "$name" --phase "$phase" --batch 2 --length 10 |
            columns projection_parts work gflops | awk -F'|' -v phase="$phase" '
                { flops[$1 == "attention"] += $2 * 1e9 }
                END { printf "%.0f %.0f", flops[1] * (phase == "decode" ? 1 : 2), flops[0] }')" "$name $phase $attention $rest"
    done <counted
}
