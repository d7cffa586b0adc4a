#!/usr/bin/env python3
"""Runs and times PyTorch ops with the shapes that a profiler recorded, on random data."""

import argparse
import collections
import importlib
import json
import sys
import time
from pathlib import Path
from typing import Any, Callable, Counter, List, NamedTuple

import torch

from utils import Entry, Skip, bind, resolve

# A reproducer of one file holds its ops here, as JSON.
EMBEDDED_ENTRIES = ""

LONGEST_MESSAGE = 300


class Timing(NamedTuple):
    calls: int
    average_us: float


def show(line: str = "") -> None:
    """Names come from a trace, so their control characters stay off the terminal."""
    print("".join(c if " " <= c <= "~" else ascii(c)[1:-1] for c in line), flush=True)


def whole_number(least: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be {least} or more")
        return int(text)
    return count


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("file", nargs="?", type=Path, help="the ops, as JSON (default: this reproducer's own)")
    add("--device", choices=("cuda", "cpu"), default="cuda", help="cuda is also ROCm")
    add("-v", "--verbose", action="store_true", help="print the arguments and results")
    add("--stop-on-error", action="store_true", help="stop at the first op that fails")
    add("--op-filter", default="", metavar="TEXT", help="only the ops whose names contain TEXT")
    add("--op-limit", type=whole_number(0), metavar="N", help="at most N ops")
    add("--warmup", type=whole_number(0), default=50, metavar="N", help="untimed calls (50)")
    add("--iterations", type=whole_number(1), default=100, metavar="N", help="timed calls (100)")
    add("--max-seconds", type=float, default=1, metavar="S",
        help="end an op's untimed calls, and its timed calls, after this long (1)")
    add("--import", dest="modules", action="append", default=[], metavar="MODULE",
        help="load a module that registers custom ops")
    add("--write-ir", type=Path, metavar="FILE", help="save the ops with their resolved arguments")
    return parser.parse_args()


def load_entries(path: Any) -> List[Entry]:
    if path is None and not EMBEDDED_ENTRIES:
        path = Path(__file__).with_name("event_replay_ir.json")
    try:
        entries = json.loads(path.read_text("utf-8-sig") if path else EMBEDDED_ENTRIES)
    except (OSError, ValueError) as error:
        sys.exit(f"{path}: cannot read the ops: {error}")
    if not isinstance(entries, list) or not all(
        isinstance(entry, dict) and isinstance(entry.get("op_name"), str) for entry in entries
    ):
        sys.exit(f"{path}: this is no list of ops; give an event_replay_ir.json")
    return entries


def describe(result: Any) -> str:
    if isinstance(result, torch.Tensor):
        return f"shape {list(result.shape)}, {result.dtype}, {result.device}"
    if isinstance(result, (list, tuple)):
        return "(" + "; ".join(map(describe, result)) + ")"
    return repr(result)


def time_calls(call: Callable[[], Any], count: int, options: argparse.Namespace) -> Timing:
    """Goes by the wall clock between two synchronisations. A slow op gets fewer calls."""
    def synchronized_clock() -> float:
        if options.device == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter()

    start = synchronized_clock()
    deadline = start + options.max_seconds
    calls = 0
    for calls in range(1, count + 1):
        call()
        if time.perf_counter() > deadline:
            break
    return Timing(calls, (synchronized_clock() - start) * 1e6 / max(calls, 1))


def show_arguments(ir: Entry, verbose: bool) -> None:
    for argument in ir["list_pos_args"] + ir["list_kwargs"]:
        name, value = argument["arg_name"], argument["value"]
        if verbose:
            show(f"  {name} ({argument['arg_type']}): {value}")
        first = value[0] if isinstance(value, list) and value else None
        if isinstance(first, dict) and first.get("dtype_is_guess"):
            show(f"  Note: the dtype of {name} is not recorded; {first['dtype']} is a guess")


def show_times(entry: Entry, average_us: float) -> None:
    show(f"  Average time taken: {average_us:.2f} microseconds")
    for key, place in (("gpu_time_us", "GPU"), ("host_time_us", "host")):
        if entry.get(key):
            show(f"  Time in trace: {entry[key]:.2f} microseconds on the {place}"
                 f" (replay / trace = {average_us / entry[key]:.2f})")
            break
    if "count" in entry:
        show(f"  Count in workload: {entry['count']}")
        show(f"  Est time in workload: {average_us * entry['count']:.2f} microseconds")


def replay(entry: Entry, options: argparse.Namespace) -> None:
    if "replay_ir" not in entry:
        entry["replay_ir"] = resolve(entry)
    show_arguments(entry["replay_ir"], options.verbose)
    call = bind(entry["op_name"], entry["replay_ir"], options.device)
    result = describe(call())
    if options.verbose:
        show(f"  Result: {result}")
    time_calls(call, options.warmup, options)
    timing = time_calls(call, options.iterations, options)
    show_times(entry, timing.average_us)
    if timing.calls < options.iterations:
        show(f"  Note: timed {timing.calls} of {options.iterations} calls (--max-seconds)")


def as_skip(error: Exception, device: str) -> Skip:
    if isinstance(error, Skip):
        return error
    first_line = (str(error).strip() or type(error).__name__).splitlines()[0]
    if isinstance(error, NotImplementedError) and "backend" in first_line:
        return Skip("no kernel", f"this PyTorch cannot run the op on {device}")
    return Skip("refused by PyTorch", first_line[:LONGEST_MESSAGE])


def prepare(options: argparse.Namespace) -> None:
    if options.device == "cuda" and not torch.cuda.is_available():
        print("Warning: no GPU is available, so the ops run on the CPU", file=sys.stderr)
        options.device = "cpu"
    for module in options.modules:
        try:
            importlib.import_module(module)
        except ImportError as error:
            sys.exit(f"cannot import {module}: {error}")
    torch.manual_seed(0)


def main() -> int:
    options = parse_options()
    entries = load_entries(options.file)
    prepare(options)
    chosen = [entry for entry in entries if options.op_filter in entry["op_name"]]
    chosen = chosen[:options.op_limit]
    attempted = 0
    failures: Counter[str] = collections.Counter()
    for attempted, entry in enumerate(chosen, 1):
        show(f"[{attempted}/{len(chosen)}] Replaying: {entry['op_name']}")
        try:
            replay(entry, options)
        except Exception as error:  # an op may raise anything, and the others must still run
            skip = as_skip(error, options.device)
            failures[skip.kind] += 1
            show(f"  Error: {skip}")
            if options.stop_on_error:
                break
    failed = sum(failures.values())
    show()
    show("--- Replay Summary ---")
    show(f"Total operations in file: {len(entries)}")
    show(f"Attempted replays: {attempted}")
    show(f"Successful replays: {attempted - failed}")
    show(f"Errors encountered: {failed}")
    for kind, count in failures.most_common():
        show(f"  {kind}: {count}")
    if options.write_ir:
        resolved = [entry for entry in chosen if "replay_ir" in entry]
        options.write_ir.write_text(json.dumps(resolved, indent=4, default=str) + "\n", "utf-8")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
