from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

FEW = {"n_estimators": 8}
ORDINAL = {"encode": "ordinal", "impute": "median"}


def brute_force(score, rows, background):
    """Shapley's formula, on answers and through the whole pipeline."""
    count = rows.shape[1]
    worth = {}
    for size in range(count + 1):
        for members in combinations(range(count), size):
            mixed = np.where(np.isin(range(count), members), rows[:, None], background)
            worth[frozenset(members)] = (
                score(mixed.reshape(-1, count)).reshape(len(rows), -1).mean(1)
            )
    values = np.zeros(rows.shape)
    for members, value in worth.items():
        for player in set(range(count)) - members:
            gain = worth[members | {player}] - value
            values[:, player] += gain / (count * comb(count - 1, len(members)))
    return values


def score_on(scale, model):
    if scale == "risk":
        return model.risk
    if scale == "margin":
        return lambda codes: model.estimator.decision_function(model.preparer.transform(codes))
    return (lambda codes: logit(model.scores(codes))) if "log-odds" in scale else model.scores


@pytest.mark.parametrize(
    ("spec", "source", "scale"),
    [
        ({"use": "logistic"}, "coefficients", "log-odds"),
        ({"use": "logistic", "prepare": {"bins": 4}}, "coefficients", "log-odds"),
        ({"use": "lda", "balance": "oversample"}, "coefficients", "log-odds before calibration"),
        ({"use": "svm", "with": {"kernel": "linear"}}, "coefficients", "margin"),
        ({"use": "sgd", "with": {"loss": "modified_huber"}}, "coefficients", "margin"),
        ({"use": "decision_tree", "with": {"min_samples_leaf": 1}}, "trees", "risk"),
        ({"use": "decision_tree", "prepare": ORDINAL}, "trees", "risk"),
        ({"use": "random_forest", "with": FEW | {"min_samples_leaf": 1}}, "trees", "risk"),
        ({"use": "random_forest", "with": FEW, "prepare": {"impute": "none"}}, "trees", "risk"),
        ({"use": "gradient_boosting", "with": FEW}, "trees", "log-odds"),
        (
            {"use": "adaboost", "with": FEW | {"max_depth": 3}},
            "trees",
            "log-odds before calibration",
        ),
        ({"use": "xgboost", "with": FEW, "prepare": {"impute": "none"}}, "trees", "log-odds"),
        ({"use": "xgboost", "with": FEW, "prepare": ORDINAL}, "trees", "log-odds"),
        ({"use": "lightgbm", "with": FEW, "prepare": {"impute": "none"}}, "trees", "log-odds"),
        ({"use": "knn", "with": {"n_neighbors": 5}}, "every coalition", "risk"),
        ({"use": "naive_bayes"}, "every coalition", "risk"),
    ],
    ids=lambda value: value["use"] if isinstance(value, dict) else "",
)
def test_values_are_the_shapley_values_of_questions(spec, source, scale, survey, context, explain):
    training, rows = survey()
    model, background = context.fit(spec, training), training.take(slice(15))
    found = explain("shap", model, rows, background)
    assert (found.scale, found.details["method"].endswith(source)) == (scale, True)
    score = score_on(scale, model)
    expected = brute_force(score, rows.codes, background.codes)
    np.testing.assert_allclose(found.values[rows.names], expected, atol=1e-5)
    total = found.values.sum(axis=1) + found.details["base"]
    np.testing.assert_allclose(total, score(rows.codes), atol=1e-5)


def test_sampled_values_add_up_and_close_in_on_the_exact_ones(survey, context, explain):
    training, rows = survey(extra=6)
    model = context.fit({"use": "random_forest", "with": FEW}, training)
    exact, errors = explain("shap", model, rows, training.take(slice(20))).values, []
    for evaluations in (300, 4000):
        options = {"method": "agnostic", "evaluations": evaluations}
        found = explain("shap", model, rows, training.take(slice(20)), **options)
        assert found.details["method"] == "sampled"
        np.testing.assert_allclose(
            found.values.sum(axis=1) + found.details["base"], model.risk(rows)
        )
        errors.append(np.linalg.norm(found.values - exact) / np.linalg.norm(exact))
    assert errors[1] < min(0.03, errors[0] / 2)


def test_encoded_values_are_the_librarys_own(survey, context, explain):
    import shap

    training, rows = survey(training=100)
    model = context.fit({"use": "random_forest", "with": FEW}, training)
    found = explain("shap", model, rows, training, encoded=True)
    library = shap.TreeExplainer(model.estimator, model.preparer.transform(training.codes))
    expected = library.shap_values(model.preparer.transform(rows.codes))[..., 1]
    np.testing.assert_allclose(found.values, expected, atol=1e-6)
    assert found.questions["stress = high"] == "stress"
    np.testing.assert_allclose(found.by_question().sum(axis=1), found.values.sum(axis=1))


def test_a_tree_too_large_for_the_library_is_still_exact(survey, context, explain):
    from sklearn.tree import ExtraTreeClassifier

    training, rows = survey()
    model = context.fit({"use": "decision_tree", "prepare": ORDINAL}, training)
    rng, prepared = np.random.default_rng(0), model.preparer.transform(training.codes)
    noise = rng.uniform(prepared.min(0), prepared.max(0), (40_000, prepared.shape[1]))
    tree = ExtraTreeClassifier(random_state=0).fit(noise, rng.random(len(noise)) < 0.5)
    assert tree.tree_.node_count > 32_767
    model, background = replace(model, estimator=tree), training.take(slice(10))
    found = explain("shap", model, rows, background)
    assert found.details["method"].endswith("trees")
    expected = brute_force(model.risk, rows.codes, background.codes)
    np.testing.assert_allclose(found.values, expected, atol=1e-9)


def test_a_model_that_only_looks_linear_is_not_taken_at_its_word(survey, context, explain):
    class Bent(LogisticRegression):
        def predict_proba(self, X):
            return super().predict_proba(X * X[:, :1])

    training, rows = survey()
    model, background = context.fit("logistic", training), training.take(slice(15))
    model = replace(model, estimator=Bent().fit(training.prepared, training.truth))
    found = explain("shap", model, rows, background)
    expected = brute_force(model.risk, rows.codes, background.codes)
    np.testing.assert_allclose(found.values, expected, atol=1e-9)
