import numpy as np
import pandas as pd
import pytest

from helpers import PHQ, cohort_of, data_of, phq_survey, survey
from prescreen import Data, DataError, Entry

ITEMS = [f"q{n}" for n in range(1, 10)]
WORDS = ["Not at all", "Several days", "More than half the days", "Nearly every day"]


def scores(frame, **outcome):
    spec = {"outcomes": {"o": {"instrument": "phq9", "items": ["q*"], **outcome}}}
    return data_of(spec, frame).source.targets["o"].score


@pytest.mark.parametrize(
    ("name", "length", "top", "cutoff"),
    [
        ("PHQ-9", 9, 3, 10),
        ("phq8", 8, 3, 10),
        ("phq4", 4, 3, 6),
        ("phq2", 2, 3, 3),
        ("gad7", 7, 3, 10),
        ("GAD_2", 2, 3, 3),
        ("k6", 6, 4, 13),
        ("CES-D", 20, 3, 16),
    ],
)
def test_each_instrument_sums_its_items_and_has_its_usual_cutoff(name, length, top, cutoff):
    rng = np.random.default_rng(0)
    items = rng.binomial(top, rng.random((200, 1)), (200, length))
    frame = pd.DataFrame(items).add_prefix("q").assign(x=rng.normal(size=200))
    if length == 20:
        with pytest.raises(DataError, match=r"reversed already.*reverse: \[\]"):
            cohort_of({"outcomes": {"o": {"instrument": name, "items": ["q*"]}}}, frame)
        frame[["q3", "q7", "q11", "q15"]] = 3 - items[:, [3, 7, 11, 15]]
    cohort = cohort_of({"outcomes": {"o": {"instrument": name, "items": ["q*"]}}}, frame)
    assert cohort.sample.truth.tolist() == (items.sum(axis=1) >= cutoff).tolist()
    assert cohort.predictors == ("x",)


def test_words_other_codings_and_labels_give_the_same_score():
    frame = phq_survey()
    expected = frame[ITEMS].sum(axis=1).to_numpy()
    worded = frame.assign(**{q: np.array(WORDS)[frame[q]] for q in ITEMS})
    shifted = frame.assign(**{q: frame[q] + 1 for q in ITEMS})
    labelled = Data(shifted, {q: Entry(answers=dict(enumerate(WORDS, 1))) for q in ITEMS})
    assert np.array_equal(scores(worded), expected)
    assert np.array_equal(scores(shifted, scores={1: 0, 2: 1, 3: 2, 4: 3}), expected)
    assert np.array_equal(scores(labelled, scores={w: n for n, w in enumerate(WORDS)}), expected)


def test_an_instrument_defined_in_the_spec_with_reversed_items():
    frame = phq_survey()
    own = {"range": [0, 3], "reverse": [2]}
    expected = frame["q1"] + 3 - frame["q2"] + frame["q3"]
    assert np.array_equal(scores(frame, instrument=own, items=ITEMS[:3], cutoff=4), expected)
    by_name = scores(frame, instrument={"range": [0, 3]}, items=ITEMS[:3], cutoff=4, reverse="q2")
    assert np.array_equal(by_name, expected)


@pytest.mark.parametrize(
    ("how", "expected"),
    [("drop", [np.nan] * 3), ("prorate", [18, np.nan, np.nan]), ("zero", [16, 6, np.nan])],
)
def test_missing_items(how, expected):
    frame = phq_survey().astype(dict.fromkeys(ITEMS, float))
    frame.loc[:2, ITEMS] = [[2] * 8 + [np.nan], [2] * 3 + [np.nan] * 6, [np.nan] * 9]
    np.testing.assert_equal(scores(frame, missing_items=how)[:3], expected)


@pytest.mark.parametrize("answer", [7, -1, 1.5, "sometimes"])
def test_an_answer_outside_the_scale_is_an_error(answer):
    frame = phq_survey().astype({"q4": object})
    frame.loc[11, "q4"] = answer
    with pytest.raises(DataError, match=f"row 12.*'q4' holds '{answer}'.*columns.missing"):
        scores(frame)
    assert (
        cohort_of({**PHQ, "columns": {"missing": {"q*": answer}}}, frame).sample.counts["rows"]
        == 399
    )


def test_items_counted_from_one_are_refused_even_if_nobody_gave_the_top_answer():
    frame = phq_survey()
    with pytest.raises(DataError, match="count from 1"):
        scores(frame.assign(**{q: frame[q].clip(upper=2) + 1 for q in ITEMS}))


def test_a_scale_coded_backwards_is_scored_by_its_labels():
    labels = Entry(answers=dict(enumerate(reversed(WORDS))))
    data = Data(phq_survey(), dict.fromkeys(ITEMS, labels))
    np.testing.assert_equal(scores(data), 27 - phq_survey()[ITEMS].sum(axis=1).to_numpy())
    with pytest.raises(DataError, match=r"scores: \{0: 3, 1: 2, 2: 1, 3: 0\}"):
        scores(data, scores={n: n for n in range(4)})


def test_the_wrong_number_of_items_is_refused():
    with pytest.raises(DataError, match="9 items, but 8 columns"):
        scores(phq_survey().drop(columns="q9"))


def test_other_outcomes_and_items_are_never_predictors_even_if_included():
    frame = phq_survey()
    outcomes = {**PHQ["outcomes"], "woman": {"column": "sex", "positive": "F"}}
    data = data_of({"outcomes": outcomes, "columns": {"include": "*", "restore": "*"}}, frame)
    assert [cohort.predictors for cohort in data.cohorts.values()] == [("x",), ("x",)]


def test_a_cutoff_means_that_score_or_more():
    frame = survey().assign(score=np.arange(300) % 20)
    cohort = cohort_of({"outcomes": {"o": {"column": "score", "cutoff": 10}}}, frame)
    assert cohort.sample.counts["cases"] == 150


def by_answer(answers, **outcome):
    frame = survey(len(answers) * 10).assign(case=answers * 10)
    return cohort_of({"outcomes": {"o": {"column": "case", **outcome}}}, frame).sample.counts


def test_no_answer_is_never_a_non_case():
    counts = by_answer(["Yes", " yes", "NO", "NA", "Don't know", ""], positive="Yes")
    assert (counts["rows"], counts["cases"]) == (30, 20)
    assert by_answer(["None", "Mild", "Severe"], positive="Severe")["rows"] == 30


@pytest.mark.parametrize(("answers", "positive"), [(["Yes", "No", "Y"], "Yes"), ([1, 0, 9], 1)])
def test_a_doubtful_answer_is_refused_until_the_non_cases_are_named(answers, positive):
    with pytest.raises(DataError, match="may not mean a non-case"):
        by_answer(answers, positive=positive)
    assert by_answer(answers, positive=positive, negative=answers[1])["rows"] == 20


def test_one_class_and_a_misspelt_answer_are_refused():
    with pytest.raises(DataError, match="20 cases and 0 non-cases"):
        by_answer(["Yes", "Yes"], positive="Yes")
    with pytest.raises(DataError, match="Did you mean 'Yes'"):
        by_answer(["Yes", "No"], positive="Yess")


def test_a_refusal_code_is_no_score_and_a_score_no_refusal_code():
    frame = survey().assign(score=[*(np.arange(295) % 20), *[999] * 5])
    spec = {"outcomes": {"o": {"column": "score", "cutoff": 10}}}
    assert len(cohort_of(spec, frame).sample) == 295
    with pytest.raises(DataError, match="holds 99,"):
        cohort_of(spec, survey().assign(score=[*(np.arange(280) % 63), *[99] * 20]))
    with pytest.raises(DataError, match="drops the scores 7"):
        cohort_of({**spec, "columns": {"missing": {"*": [7, 999]}}}, frame)
    assert len(cohort_of({**spec, "columns": {"missing": {"*": 999}}}, frame).sample) == 295
