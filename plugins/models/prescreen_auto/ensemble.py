"""The estimator. Its state is plain arrays and text, so a saved one outlives library upgrades."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin

import prescreen
from prescreen_auto.additive import Additive, fit_additive
from prescreen_auto.blend import blend
from prescreen_auto.folds import Floats, Folds, rarer
from prescreen_auto.sizes import Sizes
from prescreen_auto.trees import Grower, Trees

# Below this, LightGBM's threads spend longer waiting for each other than they save.
CELLS_A_THREAD = 500_000


class Ensemble(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Members are sized, weighed and calibrated on inner splits, then refitted on all rows."""

    def __init__(
        self,
        leaves: int | None = None,
        question_share: float | None = None,
        seed: int = 0,
        threads: int = 1,
    ) -> None:
        self.leaves = leaves
        self.question_share = question_share
        self.seed = seed
        self.threads = threads

    def fit(self, X: NDArray[Any], y: NDArray[Any], rows: prescreen.Rows) -> Self:
        """Learns from `rows`, of which `X` and `y` are the prepared answers and the truth."""
        self.classes_, self.n_features_in_ = np.array([0, 1]), X.shape[1]
        folds = Folds.of(rows)
        fits = self._members(folds) if folds.splits else {}
        self.members_ = {name: member for name, (member, _) in fits.items()}
        self.intercept_, self.weights_ = float(logit(y.mean())), np.empty(0)
        if fits:
            scores = np.column_stack([scores for _, scores in fits.values()])
            self.intercept_, self.weights_ = blend(scores, folds.truth)
        self.intercept_ += _tilt(rows)
        return self

    def _members(self, folds: Folds) -> dict[str, tuple[Additive | Trees, Floats]]:
        rows = folds.rows
        sizes = Sizes(len(rows), rarer(rows), len(rows.features), self.leaves, self.question_share)
        additive, scores, strengths = fit_additive(folds)
        threads = min(self.threads, 1 + sizes.rows * sizes.kept // CELLS_A_THREAD)
        grower = Grower(folds, list(map(sizes.strongest, strengths)), self.seed, threads)
        return {
            "Penalised logistic": (additive, scores),
            "Boosted trees": grower.boosted(sizes.boosting()),
            "Forest": grower.forest(sizes.forest()),
            "Forest with random cuts": grower.forest(sizes.random_cuts()),
        }

    def predict_proba(self, X: NDArray[Any]) -> Floats:
        odds = np.full(len(X), self.intercept_)
        for weight, member in zip(self.weights_, self.members_.values(), strict=True):
            odds += weight * member.log_odds(X, self.threads)
        return np.column_stack([expit(-odds), expit(odds)])

    def predict(self, X: NDArray[Any]) -> NDArray[np.intp]:
        return np.asarray(self.predict_proba(X).argmax(axis=1))

    def summary(self) -> list[dict[str, Any]]:
        """Each member's name, size and share of the weight."""
        return [
            {"member": name, "size": str(member), "weight": float(weight / self.weights_.sum())}
            for weight, (name, member) in zip(self.weights_, self.members_.items(), strict=True)
        ]

    def __getstate__(self) -> dict[str, Any]:
        # A saved model uses the cores of the machine that loads it, which is LightGBM's 0.
        return vars(self) | {"threads": 0}


def _tilt(rows: prescreen.Rows) -> float:
    """Calibrating on real rows undoes `balance`, whose shift later stages expect to find."""
    if rows.balancing is None:
        return 0.0
    _, truth, weights = rows.balance()
    return float(logit(np.average(truth, weights=weights)) - logit(rows.truth.mean()))
