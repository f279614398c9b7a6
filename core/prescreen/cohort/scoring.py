"""Scores an instrument from its items. An answer outside the scale is an error, never a score."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from prescreen.cohort.cells import BLANKS
from prescreen.cohort.column import Column, Token, shown, token
from prescreen.cohort.sheet import Sheet
from prescreen.errors import DataError, listing
from prescreen.spec.instruments import Instrument
from prescreen.spec.outcomes import Outcome


def item_scores(
    sheet: Sheet,
    items: list[str],
    outcome: Outcome,
    instrument: Instrument,
    kept: NDArray[np.bool_],
) -> NDArray[np.float64]:
    """A score for each row and item, reversed where due. Only `kept` rows are judged."""
    if instrument.length not in (None, len(items)):
        raise DataError(
            f"{instrument.name} has {instrument.length} items, but {len(items)} columns match: "
            f"{listing(items, 25)}.",
            "List exactly its items.",
            key=("items",),
        )
    scores = np.column_stack([_score(sheet, n, outcome, instrument, kept) for n in items])
    for place in _reversed(sheet, items, outcome, instrument):
        scores[:, place] = sum(instrument.range) - scores[:, place]
    _check_origin(scores, kept, outcome, instrument)
    return scores


def total(scores: NDArray[np.float64], outcome: Outcome) -> NDArray[np.float64]:
    length, answered = scores.shape[1], np.isfinite(scores).sum(axis=1)
    summed = np.nansum(scores, axis=1)
    if outcome.missing_items == "prorate":
        enough = answered >= outcome.min_answered * length
        return np.where(enough, summed * length / np.maximum(answered, 1), np.nan)
    # Even under `zero`, a blank questionnaire is not a score of nought.
    return np.where(answered >= (1 if outcome.missing_items == "zero" else length), summed, np.nan)


def _reversed(sheet: Sheet, items: list[str], outcome: Outcome, instrument: Instrument) -> set[int]:
    places = set()
    for item in instrument.reverse if outcome.reverse is None else outcome.reverse:
        by_place = isinstance(item, int) and 1 <= item <= len(items)
        name = items[int(item) - 1] if by_place else sheet.one(str(item))
        if name not in items:
            raise DataError(f"{name!r} is not among the items.", "Name an item.", key=("reverse",))
        places.add(items.index(name))
    return places


def _score(
    sheet: Sheet, name: str, outcome: Outcome, instrument: Instrument, kept: NDArray[np.bool_]
) -> NDArray[np.float64]:
    given = {token(answer): score for answer, score in (outcome.scores or {}).items()}
    # Words and numbers may share an item, so each distinct answer is read as it stands.
    column = sheet.as_answers(name)
    by_level = np.full(len(column.levels), np.nan)
    worded = [by_wording(level, instrument) for level in column.levels]
    for level in np.unique(column.values[kept & np.isfinite(column.values)]).astype(int):
        code, text = column.codes[level], column.levels[level]
        score = _lookup(code, text, given, worded[level])
        if score is None and code in BLANKS:
            continue
        if score is not None and worded[level] not in (None, score):
            _refuse_contradiction(column, worded, instrument, by_choice=bool(given))
        if score is None or not _on_scale(score, instrument, exact=not given):
            row = int(np.flatnonzero(kept & (column.values == level))[0])
            raise DataError(
                f"The item {column.name!r} holds {_named(code, text)}, which is not on the scale "
                f"of {instrument.name} ({instrument.range[0]} to {instrument.range[1]}).",
                "If it means no answer, list it under columns.missing. If the items are coded "
                "another way, give the outcome a `scores` map, such as {1: 0, 2: 1, 3: 2, 4: 3}.",
                place=sheet.place(row),
            )
        by_level[level] = score
    return column.through(by_level)


def _lookup(
    code: Token, text: str, given: Mapping[Token, float], worded: int | None
) -> float | None:
    if given:
        return given.get(code, given.get(token(text)))
    return code if isinstance(code, float) else worded


def by_wording(label: str, instrument: Instrument) -> int | None:
    words = str(token(label)).lstrip("0123456789.:=-) ")
    # "None" alone is the K6's lowest answer; "Something else" is not its "Some".
    starts = (s for start, s in instrument.wording.items() if f"{words} ".startswith(f"{start} "))
    return next(starts, None)


def _on_scale(score: float, instrument: Instrument, *, exact: bool) -> bool:
    return instrument.range[0] <= score <= instrument.range[1] and not (exact and score % 1)


def _named(code: Token, text: str) -> str:
    return repr(text) if token(text) == code else f"{shown(code)} ({text!r})"


def _refuse_contradiction(
    column: Column, worded: list[int | None], instrument: Instrument, *, by_choice: bool
) -> None:
    known = list(zip(column.codes, column.levels, worded, strict=True))
    pairs = ", ".join(f"{shown(code)}: {score}" for code, _, score in known if score is not None)
    code, text, score = next(entry for entry in known if entry[2] is not None)
    raise DataError(
        f"The labels of {column.name!r} contradict {'`scores`' if by_choice else 'its codes'}: "
        f"{instrument.name} scores {_named(code, text)} as {score}.",
        f"Give the outcome `scores: {{{pairs}}}`, and list refusals under columns.missing.",
    )


def _check_origin(
    scores: NDArray[np.float64], kept: NDArray[np.bool_], outcome: Outcome, instrument: Instrument
) -> None:
    """Items counted from 1 pass the range check if nobody gave the top answer."""
    low, high = instrument.range
    answered = scores[kept][np.isfinite(scores[kept])]
    if outcome.scores is None and low == 0 and len(answered) >= 100 and answered.min() >= 1:
        shifted, same = ({c + shift: c for c in range(high + 1)} for shift in (1, 0))
        raise DataError(
            f"Nobody has a 0 on any item of {instrument.name}, so they seem to count from 1.",
            f"Give the outcome `scores: {shifted}`, or `scores: {same}` if they count from 0.",
        )
