"""Places a graph's nodes on a grid, so that no boxes overlap."""

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from prescreen_bayesnet.engine.jit import Array

_TURNS = 24


def on_grid(nodes: int, edges: list[tuple[int, int]], columns: int, rows: int) -> Array:
    """Each node's column and row, the same every time, without empty columns or rows.

    Kamada and Kawai's layout is turned each way, and the turn with the shortest edges is kept.
    """
    graph = nx.empty_graph(nodes)
    graph.add_edges_from(edges)
    steps = nx.floyd_warshall_numpy(graph)
    # Parts that are not connected keep a step further apart than any that are.
    steps = np.minimum(steps, steps[np.isfinite(steps)].max() + 1)
    free = nx.kamada_kawai_layout(graph, dict(enumerate(dict(enumerate(row)) for row in steps)))
    points = np.array([complex(*free[node]) for node in range(nodes)])
    turns = np.exp(1j * np.linspace(0, np.pi, _TURNS, endpoint=False))
    ends = np.array(edges, dtype=int).reshape(-1, 2).T
    tried = (_snapped(points * turn, columns, rows) for turn in turns)
    best = min(tried, key=lambda cells: np.square(cells[ends[0]] - cells[ends[1]]).sum())
    return np.array([np.unique(line, return_inverse=True)[1] for line in best.T]).T


def _snapped(points: Array, columns: int, rows: int) -> Array:
    """The nearest cells, one for each point."""
    places = np.column_stack([points.real, points.imag])
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    cells = np.argwhere(np.ones((columns, rows)))
    distances = cdist(places * (columns - 1, rows - 1), cells, "sqeuclidean")
    return np.asarray(cells[linear_sum_assignment(distances)[1]])
