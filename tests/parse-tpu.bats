#!/usr/bin/env bats
# The profiles of TPUs.

load helpers
load xplane/helpers

setup() {
    common_setup
    xplane <"$ROOT/tests/xplane/tpu.txt" >tpu.xplane.pb
}

@test "a loop keeps only its self time, and times are the device's" {
    same "$(tl-parse --strict tpu.xplane.pb | grep ^kernel | sort -n -k7 | cut -f7-9 | xargs)" \
        "$(xargs <<<'100.000 50.000 while.1  150.000 300.000 fusion.2  450.000 20.000 while.1
        470.000 300.000 fusion.2  770.000 30.000 while.1  800.000 1.000 all-gather-start
        801.000 99.000 all-gather-done  900.000 200.000 fusion.3')"
}

@test "the work of a loop's body and the bytes of a transfer count once" {
    tl-sum --by category tpu.xplane.pb >sums
    near "$(cell sum 'convolution fusion' gflops <sums)" 180
    near "$(cell sum all-gather-done gbytes <sums)" 2
    same "$(cell sum while gflops <sums)$(cell sum all-gather-start gbytes <sums)" ''
    near "$(tl-sum --by work tpu.xplane.pb | cell sum communication wall_us)" 100
}

@test "the line Steps gives the step time, and the plane its number and peaks" {
    near "$(tl-perf --sheet summary tpu.xplane.pb | columns summary step_us)" 1150
    same "$(tl-parse tpu.xplane.pb | tags '#device' id name peak_tflops)" '0|"TPU v6 Lite"|900'
    contains "$(tl-perf tpu.xplane.pb)" 'max_achievable_tflops={"matrix_bf16":900'
}
