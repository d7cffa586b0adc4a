#!/usr/bin/env bats
# tl-parse on saved reports: workbooks and CSV.

load helpers

TIMELINE='busy_time|1234.5
idle_time|0.25'

# timeline FORMAT: the rows that tl-parse reads from a file of these bytes.
timeline() {
    printf '%b' "$1" >saved.csv
    tl-parse saved.csv | columns gpu_timeline type 'time ms'
}

# workbook FILE SHEET_XML [STRINGS_XML]: a workbook with one worksheet, named GEMM.
workbook() {
    local kind=http://schemas.openxmlformats.org/officeDocument/2006/relationships
    mkdir -p xl/_rels xl/worksheets
    echo "<Relationships><Relationship Id='a' Type='$kind/worksheet' Target='/xl/worksheets/s.xml'/>
        <Relationship Id='b' Type='$kind/sharedStrings' Target='text.xml'/></Relationships>" \
        >xl/_rels/workbook.xml.rels
    echo "<workbook><sheets><sheet name='GEMM' r:id='a'/></sheets></workbook>" >xl/workbook.xml
    echo "$2" >xl/worksheets/s.xml
    echo "<sst>${3-}</sst>" >xl/text.xml
    rm -f "$1"
    zip -qr "$1" xl
}

rows() {
    grep -P '^(#sheet|row)\t' | sed -E 's/\.0(\t|$)/\1/g'
}

@test "CSV reads the same however a spreadsheet saved it" {
    same "$(timeline 'type,time ms\nbusy_time,1234.5\nidle_time,0.25')" "$TIMELINE"
    same "$(timeline '\xef\xbb\xbftype;time ms\r\n\r\nbusy_time;1234,5\r\n;\r\nidle_time;0,25\r\n')" "$TIMELINE"
    same "$(timeline 'sep=;\rtype;time ms;;\rbusy_time;1.234,5;;\ridle_time;2,5E-01;;\r')" "$TIMELINE"
    same "$(timeline '"type","time ms"\n"busy_time","1,234.5"\nidle_time, 0.25\n')" "$TIMELINE"
    same "$(timeline 'My run\n\n\ttype\ttime ms\n\tbusy_time\t1 234,5\n\tidle_time\t0,25\n')" "$TIMELINE"
    printf 'type\ttime ms\nbusy_time\t1234.5\nidle_time\t0.25\n' | iconv -t UTF-16 >wide.txt
    same "$(tl-parse <wide.txt | columns gpu_timeline type 'time ms')" "$TIMELINE"
}

@test "a number that could be read two ways is settled by the others, or is an error" {
    same "$(timeline 'type,time ms\na,"1,234"\nb,0.5\n' | head -1)" 'a|1234'
    same "$(timeline 'type,time ms\na,"1,234"\nb,"0,5"\n' | head -1)" 'a|1.234'
    same "$(timeline 'type;time ms\na;1,234\n')" 'a|1.234'
    same "$(timeline 'type;time ms\na;1.234\n')" 'a|1.234'
    run -1 timeline 'type,time ms\na,7\nb,"1,234"\n'
    contains "$output" "saved.csv:3: '1,234' may have a decimal mark or a thousands separator"
}

@test "damaged CSV is refused with its line and cause" {
    run -1 timeline 'type,time ms\nbusy_time,1234,5\n'
    contains "$output" 'saved.csv:2: the row has more cells than the header'
    run -1 timeline 'type,time ms\n"busy_time,1\nidle_time,2\n'
    contains "$output" 'saved.csv:2: a quote is never closed'
    run -1 timeline 'type,time ms,percent\nbusy_time,12'
    contains "$output" 'truncated'
}

@test "a µ survives Windows, and the guard against formulas is undone" {
    printf "name,Kernel Time (\xb5s)_sum,flag\n'=cmd,nan,WAHR\n'tis,5,FALSCH\n" >GEMM.csv
    same "$(tl-parse GEMM.csv | columns GEMM name 'Kernel Time (µs)_sum' flag)" "=cmd||True
'tis|5|False"
}

@test "a folder and a workbook give back the sheets that were written" {
    tabs >sheets.tl <<'EOF2'
#sheet|gpu_timeline|type|time ms|flag
row|gpu_timeline|=1+1|-0.125|True
row|gpu_timeline|a, "b"\nc <&> _x0041_ é||False
#sheet|notes|note
row|notes|one, two; three
EOF2
    tl-csv --pass -d 'my report' sheets.tl | tl-xlsx -o book.xlsx
    same "$(tl-parse 'my report' | rows)" "$(cat sheets.tl)"
    same "$(tl-parse book.xlsx | rows)" "$(cat sheets.tl)"
    same "$(gzip <book.xlsx | tl-parse | rows)" "$(cat sheets.tl)"
}

@test "the sheet source becomes facts again" {
    tabs <<'EOF2' | tl-xlsx -o book.xlsx
#meta|0|steps=4
#warning|0|cause="it is odd"|remedy="look"
#sheet|gpu_timeline|type|time ms
EOF2
    same "$(tl-parse book.xlsx | grep -e steps -e '^#warning' -e '^#sheet' | tr '\t' '|')" \
        '#meta|0|steps=4
#warning|0|cause="it is odd"|remedy="look"
#sheet|gpu_timeline|type|time ms'
}

@test "a sheet that went on in a second worksheet is whole again" {
    { printf '#sheet\tlong\tn\n' && seq 1048580 | sed 's/^/row\tlong\t/'; } | tl-xlsx -o long.xlsx
    same "$(tl-parse long.xlsx | grep -cP '^row\tlong\t')" 1048580
}

@test "shared and rich strings, formulas, errors and gaps in a workbook" {
    workbook book.xlsx "<x:worksheet><x:row r='2'><x:c r='B2' t='s'><x:v>0</x:v></x:c>
        <x:c t='inlineStr'><x:is><x:t>n</x:t></x:is></x:c><x:c r='E2' t='str'><x:v>ok</x:v></x:c></x:row>
        <x:row r='9'><x:c r='B9' t='e'><x:v>#N/A</x:v></x:c><x:c><x:f>1+1</x:f><x:v>2</x:v></x:c>
        <x:c r='E9' t='b'><x:v>1</x:v></x:c></x:row></x:worksheet>" \
        '<si><r><t>na</t></r><r><t>me</t></r><rPh><t>reading</t></rPh></si>'
    same "$(tl-parse book.xlsx | columns GEMM name n ok)" '|2|True'
}

@test "a damaged workbook is refused" {
    workbook book.xlsx "<w><row><c t='s'><v>3</v></c></row></w>"
    run -1 tl-parse book.xlsx
    contains "$output" 'sheet GEMM, row 1: a cell refers to text that the workbook lacks'
    workbook book.xlsx '<!DOCTYPE w [<!ENTITY a "b">]><w>&a;</w>'
    run -1 tl-parse book.xlsx
    contains "$output" 'the workbook is damaged'
    head -c 400 book.xlsx >cut.xlsx
    run -1 tl-parse cut.xlsx
    contains "$output" 'cut.xlsx: the workbook is truncated'
}

@test "a folder, a zip or a table that is no report is not taken for one" {
    mkdir other
    printf 'fruit,price\npear,3\n' >other/prices.csv
    zip -qr other.zip other
    run -1 tl-parse other
    contains "$output" 'this is a folder'
    run -1 tl-parse other.zip
    contains "$output" 'a zip archive'
    run -1 tl-parse other/prices.csv
}

@test "every CSV file of a report reads alone" {
    tl-csv -d report "$SAMPLE"
    for name in ops_summary_by_category ops_summary ops_unique_args GEMM; do
        same "$(tl-parse "report/$name.csv" | sheet_names)" "$name"
    done
}

@test "a report compares equal after LibreOffice saved it, as a workbook or as CSV" {
    needs_libreoffice
    local office=(soffice "-env:UserInstallation=file://$PWD/profile" --headless --convert-to)
    tl-xlsx -o report.xlsx "$SAMPLE"
    "${office[@]}" xlsx --outdir saved report.xlsx
    "${office[@]}" 'csv:Text - txt - csv (StarCalc):59,34,76,1,,0,false,true,false,false,false,-1' \
        --outdir csv report.xlsx
    tl-compare --name a --name b --name c report.xlsx saved/report.xlsx csv >out.tl
    for tag in b c; do
        same "$(grep -cP "^row\tGEMM_intersect_$tag\t" out.tl)" \
            "$(tl-parse report.xlsx | grep -cP '^row\tGEMM\t')"
    done
    same "$(grep -cP '^row\t(\w+_only_|diff_ops)' out.tl)" 0
}
