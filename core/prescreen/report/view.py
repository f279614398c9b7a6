"""A finished study, arranged for the report's sections."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from prescreen.cohort.cohort import Cohort
from prescreen.evaluation.comparison import Comparison
from prescreen.evaluation.cuts import ListCut, on_the_saved_scale
from prescreen.evaluation.estimates import Estimate
from prescreen.evaluation.evaluate import Evaluation
from prescreen.evaluation.held import Line
from prescreen.metrics.scored import Scored
from prescreen.questions import OTHER, Question
from prescreen.report.disclosure import Disclosure
from prescreen.runner.plan import Plan
from prescreen.runner.task import CLEAN, HONEST, Task
from prescreen.runner.work import Result
from prescreen.spec.outcomes import RIVAL

SPLITS = {"cv": "cross-validation", "holdout": "the holdout", "external": "the external data"}
# With fewer cases or non-cases than this, an AUC's interval spans most of what is possible.
ENOUGH = 20
# More curves than this cannot be told apart.
DRAWN = 6


@dataclass
class StudyView:
    plan: Plan
    results: Mapping[str, Result]
    evaluation: Evaluation
    failed_exhibits: list[dict[str, str]] = field(default_factory=list)

    @cached_property
    def outcomes(self) -> list[OutcomeView]:
        return [OutcomeView(name, self) for name in self.plan.data.cohorts]

    @cached_property
    def disclosure(self) -> Disclosure:
        return Disclosure(self.plan.data, self.plan.study.privacy.min_people)

    @property
    def failures(self) -> list[dict[str, str]]:
        tasks = self.plan.tasks
        failed = [{"task": str(t), **f} for t in tasks for f in self.results[t.key]["failures"]]
        return [*failed, *self.failed_exhibits]


@dataclass
class OutcomeView:
    name: str
    study: StudyView

    @property
    def plan(self) -> Plan:
        return self.study.plan

    @property
    def evaluation(self) -> Evaluation:
        return self.study.evaluation

    @property
    def cohort(self) -> Cohort:
        return self.plan.data.cohorts[self.name]

    @cached_property
    def lines(self) -> list[Line]:
        """The models' lines. The last score alone is no model, and has a section of its own."""
        return [n for n in self.evaluation.held if n.outcome == self.name and n.model != RIVAL]

    @cached_property
    def splits(self) -> list[str]:
        """Those with honest results. Models are ranked on the first."""
        return [split for split in SPLITS if self.ranked(split)]

    def ranked(self, split: str) -> list[str]:
        honest = [line.model for line in self.lines if line[2:] == (split, HONEST, CLEAN)]
        return sorted(honest, key=lambda m: -np.nan_to_num(self.estimates(m, split)["auc"].value))

    @cached_property
    def order(self) -> list[str]:
        """Every model with a result, best first."""
        return list(dict.fromkeys(model for split in self.splits for model in self.ranked(split)))

    def drawn(self, split: str) -> dict[str, str]:
        """The models that figures show, each with the colour that it has in all of them."""
        best = enumerate(self.order[:DRAWN])
        return {model: f"C{place}" for place, model in best if model in self.ranked(split)}

    def estimates(self, model: str, split: str) -> Mapping[str, Estimate]:
        return self.evaluation[Line(self.name, model, split)]

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """For each split, the models' AUCs with verdicts that allow for their number."""
        return {
            split: Comparison({m: self.estimates(m, split)["auc"] for m in self.ranked(split)})
            for split in self.splits
        }

    def beats_chance(self, model: str) -> bool:
        """On the split that ranks the models."""
        ranked = self.splits and model in self.ranked(self.splits[0])
        return bool(ranked and self.comparisons[self.splits[0]].beats_chance(model))

    def list_cut(self, model: str) -> ListCut | None:
        """Where the saved model's list is cut, if it was validated."""
        splits = [split for split in self.splits if model in self.ranked(split)]
        held = {split: self.evaluation.held[Line(self.name, model, split)] for split in splits}
        if "cv" in held:
            held["cv"] = on_the_saved_scale(held["cv"], self.fits(model))
        samples = {split: self.evaluation.sample(self.name, split) for split in splits}
        return ListCut(held, samples, self.plan.study.screening.sensitivity) if held else None

    @cached_property
    def questions(self) -> dict[str, Question]:
        """The questions as exhibits may show them, with rare answers unnamed."""
        fits = (fit for model in self.plan.study.models for _, fit in self.fits(model.name))
        pooled = {name for fit in fits for name in fit["pooled"]}
        shown = (self.study.disclosure.question(question) for question in self.cohort.questions)
        return {
            q.name: replace(q, levels=(*q.levels, OTHER)) if q.name in pooled else q for q in shown
        }

    def scored(self, model: str, split: str) -> Scored:
        return self.evaluation.held[Line(self.name, model, split)].scored

    def fits(self, model: str) -> list[tuple[Task, Result]]:
        """The model's honest fits on clean answers, the final one last."""
        mine = [t for t in self.plan.tasks if (t.outcome, t.model.name) == (self.name, model)]
        done = [(task, self.study.results[task.key]) for task in mine if task.is_main]
        return [(task, result) for task, result in done if "details" in result]

    def titled(self, title: str, split: str) -> str:
        return f"{title} in {SPLITS[split]}" if len(self.splits) > 1 else title
