#!/usr/bin/env bats
# rocmProfileData's database, PyTorch's newer exports, and the dialects that tl does not read.

load helpers
load kineto
load rocprof

@test "an .rpd gives ops, ranges, calls and GPU events, and not the tracer's own work" {
    sqlite3 run.rpd <"$RUN/run.rpd.sql"
    same "$(tl-parse --strict run.rpd | events '[a-z]+' corr grid bytes seq dims)" 'range|7|8|1.000|19.000|forward|||||
op|7|8|2.000|4.000|aten::mm||||5|[[2,3],[3,4]]
api|7|8|3.000|1.000|hipExtModuleLaunchKernel|3||||
api|7|8|7.000|1.000|hipGraphLaunch|4||||
api|7|8|9.000|1.000|hipMemcpyAsync|5||||
kernel|2|0|10.000|5.000|gemm|3|[4,1,1]|||
kernel|2|0|16.000|1.000|relu|4||||
memcpy|2|0|18.000|2.000|CopyHostToDevice|5||4096||'
}

@test "PyTorch's .pftrace gives the events of its JSON" {
    pftrace <"$DATA/torch.pftrace.txt" | gzip >t.pftrace.gz
    {
        op aten::linear 100 30
        op aten::mm 100 20 '"Input Dims": [[32, 64], []], "Input type": ["float", "Scalar"]'
        event cuda_runtime cudaLaunchKernel 110 1 '"correlation": 1'
        event cuda_sync 'Context Sync' 140 100 '"stream": -1' -1 | sed 's/"pid": 1/"pid": 0/'
        event kernel gemm 200 30 '"stream": 7, "correlation": 1, "grid": [4, 2, 1], "block": [128, 1, 1]'
        event gpu_memcpy Memcpy 231 2 '"stream": 7, "bytes": 64'
    } | trace >t.json
    same "$(tl-parse --strict t.pftrace.gz | grep -v '^#' | cut -f1,5-)" "$(tl-parse t.json | grep -v '^#' | cut -f1,5-)"
    contains "$(tl-parse t.pftrace.gz)" base_time=1000000
}

@test "a PyTorch .pftrace that is cut gives its whole events" {
    pftrace <"$DATA/torch.pftrace.txt" | head -c -5 >t.pftrace
    run -0 tl-parse t.pftrace
    contains "$output" code=truncated
    contains "$output" gemm
}

@test "a copy that only its args describe gets Kineto's name" {
    same "$(event gpu_memcpy Memcpy 1 2 '"copy kind": "DtoH", "src kind": "device", "dst kind": "pageable"' |
        trace | tl-parse | grep ^memcpy | cut -f9)" 'Memcpy DtoH (Device -> Pageable)'
}

# allocation START BYTES [DEVICE_TYPE]: as PyTorch's Python exporter writes it, less the address.
allocation() {
    event cpu_instant_event '[memory]' "$1" 900 "\"Device Type\": ${3:-1}, \"Device Id\": 0, \"Bytes\": $2"
}

@test "without addresses, a release frees the latest allocation of its size" {
    {
        op first 10 5 && allocation 11 100
        op second 20 5 && allocation 21 100 && allocation 30 -100
        op third 40 5 && allocation 41 300
    } | trace >t.json
    same "$(tl-path --sheet memory_holders t.json | columns memory_holders op bytes | xargs)" 'third|300 first|100'
}

@test "the host's allocations are not given as the GPU's peak" {
    { op first 10 5 && allocation 11 8 0; } | trace >t.json
    contains "$(tl-path --sheet answer t.json)" "the host's allocations only"
}

@test "a dialect that tl does not read is named, or called unknown" {
    echo '{"ph": "X", "name": "k", "pid": 9, "tid": 3, "ts": "1", "dur": "5", "args": {"DurationNs": "5000"}}' | trace >v1.json
    run -1 tl-parse v1.json
    contains "$output" 'the first rocprof'
    event unheard_of k 1 5 | trace >other.json
    run -0 tl-tree other.json
    contains "$output" 'a dialect that tl does not know'
    [[ $output != *'run on a GPU'* ]]
    { op aten::mm 1 5 && echo '{"ph": "X", "name": "k", "pid": 9, "tid": 3, "ts": 1, "dur": 5, "args": {"Task Type": "AI_CORE"}}'; } |
        trace >npu.json
    contains "$(tl-sum npu.json 2>&1)" "Huawei's Ascend profiler"
    while IFS='|' read -r content name; do
        echo "$content" >file
        run -1 tl-parse file
        contains "$output" "$name"
    done <<'END'
[{"children": [], "frame": {"name": "ROOT"}, "metrics": {"time (ns)": 0}}]|Proton
"ID","Kernel Name","Section Name","Metric Name","Metric Unit"|Nsight Compute
Start (ns),Duration (ns),CorrId,GrdX|nsys stats
END
}
