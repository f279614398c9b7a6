"""What every explainer owes to every model."""

from dataclasses import replace

import numpy as np
import pytest

import prescreen
from prescreen.testing import check

EXPLAINERS = ["shap", "lime", "importance", "permutation"]


@pytest.mark.parametrize("name", EXPLAINERS)
def test_conformance(name, context):
    check(context.registry.find("explainer", name).cls)


@pytest.mark.parametrize(
    "spec",
    [
        {"use": "knn", "select": {"use": "top_k", "with": {"k": 1}}},
        {"use": "svm", "prepare": {"encode": "ordinal", "bins": 3}},
        {"use": "logistic", "prepare": {"impute": "em"}},
        {"use": "logistic", "questions": []},
    ],
    ids=["one question", "margins", "em", "no question"],
)
def test_awkward_models(spec, survey, context, explain):
    training, rows = survey(training=80)
    model = context.fit(spec, training)
    for name in EXPLAINERS:
        for encoded in (False, True):
            found = explain(name, model, rows, training, encoded=encoded)
            assert set(found.by_question()) <= set(model.names)
            assert np.isfinite(found.values.to_numpy(dtype=float)).all()
            assert found.values.any(axis=None) != isinstance(model.estimator, float)


def test_all_explain_the_same_sample_and_show_the_right_examples(survey, context, explain):
    training, rows = survey(held_out=150)
    model = context.fit("logistic", training)
    found = explain("shap", model, rows, training, rows=10)
    other = explain("lime", context.fit("lda", training), rows, training, rows=10)
    assert len(found.values) == 10
    assert found.values.index.equals(other.values.index)
    cases, others = (np.sort(model.risk(rows)[rows.truth == truth]) for truth in (1, 0))
    assert {example["title"]: example["risk"] for example in found.examples} == {
        "A typical case": cases[len(cases) // 2],
        "A typical non-case": others[len(others) // 2],
        "The most confident miss": cases[0],
        "The most confident false alarm": others[-1],
    }
    missed = rows.answers[model.risk(rows) == cases[0]].iloc[0]
    assert found.examples[2]["answers"]["stress"] == missed["stress"]
    cautious = explain("shap", replace(model, threshold=0.0), rows, training, rows=1)
    assert "The most confident miss" not in [example["title"] for example in cautious.examples]


def test_importance_is_the_models_own(survey, context, explain):
    training, rows = survey()
    tree, line = context.fit("decision_tree", training), context.fit("logistic", training)
    job = np.array([feature.question == "job" for feature in tree.preparer.features])
    found = explain("importance", tree, rows, training).values
    assert found["job"].to_numpy() == pytest.approx(tree.estimator.feature_importances_[job].sum())
    found = explain("importance", line, rows, training)
    terms = training.prepared[:, job] @ line.estimator.coef_[0, job]
    assert found.values["job"].to_numpy() == pytest.approx(terms.std())
    assert list(found.details["coefficients"].values()) == list(line.estimator.coef_[0])


def test_parts_give_answers_in_the_users_words(survey, context):
    training, _ = survey()
    model = context.fit("logistic", training)
    row = training.take(training.answers.eval("stress == 'high' and sleep != sleep").to_numpy())
    parts = prescreen.Parts(model, encoded=True)
    said = dict(zip(parts.names, parts.worded(row)[0], strict=True))
    assert (said["stress = high"], said["stress = low"], said["sleep"]) == (
        "yes",
        "no",
        "(no answer)",
    )
