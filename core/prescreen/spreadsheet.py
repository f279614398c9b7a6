"""CSV files in which the user's text stays text."""

from __future__ import annotations

import re
from pathlib import Path

import pandas as pd

# Text that already starts with the quote gets one more, so that reading undoes exactly one.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBERS = {"repeat": int, "fold": int, "value": float, "low": float, "high": float}


def inert(cell: object) -> object:
    """A cell that no spreadsheet takes for a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def to_csv(frame: pd.DataFrame) -> bytes:
    safe = frame.set_axis(range(frame.shape[1]), axis=1)
    for place, kind in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            safe[place] = safe[place].astype(object).map(inert)
    header = [inert(str(name)) for name in frame.columns]
    return str(safe.to_csv(index=False, header=header, lineterminator="\n")).encode()


def read_csv(path: Path) -> pd.DataFrame:
    """Read `metrics.csv` or `folds.csv`, in which a model may be named `NA` or `1`."""
    frame = pd.read_csv(path, dtype=str, keep_default_na=False)
    for name in frame.columns:
        if name in _NUMBERS:
            frame[name] = frame[name].replace("", "nan").astype(_NUMBERS[name])
        else:
            frame[name] = frame[name].str.replace(f"^'({_FORMULA.pattern})", r"\1", regex=True)
    return frame
