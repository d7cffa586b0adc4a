#!/usr/bin/env bats

load helpers
load render

widest_line() {
    LC_ALL=C.UTF-8 wc -L
}

@test "a table is aligned, and has the columns that matter first, with short titles" {
    run -0 env -u COLUMNS tl-show --sheet ops_summary < <(report | grep -v '^#warning')
    same "$output" 'ops_summary
name       time ms      %  Count
aten::mm     4.500  75.00  1,200
aten::add    1.500  25.00     30
1 more column (--all)'
}

@test "a sheet that it does not know keeps its order, and an id is no amount" {
    run -0 tl-show < <(tabs <<<$'#sheet|mine|bytes|ex_UID|rate\nrow|mine|1234567|12345|0.00002\nrow|mine|-5||2.5')
    same "$output" 'mine
    bytes  ex_UID   rate
1,234,567   12345  2e-05
       -5          2.500'
}

@test "every line fits the width" {
    tl-perf "$SAMPLE" >sheets.tl
    for width in 40 80 132; do
        (($(COLUMNS=$width tl-show sheets.tl | widest_line) <= width))
        (($(COLUMNS=$width tl-show --summary sheets.tl | widest_line) <= width))
    done
    same "$(env -u COLUMNS tl-show sheets.tl | widest_line)" 100
    same "$(at_terminal 'stty cols 60; env -u COLUMNS NO_COLOR=1 tl-show sheets.tl' | widest_line)" 60
}

@test "wide characters count as two cells, and a cut is marked" {
    run -0 env LC_ALL=C COLUMNS=20 tl-show < <(tabs <<<$'#sheet|s|name|n\nrow|s|注意力|1\nrow|s|注意力注意力注意力注意力|2\nrow|s|abc|3')
    same "$output" 's
name               n
注意力             1
注意力注意力注意…  2
abc                3'
}

@test "--top and --all choose the rows, and --all cuts nothing" {
    same "$(many_rows 70 | tl-show | tail -n 1)" "20 more rows (--all)"
    same "$(many_rows 70 | tl-show --top 2 | wc -l)" 5
    same "$(many_rows 70 | tl-show -a | wc -l)" 72
    long=$(printf 'x%.0s' {1..300})
    contains "$(names "$long" | COLUMNS=40 tl-show --all)" "$long"
    contains "$(report | tl-show --all --sheet ops_summary)" total_direct_kernel_time_sum
}

@test "the summary has the source, the time, the top names, the warnings and three findings" {
    run -0 env COLUMNS=80 tl-show --summary < <(report)
    same "$output" 'train.json.gz
kineto; AMD Instinct MI300X; roofline of MI300X: measured

GPU time                                     10 ms
  compute                                     6 ms   60.0%            ██████
  exposed communication                       1 ms   10.0%            █
  exposed copies                            500 µs    5.0%            ▌
  idle                                      2.5 ms   25.0%            ██▌

by category                                                    calls
  GEMM                                      4.5 ms   75.0%     1,200  ███████▌
  elementwise                               1.5 ms   25.0%        30  ██▌

by op                                                          calls
  aten::mm                                  4.5 ms   75.0%     1,200  ███████▌
  aten::add                                 1.5 ms   25.0%        30  ██▌

warning: GPU events have no launch (3 events, 1.500 ms); synchronise first

findings (3 of 4)
 1. The GPU is idle a quarter of the time (impact 25.0%)
    Try: use graphs
 2. second (impact 4.0%)
    Try: b
 3. third (impact 3.0%)
    Try: c'
}

@test "the summary of several ranks has a line for each, and adds up their ops" {
    run -0 tl-show --summary < <(report && report | sed 's/^\(#tl\tv1\|#[a-z]*\)\t0/\1\t1/')
    contains "$(tr -s ' ' <<<"$output")" "rank 1 10 60.00 10.00 5.00 25.00"
    contains "$(tr -s ' ' <<<"$output")" "aten::mm 9 ms 75.0% 2,400"
    contains "$output" "warning: rank 0: GPU events"
    contains "$output" "(also rank 1)"
}

@test "the summary of a rocprof report lists kernels" {
    run -0 tl-show --summary < <(tabs <<'END'
#sheet|gpu_timeline|type|time ms
row|gpu_timeline|total_time|8.0
row|gpu_timeline|kernel|2.0
row|gpu_timeline|idle|6.0
#sheet|kernel_summary|name|Count|Total Kernel Time (ms)
row|kernel_summary|Cijk|4|2.0
END
    )
    contains "$(tr -s ' ' <<<"$output")" "idle 6 ms 75.0%"
    contains "$(tr -s ' ' <<<"$output")" $'by kernel calls\n Cijk 2 ms 100.0% 4'
}

@test "a share of the roofline comes with its basis" {
    contains "$(tl-show --sheet GEMM "$SAMPLE")" "roofline of H100: datasheet"
}

@test "the summary of a serving trace has its phases" {
    run -0 tl-show --summary < <(tabs <<<$'#sheet|phase_summary|phase|steps|GPU time (ms)\nrow|phase_summary|decode|22|3.0')
    contains "$(tr -s ' ' <<<"$output")" $'by phase steps\n decode 3 ms 100.0% 22'
}

@test "an answer is wrapped sentences" {
    run -0 env COLUMNS=30 tl-show < <(tabs <<<$'#sheet|answer|answer\nrow|answer|Rank 5 is last to arrive in all 21 collectives.')
    same "$output" $'Rank 5 is last to arrive in\nall 21 collectives.'
}

@test "Markdown has every row, and text stays text" {
    run -0 tl-show --markdown < <(names 'a|b' '<img src=x>' '__init__' 'my_op*2' 'aten::_foreach_add_' '[a](b)')
    same "$output" '## names

| name |
|---|
| a&#124;b |
| &lt;img src=x> |
| \_\_init__ |
| my_op\*2 |
| aten::\_foreach_add_ |
| [a\](b) |'
    same "$(many_rows 70 | tl-show --markdown | grep -c kernel_)" 70
    same "$(report | tl-show --markdown | grep '^#' | head -n 3 | paste -sd ' ')" \
        "# train.json.gz ## findings ## gpu_timeline"
}

@test "escape sequences in names, titles and facts never reach the terminal" {
    report | sed 's/aten::mm/\\x1b]0;x\\x07\\xc2\\x9b/; s/stack/\\x1b[2J/; s/second/\\x1b[2J/
        s/train.json/\\u001b[2J/; s/no launch/\\u001b[2J/; s/flame/\\x1b[2J/' >in.tl
    for form in --top=5 --all --summary --markdown; do
        tl-show "$form" in.tl >out.txt
        contains "$(cat out.txt)" 'x1b'
        run -1 env LC_ALL=C grep -P '[\x00-\x09\x0b-\x1f]|\xc2\x9b' out.txt
    done
}

@test "colour is for a terminal, and NO_COLOR turns it off" {
    report >in.tl
    contains "$(at_terminal 'TERM=xterm NO_COLOR= tl-show in.tl')" $'\e[1mgpu_timeline'
    [[ $(at_terminal 'TERM=xterm NO_COLOR=1 tl-show in.tl') != *$'\e'* ]]
}

@test "a raw trace goes through the pipeline" {
    contains "$(tl-show --summary "$SAMPLE")" "GEMM"
}

@test "bad usage is reported before the input is read" {
    run -2 tl-show --summary --markdown absent.tl
}

@test "a full disk is an error" {
    run -1 tl-show -o /dev/full < <(report)
    contains "$output" "No space left"
}

@test "a comparison at a terminal gives each warning once" {
    local program
    tl-parse "$SAMPLE" | sed 's/\tdims=[^\t]*//' >bare.tl
    for program in tl-diff tl-compare; do
        script -qec "$program $SAMPLE bare.tl" /dev/null </dev/null >screen
        same "$(grep -c 'warning: .*ops have no shapes' screen)" 1
    done
}
