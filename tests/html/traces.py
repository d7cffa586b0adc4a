"""Small synthetic traces for the pages that the sample trace cannot give."""

import json
from pathlib import Path
from typing import Any

BF16 = "c10::BFloat16"


class Trace:
    """A host that is always ahead of its GPU. Times are in microseconds."""

    def __init__(self, rank: int = 0, world_size: int = 1) -> None:
        self.header = {
            "deviceProperties": [{"id": 0, "name": "AMD Instinct MI300X"}],
            "distributedInfo": {"rank": rank, "world_size": world_size},
        }
        self.events: list[dict[str, Any]] = []
        self.now = 1000.0

    def add(self, category: str, name: str, start: float, dur: float, **args: Any) -> None:
        pid, tid = (0, args["stream"]) if category == "kernel" else (100, 100)
        event = {"ph": "X", "cat": category, "name": name, "ts": start, "dur": dur}
        self.events.append({**event, "pid": pid, "tid": tid, "args": args})

    def launch(self, op: str, dims: Any, kernel: str, dur: float, **args: Any) -> None:
        shapes = {"Input Dims": dims, "Input type": [BF16] * len(dims)}
        link = {"correlation": len(self.events)}
        self.add("cpu_op", op, self.now, 4, **shapes)
        self.add("cuda_runtime", "hipLaunchKernel", self.now + 1, 2, **link)
        self.add("kernel", kernel, self.now + 5, dur, **{"stream": 7, **link, **args})
        self.now += dur + 6

    def write(self, path: Path) -> Path:
        path.write_text(json.dumps({**self.header, "traceEvents": self.events}))
        return path


def serving(kernel: str, gemm_speed: float = 1) -> Trace:
    """Two steps of prefill among many of decode, labelled as vLLM labels them."""
    trace = Trace()
    for step in range(24):
        prompt = 2048 if step % 12 == 0 else 0
        tokens = prompt + 32
        start = trace.now
        trace.now += 1
        for _ in range(4):
            dims = [[tokens, 4096], [4096, 14336]]
            trace.launch("aten::mm", dims, "Cijk_Alik_Bljk", (32 + tokens / 5) / gemm_speed)
            trace.launch("aten::silu", [[tokens, 14336]], kernel, 4 + tokens / 50)
        label = f"execute_context_{int(prompt > 0)}({prompt})_generation_32(32)"
        trace.add("user_annotation", label, start, trace.now - start)
        trace.now += 900 if step == 7 else 60
    return trace


def one_of_eight(rank: int, kernel: str) -> Trace:
    """Rank 5 is late to every collective, rank 2 is sent the most, and rank 3's clock is ahead."""
    trace = Trace(rank, 8)
    trace.now += 50_000 if rank == 3 else 0
    for place, name in enumerate(["allreduce", "all_to_allv"] * 4):
        if place % 2 == 0:
            trace.add("user_annotation", f"ProfilerStep#{place // 2}", trace.now - 0.5, 2476)
        trace.launch("aten::silu", [[4096, 8192]], kernel, 20)
        compute = 900 if rank == 5 else 400 + 20 * rank
        trace.launch("aten::mm", [[4096, 4096], [4096, 8192]], "Cijk_Alik_Bljk", compute)
        splits = [3 if peer == 2 else 1 for peer in range(8)] if name == "all_to_allv" else []
        collective = {
            "Collective name": name,
            "Process Group Name": "0",
            "Process Group Ranks": str(list(range(8))),
            "Group size": 8,
            "dtype": "BFloat16",
            "In msg nelems": 10 << 20,
            "Out msg nelems": 10 << 20,
            "In split size": str(splits),
            "Out split size": "[]",
            "stream": 20,
        }
        trace.launch("record_param_comms", [], "ncclDevKernel", 1200 - compute, **collective)
    return trace
