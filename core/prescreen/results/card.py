"""What a saved model's file says of it: how to read data, where to cut, and its card."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from prescreen.cohort.where import is_private
from prescreen.evaluation.evaluate import EVERYONE, PLAIN
from prescreen.evaluation.held import Line
from prescreen.metrics.ranking import Ranking
from prescreen.metrics.scored import Scored
from prescreen.pipeline.calibrate import learn_line
from prescreen.report.groups import TOO_SMALL
from prescreen.report.methods import validation_words
from prescreen.report.view import ENOUGH, SPLITS, OutcomeView
from prescreen.report.words import percent, with_interval
from prescreen.runner.work import Result
from prescreen.saved.enough import needs_of
from prescreen.saved.reading import answered, describe_column, describe_dataset
from prescreen.spec.metrics import LABELS
from prescreen.spec.refs import components_in
from prescreen.spec.stages import ModelSpec

_MOST_CUTS = 1000
_FIGURES = ("auc", "sensitivity", "specificity", "calibration_slope", "interviews_saved")


def header_of(view: OutcomeView, model: ModelSpec, result: Result) -> dict[str, Any]:
    plan, sheet = view.plan, view.plan.data.source.sheet
    # A selector's own models are gone once the questions are chosen.
    kept = [
        c
        for c in components_in(model.model_copy(update={"select": None}), plan.registry)
        if c.kind == "model"
    ]
    entries = [plan.registry.find("model", component.name) for component in kept]
    holds_rows = any(getattr(component, "holds_rows", False) for component in kept)
    carried = [name for name in sheet.lists.get("carry", []) if name in result["questions"]]
    roles = {role: sheet.roles[role] for role in ("id", "time") if role in sheet.roles}
    columns = {name: describe_column(sheet, name) for name in result["questions"]}
    places = [view.cohort.predictors.index(name) for name in columns]
    aucs = [plan.findings.strengths[view.name][name] for name in columns]
    where = plan.study.model_dump(mode="json", include={"where"})["where"]
    return {
        "model": model.name,
        "outcome": view.name,
        "card": "\n".join(_card(view, model, result["questions"], holds_rows)),
        "holds_rows": holds_rows,
        "ahead": plan.data.source.targets[view.name].later is not None,
        "versions": dict(plan.versions),
        "plugins": {e.cls.name: f"{e.package} {e.version}" for e in entries if e.installed},
        "dataset": describe_dataset(plan.study.data, plan.registry),
        "roles": roles | ({"carry": carried} if carried else {}),
        "where": {key: own for key, own in where.items() if not is_private(sheet[sheet.one(key)])},
        "columns": columns,
        "needs": needs_of(answered(view.cohort.sample.codes[:, places], columns), aucs),
        "profile": result["profile"],
        "sensitivity": plan.study.screening.sensitivity,
        "held_out": _held_out(view, model.name),
    }


def _held_out(view: OutcomeView, model: str) -> dict[str, Any] | None:
    """The cuts come from the study's own rows if they can: the external ones then test them."""
    splits = [split for split in view.splits if model in view.ranked(split)]
    if not splits:
        return None
    scored: Scored = view.scored(model, splits[0])
    ranking = Ranking.of(scored)
    steps = np.unique(np.linspace(0, len(ranking.cuts) - 1, _MOST_CUTS).astype(int))
    return {
        "split": SPLITS[splits[0]],
        "cuts": ranking.cuts[steps].tolist(),
        "sensitivity": (ranking.found / ranking.total)[steps, 0].tolist(),
        "line": learn_line(scored.risk, scored.truth, False),
        "mean_risk": float(scored.risk.mean()),
    }


def _card(view: OutcomeView, model: ModelSpec, names: list[str], holds_rows: bool) -> Iterator[str]:
    cohort, study = view.cohort, view.plan.study
    yield f"{model.name}: a model of {view.name}, from the study {study.title!r}"
    yield "It ranks people for interview. It does not diagnose."
    if holds_rows:
        yield "THIS FILE HOLDS TRAINING ROWS. Guard it as you would the study's data."
    counts = "{rows:,} rows of {people:,} people, {cases:,} cases".format(**cohort.sample.counts)
    yield f"\nCohort: {cohort.sample.source}; {counts}."
    yield f"Outcome: {cohort.definition}."
    yield f"Validation: {validation_words(study.validation)}."
    yield from (f"The guard was overridden. {cause}" for cause in view.plan.findings.allowed)
    for (line, subgroup, weighting), found in view.evaluation.cells.items():
        if line == Line(view.name, model.name, line.split) and weighting == PLAIN:
            if subgroup != EVERYONE:
                small = f"; {TOO_SMALL}" if found["auc"].basis < ENOUGH else ""
                yield f"  AUC for {subgroup}: {with_interval(found['auc'].interval)}{small}"
                continue
            goal = percent(study.screening.sensitivity)
            yield f"\nIn {SPLITS[line.split]} (interviews saved at {goal} sensitivity):"
            yield from (f"  {LABELS[n]}: {with_interval(found[n].interval)}" for n in _FIGURES)
    labels = {question.name: question.label for question in cohort.questions}
    yield f"\nQuestions ({len(names):,}):"
    yield from (
        f"  {name}" + (f": {labels[name]}" if labels[name] != name else "") for name in names
    )
