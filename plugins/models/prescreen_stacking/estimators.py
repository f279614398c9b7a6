"""The ensembles as scikit-learn classifiers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

import prescreen

Values = NDArray[np.float64]
Train = Callable[[prescreen.Rows], Mapping[str, Any]]


def columns_of(fitted: prescreen.Fitted, table: NDArray[Any]) -> Values:
    """A nested model's own columns. Its questions are named by their places in the table."""
    return np.asarray(table[:, [int(name) for name in fitted.names]], dtype=float)


def member_scores(members: list[prescreen.Fitted], prepared: NDArray[Any]) -> Values:
    return np.column_stack([member.scores(columns_of(member, prepared)) for member in members])


class _Ensemble(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`train` turns rows into the fitted attributes."""

    members_: list[prescreen.Fitted]

    def __init__(self, train: Train) -> None:
        self.train = train

    def fit(self, X: Any, y: Any, rows: prescreen.Rows) -> Self:
        self.classes_, self.n_features_in_ = np.array([0, 1]), X.shape[1]
        for name, value in self.train(rows).items():
            setattr(self, name, value)
        return self

    def risk(self, prepared: NDArray[Any]) -> Values:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> Values:
        risk = self.risk(np.asarray(X))
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Any) -> NDArray[np.int_]:
        return (self.risk(np.asarray(X)) >= 0.5).astype(int)

    def __getstate__(self) -> dict[str, Any]:
        # `train` holds the run's context, and the summary is for the report alone.
        return {**super().__getstate__(), "train": None, "summary_": None}


class Stack(_Ensemble):
    meta_: prescreen.Fitted

    def risk(self, prepared: NDArray[Any]) -> Values:
        return self.meta_.risk(columns_of(self.meta_, member_scores(self.members_, prepared)))


class Vote(_Ensemble):
    weights_: Values

    def __init__(self, train: Train, hard: bool) -> None:
        super().__init__(train)
        self.hard = hard

    def risk(self, prepared: NDArray[Any]) -> Values:
        return np.average(list(self._votes(prepared)), axis=0, weights=self.weights_)

    def _votes(self, prepared: NDArray[Any]) -> Iterator[Values]:
        for member in self.members_:
            risk = member.risk(columns_of(member, prepared))
            yield (risk >= member.threshold).astype(float) if self.hard else risk
