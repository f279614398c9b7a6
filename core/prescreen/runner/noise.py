"""A task under noise: which fits it needs, and the noisy answers that each meets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from prescreen.components import Noise
from prescreen.errors import PluginError
from prescreen.hashing import rng_of
from prescreen.pipeline.context import Context
from prescreen.pipeline.fitted import Fitted
from prescreen.pipeline.rows import Rows
from prescreen.pipeline.select import perturbed
from prescreen.runner.task import CLEAN, Perturbation, Task, condition_name
from prescreen.spec.study import NoiseSpec

# Scoring each question's errors alone takes this many of a fit's held-out rows at most.
MOST_ROWS = 2000
_CELLS_AT_ONCE = 2_000_000


def under_noise(task: Task, noises: Sequence[NoiseSpec]) -> Iterator[Task]:
    """The clean fit, which also meets noisy held-out rows, and a refit for each noisy training."""
    # Balanced beforehand, the rows are no longer answers that could be misreported.
    noises = noises if task.protocol != "balance_before_split" else []
    conditions: list[tuple[str, Perturbation | None]] = [(CLEAN, None)]
    for noise in noises:
        for rate in dict.fromkeys(noise.rates):
            yield from _refits(task, noise, rate)
            if "test" in noise.when:
                conditions.append((condition_name(noise, "test", rate), _every_draw(noise, rate)))
    if task.is_main and task.split.held_out and task.split.repeat == 0:
        alone = tuple(_every_draw(n, max(n.rates)) for n in noises if n.by_question)
        task = replace(task, by_question=alone)
    yield replace(task, conditions=tuple(conditions))


def _every_draw(noise: NoiseSpec, rate: float) -> Perturbation:
    return Perturbation(noise, rate, tuple(range(noise.repeats)))


def _refits(task: Task, noise: NoiseSpec, rate: float) -> Iterator[Task]:
    whens = [when for when in ("train", "both") if when in noise.when]
    # One fit serves both, unless it peeks at the held-out rows, in which they differ.
    groups = [[when] for when in whens] if task.protocol == "tune_on_test" else [whens]
    for group in filter(None, groups):
        for draw in range(noise.repeats):
            drawn = Perturbation(noise, rate, (draw,))
            conditions = tuple(
                (condition_name(noise, when, rate), drawn if when == "both" else None)
                for when in group
            )
            yield replace(
                task, conditions=conditions, training_noise=drawn, explainers=(), development=None
            )


def noisy(rows: Rows, noise: Perturbation | None, draw: int, side: str, context: Context) -> Rows:
    """The model has no part in the seed, so every model meets the same copies."""
    return rows if noise is None else perturbed(rows, noise.noise, noise.rate, context, side, draw)


def check_order(noise: Noise, rows: Rows) -> None:
    """A little noise must leave most answers as they were. If not, the rows were reordered."""
    after = rows.with_answers(noise.apply(rows, 0.05, np.random.default_rng(0))).codes
    with np.errstate(all="ignore"):
        alike = pd.DataFrame(rows.codes).rank().corrwith(pd.DataFrame(after).rank()).dropna()
    if len(rows) >= 20 and len(alike) and alike.abs().median() < 0.5:
        raise PluginError(
            f"The noise {noise.name!r} gives the rows back in another order.",
            "Keep each row in its place, or keep its index.",
        )


def noisy_training(task: Task, clean: Rows, context: Context) -> Rows:
    if task.training_noise is None:
        return clean
    (draw,) = task.training_noise.draws
    training = noisy(clean, task.training_noise, draw, "train", context)
    if clean.peek is None:
        return training
    split, noise = next(iter(task.split.held_out)), task.conditions[0][1]
    peek = noisy(clean.peek.held_out_from(clean), noise, draw, split, context)
    return replace(training, peek=peek)


def by_question(
    fitted: Fitted, rows: Rows, places: Any, noise: Perturbation, split: str, context: Context
) -> dict[str, Any]:
    """The risks that change when only one question is misreported, for each question and draw."""
    sample = np.sort(rng_of(rows.seed, "by question").permutation(len(rows))[:MOST_ROWS])
    clean, frames = rows.codes_of(fitted.names)[sample], []
    for draw in noise.draws:
        wrong = noisy(rows, noise, draw, split, context).codes_of(fitted.names)[sample]
        row, question = np.nonzero((wrong != clean) & ~(np.isnan(wrong) & np.isnan(clean)))
        risk, step = np.empty(len(row)), max(1, _CELLS_AT_ONCE // max(1, clean.shape[1]))
        for part in (slice(at, at + step) for at in range(0, len(row), step)):
            codes = clean[row[part]]
            codes[np.arange(len(codes)), question[part]] = wrong[row[part], question[part]]
            risk[part] = fitted.risk(codes)
        found = {"question": question, "place": places[sample][row], "risk": risk}
        frames.append(pd.DataFrame(found).assign(draw=draw))
    return {"split": split, "places": places[sample], "changes": pd.concat(frames)}
