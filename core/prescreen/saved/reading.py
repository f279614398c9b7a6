"""Loads new people's data as a saved model's study loaded its own."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from prescreen.cohort.source import load_data
from prescreen.data import Data
from prescreen.errors import DataError
from prescreen.questions import fold_text
from prescreen.registry import Registry
from prescreen.saved.manifest import Manifest
from prescreen.spec.refs import DatasetRef, dataset_mapping

NewData: TypeAlias = pd.DataFrame | str | os.PathLike[str]


def describe_dataset(ref: DatasetRef, registry: Registry) -> dict[str, Any] | None:
    """The dataset without its files, if it reads any."""
    dataset = ref.build(registry)
    if "path" not in ref.options:
        return None
    local = {*dataset.file_options, *(name for name, value in dataset if isinstance(value, Path))}
    return {"use": ref.use, "with": {k: v for k, v in ref.options.items() if k not in local}}


def load_new(
    data: NewData, manifest: Manifest, options: Mapping[str, Any], registry: Registry
) -> Data:
    """Load with the study's dataset. Any single table of the same questions serves too."""
    recipe, frame = manifest.recipe, data if isinstance(data, pd.DataFrame) else None
    asked = [question.name for alert in manifest.alerts or () for question in alert.questions]
    ids, times = ([recipe.roles[role]] if role in recipe.roles else [] for role in ("id", "time"))
    wanted = {*map(fold_text, [*recipe.columns, *recipe.where, *asked, *ids, *times])}
    load = partial(load_data, registry=registry, purpose="prediction", wanted=wanted, verbatim=ids)
    table = dataset_mapping(Path("data.csv" if isinstance(data, pd.DataFrame) else data))
    dataset = recipe.dataset if frame is None else None
    own = {"use": dataset["use"], "with": dataset["with"] | table["with"]} if dataset else table
    if "as_of" in options and "as_of" not in registry.find("dataset", own["use"]).cls.model_fields:
        raise DataError("This model's data has no daily records.", "Drop --as-of.")
    try:
        return load(own | {"with": own["with"] | options}, frame=frame)
    except DataError as error:
        if own["use"] == table["use"] or not Path(table["with"]["path"]).is_file():
            raise
        found = load(table | {"with": table["with"] | options})
        note = f"Read as a plain table, as {own['use']} cannot read it: {error.problems[0].cause}"
        return replace(found, notes=[note, *found.notes])
