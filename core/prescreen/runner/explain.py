"""Explains one fit on its held-out rows, and audits the explanations."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import pandas as pd

from prescreen.audit.probe import Probe, explain
from prescreen.pipeline.context import Context
from prescreen.pipeline.fitted import Fitted
from prescreen.runner.protocols import Setting
from prescreen.runner.task import Task

Noting = Callable[[str], AbstractContextManager[None]]


def explanations(
    task: Task, setting: Setting, fitted: Fitted, context: Context, noting: Noting
) -> dict[str, Any]:
    """The task's `attributions` and `audit`. `noting` records a step's failure, and goes on."""
    rows, places = next(iter(setting.held_out.values()))
    learned = fitted.on(replace(setting.training, preparation=task.model.prepare))
    rows, explained = rows.held_out_from(learned), []
    result: dict[str, Any] = {"attributions": {}}
    if isinstance(fitted.estimator, float):
        nothing = {"values": pd.DataFrame(index=places[:0]), "scale": "risk"}
        return {
            "attributions": {e.title: nothing for e in task.explainers},
            "audit": {"constant": True},
        }
    for spec in task.explainers:
        with noting(f"explaining it with {spec.title}"):
            found = explain(spec, fitted, rows, context)
            values = found.values.set_axis(places[found.values.index])
            result["attributions"][spec.title] = vars(found) | {"values": values}
            explained.append((spec, found))
    # The report audits the folds where there are some, as it ranks the models on them.
    if explained and task.split.is_final == task.only_split:
        with noting("auditing its explanations"):
            probe = Probe(task.model, fitted, setting.training, rows, context)
            result["audit"] = probe.facts(explained, task.expected, only_split=task.only_split)
    return result
