#!/usr/bin/env bats
# Events and sheets as JSON, and the programs that read it.

load helpers

@test "an event is one object, with exact times and its tags as values" {
    tabs >in <<'END'
op|1|5|-|7|main|1700000000123456.789|0.001|a"b\tc|dims=[[2,3],[]]|step=1|step=2|ok=true|word=bare|name="x"
op|1|6|5|0|007|.|.|k|broken=[1,|odd=1x|none=|nan=nan|a\tb=-1.5e3|text="é\n"
END
    same "$(tl-json in)" '{"kind":"op","rank":1,"uid":5,"parent":null,"pid":7,"tid":"main","start_ns":1700000000123456789,"dur_ns":1,"name":"a\"b\tc","dims":[[2,3],[]],"step":2,"ok":true,"word":"bare","arg.name":"x"}
{"kind":"op","rank":1,"uid":6,"parent":5,"pid":0,"tid":"007","start_ns":null,"dur_ns":null,"name":"k","broken":"[1,","odd":"1x","none":"","nan":"nan","a\tb":-1.5e3,"text":"é\n"}'
}

@test "a row is one object, in which literals are arrays and objects, and names stay text" {
    tabs >in <<'END'
#sheet|s|name|value|sheet
#types|sheet=s|text|text|flag
row|s|[1]|((2, 3), (4,), ())|True
row|s|12|{'a': [None, False, nan], 3: "it's", 'b': 'x\\t\\'"\\\\'}|
row|s|a|(two words)|False
row|s|b|[1, 2|
row|s|c|1.25|
row|s|d|007|
row|s|e|(1]|
END
    same "$(tl-json in)" "$(
        cat <<'END'
{"sheet":"s","name":"[1]","value":[[2,3],[4],[]],"column.sheet":true}
{"sheet":"s","name":"12","value":{"a":[null,false,null],"3":"it's","b":"x\t'\"\\"},"column.sheet":null}
{"sheet":"s","name":"a","value":"(two words)","column.sheet":false}
{"sheet":"s","name":"b","value":"[1, 2","column.sheet":null}
{"sheet":"s","name":"c","value":1.25,"column.sheet":null}
{"sheet":"s","name":"d","value":"007","column.sheet":null}
{"sheet":"s","name":"e","value":"(1]","column.sheet":null}
END
    )"
}

@test "--facts adds the lines about the stream, and the titles of a sheet without rows" {
    same "$(tl-json --facts "$SAMPLE" | jq -r 'select(.fact == "device") | .name')" 'NVIDIA H100 80GB HBM3'
    same "$(tabs <<<'#sheet|s|a|b' | tl-json --facts)" '{"fact":"sheet","name":"s","columns":["a","b"]}'
}

@test "a name that ends in .json or .jsonl picks the form, for sheets and for events" {
    local command
    for command in tl-perf tl-sum tl-path tl-parse tl-tree tl-model tl-whatif 'tl-select --op aten::mm'; do
        $command -o out.json "$SAMPLE"
        $command "$SAMPLE" | tl-json | cmp - out.json
    done
    tl-report -q -o report.jsonl "$SAMPLE"
    same "$(jq -cs 'map(select(.sheet == "GEMM"))[0]["param: stride_A"]' report.jsonl)" '[1024,1]'
    tl-xlsx -o report.xlsx "$SAMPLE"
    same "$(tl-json report.xlsx | jq -c 'select(.sheet == "GEMM") | .["param: stride_A"]')" \
        "$(tl-json --sheet GEMM "$SAMPLE" | jq -c '.["param: stride_A"]')"
}

@test "a stream that was cut off replaces no file" {
    echo earlier >out.json
    tl-parse "$SAMPLE" | sed '$d' >cut.tl
    run -1 tl-json -o out.json cut.tl
    same "$(<out.json)" earlier
}

@test "jq, DuckDB and pandas read the same kernels and shapes" {
    tl-model -o events.json "$SAMPLE"
    tl-perf --sheet GEMM -o gemm.json "$SAMPLE"
    want=$(tl-parse "$SAMPLE" | awk -F'\t' '$1 == "kernel" { sub(/\./, "", $8); n++; t += $8 } END { print n, t }')
    same "$(jq -rs 'map(select(.kind == "kernel")) | "\(length) \(map(.dur_ns) | add)"' events.json)" "$want"
    needs_python duckdb
    needs_python pandas
    same "$("$PYTHON" - <<'END'
import duckdb, pandas
print(*duckdb.sql("""select count(*), sum(dur_ns) from read_json('events.json', sample_size = -1)
                     where kind = 'kernel'""").fetchone())
print(duckdb.sql("""select "param: stride_A"[1] + 1 from 'gemm.json'""").fetchone()[0])
events = pandas.read_json("events.json", lines=True)
kernels = events[events.kind == "kernel"]
print(len(kernels), kernels.dur_ns.sum(), events.start_ns.dtype)
print(events[events.name == "aten::addmm"].dims.iloc[0][1])
END
    )" "$want"$'\n1025\n'"$want"$' int64\n[8192, 1024]'
}
