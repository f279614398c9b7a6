"""The five hooks. A plugin implements any of them and returns component classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from prescreen.components import Dataset, Explainer, Model, Noise, Selector

hookspec = pluggy.HookspecMarker("prescreen")
hookimpl = pluggy.HookimplMarker("prescreen")


@hookspec
def prescreen_datasets() -> Sequence[type[Dataset]]:
    """Sources of a table with its codebook, for `data` and `external`."""
    return []


@hookspec
def prescreen_noise() -> Sequence[type[Noise]]:
    """Ways in which people misreport, for `noise` and `harden`."""
    return []


@hookspec
def prescreen_selectors() -> Sequence[type[Selector]]:
    """Ways to choose the questions that a model keeps, for `select`."""
    return []


@hookspec
def prescreen_models() -> Sequence[type[Model]]:
    """Classifiers, for `models`."""
    return []


@hookspec
def prescreen_explainers() -> Sequence[type[Explainer]]:
    """Ways to attribute a risk to the questions, for `explain`."""
    return []
