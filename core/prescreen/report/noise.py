"""The section on what misreported answers cost."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from prescreen.evaluation.held import Line
from prescreen.exhibits import Exhibit, Figure, Table
from prescreen.report.plots import legend_below
from prescreen.report.view import OutcomeView
from prescreen.report.words import interval_cells
from prescreen.runner.task import CLEAN, HONEST, condition_name
from prescreen.spec.study import NoiseSpec

_WHEN = {"test": "In held-out answers", "train": "In training answers", "both": "In both"}


def noise_section(view: OutcomeView) -> Iterator[Exhibit]:
    rows = []
    for line in view.lines:
        clean = line._replace(condition=CLEAN)
        if line.protocol == HONEST and line != clean and clean in view.evaluation.held:
            noisy, plain = view.evaluation[line]["auc"], view.evaluation[clean]["auc"]
            named = {"Model": line.model, "Split": line.split, "Condition": line.condition}
            cells = interval_cells("AUC", noisy.interval) | interval_cells(
                "Lost", plain.minus(noisy)
            )
            rows.append(named | cells)
    if not rows:
        return
    for noise in view.plan.study.noise:
        yield Figure(
            f"AUC under {noise.title}",
            partial(_draw, view=view, noise=noise),
            "Every model meets the same noisy answers. Bars are 95% intervals.",
            (7.0 if len(noise.when) > 1 else 5.2, 3.3),
        )
    table = pd.DataFrame(rows).sort_values(["Split", "Condition", "Lost"])
    yield Table(
        "AUC lost to noise", table, "Paired with the same model on clean answers.", shown=16
    )


def _draw(figure: Any, view: OutcomeView, noise: NoiseSpec) -> None:
    panels = figure.subplots(1, len(noise.when), sharey=True, squeeze=False)[0]
    split, rates = view.splits[0], sorted(set(noise.rates))
    models = view.drawn(split)
    for axes, when in zip(panels, noise.when, strict=True):
        conditions = [CLEAN, *(condition_name(noise, when, rate) for rate in rates)]
        for place, (model, colour) in enumerate(models.items()):
            lines = [Line(view.name, model, split, HONEST, condition) for condition in conditions]
            if all(line in view.evaluation.held for line in lines):
                value, low, high = np.array([view.evaluation[n]["auc"].interval for n in lines]).T
                x = np.array([0, *rates]) + (place - (len(models) - 1) / 2) * 0.015 * rates[-1]
                axes.vlines(x, low, high, color=colour, linewidth=0.8, alpha=0.5)
                axes.plot(x, value, "o-", color=colour, label=model)
        axes.set(title=_WHEN[when], xlabel="Rate of noise", xticks=[0, *rates])
    panels[0].set(ylabel="AUC")
    legend_below(figure, panels[0])
