"""One section for each model: what its stages did, and its components' own exhibits."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from prescreen.components import Attributions
from prescreen.exhibits import Exhibit, Figure, Note, Results, Table
from prescreen.report.kept import first_with_selection, kept_exhibits
from prescreen.report.view import OutcomeView
from prescreen.runner.task import Task
from prescreen.runner.work import Result
from prescreen.spec.refs import Ref
from prescreen.spec.stages import ModelSpec
from prescreen.spec.study import ExplainSpec

Fits = list[tuple[Task, Result]]
Maker = Callable[[], Iterable[Exhibit]]


def stage_exhibits(view: OutcomeView, model: ModelSpec) -> Iterator[Exhibit]:
    fits = view.fits(model.name)
    if idle := sum(result["no_use"] for _, result in fits):
        text = (
            f"In {idle} of {len(fits)} fits no question was of use, so everyone got the prevalence."
        )
        yield Note("No questions", text)
    if unsettled := sum(not result["converged"] for _, result in fits):
        text = f"{unsettled} of {len(fits)} fits did not converge. Try a higher max_iter."
        yield Note("Convergence", text)
    if model.select is not None and fits:
        yield from kept_exhibits(view, model)
    final: Result = next((result["details"] for task, result in fits if task.split.is_final), {})
    if "tune" in final and model.tune is not None:
        caption = (
            f"The saved model's candidates, best first, on {model.tune.folds} inner folds. Each "
            "validated fit made its own search. These scores chose the model, so they flatter it."
        )
        yield Table("Tuning", final["tune"], caption, shown=5)
    if "threshold" in final:
        table = final["threshold"].astype({"fold": str})
        table.loc[len(table)] = ["mean", *table.iloc[:, 1:].mean()]
        table.columns = ["Inner fold", "Threshold", "Sensitivity", "Specificity", "AUC"]
        yield Table("Youden thresholds", table, "The saved model's threshold is their mean.")


def results_of(view: OutcomeView, model: ModelSpec, stage: str | None = None) -> Results:
    """What the model's fits left, with the details of its `select` or its `model` stage."""
    metrics = view.evaluation.metrics
    own = metrics[(metrics["outcome"] == view.name) & (metrics["model"] == model.name)]
    base = Results(view.name, model.name, view.questions, own)
    return _with_details(base, view.fits(model.name), stage) if stage else base


def component_exhibits(view: OutcomeView, model: ModelSpec) -> Iterator[Maker]:
    """For each component that served this model, a call that gives its exhibits."""
    study, fits, base = view.plan.study, view.fits(model.name), results_of(view, model)
    if not fits:
        return
    shows_selection = first_with_selection(view, model) is model
    used: list[tuple[Ref | None, Results]] = [
        (model.harden, base),
        (model.select if shows_selection else None, _with_details(base, fits, "select")),
        (model, _with_details(base, fits, "model")),
        *((noise, base) for noise in study.noise if noise.applies_to(model)),
    ]
    yield from (partial(ref.build(view.plan.registry).exhibits, r) for ref, r in used if ref)
    for explainer in study.explain:
        if found := list(_attributions(view, fits, explainer.title)):
            # A fit that kept no question has nothing to add to the others'.
            found = [fold for fold in found if len(fold.values)]
            yield partial(_explanations, view, explainer, replace(base, attributions=found))


def _explanations(view: OutcomeView, explainer: ExplainSpec, results: Results) -> list[Exhibit]:
    """Every model gets its tables, but only the best get figures, or they would bury the rest."""
    if not any(fold.values.any(axis=None) for fold in results.attributions):
        return [
            Note(f"Nothing for {explainer.title} to explain", "No answer moves this model's risks.")
        ]
    explained = {model.name for model in view.plan.study.models if explainer.applies_to(model)}
    drawn = results.model in [name for name in view.order if name in explained][: explainer.figures]
    exhibits = explainer.build(view.plan.registry).exhibits(results)
    return [exhibit for exhibit in exhibits if drawn or not isinstance(exhibit, Figure)]


def _with_details(base: Results, fits: Fits, stage: str) -> Results:
    left = [(task.split, result["details"].get(stage, {})) for task, result in fits]
    return replace(
        base,
        folds=[details for split, details in left if split.held_out and details],
        final=next((details for split, details in left if split.is_final), {}),
    )


def _attributions(view: OutcomeView, fits: Fits, explainer: str) -> Iterator[Attributions]:
    for task, result in fits:
        if found := result["attributions"].get(explainer):
            rows = view.evaluation.sample(view.name, next(iter(task.split.held_out))).rows
            values = found["values"].set_axis(rows[found["values"].index])
            yield Attributions(**found | {"values": values})
