"""Works out a file's replicate design from its weights alone."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from prescreen.cohort.cohort import Replicates
from prescreen.errors import DataError

Values = NDArray[np.float64]

# Raking moves the variance that the replicates give one row by about this share.
_RAKED = 0.1


def replicate_design(factors: Values, rows: NDArray[np.intp], scale: float | None) -> Replicates:
    """`factors` are the whole file's replicate weights over its main weight, NaN where that is 0.

    Jackknife, BRR, Fay and bootstrap weights all give one row's total a variance of its weight
    squared. That settles the multiplier, unless `scale` gives the published one.
    """
    own, factors = np.nan_to_num(factors[rows], nan=1), factors[np.isfinite(factors).all(axis=1)]
    spread, dropped = np.square(factors - 1).sum(axis=1), factors == 0
    if np.median(spread) == 0:
        raise DataError("The replicate weights equal the main weight.", "Check their names.")
    scales = np.full(factors.shape[1], scale or 1 / np.median(spread))
    if (dropped.sum(axis=1) > 1).any() or not dropped.any(axis=0).all():
        return Replicates(own, scales)
    # A jackknife drops one cluster, and raises the n - 1 others of its stratum by n / (n - 1).
    spreads = np.array([np.median(spread[members]) for members in dropped.T])
    if scale is None and np.ptp(spreads) > _RAKED:
        scales = 1 / spreads
    raised = np.array([np.median(factors[members], axis=0) for members in dropped.T]) - 1
    together = raised > np.maximum(spreads[:, None] - 1, 1e-3) / 4
    return Replicates(own, scales, connected_components(together)[1])
