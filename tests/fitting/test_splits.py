from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import plan_of, survey
from prescreen import DataError
from prescreen.cohort.cohort import Sample
from prescreen.fitting.splits import make_splits
from prescreen.spec.study import Validation


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(1, 4), st.sampled_from([None, 0.3]))
def test_people_stay_whole_and_every_row_is_held_out_once(seed, folds, visits, holdout):
    rng = np.random.default_rng(seed)
    people = np.repeat(np.arange(80), rng.integers(1, visits + 1, 80))
    truth = ((people < 12) | ((people > 40) & (rng.random(len(people)) < 0.2))).astype(np.int8)
    sample = Sample(np.empty((len(people), 0)), truth, people, np.arange(len(people)))
    *splits, final = make_splits(sample, Validation(folds=folds, repeats=2, holdout=holdout), seed)
    for split in [*splits, final]:
        for held in split.held_out.values():
            assert not set(people[split.train]) & set(people[held])
            assert 0 < truth[held].sum() < len(held)
    for repeat in (0, 1):
        held = np.concatenate([s.held_out["cv"] for s in splits if s.repeat == repeat])
        assert sorted(held) == list(final.train)
    assert not np.array_equal(splits[0].train, splits[folds].train)


def test_folds_and_holdout_are_stratified():
    frame = survey(1000)
    *folds, final = plan_of({"validation": {"holdout": 0.3, "folds": 7}}, frame).checked.splits[
        "case"
    ]
    held = final.held_out["holdout"]
    assert len(held) == 300
    assert abs(frame["case"][held].sum() - 0.3 * frame["case"].sum()) <= 1
    assert np.ptp([frame["case"][fold.held_out["cv"]].sum() for fold in folds]) <= 1


def test_after_holds_out_later_days_and_only_new_people():
    days = pd.date_range("2021-01-01 18:00", periods=300)
    frame = survey().assign(when=days, who=[*range(290), *range(10)])
    spec = {"columns": {"id": "who", "time": "when"}, "validation": {"after": date(2021, 7, 19)}}
    (split,) = plan_of(spec, frame).checked.splits["case"]
    assert list(split.train) == list(range(200))
    assert list(split.held_out["holdout"]) == list(range(200, 290))


def test_by_leaves_out_each_site_and_its_people():
    frame = survey().assign(who=np.arange(300) % 280)
    plan = plan_of({"columns": {"id": "who"}, "validation": {"by": "colour"}}, frame)
    assert "colour" not in plan.data.cohorts["case"].predictors
    for split, colour in zip(plan.checked.splits["case"], ["blue", "green", "red"], strict=False):
        held = frame.iloc[split.held_out["cv"]]
        assert held.equals(frame[frame["colour"] == colour])
        assert not set(held["who"]) & set(frame["who"][split.train])


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"validation": {"folds": 10}}, "10 folds need 10 people of each class, but 7"),
        ({"models": [{"use": "knn", "balance": "smote"}]}, "SMOTE with 5 neighbours"),
        ({"validation": {"after": 3}}, "columns.time"),
        ({"validation": {"holdout": 0.02}}, "too few"),
    ],
)
def test_too_little_data_is_refused_before_any_fit(spec, words):
    with pytest.raises(DataError, match=words):
        plan_of(spec, survey().assign(case=np.arange(300) < 7).astype({"case": int}))
