"""How well each question predicts the outcome alone. For the reader; no model depends on it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from prescreen.cohort.cohort import Cohort
from prescreen.guard.evidence import Levels, levels_of

_ROWS = 20_000


def strengths(cohort: Cohort) -> dict[str, float]:
    """Each predictor's AUC, strongest first. Answers are ranked on the other half of the rows."""
    sample = cohort.sample
    rows = np.argsort(sample.truth, kind="stable")[:: 1 + len(sample) // _ROWS]
    truth, found = sample.truth[rows] == 1, {}
    for place, name in enumerate(cohort.predictors):
        values = sample.codes[rows, place]
        if cohort.questions[place].is_number and np.isfinite(values).any():
            edges = np.nanquantile(values, np.linspace(0.1, 0.9, 9))
            values = np.where(np.isnan(values), np.nan, np.searchsorted(edges, values))
        found[name] = _crossed_auc(levels_of(values), truth)
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))


def _crossed_auc(levels: Levels, truth: NDArray[np.bool_]) -> float:
    size = levels.max() + 1
    halves = [
        np.array([np.bincount(levels[h::2], side[h::2], size) for side in (truth, ~truth)])
        for h in (0, 1)
    ]
    wins = pairs = 0.0
    for learned, judged in (halves, halves[::-1]):
        rates = levels_of((learned[0] + truth.mean()) / (learned.sum(axis=0) + 1))
        cases, others = (np.bincount(rates, counts) for counts in judged)
        wins += cases @ (others.cumsum() - others / 2)
        pairs += cases.sum() * others.sum()
    return wins / pairs if pairs else 0.5
