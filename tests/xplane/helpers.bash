# Small profiles for the tests of JAX: `load xplane/helpers`, after `load helpers`.

# Encodes the sketch on standard input, whose form sketch.awk explains.
xplane() {
    awk -f "$ROOT/tests/xplane/sketch.awk" |
        protoc-c --proto_path="$ROOT/tests/xplane" --encode=Space xspace.proto
}

# one_kernel KERNEL HLO...: a profile in which KERNEL runs the last of these lines of a sketch for
# 10 microseconds. The instruction must be named "it", and the module gets the fields in $MODULE.
one_kernel() {
    xplane <<END
plane|0|/host:metadata
program|jit_f(1)|${MODULE:-}
computation|1
$(printf '%s\n' "${@:2}")
plane|0|/device:GPU:0
line|7|Stream #7
event|$1|20|10|correlation_id=1|hlo_op=it|hlo_module=jit_f|program_id=1|kernel_details=grid:1,1,1
plane|0|/host:CPU
line|1|python
event|cuLaunchKernel|5|2|correlation_id=1
END
}

# tags KIND KEY...: those tags of the lines of this kind on standard input, joined by |.
tags() {
    local IFS=$'\t'
    KIND=$1 KEYS="${*:2}" awk -F'\t' '
        BEGIN { count = split(ENVIRON["KEYS"], keys, "\t") }
        $1 == ENVIRON["KIND"] {
            split("", value)
            for (i = 3; i <= NF; i++)
                value[substr($i, 1, index($i, "=") - 1)] = substr($i, index($i, "=") + 1)
            for (i = 1; i <= count; i++)
                printf "%s%s", value[keys[i]], i < count ? "|" : "\n"
        }'
}
