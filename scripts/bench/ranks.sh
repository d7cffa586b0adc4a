#!/usr/bin/env bash
# How tl-nccl and a job's report grow with the ranks, and tl-nccl's speed on traces.
# shellcheck source=scripts/bench/common.bash
source "$(dirname "$0")/common.bash"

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

# measure LABEL OPTION...
measure() {
    local command="tl-nccl ${*:2} ${scratch@Q}/ranks.tl" cpu_s
    cpu_s=$(cpu_seconds "$command")
    row "$1" "$cpu_s" "$(peak "$command")"
}

row 'tl-nccl --summary' 'CPU s' 'peak MB'
for ranks in 256 512 1024; do
    generate "$ranks" 10 0
    measure "$ranks ranks" --summary
done
measure '1024 ranks, every sheet'
generate 1024 1000 0
measure '1024 ranks, no two sizes alike' --summary
generate 1024 1 20
measure '1024 ranks, lost kernels, skewed' --summary
rm "$scratch/ranks.tl"

echo
row 'tl-report, groups of 8' 'CPU s' 'peak MB' target 'report kB' 'tl-nccl MB'
for ranks in 128 256 512 1024; do
    mkdir -p "$scratch/job"
    awk -v folder="$scratch/job" -v ranks=$ranks -v steps=10 -v layers=32 -v late=77 -f "$root/tests/data/job.awk"
    command="tl-report -o ${scratch@Q}/job.xlsx ${scratch@Q}/job"
    eval "$command" | grep 'Rank 77 is the straggler' >/dev/null
    cpu_s=$(cpu_seconds "$command")
    row "$ranks ranks, 330 collectives each" "$cpu_s" "$(peak "$command")" 512 \
        $(($(wc -c <"$scratch/job.xlsx") / 1000)) $(($(tl-nccl "$scratch/job" 2>/dev/null | wc -c) / 1000000))
    rm -r "$scratch/job" "$scratch/job.xlsx"
done

trace=$(base_trace)
copies=("${trace@Q}"{,,,,,,,})
unzip_s=$(median "gzip -dc ${copies[*]}")
nccl_s=$(median "tl-nccl --by-place ${copies[*]}")
echo
row "8 copies of ${trace##*/}" 'gzip -dc' tl-nccl ratio target
row seconds "$unzip_s" "$nccl_s" "$(ratio "$nccl_s" "$unzip_s")" 0.6
