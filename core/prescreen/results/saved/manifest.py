"""What a model's file says beside the estimator, as plain data."""

from __future__ import annotations

from prescreen.cohort.alerts import Alert
from prescreen.cohort.recipe import Recipe, Record
from prescreen.scoring.cuts import Cuts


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
    """The package of each model and imputer that it needs."""
