"""What the report says of people with several rows, of severity, and of the last score alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from prescreen.cohort.cohort import Sample
from prescreen.cohort.column import shown
from prescreen.evaluation.comparison import Comparison
from prescreen.evaluation.evaluate import subgroups_of
from prescreen.evaluation.held import Line
from prescreen.exhibits import Exhibit, Statistic, Table
from prescreen.privacy import people_by_group
from prescreen.report.view import OutcomeView
from prescreen.report.words import interval_cells, joined, metric_cells, with_interval
from prescreen.spec.outcomes import RIVAL

_MOST_GROUPS = 6


def people_exhibits(view: OutcomeView) -> Iterator[Exhibit]:
    sample = view.cohort.sample
    if sample.counts["people"] < len(sample):
        caption = "A person's rows resemble each other, so the people count for more than the rows."
        yield Table("People", _people(sample), " ".join([caption, *_gaps(sample)]))
    score = view.plan.data.source.targets[view.name].score
    if score is not None and (bands := view.plan.data.outcomes[view.name].severity):
        caption = "By the score that defines the outcome. A person counts in each band they reach."
        yield Table(
            "Severity",
            _severity(sample, score[sample.rows], bands, view.study.disclosure.least),
            caption,
            digits=2,
        )


def _people(sample: Sample) -> pd.DataFrame:
    each = pd.Series(sample.truth).groupby(sample.people).agg(["size", "mean"])
    groups = {
        "A case in every row": each["mean"] == 1,
        "A case in some rows": each["mean"].between(0, 1, inclusive="neither"),
        "A case in no row": each["mean"] == 0,
        "Everyone": each["size"] > 0,
    }
    sizes = {name: each["size"][members] for name, members in groups.items() if members.any()}
    rows = [
        (
            name,
            *(
                Statistic(cell, len(size), (n,))
                for n, cell in enumerate([len(size), int(size.sum()), _typical(size)])
            ),
        )
        for name, size in sizes.items()
    ]
    return pd.DataFrame(rows, columns=["Who", "People", "Rows", "Rows each: median (quartiles)"])


def _typical(values: pd.Series) -> str:
    return "{:,.4g} ({:,.4g} to {:,.4g})".format(*values.quantile([0.5, 0.25, 0.75]))


def _gaps(sample: Sample) -> Iterator[str]:
    if sample.time and sample.outcome_time and sample.time.type == "date":
        days = pd.Series(sample.outcome_time.values - sample.time.values).round()
        yield f"Days from a row to its outcome, as median (quartiles): {_typical(days)}."


def _severity(
    sample: Sample, score: np.ndarray, bands: dict[str, float], least: int
) -> pd.DataFrame:
    lows = list(bands.values())
    places = np.digitize(score + 1e-9, lows[1:])
    spans = [f"{shown(low)} or more" for low in lows]
    spans[:-1] = (f"{shown(a)} to under {shown(b)}" for a, b in pairwise(lows))
    spans[0] = f"under {shown(lows[1])}"
    table = pd.DataFrame({"Severity": list(bands), "Score": spans})
    groups: dict[str, np.ndarray] = {}
    for column in sample.subgroups:
        own = dict(subgroups_of(replace(sample, subgroups=[column]), least))
        # A subtraction would give the band of anyone who is in none of them.
        groups |= own if own and np.any(list(own.values()), axis=0).all() else {}
    groups = (groups if len(groups) <= _MOST_GROUPS else {}) | {"Rows": np.ones(len(sample), bool)}
    for name, members in groups.items():
        rows = np.bincount(places[members], minlength=len(bands)).tolist()
        people = people_by_group(places[members], sample.people[members], len(bands)).tolist()
        sums = [c.name for c in sample.subgroups if name == "Rows" or name.startswith(f"{c.name}=")]
        table[name] = [
            Statistic(rows[n], people[n], (name, *((by, n) for by in sums)))
            for n in range(len(bands))
        ]
    table["Share of rows"] = [
        Statistic(r / len(sample), p, ("share",)) for r, p in zip(rows, people, strict=True)
    ]
    table["People"] = [Statistic(count, count, ("people",)) for count in people]
    return table


def _has_rival(view: OutcomeView, split: str) -> bool:
    return Line(view.name, RIVAL, split) in view.evaluation.held


def rival_section(view: OutcomeView) -> Iterator[Exhibit]:
    for split in view.splits:
        if _has_rival(view, split):
            yield Table(
                view.titled("Models against the last score", split),
                pd.DataFrame(
                    _against(view, model, split) for model in [RIVAL, *view.ranked(split)]
                ),
                "The rival ranks people by this visit's score, and is scored on the same splits. "
                "A model is worth its questions only if its paired gain in AUC is above nought.",
                shown=100,
            )


def _gains(view: OutcomeView, split: str) -> Comparison:
    rival = view.estimates(RIVAL, split)["auc"]
    return Comparison({m: view.estimates(m, split)["auc"].less(rival) for m in view.ranked(split)})


def _against(view: OutcomeView, model: str, split: str) -> dict[str, object]:
    own = view.estimates(model, split)
    gain = {} if model == RIVAL else interval_cells("Gain", _gains(view, split).interval(model))
    return {"Model": model, **metric_cells(own, "auc", "interviews_saved"), **gain}


def rival_verdict(view: OutcomeView, split: str) -> Iterator[str]:
    if not _has_rival(view, split):
        return
    rival = view.estimates(RIVAL, split)["auc"]
    gains = _gains(view, split)
    better = [model for model in view.ranked(split) if gains.interval(model).low > 0]
    verdict = f"It is beaten by {joined(better, 5)}" if better else "No model is shown to beat it"
    yield f"The last score alone has an AUC of {with_interval(rival.interval)}. {verdict}."
