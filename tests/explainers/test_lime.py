from dataclasses import replace

import numpy as np
import pytest
from lime.lime_tabular import LimeTabularExplainer
from sklearn import linear_model

from prescreen_lime.ridge import Ridge


@pytest.mark.parametrize("name", ["logistic", "decision_tree"])
def test_weights_ranking_and_fit_are_the_librarys_own(name, survey, context, explain):
    training, rows = survey()
    # The library cannot bin a number with gaps.
    training, rows = (r.take(np.isfinite(r.codes).all(axis=1)) for r in (training, rows))
    model = context.fit(name, training)
    found = explain("lime", model, rows, training, samples=20_000)
    library = LimeTabularExplainer(
        training.codes, categorical_features=[0, 1, 3], feature_selection="none", random_state=0
    )
    for place, row in enumerate(rows.codes):
        theirs = library.explain_instance(
            row.copy(), lambda x: np.c_[1 - model.risk(x), model.risk(x)], num_samples=20_000
        )
        expected = np.array([weight for _, weight in sorted(theirs.local_exp[1])])
        ours = found.values.loc[place].to_numpy()
        np.testing.assert_allclose(ours, expected, atol=0.025)
        clearly_above = np.abs(expected)[:, None] > np.abs(expected) + 0.02
        assert (np.abs(ours)[:, None] > np.abs(ours))[clearly_above].all()
        assert found.details["local_fit"][place] == pytest.approx(theirs.score, abs=0.04)


def test_the_surrogate_is_scikit_learns_ridge():
    rng = np.random.default_rng(0)
    data = (rng.random((60, 4)) < 0.5).astype(float), rng.random(60), rng.random(60)
    ours, theirs = Ridge(), linear_model.Ridge(alpha=1).fit(*data)
    ours.fit(*data)
    np.testing.assert_allclose([*ours.coef_, ours.intercept_], [*theirs.coef_, theirs.intercept_])
    assert ours.score(*data) == pytest.approx(theirs.score(*data))


@pytest.mark.parametrize(
    ("name", "encoded", "whole"),
    [("lime", False, True), ("shap", False, True), ("lime", True, False)],
)
def test_a_model_sees_one_answer_to_each_question(name, encoded, whole, survey, context, explain):
    training, rows = survey()
    model, seen = context.fit("logistic", training), []

    class Spy:
        def predict_proba(self, X):
            seen.append(X)
            return model.estimator.predict_proba(X)

    explain(name, replace(model, estimator=Spy()), rows, training, encoded=encoded)
    job = [feature.question == "job" for feature in model.preparer.features]
    assert (np.concatenate(seen)[:, job].sum(axis=1) == 1).all() == whole
