"""A fitted model: from answers to risks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prescreen.pipeline.calibrate import Line, risks_of
from prescreen.pipeline.em import Normal
from prescreen.pipeline.estimator import gives_margins, scores_of
from prescreen.pipeline.prepare import Encoder, Feature, Preparer
from prescreen.pipeline.rows import Rows
from prescreen.questions import Question


@dataclass(frozen=True, eq=False)
class Fitted:
    """The questions that a model uses, their preparation, its estimator and its calibration."""

    questions: tuple[Question, ...]
    preparer: Preparer
    estimator: Any
    """The fitted classifier, or the share of cases if no question was of use."""
    calibration: Line | None
    threshold: float
    details: dict[str, Any] = field(default_factory=dict)
    """What each stage left for the report. It is not saved with the model."""
    portable: Callable[[Any], Any] | None = None
    """Gives the form in which the estimator is saved."""

    @property
    def names(self) -> list[str]:
        return [question.name for question in self.questions]

    def risk(self, rows: Rows | NDArray[np.float64]) -> NDArray[np.float64]:
        """The risk of each row; an array holds codes, with a column for each of `questions`."""
        codes = rows.codes_of(self.names) if isinstance(rows, Rows) else rows
        return self.risk_of_prepared(self.preparer.transform(codes))

    def scores(self, codes: NDArray[np.float64]) -> NDArray[np.float64]:
        """The estimator's own probabilities, or else its margins, before any calibration."""
        return scores_of(self.estimator, self.preparer.transform(codes))

    def risk_of_prepared(self, prepared: NDArray[Any]) -> NDArray[np.float64]:
        scores = scores_of(self.estimator, prepared)
        return np.asarray(risks_of(scores, gives_margins(self.estimator), self.calibration), float)

    # Saved models hold this state and this class's name, so both are part of their format.
    def __getstate__(self) -> dict[str, Any]:
        encoders = [
            vars(encoder) | {"features": [list(feature) for feature in encoder.features]}
            for encoder in self.preparer.encoders
        ]
        return {
            "questions": [asdict(question) for question in self.questions],
            "encoders": encoders,
            "dtype": self.preparer.dtype,
            "normal": self.preparer.normal and vars(self.preparer.normal),
            "estimator": self.portable(self.estimator) if self.portable else self.estimator,
            "calibration": self.calibration,
            "threshold": self.threshold,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        encoders = tuple(
            Encoder(**saved | {"features": tuple(Feature(*f) for f in saved["features"])})
            for saved in state["encoders"]
        )
        normal = Normal(**state["normal"]) if state.get("normal") else None
        vars(self).update(
            {name: state[name] for name in ("estimator", "calibration", "threshold")},
            questions=tuple(Question(**question) for question in state["questions"]),
            preparer=Preparer(encoders, state["dtype"], normal),
            details={},
            portable=None,
        )
