"""Columns of numbers, with their stray words and impossible values."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from prescreen.cohort.cells import (
    BLANKS,
    Cell,
)
from prescreen.cohort.column import Column, shown, token
from prescreen.errors import listing


def plain_numbers(name: str, label: str, cells: pd.Series, missing: list[object]) -> Column:
    values = cells.to_numpy(dtype=float, na_value=np.nan, copy=True)
    codes = [code for code in map(token, missing) if isinstance(code, float)]
    values[np.isin(values, codes) | np.isinf(values)] = np.nan
    return Column(name, label, "number", values)


def as_numbers(name: str, label: str, found: list[Cell | None]) -> Column:
    values = np.array([c.code if c and isinstance(c.code, float) else np.nan for c in found])
    values[np.isinf(values)] = np.nan
    strays = [c for c in found if c and isinstance(c.code, str) and c.code not in BLANKS]
    lookup = {n: c.code for c in found if c and isinstance(c.code, float) for n in c.names}
    words = tuple(dict.fromkeys(cell.text for cell in strays))
    # Typed text may say who wrote it, so only short words are quoted.
    quoted = listing((word if len(word) <= 20 else "…" for word in words), 3)
    note = (
        f"{name!r} holds numbers, but {_count(sum(c.count for c in strays), 'cell')} with words "
        f"({quoted}), counted as missing."
    )
    notes = (note,) if strays else ()
    return Column(name, label, "number", values, lookup=lookup, strays=words, notes=notes)


def within(column: Column, valid: tuple[float | None, float | None] | None) -> Column:
    if valid is None:
        return column
    low, high = -np.inf if valid[0] is None else valid[0], np.inf if valid[1] is None else valid[1]
    numbers = column.numbers()
    outside = (numbers < low) | (numbers > high)
    if not outside.any():
        return column
    note = (
        f"{column.name!r} has {_count(int(outside.sum()), 'value')} outside "
        f"{shown(low)} to {shown(high)}, counted as missing."
    )
    values = np.where(outside, np.nan, column.values)
    return replace(column, values=values, notes=(*column.notes, note))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
