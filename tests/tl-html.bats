#!/usr/bin/env bats
# The page as a file. `make test-html` tries it in a browser.
# shellcheck disable=SC2016

load helpers
load render

sections() {
    grep -o '<section id="[^"]*"' | cut -d'"' -f2 | paste -sd ' '
}

# marks FILE: each mark of a chart, as its place and its tip.
marks() {
    /usr/bin/python3 -c 'import sys, xml.etree.ElementTree as xml
for mark in xml.parse(sys.argv[1]).iter():
    if "mark" in mark.get("class", ""):
        place = [mark.get(key) for key in ("x", "width", "cx", "r") if mark.get(key)]
        sys.stdout.buffer.write(" ".join([*place, mark[0].text + "\n"]).encode())' "$1"
}

@test "the findings come first, then the charts, then every sheet" {
    report | tl-html -o r.html
    same "$(sections <r.html)" \
        "findings waterfall breakdown categories ops steps roofline flame skew all-to-all sheets"
    same "$(grep -c '<table>' r.html)" "$(report | grep -c '^#sheet')"
    contains "$(cat r.html)" "<title>train.json.gz</title>"
    contains "$(cat r.html)" "GPU events have no launch (3 events, 1.500 ms); synchronise first"
    run -1 grep -E 'hunter2|https?:|src=' r.html
    report | tl-html | cmp - r.html
}

@test "a chart appears only when its sheet is there" {
    same "$(report | tl-html --sheet flame | sections)" "flame sheets"
    same "$(names a | tl-html | sections)" "sheets"
}

@test "--svg writes each chart as a file of its own" {
    report | tl-html --svg out
    cd out
    same "$(files_here)" "all-to-all.svg breakdown.svg categories.svg flame.svg ops.svg roofline.svg skew.svg steps.svg waterfall.svg"
    same "$(marks breakdown.svg)" '0% 60% compute 6 ms (60.0%)
60% 10% exposed communication 1 ms (10.0%)
70% 5% exposed copies 500 µs (5.0%)
75% 25% idle 2.5 ms (25.0%)'
    same "$(marks flame.svg)" '0% 100% 6 ms (100.0%): all
0% 100% 6 ms (100.0%): Model
0% 83.33333% 5 ms (83.3%): Block
0% 75% 4.5 ms (75.0%): aten::mm
83.33333% 16.66667% 1 ms (16.7%): aten::add
75% 8.333333% 500 µs (8.3%): aten::add'
    same "$(marks waterfall.svg)" '0% 100% +400 µs: GEMM
50% 50% −200 µs: idle
0% 50% +200 µs: in all'
    contains "$(marks all-to-all.svg)" "rank 0 to rank 1: 3 MB"
    contains "$(marks skew.svg)" "rank 1, last to arrive in 100%"
    contains "$(marks steps.svg)" "step 2 (slow): idle 2.25 ms (37.5%)"
}

@test "the roofline is logarithmic, sizes its points by time, and has the ceilings in use" {
    report | tl-html --svg out
    # The axis runs from 0.01 to a quarter of a decade past 300, and a quarter of the time is half the radius.
    same "$(marks out/roofline.svg | cut -d: -f1-3)" $'94.71137% 20 aten::mm\n21.15452% 10 aten::add'
    same "$(grep -o '>[a-z_0-9]*: [0-9]*<\|>5 TB/s<' out/roofline.svg | paste -sd ' ')" \
        ">matrix_bf16: 700< >vector_fp32: 80< >5 TB/s<"
}

@test "many steps stand upright, and serving phases have a chart" {
    {
        tabs <<<$'#sheet|phase_summary|phase|GPU time (ms)|GPU time per token (µs)\nrow|phase_summary|decode|4|5.5'
        printf '#sheet\tsteps\tstep\ttime_us\tcomputation_us\n'
        printf 'row\tsteps\t%d\t100\t50\n' {1..20}
    } | tl-html --svg out
    same "$(marks out/phases.svg)" "0% 100% 4 ms: decode: 5.5 µs a token"
    same "$(marks out/steps.svg | tail -n 1)" "95.4% 4.2% step 20: compute 50 µs (50.0%)"
}

@test "a trace gets its pictures" {
    contains "$(tl-html "$SAMPLE" | sections)" "budget findings timeline ops steps roofline flame"
}

@test "markup in a name, a title or a fact stays text" {
    attack='</script><img onerror=alert(1) src=x>\&'
    report | sed "s|aten::mm|$attack|; s|GEMM|$attack|; s|second|$attack|; s|no launch|$attack|
        s|train.json|$attack|; s|Input Dims|$attack|; s|matrix_bf16|$attack|" >in.tl
    tl-html --title "$attack" --svg out -o r.html in.tl
    run -1 grep -r '<img' r.html out
    same "$(grep -c '</script>' r.html)" 1
    contains "$(marks out/flame.svg)" '</script><img onerror=alert(1) src=x>&'
}

@test "absurd figures give valid charts" {
    for figure in 0 -1 1e308 1e-320 '' word; do
        report | awk -v figure="$figure" 'BEGIN { FS = OFS = "\t" }
            $1 == "row" { for (i = 3; i <= NF; i++) if ($i ~ /^-?[0-9.]+$/) $i = figure } 1' |
            tl-html -o r.html
        run -1 grep -E '="-?(nan|inf)|(width|height|r)="-' r.html
    done
}

@test "a page of huge sheets stays under 5 MB and says what it cut, unless --all" {
    {
        many_rows 100000
        awk 'BEGIN { OFS = "\t"; name = sprintf("%0300d", 0); gsub(/0/, "k", name)
            print "#sheet", "flame", "stack", "gpu_time_us"
            print "#sheet", "unified_perf_summary", "name", "Input Dims", "FLOPS/Byte", "TFLOPS/s_mean"
            for (i = 1; i <= 20000; i++) {
                print "row", "flame", "m" i % 50 ";" name i, i
                print "row", "unified_perf_summary", name i, name, i, i
            } }'
    } >in.tl
    tl-html -o r.html in.tl
    (($(wc -c <r.html) < 5000000))
    same "$(grep -c 'Only the first [0-9]* rows' r.html)" 3
    same "$(tl-html --all --sheet long in.tl | grep -c kernel_)" 100000
}

@test "a stack 100,000 deep is drawn to a fixed depth" {
    printf '#sheet\tflame\tstack\tgpu_time_us\nrow\tflame\t%s\t1\n' "$(printf 'f;%.0s' {1..100000})" | tl-html --svg out
    same "$(marks out/flame.svg | wc -l)" 61
}

@test "a cut stream and a full disk leave the earlier page" {
    echo old >r.html
    report >in.tl
    run -1 tl-html -o r.html < <(head -n 12 in.tl)
    run -1 within_kilobytes 8 tl-html -o r.html in.tl
    contains "$output" "r.html: cannot write"
    same "$(files_here) $(cat r.html)" "in.tl r.html old"
}

@test "--pass hands the sheets on" {
    same "$(report | tl-html --pass -o r.html | sheet_names)" "$(report | sheet_names)"
}

# data FILTER: jq over the timeline's data in the page on standard input.
data() {
    sed -n '/<script type="application.json">/,/<\/script>/p' |
        sed 's/.*<script type="application.json">//; s/<\/script>//' | jq -c "$1"
}

@test "the timeline's sheets agree with the account and the critical path" {
    tl-perf --layout findings --layout pictures "$SAMPLE" >out
    step=$(columns timeline_views step <out | head -n 1)
    same "$(columns timeline_views time_us <out | head -n 1)" "$(cell steps "$step" time_us <out)"
    in_step() {
        columns timeline view holds start_us time_us <out |
            awk -F'|' -v holds="$1" '$1 == 1 && $2 == holds && $3 >= 0 { n++; t += $4 } END { printf "%d %.3f", n, t }'
    }
    same "$(in_step stream | cut -d' ' -f1)" "$(cell steps "$step" events <out)"
    near "$(in_step idle | cut -d' ' -f2)" "$(cell steps "$step" idle_us <out)" 0.001
    near "$(in_step path | cut -d' ' -f2)" \
        "$(tl-path --step "$step" "$SAMPLE" | columns critical_path window_us | head -n 1)" 0.001
    near "$(columns budget wall_us <out | awk '{ t += $1 } END { printf "%.3f", t }')" \
        "$(tl-perf "$SAMPLE" | columns summary step_us)" 0.002
}

@test "only a page pays for the timeline" {
    tl-report -q -o csv "$SAMPLE"
    [[ -e csv/findings.csv && ! -e csv/timeline.csv && ! -e csv/budget.csv ]]
    [[ $(tl-html --pass -o r.html "$SAMPLE" | sheet_names) != *' timeline'* ]]
    [[ $(tl-diff "$SAMPLE" "$SAMPLE" | sheet_names) != *' timeline'* ]]
}

@test "a step that is too dense is merged, loses no event, and keeps the page under 5 MB" {
    awk 'BEGIN { name = sprintf("%0300d", 0); gsub(/0/, "<", name); print "["
        for (i = 0; i < 40000; i++)
            printf "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"%d%s\",\"pid\":0,\"tid\":%d,\"ts\":%d,\"dur\":%d}%s\n",
                i, name, i % 4, 1000 + 10 * i, 1 + i % 9, i < 39999 ? "," : "]" }' >dense.json
    tl-report -q -o r.html dense.json
    (($(wc -c <r.html) < 5000000))
    same "$(data '.texts as $texts | [.panels[0].lanes[] | select($texts[.holds] == "stream") | .bars[] | [.[7] // 0, 1] | max] |
        [add, length < 16000]' <r.html)" '[40000,true]'
}

@test "a damaged timeline gives sound data" {
    tl-perf --layout findings --layout pictures "$SAMPLE" >in.tl
    for figure in -1 1e308 4611686018427387 word; do
        awk -v figure="$figure" 'BEGIN { FS = OFS = "\t" }
            $1 == "row" { for (i = 4; i <= NF; i++) if ($i ~ /^-?[0-9.]+$/) $i = figure } 1' in.tl | tl-html >r.html
        same "$(data '.panels | length > 1' <r.html)" true
        run -1 grep -E 'share:-?(nan|inf)' r.html
    done
}

@test "the steps of each GPU stand apart" {
    {
        printf '#sheet\tsteps\tstep\ttime_us\tcomputation_us\tdevice\n'
        printf 'row\tsteps\t%d\t100\t50\t%d\n' 1 0 2 0 1 1 2 1
    } | tl-html --svg out
    same "$(marks out/steps.svg | cut -d: -f1)" '4% 42% GPU 0, step 1
54% 42% GPU 0, step 2
4% 42% GPU 1, step 1
54% 42% GPU 1, step 2'
}
