"""No held-out row shapes anything that is then scored on it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from helpers import PHQ, fit_all, metric, phq_survey, plan_of, survey
from prescreen.fitting.fit import fit
from prescreen.fitting.state import state_of, without_rare_answers
from prescreen.running.protocols import setting_of
from prescreen.storage import storable
from prescreen.testing import make_context

EVERY_STAGE = {
    "use": "logistic",
    "harden": {"use": "response_error", "copies": 1},
    "select": {"use": "top_k", "with": {"k": 3}},
    "prepare": {"max_missing": 0.3, "impute": "mean"},
    "balance": "smote",
    "tune": {"search": "bayes", "trials": 3, "folds": 2},
    "threshold": "youden",
}


def fitted_state(task, cohort, folder):
    context = make_context(folder)
    setting = setting_of(task, cohort, context)
    state = state_of(without_rare_answers(fit(task.model, setting.training, context)))
    return storable.dumps([vars(state.pop("estimator")), state])


@pytest.mark.parametrize("prepare", [{}, {"bins": 3, "encode": "ordinal", "scale": "minmax"}])
def test_changing_held_out_rows_changes_nothing_that_was_fitted(tmp_path, prepare):
    frame = survey().assign(day=range(300), gappy=lambda f: f["x"].where(f["noise"] > -1) ** 2)
    changed = frame.copy()
    changed.loc[200:, ["x", "colour", "gappy"]] = 1000.0, "amber", np.nan
    changed.loc[200:, "case"] = 1 - changed.loc[200:, "case"]
    changed.loc[200:, "noise"] += changed.loc[200:, "case"] * 2
    model = EVERY_STAGE | {"prepare": EVERY_STAGE["prepare"] | prepare}
    spec = {"models": [model], "columns": {"time": "day"}, "validation": {"after": 199}}
    plans = [plan_of(spec, table) for table in (frame, changed)]
    states = [
        fitted_state(plan.tasks[0], plan.data.cohorts["case"], tmp_path / str(number))
        for number, plan in enumerate(plans)
    ]
    assert states[0] == states[1]


def test_each_fold_is_blind_to_its_own_held_out_rows(tmp_path):
    plan = plan_of({"models": [EVERY_STAGE], "validation": {"folds": 2}}, survey())
    cohort = plan.data.cohorts["case"]
    for task in plan.tasks[:2]:
        codes, truth = cohort.sample.codes.copy(), cohort.sample.truth.copy()
        codes[task.split.held_out["cv"]], truth[task.split.held_out["cv"]] = 1, 1
        changed = replace(cohort, sample=replace(cohort.sample, codes=codes, truth=truth))
        assert fitted_state(task, cohort, tmp_path) == fitted_state(task, changed, tmp_path)


def test_pure_noise_scores_at_chance_and_the_shortcuts_flatter_it(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(240, 400))).add_prefix("n")
    frame["case"] = (rng.random(240) < 0.25).astype(int)
    model = {"use": "knn", "select": {"use": "top_k", "with": {"k": 15}}, "balance": "smote"}
    spec = {"models": [model], "shortcuts": ["select_before_split", "balance_before_split"]}
    _, _, evaluation = fit_all(spec, frame, tmp_path)
    honest = metric(evaluation.metrics)
    assert honest["low"] < 0.5 < honest["high"]
    assert honest["value"] == pytest.approx(0.5, abs=0.1)
    assert (
        metric(evaluation.metrics, protocol="select_before_split")["value"] > honest["value"] + 0.1
    )
    assert metric(evaluation.metrics, protocol="balance_before_split")["value"] > 0.75


def test_splitting_rows_flatters_a_model_that_can_recognise_people(tmp_path):
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(80), 5)
    frame = pd.DataFrame(rng.normal(size=(80, 6))[person] + rng.normal(0, 0.1, (400, 6)))
    frame = frame.assign(who=person, case=rng.integers(0, 2, 80)[person])
    spec = {"models": [{"use": "knn", "with": {"n_neighbors": 3}}], "shortcuts": ["split_rows"]}
    _, _, evaluation = fit_all({**spec, "columns": {"id": "who"}}, frame, tmp_path)
    assert metric(evaluation.metrics)["low"] < 0.5
    assert metric(evaluation.metrics, protocol="split_rows")["value"] > 0.95


def test_tuning_on_the_test_fold_is_never_worse_there(tmp_path):
    model = {"use": "knn", "tune": {"search": "grid", "space": {"n_neighbors": [1, 3, 7, 15, 31]}}}
    spec = {"models": [model], "shortcuts": ["tune_on_test"]}
    _, _, evaluation = fit_all(spec, survey(signal=0), tmp_path)
    folds = evaluation.folds.query("metric == 'auc'").pivot(
        index="fold", columns="protocol", values="value"
    )
    assert (folds["tune_on_test"] >= folds["honest"]).all()
    assert folds["tune_on_test"].mean() > folds["honest"].mean()


def test_a_shortcut_saves_no_model_and_moves_no_honest_figure(tmp_path):
    spec = {**PHQ, "models": [{"use": "logistic", "questions": ["x"]}]}
    plan, results, leaky = fit_all({**spec, "shortcuts": ["outcome_items"]}, phq_survey(), tmp_path)
    _, _, plain = fit_all(spec, phq_survey(), tmp_path)
    assert metric(leaky.metrics, protocol="outcome_items")["value"] > 0.98
    assert leaky.metrics.query("protocol == 'honest'").equals(plain.metrics)
    assert [task.protocol for task in plan.tasks if results[task.key].archive] == ["honest"]
