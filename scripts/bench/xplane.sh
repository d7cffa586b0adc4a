#!/usr/bin/env bash
# xplane.sh BIN SCRATCH: how fast tl-parse reads a generated JAX profile in 128 MB of heap.
# XPLANE_BYTES sets its size (default: 1 GB). The time is the least of three, in seconds of CPU.
# shellcheck source=scripts/bench/common.bash
source "$(dirname "$0")/common.bash"

profile=$scratch/generated.xplane.pb generator=$scratch/xplane-generate
trap 'rm -f -- "$profile" "$generator"' EXIT
${CC:-cc} -O2 -D_GNU_SOURCE -iquote "$root/lib" -iquote "$bin/../generated" -o "$generator" \
    "$root/scripts/bench/xplane-generate.c" "$bin/../libtl.a" -lprotobuf-c -lm
"$generator" "${XPLANE_BYTES:-1000000000}" >"$profile"

# The limit on data covers the heap, but not the mapped profile or mapped scratch files.
cpu_seconds=$(
    ulimit -d $((128 * 1000))
    TIMEFORMAT='%U %S'
    for _ in 1 2 3; do
        { time tl-parse "$profile" >/dev/null 2>&3; } 3>&2 2>&1 || exit
    done | awk '{ print $1 + $2 }' | sort -g | sed -n 1p
)
megabytes=$(($(wc -c <"$profile") / 1000000))
row '' MB 'CPU s' MB/s target
row 'generated .xplane.pb' "$megabytes" "$cpu_seconds" "$(ratio "$megabytes" "$cpu_seconds")" 150
