"""`prescreen check`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from prescreen.toolkit.console import (
    DataPath,
    Settings,
    StudyFile,
    overrides_of,
    say,
    show_table,
)

if TYPE_CHECKING:
    from prescreen.running.plan import Plan


def check(study: StudyFile, data: DataPath = None, settings: Settings = None) -> None:
    """Check a study's spec and data, show the plan, and fit nothing."""
    from prescreen.api import plan_study

    plan = plan_study(study, data, overrides=overrides_of(settings))
    _show_columns(plan)
    for outcome in plan.data.cohorts:
        _show_outcome(plan, outcome)
    for note in [
        *plan.data.notes,
        *(f"Allowed: {cause}" for cause in plan.checked.findings.allowed),
    ]:
        say(f"Note: {note}")
    _show_plan(plan)


def _show_columns(plan: Plan) -> None:
    table = plan.checked.columns
    table["Missing"] = table["Missing"].map(lambda cell: f"{cell.value:.0%}")
    show_table(f"Columns of {plan.data.source.sheet.data.source}", list(table), table.to_numpy())


def _show_outcome(plan: Plan, outcome: str) -> None:
    cohort = plan.data.cohorts[outcome]
    say(f"\nOutcome {outcome}: {cohort.definition}", "bold")
    for sample in filter(None, (cohort.sample, cohort.external)):
        counts = "{rows:,} rows, {people:,} people, {cases:,} cases".format(**sample.counts)
        say(f"{'External' if sample is cohort.external else 'Kept'}: {counts}")
        for reason, count in sample.dropped.items():
            say(f"  Dropped {count:,}: {reason}")
    labels = {q.name: q.label if q.label != q.name else "" for q in cohort.questions}
    strongest = list(plan.checked.findings.strengths[outcome].items())[:10]
    rows = [(name, f"{auc:.2f}", labels[name]) for name, auc in strongest]
    title = f"Strongest of {len(cohort.predictors):,} predictors, each alone"
    show_table(title, ["Column", "AUC", "Label"], rows)
    say()
    for note in plan.checked.findings.notes[outcome]:
        say(f"Note: {note}")


def _show_plan(plan: Plan) -> None:
    from prescreen.running.cost import slow_models
    from prescreen.toolkit.words import validation_words

    fits = plan.checked.fits
    show_table(f"Plan: {validation_words(plan.study.validation)}", ["Model", "Fits"], fits.items())
    rows = max(len(task.split.train) for task in plan.tasks)
    for warning in slow_models(plan.study, rows, plan.registry):
        say(f"Note: {warning}")
    say(f"\n{sum(fits.values()):,} fits in {len(plan.tasks):,} tasks. Nothing was fitted.", "bold")
