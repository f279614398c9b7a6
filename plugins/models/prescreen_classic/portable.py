"""Fitted models as plain arrays or in the boosters' own formats, which outlive any upgrade.

Saved models hold these classes' names and fields, so both are part of their format.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit


def _both_classes(risks: Any) -> NDArray[Any]:
    return np.column_stack([1 - risks, risks])


@dataclass
class Linear:
    weights: NDArray[Any]
    intercept: NDArray[Any]

    def predict_proba(self, X: NDArray[Any]) -> NDArray[Any]:
        return _both_classes(expit((X @ self.weights.T + self.intercept)[:, 0]))


@dataclass
class XGBoostTrees:
    ubjson: bytes

    @cached_property
    def _booster(self) -> Any:
        import xgboost

        return xgboost.Booster(model_file=bytearray(self.ubjson))

    def predict_proba(self, X: NDArray[Any]) -> NDArray[Any]:
        return _both_classes(self._booster.inplace_predict(X))


@dataclass
class LightGBMTrees:
    text: bytes

    @cached_property
    def _booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.text.decode())

    def predict_proba(self, X: NDArray[Any]) -> NDArray[Any]:
        return _both_classes(self._booster.predict(X))
