#!/usr/bin/env bats
# The rules of tl(7) for outputs, in every program.

load helpers

# trace KERNEL_US [OP]: one op with one kernel, called from a script in a private folder.
trace() {
    cat <<END
{"schemaVersion":1,"traceEvents":[
{"ph":"X","cat":"user_annotation","name":"ProfilerStep#1","pid":1,"tid":1,"ts":10,"dur":9000},
{"ph":"X","cat":"python_function","name":"/home/private folder/train.py(7): step","pid":1,"tid":1,"ts":20,"dur":8000},
{"ph":"X","cat":"python_function","name":"/home/private folder/train.py(9): log","pid":1,"tid":1,"ts":900,"dur":6000},
{"ph":"X","cat":"cpu_op","name":"${2:-aten::mm}","pid":1,"tid":1,"ts":100,"dur":20,"args":{"Input Dims":[[64,64],[64,64]],"Input type":["float","float"]}},
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":1,"tid":1,"ts":105,"dur":5,"args":{"correlation":1}},
{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":130,"dur":$1,"args":{"correlation":1,"stream":7}},
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":1,"tid":1,"ts":7000,"dur":5,"args":{"correlation":2}},
{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":7010,"dur":$1,"args":{"correlation":2,"stream":7}}]}
END
}

setup() {
    common_setup
    trace 100 >t.json
    trace 200 aten::relu >other.json
}

# refused FILE CAUSE COMMAND...: the command fails for that cause, and the file is as it was.
refused() {
    cp "$1" "$BATS_TEST_TMPDIR/.before"
    run -1 "${@:3}"
    contains "$output" "$2"
    cmp "$1" "$BATS_TEST_TMPDIR/.before"
}

@test "no program replaces its input" {
    tl-parse -o input t.json
    for program in parse tree select model perf path advise nccl fuse split replay xlsx csv show html save; do
        refused input 'is an input' "tl-$program" -o input input
    done
    refused input 'is an input' tl-diff -o input t.json input
    refused input 'is an input' tl-compare -o input input t.json
    refused input 'is an input' tl-index add -o input input
}

@test "an input is known under any name" {
    tl-parse -o t.tl t.json
    ln t.tl hard.tl
    ln -s t.tl soft.tl
    refused t.tl 'is an input' tl-tree -o hard.tl t.tl
    refused t.tl 'is an input' tl-tree -o soft.tl t.tl
    refused t.tl 'is an input' tl-tree -o "$PWD/t.tl" soft.tl
    refused t.tl 'is an input' bash -c 'tl-tree -o t.tl <t.tl'
    refused t.tl 'is an input' bash -c 'tl-parse t.tl >>t.tl'
}

@test "the files of options are inputs" {
    tl-parse -o t.tl t.json
    echo '{"name":"x","mem_bw_gbps":1}' >arch.json
    mkdir captures
    echo '[]' >captures/execution_details.json
    refused t.tl 'is an input' tl-perf --against t.tl -o t.tl other.json
    refused arch.json 'is an input' tl-advise --gpu arch.json -o arch.json t.json
    refused arch.json 'is an input' tl-model aten::mm --dims 2x2,2x2 --gpu arch.json -o arch.json
    refused captures/execution_details.json 'is an input' \
        tl-advise --capture captures -o captures/execution_details.json t.json
}

@test "a file that is read from a folder or a pattern is an input, and others there are not" {
    mkdir -p ranks/results
    tl-parse -o ranks/rank0.tl t.json
    refused ranks/rank0.tl 'is an input' tl-nccl -o ranks/rank0.tl ranks
    refused ranks/rank0.tl 'is an input' tl-nccl -o ./ranks/rank0.tl 'ranks/*.tl'
    refused ranks/rank0.tl 'is an input' tl-nccl -o ranks/rank0.tl '**/rank*.tl'
    tl-csv -d report t.json
    refused report/GEMM.csv 'is an input' tl-csv --sheet GEMM -o report/GEMM.csv report
    refused report/GEMM.csv 'is an input' tl-csv --sheet gpu_timeline -d report report
    tl-xlsx -o ranks/base.xlsx t.json
    refused ranks/base.xlsx 'is an input' tl-index add -o ranks/base.xlsx ranks
    for _ in 1 2; do
        tl-xlsx -o report/all.xlsx report
        tl-parse -o report/all.tl report
        tl-fuse -o ranks/results/fused.json ranks
    done
}

@test "a trace that tl did not write is never replaced, whatever its format or name" {
    gzip -c t.json >gzipped
    echo '[{"name":"a","ph":"X","ts":1,"dur":1}]' >array
    echo '{"rocprofiler-sdk-tool":[]}' >rocprof
    echo '{"schema":"1.0.1","nodes":[]}' >execution
    printf '"Kind","Kernel_Name","Start_Timestamp","End_Timestamp"\n' >table
    printf '\n\022\010\001\022\016/device:GPU:0 ' >protobuf
    iconv -t UTF-16 t.json >wide
    tar -cf archive t.json
    head -c 200 t.json >truncated
    tl-index add --db index t.json >/dev/null
    for file in other.json gzipped array rocprof execution table protobuf wide archive truncated index; do
        refused "$file" 'tl did not write' tl-perf -o "$file" t.json
    done
}

@test "a zstd trace is never replaced" {
    needs_zstd
    zstd -q t.json -o packed
    refused packed 'tl did not write' tl-parse -o packed t.json
}

@test "an index is never replaced, even one that the same command makes" {
    run -1 tl-index add --db index -o index t.json
    refused index 'is an input' tl-index list --db index -o index
    same "$(tl-index list --db index | grep -c ^row)" 1
}

@test "tl's own results are replaced, and keep their mode" {
    while read -r program file; do
        "$program" -o "$file" t.json
        cp "$file" first
        chmod 600 "$file"
        "$program" -o "$file" other.json
        run -1 cmp -s first "$file"
        same "$(stat -c %a "$file")" 600
    done <<END
tl-parse a.tl.gz
tl-fuse a.json.gz
tl-perf a.xlsx
tl-perf a.html
tl-advise a.json
tl-advise a.md
tl-replay a.py
END
}

@test "the suffix picks the form in every program that writes sheets" {
    tl-index add t.json >/dev/null
    while read -ra command; do
        "${command[@]}" -o r.XLSX
        "${command[@]}" -o r.html
        "${command[@]}" -o r.md
        "${command[@]}" -o r.jsonl
        same "$(head -c 9 r.jsonl)" '{"sheet":'
        same "$(head -c 2 r.XLSX)" PK
        same "$(head -c 9 r.html | tr '[:upper:]' '[:lower:]')" '<!doctype'
        grep -q '^| ' r.md
        rm r.*
    done <<END
tl-perf t.json
tl-path t.json
tl-advise t.json
tl-sum t.json
tl-diff t.json other.json
tl-compare t.json other.json
tl-index list
tl-model --list
END
    tl-perf --sheet GEMM -o GEMM.csv t.json
    tl-csv --sheet GEMM t.json | cmp - GEMM.csv
    tl-show -o r.md t.json
    tl-show --markdown t.json | cmp - r.md
}

@test "a name that promises another format is refused" {
    while read -ra command; do
        run -2 "${command[@]}" t.json
        contains "$output" 'promises a format'
    done <<END
tl-perf -o x.parquet
tl-parse -o x.xlsx
tl-select --fields name -o x.json
tl-fuse -o x.tl
tl-parse -o x.tl.zst
tl-tree -o x.csv.gz
tl-tree --print -o x.tl
tl-model -o x.xlsx
tl-select --fields name -o x.csv
tl-xlsx -o x.html
tl-xlsx -o x.txt
tl-html -o x.md
tl-csv -o x.xlsx
tl-show --summary -o x.md
tl-advise --json -o x.md
tl-diff --tree -o x.xlsx t.json
tl-fuse -o x.html
tl-replay -o x.json
END
    same "$(find . -name 'x.*' | wc -l)" 0
}

@test "a failure before or in the renderer leaves the earlier result" {
    tl-perf -o r.xlsx t.json
    refused r.xlsx missing.json tl-perf -o r.xlsx other.json missing.json
    echo earlier >r.csv
    refused r.csv 'holds one sheet' tl-perf -o r.csv t.json
    same "$(find . -name '.tl-*' | wc -l)" 0
}

@test "a folder holds one run, and the user's files stay" {
    tl-csv -d out t.json
    cp out/GEMM.csv out/GEMM_before.csv
    echo mine >out/notes.csv
    cp t.json out
    tl-advise -d out t.json
    chmod 600 out/ops_summary.csv
    tl-csv -d out other.json
    same "$(stat -c %a out/ops_summary.csv)" 600
    rm out/{GEMM_before.csv,notes.csv,t.json,analysis.md,analysis.json,.tl.advice}
    tl-csv -d fresh other.json
    diff -r out fresh
    tl-diff -d out t.json other.json
    tl-diff -d diffed t.json other.json
    diff -r out diffed
}

@test "a file of the user's with a result's name stays, and stops a run that needs the name" {
    tl-csv -d out t.json
    echo 'my,notes' >out/GEMM.csv
    refused out/GEMM.csv 'tl did not write' tl-csv -d out t.json
    tl-csv -d out other.json
    same "$(cat out/GEMM.csv)" my,notes
    mkdir mine
    echo 'import os' >mine/utils.py
    cp t.json mine/analysis.json
    echo 'a,b' >mine/diff_ops.csv
    refused mine/utils.py 'tl did not write' tl-replay -d mine t.json
    refused mine/analysis.json 'tl did not write' tl-advise -d mine t.json
    refused mine/diff_ops.csv 'tl did not write' tl-diff -d mine t.json other.json
    same "$(find mine -type f | wc -l)" 3
}

@test "without its list, a folder's results are known by name and beginning" {
    for pass in 1 2; do
        tl-diff -d diff t.json other.json
        tl-advise -d rest "$SAMPLE"
        tl-replay -d rest "$SAMPLE"
        tl-html --svg rest "$SAMPLE"
        rm diff/.tl.* rest/.tl.*
    done
    { tl-perf --layout standard --layout phases --layout findings --layout pictures "$SAMPLE" &&
        tl-path "$SAMPLE"; } | tl-csv -d report
    rm report/.tl.sheets report/{summary*,step_times,budget,timeline*}.csv # folders without a list are older than these sheets
    for folder in diff report; do
        echo "a,b,$pass" >"$folder/Fill.csv"
        tl-csv --sheet ops_summary -d "$folder" t.json
        same "$(cd "$folder" && echo *)" 'Fill.csv ops_summary.csv source.csv'
    done
}

@test "a folder of the last release loses its stale sheets" {
    needs_corpus
    cp -r --no-preserve=mode "$CORPUS/released/v1/mi250-toy-train-csv" out
    tl-csv -d out t.json
    tl-csv -d fresh t.json
    diff -r out fresh
}

@test "a folder's list reaches no file outside it" {
    tl-csv -d out t.json
    cp out/GEMM.csv outside.csv
    sed -i 's| GEMM.csv| ../outside.csv|' out/.tl.sheets
    tl-csv -d out other.json
    test -e outside.csv
}

@test "a second writer waits for the first" {
    tl-csv -d out t.json
    cp -r out before
    flock --close out bash -c 'tl-csv -d out other.json & sleep 0.5; diff -r -x ".tl-*" out before'
    tl-csv -d fresh other.json
    for _ in {1..100}; do
        diff -rq out fresh >/dev/null && break
        sleep 0.1
    done
    diff -r out fresh
}

@test "a CSV folder reads back with its warnings and its steps" {
    head -c -30 t.json | tl-perf | tl-csv -d out
    run -0 tl-parse out
    contains "$output" $'\tsteps=1'
    contains "$(grep '^#warning' <<<"$output")" truncated
    tl-csv --no-source -d out t.json
    test ! -e out/source.csv
}

@test "a formula after a tab or a return gets the apostrophe" {
    printf '#sheet\ts\tname\nrow\ts\t\\t=1+1\nrow\ts\t\r=1+1\n' | tl-csv >s.csv
    same "$(grep -c "^\"\?'" s.csv)" 2
}

@test "what people share names no folder of theirs" {
    mkdir -p private/a private/b
    cp t.json private/a
    cp other.json private/b/t.json
    echo '{"name":"x","mem_bw_gbps":1,"max_achievable_tflops":{"matrix_fp32":1}}' >private/arch.json
    local a=$PWD/private/a/t.json b=$PWD/private/b/t.json
    for suffix in xlsx html md; do
        tl-perf --frames --layout standard --layout findings --layout pictures \
            --gpu private/arch.json -o "perf.$suffix" "$a"
        tl-path -o "path.$suffix" "$a"
        tl-diff --frames -o "diff.$suffix" "$a" "$b"
        tl-compare -o "compare.$suffix" "$a" "$b"
    done
    tl-advise --gpu private/arch.json -d advice "$a"
    tl-advise --all --against "$b" -o advice.txt "$a"
    for workbook in *.xlsx; do
        unzip -p "$workbook" >"$workbook.txt"
    done
    contains "$(cat path.md)" 'train.py(9): log'
    contains "$(cat advice/analysis.json)" 'train.py(9): log'
    run -1 grep -l private ./*.html ./*.md ./*.txt advice/*
}

@test "tl-save applies the rules for a script" {
    same "$(tl-save --check -o r.xlsx t.json)" xlsx
    same "$(tl-save --check -o report -d report t.json)" plain
    run -2 tl-save --check -o r.parquet
    refused t.json 'tl did not write' tl-save --check -o t.json
    tl-perf t.json | tl-save -o r.xlsx t.json
    tl-xlsx t.json | cmp - r.xlsx
    echo a,b | tl-save -o r.csv.gz
    same "$(zcat r.csv.gz)" a,b
    refused r.xlsx 'is an input' tl-save -o r.xlsx r.xlsx
    run -2 tl-save -o r.xlsx <<<'no sheets'
}
