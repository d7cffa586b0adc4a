"""The call tree as objects."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from .filters import Path, labelled_events

GPU_KINDS = ("kernel", "memcpy", "memset")


@dataclass(eq=False, slots=True)
class Node:
    """An event. `tags` holds the rest of its line, such as dims, work and flops."""

    kind: str
    name: str
    rank: int
    uid: int
    start_ns: int | None
    dur_ns: int | None
    tags: dict[str, Any] = field(repr=False)
    parent: "Node | None" = field(default=None, repr=False)
    children: list["Node"] = field(default_factory=list, repr=False)

    def walk(self) -> Iterator["Node"]:
        """This node and those below it, depth first."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children))

    @property
    def kernels(self) -> list["Node"]:
        """The GPU events at and below this node: kernels, copies and fills."""
        return [node for node in self.walk() if node.kind in GPU_KINDS]


class Tree(list[Node]):
    """Every node, each before those below it."""

    @property
    def roots(self) -> list[Node]:
        return [node for node in self if node.parent is None]

    def find(self, pattern: str) -> list[Node]:
        """The nodes of a name, in which * and ? are wildcards."""
        return [node for node in self if fnmatchcase(node.name, pattern.replace("[", "[[]"))]


def tree(*inputs: Path, **options: object) -> Tree:
    """The nodes of tl-tree, whose options the keywords are: frames=True keeps Python frames."""
    nodes = Tree()
    latest: dict[tuple[int, int | None], Node] = {}
    for event in labelled_events(inputs, options):
        parent = latest.get((event["rank"], event.pop("parent")))
        kind, name, rank, uid, start_ns, dur_ns = map(
            event.pop, ("kind", "name", "rank", "uid", "start_ns", "dur_ns")
        )
        node = latest[rank, uid] = Node(kind, name, rank, uid, start_ns, dur_ns, event, parent)
        if parent:
            parent.children.append(node)
        nodes.append(node)
    return nodes
