"""The headline claims no more than the evidence. benchmarks/claims.py has the long simulations."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import prescreen
from contests import contest
from helpers import CASE, fit_all, metric, survey
from prescreen import testing
from synthetic import wide_cohort


def shares(count, *arguments, **options):
    return np.mean([contest(seed, *arguments, **options) for seed in range(count)], axis=0)


def test_equal_models_on_noise_are_seldom_told_apart_or_from_chance():
    better, beats_chance, error, covered = shares(40, [0.5] * 10, by_folds=False)
    assert max(better, beats_chance) <= 0.125
    # Uncorrected, the best of ten is 0.08 too high here.
    assert abs(error) < 0.02
    assert covered >= 0.875


def test_a_real_gap_is_still_found():
    assert shares(20, [0.8, 0.75], by_folds=True, people=1000, share=0.2, alike=0.8)[0] >= 0.7


@pytest.mark.parametrize("model", ["auto", "logistic", "random_forest"])
def test_risks_after_selecting_from_many_questions_come_true(tmp_path, model):
    spec = {**CASE, "models": [{"use": model, "select": "top_k"}], "validation": {"holdout": 0.1}}
    gaps = []
    for seed in range(3):
        data, fresh = wide_cohort(seed, 300), wide_cohort([seed, 1], 3000)
        run = prescreen.run(spec, data=data, out=tmp_path, jobs=1, progress=False)
        top = run.model(model).predict(fresh).nlargest(300)
        gaps.append(top.mean() - fresh["case"][top.index].mean())
    assert abs(np.mean(gaps)) < 0.1


def test_a_selector_never_sees_the_rows_that_an_inner_fold_scores(tmp_path):
    seen = []

    class Watching(prescreen.Selector):
        name = "watching"

        def select(self, rows, context):
            seen.append(set(rows.people))
            return rows.names

    rows = testing.make_rows()
    spec = {"use": "lda", "select": "watching", "threshold": "youden"}
    testing.make_context(tmp_path, [Watching]).fit(spec, rows)
    everyone, *inner = seen
    left_out = [everyone - own for own in inner]
    assert (len(inner), sum(map(len, left_out))) == (5, len(everyone))
    assert set().union(*left_out) == everyone


def test_default_logistic_withstands_rare_answers_and_extreme_numbers(tmp_path):
    rng = np.random.default_rng(0)
    rare = pd.DataFrame(rng.random((1500, 150)) < 0.01).astype(int).add_prefix("rare")
    tails = pd.DataFrame(rng.lognormal(0, 2, (1500, 30))).add_prefix("lab")
    fixed = {"name": "fixed", "use": "logistic", "with": {"C": 1}, "prepare": {"scale": "standard"}}
    frame = pd.concat([survey(1500), rare, tails], axis=1)
    run = prescreen.run({**CASE, "models": ["logistic", fixed]}, data=frame, out=tmp_path, jobs=1)
    assert 0.85 < metric(run.metrics, "calibration_slope", model="logistic")["value"] < 1.15
    own, other = (metric(run.metrics, model=name)["value"] for name in ("logistic", "fixed"))
    assert own > other
    (warning,) = [line for line in run.info["answers"]["case"] if "Badly calibrated" in line]
    assert "fixed (slope" in warning
    assert "logistic" not in warning


def test_the_chosen_penalty_gives_scikit_learns_weights(tmp_path):
    rows = testing.make_rows()
    fitted = testing.make_context(tmp_path).fit("logistic", rows)
    prepared = fitted.preparer.transform(fitted.on(rows).codes)
    reference = LogisticRegression(C=fitted.estimator.C, tol=1e-8).fit(prepared, rows.truth)
    np.testing.assert_allclose(fitted.estimator.coef_, reference.coef_, atol=5e-3)


def test_default_logistic_on_nhanes(real_data, tmp_path):
    data = {"use": "nhanes", "with": {"path": real_data / "nhanes", "cycle": "2015-2016"}}
    run = prescreen.run({"data": data, "models": ["logistic"]}, out=tmp_path)
    assert metric(run.metrics)["value"] >= 0.87
    assert 0.85 <= metric(run.metrics, "calibration_slope")["value"] <= 1.15


def test_the_methods_say_what_was_done(tmp_path):
    even = survey(600).groupby("case").head(150)
    spec = {
        **CASE,
        "where": {"noise": {"min": -9}},
        "columns": {"recode": {"colour": {"green": "blue"}}},
        "models": [{"use": "logistic", "select": {"use": "mrmr", "with": {"k": 2}}}],
        "defaults": {"balance": {"use": "oversample", "with": {"ratio": 0.5}}},
    }
    page = prescreen.run(spec, data=even, out=tmp_path, jobs=1).report.read_text()
    methods = page.partition("<b>Methods.</b>")[2].partition("</p>")[0]
    for words in ("noise", "colour", "ridge penalty", "redundancy"):
        assert words in methods
    assert "oversampl" not in methods


def test_one_model_needs_no_correction(tmp_path):
    _, _, evaluation = fit_all({}, survey(), tmp_path)
    run = prescreen.run({**CASE, "models": ["logistic"]}, data=survey(), out=tmp_path / "r", jobs=1)
    auc = metric(evaluation.metrics)
    said = f"{auc['value']:.2f} (95% interval {auc['low']:.2f} to {auc['high']:.2f})"
    assert said in run.info["answers"]["case"][0]
