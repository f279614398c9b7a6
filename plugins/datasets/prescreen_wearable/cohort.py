"""Builds the table: a row for each questionnaire, or for a prediction, for each person."""

from __future__ import annotations

import glob
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

import prescreen
from prescreen_wearable.daily import Daily, check_names, read_daily
from prescreen_wearable.dataset import Wearable
from prescreen_wearable.filters import Mask, Sieve, months_apart
from prescreen_wearable.folder import Folder, open_folder
from prescreen_wearable.people import People
from prescreen_wearable.tables import Table
from prescreen_wearable.windows import SUMMARIES, Whole, Windows, summarise


@dataclass(frozen=True)
class _Column:
    name: str
    cells: pd.api.extensions.ExtensionArray
    entry: prescreen.Entry
    blank: Mask
    source: str


@dataclass(frozen=True)
class _Records:
    options: Wearable
    folder: Folder
    people: People
    daily: Sequence[Daily]
    notes: Sequence[str]

    @cached_property
    def lead(self) -> Table:
        """The table whose headers the person and the date keep."""
        return self.folder.tables[0]

    def predictors(self, windows: Windows) -> Iterator[_Column]:
        summaries = list(dict.fromkeys(self.options.summaries))
        for daily in self.daily:
            for (measure, summary), values in summarise(daily.days, windows, summaries).items():
                label = f"{daily.labels[measure]} ({SUMMARIES[summary][0]})"
                entry = prescreen.Entry(label, "number", domain=daily.domain)
                yield _Column(f"{measure}.{summary}", values, entry, np.isnan(values), daily.name)
        for table in self.folder.facts:
            rows = _row_of_each(self.people, table)[windows.people]
            names = [name for name in table.frame if name != table.id_column]
            yield from _taken(table, names, rows, "facts")

    def enough_days(self, windows: Windows) -> dict[str, Mask]:
        return {d.name: d.days.bounds(windows)[1] >= self.options.min_days for d in self.daily}

    def data(self, people: Whole, days: Whole, columns: Sequence[_Column]) -> prescreen.Data:
        person, date, phq = self.lead.id_column, self.lead.date_column, self.folder.phq
        _refuse_clashes(self, {person: self.lead.name, date: self.lead.name}, columns)
        when = {person: self.people.ids[people], date: days.astype("datetime64[D]")}
        asked = self.folder.questionnaire.answers if self.folder.questionnaire else []
        private = [n for t in self.folder.facts for n in t.data.columns.get("exclude", [])]
        others = [glob.escape(name) for name in asked if name not in phq.columns]
        roles = {"id": person, "time": date, "exclude": [*others, *private]}
        return prescreen.Data(
            pd.DataFrame(when | {column.name: column.cells for column in columns}),
            {column.name: column.entry for column in columns},
            roles | ({"valid": {phq.total: (0, 27)}} if phq.total else {}),
            phq.outcomes,
            notes=self.notes,
            source=self.options.path.name,
        )


def load(options: Wearable, request: prescreen.Request) -> prescreen.Data:
    folder = open_folder(options, request)
    if request.purpose == "study":
        check_names(folder.daily, options)
    people = People(folder.tables)
    notes = [f"{table.name}: {note}" for table in folder.tables for note in _remarks(table)]
    daily = read_daily(folder.daily, people, options, notes)
    records = _Records(options, folder, people, daily, [*notes, *people.unmatched()])
    return _for_study(records) if request.purpose == "study" else _for_prediction(records)


def _remarks(table: Table) -> list[str]:
    dropped = table.data.dropped.items()
    return [*table.data.notes, *(f"{count:,} rows were dropped. {why}." for why, count in dropped)]


def _for_study(records: _Records) -> prescreen.Data:
    options, asked = records.options, records.lead
    people = records.people.of(asked)
    windows = Windows.of(people, asked.days, options.window, with_date=False)
    predictors = list(records.predictors(windows))
    sieve = _sifted(records, windows, predictors)
    answers = _taken(asked, asked.answers, np.arange(len(people)), "questionnaire")
    data = records.data(people, asked.days, [*answers, *predictors])
    span = "days of its month" if options.window == "month" else f"{options.window} days"
    method = f"Each row is a questionnaire, with summaries of the {span} before it."
    return replace(
        data,
        table=data.table.set_axis(asked.frame.index)[sieve.kept],
        dropped=sieve.dropped,
        notes=[method, *data.notes],
        source=f"{options.path.name}/{asked.name}",
        first_line=asked.data.first_line,
    )


def _sifted(records: _Records, windows: Windows, predictors: Sequence[_Column]) -> Sieve:
    options, asked = records.options, records.lead
    sieve = Sieve(len(asked.frame))
    sieve.require(asked.placed, "No person or no date")
    for name, enough in records.enough_days(windows).items():
        sieve.require(enough, f"Fewer than {options.min_days} days of {name} in the window")
    if options.complete:
        sieve.require(~np.any([c.blank for c in predictors], axis=0), "Lacks a summary or a fact")
    if options.skip_adjacent:
        sieve.require(records.folder.phq.answered(asked), "No PHQ-9")
        apart = months_apart(windows.people, asked.days, sieve.kept)
        sieve.require(apart, "In the month of the person's last row, or the next")
    if not sieve.kept.any():
        faults = "; ".join(f"{fault}: {count:,}" for fault, count in sieve.dropped.items())
        raise asked.error(
            " ".join([f"No questionnaire is left. {faults}.", *records.people.unmatched()]),
            "Check that ids and dates agree between the tables, and the options `daily`, "
            "`window` and `min_days`.",
        )
    return sieve


def _for_prediction(records: _Records) -> prescreen.Data:
    options, people = records.options, np.arange(len(records.people))
    as_of = _last_day(records)
    days = np.full(len(people), as_of.astype(np.int64))
    windows = Windows.of(people, days, options.window, with_date=True)
    columns = [*_latest_answers(records, days), *records.predictors(windows)]
    data = records.data(people, days, columns)
    short = ~np.all(list(records.enough_days(windows).values()), axis=0)
    # The study saw nobody with so few days, so their facts alone must not earn them a risk.
    for column in columns:
        data.table[column.name] = data.table[column.name].mask(short)
    notes = [f"Each person's window ends on {as_of}."]
    if short.any():
        notes.append(
            f"People with fewer than {options.min_days} days of some daily table in it, whose "
            f"answers were left blank: {short.sum():,}."
        )
    return replace(data, notes=[*notes, *data.notes])


def _last_day(records: _Records) -> np.datetime64:
    if records.options.as_of is not None:
        return np.datetime64(records.options.as_of, "D")
    last = max(daily.days.dates.max(initial=0) for daily in records.daily)
    return np.datetime64(int(last), "D")


def _latest_answers(records: _Records, days: Whole) -> Iterator[_Column]:
    """Each person's last PHQ-9 so far, for a model that predicts their next from it."""
    if (asked := records.folder.questionnaire) is None:
        return
    people = records.people.of(asked)
    known = asked.placed & records.folder.phq.answered(asked) & (asked.days <= days[people])
    dated = pd.Series(asked.days)[known].groupby(people[known]).idxmax()
    rows = dated.reindex(range(len(days)), fill_value=-1).to_numpy()
    yield from _taken(asked, asked.answers, rows, "questionnaire")


def _taken(table: Table, names: Sequence[str], rows: Whole, domain: str) -> Iterator[_Column]:
    """These rows of a table's columns; -1 gives a blank."""
    for name in names:
        entry = table.data.codebook.get(name, prescreen.Entry())
        cells = table.frame[name].array.take(rows, allow_fill=True)
        blank = np.append(table.blank(name), True)[rows]
        yield _Column(name, cells, replace(entry, domain=entry.domain or domain), blank, table.name)


def _row_of_each(people: People, facts: Table) -> Whole:
    """Each person's row of facts, or -1; and last, -1 for a row with no person."""
    owners = people.of(facts)
    distinct = np.flatnonzero((owners >= 0) & ~facts.frame.duplicated())
    if (again := pd.Index(owners[distinct]).duplicated()).any():
        raise facts.error(
            f"The person at {facts.place(int(distinct[again.argmax()]))} has other facts above.",
            "Keep one row for each person.",
        )
    rows = np.full(len(people) + 1, -1)
    rows[owners[distinct]] = distinct
    return rows


def _refuse_clashes(
    records: _Records, taken: Mapping[str, str], columns: Sequence[_Column]
) -> None:
    sources = dict(taken)
    for column in columns:
        if column.name in sources:
            raise prescreen.DataError(
                f"{column.name!r} comes from both {sources[column.name]} and {column.source}.",
                "Rename or remove it in one of them.",
                place=records.options.path,
            )
        sources[column.name] = column.source
