"""A simulated host and GPU that record what they do as PyTorch's profiler would."""

import json
import math
import random
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Dict, Iterator, List, Optional, Sequence, TextIO, Tuple, Union

BF16, FLOAT, LONG = "c10::BFloat16", "float", "long int"
ELEMENT_BYTES = {BF16: 2, FLOAT: 4, LONG: 8}
PID, MAIN_THREAD, AUTOGRAD_THREAD = 4200, 4200, 4231
COMPUTE_STREAM, COMM_STREAM = 7, 20
START_NS = 7_100_000_000_000_000
FLOW = {"cat": "ac2g", "name": "ac2g"}

Args = Dict[str, Any]


@dataclass(frozen=True)
class Tensor:
    shape: Tuple[int, ...]
    dtype: str = BF16
    transposed: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> int:
        return self.size * ELEMENT_BYTES[self.dtype]

    @property
    def strides(self) -> List[int]:
        if self.transposed:
            return [1, self.shape[0]]
        return [math.prod(self.shape[i + 1:]) for i in range(len(self.shape))]

    def t(self) -> "Tensor":
        return Tensor(self.shape[::-1], self.dtype, not self.transposed)


Input = Union[Tensor, Tuple[Tensor, ...], List[int], List[bool], int, float, None]


def describe(value: Input) -> Tuple[Any, str, Any, str]:
    """An argument's dims, type, strides and concrete value."""
    if isinstance(value, Tensor):
        return list(value.shape), value.dtype, value.strides, ""
    if isinstance(value, tuple):
        return [list(t.shape) for t in value], "TensorList", [t.strides for t in value], ""
    if value is None:
        return [], "", [], ""
    return [], "ScalarList" if isinstance(value, list) else "Scalar", [], str(value)


class Profiler:
    """One process with two host threads, which never run at once, and one GPU.

    `joined_ns` says when the last of the other ranks arrives at each collective.
    """

    def __init__(self, seed: int, joined_ns: Sequence[int] = ()) -> None:
        self.joined_ns = iter(joined_ns)
        self.arrivals_ns: List[int] = []
        self.captured: Optional[List[Tuple[str, float]]] = None
        self.random = random.Random(seed)
        self.events: List[Args] = []
        self.now_ns = START_NS
        self.thread = MAIN_THREAD
        self.stream_free_ns = {COMPUTE_STREAM: 0, COMM_STREAM: 0}
        self.ids = 0
        self.allocated = 0

    def new_id(self) -> int:
        self.ids += 1
        return self.ids

    def jitter_ns(self, microseconds: float) -> int:
        return round(microseconds * 1000 * (0.97 + 0.06 * self.random.random()))

    def work(self, microseconds: float) -> None:
        self.now_ns += self.jitter_ns(microseconds)

    @contextmanager
    def span(self, category: str, name: str, args: Args, own_us: float = 1.5) -> Iterator[None]:
        if self.captured is not None:
            yield
            return
        event = {"ph": "X", "cat": category, "name": name, "pid": PID, "tid": self.thread,
                 "ts": self.now_ns, "dur": 0, "args": args}
        self.events.append(event)
        start_ns = self.now_ns
        self.work(own_us)
        yield
        self.work(own_us / 2)
        event["dur"] = self.now_ns - start_ns
        self.work(0.4)

    @contextmanager
    def frames(self, *names: str) -> Iterator[None]:
        with self.span("python_function", names[0], {"Python id": self.new_id()}):
            if len(names) == 1:
                yield
            else:
                with self.frames(*names[1:]):
                    yield

    @contextmanager
    def op(self, name: str, *inputs: Input, more: Optional[Args] = None) -> Iterator[None]:
        args: Args = {"External id": self.new_id(), **(more or {})}
        keys = ("Input Dims", "Input type", "Input Strides", "Concrete Inputs")
        for key, column in zip(keys, zip(*map(describe, inputs))):
            args[key] = list(column)
        with self.span("cpu_op", name, args, own_us=4):
            yield

    @contextmanager
    def call(self, name: str, own_us: float = 3) -> Iterator[int]:
        """A runtime call that launches GPU work, and its correlation id."""
        correlation = self.new_id()
        self.events.append({"ph": "s", "id": correlation, **FLOW, "pid": PID, "tid": self.thread,
                            "ts": self.now_ns})
        with self.span("cuda_runtime", name, {"correlation": correlation}, own_us):
            yield correlation

    def run(self, name: str, microseconds: float, category: str, stream: int, launched_ns: int,
            args: Args) -> None:
        # A collective waits for the gradients that it sends.
        queued_ns = max(self.stream_free_ns[stream], self.stream_free_ns[COMPUTE_STREAM])
        start_ns = max(launched_ns + 4000, queued_ns + 1100)
        dur_ns = self.jitter_ns(microseconds)
        if stream == COMM_STREAM:
            self.arrivals_ns.append(start_ns)
            joined_ns = next(self.joined_ns, None)
            if joined_ns is not None:
                dur_ns = max(joined_ns - start_ns, 0) + round(microseconds * 1000)
        self.stream_free_ns[stream] = start_ns + dur_ns
        where = {"pid": 0, "tid": stream, "ts": start_ns}
        self.events.append({"ph": "X", "cat": category, "name": name, **where, "dur": dur_ns,
                            "args": {"device": 0, "stream": stream, **args}})
        self.events.append({"ph": "f", "id": args["correlation"], **FLOW, **where, "bp": "e"})

    def launch(self, name: str, microseconds: float, category: str = "kernel",
               stream: int = COMPUTE_STREAM, more: Optional[Args] = None) -> None:
        if self.captured is not None:
            self.captured.append((name, microseconds))
            return
        with self.call("cudaLaunchKernel" if category == "kernel" else "cudaMemcpyAsync") as corr:
            launched_ns = self.now_ns
        self.run(name, microseconds, category, stream, launched_ns,
                 {"correlation": corr, **(more or {})})

    @contextmanager
    def graph(self) -> Iterator[None]:
        """The kernels launched within are replayed by one call, and their ops leave no record."""
        self.captured = []
        yield
        kernels, self.captured = self.captured, None
        with self.frames("torch/cuda/graphs.py(88): replay"):
            with self.call("cudaGraphLaunch", own_us=20) as correlation:
                launched_ns = self.now_ns
        for name, microseconds in kernels:
            self.run(name, microseconds, "kernel", COMPUTE_STREAM, launched_ns,
                     {"correlation": correlation})

    def join_streams(self) -> None:
        self.stream_free_ns[COMPUTE_STREAM] = max(self.stream_free_ns.values())

    def synchronize(self) -> None:
        with self.span("cuda_runtime", "cudaStreamSynchronize", {"correlation": self.new_id()}):
            self.now_ns = max(self.now_ns, self.stream_free_ns[COMPUTE_STREAM])

    def allocate(self, size: int, address: int) -> None:
        """A negative size frees."""
        self.allocated += size
        args = {"Bytes": size, "Addr": address, "Total Allocated": self.allocated,
                "Total Reserved": 1 << 33, "Device Id": 0, "Device Type": 1}
        self.events.append({"ph": "i", "cat": "cpu_instant_event", "s": "t", "name": "[memory]",
                            "pid": PID, "tid": self.thread, "ts": self.now_ns, "args": args})

    def name_things(self) -> None:
        names: Sequence[Tuple[str, int, int, Args]] = (
            ("process_name", PID, 0, {"name": "python"}),
            ("process_labels", PID, 0, {"labels": "CPU"}),
            ("process_name", 0, 0, {"name": "python"}),
            ("process_labels", 0, 0, {"labels": "GPU 0"}),
            ("thread_name", PID, MAIN_THREAD, {"name": "main"}),
            ("thread_name", PID, AUTOGRAD_THREAD, {"name": "pt_autograd_0"}),
            *(("thread_name", 0, s, {"name": f"stream {s}"}) for s in self.stream_free_ns),
        )
        for name, pid, tid, args in names:
            self.events.append({"ph": "M", "name": name, "pid": pid, "tid": tid, "ts": START_NS,
                                "args": args})

    def write(self, file: TextIO, members: Args) -> None:
        def spell(key: str, value: Any) -> str:
            if key in ("ts", "dur"):
                return f'"{key}": {value // 1000}.{value % 1000:03}'
            return f'"{key}": {json.dumps(value)}'

        file.write("{\n" + "".join(f"  {spell(k, v)},\n" for k, v in members.items()))
        file.write('  "traceEvents": [\n')
        file.write(",\n".join("  {\n    " + ", ".join(spell(k, v) for k, v in event.items())
                              + "\n  }" for event in self.events))
        file.write("\n  ]\n}\n")
