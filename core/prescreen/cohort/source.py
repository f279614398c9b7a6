"""Loads one dataset, and finds the rows and outcomes that a study takes from it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen.cohort.ahead import target_of
from prescreen.cohort.checks import doubtful_codes
from prescreen.cohort.outcomes import Target
from prescreen.cohort.sheet import Sheet
from prescreen.cohort.where import kept_by, requirement
from prescreen.errors import DataError, PluginError, Problems
from prescreen.plugin.data import Data, Request
from prescreen.plugin.registry import Registry
from prescreen.spec.outcomes import Outcome
from prescreen.spec.refs import DatasetRef, validate
from prescreen.spec.study import Study


def load_data(
    spec: Any,
    registry: Registry | None = None,
    purpose: Literal["study", "prediction"] = "study",
    wanted: Collection[str] | None = None,
    frame: pd.DataFrame | None = None,
    verbatim: Collection[str] = (),
) -> Data:
    """Load a dataset that is written like a spec's `data`: a path, a name or a mapping.

    The other arguments are those of its `Request`.
    """
    registry = registry or Registry()
    ref = spec if isinstance(spec, DatasetRef) else validate(DatasetRef, spec, registry)
    request = Request(
        purpose,
        partial(load_data, registry=registry, purpose=purpose, verbatim=verbatim),
        wanted,
        frame,
        verbatim,
    )
    try:
        data = ref.build(registry).load(request)
    except OSError as error:
        if error.filename is None:
            raise
        raise DataError(f"{error.strerror}.", "Check the path.", place=error.filename) from None
    if not isinstance(data, Data):
        raise PluginError(
            f"The dataset {ref.use!r} returned a {type(data).__name__}.",
            "Return prescreen.Data(table).",
        )
    return data if data.source else replace(data, source=ref.use)


@dataclass(frozen=True)
class Source:
    """A table, the rows that `where` keeps, and every outcome on it."""

    sheet: Sheet
    people: NDArray[np.intp]
    """A number for each row's person. Copies of a row have one number."""
    kept: NDArray[np.bool_]
    dropped: Mapping[str, NDArray[np.intp]]
    """The rows that were left out, by reason."""
    targets: Mapping[str, Target]

    @cached_property
    def rows(self) -> NDArray[np.intp]:
        """The kept rows that have any of the outcomes."""
        return np.unique(np.concatenate([self.rows_of(name) for name in self.targets]))

    def rows_of(self, outcome: str) -> NDArray[np.intp]:
        return np.flatnonzero(self.kept & np.isfinite(self.targets[outcome].truth))


def default_outcomes(data: Data, registry: Registry) -> dict[str, Outcome]:
    return {name: validate(Outcome, outcome, registry) for name, outcome in data.outcomes.items()}


def open_source(
    data: Data, study: Study, outcomes: Mapping[str, Outcome], *, strict: bool = True
) -> Source:
    problems = Problems()
    sheet = Sheet(data, study.columns, problems, strict=strict)
    kept, dropped = np.ones(len(sheet), dtype=bool), {}
    for reason, unusable in data.unusable.items():
        dropped[reason], kept = np.flatnonzero(kept & unusable), kept & ~unusable
    for pattern, condition in study.where.items():
        with problems.at("where", pattern):
            name = sheet.one(pattern)
            meets = kept_by(sheet, name, condition)
            bounded = condition.min is not None or condition.max is not None
            if bounded and (doubts := doubtful_codes(sheet, [name])):
                raise DataError.of(doubts)
            if not (kept & meets).any():
                raise DataError("No row meets this condition.", "Loosen it.")
            dropped[f"Outside the study: {requirement(sheet[name], condition)}"] = np.flatnonzero(
                kept & ~meets
            )
            kept &= meets
    targets = {}
    for name, outcome in outcomes.items():
        with problems.at("outcomes", name):
            target = targets[name] = target_of(sheet, outcome, kept)
            target.kind.truth(target.truth[kept & np.isfinite(target.truth)])
    problems.raise_as(DataError)
    return Source(sheet, sheet.people, kept, dropped, targets)
