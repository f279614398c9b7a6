"""Does one task, in whichever process it is given to."""

from __future__ import annotations

import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any

from threadpoolctl import ThreadpoolController

from prescreen.cohort.cohort import Cohort
from prescreen.errors import PrescreenError
from prescreen.pipeline.context import Context
from prescreen.pipeline.fit import fit
from prescreen.pipeline.fitted import Fitted
from prescreen.pipeline.rows import Rows
from prescreen.pipeline.select import perturbed
from prescreen.runner.protocols import setting_of
from prescreen.runner.task import Perturbation, Task
from prescreen.saved.file import serialise
from prescreen.store import Store

Result = dict[str, Any]


def do_task(task: Task, cohort: Cohort, context: Context, finished: Store) -> tuple[str, Result]:
    """The task's key and its storable result. A failure is part of the result, never raised."""
    result: Result = {"failures": [], "predictions": [], "attributions": {}}
    with warnings.catch_warnings(record=True) as caught, _one_thread(), _noting(result, ""):
        warnings.simplefilter("always")
        _work(task, cohort, context, result)
        result["converged"] = not any(w.category.__name__ == "ConvergenceWarning" for w in caught)
    if not result["failures"]:
        with _noting(result, "storing it"):
            finished.put(task.key, result)
    return task.key, result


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
        result["failures"].append({"cause": cause[:600], "traceback": traceback.format_exc()})


def _noisy(rows: Rows, noise: Perturbation | None, context: Context, side: str) -> Rows:
    return rows if noise is None else perturbed(rows, noise.noise, noise.rate, context, side)


def _work(task: Task, cohort: Cohort, context: Context, result: Result) -> None:
    setting = setting_of(task, cohort, context)
    clean = setting.training
    training = _noisy(clean, task.training_noise, context, "train")
    if clean.peek is not None and task.conditions[0][1] is not None:
        split = next(iter(setting.held_out))
        peek = _noisy(clean.peek.held_out_from(clean), task.conditions[0][1], context, split)
        training = replace(training, peek=peek)
    started = time.perf_counter()
    fitted = fit(setting.model, training, context, choose_on=setting.choose_on)
    seconds = time.perf_counter() - started
    predictions = []
    for split, (rows, places) in setting.held_out.items():
        for condition, noise in task.conditions:
            risk = fitted.risk(_noisy(rows.held_out_from(clean), noise, context, split))
            scored = {"places": places, "truth": rows.truth, "risk": risk}
            predictions.append({"split": split, "condition": condition, **scored})
    result.update(predictions=predictions, seconds=seconds, threshold=fitted.threshold)
    if task.is_main:
        result.update(
            questions=fitted.names, details=fitted.details, calibration=fitted.calibration
        )
        result["no_use"] = isinstance(fitted.estimator, float)
    for explainer in task.explainers:
        with _noting(result, f"explaining it with {explainer.use}"):
            rows, places = next(iter(setting.held_out.values()))
            learned = replace(clean, preparation=task.model.prepare).keep(fitted.names)
            found = _explain(explainer, fitted, rows.held_out_from(learned), context)
            found["values"].index = places[found["values"].index]
            result["attributions"][explainer.use] = found
    if task.saves:
        with _noting(result, "saving it"):
            result["model"] = serialise(fitted)


def _explain(explainer: Any, fitted: Fitted, rows: Rows, context: Context) -> dict[str, Any]:
    component = context.component("explainer", explainer)
    found = component.explain(fitted, rows, context.on(rows, f"explain {explainer.use}", component))
    return {"values": found.values.copy(), "scale": found.scale, "details": found.details}
