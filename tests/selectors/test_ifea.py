from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from mlxtend.feature_selection import SequentialFeatureSelector
from scipy.special import expit
from sklearn import metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

import prescreen
from prescreen.metrics.measure import Scorer
from prescreen.spec.stages import Balance
from prescreen.testing import check, make_context, make_rows
from prescreen.toolkit.subsets.measure import measure_many
from prescreen_ifea import IFEA, search

SCORING = {"log_loss": "neg_log_loss", "auc": "roc_auc"}


class RidgeCovariance:
    def fit(self, X):
        self.covariance_ = np.atleast_2d(np.cov(X.T, bias=True)) + 0.3 * np.eye(X.shape[1])


def discriminant():
    return LinearDiscriminantAnalysis(solver="lsqr", covariance_estimator=RidgeCovariance())


def tangled(seed, count=8):
    """Correlated questions, which give floating something to do. One has three dummy columns."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(300, count)) @ rng.normal(size=(count, count))
    truth = values @ rng.normal(size=count) / count + rng.logistic(size=300) > 0.5
    answers = pd.DataFrame(values).add_prefix("q")
    answers["q0"] = np.array(["a", "b", "c"])[np.digitize(values[:, 0], [-1, 1])]
    return make_rows(answers, truth.astype(int), seed=seed)


def select(rows, context, **options):
    selector = context.component("selector", {"use": "ifea", "with": options})
    return selector.select(rows, context.on(rows, "select", selector))


def with_mlxtend(rows, model, k, metric="log_loss", floating=True):
    owners = np.array([feature.question for feature in rows.features])
    groups = [np.flatnonzero(owners == name).tolist() for name in rows.names]
    found = SequentialFeatureSelector(
        model,
        k_features=k,
        forward=False,
        floating=floating,
        scoring=SCORING[metric],
        cv=rows.inner_splits(3),
        feature_groups=groups,
    ).fit(rows.prepared, rows.truth)
    return sorted(set(owners[list(found.k_feature_idx_)])), abs(found.k_score_)


@pytest.mark.parametrize(
    ("seed", "k", "metric"), [(14, 2, "log_loss"), (3, 3, "auc"), (23, 4, "log_loss")]
)
def test_picks_what_mlxtend_picks_where_floating_matters(seed, k, metric, tmp_path):
    rows, context = tangled(seed), make_context(tmp_path)
    found = select(rows, context, k=k, metric=metric, folds=3)
    names, score = with_mlxtend(rows, discriminant(), k, metric)
    assert found.questions == names
    assert found.details["curves"]["all questions"]["values"][k] == pytest.approx(score)
    assert select(rows, context, k=k, metric=metric, folds=3, floating=False).questions != names


@pytest.mark.parametrize(("k", "floating"), [("best", True), (3, False)])
def test_best_and_plain_elimination_agree_with_mlxtend(k, floating, tmp_path):
    rows = tangled(1, 7)
    found = select(rows, make_context(tmp_path), k=k, folds=3, floating=floating)
    assert found.questions == with_mlxtend(rows, discriminant(), k, floating=floating)[0]


def test_any_model_can_judge(tmp_path):
    rows = tangled(2, 6).prepared_with(scale="none")
    found = select(rows, make_context(tmp_path), k=2, folds=3, model="naive_bayes", metric="auc")
    assert found.questions == with_mlxtend(rows, GaussianNB(var_smoothing=0.01), 2, "auc")[0]


@pytest.mark.parametrize("balance", [None, Balance(use="oversample")])
def test_updates_equal_refits_all_along_a_random_walk(balance, tmp_path):
    rows = replace(make_rows(), balancing=balance)
    criterion = IFEA(folds=2).criterion(rows, make_context(tmp_path))
    owners = np.array([rows.names.index(feature.question) for feature in rows.features])
    rng, everyone = np.random.default_rng(0), np.arange(len(rows.names))

    def refitted(kept):
        for train, held in rows.inner_splits(2):
            prepared, truth, _ = rows.balance(train)
            model = discriminant().fit(prepared[:, kept[owners]], truth)
            risk = model.predict_proba(rows.prepared[held][:, kept[owners]])
            yield metrics.log_loss(rows.truth[held], risk)

    for _ in range(100):
        kept = rng.permutation([True, True, False, *(rng.random(2) < 0.5)])
        updated = criterion.around(kept, everyone)
    neighbours = kept ^ np.eye(len(kept), dtype=bool)
    expected = [np.mean(list(refitted(neighbour))) for neighbour in neighbours]
    np.testing.assert_allclose(updated, expected, rtol=1e-9)
    np.testing.assert_allclose(criterion.of(neighbours), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("auc", metrics.roc_auc_score),
        ("log_loss", metrics.log_loss),
        ("brier", metrics.brier_score_loss),
        ("accuracy", lambda truth, risk: metrics.accuracy_score(truth, risk >= 0.5)),
    ],
)
def test_many_candidates_are_measured_as_scikit_learn_would(name, expected):
    rng = np.random.default_rng(0)
    truth, log_odds = rng.random(80) < 0.3, rng.normal(size=(3, 80))
    log_odds[1], log_odds[2] = log_odds[1].round(), 0
    wanted = [expected(truth, risk) for risk in expit(log_odds)]
    np.testing.assert_allclose(measure_many(Scorer(name), truth, log_odds), wanted)


def test_one_path_serves_every_k(tmp_path, monkeypatch):
    rows, context = tangled(0), make_context(tmp_path)
    assert len(select(rows, context, k=6).questions) == 6
    monkeypatch.delattr(search, "_Search")
    assert [len(select(rows, context, k=k).questions) for k in (1, 4, 99)] == [1, 4, 8]


def test_a_longer_search_by_a_model_repeats_no_fit(tmp_path, monkeypatch):
    rows, context = tangled(0, 4), make_context(tmp_path)
    select(rows, context, k=2, model="lda", folds=2)
    monkeypatch.delattr(prescreen.Context, "fit")
    assert len(select(rows, context, k=3, model="lda", folds=2).questions) == 3


def test_by_domain_is_one_search_in_each(tmp_path):
    rows, context = make_rows(), make_context(tmp_path)
    found = select(rows, context, by="domain", k={"mind": 1, "life": 2}).questions
    alone = [
        select(rows.keep(rows.domains[domain]), context, k=k).questions
        for domain, k in [("mind", 1), ("life", 2)]
    ]
    assert found == [*alone[0], *alone[1]]


def test_copes_with_blanks_constants_and_copies(tmp_path):
    rows = make_rows()
    answers = rows.answers.assign(same=1.0, again=rows.answers["age"])
    rows = make_rows(answers, rows.truth).prepared_with(impute="none")
    assert select(rows, make_context(tmp_path), k=2).questions == ["stress", "sleep (h/night)"]


def test_sizes_for_domains_are_checked(tmp_path):
    with pytest.raises(prescreen.SpecError, match="Add `by: domain`"):
        select(make_rows(), make_context(tmp_path), k={"mind": 1})
    with pytest.raises(prescreen.SpecError, match=r"'mnd'.*life, mind"):
        IFEA(by="domain", k={"mnd": 1}).check(make_rows())


def test_keeps_the_contract():
    check(IFEA, by="domain", k=1, model="lda", folds=2)
