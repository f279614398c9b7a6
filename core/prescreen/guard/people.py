"""Finds people who would sit on both sides of a split."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen.cohort.cohort import Cohort
from prescreen.cohort.column import Column
from prescreen.cohort.design import people_of
from prescreen.cohort.roles import EXCLUDED, FREE_TEXT, PREDICTOR, named_like_id
from prescreen.cohort.sheet import Sheet
from prescreen.cohort.source import Source
from prescreen.guard.evidence import thinned

_NOT_A_PERSON = re.compile(
    r"site|clinic|school|cent(er|re)|hospital|region|state|county|countr|city|district|zip|post"
    r"|house|hh|famil|interviewer|provider|doctor|therapist|class|team|group|arm|wave|visit|event"
    r"|psu|upa_|strat|cluster|job|occup|course|survey|item|question",
    re.IGNORECASE,
)
_PAIRS = 500


def undeclared_ids(sheet: Sheet, roles: dict[str, str], rows: NDArray[np.intp]) -> Iterator[Column]:
    """Columns that look like a person's id and repeat, unless a declared id already does."""
    if len(np.unique(people_of(sheet)[rows])) < len(rows):
        return
    facts = [sheet[name] for name, role in roles.items() if role == PREDICTOR]
    for name, role in roles.items():
        # Excluding an id does not keep its people whole. A dataset's own exclusions are vetted.
        open_to_doubt = (
            role in (PREDICTOR, FREE_TEXT, EXCLUDED) and name not in sheet.default_excluded
        )
        if open_to_doubt and not _NOT_A_PERSON.search(name) and _is_id(sheet, name, facts, rows):
            yield sheet[name]


def _is_id(sheet: Sheet, name: str, facts: Sequence[Column], rows: NDArray[np.intp]) -> bool:
    column, everyone = sheet[name], len(rows)
    rows = rows[np.isfinite(column.values[rows])]
    values = column.values[rows]
    distinct = len(pd.unique(values))
    if column.type == "date" or distinct < 8 or distinct == len(rows) or (values % 1).any():
        return False
    if named_like_id(name):
        return True
    # A codebook says what a column is, and everyone has an id.
    labelled = column.label != name and not named_like_id(column.label)
    if labelled or sheet.entry(name).answers or len(rows) < 0.9 * everyone:
        return False
    if distinct < 20 or not 1.2 <= len(rows) / distinct <= 100:
        return False
    return _numbered(column) or _in_blocks(values, distinct) or _fixes_facts(column, facts, rows)


def _numbered(column: Column) -> bool:
    """P001, P002, ...: one prefix and a number."""
    return len({re.sub(r"\d+$", "#", level) for level in column.levels}) == 1 and not any(
        isinstance(code, float) for code in column.codes
    )


def _in_blocks(values: NDArray[np.float64], distinct: int) -> bool:
    """1, 1, 1, 2, 2, 2, ...: in even runs, or in more of them than a file sorted by age has."""
    starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    sizes = np.diff(starts, append=len(values))
    counted = distinct > 120 and np.ptp(values) < 3 * distinct
    return len(starts) == distinct and bool(counted or sizes.min() == sizes.max())


def _fixes_facts(column: Column, facts: Sequence[Column], rows: NDArray[np.intp]) -> bool:
    """Whether rows that share a value also share facts such as sex and age."""
    rows = rows[np.argsort(column.values[rows], kind="stable")]
    same = np.diff(column.values[rows]) == 0
    within, between = (thinned(np.flatnonzero(mask), _PAIRS) for mask in (same, ~same))
    chance = 1.0
    for fact in facts:
        steps = _steps(fact, rows, within)
        if len(steps) >= max(15, 0.7 * len(within)) and (steps == 0).mean() >= 0.98:
            across = _steps(fact, rows, between)
            # What is worked out from a measure moves one way along it; facts wander along an id.
            if min((across > 0).sum(), (across < 0).sum()) >= 0.1 * len(between):
                chance *= (across == 0).mean()
    return chance < 0.35


def _steps(fact: Column, rows: NDArray[np.intp], pairs: NDArray[np.intp]) -> NDArray[np.float64]:
    """How a fact changes from each of these rows to the next, where both have it."""
    steps = fact.values[rows[pairs + 1]] - fact.values[rows[pairs]]
    return steps[np.isfinite(steps)]


def shared_ids(source: Source, external: Source, outcome: str) -> int:
    """How many ids are in both the development and the external data."""
    ids = []
    for side in (source, external):
        if "id" not in side.sheet.roles:
            return 0
        column = side.sheet[side.sheet.roles["id"]]
        values = column.values[side.rows_of(outcome)]
        present = np.unique(values[np.isfinite(values)]).astype(int)
        # One file's 007 is the 7 of another that went through a spreadsheet.
        ids.append({column.levels[level].casefold().lstrip("0") for level in present})
    return len(ids[0] & ids[1])


def _fingerprints(codes: NDArray[np.float64], width: int) -> pd.Series:
    return pd.util.hash_pandas_object(pd.DataFrame(codes[:, :width], copy=False), index=False)


def duplicate_rows(cohort: Cohort) -> int:
    """Rows whose answers repeat an earlier row's."""
    return int(_fingerprints(cohort.sample.codes, len(cohort.predictors)).duplicated().sum())


def shared_rows(cohort: Cohort) -> int:
    """External rows that copy a development row, if more do than the answers' variety explains."""
    assert cohort.external is not None
    own, other = (
        _fingerprints(s.codes, len(cohort.predictors)) for s in (cohort.sample, cohort.external)
    )
    matches, expected = int(other.isin(own).sum()), own.duplicated(keep=False).mean() * len(other)
    return matches if matches >= 5 + 3 * expected else 0
