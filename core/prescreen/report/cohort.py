"""The section on who was studied."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen.cohort.cohort import Sample
from prescreen.cohort.column import Column
from prescreen.cohort.identity import FEW_PEOPLE
from prescreen.cohort.roles import PREDICTOR
from prescreen.evaluation.evaluate import PLAIN, SURVEY
from prescreen.exhibits import Exhibit, Note, Table
from prescreen.report.view import OutcomeView
from prescreen.report.visits import people_exhibits
from prescreen.report.words import interval_cells, joined

_MOST_ANSWERS = 6


def cohort_section(view: OutcomeView) -> Iterator[Exhibit]:
    cohort = view.cohort
    yield Note("Outcome", f"A case is a row with {cohort.definition}.")
    yield Table(
        "Characteristics of the cohort",
        _characteristics(view),
        "Mean (standard deviation) or count (share of those who answered), strongest single "
        "predictors first. Dropped rows are those in the table that the study left out.",
        shown=24,
    )
    yield Table("Rows kept and dropped", pd.DataFrame(_flow(view), columns=["Step", "Rows"]))
    yield from people_exhibits(view)
    if cohort.sample.design is not None:
        caption = "The weighted error is linearised, unless the file has replicate weights."
        yield Table("Prevalence", pd.DataFrame(_prevalence(view)), caption, digits=4)
    yield Note("Columns", _set_aside(view))
    for note in [*view.plan.data.notes, *view.plan.findings.notes[view.name]]:
        yield Note("", note)


def _flow(view: OutcomeView) -> Iterator[tuple[str, int]]:
    cohort, final = view.cohort, view.plan.splits[view.name][-1]
    yield from _steps(cohort.sample, "In")
    if "holdout" in final.held_out:
        held = final.held_out["holdout"]
        for name, rows in (("For development", final.train), ("Held out", held)):
            yield f"{name} ({cohort.sample.truth[rows].sum():,} cases)", len(rows)
        if unused := len(cohort.sample) - len(final.train) - len(held):
            ahead = " an outcome after the date," if cohort.sample.outcome_time else ""
            yield f"Unused: no time,{ahead} or a later row of a person seen in development", unused
    if cohort.external is not None:
        yield from _steps(cohort.external, "External: in")


def _steps(sample: Sample, start: str) -> Iterator[tuple[str, int]]:
    yield f"{start} {sample.source}", len(sample) + sum(sample.dropped.values())
    yield from ((f"Dropped. {reason}", count) for reason, count in sample.dropped.items())
    yield "Kept ({people:,} people; {cases:,} rows are cases)".format(**sample.counts), len(sample)


def _prevalence(view: OutcomeView) -> Iterator[dict[str, object]]:
    for name, sample in (("Study", view.cohort.sample), ("External", view.cohort.external)):
        for weighting in (PLAIN, SURVEY) if sample and sample.design else ():
            assert sample is not None
            found = view.evaluation.prevalence(view.name, sample, weighting)
            cells = interval_cells("Prevalence", found.interval)
            yield {"Data": name, "Weighting": weighting, **cells, "Standard error": found.error}


def _set_aside(view: OutcomeView) -> str:
    by_role: dict[str, list[str]] = {}
    for name, role in view.plan.data.roles.items():
        of_another = role == PREDICTOR and name not in view.cohort.predictors
        by_role.setdefault("part of an outcome" if of_another else role, []).append(name)
    count = len(by_role.pop(PREDICTOR))
    aside = "; ".join(f"{joined(names, 6)} ({role})" for role, names in by_role.items())
    return f"Predictors: {count:,}. Set aside: {aside or 'none'}."


def _characteristics(view: OutcomeView) -> pd.DataFrame:
    sheet, sample = view.plan.data.source.sheet, view.cohort.sample
    groups = {
        "Cases": sample.rows[sample.truth == 1],
        "Non-cases": sample.rows[sample.truth == 0],
        "Dropped": np.setdiff1d(np.arange(len(sheet)), sample.rows),
    }
    groups = {f"{name} ({len(rows):,})": rows for name, rows in groups.items() if len(rows)}
    lines = []
    for name in view.plan.findings.strengths[view.name]:
        column = sheet[name]
        parts = [column.values[rows] for rows in groups.values()]
        lines += [(column.label, *cells) for cells in _described(column, parts)]
    return pd.DataFrame(lines, columns=["Question", "Answer", *groups])


def _described(column: Column, parts: list[NDArray[np.float64]]) -> Iterator[list[str]]:
    known = [part[np.isfinite(part)] for part in parts]
    if column.has_levels:
        counts = np.array(
            [np.bincount(k.astype(np.intp), minlength=len(column.levels)) for k in known]
        )
        common = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:_MOST_ANSWERS])
        common = common[counts.sum(axis=0)[common] >= FEW_PEOPLE]
        answers = {column.levels[level]: counts[:, level] for level in common}
        answers["(other answers)"] = counts.sum(axis=1) - counts[:, common].sum(axis=1)
        for answer, given in answers.items():
            if given.any():
                yield [answer, *map(_share, given, map(len, known))]
    else:
        yield ["", *(f"{k.mean():,.4g} ({k.std():,.3g})" if len(k) else "" for k in known)]
    blanks = [len(part) - len(k) for part, k in zip(parts, known, strict=True)]
    if any(blanks):
        yield ["(no answer)", *(f"{count:,}" for count in blanks)]


def _share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.0%})" if total else ""
