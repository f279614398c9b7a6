"""Permutation importance, by whole questions."""

from __future__ import annotations

import textwrap
from typing import Any

import numpy as np
import pandas as pd

import prescreen

DRAWN = 15


def permute(
    model: prescreen.Fitted,
    rows: prescreen.Rows,
    context: prescreen.Context,
    repeats: int,
    most: int,
) -> prescreen.Attributions:
    rng, auc = np.random.default_rng(context.seed), context.metric("auc")
    places = np.sort(rng.permutation(len(rows))[:most])
    sample = rows.take(places)
    prepared, features = sample.prepared, np.array([f.question for f in sample.features])
    risk = model.risk_of_prepared(prepared)
    shuffles = np.concatenate([rng.permutation(len(places)) for _ in range(repeats)])
    copies, values, lost = np.tile(prepared, (repeats, 1)), {}, {}
    for name in model.names:
        own = np.flatnonzero(features == name)
        before = copies[:, own]
        copies[:, own] = before[shuffles]
        shuffled = model.risk_of_prepared(copies).reshape(repeats, -1)
        copies[:, own] = before
        values[name] = risk - shuffled.mean(axis=0)
        lost[name] = auc(sample.truth, risk) - np.mean([auc(sample.truth, r) for r in shuffled])
    return prescreen.Attributions(pd.DataFrame(values, places), "risk", {"auc_lost": lost})


def permutation_exhibits(results: prescreen.Results) -> list[prescreen.Exhibit]:
    # A question that a fold's model did not use costs that fold nothing.
    lost = pd.DataFrame([fold.details["auc_lost"] for fold in results.attributions]).fillna(0)
    if lost.empty:
        return []
    moved = pd.concat([fold.values for fold in results.attributions]).fillna(0).abs().mean()
    table = pd.DataFrame(
        {
            "Question": [results.questions[name].label for name in lost],
            "AUC lost": lost.mean(),
            "Lowest fold": lost.min(),
            "Highest fold": lost.max(),
            "Mean change in risk": moved[lost.columns],
        }
    ).sort_values("AUC lost", ascending=False)
    caption = (
        "What the model loses on held-out people when one question's answers are shuffled among "
        "them. Questions that say the same thing hide each other."
    )
    return [
        prescreen.Figure(
            "What the model relies on",
            lambda figure: _draw(figure, table.head(DRAWN)),
            f"{caption} Lines span the folds.",
            (7.0, 0.8 + 0.22 * min(DRAWN, len(table))),
        ),
        prescreen.Table("Permutation importance", table, caption, shown=5),
    ]


def _draw(figure: Any, table: pd.DataFrame) -> None:
    axes, places = figure.subplots(), np.arange(len(table))
    axes.barh(places, table["AUC lost"], height=0.62)
    axes.hlines(places, table["Lowest fold"], table["Highest fold"], color="0.2", linewidth=0.8)
    axes.axvline(0, color="0.6", linewidth=0.8)
    axes.set_yticks(places, [textwrap.shorten(q, 55, placeholder="…") for q in table["Question"]])
    axes.set(xlabel="AUC lost", ylim=(len(table) - 0.4, -0.6))
