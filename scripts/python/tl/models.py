"""Makes a filter of events, as tl-stream(5) describes them, of a Python function."""

import json
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

NAME_FIELD = 8


@dataclass(frozen=True)
class Op:
    """One call of an operator. The lists have an item for each argument, or none without shapes."""

    name: str
    dims: list[Any]
    types: list[str]
    strides: list[Any]
    values: list[str]
    tags: dict[str, Any]


def unescape(field: bytes) -> str:
    def plain(match: re.Match[bytes]) -> bytes:
        return match[0].decode("unicode_escape").encode("latin-1")

    return re.sub(rb"\\([tn\\]|x[0-9a-fA-F]{2})", plain, field).decode(errors="replace")


def decode(value: bytes) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        return value.decode(errors="replace")  # a bare word


def op_of(line: bytes) -> Op:
    name, *fields = line.split(b"\t")[NAME_FIELD:]
    pairs = (field.partition(b"=") for field in fields)
    tags = {unescape(key): decode(value) for key, _, value in pairs}
    dims, types, strides, values = (
        tags.get(key, []) for key in ("dims", "types", "strides", "values")
    )
    return Op(unescape(name), dims, types, strides, values, tags)


def spell(key: str, value: object) -> bytes:
    if not key.isprintable() or "=" in key or "\\" in key:
        raise ValueError(f"{key!r} cannot be the key of a tag")
    # NumPy's numbers and arrays have tolist().
    text = json.dumps(value, separators=(",", ":"), allow_nan=False, default=lambda v: v.tolist())
    return f"\t{key}={text}".encode()


def model_filter(model: Callable[[Op], Mapping[str, object] | None]) -> None:
    """Copies events from standard input to standard output, and asks `model` about each op.

    It returns the tags to append, such as {"category": "Mine", "flops": 2e9}, or None. What it
    prints goes to standard error.
    """
    output = sys.stdout.buffer
    with redirect_stdout(sys.stderr):
        for line in sys.stdin.buffer:
            if line.startswith(b"op\t") and line.endswith(b"\n"):
                line = line.rstrip(b"\r\n")
                tags = model(op_of(line)) or {}
                line += b"".join(spell(key, value) for key, value in tags.items()) + b"\n"
            output.write(line)
    output.flush()
