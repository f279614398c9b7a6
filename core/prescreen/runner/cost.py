"""How many fits a task needs, as far as its spec tells."""

from __future__ import annotations

from collections.abc import Iterator

from prescreen.pipeline.fit import needs_calibration
from prescreen.pipeline.tune import count_trials
from prescreen.registry import Registry
from prescreen.runner.task import Task
from prescreen.spec.refs import components_in
from prescreen.spec.stages import ModelSpec
from prescreen.spec.study import Study


def count_fits(task: Task, registry: Registry) -> int:
    return fits_of(task.model, task.protocol, registry)


def fits_of(spec: ModelSpec, protocol: str, registry: Registry) -> int:
    """Fits made inside a selector, an explainer or an ensemble are not counted."""
    if spec.tune is not None:
        return 1 + count_trials(spec.tune) * (1 if protocol == "tune_on_test" else spec.inner_folds)
    calibrated = needs_calibration(spec, spec.build(registry))
    learned_cut = spec.threshold != "prevalence" and not isinstance(spec.threshold, float)
    return 1 + (spec.inner_folds if calibrated or learned_cut else 0)


def slow_models(study: Study, rows: int, registry: Registry) -> Iterator[str]:
    """A warning for each model that by its nature cannot keep up with this many rows."""
    for model in study.models:
        for component in components_in(model, registry):
            if rows > (getattr(component, "most_rows", None) or rows):
                yield (
                    f"{model.name} will be slow on {rows:,} rows: the time of {component.name} "
                    "grows with their square. Drop it, or add `balance: undersample`."
                )
