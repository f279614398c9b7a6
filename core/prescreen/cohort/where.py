"""The rows that a `where` condition keeps."""

from __future__ import annotations

from datetime import date

import numpy as np
from numpy.typing import NDArray

from prescreen.cohort.column import Column
from prescreen.cohort.identity import named_like_id
from prescreen.cohort.sheet import Sheet
from prescreen.errors import DataError
from prescreen.plugin.questions import shown
from prescreen.spec.columns import Condition


def kept_by(sheet: Sheet, name: str, condition: Condition) -> NDArray[np.bool_]:
    """A row with no answer meets only a `not`."""
    names_answers = condition.among is not None or condition.without is not None
    return meets(sheet[name], sheet.as_written(name) if names_answers else sheet[name], condition)


def meets(column: Column, written: Column, condition: Condition) -> NDArray[np.bool_]:
    """Bounds are read on `column`, and answers on `written`, in which refusals are answers too."""
    keep = np.ones(len(column.values), dtype=bool)
    if condition.among is not None:
        keep &= written.among(condition.among)
    if condition.without is not None:
        keep &= ~written.among(condition.without)
    if condition.min is not None:
        keep &= beyond(column, condition.min) >= 0
    if condition.max is not None:
        keep &= beyond(column, condition.max) <= 0
    return keep


def beyond(column: Column, bound: float | date) -> NDArray[np.float64]:
    """How far each row lies past a number or a day."""
    if isinstance(bound, date) != (column.type == "date"):
        raise DataError(
            f"{shown(bound)} cannot be compared with {column.name!r}, a {column.type} column.",
            "Compare dates with a date such as 2021-06-01, and numbers with a number.",
        )
    if isinstance(bound, date):
        return np.floor(column.values) - (bound - date(1970, 1, 1)).days
    return column.numbers() - bound


def is_private(column: Column) -> bool:
    """Whether a condition on it may name people."""
    return column.type == "text" or named_like_id(column.name)


def _quoted(value: object) -> str:
    return repr(shown(value)) if isinstance(value, str) else shown(value)


def requirement(column: Column, condition: Condition) -> str:
    name = column.name
    if is_private(column):
        return f"{name} must meet the spec's condition"
    words = {"min": "at least", "max": "at most", "among": "one of", "without": "other than"}
    parts = [
        f"{words[key]} {', '.join(map(_quoted, value if isinstance(value, list) else [value]))}"
        for key, value in condition
        if value is not None
    ]
    return f"{name} must be {' and '.join(parts)}"
