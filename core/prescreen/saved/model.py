"""A saved model, as a user meets it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from prescreen.cohort.source import load_data
from prescreen.components import Component
from prescreen.data import Data
from prescreen.pipeline.fitted import Fitted
from prescreen.registry import Registry
from prescreen.saved.file import deserialise, read_header
from prescreen.saved.reading import read_answers
from prescreen.spec.refs import dataset_mapping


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
        """People at this risk or more are flagged."""
        return self.fitted.threshold

    def predict(self, data: pd.DataFrame | str | os.PathLike[str]) -> pd.Series:
        """The risk of each row of a data frame or a table file."""
        if isinstance(data, pd.DataFrame):
            loaded, index = Data(data), data.index
        else:
            loaded, index = (
                load_data(dataset_mapping(Path(data)), self.registry, "prediction"),
                None,
            )
        codes = read_answers(loaded, self.fitted.questions, self.header["columns"])
        return pd.Series(self.fitted.risk(codes), index, name="risk")


def load_model(
    path: str | os.PathLike[str], *, plugins: Iterable[type[Component]] = ()
) -> SavedModel:
    """Open a file from a run's `models/`. `plugins` are classes that no package brings."""
    header, registry = read_header(Path(path)), Registry(plugins)
    fitted = deserialise(Path(path), registry)
    return SavedModel(header["model"], header["outcome"], fitted, header, registry)
