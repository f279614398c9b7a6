"""Weighs and calibrates the members in one step."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

from prescreen_auto.folds import Floats

# Priors, as precisions: few cases cannot tell members apart, nor move the slope far from 1.
EVEN = 25.0
STEADY = 4.0
# Above nought, so that rows with no signal still get a ranking, and never a reversed one.
LEAST = 1e-3


def blend(scores: Floats, truth: NDArray[np.int8]) -> tuple[float, Floats]:
    """An intercept and a positive weight for each column of validated log-odds."""
    centres, count = scores.mean(axis=0), scores.shape[1]
    scores = scores - centres
    cases = truth.sum()
    # Platt's targets keep the fit finite when the classes separate.
    targets = np.where(truth, (cases + 1) / (cases + 2), 1 / (len(truth) - cases + 2))

    def objective(point: Floats) -> tuple[float, Floats]:
        weights = point[1:]
        odds, uneven, steep = (
            point[0] + scores @ weights,
            weights - weights.mean(),
            weights.sum() - 1,
        )
        loss = np.sum(np.logaddexp(0, odds) - targets * odds)
        errors = expit(odds) - targets
        slopes = errors @ scores + EVEN * uneven + STEADY * steep
        return loss + (EVEN * uneven @ uneven + STEADY * steep**2) / 2, np.r_[errors.sum(), slopes]

    start = np.r_[logit(targets.mean()), np.full(count, 1 / count)]
    bounds = [(None, None), *[(LEAST, None)] * count]
    found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(found[0] - centres @ found[1:]), found[1:]
