import pytest

import prescreen
from helpers import study_of
from prescreen.testing import check, make_context
from prescreen_top_k import TopK


def kept(context, rows, **options):
    selector = context.component("selector", {"use": "top_k", "with": options})
    return selector.select(rows, context.on(rows, "select", selector)).questions


@pytest.mark.parametrize(
    "by", ["shap", "lime", "importance", {"use": "shap", "with": {"encoded": True}}]
)
def test_any_explainer_finds_the_causes(by, survey, context):
    training, _ = survey(extra=4, training=500)
    assert set(kept(context, training, by=by, k=4)) == {"stress", "job", "sleep", "alone"}


def test_several_models_give_the_union(survey, context):
    training, _ = survey(extra=2)
    models = [
        {"use": "logistic", "questions": ["stress", "extra0"]},
        {"use": "decision_tree", "questions": ["job", "extra1"]},
        {"use": "logistic", "questions": ["stress", "sleep"]},
    ]
    assert kept(context, training, by="shap", model=models, k=1) == ["stress", "job"]


def test_one_ranking_on_training_rows_serves_every_k(survey, tmp_path):
    given = []

    class Spy(prescreen.Explainer):
        name = "spy"

        def explain(self, model, rows, context):
            given.append(len(rows))
            return prescreen.Attributions(rows.answers[["sleep"]].fillna(7), "hours")

    training, _ = survey()
    context = make_context(tmp_path, [Spy])
    assert kept(context, training, by="spy", k=1) == ["sleep"]
    assert kept(context, training, by="spy", k=2) == ["sleep", "stress"]
    assert given == [len(training)]


def test_conformance():
    check(TopK, by="importance", model=["logistic", "decision_tree"], k=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"by": "shapp"}, "Did you mean 'shap'"), ({"by": "shap", "model": "xgbost"}, "'xgboost'")],
)
def test_typos_are_caught_in_the_spec(options, message):
    with pytest.raises(prescreen.SpecError, match=message):
        study_of({"models": [{"use": "logistic", "select": {"use": "top_k", "with": options}}]})
