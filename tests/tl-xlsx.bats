#!/usr/bin/env bats

load helpers
load render

# inspect FILE CODE: runs Python with the workbook as `book`, and its first sheet as `sheet`.
inspect() {
    PYTHONIOENCODING=utf-8 /usr/bin/python3 -W ignore -c "import sys, openpyxl
book = openpyxl.load_workbook(sys.argv[1])
sheet = book.worksheets[0]
$2" "$1"
}

# part FILE NAME: a part of the archive.
part() {
    /usr/bin/python3 -c 'import sys, zipfile
sys.stdout.buffer.write(zipfile.ZipFile(sys.argv[1]).read(sys.argv[2]))' "$@"
}

@test "numbers are numbers with formats, under a frozen header with filters, and shares have bars" {
    report | tl-xlsx -o r.xlsx
    run -0 inspect r.xlsx 'ops = book["ops_summary"]
print([(cell.value, cell.number_format) for cell in ops[2]])
print(ops.freeze_panes, ops.auto_filter.ref, ops["A1"].font.b)
print([(str(bars.sqref), bars.rules[0].type) for bars in ops.conditional_formatting])
print(book["steps"]["G3"].value, book["unified_perf_summary"]["D2"].number_format)
print(ops.column_dimensions["A"].width < 15 < ops.column_dimensions["B"].width)'
    same "$output" "[('aten::mm', 'General'), (4500, '#,##0'), (4.5, '#,##0.000'), (1200, '#,##0'), (75, '#,##0.00')]
A2 A1:E3 True
[('E2:E3', 'dataBar')]
True General
True"
}

@test "the last sheet is on the source, its GPU and its warnings, and has no other fact" {
    report | tl-xlsx -o r.xlsx
    run -0 inspect r.xlsx 'print(book.sheetnames[-1])
for row in list(book["source"].values)[1:8]: print(*[cell for cell in row if cell], sep="|")'
    same "$output" 'source
file|train.json.gz
format|kineto
GPU|AMD Instinct MI300X|2
roofline GPU|MI300X
roofline basis|measured
memory bandwidth (GB/s)|5000
warning|GPU events have no launch|3|1.5|synchronise first'
    [[ $(part r.xlsx xl/sharedStrings.xml) != *hunter2* ]]
}

@test "the charts of time, top ops and the roofline read the sheets" {
    report | tl-xlsx -o r.xlsx
    run -0 inspect r.xlsx 'for chart in sheet._charts:
    print(type(chart).__name__, *[(s.val or s.yVal).numRef.f.replace("$", "") for s in chart.series])
print([row[5:] for row in book["source"].values if row[1] == "matrix_bf16"])'
    same "$output" 'BarChart gpu_timeline!B2 gpu_timeline!B3 gpu_timeline!B4 gpu_timeline!B6
BarChart ops_summary!C2:C3
ScatterChart unified_perf_summary!G2:G3 source!G9:G11 source!G12:G14
[(0.1, 0.5), (140, 700), (1000, 700)]'
}

@test "text stays text" {
    names '=cmd|x' +1 @x 007 12 True 'a\x1b\xffb' 'two\nlines' | tl-xlsx -o r.xlsx
    run -0 inspect r.xlsx 'print([cell.value for cell in sheet["A"]], {cell.data_type for cell in sheet["A"]})'
    same "$output" "['name', '=cmd|x', '+1', '@x', '007', '12', 'True', 'a\\\\x1b\\\\xffb', 'two\\nlines'] {'s'}"
}

@test "text that looks like the format's own markup stays text" {
    names '<r><b></r>' a_x0041_ | tl-xlsx -o r.xlsx
    contains "$(part r.xlsx xl/sharedStrings.xml)" '<t>_x003C_r&gt;&lt;b&gt;&lt;/r&gt;</t></si><si><t>a_x005F_x0041_</t>'
}

@test "a cell that is too long for Excel is cut with a mark" {
    names "$(printf '😀%.0s' {1..20000})" "$(printf 'é%.0s' {1..32767})" | tl-xlsx -o r.xlsx
    run -0 inspect r.xlsx 'cut = sheet["A2"].value
print(cut[-28:], len(cut.encode("utf-16-le")) // 2 <= 32767, len(sheet["A3"].value))'
    same "$output" "😀… [cut; 80000 bytes in all] True 32767"
}

@test "sheet names are made legal, short and distinct" {
    printf '#sheet\t%s\tx\n' ops_unique_args_intersect_mi300-{a,b} 'a/b:c' "'q'" gemm GEMM source History |
        tl-xlsx -o r.xlsx
    same "$(inspect r.xlsx 'print(*book.sheetnames)')" \
        "ops_unique_args_intersect_mi300 ops_unique_args_intersect_mi3~2 a_b_c _q_ gemm GEMM~2 source~2 History~2 source"
}

@test "rows and columns past Excel's limits continue on another sheet" {
    awk 'BEGIN { print "#sheet\tlong\tn"; for (i = 1; i <= 1048577; i++) print "row\tlong\t" i }' | tl-xlsx -o r.xlsx
    contains "$(part r.xlsx xl/workbook.xml)" 'name="long~2"'
    contains "$(part r.xlsx xl/worksheets/sheet2.xml)" '<v>1048576</v></c></row><row r="3"><c r="A3" s="2"><v>1048577</v></c></row></sheetData>'
    { printf '#sheet\twide' && printf '\tc%d' {1..16385} && echo; } | tl-xlsx --plain -o r.xlsx
    same "$(inspect r.xlsx 'print(sheet.max_column, list(book["wide~2"].values))')" "16384 [('c16385',)]"
}

@test "--plain has only the cells, and #hide hides columns" {
    { printf '#hide\t0\tsheet="ops_summary"\tcolumns=["Count"]\n' && report; } | tl-xlsx --plain -o r.xlsx
    run -0 inspect r.xlsx 'ops = book["ops_summary"]
print("source" in book, sheet._charts, ops["B2"].number_format, ops["A1"].font.b)
print([name for name, column in ops.column_dimensions.items() if column.hidden])'
    same "$output" $'False [] General False\n[\'D\']'
}

@test "the same input gives the same bytes, in a file or a pipe" {
    report | tl-xlsx -o '-a "b".xlsx'
    contains "$(part './-a "b".xlsx' docProps/core.xml)" 2000-01-01
    report | TZ=Asia/Tokyo tl-xlsx | cmp - './-a "b".xlsx'
}

@test "a workbook is not written to a terminal" {
    run -2 at_terminal 'tl-xlsx /dev/null'
    contains "$output" "-o report.xlsx"
}

@test "a cut stream, a full disk and an unwritable path leave the earlier workbook" {
    echo old >r.xlsx
    many_rows 5000 >in.tl
    run -1 tl-xlsx --pass -o r.xlsx < <(report | head -n 12)
    [[ $output != *'#sheet'* ]]
    # The archive would fit; the parts that it is packed from do not.
    TMPDIR=$PWD run -1 within_kilobytes 200 tl-xlsx -o r.xlsx in.tl
    contains "$output" "free some space"
    run -1 tl-xlsx -o /dev/full in.tl
    contains "$output" "No space left"
    run -1 tl-xlsx -o missing/r.xlsx in.tl
    contains "$output" "missing/r.xlsx: cannot write"
    same "$(files_here) $(cat r.xlsx)" "in.tl r.xlsx old"
}

@test "--pass hands the sheets and facts on" {
    same "$(report | tl-xlsx --pass -o r.xlsx | tl-show --summary)" "$(report | tl-show --summary)"
}

@test "a report opens on its step and its findings, with charts and a link to each sheet" {
    tl-report -q -o r.xlsx "$SAMPLE"
    run -0 inspect r.xlsx 'print(book.active.title, *book.sheetnames[1:4])
rows = {row[0]: row[1:] for row in sheet.values}
print(round(rows["step"][0], 1))
first = next(cell for cell in sheet["A"] if str(cell.value).startswith("1. "))
print(first.row < 20, first.value[3:] == book["findings"]["C2"].value)
links = {cell.hyperlink.location for cell in sheet["A"] if cell.hyperlink}
print(links == {f"\x27{name}\x27!A1" for name in book.sheetnames[1:]})
for chart in sheet._charts[2:]:
    name, cells = (chart.series[0].val or chart.series[0].yVal).numRef.f.split("!")
    print(name, book[name][cells.split("$")[1] + "1"].value)
print(len(sheet._charts))'
    same "$output" "Overview summary findings gpu_timeline
21.1
True True
True
ops_summary total_direct_kernel_time_ms
unified_perf_summary TFLOPS/s_mean
4"
}

@test "a report's rows begin with their name and time, and it reads back as it was" {
    tl-report -q -o r.xlsx "$SAMPLE"
    tl-report -q -o csv "$SAMPLE"
    same "$(inspect r.xlsx 'ops = book["ops_unique_args"]; print(ops.freeze_panes, *[cell.value for cell in ops[1][:2]])')" \
        "B2 name total_direct_kernel_time_sum"
    same "$(tl-parse r.xlsx | sheet_names | tr ' ' '\n' | sort)" "$(tl-parse csv | sheet_names | tr ' ' '\n' | sort)"
    same "$(tl-parse r.xlsx | columns ops_unique_args name operation_count 'Input Dims')" \
        "$(tl-parse csv | columns ops_unique_args name operation_count 'Input Dims')"
}

@test "TraceLens's sheets and columns keep their order" {
    tl-perf --ops tracelens "$SAMPLE" | tee in.tl | tl-xlsx -o r.xlsx
    same "$(inspect r.xlsx 'print(*book.sheetnames)')" "$(sheet_names <in.tl) source"
    same "$(inspect r.xlsx 'print(*[cell.value for cell in book["ops_unique_args"][1]], sep="\t")')" \
        "$(grep $'^#sheet\tops_unique_args\t' in.tl | cut -f3-)"
}

@test "a finding that looks like a formula stays text in the overview" {
    tl-perf --layout standard --layout findings "$SAMPLE" | sed 's/transformer.json/=cmd|x/; s/Exposed communication/<r>=1/' | tl-xlsx -o r.xlsx
    same "$(inspect r.xlsx 'print(sheet["A1"].value, {cell.data_type for row in sheet for cell in row} == {"s", "n"})')" '=cmd|x.gz True'
}
