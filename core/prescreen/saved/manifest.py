"""What a model's file says beside the estimator, as plain data."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from prescreen.cohort.alerts import Alert
from prescreen.cohort.recipe import Recipe, Record


class Share(NamedTuple):
    """A share of some people, with its exact 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, share: float, people: int) -> Share:
        count, rest = share * people, (1 - share) * people
        low = betaincinv(count, rest + 1, 0.025) if count > 1e-9 else 0
        high = betaincinv(count + 1, rest, 0.975) if rest > 1e-9 else 1
        return cls(float(share), float(low), float(high))

    def __str__(self) -> str:
        return "{:.0%} (95% interval {:.0%} to {:.0%})".format(*self)


class Cuts(Record):
    """What the study's held-out people showed at each cut, on the saved model's scale."""

    cuts: list[float]
    """Risks, highest first."""
    sensitivity: list[float]
    cases: int
    """The people behind those sensitivities."""
    line: tuple[float, float]
    """The logistic line from a risk to the share of cases."""
    mean_risk: float

    def cut_for(self, sensitivity: float) -> float:
        """The highest risk that finds this share of the cases."""
        return self.cuts[int(np.searchsorted(self.sensitivity, sensitivity - 1e-9))]

    def sensitivity_at(self, cut: float) -> Share:
        reached = int(np.searchsorted(-np.array(self.cuts), -cut, side="right"))
        return Share.of(self.sensitivity[reached - 1] if reached else 0, self.cases)


class Card(Record):
    """What a model's validation showed."""

    text: str
    """Its cohort, outcome, questions and figures, for a reader."""
    beats_chance: bool
    sensitivity: float
    """The share of cases that its list aims to find, unless told otherwise."""
    held_out: Cuts | None
    """None if its validation failed."""
    holds_rows: bool
    caution: str = ""
    """What a later test showed, if that was clearly worse than its cut promises."""


class Manifest(Record):
    """All that a saved model needs to read new people and to list them, but for its estimator."""

    model: str
    outcome: str
    card: Card
    recipe: Recipe
    alerts: list[Alert] | None
    """None for a model from before alerts were saved."""
    urgent_help: str = ""
    ahead: bool
    """Whether the outcome is a later visit's."""
    fewest_answers: int
    """Someone who gave fewer is not scored."""
    versions: dict[str, str]
    plugins: dict[str, str]
    """The package of each model component that the estimator needs."""
