"""Every metric of a set of predictions.

AUC and average precision compare people within a fold only, as each fold has its own model.
The others pool the folds. Repeats are averaged.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from prescreen.errors import SpecError, suggest
from prescreen.metrics.calibration import calibration
from prescreen.metrics.ranking import Ranking
from prescreen.metrics.scored import Floats, Scored
from prescreen.spec.metrics import COMPOSITE_WEIGHTS, LABELS

WITHIN_FOLD = ("auc", "average_precision")
_CALIBRATION = ("calibration_slope", "calibration_intercept")
_COUNTED = [
    name for name in LABELS if name not in (*WITHIN_FOLD, *_CALIBRATION, "interviews_saved")
]
_PARTS = ("auc", "kappa", "sensitivity")
_IDEAL = {"log_loss": 0, "brier": 0, "calibration_slope": 1, "calibration_intercept": 0}


def measure(
    scored: Scored,
    sensitivity: float,
    multipliers: Floats | None = None,
    names: Collection[str] = LABELS,
) -> dict[str, Floats]:
    """Each metric's value under each column of `multipliers`; NaN where it is not defined."""
    with np.errstate(all="ignore"):
        found = [
            _one(part, sensitivity, multipliers, names) for part in scored.parts(scored.repeat)
        ]
        return {name: _mean((repeat[name], 1.0) for repeat in found) for name in names}


def _one(
    scored: Scored, sensitivity: float, multipliers: Floats | None, names: Collection[str]
) -> dict[str, Floats]:
    found: dict[str, Floats] = {}
    if "composite" in names:
        names = [*names, *_PARTS]
    if any(name in names for name in WITHIN_FOLD):
        folds = [(Ranking.of(part, multipliers), part.say) for part in scored.folds()]
        found["auc"] = _mean((fold.auc(), say) for fold, say in folds)
        found["average_precision"] = _mean((fold.average_precision(), say) for fold, say in folds)
    if "interviews_saved" in names:
        found["interviews_saved"] = _mean(
            (Ranking.of(part, multipliers).interviews_saved(sensitivity), part.say)
            for part in scored.lists()
        )
    if any(name in names for name in _CALIBRATION):
        found |= calibration(scored, multipliers)
    if any(name in names for name in _COUNTED):
        found |= _counted(scored, multipliers)
    if "composite" in names:
        found["composite"] = _composite(found, COMPOSITE_WEIGHTS)
    return found


def _composite(found: dict[str, Floats], weights: tuple[float, float]) -> Floats:
    """A weighted sum of the AUC and kappa, and zero if no case is found."""
    auc, kappa, sensitivity = (found[name] for name in _PARTS)
    return np.where(sensitivity == 0, 0.0, weights[0] * auc + weights[1] * kappa)


def _mean(weighted: Iterable[tuple[Floats, float]]) -> Floats:
    values, says = (np.array(part, dtype=float) for part in zip(*weighted, strict=True))
    known = np.isfinite(values)
    return np.asarray(says @ np.where(known, values, 0) / (says @ known))


def confusion_cells(scored: Scored) -> Floats:
    """For each row: whether it is a case found, a false alarm, a case missed, or rightly passed."""
    case, flagged = scored.truth, scored.flagged
    return np.array([case & flagged, ~case & flagged, case & ~flagged, ~case & ~flagged], float)


def _counted(scored: Scored, multipliers: Floats | None) -> dict[str, Floats]:
    given = np.where(scored.truth, scored.risk, 1 - scored.risk)
    losses = [-np.log(np.maximum(given, np.finfo(float).eps)), (1 - given) ** 2]
    terms = np.vstack([confusion_cells(scored), *losses])
    tp, fp, fn, tn, log_loss, brier = scored.totals(terms, multipliers)
    cases, others = tp + fn, tn + fp
    total = cases + others
    f1, f1_others = 2 * tp / (2 * tp + fp + fn), 2 * tn / (2 * tn + fp + fn)
    return {
        "accuracy": (tp + tn) / total,
        "balanced_accuracy": (tp / cases + tn / others) / 2,
        "sensitivity": tp / cases,
        "specificity": tn / others,
        "ppv": tp / (tp + fp),
        "npv": tn / (tn + fn),
        "f1": f1,
        "f1_weighted": (f1 * cases + f1_others * others) / total,
        "kappa": 2 * (tp * tn - fp * fn) / ((tp + fp) * others + (tn + fn) * cases),
        "log_loss": log_loss / total,
        "brier": brier / total,
        "prevalence": cases / total,
    }


@dataclass(frozen=True)
class Metric:
    """A metric as a function of truth and risk, for components that choose among candidates."""

    name: str
    sensitivity: float = 0.8
    weights: tuple[float, float] = COMPOSITE_WEIGHTS

    def __post_init__(self) -> None:
        if self.name not in LABELS:
            raise SpecError(f"No metric is named {self.name!r}.", suggest(self.name, LABELS))

    def __call__(self, truth: Any, risk: Any, threshold: float = 0.5) -> float:
        return self.of(Scored.plain(truth, risk, np.asarray(risk) >= threshold))

    def of(self, scored: Scored) -> float:
        if self.name == "composite":
            parts = measure(scored, self.sensitivity, names=_PARTS)
            return float(_composite(parts, self.weights)[0])
        return float(measure(scored, self.sensitivity, names=[self.name])[self.name][0])

    def merit(self, value: float) -> float:
        """A value turned so that more is always better, and an undefined one is worst."""
        if np.isnan(value):
            return -np.inf
        return -abs(value - _IDEAL[self.name]) if self.name in _IDEAL else value
