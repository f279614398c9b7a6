"""A saved model, as a user meets it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen.components import Component
from prescreen.errors import DataError, PluginError
from prescreen.pipeline.fitted import Fitted
from prescreen.registry import Registry
from prescreen.saved.enough import is_enough
from prescreen.saved.file import deserialise, read_header, versions_to_install
from prescreen.saved.reading import Answers, answered, load_frame, load_new, read_answers

NewData: TypeAlias = pd.DataFrame | str | os.PathLike[str]

# Prepared answers are many times as wide as the answers, so large files are scored in parts.
_CELLS_AT_ONCE = 8_000_000
# Single precision differs this much between processors.
_SAME_RISK = 1e-5


@dataclass(frozen=True)
class SavedModel:
    """Gives new people's risks. It ranks people for interview, and does not diagnose."""

    name: str
    outcome: str
    fitted: Fitted = field(repr=False)
    header: Mapping[str, Any] = field(repr=False)
    registry: Registry = field(repr=False)

    @property
    def questions(self) -> list[str]:
        """The columns that `predict` needs."""
        return self.fitted.names

    @property
    def threshold(self) -> float:
        """The risk at which the study flagged people."""
        return self.fitted.threshold

    @property
    def card(self) -> str:
        """Its cohort, outcome, questions and validated figures, as plain text."""
        return str(self.header["card"])

    def predict(self, data: NewData, **options: Any) -> pd.Series:
        """Each row's risk, or NaN if it has too few answers. `options` are the dataset's."""
        answers = self.read(data, **options)
        risks = pd.Series(self.risks(answers.codes), name="risk")
        if not isinstance(data, pd.DataFrame):
            return risks
        # Rows that are nobody's, such as a survey's previews, were left out.
        risks = risks.set_axis(answers.sheet.data.table.index).reindex(range(len(data)))
        return risks.set_axis(data.index)

    def read(self, data: NewData, **options: Any) -> Answers:
        if isinstance(data, pd.DataFrame):
            loaded = load_frame(data, self.header, options, self.registry)
        else:
            loaded = load_new(Path(data), self.header, options, self.registry)
        return read_answers(loaded, self.fitted.questions, self.header)

    def risks(self, codes: NDArray[np.float64]) -> NDArray[np.float64]:
        enough = is_enough(answered(codes, self.header["columns"]), self.header["needs"])
        return np.where(enough, self.risks_regardless(codes), np.nan)

    def risks_regardless(self, codes: NDArray[np.float64]) -> NDArray[np.float64]:
        """Risks, however few the answers."""
        step = max(1, _CELLS_AT_ONCE // max(1, len(self.fitted.preparer.features)))
        parts = [self.fitted.risk(codes[n : n + step]) for n in range(0, len(codes), step)]
        return np.concatenate(parts or [np.empty(0)])


def load_model(
    path: str | os.PathLike[str], *, plugins: Iterable[type[Component]] = ()
) -> SavedModel:
    """Open a file from a run's `models/`. `plugins` are classes that no package brings."""
    path, registry = Path(path), Registry(plugins)
    header = read_header(path)
    for name, package in header["plugins"].items():
        if name not in registry.names("model"):
            raise PluginError(
                f"This model needs the plugin {name!r}, which is not installed.",
                f"Install {package}.",
                place=path,
            )
    fitted = deserialise(path, registry, header["versions"])
    if not _answers_as_before(fitted, header["profile"]):
        raise DataError(
            "With the libraries installed here, this model no longer gives the risks that it did.",
            versions_to_install(header["versions"]),
            place=path,
        )
    return SavedModel(header["model"], header["outcome"], fitted, header, registry)


def _answers_as_before(fitted: Fitted, profile: Mapping[str, Any]) -> bool:
    try:
        risks = fitted.risk(np.array(profile["probes"], dtype=float))
    except Exception:
        # Another version's estimator can fail in any way.
        return False
    return bool(np.allclose(risks, profile["risks"], rtol=0, atol=_SAME_RISK))
