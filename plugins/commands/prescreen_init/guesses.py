"""Guesses whether a single column is an outcome."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any

import numpy as np

from prescreen import Column, DataTable, installed
from prescreen.toolkit.words import fold_text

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


def guess_outcome(table: DataTable, column: Column) -> Guess | None:
    if column.type in ("text", "date") or np.isnan(column.values).all():
        return None
    words = fold_text(f"{column.name} {column.label}")
    condition = next((name for key, name in _CONDITIONS.items() if re.search(key, words)), "")
    answers = [0, 1] if column.levels == ("0", "1") else list(table.answers(column.name).values())
    return (
        _total(column)
        or _yes_or_no(column, answers, condition)
        or _severity(column, answers, condition)
    )


def _total(column: Column) -> Guess | None:
    key = re.sub(r"total|score|sum|tot", "", re.sub(r"[\W_]", "", column.name).lower())
    known = installed("instrument")
    found = [own for own in known if own.name.replace("_", "") == key]
    found += [own for own in known if re.fullmatch(own.column_pattern or own.name, key)]
    if not found or column.type != "number":
        return None
    outcome = {"column": column.name, "cutoff": found[0].cutoff}
    return Guess(found[0].measures, outcome, Rank.TOTAL, f"{found[0].title}'s usual cutoff.")


def _yes_or_no(column: Column, answers: list[Any], condition: str) -> Guess | None:
    if len(answers) != 2:
        return None
    yes = [answer for answer in answers if fold_text(answer) in _YES]
    outcome = {"column": column.name, "positive": (yes or answers)[-1]}
    name = condition or re.sub(r"\W+", "_", column.name.lower()).strip("_")[:40] or "outcome"
    if not (condition or _HINT.search(column.name)):
        return Guess(name, outcome, Rank.ANY, "")
    rank = Rank.GUESS if not yes else Rank.CONDITION if condition else Rank.HINT
    return Guess(name, outcome, rank, "Guessed from its name.")


def _severity(column: Column, answers: list[Any], condition: str) -> Guess | None:
    if not condition or (column.has_levels and len(answers) < 2):
        return None
    if column.has_levels:
        outcome = {"column": column.name, "positive": answers[-1:], "negative": answers[:-1]}
        return Guess(condition, outcome, Rank.GUESS, "Sort its answers first.")
    cutoff = float(np.nanquantile(column.values, 0.8, method="higher"))
    why = "This cutoff only marks the top fifth."
    return Guess(condition, {"column": column.name, "cutoff": cutoff}, Rank.GUESS, why)
