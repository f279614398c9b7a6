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

from prescreen.cohort.cells import BLANKS
from prescreen.cohort.column import Column, Token, shown
from prescreen.cohort.scoring import by_wording
from prescreen.cohort.sheet import Sheet
from prescreen.spec.instruments import INSTRUMENTS, Instrument


@dataclass(frozen=True)
class Kind:
    """What an instrument measures, and what its columns tend to be called."""

    outcome: str
    named: str
    first_item: str = ""
    by_shape: bool = False
    """Whether its length and scale alone are worth a guess."""
    either_way: bool = False
    """Whether surveys that count its answers from 1 start at either end."""

    def names(self, column: Column) -> bool:
        pattern = rf"(?<![a-z])({self.named})(?![a-z]{{2}})"
        return bool(re.search(pattern, f"{column.name} {column.label}".lower()))


KINDS = {
    "phq9": Kind("depression", r"phq|dpq", "little interest", by_shape=True),
    "gad7": Kind("anxiety", r"gad", "nervous, anxious", by_shape=True),
    "cesd": Kind("depression", r"ces.?d", by_shape=True),
    "k6": Kind("distress", r"k6|kessler", by_shape=True, either_way=True),
    "phq8": Kind("depression", r"phq"),
    "phq4": Kind("distress", r"phq"),
    "phq2": Kind("depression", r"phq"),
    "gad2": Kind("anxiety", r"gad"),
}

Answers = dict[Token, str]


@dataclass(frozen=True)
class Items:
    """An outcome as a spec writes it. `evidence` is empty for a guess from the shape alone."""

    key: str
    outcome: dict[str, Any]
    evidence: str
    question: str = ""
    """What the user must settle, where the file does not show which way the codes run."""


def find_items(sheet: Sheet) -> list[Items]:
    """Better evidence comes first, and no column serves twice."""
    answers = {name: _answers(sheet[name]) for name in sheet.names}
    found = [items for key in KINDS for items in _Search(sheet, answers, key).candidates()]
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


def _answers(column: Column) -> Answers:
    """Each code with its label, if they are few enough for an item."""
    if column.type == "number":
        codes = np.unique(column.values[np.isfinite(column.values)])[:7].tolist()
        return {code: shown(code) for code in codes}
    pairs = zip(column.codes[:7], column.levels, strict=False)
    return {code: text for code, text in pairs if code == "none" or code not in BLANKS}


class _Search:
    """Looks for one instrument among neighbouring columns."""

    def __init__(self, sheet: Sheet, answers: dict[str, Answers], key: str) -> None:
        self.sheet, self.answers, self.key, self.kind = sheet, answers, key, KINDS[key]
        self.instrument = Instrument.model_validate(INSTRUMENTS[key])
        self.length, self.top = self.instrument.length or 0, self.instrument.range[1]

    def candidates(self) -> Iterator[Items]:
        # PHQ-9 and GAD-7 are often followed by a question on how hard the problems made life.
        spare = 1 if self.kind.first_item else 0
        for run in self._runs(lambda name: self.kind.names(self.sheet[name])):
            yield from self._items(run, "their names or labels", spare)
        if not self.kind.by_shape:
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
        groups = groupby(self.sheet.names, lambda name: self._fits(name) and key(name))
        return (list(run) for shared, run in groups if shared)

    def _fits(self, name: str) -> bool:
        codes = self.answers[name].keys()
        return bool(codes) and (codes <= set(range(self.top + 2)) or self._is_worded(name))

    def _is_worded(self, name: str) -> bool:
        labels = self.answers[name].values()
        return all(by_wording(label, self.instrument.wording) is not None for label in labels)

    def _is_first(self, name: str) -> bool:
        return bool(self.kind.first_item) and self.kind.first_item in self.sheet[name].label.lower()

    def _items(self, run: Sequence[str], evidence: str, spare: int = 0) -> Iterator[Items]:
        items = list(run[: self.length])
        if not self.length <= len(run) <= self.length + spare:
            return
        if not (evidence or self._is_one_scale(items)):
            return
        codings = self._codings(items)
        for scores in codings:
            outcome: dict[str, Any] = {"instrument": self.key, "items": items}
            outcome["cutoff"] = self.instrument.cutoff
            outcome |= {"scores": scores} if any(c != s for c, s in scores.items()) else {}
            lowest = shown(min(scores, key=scores.__getitem__, default=""))
            question = f"Switch this on if {lowest} means none of the time." if codings[1:] else ""
            yield Items(self.key, outcome, evidence, question)

    def _is_one_scale(self, items: list[str]) -> bool:
        """Whether the items share their answers, use them all, and rise and fall together."""
        answers = {pair for name in items for pair in self.answers[name].items()}
        if len(answers) != self.top + 1:
            return False
        together = pd.DataFrame({name: self.sheet[name].values for name in items}).corr()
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
        rising, falling = (dict(zip(own, itertools.count())) for own in (codes, codes[::-1]))
        direction = self._labels_direction(items) or self._total_direction(items, lowest)
        if direction or not (lowest and self.kind.either_way):
            return [falling if direction < 0 else rising]
        return [rising, falling]

    def _labels_direction(self, items: list[str]) -> float:
        """Which way scores run along the codes, where only some, such as the ends, are labelled."""
        pairs = (
            (c, by_wording(t, self.instrument.wording)) for c, t in self.answers[items[0]].items()
        )
        known = sorted((c, s) for c, s in pairs if isinstance(c, float) and s is not None)
        return known[-1][1] - known[0][1] if known else 0

    def _total_direction(self, items: list[str], lowest: int) -> float:
        """A total shows it if it is the score. A plain sum of codes from 1 could run either way."""
        rising = np.sum([self.sheet[name].numbers() - lowest for name in items], axis=0)
        others = (self.sheet[name] for name in self.sheet.names if name not in items)
        for total in (c for c in others if self.kind.names(c) or _is_total(c)):
            both = np.isfinite(rising) & np.isfinite(total.values)
            for direction, score in ((1, rising), (-1, self.top * self.length - rising)):
                if both.any() and (total.values == score)[both].mean() >= 0.9:
                    return direction
        return 0


def _is_total(column: Column) -> bool:
    return bool(re.search("total|score|sum|distress", f"{column.name} {column.label}".lower()))


def _stem(name: str) -> str:
    """`Q1_` of `Q1_9`, and `F` of `F1A`."""
    match = re.fullmatch(r"(.*?)\d+\D*", name)
    return match[1] if match else ""
