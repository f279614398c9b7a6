"""A methods paragraph for this run, ready to paste."""

from __future__ import annotations

from collections.abc import Iterator

from prescreen.cohort.cohort import Sample
from prescreen.evaluation.resampling import replicates_for
from prescreen.pipeline.tune import count_trials
from prescreen.report.view import StudyView
from prescreen.report.words import joined, percent
from prescreen.spec.stages import ModelSpec, Prepare, Sensitivity
from prescreen.spec.study import Validation

_IMPUTE = {
    "own_answer": "missing answers kept as an answer of their own (numbers: the median and a flag)",
    "mean": "mean imputation (categories: the commonest answer)",
    "median": "median imputation (categories: the commonest answer)",
    "most_frequent": "imputation of the commonest answer",
    "em": "imputation by expectation maximisation under a regularised multivariate normal",
    "none": "missing answers left to the model",
}
_SCALE = {"standard": "standardised numbers", "minmax": "min-max scaling", "none": "no scaling"}
_BALANCE = {
    "class_weight": "class weights",
    "oversample": "random over-sampling",
    "undersample": "random under-sampling",
    "smote": "SMOTE",
}
_SEARCH = {"grid": "grid", "random": "random", "bayes": "Bayesian"}


def validation_words(validation: Validation) -> str:
    again = f", repeated {validation.repeats} times" if validation.repeats > 1 else ""
    parts = [
        validation.folds and f"stratified {validation.folds}-fold cross-validation{again}",
        validation.by and f"leave-one-site-out cross-validation by {validation.by}",
        validation.holdout
        and f"a stratified holdout of {percent(validation.holdout)} of the people",
        validation.after is not None
        and f"a temporal holdout of people first seen after {validation.after}",
        validation.external and "external validation",
    ]
    return joined(str(part) for part in parts if part)


def methods_paragraph(view: StudyView) -> str:
    return " ".join([*_data(view), *_models(view), *_statistics(view)])


def _size(sample: Sample) -> str:
    counts = sample.counts
    who = (
        "{people:,} people"
        if counts["people"] == counts["rows"]
        else "{rows:,} records of {people:,} people"
    )
    return (who + ", {cases:,} cases").format(**counts)


def _data(view: StudyView) -> Iterator[str]:
    cohorts = view.plan.data.cohorts
    first = next(iter(cohorts.values()))
    yield f"We analysed {first.sample.source}, with {len(first.predictors):,} candidate predictors."
    for name, cohort in cohorts.items():
        external = f"; externally {_size(cohort.external)}" if cohort.external else ""
        dropped = sum(cohort.sample.dropped.values())
        left_out = f", after {dropped:,} records were excluded" if dropped else ""
        size = f"{_size(cohort.sample)}{left_out}{external}"
        yield f"The outcome {name} was {cohort.definition} ({size})."
    if any(cohort.sample.last_score is not None for cohort in cohorts.values()):
        yield (
            "An outcome's score and items were predictors only of a later visit's outcome, and "
            "those models were compared with the last score alone."
        )
    else:
        yield "No outcome, and no declared item of one, was a predictor."
    if view.plan.findings.allowed:
        yield "An automatic check for leakage was overridden: " + " ".join(
            view.plan.findings.allowed
        )


def _models(view: StudyView) -> Iterator[str]:
    study = view.plan.study
    yield f"Models were assessed by {validation_words(study.validation)}, on shared splits."
    if "id" in view.plan.data.source.sheet.roles:
        yield "Each person's records stayed on one side of every split."
    steps = {model.name: list(_stages(model, _calibrated(view, model))) for model in study.models}
    first = next(iter(steps.values()))
    common = [step for step in first if all(step in own for own in steps.values())]
    yield f"We fitted {joined(map(_named, study.models), 20)}."
    if common:
        yield f"We used {joined(common)}."
    alike: dict[str, list[str]] = {}
    for name, own in steps.items():
        alike.setdefault(joined(step for step in own if step not in common), []).append(name)
    yield from (f"For {joined(names, 12)} we used {own}." for own, names in alike.items() if own)
    if study.explain:
        yield (
            f"We explained held-out predictions with {joined(e.title for e in study.explain)}, and "
            "audited the explanations' agreement, stability and faithfulness."
        )
    yield "Every such step was learned within the training data of each split."


def _named(model: ModelSpec) -> str:
    return model.name if model.family == model.use else f"{model.name} ({model.use})"


def _calibrated(view: StudyView, model: ModelSpec) -> bool:
    return any(result["calibration"] for o in view.outcomes for _, result in o.fits(model.name))


def _prepared(prepare: Prepare) -> Iterator[str]:
    if prepare.max_missing < 1:
        yield f"only predictors at most {percent(prepare.max_missing)} missing"
    yield _IMPUTE[prepare.impute]
    if prepare.bins:
        yield f"numbers cut into {prepare.bins} quantile groups"
    yield f"{prepare.encode.replace('_', '-')} coding"
    yield _SCALE[prepare.scale]


def _stages(model: ModelSpec, calibrated: bool) -> Iterator[str]:
    if model.questions is not None:
        yield "a subset of the predictors"
    if model.harden:
        yield f"{model.harden.copies} added noisy copies of the training data"
    if model.select:
        yield f"selection by {model.select.use}"
    yield from _prepared(model.prepare)
    if model.balance:
        yield _BALANCE[model.balance.use]
    if tune := model.tune:
        search = f"a {_SEARCH[tune.search]} search of {count_trials(tune)} candidates"
        yield f"{search} by {tune.metric} on {tune.folds} inner folds"
    if calibrated:
        yield "Platt calibration on inner folds"
    rule = model.threshold
    if isinstance(rule, Sensitivity):
        yield f"the threshold that gave {percent(rule.sensitivity)} sensitivity on inner folds"
    else:
        named = {"prevalence": "the share of cases", "youden": "the inner folds' mean Youden point"}
        yield f"a threshold at {named.get(str(rule), rule)}"


def _statistics(view: StudyView) -> Iterator[str]:
    study, sample = view.plan.study, next(iter(view.plan.data.cohorts.values())).sample
    yield (
        "We report discrimination, calibration, net benefit, and the share of interviews saved "
        f"(1 − prevalence / PPV) at {percent(study.screening.sensitivity)} sensitivity. 95% "
        f"intervals and paired differences come from {replicates_for(len(sample)):,} "
        "bootstrap resamples of people."
    )
    if study.validation.folds or study.validation.by:
        yield (
            "Under cross-validation the AUC was computed within folds and averaged, and standard "
            "errors were inflated for overlapping training sets (Nadeau and Bengio, 2003)."
        )
    if (design := sample.design) is not None:
        how = "the Rao-Wu bootstrap, with strata of one cluster merged"
        if design.replicates is not None:
            scales = design.replicates.scales
            span = " to ".join(dict.fromkeys(f"{s:.3g}" for s in (scales.min(), scales.max())))
            how = f"{len(scales)} replicate weights (multiplier {span})"
        yield f"Fitting was unweighted; survey-weighted metrics take intervals from {how}."
    if study.noise:
        yield f"Robustness was tested under simulated {joined(n.title for n in study.noise)} noise."
    if study.shortcuts:
        leaks = joined(shortcut.use for shortcut in study.shortcuts)
        yield f"For comparison only, the study was rerun with deliberate leakage ({leaks})."
    yield f"We used prescreen {view.plan.versions.get('prescreen', '')} with seed {study.seed}."
