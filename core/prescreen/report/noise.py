"""The section on what misreported answers cost."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from prescreen.evaluation.estimates import Estimate, Interval
from prescreen.evaluation.held import Line
from prescreen.exhibits import Exhibit, Table
from prescreen.report.noise_folds import fold_tables
from prescreen.report.noise_leads import lead_exhibits
from prescreen.report.noise_questions import question_exhibits
from prescreen.report.noise_rates import rate_figures
from prescreen.report.view import OutcomeView
from prescreen.report.words import interval_cells
from prescreen.runner.task import CLEAN, HONEST, condition_name


def noise_section(view: OutcomeView) -> Iterator[Exhibit]:
    held = view.evaluation.held
    lines = [
        line
        for line in view.lines
        if line.protocol == HONEST
        and line.condition != CLEAN
        and line._replace(condition=CLEAN) in held
    ]
    if not lines:
        return
    for noise in view.plan.study.noise:
        yield from rate_figures(view, noise)
    for split in view.splits:
        yield from _ranking(view, [line for line in lines if line.split == split])
    yield from lead_exhibits(view)
    for noise in view.plan.study.noise:
        yield from question_exhibits(view, noise)
    yield from fold_tables(view)


def _ranking(view: OutcomeView, lines: list[Line]) -> Iterator[Table]:
    if not lines:
        return
    noises = view.plan.study.noise
    conditions = [condition_name(n, when, r) for n in noises for when in n.when for r in n.rates]
    lines = sorted(lines, key=lambda line: conditions.index(line.condition))
    rows = [
        row
        for _, alike in groupby(lines, lambda line: line.condition)
        for row in _ranked(view, list(alike))
    ]
    yield Table(
        view.titled("Models ranked by AUC lost to noise", lines[0].split),
        pd.DataFrame(rows),
        "Each loss is paired with the same model on the same people's clean answers. The last "
        "column is the loss beyond the steadiest model's, paired too. A model that had little to "
        "lose can rank first, so read the AUC that is left.",
        shown=36,
    )


def _ranked(view: OutcomeView, lines: list[Line]) -> Iterator[dict[str, object]]:
    def clean(line: Line) -> Estimate:
        return view.evaluation[line._replace(condition=CLEAN)]["auc"]

    def lost(line: Line) -> Estimate:
        return clean(line).less(view.evaluation[line]["auc"])

    lines = sorted(lines, key=lambda line: np.nan_to_num(lost(line).value, nan=np.inf))
    for rank, line in enumerate(lines, 1):
        beyond = lost(line).minus(lost(lines[0])) if rank > 1 else Interval(np.nan, np.nan, np.nan)
        yield (
            {"Condition": line.condition, "Rank": rank, "Model": line.model}
            | interval_cells("AUC", view.evaluation[line]["auc"].interval)
            | interval_cells("Lost", clean(line).minus(view.evaluation[line]["auc"]))
            | interval_cells("Beyond the steadiest", beyond)
        )
