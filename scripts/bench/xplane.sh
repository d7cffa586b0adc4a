#!/usr/bin/env bash
# How fast tl-parse reads a generated 1 GB JAX profile, with its heap limited to 128 MB.
# usage: xplane.sh BIN_FOLDER SCRATCH_FOLDER [BYTES]
set -euo pipefail

bin=$1 scratch=$2 wanted_bytes=${3:-1000000000}
here=$(dirname "$(realpath "$0")")
profile=$scratch/generated.xplane.pb
trap 'rm -f -- "$profile" "$scratch/xplane-generate"' EXIT

${CC:-cc} -O2 -D_GNU_SOURCE -iquote "$here/../../lib" -iquote "$bin/../generated" \
    -o "$scratch/xplane-generate" "$here/xplane-generate.c" "$bin/../libtl.a" -lprotobuf-c -lm
"$scratch/xplane-generate" "$wanted_bytes" >"$profile"

# The limit on data covers the heap, but not the mapped profile or mapped scratch files.
TIMEFORMAT='%R %U %S'
times=$({
    ulimit -d $((128 * 1000))
    time "$bin/tl-parse" "$profile" >/dev/null 2>&3
} 3>&2 2>&1)

awk -v bytes="$(wc -c <"$profile")" '{
    printf "%-22s %8s %8s %8s %10s %8s\n", "input", "MB", "wall s", "CPU s", "MB/CPU s", "target"
    printf "%-22s %8.0f %8.2f %8.2f %10.0f %8d\n", "xplane, heap < 128 MB", bytes / 1e6, $1, $2 + $3,
        bytes / 1e6 / ($2 + $3), 150
}' <<<"$times"
