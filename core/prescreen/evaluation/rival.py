"""The obvious rival of a model that looks ahead: this visit's score alone, on the same splits."""

from __future__ import annotations

from collections.abc import Iterator

from prescreen.cohort.cohort import Cohort
from prescreen.evaluation.held import Held, Line, joined
from prescreen.metrics.scored import Scored
from prescreen.pipeline.calibrate import learn_line, risks_of
from prescreen.runner.plan import Plan
from prescreen.spec.outcomes import RIVAL
from prescreen.splits import Split


def rivals(plan: Plan) -> dict[Line, Held]:
    parts: dict[Line, list[Held]] = {}
    for outcome, cohort in plan.data.cohorts.items():
        for split in plan.splits[outcome]:
            for name, held in _predictions(cohort, split):
                parts.setdefault(Line(outcome, RIVAL, name), []).append(held)
    return {line: joined(held) for line, held in parts.items()}


def _predictions(cohort: Cohort, split: Split) -> Iterator[tuple[str, Held]]:
    """A rising curve from the training rows turns scores into risks, and keeps their order."""
    if cohort.sample.last_score is None:
        return
    truth = cohort.sample.truth[split.train] == 1
    line = learn_line(cohort.sample.last_score[split.train], truth, True)
    for name, places in split.held_out.items():
        sample = cohort.external if name == "external" and cohort.external else cohort.sample
        if sample.last_score is not None:
            risk, fold = risks_of(sample.last_score[places], True, line), max(split.fold, 0)
            scored = Scored.plain(sample.truth[places], risk, risk >= truth.mean())
            scored = scored.within(split.repeat, fold, name == "cv" and sample.site is not None)
            yield name, Held(scored, places, {(split.repeat, fold): 0.0})
