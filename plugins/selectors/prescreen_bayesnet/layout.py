"""Places a graph's nodes on a grid, so that no boxes overlap, by simulated annealing.

It looks for short edges that cross neither each other nor a box. Force layouts know no boxes.
"""

import math

import numpy as np

from prescreen_bayesnet.engine.jit import Array, loop

_CROSSING, _THROUGH_BOX, _OFF_CENTRE = 4.0, 6.0, 0.02
_MOVES_PER_NODE, _MOST_MOVES = 6000, 1_000_000


def on_grid(nodes: int, edges: list[tuple[int, int]], columns: int, rows: int) -> Array:
    """Each node's column and row, the same every time, without empty columns or rows."""
    rng, moves = np.random.default_rng(0), min(_MOVES_PER_NODE * nodes, _MOST_MOVES)
    # Places beyond the nodes' hold the empty cells, so that every move is a swap.
    cells = np.array(np.divmod(rng.permutation(columns * rows), rows), float).T.copy()
    cells -= cells.mean(axis=0)
    swaps = rng.integers([nodes, len(cells)], size=(moves, 2))
    allowances = np.geomspace(5, 0.05, moves) * rng.exponential(size=moves)
    _anneal(cells, nodes, np.array(edges).reshape(-1, 2), swaps, allowances)
    return np.array([np.unique(line, return_inverse=True)[1] for line in cells[:nodes].T]).T


@loop
def _anneal(cells: Array, nodes: int, edges: Array, swaps: Array, allowances: Array) -> None:
    for move in range(len(swaps)):
        a, b = swaps[move, 0], swaps[move, 1]
        before = _cost(cells, nodes, edges, a, b, math.inf)
        _swap(cells, a, b)
        limit = before + allowances[move]
        if _cost(cells, nodes, edges, a, b, limit) > limit:
            _swap(cells, a, b)


@loop
def _swap(cells: Array, a: int, b: int) -> None:
    for axis in range(2):
        cells[a, axis], cells[b, axis] = cells[b, axis], cells[a, axis]


@loop
def _cost(cells: Array, nodes: int, edges: Array, a: int, b: int, limit: float) -> float:
    """The part of the cost that depends on where a and b are, or any amount over the limit."""
    cost = _OFF_CENTRE * (_off_centre(cells, a) + (b < nodes) * _off_centre(cells, b))
    for edge in range(len(edges)):
        x, y = edges[edge, 0], edges[edge, 1]
        if x in (a, b) or y in (a, b):
            cost += (cells[x, 0] - cells[y, 0]) ** 2 + (cells[x, 1] - cells[y, 1]) ** 2
            if cost > limit:
                break
            for node in range(nodes):
                cost += _THROUGH_BOX * _hits(cells, x, y, node)
            for other in range(len(edges)):
                cost += _CROSSING * _cross(cells, x, y, edges[other, 0], edges[other, 1])
        else:
            cost += _THROUGH_BOX * (_hits(cells, x, y, a) + (b < nodes and _hits(cells, x, y, b)))
    return cost


@loop
def _off_centre(cells: Array, node: int) -> float:
    return float(cells[node, 0] ** 2 + cells[node, 1] ** 2)


@loop
def _side(cells: Array, x: int, y: int, node: int) -> float:
    """Positive to the left of the line from x to y, and negative to its right."""
    across, down = cells[y, 0] - cells[x, 0], cells[y, 1] - cells[x, 1]
    return float(across * (cells[node, 1] - cells[x, 1]) - down * (cells[node, 0] - cells[x, 0]))


@loop
def _cross(cells: Array, x: int, y: int, u: int, v: int) -> bool:
    return (
        _side(cells, x, y, u) * _side(cells, x, y, v) < 0
        and _side(cells, u, v, x) * _side(cells, u, v, y) < 0
    )


@loop
def _hits(cells: Array, x: int, y: int, node: int) -> bool:
    """Whether the edge passes through the middle four fifths of another node's cell."""
    if node in (x, y):
        return False
    reach = 0.0
    for axis in range(2):
        if (cells[node, axis] - cells[x, axis]) * (cells[node, axis] - cells[y, axis]) > 0:
            return False
        reach += 0.4 * abs(cells[y, axis] - cells[x, axis])
    return abs(_side(cells, x, y, node)) < reach
