"""Ranks new people, and says whom to interview."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen.clinic.cut import Expectation, cut_for, expect
from prescreen.clinic.drift import differences
from prescreen.clinic.reasons import reasons
from prescreen.cohort.sheet import Sheet
from prescreen.errors import InputError
from prescreen.saved.model import NewData, SavedModel
from prescreen.saved.reading import answered

NOT_SCORED = "not scored"


@dataclass(frozen=True)
class InterviewList:
    """Everyone in the data, highest risk first, and last those with too few answers."""

    table: pd.DataFrame
    expectation: Expectation
    notes: Sequence[str]
    """What was odd about the data."""
    differences: Sequence[str]
    """How these people differ from the study's."""


def rank(
    model: SavedModel,
    data: NewData,
    *,
    sensitivity: float | None = None,
    capacity: int | None = None,
    with_reasons: bool = True,
    **options: Any,
) -> InterviewList:
    """Cut the list to find a share of the cases, or at a number of interviews.

    By default the cut is at the study's `screening.sensitivity`. `options` are the dataset's.
    """
    _check(sensitivity, capacity)
    cut = cut_for(model, sensitivity or model.header["sensitivity"])
    answers = model.read(data, **options)
    rows, of_people = _listed(model, answers.sheet)
    answers = (
        replace(answers, codes=answers.codes[rows]) if len(rows) < len(answers.codes) else answers
    )
    risks = model.risks(answers.codes)
    # Equal risks keep the file's order, and NaN sorts last.
    order, scored = np.argsort(-risks, kind="stable"), int(np.isfinite(risks).sum())
    called = int((risks >= cut).sum()) if capacity is None else min(capacity, scored)
    verdicts = np.repeat([0, 1, 2], [called, scored - called, len(risks) - scored])
    columns = {
        "risk": risks[order],
        "rank": pd.array(np.where(verdicts < 2, np.arange(1, len(risks) + 1), np.nan), "Int64"),
        "interview": pd.Categorical.from_codes(verdicts, ["yes", "no", NOT_SCORED]),
        "answered": answered(answers.codes, model.header["columns"]).sum(axis=1)[order],
    }
    table = pd.DataFrame(_who(answers.sheet, rows[order]) | columns)
    for number, texts in enumerate(
        reasons(model, answers.codes[order[:called]]) if with_reasons else []
    ):
        table[f"reason_{number + 1}"] = texts.reindex(table.index, fill_value="")
    notes = [*answers.notes, *of_people, *_unscored(model, len(risks) - scored)]
    expectation = expect(model, risks[order[:scored]], called)
    return InterviewList(table, expectation, notes, list(differences(model, answers, risks)))


def _check(sensitivity: float | None, capacity: int | None) -> None:
    if sensitivity is not None and capacity is not None:
        raise InputError("A sensitivity and a capacity each set the cut.", "Give one of them.")
    if sensitivity is not None and not 0 < sensitivity <= 1:
        raise InputError(f"{sensitivity:g} is no sensitivity.", "Give a share, such as 0.8.")
    if capacity is not None and capacity < 1:
        raise InputError(f"{capacity} is no capacity.", "Give the number of interviews.")


def _who(sheet: Sheet, order: Any) -> dict[str, Any]:
    """The id as the file has it, or else the row's number; and the time, if there are visits."""
    if "id" not in sheet.roles:
        return {"row": order + 1}
    ids = sheet.cells(sheet.roles["id"])
    names = [sheet.roles["id"]]
    if "time" in sheet.roles and ids.duplicated().any():
        names.append(sheet.roles["time"])
    taken = ("risk", "rank", "interview", "answered")
    return {
        f"{name} (given)" if name in taken else name: _plain(sheet.cells(name)).array.take(order)
        for name in names
    }


def _listed(model: SavedModel, sheet: Sheet) -> tuple[NDArray[np.intp], list[str]]:
    """The rows to rank: all, or for a model of a later visit each person's latest."""
    rows, visits = np.arange(len(sheet)), sheet.visits
    if not model.header["ahead"]:
        return rows, _of_ids(model, sheet)
    if visits is None:
        return rows, ["Each risk is for a later visit.", *_of_ids(model, sheet)]
    ordered = visits.in_order(visits.placed)
    earlier = ordered[:-1][np.diff(visits.people[ordered]) == 0]
    return np.setdiff1d(rows, earlier), [
        "Each risk is for a later visit, from the person's latest."
    ]


def _of_ids(model: SavedModel, sheet: Sheet) -> list[str]:
    if "id" in sheet.roles:
        count = sheet.cells(sheet.roles["id"]).dropna().duplicated().sum()
        return [f"Rows that repeat an id, each ranked by itself: {count:,}."] if count else []
    name = model.header["roles"].get("id")
    return [f"There is no column {name!r}, so people are listed by their row."] if name else []


def _plain(cells: pd.Series) -> pd.Series:
    """An id that a statistics package holds as 1001.0 is 1001."""
    whole = cells.dtype.kind == "f" and not (cells.dropna() % 1).any() and cells.abs().max() < 2**53
    return cells.astype("Int64") if whole else cells


def _unscored(model: SavedModel, count: int) -> list[str]:
    least, total = model.header["needs"]["count"], len(model.questions)
    note = (
        f"Not scored: {count:,}. They answered fewer than {least} of the {total} questions, or not "
        "the most telling. They are last in the list, and their risk is unknown, not low."
    )
    return [note] if count else []
