"""Finds people who would sit on both sides of a split."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen.cohort.cohort import Cohort
from prescreen.cohort.column import Column
from prescreen.cohort.identity import named_like_id, names_a_group, names_a_person
from prescreen.cohort.roles import EXCLUDED, FREE_TEXT, PREDICTOR
from prescreen.cohort.sheet import Sheet
from prescreen.cohort.source import Source
from prescreen.guard.evidence import thinned

_PAIRS = 500


def undeclared_ids(
    sheet: Sheet, roles: Mapping[str, str], rows: NDArray[np.intp]
) -> Iterator[Column]:
    """Columns that look like a person's id, and that repeat across the declared people."""
    people = sheet.people[rows]
    if len(np.unique(people)) < 0.9 * len(rows):
        return
    # One row a person, so that only repeats that the declared id misses are left.
    rows = rows[np.sort(np.unique(people, return_index=True)[1])]
    facts = [sheet[name] for name, role in roles.items() if role == PREDICTOR]
    for name, role in roles.items():
        # Excluding an id does not keep its people whole. A dataset's own exclusions are vetted.
        doubted = role in (PREDICTOR, FREE_TEXT, EXCLUDED) and name not in sheet.default_excluded
        if doubted and not names_a_group(name) and _is_id(sheet, name, facts, rows):
            yield sheet[name]


def blank_ids(sheet: Sheet, rows: NDArray[np.intp]) -> int:
    """Rows without an id, if they may be later visits: as where a spreadsheet merged its cells."""
    if "id" not in sheet.roles:
        return 0
    blank = int(np.isnan(sheet[sheet.roles["id"]].values[rows]).sum())
    repeats = len(np.unique(sheet.people[rows])) < 0.9 * len(rows)
    return blank if repeats or blank > 0.05 * len(rows) else 0


def ids_apart_by_zeros(sheet: Sheet) -> int:
    levels = sheet[sheet.roles["id"]].levels if "id" in sheet.roles else ()
    return len(levels) - len({level.lstrip("0") for level in levels})


def _is_id(sheet: Sheet, name: str, facts: Sequence[Column], rows: NDArray[np.intp]) -> bool:
    column, everyone = sheet[name], len(rows)
    rows = rows[np.isfinite(column.values[rows])]
    values = column.values[rows]
    distinct = len(pd.unique(values))
    if column.type == "date" or distinct < 8 or distinct == len(rows) or (values % 1).any():
        return False
    # An id of something else, such as a diagnosis, has many rows to each value.
    if names_a_person(name) or (
        named_like_id(name) and len(rows) / distinct <= 6 and distinct >= 50
    ):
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


def shared_ids(source: Source, external: Source, outcome: str) -> tuple[str, int]:
    """The id column that has most people in both the development and the external data."""
    own, other = (_ids(side.sheet, side.rows_of(outcome)) for side in (source, external))
    counts = [(name, len(ids & theirs)) for name, ids in own.items() for theirs in other.values()]
    return max(counts, key=lambda pair: pair[1], default=("", 0))


def _ids(sheet: Sheet, rows: NDArray[np.intp]) -> dict[str, set[str]]:
    """The declared id, or else any that is not a mere count, which every file has from 1."""
    if "id" in sheet.roles:
        columns = [sheet[sheet.roles["id"]]]
    else:
        named = (sheet[name] for name in sheet.names if not names_a_group(name))
        columns = [
            c for c in named if len(c.levels) >= 20 and (named_like_id(c.name) or _numbered(c))
        ]
    found = {}
    for column in columns:
        present = np.unique(column.values[rows][np.isfinite(column.values[rows])]).astype(int)
        # One file's 007 is the 7 of another that went through a spreadsheet.
        found[column.name] = {column.levels[level].casefold().lstrip("0") for level in present}
    return found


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
