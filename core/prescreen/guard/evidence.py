"""Whether one column determines another, beyond what chance could do."""

from __future__ import annotations

from math import lgamma, log

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Levels = NDArray[np.intp]

# The share of a blind guess's errors that typing mistakes may leave in a true copy.
SLIPS = 0.03
# Minus the log of the chance of a coincidence: about one in ten million.
CONVINCING = 16.0


def levels_of(values: Values) -> Levels:
    """Values numbered from 0 in rising order, with no answer last."""
    return np.unique(values, return_inverse=True)[1]


def thinned(rows: Levels, most: int = 10_000) -> Levels:
    """Evenly spaced rows: more than these add time and no certainty."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(np.intp)]


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def _convincing(rows: int, blind: int, errors: int, choices: float) -> bool:
    if blind < 5 or errors > SLIPS * blind:
        return False
    chance = _log_choose(rows, min(blind, rows // 2)) - _log_choose(rows, errors)
    return chance - choices >= CONVINCING


def determines(known: Levels, other: Levels) -> bool:
    """Whether rows that agree on `known` agree on `other`."""
    size = np.bincount(known)
    # A value seen once agrees with itself, which shows nothing.
    repeated = size[known] > 1
    known, other = known[repeated], other[repeated]
    if not len(known) or len(size) * (other.max() + 1) > 1_000_000:
        return False
    width = other.max() + 1
    table = np.bincount(known * width + other, minlength=len(size) * width).reshape(-1, width)
    blind, errors = len(known) - table.sum(axis=0).max(), len(known) - table.max(axis=1).sum()
    return _convincing(len(known), int(blind), int(errors), (size > 1).sum() * log(2))


def separates(levels: Levels, truth: NDArray[np.bool_]) -> bool:
    """Whether one cut of a number parts the cases from the others."""
    cases, others = np.bincount(levels, truth), np.bincount(levels, ~truth)
    wrong = cases.cumsum() + others.sum() - others.cumsum()
    errors = int(min(wrong.min(), len(truth) - wrong.max()))
    return _convincing(len(truth), int(min(cases.sum(), others.sum())), errors, log(2))


def linear_weights(parts: Values, whole: Values) -> Values | None:
    """The weights of the parts, if the whole is their weighted sum but for slips and refusals."""
    complete = np.isfinite(parts).all(axis=1) & np.isfinite(whole)
    if complete.sum() < 2 * parts.shape[1] + 12:
        return None
    parts, whole = np.column_stack([parts[complete], np.ones(complete.sum())]), whole[complete]
    # The first fit is to clipped values, and each later one to the rows that the last fitted best.
    aim, kept = np.clip(whole, *np.quantile(whole, [0.02, 0.88])), np.ones(len(whole), dtype=bool)
    for tolerance in (0.6, 0.6, 0.3, 0.1, 0.005):
        weights = np.linalg.lstsq(parts[kept].T @ parts[kept], parts[kept].T @ aim[kept])[0]
        misses, aim = np.abs(whole - parts @ weights), whole
        kept = misses <= np.quantile(misses, 0.85)
        varied = (aim[kept] != np.median(aim[kept])).sum() >= 10
        if not varied or np.mean(misses[kept] ** 2) > tolerance * aim[kept].var():
            return None
    return np.asarray(weights[:-1])
