"""The curves that the report draws, on grids so that their size does not grow with the cohort."""

from __future__ import annotations

import numpy as np

from prescreen.metrics.ranking import Ranking
from prescreen.metrics.scored import Floats, Scored

GRID = np.linspace(0, 1, 201)


def _fold_rankings(scored: Scored) -> list[Ranking]:
    folds = [fold for repeat in scored.parts(scored.repeat) for fold in repeat.parts(repeat.fold)]
    return [Ranking.of(fold) for fold in folds if fold.truth.any() and not fold.truth.all()]


def _average(curves: list[Floats]) -> Floats:
    return np.mean(curves, axis=0) if curves else GRID * np.nan


def roc(scored: Scored) -> Floats:
    """Sensitivity along `GRID` of 1 - specificity, averaged over folds as the AUC is."""
    curves = []
    for r in _fold_rankings(scored):
        false = np.append(np.hstack([r.false - r.tied, r.false]) / r.non_cases, 1)
        found = np.append(np.hstack([r.found - r.cases, r.found]) / r.total, 1)
        curves.append(np.interp(GRID, false, found, left=0))
    return _average(curves)


def _along_sensitivity(ranking: Ranking, values: Floats) -> Floats:
    found = (ranking.found / ranking.total)[:, 0]
    return np.asarray(values[np.searchsorted(found, GRID - 1e-9), 0])


def precision(scored: Scored) -> Floats:
    """PPV along `GRID` of sensitivity, averaged over folds."""
    return _average([_along_sensitivity(r, r.precision()) for r in _fold_rankings(scored)])


def saved(scored: Scored) -> Floats:
    """Interviews saved along `GRID` of sensitivity."""
    rankings = [Ranking.of(repeat) for repeat in scored.parts(scored.repeat)]
    return _average([_along_sensitivity(r, r.saved(r.found, r.false)) for r in rankings])


def plan(scored: Scored) -> list[Floats]:
    """Along `GRID`: the shares of people interviewed, found and missed, and interviews saved."""
    rankings, cases = (
        [Ranking.of(part) for part in scored.parts(scored.repeat)],
        scored.truth.mean(),
    )
    called, found = (
        _average([_along_sensitivity(r, count(r) / (r.total + r.non_cases)) for r in rankings])
        for count in (lambda r: r.found + r.false, lambda r: r.found)
    )
    return [called, found, cases - found, saved(scored)]


def reliability(scored: Scored) -> tuple[Floats, Floats]:
    """Mean risk and share of cases in up to ten groups of equal size."""
    groups = int(np.clip(np.bincount(scored.truth[scored.repeat == 0]).min() // 15, 3, 10))
    bins = np.searchsorted(np.quantile(scored.risk, np.arange(1, groups) / groups), scored.risk)
    size = np.bincount(bins)
    risk, truth = (np.bincount(bins, values)[size > 0] for values in (scored.risk, scored.truth))
    return risk / size[size > 0], truth / size[size > 0]


def net_benefit(scored: Scored, thresholds: Floats) -> Floats:
    """Cases found less false alarms at the threshold's odds, for each person."""
    found, false = (
        len(risks) - np.searchsorted(np.sort(risks), thresholds)
        for risks in (scored.risk[scored.truth], scored.risk[~scored.truth])
    )
    return np.asarray((found - false * thresholds / (1 - thresholds)) / len(scored))
