from datetime import date

import numpy as np
import pandas as pd
import pytest

from helpers import CASE, cohort_of, data_of, survey
from prescreen import Data, DataError, Entry


def column(cells, entry=None, **rules):
    frame = survey(len(cells) * 20).assign(c=cells * 20)
    spec = {**CASE, "columns": {key: {"c": value} for key, value in rules.items()}}
    return data_of(spec, Data(frame, {"c": entry} if entry else {})).source.sheet["c"]


def test_case_spaces_and_full_stops_do_not_make_new_answers():
    found = column(["Never", "Never", " never ", "NEVER.", "None", "NA", ""])
    assert found.levels == ("NA", "Never", "None")
    np.testing.assert_equal(found.values[:7], [1, 1, 1, 1, 2, 0, np.nan])


def test_a_stray_word_among_numbers_is_missing_and_reported():
    found = column([*map(str, range(15)), "NA", "twelve"])
    assert found.type == "number"
    assert np.isnan(found.values[15:17]).all()
    assert "20 cells with words ('twelve')" in found.notes[0]


def test_the_open_end_of_a_short_scale_is_an_answer():
    assert column(["18", "19", "20 and more"]).levels == ("18", "19", "20 and more")


def test_missing_takes_codes_or_labels():
    entry = Entry(answers={1: "Yes", 2: "No", 7: "Refused", 9: "Don't know"})
    assert column([1, 2, 7, 9], entry, missing=[7, "don't know"]).levels == ("Yes", "No")


def test_values_outside_the_valid_range_are_missing_and_counted():
    found = column([20, 30, -5, 999], valid=[15, 100])
    np.testing.assert_equal(found.values[:4], [20, 30, np.nan, np.nan])
    assert "40 values outside 15 to 100" in found.notes[0]


def test_recode_order_and_types():
    recoded = column(["m", "Male", "f", "?", "x"], recode={"m": "Male", "?": None, "*": "Other"})
    np.testing.assert_equal(recoded.values[:5], [0, 0, 1, np.nan, 1])
    ordered = column(["high", "low", "mid"], order=["low", "mid", "high"])
    assert (ordered.type, ordered.levels) == ("ordinal", ("low", "mid", "high"))
    assert column([3, 1, 10], types="category").levels == ("1", "3", "10")
    with pytest.raises(DataError, match="leaves out 'mid'"):
        column(["high", "low", "mid"], order=["low", "high"])


def test_what_cannot_predict_is_set_aside():
    frame = survey().assign(
        n=range(1, 301),
        same="a",
        blank=np.nan,
        story=[f"told in {n} words" for n in range(300)],
        when=pd.date_range("2021-01-01", periods=300),
    )
    roles = data_of(CASE, frame).roles
    found = [roles[name] for name in ("n", "same", "blank", "story", "when", "x")]
    assert found == ["row number", "constant", "empty", "free text", "date", "predictor"]


def test_an_id_keeps_its_zeros():
    frame = survey(4).assign(case=[0, 1, 0, 1], who=["007", "7", "007", None])
    assert cohort_of({**CASE, "columns": {"id": "who"}}, frame).sample.people.tolist() == [
        0,
        1,
        0,
        2,
    ]


def test_lists_add_to_the_datasets_and_restore_brings_back():
    data = Data(survey(), columns={"exclude": ["noise", "colour", "absent"]})
    columns = {"exclude": "domain:d", "restore": "col*", "domains": {"d": ["X"]}}
    assert cohort_of({**CASE, "columns": columns}, data).predictors == ("colour",)


def test_where_keeps_rows_and_counts_the_others():
    frame = survey().assign(when=pd.date_range("2021-01-01 09:00", periods=300))
    where = {"x": {"min": -1}, "colour": ["RED", "blue"], "when": {"max": date(2021, 8, 31)}}
    sample = cohort_of({**CASE, "where": where}, frame).sample
    kept = (frame["x"] >= -1) & (frame["colour"] != "green") & (frame["when"] < "2021-09-01")
    assert sample.rows.tolist() == np.flatnonzero(kept).tolist()
    assert sum(sample.dropped.values()) == (~kept).sum()


def test_every_missing_column_is_named_at_once():
    spec = {
        "columns": {"exclude": "nois", "subgroups": "color"},
        "where": {"xx": 1},
        "outcomes": {"o": {"column": "cas", "positive": 1}},
    }
    with pytest.raises(DataError) as caught:
        data_of(spec, survey())
    remedies = [problem.remedy for problem in caught.value.problems]
    assert remedies == [f"Did you mean '{name}'?" for name in ("noise", "colour", "x", "case")]


def test_long_columns_are_read_like_short_ones():
    numbers = [f" {n / 7:.2f}" for n in range(297)] + ["NA", "-9", "soon"]
    ids = [f"P {n // 2:03}" if n % 2 else f" p  {n // 2:03}" for n in range(598)] + ["", None]
    frame = survey(600).assign(n=numbers * 2, who=ids, long=np.arange(600.0) + 10**15)
    spec = {**CASE, "columns": {"id": "who", "missing": {"n": -9}, "types": {"long": "text"}}}
    sheet = data_of(spec, frame.astype({"n": "category"})).source.sheet
    np.testing.assert_equal(sheet["n"].values[:300], [*map(float, numbers[:297]), *[np.nan] * 3])
    assert "2 cells with words ('soon')" in sheet["n"].notes[0]
    np.testing.assert_equal(sheet["who"].values, [*np.arange(598) // 2, np.nan, np.nan])
    assert sheet["who"].among(["P 001"]).sum() == 2
    assert sheet["long"].levels[1] == "1000000000000001"


def test_a_familiar_scale_is_put_in_order_and_a_question_takes_a_wording():
    found = column(["Often", "Always", "never", "Sometimes"], labels="How often?")
    assert found.levels == ("never", "Sometimes", "Often", "Always")
    assert (found.type, found.label) == ("ordinal", "How often?")
    assert column(["Often", "Blue", "Never"]).type == "category"


def test_names_comments_and_phones_are_never_predictors():
    person = np.arange(300) // 3
    frame = survey().assign(
        who=person,
        name=[f"Name {n}" for n in person],
        phone=5_550_000_000 + person * 7919,
        comment=["none"] * 280 + [f"told in {n} words" for n in range(20)],
    )
    assert cohort_of({**CASE, "columns": {"id": "who"}}, frame).predictors == (
        "x",
        "colour",
        "noise",
    )


def test_a_glob_of_refusal_codes_spares_the_id_and_a_condition_names_nobody():
    frame = survey().assign(who=np.arange(300) // 3)
    spec = {
        **CASE,
        "columns": {"id": "who", "missing": {"*": [77, 99]}},
        "where": {"who": {"not": 42}},
    }
    sample = cohort_of(spec, frame).sample
    assert sample.counts["people"] == 99
    assert "42" not in str(sample.dropped)


def test_external_answers_in_other_words_are_matched_or_their_question_is_dropped(tmp_path):
    def table(seed, sexes, answers):
        rng = np.random.default_rng(seed)
        return survey(seed=seed).assign(sex=rng.choice(sexes, 300), smokes=rng.choice(answers, 300))

    later = table(1, ["F", "M"], [1, 2])
    later.to_csv(tmp_path / "later.csv", index=False)
    spec = {**CASE, "validation": {"external": str(tmp_path / "later.csv")}}
    data = data_of(spec, table(0, ["Female", "Male"], ["Yes", "No"]))
    assert data.cohorts["case"].predictors[3:] == ("sex",)
    assert data.cohorts["case"].external.codes[:, 3].tolist() == (later["sex"] == "M").tolist()
    assert "'smokes' was dropped before training" in data.notes[0]
