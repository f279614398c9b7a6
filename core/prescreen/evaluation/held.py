"""Gathers the tasks' predictions into one set for each line of the results."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from prescreen.metrics.scored import Scored
from prescreen.runner.task import CLEAN, HONEST, Task
from prescreen.splits import Index


class Line(NamedTuple):
    outcome: str
    model: str
    split: str
    protocol: str = HONEST
    condition: str = CLEAN


@dataclass(frozen=True)
class Held:
    """Held-out predictions. `places` are their rows in the sample, or -1 for made-up rows."""

    scored: Scored
    places: Index
    seconds: Mapping[tuple[int, int], float]
    """The time that each repeat's and fold's fit took."""

    @property
    def made_up(self) -> bool:
        return bool(self.places[0] < 0)


def gather(tasks: Sequence[Task], results: Mapping[str, Mapping[str, Any]]) -> dict[Line, Held]:
    """A line with a failed fold is left out whole: its other folds are not the same test."""
    parts: dict[Line, list[Held]] = {}
    failed = set()
    for task in tasks:
        result = results[task.key]
        given: dict[tuple[str, str], list[Held]] = {}
        for p in result["predictions"]:
            given.setdefault((p["split"], p["condition"]), []).append(_held(task, result, p))
        for split in task.split.held_out:
            for condition, _ in task.conditions:
                line = Line(task.outcome, task.model.name, split, task.protocol, condition)
                if (split, condition) in given:
                    parts.setdefault(line, []).extend(given[split, condition])
                else:
                    failed.add(line)
    return {line: joined(held) for line, held in parts.items() if line not in failed}


def _held(task: Task, result: Mapping[str, Any], given: Mapping[str, Any]) -> Held:
    # Each draw of noise counts as a further repeat, so that metrics average over the draws.
    repeats = 1 if task.split.is_final else task.validation.repeats
    repeat = task.split.repeat + given["draw"] * repeats
    risk, fold = given["risk"], max(task.split.fold, 0)
    scored = Scored.plain(given["truth"], risk, risk >= result["threshold"])
    scored = scored.within(repeat, fold, given["split"] == "cv" and bool(task.validation.by))
    return Held(scored, given["places"], {(repeat, fold): result["seconds"]})


def joined(parts: Sequence[Held]) -> Held:
    columns = zip(*(vars(part.scored).values() for part in parts), strict=True)
    return Held(
        Scored(*map(np.concatenate, columns)),
        np.concatenate([part.places for part in parts]),
        {fit: seconds for part in parts for fit, seconds in part.seconds.items()},
    )
