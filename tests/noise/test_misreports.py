"""The four kinds of misreport."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, chisquare

import prescreen
from prescreen.testing import check, make_rows
from prescreen_response_errors import Nonresponse, RecallError, ResponseError, SocialDesirability

KINDS = [ResponseError, RecallError, SocialDesirability, Nonresponse]
LEVELS = ["never", "rarely", "sometimes", "often", "daily"]
SIZE = 4000


def _rows():
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(
        {
            "drinks": pd.Categorical.from_codes(rng.integers(0, 5, SIZE), LEVELS, ordered=True),
            "smokes": rng.choice(np.array(["no", "yes", None]), SIZE, p=[0.6, 0.3, 0.1]),
            "weight": np.where(rng.random(SIZE) < 0.1, np.nan, rng.normal(70, 10, SIZE).round()),
            "travel": rng.choice(["bus", "car", "foot"], SIZE),
        }
    )
    return make_rows(answers, rng.random(SIZE) < 0.2)


ROWS = _rows()
ORDERED = ["drinks", "smokes", "weight"]
kinds, seeds = st.sampled_from(KINDS), st.integers(0, 2**32)
columns = st.lists(st.sampled_from(ORDERED), min_size=1, unique=True)


def after(noise, rate, name, seed=0, rows=ROWS):
    """A question's codes before and after."""
    noisy = rows.with_answers(noise.apply(rows, rate, np.random.default_rng(seed)))
    return rows.codes_of([name])[:, 0], noisy.codes_of([name])[:, 0]


def assert_share(changed, rate):
    assert binomtest(int(changed.sum()), len(changed), rate).pvalue > 1e-5


@pytest.mark.parametrize("kind", KINDS)
def test_it_keeps_the_contract(kind):
    check(kind)


@pytest.mark.parametrize("kind", KINDS)
@given(rate=st.floats(0.01, 1), name=st.sampled_from(ORDERED), seed=seeds)
def test_the_share_of_changed_answers_is_the_rate(kind, rate, name, seed):
    true, given = after(kind(), rate, name, seed)
    can_change = true > np.nanmin(true) if kind is SocialDesirability else ~np.isnan(true)
    assert_share((true != given)[can_change], rate)
    np.testing.assert_array_equal(true[~can_change], given[~can_change])


@given(kinds, columns, seeds)
def test_rate_zero_changes_nothing(kind, chosen, seed):
    noisy = kind(columns=chosen).apply(ROWS, 0.0, np.random.default_rng(seed))
    pd.testing.assert_frame_equal(noisy, ROWS.answers)


@given(kinds, columns, st.floats(0, 1), seeds)
def test_other_questions_are_untouched_and_only_possible_answers_appear(kind, chosen, rate, seed):
    true, noisy = ROWS.answers, kind(columns=chosen).apply(ROWS, rate, np.random.default_rng(seed))
    pd.testing.assert_frame_equal(noisy.drop(columns=chosen), true.drop(columns=chosen))
    assert all(set(noisy[name].dropna()) <= set(true[name].dropna()) for name in chosen)


@pytest.mark.parametrize("kind", KINDS[:3])
def test_held_out_rows_get_only_answers_that_training_gave(kind):
    weight = ROWS.codes_of(["weight"])[:, 0]
    held = replace(ROWS, learned_from=ROWS.take((weight >= 65) & (weight <= 75)))
    true, given = after(kind(), 1.0, "weight", rows=held)
    assert set(given[~np.isnan(true) & (true != given)]) <= set(range(65, 76))


@pytest.mark.parametrize("kind", KINDS)
def test_constant_and_empty_questions_do_no_harm(kind):
    rows = make_rows(pd.DataFrame({"same": [1.0] * 4, "x": [1, 2, 3, 4]}), [0, 1, 0, 1])
    rows = replace(rows, learned_from=rows.with_answers(rows.answers.assign(x=np.nan)))
    noisy = kind().apply(rows, 1.0, np.random.default_rng(0))
    assert noisy.isna().all(axis=None) if kind is Nonresponse else noisy.equals(rows.answers)


def test_a_domain_stands_for_its_questions():
    rows = make_rows()
    noisy = Nonresponse(columns="domain:mind").apply(rows, 1.0, np.random.default_rng(0))
    assert list(noisy.columns[noisy.isna().all()]) == rows.domains["mind"]


@pytest.mark.parametrize(("to", "choices"), [("different", [0, 1, 3, 4]), ("any", range(5))])
def test_both_definitions_of_a_response_error_draw_evenly(to, choices):
    true, given = after(ResponseError(to=to), 1.0, "drinks")
    found, counts = np.unique(given[true == 2], return_counts=True)
    assert list(found) == list(choices)
    assert chisquare(counts).pvalue > 1e-3


def test_any_answer_changes_fewer_than_the_rate():
    assert_share(np.not_equal(*after(ResponseError(to="any"), 0.5, "drinks")), 0.5 * 4 / 5)


def test_recall_slips_one_step_either_way():
    true, given = after(RecallError(), 1.0, "drinks")
    assert (abs(given - true) == 1).all()
    assert_share((given > true)[(true > 0) & (true < 4)], 0.5)


def test_recalled_numbers_have_the_stated_error_and_rounding():
    true, given = after(RecallError(spread=0.8), 1.0, "weight")
    assert np.nanstd(given - true) == pytest.approx(0.8 * np.nanstd(true), rel=0.05)
    assert abs(np.nanmean(given - true)) < 0.5
    true, given = after(RecallError(spread=0, round_to=5), 1.0, "weight")
    expected = np.clip(5 * np.floor(true / 5 + 0.5), np.nanmin(true), np.nanmax(true))
    np.testing.assert_array_equal(given, expected)


@pytest.mark.parametrize(
    ("options", "becomes"),
    [
        ({}, [0, 0, 1, 1, 2]),
        ({"shift": 0.01, "toward": "highest"}, [1, 2, 3, 4, 4]),
        ({"shift": 1, "toward": {"drinks": "Rarely"}}, [1, 1, 1, 1, 1]),
        ({"toward": {"dr*": "sometimes"}}, [1, 2, 2, 2, 3]),
    ],
)
def test_answers_shift_towards_the_acceptable_one(options, becomes):
    true, given = after(SocialDesirability(**options), 1.0, "drinks")
    np.testing.assert_array_equal(given, np.array(becomes)[true.astype(int)])


def test_each_question_may_have_its_own_acceptable_answer():
    noise = SocialDesirability(toward={"travel": "foot", "weight": 65, "smokes": False}, shift=1)
    noisy = noise.apply(ROWS, 1.0, np.random.default_rng(0))
    found = {name: set(noisy[name].dropna()) for name in ("travel", "weight", "smokes")}
    assert found == {"travel": {"foot"}, "weight": {65}, "smokes": {"no"}}
    assert noisy["drinks"].equals(ROWS.answers["drinks"])


@pytest.mark.parametrize("kind", [Nonresponse, SocialDesirability])
@given(rate=st.floats(0.01, 0.99), times=st.floats(0.1, 10))
def test_cases_are_struck_more_while_the_rate_over_everyone_stays(kind, rate, times):
    true, given = after(kind(among_cases=times), rate, "drinks")
    share = ROWS.truth.mean()
    others = rate / (1 - share + share * times)
    assert_share((true != given)[true > 0], rate)
    if max(others, others * times) < 1:
        assert_share((true != given)[(true > 0) & (ROWS.truth == 1)], others * times)
        assert_share((true != given)[(true > 0) & (ROWS.truth == 0)], others)


@pytest.mark.parametrize("kind", [RecallError, SocialDesirability])
def test_a_glob_passes_over_answers_with_no_order(kind):
    np.testing.assert_array_equal(*after(kind(), 1.0, "travel"))


@pytest.mark.parametrize(
    ("noise", "message"),
    [
        (ResponseError(columns="drink"), "No column matches 'drink'. Did you mean 'drinks'"),
        (RecallError(columns=["drinks", "travel"]), r"'travel' have no order.*columns\.order"),
        (SocialDesirability(columns="tr*"), "'travel' have no order.*under `toward`"),
        (SocialDesirability(toward={"drinks": "seldom"}), "not an answer to 'drinks'.*'never'"),
        (SocialDesirability(toward={"weight": "light"}), "Give a number"),
        (SocialDesirability(columns="smokes", toward={"drinks": "never"}), "names none"),
    ],
)
def test_bad_options_are_refused_before_any_fit(noise, message):
    with pytest.raises(prescreen.InputError, match=message):
        noise.check(ROWS)


def test_social_desirability_must_be_told_its_questions():
    with pytest.raises(prescreen.SpecError, match="Name the questions"):
        SocialDesirability().check(ROWS)
