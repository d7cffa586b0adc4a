load helpers
load models

ARCH=(--arch_name mi300x --freq_mhz 2000 --mem_bw_gbps 5000 --l1_bw_gbps 50000 --num_cus 100)
# Notes each question, and answers that a GEMM takes M microseconds.
# shellcheck disable=SC2016
ECHO_M='while read -r line; do echo "$line" >>asked; set -- $line; echo "$2"; done'

three_products() {
    { product 4 8 16 && product 4 8 16 nvjet_TN && product 5 8 16; } | launches
}

@test "a simulator is asked once for each distinct shape" {
    three_products | tl-perf --gpu MI300X --simulator "$ECHO_M" >report.tl
    same "$(columns GEMM 'Origami Time (µs)_first' 'Pct Origami_mean' <report.tl | sort -u)" $'4.0|40.0\n5.0|50.0'
    same "$(<asked)" "$(tabs <<<$'1|4|8|16|bf16|MI300X|-|-|5300\n1|5|8|16|bf16|MI300X|-|-|5300')"
}

@test "the rate of a simulated GEMM counts its batch" {
    run -0 tl-model --op gemm --B 10 --M 100 --N 100 --K 100 --dtype fp16 "${ARCH[@]}" --simulator "$ECHO_M"
    same "$(figure 'GEMM simulation time (us)' <<<"$output")" 100.0
    same "$(figure 'GEMM TFLOPS/GPU/s' <<<"$output")" 0.2
}

@test "attention is built from GEMMs on one compute unit" {
    local sizes=(--op sdpa --H_Q 60 --H_KV 60 --N_Q 256 --N_KV 256 --d_h 64 --dtype bf16)
    run -0 tl-model "${sizes[@]}" "${ARCH[@]}" --simulator "$ECHO_M"
    same "$(<asked)" "$(tabs <<<$'1|128|256|64|bf16|mi300x|2000|1|500\n1|128|64|256|bf16|mi300x|2000|1|500')"
    # Two waves of 128 + 128 + 0.048 for the softmax + 0.786432 for memory.
    near "$(figure 'SDPA Forward simulated time (us)' <<<"$output")" 513.668864
    run -0 tl-model "${sizes[@]}" "${ARCH[@]}" --simulator "$ECHO_M" --backward
    # Two waves of 6 * 256 + 0.048 + 1.376256 + 5.52 for atomics.
    near "$(figure 'SDPA Backward simulated time (us)' <<<"$output")" 3085.888512
}

@test "an explicit backward op is simulated with the backward formula" {
    local q=1x256x60x64
    run -0 tl-model flash_attn::_flash_attn_backward --dims $q,$q,$q,$q "${ARCH[@]}" --simulator "$ECHO_M"
    near "$(figure 'Simulated time (us)' <<<"$output")" 3085.888512
}

@test "a simulator that fails costs one warning, and not the report" {
    three_products >in.tl
    for simulator in true 'echo "! no licence"' 'yes nonsense' 'yes -1' 'exec cat /dev/zero' 'exec sleep 30'; do
        run -0 --separate-stderr tl-perf in.tl --gpu MI300X --simulator-timeout 1 --simulator "$simulator"
        same "$(grep -c '^#warning.*code=simulator' <<<"$output")" 1
        same "$(columns GEMM 'Origami Time (µs)_first' <<<"$output" | sort -u)" '<no column>'
    done
}

@test "a simulator needs a GPU" {
    run -0 tl-perf --simulator "$ECHO_M" < <(three_products)
    contains "$output" "a simulator needs a GPU"
}

@test "GEMM_SIMULATOR_PATH names a script, which runs in its own folder and wins over Origami" {
    mkdir 'my tool'
    echo 'import sys; print(*sys.argv[1:], file=open("asked", "a")); print("x Time=2.5 Time=9.0")' >'my tool/run.py'
    three_products | GEMM_SIMULATOR_PATH='my tool/run.py' tl-perf --gpu MI300X --enable-origami >report.tl
    same "$(columns GEMM 'Origami Time (µs)_first' <report.tl | sort -u)" 2.5
    same "$(<'my tool/asked')" '-b 1 -m 4 -n 8 -k 16 --dtype bf16 -d 1 -a MI300X --hbm_bw 5300
-b 1 -m 5 -n 8 -k 16 --dtype bf16 -d 1 -a MI300X --hbm_bw 5300'
}

@test "without Origami there is one warning and no column" {
    echo 'raise ImportError("not here")' >origami.py
    three_products | PYTHONPATH=$PWD tl-perf --gpu MI300X --enable-origami 2>errors >report.tl
    same "$(grep -c 'install rocm-origami' errors)" 1
    same "$(columns GEMM 'Origami Time (µs)_first' <report.tl | sort -u)" '<no column>'
}

@test "Origami puts a large GEMM between the datasheet peak and half of it" {
    needs_python origami
    product 8192 8192 8192 | launches >in.tl
    tl-perf in.tl --gpu MI300X --enable-origami --python-path "$PYTHON" >report.tl
    near "$(columns GEMM 'Origami TFLOPS/s_first' <report.tl)" 980 327
    run -0 tl-perf in.tl --gpu H100 --enable-origami --python-path "$PYTHON"
    contains "$output" "not H100"
}
