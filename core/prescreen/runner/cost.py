"""How many fits a task needs, as far as its spec tells."""

from __future__ import annotations

from prescreen.pipeline.tune import count_trials
from prescreen.registry import Registry
from prescreen.runner.task import Task


def count_fits(task: Task, registry: Registry) -> int:
    """Fits made inside a selector, an explainer or an ensemble are not counted."""
    spec = task.model
    if spec.tune is not None:
        return 1 + count_trials(spec.tune) * (
            1 if task.protocol == "tune_on_test" else spec.inner_folds
        )
    no_risks = (
        spec.balance or spec.options.get("class_weight") or not spec.build(registry).gives_risks
    )
    calibrated = spec.calibrate == "sigmoid" or (spec.calibrate == "auto" and no_risks)
    learned_cut = spec.threshold != "prevalence" and not isinstance(spec.threshold, float)
    return 1 + (spec.inner_folds if calibrated or learned_cut else 0)
