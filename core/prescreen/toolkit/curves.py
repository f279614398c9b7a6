"""The curves that the report draws, on grids so that their size does not grow with the cohort."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from prescreen.metrics.ranking import Ranking
from prescreen.metrics.scored import Floats, Scored

GRID = np.linspace(0, 1, 201)

Parts = Callable[[Scored], list[Scored]]


def _average(scored: Scored, parts: Parts, curve: Callable[[Ranking], Floats]) -> Floats:
    """A curve averaged over the repeats, and over each one's folds or lists."""
    found = [part for repeat in scored.parts(scored.repeat) for part in parts(repeat)]
    found = [part for part in found if part.truth.any() and not part.truth.all()]
    if not found:
        return GRID * np.nan
    curves = [curve(Ranking.of(part)) for part in found]
    return np.asarray(np.average(curves, axis=0, weights=[part.fold_weight for part in found]))


def _roc(r: Ranking) -> Floats:
    false = np.append(np.hstack([r.false - r.tied, r.false]) / r.non_cases, 1)
    found = np.append(np.hstack([r.found - r.cases, r.found]) / r.total, 1)
    return np.asarray(np.interp(GRID, false, found, left=0))


def roc(scored: Scored) -> Floats:
    """Sensitivity along `GRID` of 1 - specificity, averaged over folds as the AUC is."""
    return _average(scored, Scored.folds, _roc)


def _by_sensitivity(scored: Scored, parts: Parts, values: Callable[[Ranking], Floats]) -> Floats:
    def curve(r: Ranking) -> Floats:
        return np.asarray(values(r)[np.searchsorted((r.found / r.total)[:, 0], GRID - 1e-9), 0])

    return _average(scored, parts, curve)


def precision(scored: Scored) -> Floats:
    """PPV along `GRID` of sensitivity, averaged over folds."""
    return _by_sensitivity(scored, Scored.folds, Ranking.precision)


def saved(scored: Scored) -> Floats:
    """Interviews saved along `GRID` of sensitivity."""
    return _by_sensitivity(scored, Scored.lists, lambda r: r.saved(r.found, r.false))


def plan(scored: Scored) -> list[Floats]:
    """Along `GRID`: the shares of people interviewed, found and missed, and interviews saved."""

    def share(count: Callable[[Ranking], Floats]) -> Floats:
        return _by_sensitivity(scored, Scored.lists, lambda r: count(r) / (r.total + r.non_cases))

    called, found = share(lambda r: r.found + r.false), share(lambda r: r.found)
    return [called, found, share(lambda r: r.total - r.found), saved(scored)]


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
