#!/bin/bash
# ranks.sh BIN SCRATCH: how tl-nccl grows with the ranks, and its speed on real traces.
# Times are the least of three runs, and count the stages that tl-nccl starts.
set -euo pipefail

bin=$1 scratch=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
real_trace=$root/../shared/corpus/traces/pytorch/mi300-owlv2.json.gz

# measure COMMAND...: prints seconds of wall time, seconds of CPU, and the peak memory in MB.
measure() {
    for _ in 1 2 3; do
        /usr/bin/time -f '%e %U %S %M' -o "$scratch/time" "$@" >/dev/null 2>&1
        cat "$scratch/time"
    done | awk 'NR == 1 || $1 < wall { wall = $1 } NR == 1 || $2 + $3 < cpu { cpu = $2 + $3 }
        END { printf "%.2f %.2f %.0f\n", wall, cpu, $4 * 1024 / 1e6 }'
}

# generate RANKS SIZES LOST: a stream of 1,000 allreduces a rank, of SIZES different sizes. Each rank
# but the first lacks LOST of them, and has a clock that is off.
generate() {
    awk -v ranks="$1" -v sizes="$2" -v lost="$3" 'BEGIN {
        for (rank = 0; rank < ranks; rank++) {
            printf "#tl\tv1\t%d\n", rank
            for (i = 0; i < 1000; i++) {
                if (rank && (i + rank) % 1000 < lost)
                    continue
                delay = rank == 5 ? 200 : (i * 7 + rank * 13) % 40
                printf "kernel\t%d\t%d\t.\t0\t7\t%d\t%d\tncclDevKernel_AllReduce\tcorr=%d\tstream=7\t" \
                    "Collective name=\"allreduce\"\tIn msg nelems=%d\tOut msg nelems=%d\tGroup size=%d\t" \
                    "dtype=\"Float\"\tIn split size=\"[]\"\tOut split size=\"[]\"\t" \
                    "Process Group Name=\"0\"\tProcess Group Ranks=\"[0, 1, 2, ...]\"\n",
                    rank, i, 1000 * i + i * i * 37 % 301 + delay + (lost ? 777 * rank : 0),
                    500 - delay + (i + rank) % 3, i, 1024 + i % sizes, 1024 + i % sizes, ranks
            }
            print "#end"
        }
    }' >"$scratch/ranks.tl"
}

row() {
    local figures
    read -ra figures < <(measure "${@:2}")
    printf '%-58s %7s %7s %8s\n' "$1" "${figures[@]}"
    last_wall=${figures[0]} last_cpu=${figures[1]}
}

printf '%-58s %7s %7s %8s\n' 'tl-nccl, 1,000 collectives a rank' 'wall s' 'CPU s' 'peak MB'
for ranks in 256 512 1024; do
    generate "$ranks" 10 0
    row "$ranks ranks, --summary" "$bin/tl-nccl" --summary "$scratch/ranks.tl"
done
row "1024 ranks, every sheet" "$bin/tl-nccl" "$scratch/ranks.tl"
generate 1024 1000 0
row "1024 ranks, --summary, no two sizes alike" "$bin/tl-nccl" --summary "$scratch/ranks.tl"
generate 1024 1 20
row "1024 ranks, --summary, kernels lost and clocks off" "$bin/tl-nccl" --summary "$scratch/ranks.tl"
rm "$scratch/ranks.tl"

[[ -f $real_trace ]] || exit 0
copies=("$real_trace"{,,,,,,,})
row "8 copies of mi300-owlv2, gzip -dc" gzip -dc "${copies[@]}"
gzip_wall=$last_wall gzip_cpu=$last_cpu
row "8 copies of mi300-owlv2, tl-nccl" "$bin/tl-nccl" --by-place "${copies[@]}"
awk -v OFMT=%.2f "BEGIN { print \"tl-nccl takes\", $last_wall / $gzip_wall, \"of gzip's wall time and\",
    $last_cpu / $gzip_cpu, \"of its CPU; the target is 0.6\" }"
