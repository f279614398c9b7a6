import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler

from prescreen.testing import make_rows

RNG = np.random.default_rng(0)
NUMBERS = pd.DataFrame(RNG.poisson(5, (200, 3))).mask(RNG.random((200, 3)) < 0.2).add_prefix("n")
WORDS = pd.DataFrame({"a": RNG.choice(list("xyz"), 200), "b": RNG.choice(list("pqrs"), 200)})


def prepared(frame, **options):
    rows = make_rows(frame, np.arange(len(frame)) % 2).prepared_with(**options)
    training = rows.take(slice(150))
    return training, rows.take(slice(150, None)).held_out_from(training).prepared


@pytest.mark.parametrize("impute", ["mean", "median", "most_frequent"])
@pytest.mark.parametrize(
    ("scale", "scaler"), [("standard", StandardScaler), ("minmax", MinMaxScaler)]
)
def test_numbers_match_scikit_learn(impute, scale, scaler):
    reference = make_pipeline(SimpleImputer(strategy=impute), scaler()).fit(NUMBERS[:150])
    found = prepared(NUMBERS, impute=impute, scale=scale)[1]
    np.testing.assert_allclose(found, reference.transform(NUMBERS[150:]), atol=1e-12)


@pytest.mark.parametrize(
    ("encode", "encoder"),
    [("one_hot", OneHotEncoder(sparse_output=False)), ("ordinal", OrdinalEncoder())],
)
def test_categories_match_scikit_learn(encode, encoder):
    found = prepared(WORDS, encode=encode, scale="none")[1]
    np.testing.assert_array_equal(found, encoder.fit(WORDS[:150]).transform(WORDS[150:]))


def test_missing_as_its_own_answer():
    frame = pd.concat([NUMBERS[["n0"]], WORDS[["a"]].where(NUMBERS["n1"].notna())], axis=1)
    training, found = prepared(frame)
    blanks = [n for n, feature in enumerate(training.features) if feature.answer == "(no answer)"]
    np.testing.assert_array_equal(found[:, blanks], frame[150:].isna())


def test_bins_are_the_training_rows_quantiles():
    frame = pd.DataFrame({"x": np.random.default_rng(1).normal(size=200)})
    edges = [-np.inf, *frame["x"][:150].quantile([0.25, 0.5, 0.75]), np.inf]
    expected = pd.get_dummies(pd.cut(frame["x"][150:], edges))
    np.testing.assert_array_equal(prepared(frame, bins=4)[1], expected)


def test_an_unseen_answer_is_missing_and_a_column_empty_in_training_is_left_out():
    frame = WORDS.assign(late=[np.nan] * 150 + list(range(50)))
    unseen, blank = frame.copy(), frame.copy()
    unseen.loc[150:, "a"], blank.loc[150:, "a"] = "new", None
    training, found = prepared(unseen)
    np.testing.assert_array_equal(found, prepared(blank)[1])
    assert {feature.question for feature in training.features} == {"a", "b"}


def test_a_persons_repeated_rows_do_not_turn_their_age_into_codes():
    rng, people = np.random.default_rng(0), np.arange(300).repeat(8)
    answers = pd.DataFrame({"age": rng.integers(20, 50, 300)[people]})
    rows = make_rows(answers, rng.integers(0, 2, 300)[people], people)
    assert len(rows.features) == 1
    assert len(make_rows(answers, rows.truth).features) > 20
