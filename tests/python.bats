#!/usr/bin/env bats
# The Python package, as pip installs it into a new virtual environment outside the checkout.

load helpers
load xplane/helpers

VENV=$BATS_FILE_TMPDIR/venv

# Its dependencies come from the interpreter of TL_TEST_PYTHON, so that no test needs a network.
setup() {
    common_setup
    needs_python pandas
    [[ -d $VENV ]] && return
    cp -R "$ROOT/scripts/python" source
    "$PYTHON" -m venv --without-pip "$VENV"
    local packages=("$VENV"/lib/*/site-packages)
    "$PYTHON" -c 'import site; print(*site.getsitepackages(), sep="\n")' >"${packages[0]}/dependencies.pth"
    "$VENV/bin/python" -m pip install --quiet --no-index --no-build-isolation ./source
    rm -r source
}

python() {
    "$VENV/bin/python" "$@"
}

example() {
    python "$ROOT/scripts/python/examples/$1.py" "${@:2}" | tr -s ' '
}

two_ranks() {
    mkdir -p "$1"
    cp "$SAMPLE" "$1/rank0.json.gz"
    "$ROOT/scripts/sample/transformer.py" --rank 1 | gzip >"$1/rank1.json.gz"
}

@test "sheets, events and the tree agree with the programs" {
    cp "$SAMPLE" ./-odd\ name.gz
    tl-xlsx -o report.xlsx "$SAMPLE"
    python - <<'END'
import tl
trace = "-odd name.gz"
for report in tl.sheets(trace), tl.sheets("report.xlsx"), tl.sheets("report.xlsx", sheet=["GEMM"]):
    assert report["GEMM"]["param: stride_A"][0] == [1024, 1]
assert tl.sheets(trace, gpu="MI300X").keys() >= tl.sheets(trace).keys()
assert tl.sheets(trace, program="sum", by="work")["sum"].kernel_us[0] == 21478.697
events = tl.events(trace)
assert events[events.work == "GEMM"].dur_ns.sum() == 21478697
assert str(events.parent.dtype) == "Int64"
op = tl.tree(trace).find("aten::addmm")[0]
assert op.tags["dims"][1] == [8192, 1024] and op in op.parent.children
assert [kernel.parent.parent for kernel in op.kernels] == [op]
END
    same "tl-parse $(python -c 'import importlib.metadata as m; print(m.version("tl"))')" "$(tl-parse --version)"
}

@test "a real trace gives the kernels that it holds" {
    needs_corpus
    trace=$TRACES/pytorch/h100-qwen.json.gz
    kernels=$(gzip -dc "$trace" | jq '[.traceEvents[] | select(.cat == "kernel")] | length')
    same "$(python -c 'import sys, tl; print((tl.events(sys.argv[1]).kind == "kernel").sum(), "GEMM" in tl.sheets(sys.argv[1]))' "$trace")" \
        "$kernels True"
}

@test "a failure is an exception, and a warning a warning, in the program's words" {
    run -1 python -c 'import tl; tl.tree("absent.json")'
    contains "$output" 'Error: tl-tree: absent.json'
    run -0 python -c 'import sys, tl; tl.run("nccl", sys.argv[1])' "$SAMPLE"
    contains "$output" '<string>:1: TraceWarning: tl-nccl: warning:'
}

@test "the manual's model filter serves as --extension_file, and a failing one stops the report" {
    { echo "#!$VENV/bin/python" && sed -n '/^#!\/usr\/bin\/env python3/,/^```/p' "$ROOT/docs/python.md" | sed '1d;$d'; } >model.py
    chmod +x model.py
    gzip -dc "$SAMPLE" | sed 's/"aten::mm"/"mylib::matmul"/' >trace.json
    TraceLens_generate_perf_report_pytorch --profile_json_path trace.json --extension_file model.py --output_csvs_dir out
    same "$(tl-json --sheet Mine out | jq -s 'map(.GFLOPS_first * 1e9 / .["param: M"] / .["param: N"] / .["param: K"] | round) | unique[]')" 2
    sed -i 's/2 \* m/2 \/ 0 * m/' model.py
    run -1 tl-report --filter model.py -o report.xlsx trace.json
    contains "$output" ZeroDivisionError
    [[ ! -e report.xlsx ]]
}

@test "the examples on one trace" {
    contains "$(example tree "$SAMPLE")" 'called by nn.Module: Linear_0'
    contains "$(example op_performance "$SAMPLE")" 'aten::addmm 8192 32000 1024 599.33'
    contains "$(example modules "$SAMPLE")" 'nn.Module: Linear_16 900.554 6573.94'
    contains "$(example replay "$SAMPLE" replay.py)" '[8192, 1024], [1024, 32000]'
    contains "$(<replay.py)" aten::addmm
    contains "$(example roofline "$SAMPLE" charts)" 'aten::mm'
    contains "$(cat charts/roofline*.svg)" '<svg'
}

@test "the examples on several" {
    two_ranks ranks
    contains "$(example collectives ranks)" 'allreduce 62.5'
    contains "$(example diff "$SAMPLE" "$SAMPLE")" 'takes as long as'
    kernels=$(tl-parse "$SAMPLE" | grep -c ^kernel)
    same "$(example fusion ranks fused.json.gz)" "rank"$'\n'"0 $kernels"$'\n'"1 $kernels"
    xplane >host.xplane.pb <<'END'
plane|0|/host:metadata
program|jit_step(3)
computation|1
hlo|gather.3|all-gather-start|f32[8]|f32[262144]|iota { count: 1 size: 2 dims: 2 }
plane|0|/device:GPU:0
line|7|Stream #7
event|ncclKernel|10|100|correlation_id=0|hlo_op=gather.3|program_id=3
plane|1|/device:GPU:1
line|7|Stream #7
event|ncclKernel|10|100|correlation_id=1|hlo_op=gather.3|program_id=3
END
    # 2 MiB in 100 microseconds.
    contains "$(example jax_collectives host.xplane.pb)" 'all-gather 1 19.53'
}

@test "the SDK's client calls every tool of tl-mcp, which stays in its folder and writes nothing" {
    needs_python mcp
    two_ranks served/ranks
    cp "$SAMPLE" served/trace.json.gz
    gzip -dc "$SAMPLE" | sed 's/"Input Dims"/"unknown"/' >served/light.json
    cp "$SAMPLE" outside.json.gz
    ln -s ../outside.json.gz served/link.json.gz
    mkdir served/linked
    ln -s ../../outside.json.gz served/linked/rank0.json.gz
    mkdir served/engine served/logged captures
    echo secret >captures/graph.json
    ln -s ../../captures served/engine/capture_traces
    cp "$SAMPLE" served/engine/trace.json.gz
    echo x | tee served/logged/run.db >served/logged/run.db-wal
    before=$(find . -printf '%p %T@\n')
    python "$ROOT/tests/python/call_tools.py" "$VENV/bin/tl-mcp" served
    same "$(find . -printf '%p %T@\n')" "$before"
}
