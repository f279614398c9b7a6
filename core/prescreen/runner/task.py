"""A task: one model fitted on one set of training rows, and all that is asked of that fit."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from prescreen.hashing import key_of
from prescreen.spec.stages import ModelSpec
from prescreen.spec.study import ExplainSpec, NoiseSpec, Validation
from prescreen.splits import Split

HONEST = "honest"
CLEAN = "clean"


def condition_name(noise: NoiseSpec, when: str, rate: float) -> str:
    return f"{noise.title}:{when}:{rate:g}"


@dataclass(frozen=True)
class Perturbation:
    noise: NoiseSpec
    rate: float
    draws: tuple[int, ...] = (0,)

    @property
    def parts(self) -> tuple[object, ...]:
        return self.noise.use, self.noise.options, self.rate, self.draws


@dataclass(frozen=True)
class Task:
    """A plain value. Its key covers all that its result depends on, and not the model's name."""

    outcome: str
    model: ModelSpec
    protocol: str
    split: Split
    validation: Validation
    seed: int
    sensitivity: float
    min_people: int
    world: str
    """A digest of the cohort, the core and the libraries."""
    code: str
    """A digest of the code of every component that the task uses."""
    conditions: tuple[tuple[str, Perturbation | None], ...] = ((CLEAN, None),)
    """Each condition's name, and the noise that its held-out rows get."""
    training_noise: Perturbation | None = None
    by_question: tuple[Perturbation, ...] = ()
    """The noise that its held-out rows also get in one question at a time."""
    explainers: tuple[ExplainSpec, ...] = ()
    expected: tuple[str, ...] = ()
    """The questions along which the audit follows the risk."""
    all_cores: bool = False
    development: NDArray[np.intp] | None = None
    """The rows that the saved model learns from, if this fit's risks must be put on its scale."""

    @property
    def is_main(self) -> bool:
        """Honest, and trained on clean answers: the fits that exhibits and saved models use."""
        return self.protocol == HONEST and self.training_noise is None

    @property
    def saves(self) -> bool:
        return self.is_main and self.split.is_final

    @property
    def only_split(self) -> bool:
        """Whether the study has no folds."""
        return self.validation.folds is None and self.validation.by is None

    def draws(self, noise: Perturbation | None) -> tuple[int, ...]:
        """The draws of a condition in which the held-out rows get this noise."""
        drawn = noise or self.training_noise
        return drawn.draws if drawn else (0,)

    @cached_property
    def key(self) -> str:
        split = self.split
        return key_of(
            (self.world, self.code, self.seed, self.sensitivity, self.min_people, self.protocol),
            self.model.model_dump(mode="json", exclude={"name"}),
            (split.repeat, split.fold, split.train, dict(split.held_out)),
            [(name, noise and noise.parts) for name, noise in self.conditions],
            self.training_noise and self.training_noise.parts,
            self.development,
            [(alone.noise.title, alone.parts) for alone in self.by_question],
            [(e.title, e.use, e.options, self.expected, self.only_split) for e in self.explainers],
        )

    def __str__(self) -> str:
        how = [self.protocol] if self.protocol != HONEST else []
        how += [self.conditions[0][0]] if self.training_noise else []
        return ", ".join([f"{self.model.name} for {self.outcome}", *how, str(self.split)])
