#!/usr/bin/env bats
# tl-parse on rocprofv3's JSON, CSV and rocpd files.
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr.

load helpers
load rocprof

KERNELS='kernel|1|5|1200.000|2.840|void scale<float>(float*, int)
kernel|1|5|1300.000|97.160|attn_fwd'

@test "all four formats of a run give the same events" {
    make_run
    for input in "$RUN/run_results.json" "$RUN" run.db run.pftrace; do
        tl-parse --strict "$input" >run.tl
        same "$(events kernel corr stream grid block work_items thread <run.tl)" \
            'kernel|1|5|1200.000|2.840|void scale<float>(float*, int)|3|5|[4,1,1]|[256,1,1]|[1000,1,1]|40
kernel|1|5|1300.000|97.160|attn_fwd|4|5|[4,1,1]|[64,2,1]||41'
        same "$(events 'api|memcpy|range' corr <run.tl | LC_ALL=C sort)" \
            'api|40|40|1100.000|6.000|hipMemcpyHtoDAsync|2
api|40|40|1190.000|6.000|hipLaunchKernel|3
api|40|41|1280.000|8.000|hipLaunchKernel|4
memcpy|1|5|1110.000|40.000|MEMORY_COPY_HOST_TO_DEVICE|2
range|40|40|1090.000|70.000|load "a", then b|'
    done
}

@test "the GPUs, and not the CPUs, become devices" {
    make_run
    for input in "$RUN/run_results.json" "$RUN" run.db; do
        same "$(tl-parse "$input" | grep '^#device' | cut -f3-5)" \
            "$(tabs <<<'id=1|name="AMD Instinct MI300X"|numSms=304')"
    done
}

@test "formats are known by content, compressed or in a pipe" {
    make_run
    for input in "$RUN/run_results.json" "$RUN/run_kernel_trace.csv" run.db run.pftrace; do
        gzip <"$input" >nameless
        same "$(tl-parse nameless | events kernel)" "$KERNELS"
        same "$(gzip -dc <nameless | tl-parse | events kernel)" "$KERNELS"
    done
}

@test "--only keeps one kind" {
    same "$(tl-parse --only kernel "$RUN" | events '[a-z]+')" "$KERNELS"
}

@test "JSON whose keys were sorted reads the same" {
    jq -S . "$RUN/run_results.json" >sorted.json
    same "$(tl-parse sorted.json | events '[a-z]+' corr grid short_name | sort)" \
        "$(tl-parse "$RUN/run_results.json" | events '[a-z]+' corr grid short_name | sort)"
}

@test "a kernel without a symbol, and a name that is not UTF-8, are kept" {
    LC_ALL=C sed 's/"kernel_id": 7, "dispatch/"kernel_id": 8, "dispatch/; s/"attn_fwd"/"attn\xff"/' \
        "$RUN/run_results.json" >odd.json
    run -0 --separate-stderr tl-parse odd.json
    contains "$output" $'\tunknown_kernel_8\t'
    contains "$output" $'\t97.160\tattn'
}

@test "JSON that went through a data frame has floats for ids, and nulls for names" {
    sed -E 's/("(pid|kernel_id)": [0-9]+)/\1.0/g' "$RUN/run_results.json" >floats.json
    same "$(tl-parse floats.json | grep -v '^#')" "$(tl-parse "$RUN/run_results.json" | grep -v '^#')"
    for empty in null '""'; do
        sed -E "s/(formatted_kernel_name\": )\"[^\"]*\"/\\1$empty/" "$RUN/run_results.json" |
            tl-parse >"$empty.tl"
    done
    cmp null.tl '"".tl'
}

@test "the processes of one JSON file keep their launches apart" {
    jq -c '.[] |= [.[0], (.[0] | .metadata.pid = 50)]' "$RUN/run_results.json" >two.json
    same "$(tl-tree two.json | launches | grep attn)" '40|41|hipLaunchKernel|attn_fwd
50|41|hipLaunchKernel|attn_fwd'
}

@test "cut JSON gives the whole records with a warning, or an error with the offset" {
    sed '/"end_timestamp": 1397160/q' "$RUN/run_results.json" >cut.json
    run -0 --separate-stderr tl-parse cut.json
    same "$(events kernel <<<"$output")" "${KERNELS%$'\n'*}"
    contains "$stderr" truncated
    head -c 700 "$RUN/run_results.json" >cut.json
    run -1 tl-parse cut.json
    contains "$output" 'cut.json:byte 700: the file is truncated before its first event'
}

@test "a record that ends before it starts is left out with a warning" {
    sed 's/1397160/12/' "$RUN/run_results.json" >bad.json
    run -0 --separate-stderr tl-parse bad.json
    same "$(total kernel <<<"$output")" '1 2840'
    contains "$stderr" 'negative or unreadable duration were left out (1 event; first: attn_fwd)'
}

@test "CSV of ROCm 6.2 has queues in place of streams" {
    cat >k.csv <<'END'
"Kind","Agent_Id","Queue_Id","Kernel_Id","Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp","Private_Segment_Size","Group_Segment_Size"
"KERNEL_DISPATCH",4,3,1,"f(int) [clone .kd]",9,1000,3000,16,2048
END
    same "$(tl-parse k.csv | events kernel stream scratch 'shared memory' suffix)" \
        'kernel|4|3|1.000|2.000|f(int)||16|2048|" [clone .kd]"'
}

@test "a marker's text may hold quotes, commas and newlines" {
    head -1 "$RUN/run_marker_api_trace.csv" >m.csv
    for text in 'a","b' 'say "x"' 'escaped ""x""' $'two\nlines, 1' ' padded ' ''; do
        printf '"MARKER_CORE_API","%s",1,1,1,1000,2000\n' "$text"
    done >>m.csv
    same "$(tl-parse --strict m.csv | events range | cut -d'|' -f6 | sed 's/$/$/')" 'a","b$
say "x"$
escaped "x"$
two\nlines, 1$
 padded $
$'
}

@test "CSV survives quoted numbers, semicolons, CRLF, a byte order mark and a title" {
    { printf '\xef\xbb\xbfMy run\r\n\r\n'; sed -E 's/,([0-9]+)/;"\1"/g; s/","/";"/g; s/,"/;"/g; s/$/\r/' \
        "$RUN/run_kernel_trace.csv"; printf ';;;\r\n'; } >saved.csv
    same "$(tl-parse --strict saved.csv | events kernel)" "$KERNELS"
}

@test "a missing column is named, also in a folder" {
    mkdir run
    cp "$RUN"/*.csv run
    sed -i '1s/End_Timestamp/End/' run/run_kernel_trace.csv
    for input in run run/run_kernel_trace.csv; do
        run -1 tl-parse "$input"
        contains "$output" 'run_kernel_trace.csv:1: the header has no column End_Timestamp'
    done
}

@test "timestamps that a spreadsheet rounded are refused" {
    sed -E 's/,1[23]00000,/,1.2E+06,/' "$RUN/run_kernel_trace.csv" >rounded.csv
    run -1 tl-parse rounded.csv
    contains "$output" 'rounded.csv:2: no row has'
}

@test "a row of totals is no kernel" {
    { cat "$RUN/run_kernel_trace.csv"; echo 'Total,,,,,,,,7,2500000,2600000,,,,,,,,,,,'; } >total.csv
    run -0 --separate-stderr tl-parse total.csv
    same "$(events kernel <<<"$output")" "$KERNELS"
    contains "$stderr" 'total.csv, line 4'
}

@test "a damaged row does not take the next one with it" {
    sed '2s/,40,40.*//; 2s/Async"/As/' "$RUN/run_hip_api_trace.csv" >bad.csv
    run -0 --separate-stderr tl-parse bad.csv
    same "$(total api <<<"$output")" '2 14000'
    contains "$stderr" 'bad.csv, line 2'
}

@test "CSV that is cut, even within its last number, gives the whole rows" {
    for size in 3 25; do
        head -c -"$size" "$RUN/run_hip_api_trace.csv" >cut.csv
        run -0 --separate-stderr tl-parse cut.csv
        same "$(total api <<<"$output")" '2 12000'
        contains "$stderr" truncated
    done
    head -c -1 "$RUN/run_hip_api_trace.csv" >whole.csv
    same "$(tl-parse --strict whole.csv | total api)" '3 20000'
}

@test "a folder holds several processes, one level down, among other files" {
    mkdir -p out/host
    for pid in 40 50; do
        sed "s/,40,4/,$pid,4/" "$RUN/run_hip_api_trace.csv" >"out/host/${pid}_hip_api_trace.csv"
        gzip <"$RUN/run_kernel_trace.csv" >"out/host/${pid}_kernel_trace.csv.gz"
    done
    gzip -dk out/host/40_kernel_trace.csv.gz
    sed '1s/"Kind"/"Counter_Name"/' "$RUN/run_kernel_trace.csv" >out/host/40_counter_collection.csv
    printf '"Name","Calls"\n"attn_fwd",1\n' >out/host/40_kernel_stats.csv
    same "$(tl-tree out | launches | grep attn)" '40|41|hipLaunchKernel|attn_fwd
50|41|hipLaunchKernel|attn_fwd'
}

@test "agents that are counted by type get their usual numbers" {
    cp "$RUN/run_agent_info.csv" .
    sed 's/Agent 1/GPU 0/' "$RUN/run_kernel_trace.csv" >run_kernel_trace.csv
    same "$(tl-parse . | events kernel)" "$KERNELS"
}

@test "a column of guids tells processes apart" {
    { sed '1s/^/"Guid",/; 1!s/^/"a",/' "$RUN/run_kernel_trace.csv"; sed '1d; s/^/"b",/' \
        "$RUN/run_kernel_trace.csv"; } >converted.csv
    same "$(tl-parse converted.csv | events kernel corr | cut -d'|' -f7 | xargs)" \
        '3 4 1000000000003 1000000000004'
}

@test "rocpd: marks, and a second process that reuses the ids" {
    make_run
    sqlite3 run.db "
        INSERT INTO samples VALUES ('a', 'MARKER_CORE_API', 'MARKER_CORE_API', 40, 40, 5000, 9, '{\"message\":\"go\"}');
        INSERT INTO rocpd_info_kernel_symbol VALUES (7, 'b', 0, 0, 0, '{\"truncated_kernel_name\":\"other\"}');
        INSERT INTO kernels (guid, pid, name, start, \"end\", agent_log_index, kernel_id, stack_id)
            VALUES ('b', 40, 'other(int)', 1, 2, 1, 7, 3)"
    contains "$(tl-parse run.db | events range)" 'range|40|40|5.000|0.000|go'
    same "$(tl-parse run.db | events kernel corr short_name | cut -d'|' -f7,8 | xargs)" \
        '3|scale 4|attn_fwd.kd 1000000000003|other'
}

@test "rocpd: an unknown schema version is named" {
    make_run
    sqlite3 run.db "UPDATE rocpd_metadata SET value = '4.0.0'"
    run -1 tl-parse run.db
    contains "$output" 'rocpd schema version "4.0.0" is unknown'
}

@test "a database is read without being changed, whatever its journal mode" {
    make_run
    sqlite3 run.db 'PRAGMA journal_mode = WAL' >/dev/null
    mkdir frozen
    cp run.db 'frozen/-a?b#c.db'
    same "$(tl-parse frozen/*.db | events kernel)" "$KERNELS"
    cmp run.db frozen/*.db
    same "$(ls frozen)" '-a?b#c.db'
}

@test "rows that are still in the write-ahead log are read" {
    make_run
    sqlite3 run.db 'PRAGMA journal_mode = WAL' "UPDATE kernels SET name = 'logged'" \
        '.shell cp run.db live.db; cp run.db-wal live.db-wal' >/dev/null
    same "$(tl-parse live.db | events kernel | cut -d'|' -f6 | xargs)" 'logged logged'
}

@test "a cut database is an error with the offset" {
    make_run
    head -c 9000 run.db >cut.db
    run -1 tl-parse cut.db
    contains "$output" 'cut.db:byte 9000: the database is truncated'
}

@test "a corrupt table is left out with a warning" {
    make_run
    page=$(sqlite3 run.db "SELECT rootpage FROM sqlite_master WHERE name = 'regions'")
    printf '\xff' | dd of=run.db bs=1 seek=$(((page - 1) * 4096)) conv=notrunc status=none
    run -0 --separate-stderr tl-parse run.db
    same "$(events kernel <<<"$output")" "$KERNELS"
    contains "$stderr" 'regions after row 0'
}

@test "a view that never ends is refused" {
    make_run
    sqlite3 run.db 'DROP TABLE samples; CREATE VIEW samples AS
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i category, i timestamp FROM n WHERE i = 0'
    run -1 tl-parse run.db
    contains "$output" 'run.db:samples: the view takes far more work'
}

@test "corpus: the four formats of one run give the same kernel times" {
    needs_corpus
    cd "$TRACES/rocprof/synthetic-rocm7"
    for input in run_results.json.gz . run_results.db; do
        tl-parse --strict "$input" >"$BATS_TEST_TMPDIR/run.tl"
        same "$(for kind in kernel api memcpy range; do total $kind <"$BATS_TEST_TMPDIR/run.tl"; done | xargs)" \
            '947 33990659 965 6491107 9 743597 3 53272025'
    done
    for input in ./*.pftrace chrome.json.gz; do
        read -r count sum < <(tl-parse --strict "$input" | total kernel)
        same "$count" 947
        near "$sum" 33990659 3399
    done
}

@test "corpus: CSV and .pftrace of a real run hold the same 733 records" {
    needs_corpus
    folder=$TRACES/rocprof/rocm6-matmul
    tl-parse --strict "$folder" | events '[a-z]+' corr domain | cut -d'|' -f1,2,4- | sort >csv.txt
    same "$(tl-parse --strict "$folder"/*.pftrace | events '[a-z]+' corr domain | cut -d'|' -f1,2,4- | sort)" \
        "$(cat csv.txt)"
    same "$(wc -l <csv.txt) $(grep -c 'hsa$' csv.txt)" '733 681'
}
