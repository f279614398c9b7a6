"""Searches a model's options."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from prescreen.spec.stages import Range, Tune

GRID_POINTS = 3
Candidate = dict[str, Any]


def count_trials(tune: Tune) -> int:
    grid = math.prod(len(_points(values)) for values in tune.space.values())
    if tune.search == "grid":
        return grid
    finite = not any(isinstance(values, Range) for values in tune.space.values())
    return min(grid, tune.trials) if finite else tune.trials


def search(tune: Tune, merit: Callable[[Candidate], float], seed: int) -> None:
    """Call `merit` on each candidate that the search proposes."""
    if tune.search == "grid" or count_trials(tune) < tune.trials:
        for values in itertools.product(*map(_points, tune.space.values())):
            merit(dict(zip(tune.space, values, strict=True)))
    elif tune.search == "random":
        rng = np.random.default_rng(seed)
        for _ in range(tune.trials):
            merit({name: _at(values, rng.random()) for name, values in tune.space.items()})
    else:
        _bayesian(tune, merit, seed)


def _is_whole(values: Range) -> bool:
    return isinstance(values.low, int) and isinstance(values.high, int)


def _at(values: list[Any] | Range, position: float) -> Any:
    """The value this far, from 0 to 1, along a list or a range."""
    if not isinstance(values, Range):
        return values[int(position * len(values))]
    low, high = values.low, values.high
    value = low * (high / low) ** position if values.log else low + (high - low) * position
    return round(value) if _is_whole(values) else min(float(value), float(high))


def _points(values: list[Any] | Range) -> list[Any]:
    if not isinstance(values, Range):
        return values
    return list(dict.fromkeys(_at(values, p) for p in np.linspace(0, 1, GRID_POINTS).tolist()))


def _bayesian(tune: Tune, merit: Callable[[Candidate], float], seed: int) -> None:
    import optuna

    def propose(trial: Any, name: str, values: list[Any] | Range) -> Any:
        if not isinstance(values, Range):
            # By place, as optuna takes no lists or mappings as choices.
            return values[trial.suggest_categorical(name, list(range(len(values))))]
        draw = trial.suggest_int if _is_whole(values) else trial.suggest_float
        return draw(name, values.low, values.high, log=values.log)

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(
        seed=seed, n_startup_trials=min(10, max(2, tune.trials // 3))
    )
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for _ in range(tune.trials):
        trial = study.ask()
        candidate = {name: propose(trial, name, values) for name, values in tune.space.items()}
        study.tell(trial, max(merit(candidate), -1e9))
