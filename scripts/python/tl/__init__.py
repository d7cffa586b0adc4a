"""GPU profiler traces as DataFrames and trees. tl's programs, found in PATH, do all analysis."""

from .filters import Error, TraceWarning, run
from .frames import events, sheets
from .models import Op, model_filter
from .nodes import Node, Tree, tree

__all__ = [
    "Error",
    "Node",
    "Op",
    "TraceWarning",
    "Tree",
    "events",
    "model_filter",
    "run",
    "sheets",
    "tree",
]
