"""Runs pipelines of tl's programs."""

import inspect
import json
import os
import signal
import subprocess
import tempfile
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import takewhile
from typing import Any

Path = str | os.PathLike[str]
Command = list[str]


class Error(RuntimeError):
    """A program failed. The text is its message."""


class TraceWarning(UserWarning):
    """A reason to distrust a result."""


def warn(message: str) -> None:
    """Blames the line that called this package."""
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    own = takewhile(lambda frame: frame.f_globals.get("__package__") == __package__, frames)
    warnings.warn(message, TraceWarning, stacklevel=len(list(own)) + 1)


def command(program: str, inputs: Iterable[Path], options: Mapping[str, object]) -> Command:
    """The options are keywords: True is a flag, None and False are left out, and a list repeats."""
    words = ["tl-" + program.removeprefix("tl-")]
    for name, given in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is not None and value is not False:
                words.append(flag if value is True else f"{flag}={value}")
    return [*words, "--", *(os.fspath(path) for path in inputs)]


def lines(commands: Sequence[Command], tell: Callable[[str], None] = warn) -> Iterator[bytes]:
    """The output of a pipeline. Its warnings go to `tell`. Closing the iterator ends it."""
    with ExitStack() as stack:
        stages = []
        source: Any = None
        for words in commands:
            log = stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
            try:
                stage = subprocess.Popen(
                    words, stdin=source or subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log
                )
            except FileNotFoundError:
                raise Error(f"{words[0]} is not in PATH; install tl's programs too") from None
            stack.enter_context(stage)
            stack.callback(stage.terminate)
            stages.append((words[0], stage, log))
            if source:
                source.close()
            source = stage.stdout
        yield from source
        for name, stage, log in stages:
            status = stage.wait()
            log.seek(0)
            # A broken pipe only shows that a later stage failed.
            if status not in (0, -signal.SIGPIPE):
                raise Error(log.read().strip() or f"{name} ended with status {status}")
            for message in log:
                tell(message.rstrip())


def objects(
    commands: Sequence[Command], tell: Callable[[str], None] = warn
) -> Iterator[dict[str, Any]]:
    """The events that a pipeline writes."""
    return map(json.loads, lines([*commands, command("json", [], {})], tell))


def tables(
    commands: Sequence[Command],
    tell: Callable[[str], None] = warn,
    inputs: Sequence[Path] = (),
    sheet: object = None,
) -> dict[str, tuple[list[str], list[dict[str, Any]]]]:
    """The titles and the rows of each sheet that a pipeline writes, or else of some files."""
    to_json = command("json", inputs, {"facts": True, "sheet": sheet})
    found: dict[str, tuple[list[str], list[dict[str, Any]]]] = {}
    for record in map(json.loads, lines([*commands, to_json], tell)):
        kind = next(iter(record))
        if kind == "sheet":
            found[record.pop("sheet")][1].append(record)
        elif kind != "fact":
            raise Error(f"{commands[-1][0]} writes events, not sheets; use tl.events()")
        elif record["fact"] == "sheet":
            found[record["name"]] = record["columns"], []
    return found


def labelled_events(
    inputs: Sequence[Path], options: Mapping[str, object]
) -> Iterator[dict[str, Any]]:
    return objects([command("tree", inputs, options), command("model", [], {})])


def run(program: str, /, *inputs: Path, **options: object) -> str:
    """Runs any of tl's programs, such as run("replay", trace, top=3), and gives what it prints."""
    return b"".join(lines([command(program, inputs, options)])).decode(errors="replace")
