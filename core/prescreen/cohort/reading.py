"""Reads one column's cells: labels, missing codes, recoding, type and valid range.

The work is done on a column's distinct cells, and no outcome is consulted.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen.cohort.column import NUMBER, Column, Token, shown, token
from prescreen.cohort.scales import natural, usual_scale
from prescreen.data import ColumnType, Entry
from prescreen.errors import DataError, listing

# Among numbers these mean no answer. Among words they may be real answers.
BLANKS = frozenset(["na", "n/a", "nan", "null", "none", ".", "-", "#n/a", "#null!", "<na>"])
MOST_ANSWERS = 200
_WHOLE = re.compile(r"^(\d+)\.0$")


@dataclass(frozen=True)
class Rules:
    """What the spec says of one column."""

    label: str = ""
    type: ColumnType | None = None
    missing: Sequence[object] = ()
    recode: Mapping[object, object] = field(default_factory=dict)
    order: Sequence[object] = ()
    valid: tuple[float | None, float | None] | None = None


@dataclass(frozen=True)
class _Cell:
    """A distinct cell, the rows that hold it, and every name that it goes by."""

    code: Token
    text: str
    count: int
    names: frozenset[Token]


def read_column(name: str, cells: pd.Series, entry: Entry, rules: Rules) -> Column:
    label, kind = rules.label or entry.label.strip() or name, rules.type or entry.type
    if kind == "date" or (kind is None and _holds_dates(cells)):
        return Column(name, label, "date", _days(name, cells))
    plain = not (entry.answers or rules.recode or rules.order) and kind in (None, "number")
    if plain and cells.dtype.kind in "iuf":
        column = _plain_numbers(name, label, cells, [*entry.missing, *rules.missing])
        return _within(column, rules.valid)
    places, distinct = distinct_cells(cells)
    counts = np.bincount(places[places >= 0], minlength=len(distinct))
    if len(distinct) > MOST_ANSWERS and (plain or rules.type == "text"):
        quick = _in_bulk(name, label, distinct, counts, entry, rules)
        if quick is not None:
            return _within(
                replace(quick, values=np.append(quick.values, np.nan)[places]), rules.valid
            )
    found = _cells(distinct.tolist(), counts, entry, rules, as_text=rules.type == "text")
    kind = kind or _infer([cell for cell in found if cell], entry, rules)
    if kind == "number":
        column = _numbers(name, label, found)
    else:
        column = _categories(name, label, found, entry, rules, kind)
    return _within(replace(column, values=np.append(column.values, np.nan)[places]), rules.valid)


def distinct_cells(cells: pd.Series) -> tuple[NDArray[np.intp], pd.Index]:
    try:
        places, distinct = pd.factorize(cells)
    except TypeError:
        # Lists and mappings cannot be hashed.
        places, distinct = pd.factorize(cells.map(str, na_action="ignore"))
    if isinstance(distinct, pd.CategoricalIndex):
        distinct = distinct.categories[distinct.codes]
    return places, distinct


def _holds_dates(cells: pd.Series) -> bool:
    return pd.api.types.infer_dtype(cells) in ("datetime64", "datetime", "date")


def _days(name: str, cells: pd.Series) -> NDArray[np.float64]:
    try:
        times = pd.to_datetime(cells.astype(object).replace("", None), format="ISO8601")
    except (ValueError, TypeError) as error:
        raise DataError(
            f"The column {name!r} does not hold dates ({str(error).partition('. ')[0]}).",
            "Write them as 2021-06-01.",
        ) from None
    since = times.dt.tz_localize(None) - pd.Timestamp(0)
    return np.asarray(since / pd.Timedelta(days=1), dtype=float)


def _plain_numbers(name: str, label: str, cells: pd.Series, missing: list[object]) -> Column:
    values = cells.to_numpy(dtype=float, na_value=np.nan, copy=True)
    codes = [code for code in map(token, missing) if isinstance(code, float)]
    values[np.isin(values, codes) | np.isinf(values)] = np.nan
    return Column(name, label, "number", values)


def _in_bulk(
    name: str, label: str, distinct: pd.Index, counts: NDArray[np.intp], entry: Entry, rules: Rules
) -> Column | None:
    """Measures, ids and prose have too many distinct cells to be read one by one."""
    missing = [*entry.missing, *rules.missing]
    whole = distinct.dtype.kind == "f" and not (distinct % 1).any()
    texts = (distinct.astype("int64") if whole else distinct).astype(str).str.strip()
    numeric = np.asarray(texts.str.fullmatch(NUMBER.pattern, case=False))
    if rules.type != "text" and counts[numeric].sum() > counts.sum() / 2:
        words = _cells(distinct[~numeric].tolist(), counts[~numeric], entry, rules, as_text=False)
        column, values = _numbers(name, label, words), np.empty(len(distinct))
        values[~numeric] = column.values
        numbers = pd.Series(texts[numeric].astype("float64[pyarrow]"))
        values[numeric] = _plain_numbers(name, label, numbers, missing).values
        return replace(column, values=values)
    if (rules.type or entry.type) == "number" or rules.recode:
        return None
    folded = texts.str.lower().str.replace(r"\s+", " ", regex=True)
    folded = folded.str.replace(_WHOLE.pattern, r"\1", regex=True)
    blank = folded.isin(["", *(shown(code).lower() for code in missing)])
    places, levels = pd.factorize(folded.where(~blank))
    if len(levels) <= MOST_ANSWERS and rules.type != "text":
        return None
    spelled = tuple(texts[~blank & ~folded.duplicated()].tolist())
    values, codes = np.where(places < 0, np.nan, places), tuple(levels.tolist())
    return Column(name, label, "text", values, spelled, codes)


def _cells(
    distinct: list[object], counts: NDArray[np.intp], entry: Entry, rules: Rules, *, as_text: bool
) -> list[_Cell | None]:
    labels = {token(code): " ".join(text.split()) for code, text in entry.answers.items()}
    missing = {"", *map(token, [*entry.missing, *rules.missing])}
    recode = {token(old): new for old, new in rules.recode.items()}
    targets = {token(new) for new in recode.values()}
    found: list[_Cell | None] = []
    for value, count in zip(distinct, counts.tolist(), strict=True):
        # As text, 007 and 7 are two people, and a long id loses no digits.
        code = _WHOLE.sub(r"\1", shown(value).casefold()) if as_text else token(value)
        text = labels.get(code) or shown(value)
        names = {code, token(text)} if code in labels or as_text else {code}
        rule = next((n for n in (code, token(text)) if n in recode), "*") if recode else None
        if names & missing:
            found.append(None)
        elif rule not in recode or (rule == "*" and names & targets):
            found.append(_Cell(code, text, count, frozenset(names)))
        elif (new := recode[rule]) is None:
            found.append(None)
        else:
            found.append(_Cell(token(new), shown(new), count, frozenset({token(new)})))
    return found


def _infer(cells: list[_Cell], entry: Entry, rules: Rules) -> ColumnType:
    if rules.order:
        return "ordinal"
    numbers = [cell for cell in cells if isinstance(cell.code, float)]
    words = [c for c in cells if isinstance(c.code, str) and c.code not in BLANKS]
    unlabelled = sum(len(cell.names) == 1 for cell in numbers)
    if unlabelled < len(numbers) and unlabelled <= max(2, len(numbers) - unlabelled):
        return "category"
    if numbers and (not words or _are_strays(words, numbers)):
        return "number"
    counts: dict[Token, int] = {}
    for cell in cells:
        counts[cell.code] = counts.get(cell.code, 0) + cell.count
    share = len(counts) / max(1, sum(counts.values()))
    mostly_unique = (len(counts) > 20 and share > 0.5) or (len(counts) > 7 and share == 1)
    free = not entry.answers and (mostly_unique or len(counts) > MOST_ANSWERS)
    return "text" if free else "category"


def _are_strays(words: list[_Cell], numbers: list[_Cell]) -> bool:
    """Words are strays if they are rare, or if the numbers are too varied to be a few answers."""
    share = sum(c.count for c in words) / sum(c.count for c in [*words, *numbers])
    if len(numbers) > 12:
        return share < 0.5
    # "5+" and "20 and more" end a short scale.
    ends_a_scale = any(cell.count > 2 and re.search(r"\d", cell.text) for cell in words)
    return not ends_a_scale and (share <= 0.1 or sum(cell.count for cell in words) == 1)


def _numbers(name: str, label: str, found: list[_Cell | None]) -> Column:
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


def _categories(
    name: str, label: str, found: list[_Cell | None], entry: Entry, rules: Rules, kind: ColumnType
) -> Column:
    groups: dict[Token, list[_Cell]] = {}
    for cell in filter(None, found):
        groups.setdefault(cell.code if kind == "text" else token(cell.text), []).append(cell)
    names = {key: frozenset().union(*(c.names for c in cells)) for key, cells in groups.items()}
    order: Sequence[object] = rules.order or list(entry.answers)
    if not (order or rules.type or entry.type) and (order := usual_scale(groups)):
        kind = "ordinal"
    declared = {token(answer): place for place, answer in enumerate(order)}
    places = {
        key: min((declared[n] for n in names[key] if n in declared), default=len(declared))
        for key in groups
    }
    if rules.order:
        unplaced = [key for key in groups if places[key] == len(declared)]
        if stray := [groups[key][0].text for key in unplaced if key not in BLANKS]:
            raise DataError(
                f"The order of {name!r} leaves out {listing(stray)}.",
                "Add them, or list them under columns.missing.",
                key=("columns", "order"),
            )
        groups = {key: cells for key, cells in groups.items() if key not in unplaced}
    ordered = sorted(groups, key=lambda key: (places[key], natural(key)))
    usual = [max(groups[key], key=lambda cell: cell.count) for key in ordered]
    level_of = {c.code: float(place) for place, key in enumerate(ordered) for c in groups[key]}
    # A labelled answer that nobody gave is still a valid thing to ask for.
    lookup = {token(n): np.nan for pair in entry.answers.items() for n in pair}
    lookup |= {n: float(place) for place, key in enumerate(ordered) for n in names[key]} | level_of
    values = np.array([level_of.get(cell.code, np.nan) if cell else np.nan for cell in found])
    levels, codes = tuple(cell.text for cell in usual), tuple(cell.code for cell in usual)
    return Column(name, label, kind, values, levels, codes, lookup)


def _within(column: Column, valid: tuple[float | None, float | None] | None) -> Column:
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
