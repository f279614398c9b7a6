"""LightGBM's settings, from nothing but the size of the training rows."""

from __future__ import annotations

from typing import Any

import numpy as np

import prescreen
from prescreen_auto.folds import rarer


def boosting(rows: prescreen.Rows, leaves: int | None, share: float | None) -> dict[str, Any]:
    return {
        "objective": "binary",
        "learning_rate": 0.05,
        "num_leaves": leaves or int(np.clip(rarer(rows) ** 0.5 / 4, 3, 31)),
        "min_data_in_leaf": int(np.clip(len(rows) ** 0.5 / 3, 2, 100)),
        "lambda_l2": 10.0,
        "feature_fraction": share or _share(rows),
        "bagging_fraction": 0.7,
        "bagging_freq": 1,
    }


def forest(rows: prescreen.Rows, share: float | None) -> dict[str, Any]:
    return {
        # Squared error on 0 and 1 splits as Gini does, and leaves hold shares of cases.
        "objective": "regression",
        "boosting": "rf",
        "num_leaves": 128,
        "min_data_in_leaf": int(np.clip(len(rows) ** 0.5 / 6, 2, 100)),
        "feature_fraction": share or _share(rows),
        "feature_fraction_bynode": 0.4,
        "bagging_fraction": 0.632,
        "bagging_freq": 1,
    }


def _share(rows: prescreen.Rows) -> float:
    return float(min(1, 3 * len(rows.features) ** -0.5))
