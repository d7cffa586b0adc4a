#!/usr/bin/env bats
# What the command lines of all programs have in common.

load helpers

@test "--sheet takes wildcards in every program that has it" {
    same "$(tl-perf --sheet 'gpu_time*' "$SAMPLE" | sheet_names)" gpu_timeline
    same "$(tl-path --sheet 'idle*' "$SAMPLE" | sheet_names)" 'idle idle_sites'
    same "$(tl-diff --sheet 'diff_stat?' "$SAMPLE" "$SAMPLE" | sheet_names)" diff_stats
    same "$(tl-nccl --sheet 'nccl_lo*' "$SAMPLE" | sheet_names)" nccl_long
    same "$(tl-csv --sheet 'gpu_time*' "$SAMPLE")" "$(tl-csv --sheet gpu_timeline "$SAMPLE")"
}

@test "a sheet that is not there gets one message, which lists those that are" {
    for command in tl-perf tl-path tl-nccl tl-csv tl-show 'tl-xlsx -o x' 'tl-html -o x' "tl-diff $SAMPLE"; do
        # shellcheck disable=SC2086 # The command is several words.
        run ! $command --sheet 'no*such' "$SAMPLE"
        contains "$output" "there is no sheet 'no*such'; the sheets are: "
    done
}

@test "-o /dev/stdout keeps what the shell appends to" {
    echo earlier >log
    tl-perf --sheet gpu_timeline -o /dev/stdout "$SAMPLE" >>log
    same "$(<log)" "$(echo earlier && tl-perf --sheet gpu_timeline "$SAMPLE")"
}
