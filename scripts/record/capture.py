"""What to record. A plan is a generator that yields while the program takes a step."""

from __future__ import annotations

import collections
import contextlib
import gzip
import itertools
import os
import statistics
import tempfile
import threading
import time
import warnings
from pathlib import Path
from typing import Any, Callable, Generator, Iterator

import torch

Plan = Generator[None, None, str]  # It returns the sentence that tl-record prints.

FOLDER = Path(os.environ["TL_RECORD_FOLDER"])
NOTES = Path(os.environ["TL_RECORD_NOTES"])
SKIP = int(os.environ["TL_RECORD_SKIP"])
STEPS = int(os.environ["TL_RECORD_STEPS"])
SLOW_FACTOR = float(os.environ["TL_RECORD_ON_SLOW"] or 0)

# The usual time of a step is taken from this many.
FEWEST_USUAL, MOST_USUAL = 3, 50


class Ended(Exception):
    """Thrown into a plan when the program ends."""


def is_distributed() -> bool:
    return bool(torch.distributed.is_available() and torch.distributed.is_initialized())


def rank() -> int:
    if is_distributed():
        return int(torch.distributed.get_rank())
    return int(os.environ.get("RANK") or os.environ.get("SLURM_PROCID") or 0)


def trace_in(folder: Path) -> Path:
    return folder / f"rank{rank()}.json.gz"


def settled_time() -> float:
    """The time once the GPU has caught up, so that a window holds its own kernels and no others."""
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter()


def spell(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


class Window:
    """One run of the profiler. Leaving the `with` block stops it."""

    def __init__(self, detailed: bool) -> None:
        activities = [torch.profiler.ProfilerActivity.CPU]
        # To start CUDA for the program would claim a GPU, and break its forks.
        if torch.cuda.is_initialized():
            activities.append(torch.profiler.ProfilerActivity.CUDA)
        self.running = self.saved = False
        self.thread = threading.get_ident()
        self.unfinished: int | None = None
        with quietly():
            self.profiler: Any = torch.profiler.profile(
                activities=activities, record_shapes=detailed, with_stack=detailed
            )
            self.profiler.prepare_trace()

    def __enter__(self) -> Window:
        return self

    def __exit__(self, *_: object) -> None:
        if threading.get_ident() != self.thread:
            return  # No other thread can stop it.
        with quietly():
            if not self.running:
                self.start()  # One that is prepared can be released only by running it.
            self.profiler.stop_trace()

    def start(self) -> float:
        settled_time()
        with quietly():
            self.profiler.start_trace()
        self.running = True
        return time.perf_counter()

    def step(self, number: int) -> Generator[None, None, None]:
        self.unfinished = number
        with torch.profiler.record_function(f"ProfilerStep#{number}"):
            yield
        self.unfinished = None

    def save(self, folder: Path) -> None:
        """Writes the trace whole or not at all. A step that did not finish loses its mark."""
        mark = f'"ProfilerStep#{self.unfinished}"'.encode()
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=NOTES) as drafts, quietly():
            plain, packed = Path(drafts, "trace.json"), Path(drafts, "trace.json.gz")
            self.profiler.export_chrome_trace(str(plain))
            with plain.open("rb") as source, gzip.open(packed, "wb", compresslevel=1) as target:
                while lines := source.readlines(1 << 20):
                    target.write(b"".join(lines).replace(mark, b'"after the last step"'))
            packed.replace(trace_in(folder))
        self.saved = True


def timed(count: int) -> Generator[None, None, float]:
    """The mean time of the next steps."""
    start = settled_time()
    yield from (None for _ in range(count))
    return (settled_time() - start) / count


def warm_up(count: int) -> Generator[None, None, float | None]:
    """Lets steps pass, and gives the mean time of the last few, if there are enough to tell."""
    measured = min(count // 2, MOST_USUAL)
    yield from (None for _ in range(count - measured))
    return (yield from timed(measured)) if measured else None


def shapes(number: int) -> Generator[None, None, float]:
    with Window(detailed=True) as window:
        start = window.start()
        yield from window.step(number)
        seconds = settled_time() - start
    window.save(FOLDER / "shapes")
    return seconds


def cost(plain: float | None, light: float) -> str:
    if plain is None:
        return f"a step took {spell(light)}; --skip 4 or more would measure the profiler's cost"
    change = f"{light / plain - 1:+.0%}" if light > plain else "the noise is larger than its cost"
    return f"a step took {spell(plain)} without the profiler and {spell(light)} with it ({change})"


def steady_steps() -> Plan:
    """Begins after step 0. The last step that is skipped warms the profiler up."""
    plain = yield from warm_up(max(SKIP - 2, 0))
    count = 0
    with Window(detailed=False) as window:
        if SKIP > 1:
            yield
        start = window.start()
        try:
            for count in range(STEPS):
                yield from window.step(SKIP + count)
            count = STEPS
        except Ended:
            if not count:
                raise
        light = (settled_time() - start) / count
    window.save(FOLDER)
    said = f"recorded steps {SKIP} to {SKIP + count - 1}" if count > 1 else f"recorded step {SKIP}"
    if count < STEPS:
        return f"{said}; the program ended before the rest, and before the step for shapes"
    try:
        detailed = yield from shapes(SKIP + STEPS)
    except Ended:
        return f"{said}; {cost(plain, light)}; the program ended before the step for shapes"
    return f"{said}; {cost(plain, light)}; with shapes and stacks, {spell(detailed)}"


def slow_numbers() -> set[int]:
    """The steps that any rank has found slow."""
    return {int(path.suffix[1:]) for path in NOTES.glob("slow.*")}


def slow_steps(say: Callable[[str], None]) -> Plan:
    """Begins after step 0, and profiles each later step by itself."""
    plain = yield from warm_up(max(SKIP - 2, 0))
    yield from shapes(max(SKIP - 1, 1))
    usual: collections.deque[float] = collections.deque(maxlen=MOST_USUAL)
    periods = usual.copy()  # These include the profiler's start and stop.
    previous: Window | None = None
    first = number = max(SKIP, 2)
    ended = False
    for number in itertools.count(first):
        began = time.perf_counter()
        with Window(detailed=False) as window:
            start = window.start()
            try:
                yield from window.step(number)
            except Ended:
                ended = True
            seconds = settled_time() - start
        period = time.perf_counter() - began
        # By now every rank has judged the step before this one.
        kept = slow_numbers() - {number}
        if previous and number - 1 in kept and not previous.saved:
            previous.save(FOLDER / f"step{number - 1}")
        if ended or len(kept) >= STEPS:
            break
        previous = window
        # A rank that saves a trace delays the next step of the others.
        if number == first or (is_distributed() and kept & {number - 1, number - 2}):
            continue
        if len(usual) >= FEWEST_USUAL and seconds > SLOW_FACTOR * statistics.median(usual):
            (NOTES / f"slow.{number}").touch()
            window.save(FOLDER / f"step{number}")
            ratio = seconds / statistics.median(usual)
            say(f"rank {rank()}: step {number} took {spell(seconds)}, {ratio:.1f}x the median")
        usual.append(seconds)
        periods.append(period)
    if len(usual) <= FEWEST_USUAL:
        raise Ended
    said = f"watched {number - first} steps and kept {len(slow_numbers())}"
    return f"{said}; {cost(plain, statistics.median(periods))}"


def span_of_time(folder: Path) -> Plan:
    """Here a yield lasts for a set time. Nothing is saved until a window holds an op."""
    for target, detailed in (folder, False), (folder / "shapes", True):
        with Window(detailed) as window:
            window.start()
            yield
        events = window.profiler.profiler.kineto_results.events()
        if any(event.name().startswith("aten::") for event in events):
            window.save(target)
        elif not detailed:
            return ""
    return "recorded a span of time, without steps, so the profiler's cost is not known"
