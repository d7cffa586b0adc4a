#!/usr/bin/env bats
# tl-parse on the SQLite export of Nsight Systems.

load helpers
load rocprof

# export_with [SQL]: writes t.sqlite, and then changes it.
export_with() {
    sqlite3 t.sqlite <"$DATA/nsight.sql"
    sqlite3 t.sqlite "${1:-SELECT 1 WHERE 0}"
}

@test "GPU work has the names and tags of a PyTorch trace" {
    export_with
    same "$(tl-parse --strict t.sqlite | events 'kernel|mem.*' stream grid block 'shared memory' bytes)" \
        'kernel|0|7|10.000|2.500|void scale<float>(float *)|7|[4,2,1]|[256,1,1]|128|
kernel|1|7|13.000|4.000|ncclDevKernel_AllReduce|7|[1,1,1]|[64,1,1]|0|
kernel|0|7|20.000|8.000|CUDA graph 3|7||||
memcpy|0|7|0.000|1.000|Memcpy HtoD (Pinned -> Device)|7||||4096
memset|0|7|1.000|0.500|Memset (Device)|7||||64'
}

@test "GPU work is joined to calls by process and correlation id" {
    export_with
    same "$(tl-tree t.sqlite | launches)" '7|9|cuGraphLaunch|CUDA graph 3
7|9|cudaLaunchKernel|void scale<float>(float *)
8|8|cudaLaunchKernel|ncclDevKernel_AllReduce
|Memcpy HtoD (Pinned -> Device)
|Memset (Device)'
}

@test "NVTX ranges and marks; an open range lasts to the end" {
    export_with
    same "$(tl-parse t.sqlite | events 'range|op')" 'op|7|9|0.500|3.000|aten::mul
range|7|9|0.600|0.000|registered
range|7|9|0.700|27.300|never closed'
}

@test "the ranges of emit_nvtx are ops with their shapes, and those of record_function stay ranges" {
    export_with "INSERT INTO NVTX_EVENTS (start, end, eventType, globalTid, text)
        SELECT column1, column1 + 1000, 59, (SELECT MIN(globalTid) FROM NVTX_EVENTS), column2 FROM (VALUES
        (40000, 'aten::mm, seq = 7, op_id = 13, sizes = [[2, 3], [3, 4], []], input_op_ids = [(1,0)]'),
        (42000, 'MmBackward0, seq = 7, op_id = 14, sizes = [[2, ...'),
        (44000, 'FSDP::all_gather, op_id = 15'), (46000, 'epoch, seq = last'))"
    same "$(tl-parse t.sqlite | events 'op|range' seq dims | tail -4 | cut -d'|' -f1,6-)" 'op|aten::mm|7|[[2,3],[3,4],[]]
op|MmBackward0|7|
range|FSDP::all_gather||
range|epoch, seq = last||'
}

@test "a synchronisation names the latest record of its event, whatever its type's number" {
    local none=4294967295 process=$((7 << 24))
    export_with "CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT(streamId, correlationId, globalPid, eventId);
        INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (7, 50, $process, 1), (8, 52, $process, 1),
            (7, 60, $process, 1), (9, 53, $((8 << 24)), 1);
        CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION(start, end, deviceId, streamId, correlationId, globalPid, syncType, eventId);
        INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (1000, 2000, 0, 9, 54, $process, 2, 1),
            (3000, 4000, 0, $none, 55, $process, 1, 2), (5000, 6000, 0, 9, 56, $process, 2, $none),
            (7000, 8000, 0, $none, 57, $process, 0, $none)"
    same "$(tl-parse t.sqlite | events sync corr wait_on_stream wait_on_cuda_event_record_corr_id)" \
        'sync|0|9|1.000|1.000|Stream Wait Event|54|8|52
sync|0|-1|3.000|1.000|Event Sync|55|-1|-1
sync|0|9|5.000|1.000|Stream Sync|56||
sync|0|-1|7.000|1.000|Context Sync|57||'
}

@test "facts name the GPU, the session and only the traced processes" {
    export_with
    run -0 tl-parse t.sqlite
    for fact in 'id=0|name="NVIDIA H100 80GB HBM3"|numSms=132' base_time=1700000000000000001 \
        'pid=7|name="python3"' 'pid=7|tid=9|name="worker"'; do
        contains "$output" "$(tabs <<<"$fact")"
    done
    [[ $output != *systemd* ]]
}

@test "tables and optional columns may be absent" {
    export_with 'DROP TABLE NVTX_EVENTS; DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME; DROP TABLE TARGET_INFO_GPU;
        DROP TABLE META_DATA_EXPORT; ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN demangledName'
    contains "$(tl-parse --strict t.sqlite | events kernel)" 'kernel|0|7|10.000|2.500|scale'
}

@test "a newer schema is named, and so is a column that is needed" {
    export_with "UPDATE META_DATA_EXPORT SET value = '4.1.0';
        ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL RENAME COLUMN start TO began"
    run -1 tl-parse t.sqlite
    contains "$output" 'version 4.1.0'
    contains "$output" 't.sqlite:CUPTI_ACTIVITY_KIND_KERNEL: there is no column start'
}

@test "another database is no trace" {
    sqlite3 t.sqlite 'CREATE TABLE t (a)'
    run -1 tl-parse t.sqlite
    contains "$output" 'this SQLite database is not a trace'
    gzip t.sqlite
    run -1 tl-parse t.sqlite.gz
    contains "$output" 'this SQLite database is not a trace'
}

@test "corpus: totals equal a direct SQL sum" {
    needs_corpus
    file=$TRACES/nsys/h100-2gpu.sqlite
    tl-parse --strict "$file" | sed 's/^op/range/' >t.tl
    for pair in kernel:CUPTI_ACTIVITY_KIND_KERNEL memcpy:CUPTI_ACTIVITY_KIND_MEMCPY \
        memset:CUPTI_ACTIVITY_KIND_MEMSET api:CUPTI_ACTIVITY_KIND_RUNTIME range:NVTX_EVENTS \
        sync:CUPTI_ACTIVITY_KIND_SYNCHRONIZATION; do
        same "$(total "${pair%:*}" <t.tl)" "$(sqlite3 -separator ' ' "file:$file?immutable=1" \
            "SELECT count(*), sum(\"end\" - start) FROM ${pair#*:}")"
    done
    same "$(total kernel <t.tl)" '3442 44829522'
    same "$(tl-tree t.tl | awk -F'\t' '$1 == "kernel" && $4 !~ /^[0-9]/' | wc -l)" 1810
    tl-parse --strict "$TRACES/nsys/rtx3060-graph.sqlite" >t.tl
    same "$(grep -v 'CUDA graph' t.tl | total kernel) $(grep -c 'CUDA graph' t.tl)" '3 3840 2'
}

@test "the manual's filter makes ops of PyTorch's NVTX ranges" {
    export_with
    same "$(tl-parse t.sqlite |
        awk 'BEGIN { FS = OFS = "\t" } $1 == "range" && sub(/, (seq|op_id) = .*/, "", $9) { $1 = "op" } 1' |
        tl-perf | columns ops_summary name total_direct_kernel_time_ms | grep aten)" 'aten::mul|0.0025'
}

@test "a cell may hold a number as text, or text as a number" {
    export_with "DELETE FROM NVTX_EVENTS; INSERT INTO NVTX_EVENTS VALUES
        ('1000', 3000.5, 59, 42, NULL, 9), (4000, '5000', 59, 1.5, NULL, 9), (6000, 7000, 59, x'6869', NULL, 9)"
    same "$(tl-parse t.sqlite | grep '^range' | cut -f7-9 | tr '\t' '|')" '1.000|2.000|42
4.000|1.000|1.5
6.000|1.000|hi'
}
