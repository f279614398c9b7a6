"""Predictions beside the truth, and the weights under which they are counted."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Scored:
    """One prediction for each row. `unit` is the row's place in a matrix of multipliers."""

    truth: NDArray[np.bool_]
    risk: Floats
    flagged: NDArray[np.bool_]
    fold: NDArray[np.intp]
    repeat: NDArray[np.intp]
    unit: NDArray[np.intp]
    weight: Floats

    @classmethod
    def plain(cls, truth: Any, risk: Any, flagged: Any) -> Scored:
        zeros = np.zeros(len(risk), dtype=np.intp)
        arrays = np.asarray(truth) == 1, np.asarray(risk, dtype=float), np.asarray(flagged)
        return cls(*arrays, zeros, zeros, zeros, np.ones(len(risk)))

    def __len__(self) -> int:
        return len(self.risk)

    def __getitem__(self, rows: Any) -> Scored:
        return Scored(*(getattr(self, field.name)[rows] for field in fields(self)))

    def parts(self, numbers: NDArray[np.intp]) -> list[Scored]:
        distinct = np.unique(numbers)
        return [self] if len(distinct) == 1 else [self[numbers == n] for n in distinct]

    def by_bin(self, bins: NDArray[np.intp], count: int, multipliers: Floats | None) -> Floats:
        """The weight in each bin (row) under each set of multipliers (column)."""
        if multipliers is None:
            return np.bincount(bins, self.weight, count)[:, None]
        entries = self.weight.astype(multipliers.dtype), (bins, self.unit)
        return np.asarray(sparse.csr_array(entries, (count, len(multipliers))) @ multipliers)

    def totals(self, values: Floats, multipliers: Floats | None) -> Floats:
        """The weighted sum of each row of `values` under each set of multipliers."""
        if multipliers is None:
            return np.asarray(values @ self.weight)[:, None]
        by_unit = [np.bincount(self.unit, v * self.weight, len(multipliers)) for v in values]
        return np.asarray(np.array(by_unit, dtype=multipliers.dtype) @ multipliers, dtype=float)
