"""The section on subgroups, sites and survey weights."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import pandas as pd

from prescreen.cohort.identity import FEW_PEOPLE
from prescreen.evaluation.evaluate import EVERYONE, PLAIN, SURVEY, subgroups_of
from prescreen.evaluation.held import Line
from prescreen.exhibits import Exhibit, Figure, Table
from prescreen.report.plots import draw_intervals
from prescreen.report.view import ENOUGH, OutcomeView
from prescreen.report.words import interval_cells, metric_cells
from prescreen.splits import people_by_class, site_values

TOO_SMALL = "too small to judge"


def groups_section(view: OutcomeView) -> Iterator[Exhibit]:
    for split in view.splits:
        sample = view.evaluation.sample(view.name, split)
        if sample.subgroups:
            yield from _subgroups(view, split)
        if sample.site is not None and split == "cv":
            yield _sites(view)
        if sample.design is not None:
            yield Table(
                view.titled("Plain and survey-weighted results", split),
                pd.DataFrame(_weighted(view, model, split) for model in view.ranked(split)),
                "Weighted figures describe the population that the survey stands for, and their "
                "intervals follow its design. The models were fitted without weights.",
                shown=100,
            )


def _subgroups(view: OutcomeView, split: str) -> Iterator[Exhibit]:
    sample, cells = view.evaluation.sample(view.name, split), view.evaluation.cells
    models = [model for model in view.order if model in view.ranked(split)]
    held = view.evaluation.held[Line(view.name, models[0], split)]
    places, groups = held.places[held.scored.repeat == 0], {}
    for name, members in subgroups_of(sample):
        if len(own := places[members[places]]):
            enough = min(people_by_class(sample.truth[own], sample.people[own])) >= ENOUGH
            groups[name] = {"Rows": len(own), "Cases": int(sample.truth[own].sum())}, enough
    found = {m: {g: cells[Line(view.name, m, split), g, PLAIN] for g in groups} for m in models}
    rows = [
        {"Model": model, "Subgroup": group, **counts}
        | metric_cells(found[model][group], "auc", "sensitivity", "specificity")
        | {"Note": "" if enough else TOO_SMALL}
        for model in models
        for group, (counts, enough) in groups.items()
    ]
    caption = (
        f"A group with under {ENOUGH} cases or non-cases is {TOO_SMALL}. One of under {FEW_PEOPLE} "
        "people is left out, as its figures would be theirs."
    )
    title = view.titled("Results by subgroup", split)
    yield Table(
        title,
        pd.DataFrame(rows),
        caption,
        shown=max(len(groups), 12 // max(1, len(groups)) * len(groups)),
    )
    if judged := [group for group, (_, enough) in groups.items() if enough]:
        series = {m: {g: found[m][g]["auc"].interval for g in judged} for m in models[:3]}
        yield Figure(
            view.titled("AUC by subgroup", split),
            partial(draw_intervals, rows=judged, series=series, label="AUC"),
            "The best models, in the groups that are large enough, with 95% intervals.",
            (7.0, 1.0 + len(judged) * (0.14 + 0.11 * len(series))),
        )


def _sites(view: OutcomeView) -> Table:
    sample, splits = view.cohort.sample, view.plan.splits[view.name]
    assert sample.site is not None
    aucs = view.evaluation.folds.query("metric == 'auc'").set_index([*Line._fields, "fold"])[
        "value"
    ]
    rows = []
    for value, split in zip(site_values(sample, splits[-1].train), splits, strict=False):
        truth = sample.truth[split.held_out["cv"]]
        enough = min(people_by_class(truth, sample.people[split.held_out["cv"]])) >= ENOUGH
        scores = {
            f"AUC of {m}": aucs[(*Line(view.name, m, "cv"), split.fold)] for m in view.drawn("cv")
        }
        counts = {"Site": sample.site.text(value), "Rows": len(truth), "Cases": int(truth.sum())}
        rows.append(counts | scores | {"Note": "" if enough else TOO_SMALL})
    return Table(
        "Results by site", pd.DataFrame(rows), "Each site, scored by models of the others."
    )


def _weighted(view: OutcomeView, model: str, split: str) -> dict[str, object]:
    row: dict[str, object] = {"Model": model}
    for metric, label in (("auc", "AUC"), ("interviews_saved", "Saved")):
        for weighting, name in ((PLAIN, label), (SURVEY, f"{label}, weighted")):
            found = view.evaluation.cells[Line(view.name, model, split), EVERYONE, weighting]
            row |= interval_cells(name, found[metric].interval)
    return row
