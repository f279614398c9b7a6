"""Finds the columns that are a known instrument's items, and how they are coded."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from prescreen import Column, DataTable, Instrument, installed
from prescreen.toolkit.words import shown

_MOST_ANSWERS = 13

Token = float | str
Answers = dict[Token, str]


@dataclass(frozen=True)
class Items:
    """An outcome as a spec writes it. `evidence` is empty for a guess from the shape alone."""

    instrument: type[Instrument]
    outcome: dict[str, Any]
    evidence: str
    question: str = ""
    """What the user must settle, where the file does not show which way the codes run."""


def is_named(column: Column, instrument: type[Instrument]) -> bool:
    """Whether the column's name or label holds the instrument's."""
    pattern = rf"(?<![a-z])({instrument.column_pattern or instrument.name})(?![a-z]{{2}})"
    return bool(re.search(pattern, f"{column.name} {column.label}".lower()))


def find_items(table: DataTable) -> list[Items]:
    """Better evidence comes first, and no column serves twice."""
    answers = {name: _answers(table, name) for name in table.names}
    searches = (_Search(table, answers, instrument) for instrument in installed("instrument"))
    found = [items for search in searches for items in search.candidates()]
    kept: list[Items] = []
    used, asked = set[str](), set[str]()
    for items in sorted(found, key=lambda items: not items.evidence):
        # The other direction of a scale is an alternative, and no second use.
        twin = items.question and kept and kept[-1].outcome["items"] == items.outcome["items"]
        if used.isdisjoint(items.outcome["items"]) or (twin and items.question not in asked):
            asked = {*(asked if twin else ()), items.question}
            kept.append(items)
            used.update(items.outcome["items"])
    return kept


def _answers(table: DataTable, name: str) -> Answers:
    """Each code with its label, if they are few enough for an item."""
    if (column := table[name]).type == "number":
        codes = np.unique(column.values[np.isfinite(column.values)])[:_MOST_ANSWERS].tolist()
        return {code: shown(code) for code in codes}
    return dict(itertools.islice(table.answers(name).items(), _MOST_ANSWERS))


class _Search:
    """Looks for one instrument among neighbouring columns."""

    def __init__(
        self, table: DataTable, answers: dict[str, Answers], instrument: type[Instrument]
    ) -> None:
        self.table, self.answers, self.instrument = table, answers, instrument
        self.length, (self.low, high) = instrument.length, instrument.range
        self.top = high - self.low

    def candidates(self) -> Iterator[Items]:
        # PHQ-9 and GAD-7 are often followed by a question on how hard the problems made life.
        spare = 1 if self.instrument.first_item else 0
        for run in self._runs(lambda name: is_named(self.table[name], self.instrument)):
            yield from self._items(run, "their names or labels", spare)
        if not self.instrument.known_by_shape:
            return
        for run in self._runs(lambda _: True):
            starts = [at for at, name in enumerate(run) if self._is_first(name)]
            for start in starts:
                yield from self._items(run[start : start + self.length], "their questions")
        for run in [*self._runs(self._is_worded), *self._runs(_stem)]:
            evidence = "their answers" if all(map(self._is_worded, run)) else ""
            yield from self._items(run, evidence)

    def _runs(self, key: Callable[[str], object]) -> Iterator[list[str]]:
        """Stretches of columns that could be items and share a key."""
        groups = groupby(self.table.names, lambda name: self._fits(name) and key(name))
        return (list(run) for shared, run in groups if shared)

    def _fits(self, name: str) -> bool:
        codes = self.answers[name].keys()
        return bool(codes) and (codes <= set(range(self.top + 2)) or self._is_worded(name))

    def _is_worded(self, name: str) -> bool:
        labels = self.answers[name].values()
        return all(self.instrument.score_of(label) is not None for label in labels)

    def _is_first(self, name: str) -> bool:
        return (
            bool(self.instrument.first_item)
            and self.instrument.first_item in self.table[name].label.lower()
        )

    def _items(self, run: Sequence[str], evidence: str, spare: int = 0) -> Iterator[Items]:
        items = list(run[: self.length])
        if not self.length <= len(run) <= self.length + spare:
            return
        if not (evidence or self._is_one_scale(items)):
            return
        codings = self._codings(items)
        for scores in codings:
            outcome: dict[str, Any] = {"instrument": self.instrument.name, "items": items}
            outcome["cutoff"] = self.instrument.cutoff
            outcome |= {"scores": scores} if any(c != s for c, s in scores.items()) else {}
            lowest = shown(min(scores, key=scores.__getitem__, default=""))
            question = f"Switch this on if {lowest} means none of the time." if codings[1:] else ""
            yield Items(self.instrument, outcome, evidence, question)

    def _is_one_scale(self, items: list[str]) -> bool:
        """Whether the items share their answers, use them all, and rise and fall together."""
        answers = {pair for name in items for pair in self.answers[name].items()}
        if len(answers) != self.top + 1:
            return False
        together = pd.DataFrame({name: self.table[name].values for name in items}).corr()
        return bool(together.median().median() > 0.15)

    def _codings(self, items: list[str]) -> list[dict[Token, int]]:
        """Each code's score: by labels, the file's total or the codes, and else both ways."""
        if all(map(self._is_worded, items)):
            return [{}]
        given = {code for name in items for code in self.answers[name]}
        lowest = 0 if 0 in given else 1
        codes: list[Token] = [float(lowest + score) for score in range(self.top + 1)]
        if not given <= set(codes):
            return []
        rising, falling = (
            dict(zip(own, itertools.count(self.low))) for own in (codes, codes[::-1])
        )
        direction = self._labels_direction(items) or self._total_direction(items, lowest)
        if direction or not (lowest and self.instrument.coded_either_way):
            return [falling if direction < 0 else rising]
        return [rising, falling]

    def _labels_direction(self, items: list[str]) -> float:
        """Which way scores run along the codes, where only some, such as the ends, are labelled."""
        pairs = ((c, self.instrument.score_of(t)) for c, t in self.answers[items[0]].items())
        known = sorted((c, s) for c, s in pairs if isinstance(c, float) and s is not None)
        return known[-1][1] - known[0][1] if known else 0

    def _total_direction(self, items: list[str], lowest: int) -> float:
        """A total shows it if it is the score. A plain sum of codes from 1 could run either way."""
        rising = np.sum([self.table[name].numbers() - lowest + self.low for name in items], axis=0)
        others = (self.table[name] for name in self.table.names if name not in items)
        for total in (c for c in others if is_named(c, self.instrument) or _is_total(c)):
            both = np.isfinite(rising) & np.isfinite(total.values)
            for direction, score in (
                (1, rising),
                (-1, sum(self.instrument.range) * self.length - rising),
            ):
                if both.any() and (total.values == score)[both].mean() >= 0.9:
                    return direction
        return 0


def _is_total(column: Column) -> bool:
    return bool(re.search("total|score|sum|distress", f"{column.name} {column.label}".lower()))


def _stem(name: str) -> str:
    """`Q1_` of `Q1_9`, and `F` of `F1A`."""
    match = re.fullmatch(r"(.*?)\d+\D*", name)
    return match[1] if match else ""
