"""The base class of imputers."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from prescreen.plugin.components import Component

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Imputer(Component):
    """A way to fill in missing answers, for `prepare.impute`.

    It works on encoded and scaled tables of shape (rows, features), in which every feature of an
    unanswered question is NaN.
    """

    kind = "imputer"

    holds_rows: ClassVar[bool] = False
    """Whether what it learns holds people's own values, which a model's card must then say."""

    @abstractmethod
    def learn(self, table: NDArray[Any], truth: NDArray[np.int8], seed: int) -> Mapping[str, Any]:
        """All that `complete` needs, from the training rows, as numbers, lists and arrays.

        Models with the same table share it, and a saved model holds it.
        """

    @abstractmethod
    def complete(self, learned: Mapping[str, Any], table: NDArray[Any]) -> Sequence[NDArray[Any]]:
        """One or several versions of `table` without NaN. It may write on `table`.

        An estimator learns from the first, and risks are averaged over all. No row's values may
        depend on the other rows.
        """
