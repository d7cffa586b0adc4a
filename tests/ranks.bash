# Small jobs of several ranks, for the tests of tl-nccl, tl-fuse and tl-batch: `load ranks`.

# kernel RANK START DUR COLLECTIVE [TAG]...: a line of a stream. Later tags override the usual ones,
# which describe 1,000,000 bytes in a group of ranks 0 and 1.
kernel() {
    local IFS=$'\t'
    local fields=(kernel "$1" . . 0 7 "$2" "$3" ncclDevKernel_Generic corr=1 stream=7
        "Collective name=\"$4\"" 'Process Group Name="0"' 'Process Group Ranks="[0, 1]"'
        'Group size=2' 'dtype="Float"' 'In msg nelems=250000' 'Out msg nelems=250000'
        'In split size="[]"' 'Out split size="[]"' "${@:5}")
    echo "${fields[*]}"
}

# late_job RANKS LATE [SKEWED OFFSET]: writes job/rankR.json. Each rank runs 12 allreduces at uneven
# times, 300 us long; rank LATE arrives 200 us after the others. The clock of rank SKEWED is ahead
# by OFFSET us. Rank R also runs a kernel of 10 + R us before each.
late_job() {
    mkdir -p job
    awk -v count="$1" -v late="$2" -v skewed="${3:--1}" -v offset="${4:-0}" '
        function launch(name, start, dur, stream, args) {
            id++
            printf "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::op\",\"pid\":900,\"tid\":900," \
                "\"ts\":%d,\"dur\":9,\"args\":{\"External id\":%d}},\n", start - 12, id >file
            printf "{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"cudaLaunchKernel\",\"pid\":900," \
                "\"tid\":900,\"ts\":%d,\"dur\":5,\"args\":{\"correlation\":%d}},\n", start - 10, id >file
            printf "{\"ph\":\"s\",\"id\":%d,\"pid\":900,\"tid\":900,\"ts\":%d,\"cat\":\"ac2g\"," \
                "\"name\":\"ac2g\"},\n", id, start - 10 >file
            printf "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"%s\",\"pid\":0,\"tid\":%d,\"ts\":%d," \
                "\"dur\":%d,\"args\":{\"correlation\":%d,\"stream\":%d%s}},\n",
                name, stream, start, dur, id, stream, args >file
            printf "{\"ph\":\"f\",\"id\":%d,\"pid\":0,\"tid\":%d,\"ts\":%d,\"cat\":\"ac2g\"," \
                "\"name\":\"ac2g\",\"bp\":\"e\"},\n", id, stream, start >file
        }
        BEGIN {
            for (rank = 0; rank < count; rank++)
                members = members (rank ? ", " : "") rank
            args = ",\"Collective name\":\"allreduce\",\"Process Group Name\":\"0\"," \
                "\"Process Group Ranks\":\"[" members "]\",\"Group size\":" count "," \
                "\"dtype\":\"Float\",\"In msg nelems\":250000,\"Out msg nelems\":250000"
            for (rank = 0; rank < count; rank++) {
                file = "job/rank" rank ".json"
                id = 0
                printf "{\"schemaVersion\":1,\"distributedInfo\":{\"rank\":%d,\"world_size\":%d}," \
                    "\"traceEvents\":[\n", rank, count >file
                for (step = 0; step < 12; step++) {
                    at = 10000 + 1000 * step + step * step * 37 % 300 + (rank == skewed ? offset : 0)
                    delay = rank == late ? 200 : 0
                    launch("gemm", at - 100, 10 + rank, 7, "")
                    launch("ncclDevKernel_AllReduce", at + delay, 300 - delay, 20, args)
                }
                print "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":900,\"tid\":900," \
                    "\"args\":{\"name\":\"main\"}}]}" >file
                close(file)
            }
        }'
}

# mesh_job SETTING=VALUE...: writes job/rankR.json afresh; data/job.awk lists the settings.
mesh_job() {
    rm -rf job
    mkdir job
    awk "${@/#/-v}" -v folder=job -f "$DATA/job.awk"
}

# answer OPERAND...: the sentences of tl-nccl.
answer() {
    tl-nccl --sheet answer "$@" | columns answer answer
}

# The rows that a job's report has whichever way it was made, from sheets on standard input.
job_rows() {
    grep -P '^row\t(answer|summary|spread|findings|nccl_\w+|straggler_summary|clock_offsets)\t'
}
