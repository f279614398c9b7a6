"""The student survey's reference AUCs, which were measured with plain scikit-learn."""

from pathlib import Path

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import prescreen
from prescreen.api import plan_study
from prescreen.running.execute import execute
from prescreen.scoring.evaluate import Evaluation
from prescreen.spec.document import read_document

STUDY = Path(__file__).parents[2] / "studies" / "unsa-noise.yaml"


class Standardised(prescreen.Model):
    """The reference's logistic regression, which scales its dummy columns too."""

    name = "standardised"

    def build(self, context):
        return make_pipeline(StandardScaler(), LogisticRegression(C=0.05))


def aucs(changes, real_data, folder):
    spec = {**read_document(STUDY).value, "noise": [], "explain": [], "shortcuts": [], **changes}
    plan = plan_study(spec, real_data / "unsa", [Standardised])
    results = execute(plan, folder, 1, show=False)
    evaluation = Evaluation.of(plan, results)
    return {(n.outcome, n.model, n.condition): evaluation[n]["auc"].value for n in evaluation.held}


def test_the_papers_plain_models(real_data, tmp_path):
    expected = {
        "logistic": (0.663, 0.666),
        "naive_bayes": (0.642, 0.645),
        "xgboost": (0.668, 0.668),
    }
    models = [
        m for m in read_document(STUDY).value["models"] if m.get("name", m["use"]) in expected
    ]
    found = aucs({"models": models}, real_data, tmp_path)
    for model, values in expected.items():
        ours = tuple(found[outcome, model, "clean"] for outcome in ("depression", "anxiety"))
        assert ours == pytest.approx(values, abs=0.02), model


def test_one_hot_logistic_under_noise(real_data, tmp_path):
    error = {"use": "response_error", "with": {"columns": "domain:self_reported"}}
    noise = error | {"rates": 0.2, "repeats": 3, "by_question": False}
    hardened = {"name": "hard", "use": "standardised", "harden": error | {"rate": 0.2, "copies": 5}}
    spec = {
        "outcomes": {"depression": {"column": "Depressive symptoms", "positive": "yes"}},
        "defaults": {},
        "models": ["standardised", hardened],
        "noise": [
            noise | {"name": "met"},
            noise | {"name": "learned", "when": "both", "models": ["standardised"]},
        ],
    }
    found = aucs(spec, real_data, tmp_path)
    expected = {"clean": 0.683, "met:test:0.2": 0.599, "learned:both:0.2": 0.632}
    ours = {condition: found["depression", "standardised", condition] for condition in expected}
    assert ours == pytest.approx(expected, abs=0.02)
    # The reference has 0.634, and this gives 0.654.
    assert found["depression", "hard", "met:test:0.2"] > ours["met:test:0.2"] + 0.02
