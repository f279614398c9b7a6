"""Proposes the outcomes, and finds the columns that would give them away."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from prescreen import Column, DataError, DataTable, Target, people_by_class
from prescreen_init.guesses import Guess, Rank, guess_outcome
from prescreen_init.items import Items, find_items, is_named
from prescreen_init.lines import SpecLine

_MOST_ALTERNATIVES = 4
_FOLDS = 5
# Of each class: two to learn from, and one to hold out.
_FEWEST_PEOPLE = 3


@dataclass(frozen=True, eq=False)
class _Proposal:
    guess: Guess
    target: Target
    fewest: int
    """The people in the smaller class."""
    giveaways: list[str] = field(default_factory=list)

    @property
    def rank(self) -> Rank:
        return self.guess.rank if self.fewest >= _FEWEST_PEOPLE else Rank.TOO_FEW

    @property
    def comment(self) -> str:
        cases, known = np.nansum(self.target.truth), np.isfinite(self.target.truth).sum()
        doubt = " Too few people for a study." if self.rank == Rank.TOO_FEW else ""
        return f"{self.guess.why} Cases: {cases:,.0f} of {known:,} rows.{doubt}".strip()


@dataclass(frozen=True)
class Outcomes:
    """The lines under `outcomes`, and what they mean for the rest of the spec."""

    lines: list[SpecLine]
    giveaways: list[str]
    folds: int


def propose_outcomes(table: DataTable) -> Outcomes:
    found = sorted(_proposals(table), key=lambda proposal: proposal.rank)
    chosen = _chosen(found)
    worthy = (p for p in found if not chosen or p.rank < Rank.HINT or p.target.items)
    others = [p for p in worthy if p not in chosen][:_MOST_ALTERNATIVES]
    giveaways = dict.fromkeys(name for p in chosen or others for name in p.giveaways)
    folds = min([_FOLDS, *(max(p.fewest, _FEWEST_PEOPLE) for p in chosen or others[:1])])
    return Outcomes(_lines(chosen, others), list(giveaways), folds)


def _proposals(table: DataTable) -> list[_Proposal]:
    columns = [table[name] for name in table.candidates]
    found = [p for items in find_items(table) for p in _by_items(table, items, columns)]
    taken = {n for p in found if p.rank == Rank.ITEMS for n in p.target.items + p.giveaways}
    guesses = (guess_outcome(table, column) for column in columns if column.name not in taken)
    return [*found, *filter(None, (_tried(table, guess) for guess in guesses if guess))]


def _chosen(ranked: list[_Proposal]) -> list[_Proposal]:
    """The first of the best proposals for each condition."""
    chosen: dict[str, _Proposal] = {}
    for proposal in ranked:
        if proposal.rank == ranked[0].rank < Rank.GUESS and proposal.rank != Rank.UNSETTLED:
            chosen.setdefault("" if proposal.rank == Rank.HINT else proposal.guess.name, proposal)
    return list(chosen.values())


def _lines(chosen: list[_Proposal], others: list[_Proposal]) -> list[SpecLine]:
    lines = [
        SpecLine(
            p.guess.name, why=p.comment, under=[SpecLine(*pair) for pair in p.guess.outcome.items()]
        )
        for p in chosen
    ]
    if not chosen:
        lines.append(
            SpecLine(why="No outcome is evident. Remove the # from one, or write your own.")
        )
    if not chosen and not others:
        lines.append(SpecLine("depressed", {"column": "COLUMN", "positive": "Yes"}, on=False))
    for other in others:
        name = other.guess.name
        while name in (line.key for line in lines):
            name += "_2"
        lines.append(SpecLine(name, other.guess.outcome, other.comment, on=False))
    return lines


def _tried(table: DataTable, guess: Guess) -> _Proposal | None:
    """The outcome as a study would find it, if it has both cases and non-cases."""
    try:
        target = table.outcome(guess.outcome)
    except DataError:
        return None
    known = np.isfinite(target.truth)
    fewest = min(people_by_class(target.truth[known].astype(np.int8), table.people[known]))
    return _Proposal(guess, target, fewest) if fewest else None


def _by_items(table: DataTable, items: Items, columns: list[Column]) -> Iterator[_Proposal]:
    known = items.instrument
    guess = Guess(known.measures, items.outcome, Rank.GUESS, f"Perhaps {known.title}, by shape.")
    # Some files hold scored items, which a study refuses to reverse again.
    found = _tried(table, guess) or _tried(
        table, replace(guess, outcome=items.outcome | {"reverse": []})
    )
    if found is None:
        return
    rest = [column for column in columns if column.name not in found.target.items]
    scores = [np.asarray(found.target.score), *np.asarray(found.target.item_scores).T]
    derived = [column.name for column in rest if any(_follows(column, s) for s in scores)]
    named = [column.name for column in rest if is_named(column, known)]
    totals = (f"their total, {name}" for name in derived if name in named)
    if evidence := items.evidence or next(totals, ""):
        why = f"{known.title}, by {evidence}."
        found = replace(found, guess=replace(found.guess, rank=Rank.ITEMS, why=why))
    if items.question:
        why = f"{found.guess.why} {items.question}"
        found = replace(found, guess=replace(found.guess, rank=Rank.UNSETTLED, why=why))
    yield replace(found, giveaways=[*derived, *named])


def _follows(column: Column, score: NDArray[np.float64]) -> bool:
    """Whether the score settles the column's value, on enough rows to rule out chance."""
    # A sample of rows clears most columns at once.
    for step in (max(len(score) // 500, 1), 1):
        both = np.isfinite(column.values[::step]) & np.isfinite(score[::step])
        values = column.values[::step][both]
        _, first, groups = np.unique(score[::step][both], return_index=True, return_inverse=True)
        if (values != values[first][groups]).any():
            return False
    varied = len(values) - np.unique(values, return_counts=True)[1].max(initial=0)
    return bool(len(values) >= 2 * len(first) and varied >= 5)
