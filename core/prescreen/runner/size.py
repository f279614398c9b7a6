"""Counts a study's work by arithmetic, and refuses too much before a split or a task is made."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from prescreen import limits
from prescreen.cohort.cohort import Cohort
from prescreen.registry import Registry
from prescreen.runner.cost import fits_of
from prescreen.runner.task import HONEST
from prescreen.spec.refs import components_in
from prescreen.spec.stages import ModelSpec
from prescreen.spec.study import NoiseSpec, Study, Validation
from prescreen.splits import site_values


@dataclass
class Size:
    tasks: int = 0
    fits: int = 0
    noisy_copies: int = 0


def check_size(study: Study, cohorts: Mapping[str, Cohort], registry: Registry) -> Size:
    """Each refusal points at the part of the spec that went past the limit."""
    size, rows = Size(), 0
    for cohort in cohorts.values():
        folds = _folds(study.validation, cohort)
        rows += folds * len(cohort.sample)
        limits.TASKS.check(folds, key=("validation",))
        limits.SPLIT_ROWS.check(rows, key=("validation",))
        for model in study.models:
            for protocol in [HONEST, *(s.use for s in study.shortcuts if s.applies_to(model))]:
                _add(size, study, model, protocol, folds, registry)
    return size


def _add(
    size: Size, study: Study, model: ModelSpec, protocol: str, folds: int, registry: Registry
) -> None:
    whole, validation = protocol != "balance_before_split", study.validation
    scores_final = (
        validation.holdout or validation.after is not None or (validation.external and whole)
    )
    scored = folds + bool(scores_final)
    tasks = scored + (protocol == HONEST and not scores_final)
    for index, noise in enumerate(study.noise):
        if whole and noise.applies_to(model):
            draws = scored * len(set(noise.rates)) * noise.repeats
            tasks += draws * _refits(noise, protocol)
            size.noisy_copies += draws
            limits.TASKS.check(tasks, key=("noise", index))
            limits.NOISY_COPIES.check(size.noisy_copies, key=("noise", index))
    nested = sum(fits_of(inner, HONEST, registry) for inner in _tuned_inside(model, registry))
    size.tasks += tasks
    size.fits += tasks * (fits_of(model, protocol, registry) + nested)
    limits.TASKS.check(size.tasks, key=("models", model.name))
    limits.FITS.check(size.fits, key=("models", model.name))


def _folds(validation: Validation, cohort: Cohort) -> int:
    if validation.by:
        return len(site_values(cohort.sample, np.arange(len(cohort.sample))))
    return (validation.folds or 0) * validation.repeats


def _refits(noise: NoiseSpec, protocol: str) -> int:
    whens = len({"train", "both"} & set(noise.when))
    return whens if protocol == "tune_on_test" else min(whens, 1)


def _tuned_inside(model: ModelSpec, registry: Registry) -> Iterator[ModelSpec]:
    """The tuned models among the options of an ensemble or a selector."""
    for component in components_in(model, registry):
        for _, option in component:
            for value in option if isinstance(option, list | tuple) else [option]:
                if isinstance(value, ModelSpec) and value.tune:
                    yield value
