"""A model's stages in order. One set of inner predictions tunes, calibrates and sets the cut."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from prescreen.fitting.balance import share_after
from prescreen.fitting.calibrate import Calibration, learn_calibration, risks_of
from prescreen.fitting.context import Context
from prescreen.fitting.distribution import Distribution, learn_distribution, with_relations
from prescreen.fitting.estimator import gives_margins, scores_of, train, weighs_classes
from prescreen.fitting.fitted import Fitted
from prescreen.fitting.pooling import Pool
from prescreen.fitting.rows import Rows
from prescreen.fitting.select import offered, select, selected
from prescreen.fitting.threshold import for_sensitivity, youden_by_fold
from prescreen.fitting.tune import Candidate, search
from prescreen.metrics.scored import Scored
from prescreen.plugin.components import Model
from prescreen.spec.refs import validate
from prescreen.spec.stages import ModelSpec, Sensitivity, Tune
from prescreen.storage.hashing import key_of, seed_of


def fit(spec: ModelSpec, rows: Rows, context: Context, *, choose_on: Rows | None = None) -> Fitted:
    """Fit a model on training rows, through each of the stages that `spec` gives it.

    Under the shortcut `select_before_split`, `choose_on` are the rows to select questions on.
    """
    outermost, calls = rows.pools is None, len(rows.balanced)
    whole = rows = offered(spec, rows, context)
    details: dict[str, Any] = {}
    if spec.select is not None and choose_on is not None:
        names, details["select"] = select(spec, offered(spec, choose_on, context), context)
        rows = rows.keep([name for name in names if name in rows.names])
    elif spec.select is not None:
        rows, details["select"] = selected(spec, rows, context)
    trial = _Trial(spec, {}, rows, _InnerFolds(spec, rows, whole, context), context)
    if spec.tune is not None and rows.features:
        trial, details["tune"] = _tuned(spec.tune, trial)
        details["tuned"] = dict(trial.candidate)
    estimator = train(trial.build(rows), rows)
    details["balanced"] = any(rows.balanced[calls:])
    if isinstance(estimator, float):
        share = share_after(rows.truth, None)
        cut = spec.threshold if isinstance(spec.threshold, float) else share
        fitted = Fitted(rows.questions, rows.preparer, share, None, cut, details)
    else:
        details["model"] = dict(trial.model.details(estimator, rows))
        if spec.threshold == "youden":
            details["threshold"] = youden_by_fold(trial.risks)
        learned = estimator, trial.line, trial.threshold, details
        fitted = Fitted(rows.questions, rows.preparer, *learned, trial.model.portable)
    if not outermost or rows.pools is None:
        return fitted
    pools = tuple(rows.pools[name] for name in rows.names)
    return replace(fitted, pools=pools, describe=cache(partial(_described, rows, pools, context)))


def _described(rows: Rows, pools: Sequence[Pool], context: Context) -> tuple[Distribution, ...]:
    codes, people, least = rows.codes[rows.real], rows.people[rows.real], context.min_people
    found = [
        learn_distribution(q, codes[:, n], people, least) for n, q in enumerate(rows.questions)
    ]
    averaged = [place for place, pool in enumerate(pools) if pool.fill is not None]
    return with_relations(found, averaged, rows.questions, codes, rows.truth[rows.real], least)


def needs_calibration(spec: ModelSpec, model: Model, estimator: Any = None) -> bool:
    """Whether the spec asks for it, or leaves it open and the model gives no risks.

    Without the unfitted `estimator`, the answer goes by the model's options alone.
    """
    if spec.calibrate != "auto":
        return spec.calibrate == "sigmoid"
    are_risks = model.gives_risks and (estimator is None or hasattr(estimator, "predict_proba"))
    tilted = spec.balance is not None or weighs_classes(
        estimator if estimator is not None else spec.options
    )
    # Questions that were picked for fitting these rows make a model too sure of itself.
    return not are_risks or tilted or (spec.select is not None and not model.calibrates)


@dataclass
class _InnerFolds:
    """Training and validation rows, each pair selected and prepared once for all candidates."""

    spec: ModelSpec
    rows: Rows
    before_selection: Rows
    context: Context

    @cached_property
    def pairs(self) -> list[tuple[Rows, Rows]]:
        rows = self.rows
        if rows.test_rows is not None:
            return [(rows, rows.test_rows.held_out_from(rows))]
        source = rows if rows.reselect is None else self.before_selection
        training = [(self._part(source.take(train)), held) for train, held in rows.inner_splits()]
        return [(part, source.take(held).held_out_from(part)) for part, held in training]

    def _part(self, rows: Rows) -> Rows:
        if self.rows.reselect is None:
            return rows
        return selected(self.spec, rows, replace(self.context, inner=True))[0]


@dataclass
class _Trial:
    """One setting of a model's options. Inner predictions are made only if something needs them."""

    spec: ModelSpec
    candidate: Candidate
    rows: Rows
    folds: _InnerFolds
    context: Context = field(repr=False)

    @cached_property
    def model(self) -> Model:
        registry = self.context.registry
        cls: Any = registry.find("model", self.spec.use).cls
        model: Model = validate(cls, self.spec.options | self.candidate, registry)
        return model

    def build(self, rows: Rows) -> Any:
        return self.model.build(self.context.on(rows, "model", self.model))

    @cached_property
    def _unfitted(self) -> Any:
        return self.build(self.rows)

    @cached_property
    def scores(self) -> Scored:
        pairs = self.folds.pairs
        scores = [scores_of(train(self.build(a), a), b.prepared) for a, b in pairs]
        truth = np.concatenate([held.truth for _, held in pairs])
        fold = np.repeat(np.arange(len(pairs)), [len(held) for _, held in pairs])
        return replace(Scored.plain(truth, np.concatenate(scores), truth == 1), fold=fold)

    @cached_property
    def line(self) -> Calibration | None:
        if not needs_calibration(self.spec, self.model, self._unfitted):
            return None
        return learn_calibration(self.scores.risk, self.scores.truth, gives_margins(self._unfitted))

    @property
    def risks(self) -> Scored:
        risk = risks_of(self.scores.risk, gives_margins(self._unfitted), self.line)
        return replace(self.scores, risk=risk)

    @cached_property
    def threshold(self) -> float:
        rule = self.spec.threshold
        if isinstance(rule, float):
            return rule
        if isinstance(rule, Sensitivity):
            return for_sensitivity(self.risks, rule.sensitivity)
        if rule == "youden":
            return float(youden_by_fold(self.risks)["threshold"].mean())
        if self.line is None and (gives_margins(self._unfitted) or weighs_classes(self._unfitted)):
            return _even_cut(self._unfitted, self.rows)
        return share_after(self.rows.truth, None if self.line else self.spec.balance)


def _even_cut(estimator: Any, rows: Rows) -> float:
    """The share of cases as an estimator with class weights of its own sees it."""
    tilt = getattr(estimator, "scale_pos_weight", None)
    if tilt in (None, 1) or getattr(estimator, "class_weight", None):
        return 0.5
    share = share_after(rows.truth, rows.balancing)
    return float(tilt * share / (tilt * share + 1 - share))


def _tuned(tune: Tune, base: _Trial) -> tuple[_Trial, pd.DataFrame]:
    metric = base.context.metric(tune.metric)
    tried: dict[str, tuple[_Trial, float]] = {}

    def merit(candidate: Candidate) -> float:
        if (key := key_of(candidate)) not in tried:
            trial = replace(base, candidate=candidate)
            risks = trial.risks
            tried[key] = trial, metric.of(replace(risks, flagged=risks.risk >= trial.threshold))
            base.context.progress(len(tried), tune.candidates, "tuning")
        return metric.merit(tried[key][1])

    search(tune, merit, seed_of(base.rows.seed, "tune"))
    ranked = sorted(tried.values(), key=lambda pair: -metric.merit(pair[1]))
    table = [{k: _cell(v) for k, v in t.candidate.items()} | {metric.name: m} for t, m in ranked]
    return ranked[0][0], pd.DataFrame(table)


def _cell(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
