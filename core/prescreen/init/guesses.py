"""Guesses whether a single column is an outcome."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any

import numpy as np

from prescreen.cohort.cells import BLANKS
from prescreen.cohort.column import Column
from prescreen.init.items import KINDS
from prescreen.questions import fold_text
from prescreen.spec.instruments import INSTRUMENTS, instrument_key

_CONDITIONS = {"depress|mdd": "depression", "anxi": "anxiety", "distress": "distress"}
_HINT = re.compile(r"treatment|diagnos|outcome|target|^(case|label|class|y)$", re.IGNORECASE)
_YES = ("yes", "y", "true", "sim", "sí", "si", "oui", "ja", "positive", "case", "1")


class Rank(IntEnum):
    """The evidence for an outcome, best first. From GUESS on, the user must switch it on."""

    ITEMS = auto()
    TOTAL = auto()
    UNSETTLED = auto()
    """An instrument whose direction only the user knows. No weaker guess takes its place."""
    CONDITION = auto()
    HINT = auto()
    GUESS = auto()
    ANY = auto()
    TOO_FEW = auto()


@dataclass(frozen=True)
class Guess:
    name: str
    outcome: dict[str, Any]
    rank: Rank
    why: str


def guess_outcome(column: Column) -> Guess | None:
    if column.type in ("text", "date") or np.isnan(column.values).all():
        return None
    words = fold_text(f"{column.name} {column.label}")
    condition = next((name for key, name in _CONDITIONS.items() if re.search(key, words)), "")
    return _total(column) or _yes_or_no(column, condition) or _severity(column, condition)


def _total(column: Column) -> Guess | None:
    key = re.sub(r"total|score|sum|tot", "", instrument_key(column.name))
    key = {"phq": "phq9", "gad": "gad7"}.get(key, key)
    if key not in KINDS or column.type != "number":
        return None
    known = INSTRUMENTS[key]
    outcome = {"column": column.name, "cutoff": known["cutoff"]}
    return Guess(KINDS[key].outcome, outcome, Rank.TOTAL, f"{known['name']}'s usual cutoff.")


def _yes_or_no(column: Column, condition: str) -> Guess | None:
    answers = _answers(column)
    if len(answers) != 2:
        return None
    yes = [answer for answer in answers if fold_text(answer) in _YES]
    outcome = {"column": column.name, "positive": (yes or answers)[-1]}
    name = condition or re.sub(r"\W+", "_", column.name.lower()).strip("_")[:40] or "outcome"
    if not (condition or _HINT.search(column.name)):
        return Guess(name, outcome, Rank.ANY, "")
    rank = Rank.GUESS if not yes else Rank.CONDITION if condition else Rank.HINT
    return Guess(name, outcome, rank, "Guessed from its name.")


def _severity(column: Column, condition: str) -> Guess | None:
    answers = _answers(column)
    if not condition or (column.has_levels and len(answers) < 2):
        return None
    if column.has_levels:
        outcome = {"column": column.name, "positive": answers[-1:], "negative": answers[:-1]}
        return Guess(condition, outcome, Rank.GUESS, "Sort its answers first.")
    cutoff = float(np.nanquantile(column.values, 0.8, method="higher"))
    why = "This cutoff only marks the top fifth."
    return Guess(condition, {"column": column.name, "cutoff": cutoff}, Rank.GUESS, why)


def _answers(column: Column) -> list[Any]:
    if column.levels == ("0", "1"):
        return [0, 1]
    return [level for level in column.levels if fold_text(level) not in BLANKS - {"none"}]
