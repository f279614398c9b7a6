"""Joins each cycle's tables on SEQN, and pools the cycles."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from prescreen import Data, DataError, Entry, Request
from prescreen_nhanes.columns import Column
from prescreen_nhanes.cycles import Cycle
from prescreen_nhanes.files import TableFiles
from prescreen_nhanes.page import AGAIN
from prescreen_nhanes.roles import COLUMNS, CYCLE, ID, OUTCOMES, WEIGHT
from prescreen_nhanes.tables import Table, read_table

_ESSENTIAL = ("DEMO", "DPQ")
# 2017-2020 names its weights otherwise; one name lets it pool with, or validate, another cycle.
_SAME_AS = {"WTMECPRP": WEIGHT, "WTINTPRP": "WTINT2YR"}
_OWN_ENTRIES = {
    ID: Entry("Respondent sequence number", domain="administration"),
    CYCLE: Entry("Survey cycle", "category", domain="administration"),
}


def read_survey(files: Mapping[Cycle, Sequence[TableFiles]], request: Request) -> Data:
    """Everyone in DEMO, which comes first among a cycle's files."""
    tables = {cycle: [read_table(f, request) for f in found] for cycle, found in files.items()}
    _check_people(tables)
    cycle_of = pd.concat([pd.Series(c.name, found[0].people) for c, found in tables.items()])
    people = cycle_of.index
    columns = {name: _merge(parts, people) for name, parts in _by_variable(tables).items()}
    cells = {name: column.cells for name, column in columns.items()}
    table = pd.DataFrame({ID: people.astype("int64"), CYCLE: cycle_of, **cells}, index=people)
    return Data(
        table.reset_index(drop=True),
        codebook=_OWN_ENTRIES | {name: column.entry for name, column in columns.items()},
        columns=COLUMNS,
        outcomes=OUTCOMES,
        notes=list(_notes(tables)),
        source="NHANES " + ", ".join(cycle.name for cycle in tables),
        cycle=CYCLE,
    )


def _check_people(tables: Mapping[Cycle, Sequence[Table]]) -> None:
    """Each cycle numbers its own people, so a stranger shows a file under the wrong name."""
    earlier = pd.Index([], dtype=float)
    for cycle, found in tables.items():
        demo = found[0]
        for table in found:
            if table.left_out and table.files.name in _ESSENTIAL:
                cause = f"This is not the table {table.files.name}: {table.left_out}."
                raise DataError(cause, AGAIN, place=table.files.data)
            if len(table.people) and not table.people.isin(demo.people).any():
                cause = (
                    f"None of its people is in {demo.files.data.name}: it is not of {cycle.name}."
                )
                raise DataError(cause, AGAIN, place=table.files.data)
        if demo.people.isin(earlier).any():
            raise DataError("Its people are also in another cycle.", AGAIN, place=demo.files.data)
        earlier = earlier.append(demo.people)


def _by_variable(tables: Mapping[Cycle, Sequence[Table]]) -> dict[str, list[Column]]:
    years = sum(cycle.years for cycle in tables)
    parts = defaultdict(list)
    for cycle, found in tables.items():
        for name, column in (item for table in found for item in table.columns.items()):
            if name.startswith("WT") and len(tables) > 1:
                entry = replace(column.entry, label=f"{column.entry.label}, pooled")
                column = Column(column.cells * cycle.years / years, entry)
            parts[_SAME_AS.get(name, name)].append(column)
    return parts


def _merge(parts: Sequence[Column], people: pd.Index) -> Column:
    """One column from every table that holds a variable; a person's first answer counts."""
    if len(parts) == 1:
        return Column(parts[0].cells.reindex(people), parts[0].entry)
    entry = _merge_entries([part.entry for part in parts])
    # One cycle's refusal code may be another's answer, so those not shared are blanked here.
    own = [(p.cells, [c for c in p.entry.missing if c not in entry.missing]) for p in parts]
    cells = pd.concat([c.mask(np.isin(c, codes)) if codes else c for c, codes in own]).dropna()
    return Column(cells[~cells.index.duplicated()].reindex(people), entry)


def _merge_entries(entries: Sequence[Entry]) -> Entry:
    """The fullest entry, with the latest wording of every answer."""
    fullest = max(entries, key=lambda entry: len(entry.answers))
    answers = {code: label for entry in entries for code, label in entry.answers.items()}
    missing = [code for code in fullest.missing if all(code in e.missing for e in entries)]
    return replace(fullest, answers=dict(sorted(answers.items(), key=_by_code)), missing=missing)


def _by_code(answer: tuple[str | float, str]) -> tuple[bool, str | float]:
    return isinstance(answer[0], str), answer[0]


def _notes(tables: Mapping[Cycle, Sequence[Table]]) -> Iterator[str]:
    for table in (table for found in tables.values() for table in found if table.left_out):
        yield f"{table.files.data.name} is left out: {table.left_out}."
    if len(tables) == 1:
        return
    years = sum(cycle.years for cycle in tables)
    yield (
        f"{len(tables)} cycles are pooled. As NCHS advises, each cycle's weights are multiplied "
        f"by its share of the {years:g} years."
    )
    if min(tables).start < 2021 <= max(tables).start:
        yield "The cycles span April 2020 to July 2021, when nobody was sampled."
