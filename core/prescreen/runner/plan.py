"""Everything that is settled before any fit: the cohorts, the splits and the tasks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata

import numpy as np
import pandas as pd

from prescreen.audit.expectations import expectations
from prescreen.cohort.build import StudyData, build_cohorts, load_study_data
from prescreen.cohort.cohort import Cohort
from prescreen.errors import DataError, Problems
from prescreen.fingerprints import source_hash
from prescreen.guard.guard import Findings, guard
from prescreen.hashing import key_of, seed_of
from prescreen.registry import Registry
from prescreen.runner.noise import under_noise
from prescreen.runner.preflight import preflight, resolved
from prescreen.runner.size import check_size
from prescreen.runner.task import HONEST, Task
from prescreen.spec.refs import components_in
from prescreen.spec.study import Study
from prescreen.splits import Split, make_splits

LIBRARIES = (
    *("prescreen", "numpy", "pandas", "scipy", "scikit-learn", "imbalanced-learn"),
    *("lightgbm", "xgboost", "xgboost-cpu", "optuna", "skops", "torch"),
    *("shap", "lime", "pgmpy", "numba"),
)


@dataclass(frozen=True)
class Plan:
    study: Study
    registry: Registry
    data: StudyData
    findings: Findings
    splits: Mapping[str, Sequence[Split]]
    tasks: Sequence[Task]
    versions: Mapping[str, str]


def make_plan(study: Study, registry: Registry, frame: pd.DataFrame | None = None) -> Plan:
    loaded = build_cohorts(study, registry, load_study_data(study.data, study, registry, frame))
    study = study.model_copy(update={"outcomes": dict(loaded.outcomes)})
    check_size(study, loaded.cohorts, registry)
    findings = guard(loaded)
    problems, splits = Problems(), {}
    for name, cohort in loaded.cohorts.items():
        with problems.at():
            splits[name] = _splits(study, cohort, HONEST)
            preflight(study, loaded, cohort, splits[name], registry)
    with problems.at():
        expectations(study, loaded)
    problems.raise_as(DataError)
    versions = _versions(study, registry)
    tasks = [
        task
        for name, cohort in loaded.cohorts.items()
        for task in _tasks(study, loaded, cohort, splits[name], registry)
    ]
    return Plan(study, registry, loaded, findings, splits, tasks, versions)


@cache
def library_versions() -> dict[str, str]:
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in LIBRARIES}
    return {name: package.version for name, package in found.items() if package}


def _versions(study: Study, registry: Registry) -> dict[str, str]:
    used = [registry.find(c.kind, c.name) for c in components_in(study, registry)]
    return library_versions() | {e.package: e.version for e in used if e.installed}


def _splits(study: Study, cohort: Cohort, protocol: str) -> list[Split]:
    sample = cohort.sample
    if protocol == "split_rows":
        sample = replace(sample, people=np.arange(len(sample)))
    try:
        *folds, final = make_splits(sample, study.validation, seed_of(study.seed, cohort.outcome))
    except DataError as error:
        about = (replace(p, cause=f"For {cohort.outcome}: {p.cause}") for p in error.problems)
        raise DataError.of(about) from None
    if cohort.external is not None and protocol != "balance_before_split":
        final = replace(
            final, held_out={**final.held_out, "external": np.arange(len(cohort.external))}
        )
    return [*folds, final]


def _tasks(
    study: Study, loaded: StudyData, cohort: Cohort, honest: Sequence[Split], registry: Registry
) -> Iterator[Task]:
    splits = {HONEST: honest} | {s.use: _splits(study, cohort, s.use) for s in study.shortcuts}
    world = key_of(cohort.digest, source_hash("prescreen"), library_versions())
    seed, sensitivity = seed_of(study.seed, cohort.outcome), study.screening.sensitivity
    expected = tuple(expectations(study, loaded))
    for model in study.models:
        noises = [noise for noise in study.noise if noise.applies_to(model)]
        explainers = tuple(e for e in study.explain if e.applies_to(model))
        used = list(components_in([model, noises, explainers], registry))
        code = registry.fingerprint(used)
        for protocol in [HONEST, *(s.use for s in study.shortcuts if s.applies_to(model))]:
            spec = resolved(model, loaded, cohort, with_items=protocol == "outcome_items")
            for split in splits[protocol]:
                task = Task(
                    cohort.outcome,
                    spec,
                    protocol,
                    split,
                    study.validation,
                    seed,
                    sensitivity,
                    study.privacy.min_people,
                    world,
                    code,
                )
                task = replace(task, all_cores=any(c.all_cores for c in used))
                if task.is_main and len(honest) > 1:
                    task = replace(task, development=honest[-1].train)
                if task.is_main and split.held_out and split.repeat == 0:
                    task = replace(task, explainers=explainers, expected=expected)
                yield from (t for t in under_noise(task, noises) if split.held_out or t.saves)
