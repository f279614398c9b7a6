"""Proposes refusal codes and limits for impossible values."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from prescreen.cohort.column import Column
from prescreen.cohort.refusals import refusal_codes
from prescreen.cohort.sheet import Sheet
from prescreen.errors import listing
from prescreen.init.lines import Line, section
from prescreen.questions import fold_text

_REFUSED = (
    r"refus(ed|al)( to answer)?|declined?( to (answer|state))?|no (answer|response)|missing( data)?"
    r"|(i )?(would |'d )?(prefer|rather) not( to)? (say|answer)|not (ascertained|answered|stated)"
    r"|ignorado|keine angabe"
)
_UNKNOWN = r"(don'?t|do not) know|dk|unknown|not sure|não sabe|no sabe|weiß nicht"
_REFUSAL = re.compile(_REFUSED)
_NO_ANSWER = re.compile(rf"({_REFUSED}|{_UNKNOWN})( ?(/|or) ?({_REFUSED}|{_UNKNOWN}))*")

_LIMITS = {r"age|idade|edad|alter": (0, 120), r"bmi": (10, 100)}
_FAR = 10
_FEWEST_VALUES = 20


def missing_lines(sheet: Sheet) -> list[Line]:
    columns = _questions(sheet)
    labels = dict.fromkeys(label for column in columns for label in _refusal_labels(column))
    lines = [Line("*", list(labels), "By their labels.")] if labels else []
    for column in columns:
        if column.type == "number" and (codes := refusal_codes(column.values)):
            rest = column.values[np.isfinite(column.values) & ~np.isin(column.values, codes)]
            span = f"The other answers run from {rest.min():g} to {rest.max():g}."
            lines.append(Line(column.name, codes, span))
    return section("missing", lines, "These look like refusals, not answers.")


def valid_lines(sheet: Sheet) -> list[Line]:
    numbers = [column for column in _questions(sheet) if column.type == "number"]
    lines = [line for column in numbers if (line := _impossible(column))]
    return section("valid", lines, "A value outside these limits counts as missing.")


def _questions(sheet: Sheet) -> list[Column]:
    aside = {*sheet.roles.values(), *sheet.lists["replicate_weights"], *sheet.default_excluded}
    return [sheet[name] for name in sheet.names if name not in aside]


def _refusal_labels(column: Column) -> list[str]:
    if column.type == "text":
        return []
    # Where it is an answer like any other, without a code, "Don't know" often tells something.
    return [
        level
        for level, code in zip(column.levels, column.codes, strict=True)
        if (_NO_ANSWER if isinstance(code, float) else _REFUSAL).fullmatch(fold_text(level))
    ]


def _impossible(column: Column) -> Line | None:
    values = column.values[np.isfinite(column.values)]
    known = _known_limits(column.name, values)
    limits = known or _wide_limits(values)
    if limits is None:
        return None
    outside = np.unique(values[(values < limits[0]) | (values > limits[1])])
    found = listing((float(v) if v % 1 else int(v) for v in outside), 4)
    why = f"It holds {found}" + ("." if known else ", far from the rest but perhaps real.")
    return Line(column.name, limits, why, on=bool(known)) if len(outside) else None


def _known_limits(name: str, values: NDArray[np.float64]) -> tuple[float, float] | None:
    words = re.findall(r"[a-z]+", name.lower())
    for pattern, (low, high) in _LIMITS.items():
        named = any(re.fullmatch(pattern, word) for word in words)
        # An age in months would lose most of its values.
        if named and ((values >= low) & (values <= high)).sum() >= 0.95 * len(values):
            return low, high
    return None


def _wide_limits(values: NDArray[np.float64]) -> tuple[float, float] | None:
    if len(values) < 100 or len(np.unique(values)) < 10:
        return None
    low, high = np.quantile(values, [0.01, 0.99], method="nearest")
    reach = _FAR * (high - low)
    limits = (0 if low >= 0 else low - reach), high + reach
    return (float(f"{limits[0]:.2g}"), float(f"{limits[1]:.2g}")) if reach else None
