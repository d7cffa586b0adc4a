#!/usr/bin/env python3
"""Measure a GPU's matrix rates and copy bandwidth with PyTorch, and write an arch file.

Example: measure_gpu.py -o my-gpu.json && tl-report --gpu my-gpu.json trace.json.gz
"""

import argparse
import importlib
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Work = Callable[[], object]

REPEATS = 5
MATRIX_TYPES = {"fp64": "float64", "fp32": "float32", "fp16": "float16", "bf16": "bfloat16"}


class Bench:
    def __init__(self, torch: Any, device: Any, seconds: float) -> None:
        self.torch = torch
        self.device = device
        self.seconds = seconds

    def run_s(self, work: Work, count: int) -> float:
        """The mean time of `count` calls, once the device has finished them."""
        start = time.perf_counter()
        for _ in range(count):
            work()
        if self.device.type == "cuda":
            self.torch.cuda.synchronize(self.device)
        return (time.perf_counter() - start) / count

    def best_s(self, work: Work) -> float:
        """The first call chooses a kernel, and the second says how many calls fill a repeat."""
        self.run_s(work, 1)
        count = max(1, round(self.seconds / REPEATS / self.run_s(work, 1)))
        return min(self.run_s(work, count) for _ in range(REPEATS))

    def product(self, precision: str, side: int) -> Work:
        """Random operands, because a GPU clocks higher on zeros. The right one is column-major."""
        torch = self.torch
        left = torch.randn(side, side, device=self.device)
        right = torch.randn(side, side, device=self.device).t()
        torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
        if precision == "int8":
            left, right = (left * 32).to(torch.int8), (right * 32).to(torch.int8)
            return lambda: torch._int_mm(left, right)
        if precision == "fp8":
            fp8 = torch.float8_e4m3fnuz if self.is_cdna3() else torch.float8_e4m3fn
            left, right, one = left.to(fp8), right.to(fp8), torch.ones((), device=self.device)
            return lambda: torch._scaled_mm(left, right, one, one, out_dtype=torch.bfloat16)
        dtype = getattr(torch, MATRIX_TYPES.get(precision, "float32"))
        left, right = left.to(dtype), right.to(dtype)
        return lambda: torch.mm(left, right)

    def matrix_tflops(self, precision: str, sides: list[int]) -> float:
        rates = (2 * side**3 / self.best_s(self.product(precision, side)) for side in sides)
        return max(rates) / 1e12

    def copy_gbps(self, size_bytes: int) -> float:
        """A copy reads each byte and writes it."""
        source = self.torch.rand(size_bytes // 4, device=self.device)
        target = self.torch.empty_like(source)
        return 2 * size_bytes / self.best_s(lambda: target.copy_(source)) / 1e9

    def properties(self) -> Any:
        is_gpu = self.device.type == "cuda"
        return self.torch.cuda.get_device_properties(self.device) if is_gpu else None

    def is_cdna3(self) -> bool:
        return str(getattr(self.properties(), "gcnArchName", "")).startswith("gfx94")


def rounded(value: float) -> float:
    return float(f"{value:.4g}")


def measure_rates(bench: Bench, sides: list[int]) -> dict[str, float]:
    rates = {}
    has_tf32 = bench.device.type == "cuda"
    for precision in [*MATRIX_TYPES, *["tf32"] * has_tf32, "fp8", "int8"]:
        try:
            rates[f"matrix_{precision}"] = rounded(bench.matrix_tflops(precision, sides))
            print(f"{precision}: {rates[f'matrix_{precision}']} TFLOP/s", file=sys.stderr)
        except (RuntimeError, AttributeError, TypeError) as error:
            cause = str(error).partition("\n")[0]
            print(f"{precision}: left out: {cause}", file=sys.stderr)
    # No PyTorch op is limited by the vector units, and a GEMM without TF32 comes closest.
    for precision in MATRIX_TYPES:
        rate = rates.get("matrix_fp64" if precision == "fp64" else "matrix_fp32")
        if rate:
            rates[f"vector_{precision}"] = rate
    return rates


def measure(bench: Bench, sides: list[int], copy_bytes: int) -> dict[str, object]:
    properties = bench.properties()
    arch: dict[str, object] = {
        "name": properties.name if properties else "CPU",
        "basis": f"measured with PyTorch {bench.torch.__version__}; "
                 "vector rates are those of fp32 and fp64 matrix products",
        "mem_bw_gbps": rounded(bench.copy_gbps(copy_bytes)),
        "max_achievable_tflops": measure_rates(bench, sides),
    }
    if properties:
        arch["memory_gb"] = round(properties.total_memory / 2**30)
        arch["num_cus"] = properties.multi_processor_count
    return arch


def positive(text: str) -> int:
    if int(text) <= 0:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-o", "--output", type=Path, metavar="FILE",
                        help="where the arch file goes (default: standard output)")
    parser.add_argument("--device", help="cuda, cuda:N or cpu (default: the first GPU, else cpu)")
    parser.add_argument("--size", type=positive, action="append", metavar="N",
                        help="side of the square matrices; repeat it to keep the best "
                             "(default: 4096 and 8192, or 256 on the CPU)")
    parser.add_argument("--copy-mb", type=positive, metavar="N",
                        help="size of the copy (default: 1024, or 64 on the CPU)")
    parser.add_argument("--seconds", type=float, default=0.5, metavar="S",
                        help="time to spend on each measurement (default: 0.5)")
    return parser.parse_args()


def write_whole(path: Path, text: str) -> None:
    """A failure leaves an earlier file as it was."""
    if path.exists() and not path.is_file():
        path.write_text(text)
        return
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def main() -> None:
    arguments = parse_arguments()
    try:
        torch: Any = importlib.import_module("torch")
    except ImportError as error:
        sys.exit(f"measure_gpu.py: {error}; run this with the Python that runs your model")
    try:
        device = torch.device(arguments.device or ("cuda" if torch.cuda.is_available() else "cpu"))
        on_gpu = device.type == "cuda"
        if not on_gpu:
            print("measuring the CPU, not a GPU", file=sys.stderr)
        sides = arguments.size or ([4096, 8192] if on_gpu else [256])
        copy_bytes = (arguments.copy_mb or (1024 if on_gpu else 64)) << 20
        arch = measure(Bench(torch, device, arguments.seconds), sides, copy_bytes)
        text = json.dumps(arch, indent=2) + "\n"
        if arguments.output:
            write_whole(arguments.output, text)
        else:
            sys.stdout.write(text)
    except (RuntimeError, AssertionError, OSError) as error:
        sys.exit(f"measure_gpu.py: {error}")


if __name__ == "__main__":
    main()
