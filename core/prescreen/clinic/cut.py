"""How far down the list to interview, and what to expect from it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prescreen.errors import DataError
from prescreen.pipeline.calibrate import risks_of
from prescreen.saved.model import SavedModel


@dataclass(frozen=True)
class Expectation:
    """If the new people are like the study's: what its held-out people with such risks showed."""

    interviews: int
    found: float
    missed: float
    saved: float
    """The share of interviews saved, against calling people at random until as many are found."""


def _held_out(model: SavedModel) -> Any:
    if model.header["held_out"] is None:
        raise DataError(
            f"The validation of {model.name} failed, so nothing says where to cut its list.",
            "Mend the failure that its report names, and run the study again.",
        )
    return model.header["held_out"]


def cut_for(model: SavedModel, sensitivity: float) -> float:
    """The highest risk at which the held-out predictions found this share of the cases."""
    held = _held_out(model)
    return float(held["cuts"][np.searchsorted(held["sensitivity"], sensitivity - 1e-9)])


def expect(model: SavedModel, ranked: NDArray[np.float64], interviews: int) -> Expectation:
    """`ranked` are the scored people's risks, highest first."""
    chances = risks_of(ranked, False, tuple(_held_out(model)["line"]))
    found, missed = float(chances[:interviews].sum()), float(chances[interviews:].sum())
    saved = 1 - chances.mean() * interviews / found if interviews else 0.0
    return Expectation(interviews, found, missed, float(saved))
