#!/usr/bin/env python3
"""Time the rows of rows.py beside their yardsticks, and print one table in Markdown."""

import argparse
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional, Tuple

from rows import GUNZIP, INPUTS, PEER, ROWS, SUBSETS, TWICE, Row

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
BASH = ["bash", "-o", "pipefail", "-c"]


class Result(NamedTuple):
    row: Row
    seconds: float
    yardstick_seconds: float
    peak_mb: float
    before_seconds: Optional[float]

    @property
    def ratio(self) -> float:
        return self.seconds / self.yardstick_seconds


class Failure(Exception):
    pass


def say(message: str) -> None:
    print(f"bench: {message}", file=sys.stderr)


class Bench:
    """Inputs are made once, and stay in `scratch`."""

    def __init__(self, build: Path, scratch: Path, before: Optional[Path]) -> None:
        self.scratch, self.programs, self.before = scratch, build / "bin", before
        self.variables = {"root": ROOT, "build": build, "corpus": SHARED / "corpus/traces",
                          "tools": SHARED / "tools"}

    def run(self, words: List[str], programs: Optional[Path] = None, **variables: Path) -> float:
        """The wall time of a command, in an empty folder."""
        folder = self.scratch / "output"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        path = f"{programs or self.programs}:{self.scratch}/peer/bin:{os.environ['PATH']}"
        given = {name: str(value) for name, value in {**self.variables, **variables}.items()}
        start = time.perf_counter()
        done = subprocess.run(words, cwd=folder, env={**os.environ, **given, "PATH": path},
                              stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, text=True, errors="replace")
        if done.returncode:
            raise Failure(done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}")
        return time.perf_counter() - start

    def make(self, path: Path, recipe: str) -> Path:
        if not path.exists():
            say(f"making {path}")
            path.parent.mkdir(parents=True, exist_ok=True)
            new = self.scratch / "output" / path.name
            self.run([*BASH, recipe], new=new)
            new.rename(path)
        return path

    def prepare(self, name: str) -> Tuple[Path, str]:
        """An input's path, and the command of its yardstick."""
        source = INPUTS[name]
        stem = re.sub(r"\W+", "-", name).strip("-")
        path = self.variables["corpus"] / source.path
        if source.recipe:
            path = self.make(self.scratch / "inputs" / stem / source.path, source.recipe)
        if not path.exists():
            raise Failure(f"there is no {path}")
        gzipped = path
        if source.yardstick == GUNZIP and path.suffix != ".gz":
            files = f"find {shlex.quote(str(path))} -type f"
            gzipped = self.make(self.scratch / "inputs" / f"{stem}.gz",
                                f"{files} -name '*.gz' -exec gzip -dc {{}} + -o -type f "
                                '-exec cat {} + | gzip >"$new"')
        return path, source.yardstick.format(path=shlex.quote(str(path)),
                                             gzipped=shlex.quote(str(gzipped)))

    def install_peer(self) -> None:
        folder = shlex.quote(str(self.scratch / "peer"))
        if not (self.scratch / "peer/bin" / PEER).exists():
            self.run([*BASH, f"python3 -m venv {folder} && {folder}/bin/pip install -q {PEER}"])

    def peak_mb(self, row: Row, trace: Path) -> float:
        """GNU time measures it, since a child of Python starts with Python's own peak."""
        if row.label.startswith(PEER):
            self.install_peer()
        record = self.scratch / "peak"
        self.run(["time", "-f", "%M", "-o", str(record), *BASH, row.command], trace=trace)
        return int(record.read_text()) * 1024 / 1e6

    def time_before(self, row: Row, trace: Path) -> float:
        try:
            return self.run([*BASH, row.command], self.before, trace=trace)
        except Failure:
            return 0

    def measure(self, name: str, rows: List[Row], runs: int) -> List[Result]:
        """Each round runs the yardstick and then every row, so a busy moment slows all alike."""
        trace, yardstick = self.prepare(name)
        peaks: Dict[Row, float] = {}
        for row in rows:
            try:
                peaks[row] = self.peak_mb(row, trace)
            except Failure as failure:
                say(f"left out {row.label} on {name}: {failure}")
        yardsticks: List[float] = []
        ours: Dict[Row, List[float]] = {row: [] for row in peaks}
        before: Dict[Row, List[float]] = {row: [] for row in peaks}
        for _ in range(runs):
            yardsticks.append(self.run([*BASH, yardstick]))
            for row in peaks:
                ours[row].append(self.run([*BASH, row.command], trace=trace))
                before[row].append(self.time_before(row, trace) if self.before else 0)
        return [Result(row, statistics.median(ours[row]),
                       statistics.median(yardsticks) * (2 if TWICE in row.command else 1),
                       peak, statistics.median(before[row]) or None)
                for row, peak in peaks.items()]


def choose(selection: str) -> Dict[str, List[Row]]:
    """The rows of a subset, or those that a regular expression finds, by input."""
    first = {(row.label, row.input): row for row in reversed(ROWS)}
    chosen: Dict[str, List[Row]] = {}
    for row in reversed(list(first.values())):
        if (row.subset in SUBSETS[selection] if selection in SUBSETS
                else re.search(selection, f"{row.label} on {row.input}")):
            chosen.setdefault(row.input, []).append(row)
    return chosen


def print_table(results: List[Result], has_before: bool) -> None:
    def print_line(*cells: str) -> None:
        print("| " + " | ".join(cells if has_before else cells[:-1]) + " |")

    print_line("Command", "Input", "Seconds", "Yardstick", "Ratio", "Target", "Peak MB", "Before")
    print_line("---", "---", *["--:"] * 6)
    for result in sorted(results, key=lambda result: -result.ratio):
        row = result.row
        missed = row.target and result.ratio > row.target
        print_line("`" + row.label.replace("|", r"\|") + "`", row.input, f"{result.seconds:.3f}",
                   f"{result.yardstick_seconds:.3f}", f"{result.ratio:.2f}",
                   f"{row.target:g}{', missed' if missed else ''}" if row.target else "",
                   f"{result.peak_mb:.0f}",
                   f"{result.before_seconds:.3f}" if result.before_seconds else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("selection", help=f"{', '.join(SUBSETS)}, or a regular expression")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--before", type=Path, help="the programs of another build, to time too")
    given = parser.parse_args()
    bench = Bench(given.build.resolve(), given.scratch.resolve(),
                  given.before and given.before.resolve())
    results: List[Result] = []
    for name, rows in choose(given.selection).items():
        say(f"timing {name}")
        try:
            results += bench.measure(name, rows, given.runs)
        except Failure as failure:
            say(f"left out {name}: {failure}")
    if not results:
        sys.exit(f"bench: nothing was timed; select {', '.join(SUBSETS)}, or part of a row's name")
    print_table(results, bool(given.before))


if __name__ == "__main__":
    main()
