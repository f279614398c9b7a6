"""Proposes the outcomes, and finds the columns that would give them away."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen.cohort.column import Column
from prescreen.cohort.outcomes import Target, find_target
from prescreen.cohort.sheet import Sheet
from prescreen.errors import DataError
from prescreen.init.guesses import Guess, Rank, guess_outcome
from prescreen.init.items import KINDS, Items, find_items
from prescreen.init.lines import Line
from prescreen.spec.instruments import INSTRUMENTS
from prescreen.spec.outcomes import Outcome

_MOST_ALTERNATIVES = 4


@dataclass(frozen=True, eq=False)
class _Proposal:
    guess: Guess
    target: Target
    giveaways: list[str] = field(default_factory=list)

    @property
    def comment(self) -> str:
        cases, known = np.nansum(self.target.truth), np.isfinite(self.target.truth).sum()
        return f"{self.guess.why} Cases: {cases:,.0f} of {known:,} rows.".strip()


def propose_outcomes(sheet: Sheet) -> tuple[list[Line], list[str]]:
    """The lines under `outcomes`, and the columns to exclude."""
    aside = {*sheet.roles.values(), *sheet.default_excluded}
    columns = [sheet[name] for name in sheet.names if name not in aside]
    found = [p for items in find_items(sheet) for p in _by_items(sheet, items, columns)]
    taken = {
        name
        for p in found
        if p.guess.rank == Rank.ITEMS
        for name in p.guess.outcome["items"] + p.giveaways
    }
    found += [p for c in columns if c.name not in taken for p in _by_column(sheet, c)]
    found.sort(key=lambda proposal: proposal.guess.rank)
    chosen = _chosen(found)
    others = [
        p
        for p in found
        if p not in chosen and (p.guess.rank < Rank.HINT or p.target.items or not chosen)
    ]
    others = others[:_MOST_ALTERNATIVES]
    giveaways = [name for proposal in chosen or others for name in proposal.giveaways]
    return _lines(chosen, others), list(dict.fromkeys(giveaways))


def _chosen(ranked: list[_Proposal]) -> list[_Proposal]:
    """The first of the best proposals for each condition."""
    chosen: dict[str, _Proposal] = {}
    for proposal in ranked:
        if proposal.guess.rank == ranked[0].guess.rank < Rank.GUESS:
            chosen.setdefault(
                "" if proposal.guess.rank == Rank.HINT else proposal.guess.name, proposal
            )
    return list(chosen.values())


def _lines(chosen: list[_Proposal], others: list[_Proposal]) -> list[Line]:
    lines = [
        Line(
            p.guess.name,
            why=p.comment,
            under=[Line(key, value) for key, value in p.guess.outcome.items()],
        )
        for p in chosen
    ]
    if not chosen:
        lines.append(Line(why="No outcome is evident. Remove the # from one, or write your own."))
    if not chosen and not others:
        lines.append(Line("depressed", {"column": "COLUMN", "positive": "Yes"}, on=False))
    for other in others:
        name = other.guess.name
        while name in (line.key for line in lines):
            name += "_2"
        lines.append(Line(name, other.guess.outcome, other.comment, on=False))
    return lines


def _target(sheet: Sheet, outcome: dict[str, Any]) -> Target | None:
    """The outcome as a study would find it, if it has both cases and non-cases."""
    try:
        target = find_target(sheet, Outcome.model_validate(outcome), np.ones(len(sheet), bool))
    except DataError:
        return None
    return target if {0, 1} <= set(np.unique(target.truth)) else None


def _by_items(sheet: Sheet, items: Items, columns: list[Column]) -> Iterator[_Proposal]:
    outcome, kind, title = items.outcome, KINDS[items.key], INSTRUMENTS[items.key]["name"]
    target = _target(sheet, outcome)
    if target is None or target.score is None or target.item_scores is None:
        return
    if _reversed_already(target.item_scores, INSTRUMENTS[items.key].get("reverse")):
        if "reverse" not in outcome:
            yield from _by_items(sheet, replace(items, outcome=outcome | {"reverse": []}), columns)
        return
    rest = [column for column in columns if column.name not in target.items]
    derived = [
        c for c in rest if any(_follows(c, s) for s in [target.score, *target.item_scores.T])
    ]
    named = [column for column in rest if kind.names(column)]
    totals = [column.name for column in derived if kind.names(column)]
    evidence = items.evidence or (f"their total, {totals[0]}" if totals else "")
    why = f"{title}, by {evidence}." if evidence else f"Perhaps {title}: it has as many items."
    giveaways = [column.name for column in [*derived, *named]]
    rank = Rank.ITEMS if evidence else Rank.GUESS
    yield _Proposal(Guess(kind.outcome, outcome, rank, why), target, giveaways)


def _reversed_already(scores: NDArray[np.float64], reverse: Any) -> bool:
    """Some files hold scored items; reversing those again sets them against the others."""
    if not reverse:
        return False
    turned = np.isin(np.arange(scores.shape[1]) + 1, reverse)
    sums = pd.DataFrame({"turned": scores[:, turned].sum(1), "rest": scores[:, ~turned].sum(1)})
    return bool(sums.corr().iloc[0, 1] < -0.2)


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


def _by_column(sheet: Sheet, column: Column) -> Iterator[_Proposal]:
    guess = guess_outcome(column)
    if guess and (target := _target(sheet, guess.outcome)):
        yield _Proposal(guess, target)
