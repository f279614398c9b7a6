"""Logistic regression that chooses its own penalty on inner splits."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import prescreen

Array = NDArray[Any]

FOLDS = 5
# With this many of the rarer class validated, another fold would cost time and change nothing.
ENOUGH = 400
# C is tried at powers of this, in the range below.
STEP, LOWEST, HIGHEST = 3.0, -9, 4


class SelfTunedLogistic(LogisticRegression):  # type: ignore[misc]
    """Follows the inner folds' log loss over `C` to its lowest, then fits all rows there."""

    def fit(self, X: Array, y: Array, rows: prescreen.Rows) -> SelfTunedLogistic:
        rarer = max(1, min(int(y.sum()), int((1 - y).sum())))
        splits = [(a, b) for a, b in rows.inner_splits(FOLDS) if len(b) and np.ptp(y[a])]
        whole = _Table(rows, centred=self.fit_intercept)
        folds = [
            _Fold(self, whole.of(rows.reselected(train)), train, held)
            for train, held in splits[: -(-FOLDS * ENOUGH // rarer)]
        ]
        # The more columns, the less each can be expected to count.
        start = round(np.log(min(1, 30 / X.shape[1])) / np.log(STEP))
        self.C = STEP ** _lowest(lambda power: sum(f.loss(STEP**power) for f in folds), start)
        super().fit(*whole.examples(None))
        self.intercept_ -= self.coef_ @ whole.centre
        return self


class _Table:
    """Prepared rows less their usual values. Most cells are then nought, so fits are quicker."""

    def __init__(self, rows: prescreen.Rows, *, centred: bool) -> None:
        self.rows, self.centred = rows, centred
        sample = rows.prepared[:: 1 + len(rows) // 501]
        self.centre = np.quantile(sample, 0.5, axis=0, method="lower") * centred
        self.cells = self._shifted(rows.prepared)

    def of(self, rows: prescreen.Rows) -> _Table:
        return self if rows is self.rows else _Table(rows, centred=self.centred)

    def _shifted(self, prepared: Array) -> Any:
        if prepared.size < 50_000:
            return prepared - self.centre
        column, row = np.nonzero(self.centre[:, None] != prepared.T)
        if len(row) > prepared.size / 3:
            return prepared - self.centre
        cells = prepared[row, column] - self.centre[column]
        places = row.astype(np.int32), column.astype(np.int32)
        return sparse.csr_array((cells, places), prepared.shape, dtype=float)

    def examples(self, places: Array | None) -> tuple[Any, Array, Array | None]:
        if self.rows.balancing is None:
            which = slice(None) if places is None else places
            return self.cells[which], self.rows.truth[which].astype(int), None
        prepared, truth, weights = self.rows.balance(places)
        return self._shifted(prepared), truth.astype(int), weights


class _Fold:
    def __init__(self, model: LogisticRegression, table: _Table, train: Array, held: Array) -> None:
        self.model = LogisticRegression(**model.get_params() | {"warm_start": True})
        self.examples, self.held = table.examples(train), table.cells[held]
        self.truth = table.rows.truth[held]
        self.tilted = table.rows.balancing is not None or model.class_weight is not None

    def loss(self, c: float) -> float:
        if not self.held.shape[1]:
            return 0.0
        self.model.C = c
        odds = self.model.fit(*self.examples).decision_function(self.held)
        share = (self.truth.sum() + 0.5) / (len(odds) + 1)
        # Balancing shifts every score, which is no fault of the penalty's.
        for _ in range(5 if self.tilted else 0):
            risk = 1 / (1 + np.exp(-odds.clip(-30, 30)))
            odds -= np.clip((risk.mean() - share) / (np.mean(risk * (1 - risk)) + 1e-9), -2, 2)
        return float(np.sum(np.logaddexp(0, odds) - self.truth * odds))


def _lowest(loss: Callable[[int], float], start: int) -> float:
    """Walks downhill in whole steps, and ends on the parabola through the last three."""
    best = min(max(start, LOWEST + 1), HIGHEST - 1)
    losses = {power: loss(power) for power in (best - 1, best)}
    step = -1 if losses[best - 1] < losses[best] else 1
    best = min(losses, key=losses.__getitem__) if step < 0 else best
    while LOWEST < best < HIGHEST:
        losses[best + step] = loss(best + step)
        if losses[best + step] >= losses[best]:
            below, here, above = (losses[best + n] for n in (-1, 0, 1))
            return best + (below - above) / (2 * (below + above - 2 * here) or 1)
        best += step
    return best
