"""The network's probability tables, and the risk for each combination of the blanket's answers."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from prescreen_bayesnet.nodes import Nodes
from prescreen_bayesnet.pgm import (
    DiscreteBayesianEstimator,
    DiscreteBayesianNetwork,
    VariableElimination,
)

MOST_COMBINATIONS = 50_000


def node_id(node: int) -> str:
    """Its name within pgmpy, where the user's names could clash with those of pandas."""
    return f"n{node}"


def fit_tables(graph: Any, nodes: Nodes) -> Any:
    """The Bayesian estimate, with bnlearn's prior: one imaginary person, spread evenly."""
    ids = [node_id(node) for node in range(len(nodes.states))]
    model = DiscreteBayesianNetwork([(ids[x], ids[y]) for x, y in graph.edges()])
    model.add_nodes_from(ids)
    states = {name: list(range(len(words))) for name, words in zip(ids, nodes.states, strict=True)}
    estimator = DiscreteBayesianEstimator(states, "BDeu", equivalent_sample_size=1)
    model.add_cpds(*estimator.fit(model, pd.DataFrame(nodes.codes, columns=ids)).parameters_)
    return model


def risks(model: Any, nodes: Nodes, blanket: list[int]) -> dict[str, Any]:
    """Arrays with an axis per question. A blanket too large to list is cut short."""
    sizes = np.cumprod([float(len(nodes.states[node])) for node in blanket])
    shown = blanket[: np.searchsorted(sizes, MOST_COMBINATIONS, side="right")]
    axes = [*shown, nodes.outcome]
    ids = [node_id(node) for node in axes]
    factor = VariableElimination(model).query(ids, joint=True, show_progress=False)
    joint = factor.values.transpose([factor.variables.index(name) for name in ids])
    counts = np.zeros(joint.shape, np.int32)
    np.add.at(counts, tuple(nodes.codes[:, axes].T), 1)
    return {
        "answers": {nodes.names[node]: nodes.states[node] for node in shown},
        "joint": joint,
        "counts": counts,
    }
