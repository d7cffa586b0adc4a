"""What the benchmark runs: its inputs, and the commands that it times on each."""

from typing import Dict, List, NamedTuple, Optional, Sequence

TWICE = '"$trace" "$trace"'
GUNZIP = "gzip -dc {gzipped}"
SUM_KERNELS = ("sqlite3 -readonly {path} 'SELECT demangledName, count(*), sum(end - start) "
               "FROM CUPTI_ACTIVITY_KIND_KERNEL GROUP BY 1'")


class Input(NamedTuple):
    """`path` is in the corpus, unless `recipe` makes it: a script that writes to $new."""

    path: str
    recipe: str = ""
    yardstick: str = GUNZIP


class Row(NamedTuple):
    """`command` runs in an empty folder. If it reads the input TWICE, its yardstick doubles."""

    label: str
    command: str
    input: str
    subset: str
    target: Optional[float] = None


def scaled_trace(path: str, copies: int) -> Input:
    return Input("trace.json.gz", f'"$tools/scale-trace" "$corpus/{path}" {copies} | gzip >"$new"')


def scaled_tables(name: str, path: str, copies: int, yardstick: str = GUNZIP) -> Input:
    return Input(name, f'"$tools/scale-tables" "$corpus/{path}" {copies} "$new"', yardstick)


def from_text(name: str, text: str) -> Input:
    return Input(name, f'{text} | protoc-c --encode=Trace --proto_path="$root/tests/data" '
                       'perfetto.proto >"$new"')


OWL, RECSYS = "pytorch/mi300-owlv2.json.gz", "pytorch/recsys-train.json.gz"
NSIGHT, ROCM = "nsys/h100-2gpu.sqlite", "rocprof/synthetic-rocm7"

# Each format has a small input and a large one, where there is a way to make that.
TRACES: Dict[str, Input] = {
    "owlv2": Input(OWL),
    "owlv2 x10": scaled_trace(OWL, 10),
    "recsys": Input(RECSYS),
    "recsys x8": scaled_trace(RECSYS, 8),
    "sglang-moe x200": scaled_trace("inference/sglang-moe-b300.json.gz", 200),
    "sample x100": Input("trace.json.gz",
                         '"$root/scripts/sample/transformer.py" --steps 300 | gzip >"$new"'),
    "PyTorch .pftrace": from_text("trace.pftrace", 'cat "$root/tests/data/torch.pftrace.txt"'),
    "XPlane": Input("jax/v100-tensorflow.xplane.pb"),
    "XPlane, TPU": Input("jax/tpu-v6e.xplane.pb"),
    "XPlane, 29 MB": Input("host.xplane.pb", '"$build/xplane-generate" 29000000 >"$new"'),
    "JAX JSON": Input("jax/captured-cpu.trace.json.gz"),
    "Nsight": Input(NSIGHT, yardstick=SUM_KERNELS),
    "Nsight x100": scaled_tables("trace.sqlite", NSIGHT, 100, SUM_KERNELS),
    "rocprofv3 CSV": scaled_tables("run", ROCM, 1),
    "rocprofv3 CSV x200": scaled_tables("run", ROCM, 200),
    "rocprofv3 JSON": Input(f"{ROCM}/run_results.json.gz"),
    "rocprofv3 JSON, 44k kernels": Input("rocprof/908_results.json.gz"),
    "rocpd": Input(f"{ROCM}/run_results.db"),
    "rocpd x100": scaled_tables("run_results.db", f"{ROCM}/run_results.db", 100),
    "rpd": Input("rocprof/raptor.rpd.gz"),
    ".pftrace": Input(f"{ROCM}/run_results.pftrace"),
    ".pftrace, 80 MB": from_text("run.pftrace",
                                 'awk -v count=220000 -f "$root/scripts/bench/pftrace.awk"'),
    ".pftrace as JSON": Input(f"{ROCM}/chrome.json.gz"),
    "stream of recsys": Input("trace.tl.gz", f'tl-tree "$corpus/{RECSYS}" | gzip >"$new"'),
}

INPUTS: Dict[str, Input] = {
    **TRACES,
    "sheets of recsys": Input("sheets.tl", f'tl-perf "$corpus/{RECSYS}" >"$new"'),
    "workbook of recsys": Input("report.xlsx", f'tl-report -o "$new" "$corpus/{RECSYS}"'),
    "job of 8 ranks": Input("multirank/dlrm-v100-8"),
    "job of 2 ranks": Input("multirank/bert-ddp-2"),
    "vLLM with captures": Input("inference/vllm_decode_full"),
    "SGLang": Input("inference/sglang_prefilldecode/sglang_Qwen3-8B_prefilldecode.json.gz"),
    "Genesis": Input("rocprof/synthetic-genesis"),
    "owlv2 x100": scaled_trace(OWL, 100),
    "Nsight, 2M kernels": scaled_tables("trace.sqlite", NSIGHT, 581, SUM_KERNELS),
    "XPlane, 220 MB": Input("host.xplane.pb", '"$build/xplane-generate" 220000000 >"$new"'),
}

PIPELINE = "tl-parse | tl-tree | tl-perf | tl-xlsx"
GPU_ONLY = "tl-sum --by kernel --gpu-only"

# The programs that read a trace of any format.
PROGRAMS = {
    "tl-report": 'tl-report -o r.xlsx "$trace"',
    "tl-sum --by kernel": 'tl-sum --by kernel "$trace"',
    GPU_ONLY: 'tl-sum --by kernel --gpu-only "$trace"',
    PIPELINE: 'tl-parse "$trace" | tl-tree | tl-perf | tl-xlsx -o r.xlsx',
    **{name: f'{name} "$trace"' for name in (
        "tl-parse", "tl-tree", "tl-perf", "tl-sum", "tl-advise", "tl-path", "tl-model",
        "tl-show --summary", "tl-select --backward", "tl-index add", "tl-batch tl-perf")},
    "tl-whatif": 'tl-whatif --scale work:GEMM=0.5 "$trace"',
    "tl-replay": 'tl-replay --top 10 -o replay.py "$trace"',
    "tl-diff": 'tl-diff "$trace" "$trace"',
    "tl-compare": 'tl-compare "$trace" "$trace"',
    "tl-fuse, to gzip": 'tl-fuse -o fused.json.gz "$trace"',
    "tl-split, to gzip": 'tl-split --each -d pieces "$trace"',
}

FORMS = {
    **{f"tl-report, to {name}": f'tl-report -o {name} "$trace"'
       for name in ("r.html", "r.md", "r.json", "csv/")},
    "tl-report --frames": 'tl-report --frames -o r.xlsx "$trace"',
    "tl-parse, to gzip": 'tl-parse -o events.tl.gz "$trace"',
    "tl-fuse": 'tl-fuse -o fused.json "$trace"',
}

RENDERERS = {
    "tl-xlsx": 'tl-xlsx -o r.xlsx "$trace"',
    "tl-html": 'tl-html -o r.html "$trace"',
    "tl-csv": 'tl-csv -d csv "$trace"',
    "tl-json": 'tl-json "$trace"',
    "tl-show": 'tl-show "$trace"',
}

# What follows TraceLens_, its flags, and its inputs.
REPORT, TO_WORKBOOK = "generate_perf_report_", " --output_xlsx_path r.xlsx"
PFTRACES = (".pftrace", ".pftrace, 80 MB")
TRACELENS = [
    (REPORT + "pytorch", '--profile_json_path "$trace"' + TO_WORKBOOK,
     ("owlv2", "owlv2 x10", "recsys x8")),
    (REPORT + "pytorch_inference",
     '--profile_json_path "$trace"/*.json.gz --capture_folder "$trace/capture_traces" '
     "--enable_pseudo_ops --group_by_parent_module" + TO_WORKBOOK, ("vLLM with captures",)),
    (REPORT + "pytorch_inference", '--profile_json_path "$trace"' + TO_WORKBOOK,
     ("sglang-moe x200",)),
    (REPORT + "jax", '--profile_path "$trace"' + TO_WORKBOOK, ("XPlane", "XPlane, 29 MB")),
    (REPORT + "rocprof", '--profile_json_path "$trace"' + TO_WORKBOOK,
     ("rocprofv3 JSON", "rocprofv3 JSON, 44k kernels")),
    (REPORT + "pftrace_hip_activity", '--trace_path "$trace"' + TO_WORKBOOK, PFTRACES),
    (REPORT + "pftrace_hip_api", '--trace_path "$trace"' + TO_WORKBOOK, PFTRACES),
    (REPORT + "pftrace_memory_copy", '--trace_path "$trace"' + TO_WORKBOOK, PFTRACES),
    (REPORT + "genesis", '--capture-dir "$trace"', ("Genesis",)),
    ("generate_multi_rank_collective_report_pytorch",
     '--trace_glob "$trace/*.gz" --rank_regex "worker(?P<rank>[0-9]+)" --world_size 8'
     + TO_WORKBOOK, ("job of 8 ranks",)),
    ("compare_perf_reports_pytorch", '"$trace" "$trace" --names a b --output r.xlsx',
     ("workbook of recsys",)),
    ("split_inference_trace", '"$trace" --output-dir pieces --store-single-iteration',
     ("SGLang",)),
    ("match_inference_trace_blocks", '"$trace" "$trace" --output-dir pieces', ("SGLang",)),
]

PEER = "xprof-rs"

# The ratio that a row must not pass.
TARGETS = {
    "owlv2": {"tl-report": 0.55},
    "owlv2 x10": {"tl-report": 0.33},
    "sglang-moe x200": {"tl-report": 0.5},
    "recsys x8": {"tl-report": 0.9, "tl-advise": 0.9, "tl-path": 0.9, "tl-whatif": 0.9,
                  "tl-sum --by kernel": 0.35, "tl-diff": 1.0, "tl-compare": 1.0,
                  "tl-fuse, to gzip": 1.5, "tl-split, to gzip": 1.5},
    "rocprofv3 CSV x200": {"tl-report": 1.5},
    ".pftrace, 80 MB": {"tl-report": 1.5},
    "XPlane, 29 MB": {"tl-report": 2.0, "tl-sum --by kernel": 0.5},
    "Nsight x100": {"tl-report": 7.0, "tl-sum --by kernel": 1.5},
}


def every(commands: Dict[str, str], inputs: Sequence[str], subset: str = "usual") -> List[Row]:
    return [Row(label, command, name, subset)
            for label, command in commands.items() for name in inputs]


def some(*labels: str) -> Dict[str, str]:
    return {label: PROGRAMS[label] for label in labels}


# Of two rows with one label and input, the first counts.
ROWS: List[Row] = [
    *(Row(label, PROGRAMS[label], name, "targets", target)
      for name, targets in TARGETS.items() for label, target in targets.items()),
    *every({f"{PEER} get_overview": f'{PEER} get_overview "$(dirname "$trace")"',
            f"{PEER} get_kernel_stats": f'{PEER} get_kernel_stats "$trace"'},
           ["XPlane, 29 MB"], "targets"),
    *every(some(GPU_ONLY), ["XPlane, 29 MB", "Nsight x100"], "targets"),
    *every(some("tl-report", "tl-sum --by kernel", "tl-parse", PIPELINE), list(TRACES)),
    *every({**PROGRAMS, **FORMS}, ["recsys", "recsys x8"]),
    *every(RENDERERS, ["sheets of recsys", "workbook of recsys"]),
    *every({**some("tl-report", "tl-fuse, to gzip"), "tl-nccl": 'tl-nccl "$trace"'},
           ["job of 8 ranks", "job of 2 ranks"]),
    *(Row(f"TraceLens_{command}", f"TraceLens_{command} {flags}", name, "usual")
      for command, flags, inputs in TRACELENS for name in inputs),
    *every(some("tl-report", "tl-sum --by kernel"),
           ["owlv2 x100", "Nsight, 2M kernels", "XPlane, 220 MB"], "memory"),
    *every({**PROGRAMS, **FORMS}, list(TRACES), "cross"),
]

# The rows that each name for a selection stands for.
SUBSETS = {"targets": {"targets"}, "usual": {"targets", "usual"}, "memory": {"memory"},
           "cross": {"targets", "usual", "cross"}}
