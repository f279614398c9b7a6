"""Trains a model component's estimator, and reads its scores."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prescreen.errors import PluginError
from prescreen.fitting.balance import share_after
from prescreen.fitting.rows import Rows


def train(estimator: Any, rows: Rows) -> Any:
    """The fitted estimator, or the share of cases where there is nothing to learn from."""
    if not rows.features or rows.truth.min() == rows.truth.max():
        return share_after(rows.truth, rows.balancing)
    takes = inspect.signature(estimator.fit).parameters
    # Copies, because other fits share the rows and an estimator may write on what it is given.
    if "rows" in takes:
        calls = len(rows.balanced)
        estimator.fit(np.array(rows.prepared, order="C"), rows.truth.astype(int), rows=rows)
        if rows.balancing is not None and len(rows.balanced) == calls:
            raise PluginError(
                f"{type(estimator).__name__} takes `rows` and never calls `rows.balance`, so "
                "`balance` would do nothing.",
                "Learn from what `rows.balance()` gives, or drop `balance`.",
            )
        return estimator
    prepared, truth, weights = rows.balance(weighted="sample_weight" in takes)
    extra = {} if weights is None else {"sample_weight": weights}
    estimator.fit(np.array(prepared, order="C"), truth.astype(int), **extra)
    return estimator


def gives_margins(estimator: Any) -> bool:
    return not hasattr(estimator, "predict_proba") and hasattr(estimator, "decision_function")


def weighs_classes(estimator: Any) -> bool:
    """Whether an estimator's options, or options given as a dict, tilt its probabilities."""
    options = estimator if isinstance(estimator, dict) else getattr(estimator, "get_params", dict)()
    neutral: dict[str, list[object]] = {
        "class_weight": [None],
        "scale_pos_weight": [None, 1],
        "is_unbalance": [None, False],
    }
    return any(
        value not in neutral[name.rpartition("__")[2]]
        for name, value in options.items()
        if name.rpartition("__")[2] in neutral
    )


def scores_of(estimator: Any, prepared: NDArray[Any]) -> NDArray[np.float64]:
    """Probabilities if it has them, else margins, else its yes or no."""
    if isinstance(estimator, float):
        return np.full(len(prepared), estimator)
    prepared = np.array(prepared, order="C")
    # Probabilities come in the order of `classes_`, and a margin favours the last.
    case = int(np.argmax(getattr(estimator, "classes_", (0, 1))))
    if hasattr(estimator, "predict_proba"):
        scores = np.clip(estimator.predict_proba(prepared)[:, case], 0, 1)
    elif gives_margins(estimator):
        scores = estimator.decision_function(prepared) * (1 if case else -1)
    else:
        scores = estimator.predict(prepared)
    if np.shape(scores) != (len(prepared),) or not np.isfinite(scores).all():
        raise PluginError(
            f"{type(estimator).__name__} did not give one finite score for each row.",
            "Check its options, and that its answers are scaled.",
        )
    return np.asarray(scores, dtype=float)
