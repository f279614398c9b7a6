"""Whether a person has answered enough to be scored."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def needs_of(given: NDArray[np.bool_], aucs: Sequence[float]) -> dict[str, Any]:
    """Surveys skip questions by design, so the measure is what the study's people answered.

    A count would pass someone who skipped the few questions that matter, so each also has a weight.
    """
    weights = np.maximum(np.array(aucs) - 0.5, 0.01) ** 2
    weighed = given @ weights
    return {
        "count": max(math.ceil(np.median(given.sum(axis=1)) / 2), min(1, given.shape[1])),
        "weights": weights.tolist(),
        "weight": float(min(np.median(weighed) / 2, np.quantile(weighed, 0.01))) * (1 - 1e-9),
    }


def is_enough(given: NDArray[np.bool_], needs: Mapping[str, Any]) -> NDArray[np.bool_]:
    weighed = sum(
        (weight * own for weight, own in zip(needs["weights"], given.T, strict=True)), 0.0
    )
    return np.asarray((given.sum(axis=1) >= needs["count"]) & (weighed >= needs["weight"]))
