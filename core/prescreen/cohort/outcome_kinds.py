"""The kinds of outcome. Each owns its truth, its predictions, its strata and its metrics."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from prescreen.errors import DataError
from prescreen.metrics.scored import Scored
from prescreen.spec.metrics import with_added


class OutcomeKind(ABC):
    """What a model predicts. A component lists the kinds that it serves in its `outcomes`."""

    name: ClassVar[str]

    @abstractmethod
    def truth(self, values: NDArray[np.float64]) -> NDArray[Any]:
        """What models learn, from each row's known outcome. `DataError` if none could."""

    @abstractmethod
    def strata(self, truth: NDArray[Any]) -> NDArray[Any]:
        """A number for each row, which splits spread evenly."""

    @abstractmethod
    def scored(self, truth: NDArray[Any], predictions: NDArray[Any], threshold: float) -> Scored:
        """A model's predictions beside the truth, as the metrics take them."""

    @abstractmethod
    def metrics(self, added: Iterable[str] = ()) -> list[str]:
        """The names of the metrics that judge it, among them the plugins' `added` ones."""


class Binary(OutcomeKind):
    """Yes or no: the truth is 1 for a case and 0 otherwise, and a prediction is a risk."""

    name = "binary"

    def truth(self, values: NDArray[np.float64]) -> NDArray[np.int8]:
        cases, others = (int((values == value).sum()) for value in (1, 0))
        if not (cases and others):
            raise DataError(
                f"The outcome has {cases:,} cases and {others:,} non-cases, and a model "
                "needs both.",
                "Check its `positive` or `cutoff`, and `where`.",
            )
        return values.astype(np.int8)

    def strata(self, truth: NDArray[Any]) -> NDArray[Any]:
        return truth

    def scored(self, truth: NDArray[Any], predictions: NDArray[Any], threshold: float) -> Scored:
        return Scored.plain(truth, predictions, predictions >= threshold)

    def metrics(self, added: Iterable[str] = ()) -> list[str]:
        return with_added(added)


BINARY = Binary()
