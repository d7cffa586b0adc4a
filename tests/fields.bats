#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.
# The meanings of columns in streams, and the writer that all programs share.

load helpers

meanings() {
    awk -F'\t' -v sheet="sheet=$1" '$1 == "#fields" && $2 == sheet { for (i = 3; i <= NF; i++) print $i }'
}

@test "a stream gives each column's role, statistic and unit" {
    same "$(tl-perf "$SAMPLE" | meanings ops_summary_by_category)" 'op category=category,key,
Count=count,count,
total_direct_kernel_time_ms=gpu_time,sum,ms
Percentage (%)=share,,percent
Cumulative Percentage (%)=running_share,,percent'
}

@test "meanings follow their titles when a filter moves, adds or removes columns" {
    printf '%s\n' '#sheet|s|new|a=b' '#fields|sheet=s|gone=count,count,|a=b=gpu_time,sum,ns' 'row|s|x|2' | tr '|' '\t' >s.tl
    tl-csv --pass -o s.csv s.tl >passed.tl
    same "$(meanings s <passed.tl)" 'a=b=gpu_time,sum,ns'
    same "$(cat s.csv)" $'new,a=b\nx,2'
}

@test "joined sources keep their meanings, and the column that tells them apart has one" {
    tl-perf --sheet ops_summary_by_category "$SAMPLE" >one.tl
    cat one.tl one.tl | tl-csv --pass -o s.csv >passed.tl
    same "$(meanings ops_summary_by_category <passed.tl)" "source=source,key,
$(meanings ops_summary_by_category <one.tl)"
}

@test "a source with no sheet is not taken for events" {
    tl-perf --sheet CONV_bwd "$SAMPLE" >none.tl 2>said
    contains "$(cat said)" 'the sheet CONV_bwd has no rows'
    tl-csv --pass -d out none.tl >passed.tl
    tl-csv -d out2 passed.tl
    same "$(echo out/*.csv out2/*.csv)" 'out/source.csv out2/source.csv'
}

@test "two layouts may not make a sheet of one name" {
    run -2 --separate-stderr tl-perf --layout standard --layout rocprof -o r.tl "$SAMPLE"
    contains "$stderr" 'the layouts standard and rocprof both make the sheet gpu_timeline'
    [[ ! -e r.tl ]]
}

@test "an option of a layout that was not chosen is refused" {
    run -2 --separate-stderr tl-perf --min-event-ns 5 "$SAMPLE"
    contains "$stderr" '--min-event-ns belongs to a layout that was not chosen; add --layout hip-activity'
}
