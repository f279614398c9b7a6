import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from helpers import survey
from prescreen.fitting.calibrate import learn_calibration, risks_of
from prescreen.testing import make_context, make_rows


def rows_of(count, seed=0):
    frame = survey(count, seed)
    return make_rows(frame.drop(columns="case"), frame["case"])


@pytest.fixture
def fit(tmp_path):
    return lambda spec, rows: make_context(tmp_path).fit(spec, rows)


TRAINING, NEW = rows_of(2000), rows_of(5000, 1)


@pytest.mark.parametrize("balance", ["class_weight", "oversample", "undersample", "smote"])
def test_balanced_scores_are_calibrated_back_unless_told_not_to(fit, balance):
    raw = fit({"use": "logistic", "balance": balance, "calibrate": "none"}, TRAINING)
    calibrated = fit({"use": "logistic", "balance": balance}, TRAINING)
    assert (raw.threshold, calibrated.threshold) == (0.5, TRAINING.truth.mean())
    assert raw.risk(NEW).mean() > NEW.truth.mean() + 0.06
    assert calibrated.risk(NEW).mean() == pytest.approx(NEW.truth.mean(), abs=0.02)
    assert np.array_equal(raw.risk(NEW).argsort(), calibrated.risk(NEW).argsort())


def test_class_weights_match_scikit_learns(fit):
    fixed = {"use": "logistic", "with": {"C": 0.1}, "prepare": {"scale": "standard"}}
    fitted = fit(fixed | {"balance": "class_weight"}, TRAINING)
    reference = LogisticRegression(C=0.1, class_weight="balanced")
    reference.fit(TRAINING.prepared, TRAINING.truth)
    np.testing.assert_allclose(fitted.estimator.coef_, reference.coef_, atol=1e-6)


def test_a_ratio_sets_the_share_that_scores_see(fit):
    balance = {"use": "smote", "with": {"ratio": 0.8}}
    fitted = fit({"use": "knn", "balance": balance, "calibrate": "none"}, TRAINING)
    assert fitted.threshold == pytest.approx(0.8 / 1.8)
    assert fitted.estimator._y.mean() == pytest.approx(0.8 / 1.8, abs=1e-3)


@pytest.mark.parametrize(
    ("spec", "calibrated"),
    [
        ("logistic", False),
        ("perceptron", True),
        ({"use": "logistic", "with": {"class_weight": "balanced"}}, True),
        ({"use": "logistic", "calibrate": "sigmoid"}, True),
    ],
)
def test_auto_calibrates_only_scores_that_are_no_risks(fit, spec, calibrated):
    assert (fit(spec, TRAINING).calibration is not None) == calibrated


def test_calibration_matches_logistic_regression_and_never_reverses_a_ranking():
    scores, truth = NEW.codes[:, 0], NEW.truth == 1
    reference = LogisticRegression(C=np.inf).fit(scores[:, None], truth)
    expected = reference.intercept_[0], reference.coef_[0, 0]
    assert learn_calibration(scores, truth, True) == pytest.approx(expected, abs=0.01)
    risks = risks_of(-scores, True, learn_calibration(-scores, truth, True))
    assert roc_auc_score(truth, risks) == pytest.approx(roc_auc_score(truth, -scores))


def test_thresholds_do_on_new_people_what_they_were_set_for(fit):
    sensitive = fit({"use": "logistic", "threshold": {"sensitivity": 0.9}}, TRAINING)
    found = (sensitive.risk(NEW) >= sensitive.threshold)[NEW.truth == 1].mean()
    assert found == pytest.approx(0.9, abs=0.03)
    youden = fit({"use": "logistic", "threshold": "youden"}, TRAINING)
    false, true, cuts = roc_curve(NEW.truth, youden.risk(NEW))
    assert (true - false)[cuts >= youden.threshold][-1] > (true - false).max() - 0.03
    assert youden.threshold == youden.details["threshold"]["threshold"].mean()
    assert fit({"use": "logistic", "threshold": 0.3}, TRAINING).threshold == 0.3


def test_grid_search_matches_scikit_learn_on_the_same_inner_folds(fit):
    rows, space = rows_of(400).prepared_with(scale="none"), {"n_neighbors": [1, 9, 45, 151]}
    spec = {"use": "knn", "prepare": {"scale": "none"}, "tune": {"search": "grid", "space": space}}
    fitted = fit(spec, rows)
    reference = GridSearchCV(
        KNeighborsClassifier(), space, scoring="roc_auc", cv=rows.inner_splits()
    )
    reference.fit(rows.prepared, rows.truth)
    assert fitted.estimator.n_neighbors == reference.best_params_["n_neighbors"]
    expected = sorted(reference.cv_results_["mean_test_score"], reverse=True)
    np.testing.assert_allclose(fitted.details["tune"]["auc"], expected)


@pytest.mark.parametrize("search", ["random", "bayes"])
def test_searches_turn_a_loss_the_right_way(fit, search):
    space = {"C": {"low": 1e-6, "high": 1.0, "log": True}}
    tune = {"search": search, "trials": 8, "folds": 2, "metric": "brier", "space": space}
    fitted = fit({"use": "logistic", "tune": tune}, rows_of(400))
    assert len(fitted.details["tune"]) == 8
    assert fitted.details["tune"]["brier"].is_monotonic_increasing
    assert fitted.estimator.C > 0.01


def test_max_missing_drops_questions_and_no_questions_give_the_prevalence(fit):
    rows = make_rows()
    assert fit({"use": "knn", "prepare": {"max_missing": 0}}, rows).names == [
        "stress",
        "age",
        "coin",
    ]
    empty = fit({"use": "knn", "questions": "sleep*", "prepare": {"max_missing": 0}}, rows)
    assert set(empty.risk(rows)) == {rows.truth.mean()}


def test_inner_splits_keep_people_whole_and_validate_on_real_rows():
    real = make_rows()
    rows = real.with_copies([real, real])
    for train, held in rows.inner_splits():
        assert not set(rows.people[train]) & set(rows.people[held])
        assert rows.real[held].all()
        assert len(train) + 3 * len(held) == len(rows)
