"""The composite metric."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, roc_auc_score

import prescreen
from helpers import study_of
from prescreen.testing import make_context, make_rows

RNG = np.random.default_rng(0)
TRUTH = RNG.random(200) < 0.3
RISK = 0.2 * TRUTH + 0.7 * RNG.random(200)


def weighted(**weights):
    return {"use": "composite", "with": weights}


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    return make_context(tmp_path_factory.mktemp("cache"))


def test_it_has_the_papers_weights_and_is_zero_when_no_case_is_found(context):
    expected = 2 * roc_auc_score(TRUTH, RISK) + 0.25 * cohen_kappa_score(TRUTH, RISK >= 0.5)
    assert context.metric("composite")(TRUTH, RISK) == pytest.approx(expected)
    assert context.metric("composite")(TRUTH, RISK, 0.95) == 0


@given(auc=st.floats(0.1, 5), kappa=st.floats(0, 5), cut=st.floats(0.1, 0.8))
def test_its_weights_are_options(context, auc, kappa, cut):
    metric = context.metric(prescreen.MetricRef(**weighted(auc=auc, kappa=kappa)))
    expected = auc * roc_auc_score(TRUTH, RISK) + kappa * cohen_kappa_score(TRUTH, cut <= RISK)
    assert metric(TRUTH, RISK, cut) == pytest.approx(expected)


def test_it_serves_for_tuning(context):
    def scores(metric):
        tune = {"search": "grid", "folds": 2, "space": {"C": [0.01, 1]}, "metric": metric}
        table = context.fit({"use": "logistic", "tune": tune}, make_rows()).details["tune"]
        return table.set_index("C").iloc[:, 0].sort_index()

    np.testing.assert_allclose(scores(weighted(kappa=3)), 2 * scores("auc") + 3 * scores("kappa"))


@pytest.mark.parametrize("metric", ["auc", "composite", weighted(auc=1.0, kappa=0.5)])
def test_a_metric_is_written_back_as_it_was_given(metric):
    study = study_of({"models": [{"use": "logistic", "tune": {"metric": metric}}]})
    assert study.model_dump()["models"][0]["tune"]["metric"] == metric


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("composit", "Did you mean 'composite'"),
        (weighted(kapa=1), "Did you mean 'kappa'"),
        (weighted(auc=0, kappa=0), "Both weights are 0"),
        ({"use": "auc", "with": {"kappa": 1}}, "has no options"),
    ],
)
def test_a_bad_metric_is_refused(metric, message):
    with pytest.raises(prescreen.SpecError, match=message):
        study_of({"models": [{"use": "logistic", "tune": {"metric": metric}}]})
