"""Does one task, in whichever process it is given to."""

from __future__ import annotations

import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController

from prescreen import storable
from prescreen.cohort.cohort import Cohort
from prescreen.errors import PrescreenError, remedy_for
from prescreen.pipeline.context import Context
from prescreen.pipeline.fit import fit
from prescreen.pipeline.state import without_rare_answers
from prescreen.questions import OTHER
from prescreen.registry import Registry
from prescreen.runner.explain import explanations
from prescreen.runner.noise import by_question, noisy, noisy_training
from prescreen.runner.protocols import setting_of
from prescreen.runner.scale import scale_of
from prescreen.runner.task import Task
from prescreen.saved.file import serialise
from prescreen.store import Store

Result = dict[str, Any]
Done = tuple[str, bytes]
"""A task's key, and its result as it is stored."""


def do_task(
    task: Task,
    cohort: Cohort,
    registry: Registry,
    work: Path,
    threads: int,
    progress: Callable[..., None] = Context.progress,
) -> Done:
    """A failure is part of the result, never raised. `work` holds what tasks share."""
    shared, result = Store(work / "shared" / task.world), _blank()
    context = Context(registry, shared, 0, threads, task.sensitivity, progress)
    context = replace(context, min_people=task.min_people)
    with warnings.catch_warnings(record=True) as caught, _one_thread(), _noting(result, ""):
        warnings.simplefilter("always")
        _work(task, cohort, context, result)
        result["converged"] = not any(w.category.__name__ == "ConvergenceWarning" for w in caught)
        return task.key, storable.dumps(result)
    return task.key, storable.dumps(_blank() | {"failures": result["failures"]})


def lost(task: Task) -> Done:
    """The result of a task that keeps killing its worker."""
    cause = "Its worker died each time, by a crash or for lack of memory."
    return task.key, storable.dumps(_blank() | {"failures": [{"cause": cause, "traceback": ""}]})


def _blank() -> Result:
    return {"failures": [], "predictions": [], "attributions": {}}


@cache
def _thread_pools() -> Any:
    # Only pools that are loaded can be limited.
    import_module("sklearn")
    return ThreadpoolController()


def _one_thread() -> Any:
    """Sums in BLAS and OpenMP depend on how they are shared out, so results would on `--jobs`."""
    return _thread_pools().limit(limits=1)


@contextmanager
def _noting(result: Result, step: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        kind = "" if isinstance(error, PrescreenError) else f"{type(error).__name__}: "
        cause = " ".join(f"{step and step + ': '}{kind}{error}".split())
        cause = f"{cause[:600]} {remedy_for(error)}".strip()
        result["failures"].append({"cause": cause, "traceback": traceback.format_exc()})


def _work(task: Task, cohort: Cohort, context: Context, result: Result) -> None:
    setting = setting_of(task, cohort, context)
    clean = setting.training
    training = noisy_training(task, clean, context)
    started = time.perf_counter()
    fitted = fit(setting.model, training, context, choose_on=setting.choose_on)
    seconds = time.perf_counter() - started
    predictions = []
    for split, (rows, places) in setting.held_out.items():
        for condition, noise in task.conditions:
            for draw in task.draws(noise):
                risk = fitted.risk(noisy(rows.held_out_from(clean), noise, draw, split, context))
                scored = {"places": places, "truth": rows.truth, "risk": risk, "draw": draw}
                predictions.append({"split": split, "condition": condition, **scored})
    for alone in task.by_question:
        split, (rows, places) = next(iter(setting.held_out.items()))
        costs = by_question(fitted, rows.held_out_from(clean), places, alone, split, context)
        result.setdefault("by_question", {})[alone.noise.title] = costs
    result.update(predictions=predictions, seconds=seconds, threshold=fitted.threshold)
    if task.is_main:
        result.update(
            questions=fitted.names, details=fitted.details, calibration=fitted.calibration
        )
        result["no_use"] = isinstance(fitted.estimator, float)
        result["pooled"] = [q.name for q in fitted.questions if q.levels[-1:] == (OTHER,)]
    if task.development is not None:
        result["scale"] = scale_of(fitted, cohort, task.development, task.seed)
    if task.explainers:
        result |= explanations(task, setting, fitted, context, partial(_noting, result))
    if task.saves:
        with _noting(result, "saving it"):
            slots = {
                q.name: pool.slots for q, pool in zip(fitted.questions, fitted.pools, strict=True)
            }
            result.update(
                slots=slots, model=serialise(without_rare_answers(fitted), context.registry)
            )
