"""Spots numbers that stand for no answer."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from prescreen.cohort.column import shown

_HIGH_CODE = re.compile(r"7{1,8}|8{1,8}|9{0,7}[789]")
_LOW_CODE = re.compile(r"-([1-9]|77+|88+|9+[789])")
_FEWEST_VALUES = 20


def refusal_codes(numbers: NDArray[np.float64]) -> list[float]:
    """Codes such as 9, 77 or -9 that lie apart from the other values."""
    values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    if counts.sum() < _FEWEST_VALUES:
        return []
    start = next((i for i, v in enumerate(values) if not _LOW_CODE.fullmatch(shown(v))), 0)
    # -2 to 2 is a scale.
    if start and (values[start] < 0 or values[0] == -values[-1]):
        start = 0
    end = len(values)
    for at in range(len(values) - 1, start, -1):
        if not _HIGH_CODE.fullmatch(shown(values[at])):
            break
        if _lies_apart(values[at], counts[at], values[start:at], counts[start:at]):
            end = at
    # 8 is a code only beside 7 or 9.
    end += values[end:].tolist() == [8]
    return [*values[:start].tolist(), *values[end:].tolist()]


def _lies_apart(
    code: float, count: int, below: NDArray[np.float64], counts: NDArray[np.intp]
) -> bool:
    if code < 10:
        # A count thins out towards its top, and skips values there; a scale does not.
        is_scale = below[0] in (0, 1) and (np.diff(below) == 1).all()
        return bool(is_scale and code - below[-1] >= (2 if below[0] else 3) and counts[-1] >= 3)
    piles_up = count >= 5 and count > counts[-5:].sum() and code - below[-1] > 1
    return bool(below[-1] < 0.6 * code or piles_up)
