#!/usr/bin/env bash
# How fast tl-parse reads a generated JAX profile in 128 MB of heap.
# XPLANE_BYTES sets its size (default: 1 GB).
# shellcheck source=scripts/bench/common.bash
source "$(dirname "$0")/common.bash"

profile=$scratch/generated.xplane.pb generator=$scratch/xplane-generate
trap 'rm -f -- "$profile" "$generator"' EXIT
${CC:-cc} -O2 -D_GNU_SOURCE -iquote "$root/lib" -iquote "$bin/../generated" -o "$generator" \
    "$root/scripts/bench/xplane-generate.c" "$bin/../libtl.a" -lprotobuf-c -lm
"$generator" "${XPLANE_BYTES:-1000000000}" >"$profile"
parsing_rate 'generated .xplane.pb' "$profile" 3
