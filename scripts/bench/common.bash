# shellcheck shell=bash
# Timing for ranks.sh, which is run as ranks.sh BIN SCRATCH. RUNS sets how often each command is
# timed (default: 5).

set -euo pipefail
export LC_ALL=C
bin=$(realpath "${1:?usage: $0 BIN SCRATCH}")
mkdir -p "${2:?usage: $0 BIN SCRATCH}"
scratch=$(realpath "$2")
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
traces=$root/../shared/corpus/traces
PATH=$bin:$PATH

# A large real trace; without the corpus, the sample.
base_trace() {
    local real=$traces/pytorch/mi300-owlv2.json.gz
    if [[ -f $real ]]; then echo "$real"; else echo "$root/tests/data/transformer.json.gz"; fi
}

# seconds COMMAND: the wall time of one run.
seconds() {
    local start=$EPOCHREALTIME
    eval "$1" >/dev/null 2>"$scratch/errors" || { cat "$scratch/errors" >&2 && return 1; }
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "%.4f\n", end - start }'
}

# The median of the numbers on standard input.
middle() {
    sort -g | awk '{ v[NR] = $1 } END { if (NR) printf "%.4f\n", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2; exit !NR }'
}

# median COMMAND: its median wall time in seconds.
median() {
    local run
    for ((run = 0; run < ${RUNS:-5}; run++)); do seconds "$1" || exit; done | middle
}

# cpu_seconds COMMAND: the user and system time of one run, over all threads.
cpu_seconds() {
    /usr/bin/time -f '%U %S' -o "$scratch/time" bash -c "$1" >/dev/null 2>&1 &&
        awk '{ print $1 + $2 }' "$scratch/time"
}

# peak COMMAND: the resident memory of its largest process, in MB.
peak() {
    /usr/bin/time -f %M -o "$scratch/peak" bash -c "$1" >/dev/null 2>&1
    awk '{ printf "%.0f\n", $1 * 1024 / 1e6 }' "$scratch/peak"
}

ratio() {
    awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2f\n", a / b }'
}

# row LABEL CELL...
row() {
    printf '%-34s' "$1"
    printf ' %11s' "${@:2}"
    echo
}
