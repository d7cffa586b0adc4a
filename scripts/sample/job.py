#!/usr/bin/env python3
"""Write a folder with a synthetic trace for each rank of the transformer's job.

The forward pass is replayed from a graph, and the last rank's data loader is the slowest.
"""

import argparse
import gzip
import io
from pathlib import Path
from typing import List, Sequence

from profiler import Profiler
from transformer import WORLD, Trainer, write_trace

STEPS = 5
LOADER = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"


class GraphedTrainer(Trainer):
    def __init__(self, profiler: Profiler, rank: int) -> None:
        super().__init__(profiler)
        self.loader_us = 1500 + 4500 * rank

    def next_batch(self) -> None:
        with self.p.span("user_annotation", LOADER, {}):
            self.p.work(self.loader_us)

    def model(self) -> None:
        with self.p.graph():
            super().model()


def run_rank(rank: int, joined_ns: Sequence[int]) -> Profiler:
    profiler = Profiler(rank, joined_ns)
    for number in range(1, STEPS + 1):
        GraphedTrainer(profiler, rank).step(number)
    return profiler


def run_job() -> List[Profiler]:
    """Runs the ranks again and again, until they agree on when each collective begins."""
    joined_ns: List[int] = []
    while True:
        ranks = [run_rank(rank, joined_ns) for rank in range(WORLD)]
        last_ns = [max(arrivals) for arrivals in zip(*(rank.arrivals_ns for rank in ranks))]
        if last_ns == joined_ns:
            return ranks
        joined_ns = last_ns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(exist_ok=True)
    for rank, profiler in enumerate(run_job()):
        text = io.StringIO()
        write_trace(profiler, rank, text)
        packed = gzip.compress(text.getvalue().encode(), mtime=0)
        (folder / f"rank{rank}.json.gz").write_bytes(packed)


if __name__ == "__main__":
    main()
