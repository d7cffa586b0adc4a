# shellcheck shell=bash
# Shared by the benchmarks, which are run as NAME.sh BIN SCRATCH. RUNS sets how often each command
# is timed (default: 5).

set -euo pipefail
export LC_ALL=C
bin=$(realpath "${1:?usage: $0 BIN SCRATCH}")
mkdir -p "${2:?usage: $0 BIN SCRATCH}"
scratch=$(realpath "$2")
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
traces=$root/../shared/corpus/traces
PATH=$bin:$PATH

# The trace that the main figures are for; without the corpus, a synthetic one of about its size.
base_trace() {
    local real=$traces/pytorch/mi300-owlv2.json.gz
    if [[ -f $real ]]; then echo "$real"; else scaled 1; fi
}

# scaled N: the path of that trace repeated N times, which is made once.
scaled() {
    local path=$scratch/x$1.json.gz
    if [[ ! -f $path ]]; then
        echo "making $path" >&2
        if [[ -d $traces ]]; then
            "$root/../shared/tools/scale-trace" "$(base_trace)" "$1"
        else
            "$root/scripts/sample/transformer.py" --steps $((100 * $1))
        fi | gzip >"$path.part"
        mv "$path.part" "$path"
    fi
    echo "$path"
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

# cpu_seconds RUNS COMMAND...: the least time of so many runs, user and system, over all threads.
cpu_seconds() {
    local TIMEFORMAT='%U %S' run
    for ((run = 0; run < $1; run++)); do
        { time "${@:2}" >/dev/null 2>&3; } 3>&2 2>&1 || exit
    done | awk 'NR == 1 || $1 + $2 < least { least = $1 + $2 } END { print least }'
}

# in_small_heap COMMAND...: it fails if it needs over 128 MB of heap. Mapped files do not count.
in_small_heap() (
    ulimit -d $((128 * 1024))
    "$@"
)

# parsing_rate LABEL FILE RUNS: a table of how fast tl-parse reads the file in that heap.
parsing_rate() {
    local megabytes taken
    megabytes=$(($(wc -c <"$2") / 1000000))
    taken=$(cpu_seconds "$3" in_small_heap tl-parse "$2")
    row '' MB 'CPU s' MB/s target
    row "$1" "$megabytes" "$taken" "$(ratio "$megabytes" "$taken")" 150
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
