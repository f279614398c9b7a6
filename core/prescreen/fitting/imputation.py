"""An imputer with what it learned."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prescreen.errors import PluginError
from prescreen.plugin.imputer import Imputer
from prescreen.plugin.registry import Registry
from prescreen.spec.refs import ImputerRef
from prescreen.storage.hashing import key_of
from prescreen.storage.store import Store


@dataclass(frozen=True, eq=False)
class Imputation:
    imputer: Imputer
    learned: Mapping[str, Any]

    def completions(self, table: NDArray[Any]) -> list[NDArray[Any]]:
        shape, found = table.shape, list(self.imputer.complete(self.learned, table))
        if not found or any(np.shape(own) != shape or np.isnan(own).any() for own in found):
            raise PluginError(
                f"The imputer {self.imputer.name!r} did not complete the table.",
                "Give a list of one or more tables of the same shape, without NaN.",
            )
        return found


Learner = Callable[[ImputerRef, NDArray[Any], NDArray[np.int8], int], Imputation]


def learn_imputation(
    ref: ImputerRef,
    table: NDArray[Any],
    truth: NDArray[np.int8],
    seed: int,
    registry: Registry | None = None,
    store: Store | None = None,
) -> Imputation:
    """With a `store`, models that have the same table learn from it once."""
    registry = registry or Registry()
    imputer = ref.build(registry)
    if store is None:
        return Imputation(imputer, imputer.learn(table, truth, seed))
    key = key_of(registry.fingerprint([imputer]), ref, table, table.shape, truth, seed)
    return Imputation(imputer, store.once(key, lambda: imputer.learn(table, truth, seed)))
