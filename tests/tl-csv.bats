#!/usr/bin/env bats

load helpers
load render

@test "one sheet goes to standard output, with quotes only where they are needed" {
    run -0 tl-csv < <(tabs <<'END'
#sheet|ops|name|time (µs)|flag
row|ops|aten::mm|1.5|True
row|ops|f<a, "b">||False
row|ops|two\nlines|-3|
row|ops| padded|1e-05|
END
    )
    same "$output" 'name,time (µs),flag
aten::mm,1.5,True
"f<a, ""b"">",,False
"two
lines",-3,
" padded",1e-05,'
}

@test "of several sheets, --sheet chooses one, and without it the message lists them" {
    same "$(report | tl-csv --sheet flame | head -n 2)" $'stack,gpu_time_us\nModel;Block;aten::mm,4500.0'
    run -1 tl-csv < <(report)
    contains "$output" "choose one with --sheet NAME"
    contains "$output" "gpu_timeline, ops_summary_by_category"
    run -1 tl-csv --sheet GEMM < <(report)
    contains "$output" "there is no sheet 'GEMM'"
}

@test "-d writes a file for each sheet, empty ones too" {
    tabs <<<$'#sheet|a|x\nrow|a|1\n#sheet|no_rows|x|y\n#sheet|no_columns' | tl-csv -d 'new/my report'
    cd 'new/my report'
    same "$(files_here)" "a.csv no_columns.csv no_rows.csv"
    same "$(cat no_rows.csv)" "x,y"
    same "$(wc -c <no_columns.csv)" 1
}

@test "--source adds the facts" {
    report | tl-csv --source -d out
    contains "$(cat out/source.csv)" "GPU,AMD Instinct MI300X,2,,"
    contains "$(cat out/source.csv)" "warning,GPU events have no launch,3,1.5,synchronise first"
    run -1 grep -r hunter2 out
}

@test "a sheet's name is never a path" {
    printf '#sheet\t%s\tx\n' ../up a/b a_b A_B .. "$(printf 'n%.0s' {1..300})" | tl-csv -d out
    same "$(files_here | sed 's/nn*n/N/')" \
        "out out/A_B~3.csv out/_._up.csv out/__.csv out/a_b.csv out/a_b~2.csv out/N.csv"
}

@test "text that looks like a formula gets an apostrophe, and a negative number does not" {
    run -0 tl-csv < <(names '=cmd|x' +1 @x -x 007 -1.5 -2e-05 -1+2)
    same "${lines[*]}" "name '=cmd|x '+1 '@x '-x 007 -1.5 -2e-05 '-1+2"
    same "$(names '=cmd|x' +1 | tl-csv --no-guard | paste -sd ' ')" "name =cmd|x +1"
    same "$(printf '#sheet\ts\t=title\n' | tl-csv)" "'=title"
}

@test "a row of one empty cell is not a blank line" {
    same "$(names a '' b | tl-csv | paste -sd ' ')" 'name a "" b'
}

@test "invalid UTF-8 is spelled out, and so is an escape sequence on a terminal" {
    same "$(names 'a\xffb' | tl-csv | tail -n 1)" 'a\xffb'
    names 'a\x1b[31mb' >in.tl
    same "$(at_terminal 'tl-csv in.tl' | tail -n 1)" 'a\x1b[31mb'
}

@test "a full disk replaces no file of a folder, and leaves no other" {
    mkdir out && echo old >out/names.csv
    { names a && many_rows 5000; } >in.tl
    run -1 within_kilobytes 8 tl-csv -d out in.tl
    contains "$output" "out/long.csv: cannot write"
    same "$(files_here) $(cat out/names.csv)" "in.tl out out/names.csv old"
}

@test "a signal replaces no file of a folder, and leaves no other" {
    mkdir out && echo old >out/names.csv && mkfifo out/long.csv
    { names a && many_rows 50000; } >in.tl
    tl-csv -d out in.tl &
    exec 5<out/long.csv
    kill -TERM $!
    wait $! || same $? 143
    same "$(files_here) $(cat out/names.csv)" "in.tl out out/long.csv out/names.csv old"
}

@test "a stream that was cut off writes nothing, unless --partial" {
    run -1 tl-csv -d out < <(report | head -n 12)
    [[ ! -e out ]]
    report | head -n 12 | tl-csv --partial -d out
    [[ -s out/gpu_timeline.csv ]]
}

@test "a closed pipe ends it quietly" {
    many_rows 200000 >in.tl
    run bash -c 'tl-csv in.tl | head -n 1'
    same "$output" n,text
}

@test "--pass hands the sheets on" {
    same "$(report | tl-csv --pass -d out | cell ops_summary aten::mm Count)" 1200
    run -2 tl-csv --pass < <(report)
}

@test "bad usage is reported before the input is read" {
    run -2 tl-csv -d out -o one.csv absent.tl
    run -2 tl-csv --source absent.tl
}
