"""Makes the rarer class count for more."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prescreen.spec.stages import Balance


class Balanced(NamedTuple):
    """Prepared rows, their truth, and a weight for each if classes are weighted."""

    prepared: NDArray[Any]
    truth: NDArray[np.int8]
    weights: NDArray[np.float64] | None = None


def _counts_after(truth: NDArray[np.int8], balance: Balance | None) -> NDArray[np.float64]:
    """Non-cases and cases, if the rarer class were raised to the ratio."""
    counts = np.bincount(truth, minlength=2).astype(float)
    if balance is not None:
        counts[counts.argmin()] = max(counts.min(), counts.max() * balance.options.ratio)
    return counts


def share_after(truth: NDArray[np.int8], balance: Balance | None) -> float:
    """The share of cases that a model sees."""
    counts = _counts_after(truth, balance)
    return float(counts[1] / counts.sum())


def balanced(
    prepared: NDArray[Any],
    truth: NDArray[np.int8],
    balance: Balance | None,
    seed: int,
    *,
    weighted: bool = True,
) -> Balanced:
    """Unless the model takes weights (`weighted`), class weights become copies of rows."""
    before, after = np.bincount(truth, minlength=2), _counts_after(truth, balance)
    if balance is None or not before.min() or (after - before).max() < 1:
        return Balanced(prepared, truth)
    if balance.use == "class_weight" and weighted:
        return Balanced(prepared, truth, (after / before * len(truth) / after.sum())[truth])
    from imblearn.over_sampling import SMOTE, RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    options = {"sampling_strategy": balance.options.ratio, "random_state": seed}
    if balance.use == "smote" and before.min() > 1:
        # The study's own folds are checked beforehand; a component's nested ones may be smaller.
        neighbours = min(balance.options.neighbors, before.min() - 1)
        return Balanced(*SMOTE(**options, k_neighbors=neighbours).fit_resample(prepared, truth))
    sampler = (RandomUnderSampler if balance.use == "undersample" else RandomOverSampler)(**options)
    places = sampler.fit_resample(np.arange(len(truth))[:, None], truth)[0][:, 0]
    return Balanced(prepared[places], truth[places])
