"""Directions for a skeleton: its v-structures, then what they imply by Meek's rules."""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

Graph = dict[int, list[int]]


class Collider(NamedTuple):
    left: int
    centre: int
    right: int
    p_value: float


def orient(neighbours: Graph, colliders: Iterable[Collider]) -> list[tuple[int, int]]:
    """The arcs, with an undirected edge in both directions. Of rival colliders, the first wins."""
    graph = _PartlyDirected(neighbours)
    for left, centre, right, _ in colliders:
        if not graph.descendants(centre) & {left, right}:
            graph.direct(left, centre)
            graph.direct(right, centre)
    while graph.propagate():
        pass
    return [(x, y) for x in neighbours for y in neighbours[x] if y not in graph.parents[x]]


class _PartlyDirected:
    def __init__(self, neighbours: Graph) -> None:
        self.neighbours = neighbours
        self.parents: dict[int, set[int]] = {node: set() for node in neighbours}
        self.children: dict[int, set[int]] = {node: set() for node in neighbours}

    def direct(self, x: int, y: int) -> None:
        self.parents[y].add(x)
        self.children[x].add(y)

    def is_open(self, x: int, y: int) -> bool:
        return x not in self.parents[y] and y not in self.parents[x]

    def descendants(self, node: int) -> set[int]:
        found: set[int] = set()
        waiting = [node]
        while waiting:
            fresh = self.children[waiting.pop()] - found
            found |= fresh
            waiting += fresh
        return found

    def propagate(self) -> bool:
        """Direct each open edge that can go only one way, and say whether any could."""
        changed = False
        for x, around in self.neighbours.items():
            for y in around:
                # Tests on a sample can contradict each other, and so force an edge both ways.
                if self.is_open(x, y) and self._is_forced(x, y) and not self._is_forced(y, x):
                    self.direct(x, y)
                    changed = True
        return changed

    def _is_forced(self, x: int, y: int) -> bool:
        """Whether y -> x would close a cycle (rule 2) or add a v-structure (rules 1 and 3)."""
        if y in self.descendants(x):
            return True
        if any(parent not in self.neighbours[y] for parent in self.parents[x]):
            return True
        between = [n for n in self.neighbours[x] if n in self.parents[y] and self.is_open(x, n)]
        return any(a not in self.neighbours[b] for a, b in combinations(between, 2))
