"""Checks that every model can run on its cohort, before any of them does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from prescreen.cohort.build import StudyData
from prescreen.cohort.cohort import Cohort
from prescreen.components import Noise
from prescreen.errors import DataError, Problems
from prescreen.pipeline.rows import Rows
from prescreen.registry import Registry
from prescreen.runner.noise import check_order
from prescreen.runner.protocols import rows_of
from prescreen.spec.outcomes import RIVAL
from prescreen.spec.refs import components_in
from prescreen.spec.stages import ModelSpec
from prescreen.spec.study import Study
from prescreen.splits import Split

_ROWS_TRIED = 2000


def resolved(
    model: ModelSpec, loaded: StudyData, cohort: Cohort, *, with_items: bool = False
) -> ModelSpec:
    """The model with its `questions` spelled out as predictors' names."""
    if model.questions is None:
        return model
    wanted = []
    for pattern in model.questions:
        names = loaded.source.sheet.match([pattern])
        if not set(names) & set(cohort.predictors):
            raise DataError(
                f"{pattern!r} is no predictor: its role is {loaded.roles[names[0]]!r}.",
                "Remove it, or change its role under `columns`.",
            )
        wanted += names
    own = set(cohort.predictors)
    names = [
        q.name for q in cohort.questions if (q.name in wanted if q.name in own else with_items)
    ]
    return model.model_copy(update={"questions": names})


def preflight(
    study: Study, loaded: StudyData, cohort: Cohort, splits: Sequence[Split], registry: Registry
) -> None:
    problems = Problems()
    rows = rows_of(cohort, cohort.sample, splits[-1].train, 0).keep(cohort.predictors)
    for model in study.models:
        if model.name == RIVAL:
            problems.add("This name is taken.", "Choose another.", key=("models", RIVAL, "name"))
        with problems.at("models", model.name, "questions"):
            resolved(model, loaded, cohort)
        with problems.at("models", model.name, "balance"):
            _check_smote(model, cohort, splits)
        with problems.at("models", model.name):
            _check_components(model, replace(rows, preparation=model.prepare), registry)
    for section in ("noise", "explain"):
        for index, entry in enumerate(getattr(study, section)):
            with problems.at(section, index):
                _check_components(entry, rows, registry)
    for index, shortcut in enumerate(study.shortcuts):
        with problems.at("shortcuts", index):
            _check_shortcut(shortcut.use, study, cohort)
    problems.raise_as(DataError)


def _check_components(entry: object, rows: Rows, registry: Registry) -> None:
    for component in components_in(entry, registry):
        component.check(rows)
        if isinstance(component, Noise):
            check_order(component, rows.take(slice(None, None, 1 + len(rows) // _ROWS_TRIED)))


def _check_smote(model: ModelSpec, cohort: Cohort, splits: Sequence[Split]) -> None:
    if model.balance is None or model.balance.use != "smote":
        return
    if model.prepare.impute == "none":
        raise DataError("SMOTE cannot work on missing answers.", "Impute, or use oversample.")
    trained = (cohort.sample.truth[split.train] for split in splits)
    fewest = min(min(int(truth.sum()), int((1 - truth).sum())) for truth in trained)
    inner = fewest * (model.inner_folds - 1) // model.inner_folds
    if inner <= (neighbours := model.balance.options.neighbors):
        raise DataError(
            f"SMOTE with {neighbours} neighbours needs {neighbours + 1} rows of the rarer class "
            f"of {cohort.outcome}, and an inner training set has only {inner}.",
            "Lower `neighbors`, or use oversample or class_weight.",
        )


def _check_shortcut(name: str, study: Study, cohort: Cohort) -> None:
    if name == "outcome_items" and cohort.sample.last_score is not None:
        raise DataError(
            f"The outcome {cohort.outcome} lies ahead, so this visit's items are no leak.",
            "Drop this shortcut.",
        )
    if name == "outcome_items" and len(cohort.questions) == len(cohort.predictors):
        raise DataError(
            f"The outcome {cohort.outcome} has no items to leak.",
            "List them under its `items`, or drop this shortcut.",
        )
    validation = study.validation
    at_random = validation.after is None and validation.by is None
    if name == "balance_before_split" and not (
        at_random and (validation.folds or validation.holdout)
    ):
        raise DataError(
            "Made-up rows have no time or site, so this shortcut needs random splits.",
            "Validate with `folds` or `holdout` alone, or drop this shortcut.",
        )
