"""Opens a model of format 1 as one of today's format."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from prescreen.cohort.recipe import ColumnRecipe, Recipe
from prescreen.pipeline.distribution import Distribution
from prescreen.pipeline.fitted import Fitted
from prescreen.pipeline.pooling import Pool
from prescreen.saved.manifest import Card, Cuts, Manifest

Header = Mapping[str, Any]

_OLD_CLASS = {"__class__": "Fitted", "__module__": "prescreen.pipeline.fitted"}


def manifest_of(header: Header) -> Manifest:
    columns = {name: ColumnRecipe(**own) for name, own in header["columns"].items()}
    recipe = Recipe(columns=columns, **{key: header[key] for key in ("dataset", "roles", "where")})
    same = {key: header[key] for key in ("model", "outcome", "ahead", "versions", "plugins")}
    return Manifest(
        card=_card(header),
        recipe=recipe,
        alerts=None,
        fewest_answers=header["needs"]["count"],
        **same,
    )


def _card(header: Header) -> Card:
    """The old card is text alone, and its sensitivity is that of a cut which no list uses."""
    text = re.sub(r"\n  (Sensitivity|Specificity): .*", "", header["card"])
    lowest = re.search(r"\n  AUC: \S+ \(95% interval ([\d.]+)", text)
    held, goal = header["held_out"], header["sensitivity"]
    cuts = held and Cuts(cases=max(1, round(1 / held["sensitivity"][0]), len(held["cuts"])), **held)
    if cuts:
        cut = cuts.cut_for(goal)
        said = (
            f"\nThe list's cut is a risk of {cut:.1%}. Sensitivity: {cuts.sensitivity_at(cut)}.\n"
        )
        text = text.replace("\nQuestions (", f"{said}\nQuestions (", 1)
    beats_chance = bool(lowest and float(lowest[1]) > 0.5)
    return Card(
        text=text,
        beats_chance=beats_chance,
        sensitivity=goal,
        held_out=cuts,
        holds_rows=header["holds_rows"],
    )


def schema_of(schema: bytes) -> bytes:
    """skops names a class by its module, and `Fitted` now goes by its public name."""

    def renamed(node: dict[str, Any]) -> dict[str, Any]:
        return (
            node | {"__module__": Fitted.__module__} if _OLD_CLASS.items() <= node.items() else node
        )

    return json.dumps(json.loads(schema, object_hook=renamed)).encode()


def contents_of(fitted: Fitted, header: Header) -> tuple[Fitted, Any, Any]:
    """The model, which now averages over a blank that it never saw; its probes; and their risks."""
    profile, pools, distributions = header["profile"], [], []
    for question in fitted.questions:
        own = profile["questions"][question.name]
        values, shares = np.array(own["values"][:-1], float), np.array(own["shares"])
        whole = own["whole_range"]
        ends = (tuple(whole) if whole else (values[0], values[-1])) if question.is_number else None
        distributions.append(
            Distribution(np.array(own["edges"]), values, shares, ends, bool(whole))
        )
        pools.append(Pool(fill=None if shares[-1] else float(values[shares.argmax()])))
    fitted = replace(fitted, pools=tuple(pools), describe=partial(tuple, distributions))
    return fitted, np.array(profile["probes"], dtype=float), profile["risks"]
