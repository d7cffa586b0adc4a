#!/usr/bin/env bats
# What tl-replay writes. replay-runner.bats runs it.

load helpers
load replay

# entries FILTER [ARGUMENT]...: jq on the entries of the bundle.
entries() {
    tl-replay -d bundle "${@:2}" && jq -cr "$1" bundle/event_replay_ir.json
}

small_trace() {
    tabs <<'EOF2'
op|0|0|.|1|1|0.000|50.000|aten::linear|dims=[[4,8],[2,8]]|types=["float","float"]
op|0|1|.|1|1|1.000|40.000|aten::mm|dims=[[4,8],[8,2]]|types=["float","float"]|strides=[[8,1],[1,8]]|values=["",""]
api|0|2|.|1|1|2.000|1.000|cudaLaunchKernel|corr=1
kernel|0|3|.|0|7|100.000|3.000|gemm|corr=1
op|0|4|.|1|1|60.000|20.000|aten::mm|dims=[[4,8],[8,2]]|types=["float","float"]|strides=[[8,1],[1,8]]|values=["",""]
api|0|5|.|1|1|62.000|1.000|cudaLaunchKernel|corr=2
kernel|0|6|.|0|7|110.000|4.000|gemm|corr=2
op|0|7|.|1|1|90.000|5.000|aten::relu|dims=[[4,2]]|types=["float"]|kernel_file="/home/ada/model.py"
api|0|8|.|1|1|91.000|1.000|cudaLaunchKernel|corr=3
kernel|0|9|.|0|7|120.000|9.000|max|corr=3
api|0|10|.|1|1|97.000|1.000|cuLaunchKernel|corr=4
kernel|0|11|.|0|7|130.000|1.000|triton_|corr=4
EOF2
}

@test "the distinct launching ops are written by GPU time, with counts and mean times" {
    small_trace >t.tl
    same "$(entries '.[] | [.op_name, .count, .gpu_time_us]' t.tl)" '["aten::relu",1,9]
["aten::mm",2,3.5]'
    same "$(jq -c '.[1] | [.["Input Dims", "Input type", "Input Strides", "Concrete Inputs"]]' \
        bundle/event_replay_ir.json)" '[[[4,8],[8,2]],["float","float"],[[8,1],[1,8]],["",""]]'
    same "$(cd bundle && echo *)" 'batched_replay.py batched_replay_readme.md event_replay_ir.json utils.py'
}

@test "ops are picked by uid, by name, by rank, or all" {
    small_trace >t.tl
    same "$(entries '.[] | [.op_name, .count, .gpu_time_us]' --uid 4 t.tl)" '["aten::mm",1,4]'
    same "$(entries '.[] | [.op_name, .gpu_time_us]' --name 'aten::lin*' t.tl)" '["aten::linear",3]'
    same "$(entries '.[].op_name' --top 1 t.tl)" aten::relu
    same "$(entries length -a t.tl)" 3
}

@test "whatever op lines arrive on the pipe are picked" {
    same "$(small_trace | grep -e linear -e relu | entries '.[] | [.op_name, .host_time_us]')" \
        '["aten::linear",50]
["aten::relu",5]'
    same "$(small_trace | tl-tree | grep aten::mm | entries '.[] | [.count, .gpu_time_us]')" '[2,3.5]'
}

@test "a report stands in for its trace" {
    local fields='map(del(.host_time_us)) | sort'
    tl-xlsx -o report.xlsx "$SAMPLE"
    same "$(entries "$fields" report.xlsx)" "$(entries "$fields" "$SAMPLE")"
    same "$(tl-perf "$SAMPLE" | grep -e '^#' -e aten::gelu_backward | entries '.[].op_name')" \
        aten::gelu_backward
}

@test "each op that is left out is named, with the reason" {
    { small_trace && op 'nn.Module: Secret' '[]' '[]' && op aten::odd '[[1,' '["float"]'; } >t.tl
    run -0 tl-replay --all -o replay.py t.tl
    contains "$output" 'skipped cuLaunchKernel: it has no recorded shapes'
    contains "$output" 'skipped nn.Module: Secret: its name is a path or a module'
    contains "$output" 'skipped aten::odd: its recorded arguments are damaged'
}

@test "what cannot be picked is an error, and leaves the earlier script" {
    small_trace >t.tl
    echo earlier >replay.py
    run -1 tl-replay --uid 3 -o replay.py t.tl
    contains "$output" 'no op has the uid 3'
    run -1 tl-replay --name aten::mm --name mm -o replay.py t.tl
    contains "$output" "no op is named 'mm'"
    sed 's/\tdims=.*//' t.tl >bare.tl
    run -1 tl-replay -o replay.py bare.tl
    contains "$output" record_shapes=True
    same "$(cat replay.py)" earlier
    run -2 tl-replay --uid x t.tl
    run -2 tl-replay -d bundle -o replay.py t.tl
}

@test "a script holds no path, module or frame" {
    cp "$SAMPLE" secret-name.json.gz
    tl-parse --frames secret-name.json.gz | tl-replay --all >replay.py
    { small_trace && op my::load '[[]]' '[""]' '' '["/home/ada/weights"]'; } | tl-replay --all >>replay.py
    run -1 grep -E 'secret-name|nn\.Module|\.py\(|/home/' replay.py
    contains "$(cat replay.py)" my::load
}

@test "a name is data in the script, whatever it holds" {
    local name="x'''; open('made', 'w') #\"\"\" \\"
    op "${name/\\/\\\\}" '[[1]]' "[\"'''\"]" | tl-replay >replay.py
    same "$(python3 -c 'import ast, json
for node in ast.parse(open("replay.py").read()).body:
    if isinstance(node, ast.Assign) and node.targets[0].id == "EMBEDDED_ENTRIES":
        print(json.loads(node.value.value)[0]["op_name"])')" "$name"
}
