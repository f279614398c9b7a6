"""Stops a study whose data would flatter every model, and notes what merely deserves a look."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from prescreen.cohort.build import StudyData
from prescreen.cohort.cohort import Cohort
from prescreen.errors import DataError, Problem
from prescreen.guard.giveaway import giveaways
from prescreen.guard.people import duplicate_rows, shared_ids, shared_rows, undeclared_ids
from prescreen.guard.strength import strengths

STRONG = 0.8


@dataclass(frozen=True)
class Findings:
    allowed: Sequence[str]
    """What the guard would have stopped, but for `columns.allow`."""
    notes: Mapping[str, Sequence[str]]
    strengths: Mapping[str, Mapping[str, float]]


def guard(data: StudyData) -> Findings:
    allow = set(data.source.sheet.lists["allow"])
    found = list(dict.fromkeys([*_giveaways(data), *_repeats(data), *_overlaps(data)]))
    if stops := [problem for column, problem in found if column not in allow]:
        raise DataError.of(stops)
    alone = {name: strengths(cohort) for name, cohort in data.cohorts.items()}
    notes = {name: _notes(cohort, alone[name]) for name, cohort in data.cohorts.items()}
    return Findings([problem.cause for _, problem in found], notes, alone)


def _quoted(name: str) -> str:
    return name if name.isidentifier() else json.dumps(name, ensure_ascii=False)


def _giveaways(data: StudyData) -> Iterator[tuple[str, Problem]]:
    source, sheet = data.source, data.source.sheet
    for outcome, cohort in data.cohorts.items():
        target = source.targets[outcome]
        # Under `ahead` this visit's score and items are fair, and the later visit's are not.
        predictors = [sheet[name] for name in cohort.predictors if name not in target.columns]
        items = [target.column_at_outcome(sheet[name]) for name in target.items]
        for name, reason in dict(giveaways(predictors, target, items, cohort.sample.rows)).items():
            cause = f"The predictor {name!r} gives {outcome} away: it {reason}."
            remedy = f"Add `columns: {{exclude: [{_quoted(name)}]}}`, or `allow` if it is fair."
            yield name, Problem(cause, remedy, sheet.data.source)


def _repeats(data: StudyData) -> Iterator[tuple[str, Problem]]:
    sheet = data.source.sheet
    rows = np.unique(np.concatenate([cohort.sample.rows for cohort in data.cohorts.values()]))
    for column in undeclared_ids(sheet, dict(data.roles), rows):
        cause = (
            f"{column.name!r} looks like a person's id and repeats, so a model could be scored on "
            "people that it learned from."
        )
        remedy = f"Add `columns: {{id: {_quoted(column.name)}}}`, or `allow` if it is no id."
        yield column.name, Problem(cause, remedy, sheet.data.source)


def _overlaps(data: StudyData) -> Iterator[tuple[str, Problem]]:
    if data.external is None:
        return
    name, place = data.source.sheet.roles.get("id", ""), data.external.sheet.data.source
    way_out = f", or add `columns: {{allow: [{_quoted(name)}]}}` if they differ" if name else ""
    for outcome, cohort in data.cohorts.items():
        if count := shared_ids(data.source, data.external, outcome):
            cause = (
                f"By {name!r}, {count:,} people are in both the development and the external data."
            )
        elif count := shared_rows(cohort):
            cause = f"{count:,} external rows repeat development rows answer for answer."
        else:
            continue
        yield name, Problem(cause, f"Remove these people from one of the two{way_out}.", place)


def _notes(cohort: Cohort, alone: Mapping[str, float]) -> list[str]:
    notes = [
        f"{name!r} alone has an AUC of {auc:.2f}. Make sure that it is known before screening, "
        "and is not asked only of people with the condition."
        for name, auc in list(alone.items())[:5]
        if auc >= STRONG
    ]
    if count := duplicate_rows(cohort):
        notes.append(
            f"Rows with the same answers as an earlier row: {count:,}. If any is one person "
            "entered twice, remove it or give both rows one id."
        )
    return notes
