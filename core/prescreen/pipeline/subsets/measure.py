"""One metric of many candidates' log-odds at once."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from prescreen.metrics.measure import Metric
from prescreen.pipeline.subsets.criterion import Mask, Values

# Log-odds closer than this tie: updates leave rounding error between people who answered alike.
_GRAIN = 2.0**-26
_WORST_LOSS = -np.log(np.finfo(float).eps)


def measure_many(metric: Metric, truth: Mask, log_odds: Values) -> Values:
    """The metric of each row of `log_odds`."""
    if metric.name == "auc":
        return _auc(truth, log_odds)
    if metric.name == "accuracy":
        return np.asarray(((log_odds >= 0) == truth).mean(axis=1))
    if metric.name == "log_loss":
        against = (log_odds * np.where(truth, -1, 1)).clip(max=_WORST_LOSS)
        return np.asarray(np.log1p(np.exp(against)).mean(axis=1))
    return np.array([metric(truth, risk) for risk in expit(log_odds)])


def _auc(truth: Mask, log_odds: Values) -> Values:
    cases, others = int(truth.sum()), int((~truth).sum())
    if not cases or not others:
        return np.full(len(log_odds), np.nan)
    # With the truth in the lowest bit, a plain sort serves, and is far quicker than ranking.
    keys = np.rint(log_odds.clip(-1e9, 1e9) / _GRAIN).astype(np.int64)
    keys <<= 1
    keys |= truth
    keys.sort(axis=1)
    places = np.arange(len(truth))
    ranks = ((keys & 1) @ places).astype(float)
    # That put each case above the non-cases that tie with it. Average with the other order.
    tied = ((keys[:, 1:] ^ keys[:, :-1]) == 1).any(axis=1)
    ranks[tied] = (ranks[tied] + (~np.sort(keys[tied] ^ 1, axis=1) & 1) @ places) / 2
    return np.asarray((ranks - cases * (cases - 1) / 2) / (cases * others))
