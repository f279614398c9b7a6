"""Answers that are easily misread: refusal codes, padded codes, open ends and the spec's words."""

import numpy as np
import pandas as pd
import pytest

import prescreen
import prescreen.api
import prescreen.testing
from helpers import CASE, PHQ, cohort_of, data_of, fit_all, metric, phq_survey, plan_of, survey
from prescreen import Data, DataError, Entry

SCALE = [1, 2, 3, 4, 5] * 4


def frame_with(**columns):
    return survey().assign(**{n: np.resize(np.array(c), 300) for n, c in columns.items()})


def read(name, cells, entry=None, **spec):
    data = Data(frame_with(**{name: cells}), {name: entry} if entry else {})
    return data_of({**CASE, **spec}, data).source.sheet[name]


@pytest.mark.parametrize(
    ("answers", "codes"),
    [
        (SCALE, [99]),
        (SCALE, [-99]),
        (SCALE, [-9, -8]),
        ([-2, -1, 0, 1, 2] * 4, [-9]),
        (range(18, 80), [999]),
        (range(31), [77, 99]),
        (np.linspace(-2, 2, 40), [-99]),
        (np.linspace(17, 40, 40), [999.9]),
    ],
)
def test_an_unmistakable_code_is_missing_and_listed(answers, codes):
    cells = [*answers, *codes]
    plan = plan_of({}, frame_with(q=cells))
    values = plan.data.source.sheet["q"].values[: len(cells)]
    np.testing.assert_allclose(values, [*answers, *[np.nan] * len(codes)])
    assert f"no answer: {', '.join(map(str, codes))}, in 'q'" in plan.data.notes[0]


@pytest.mark.parametrize(
    ("answers", "code"),
    [(SCALE, 7), (SCALE, 8), (SCALE, 9), ([0, 1] * 9, 9), (SCALE, -1), ([0, 1, 2, 3] * 5, 7)],
)
def test_a_doubtful_code_stops_the_study_until_it_is_settled(answers, code):
    frame = frame_with(q=[*answers, code])
    with pytest.raises(DataError, match=rf"missing: \{{q: \[{code}\]\}}.*valid: \{{q:"):
        plan_of({}, frame)
    for columns, blank in (({"missing": {"q": code}}, True), ({"valid": {"q": [-1, 9]}}, False)):
        assert (
            np.isnan(plan_of({"columns": columns}, frame).data.source.sheet["q"].values).any()
            == blank
        )
    assert "q" not in plan_of({"columns": {"exclude": "q"}}, frame).data.cohorts["case"].predictors


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("q", [-4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7]),
        ("q", [-9, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3]),
        ("q", [-2, -1, 1, 2]),
        ("q", [-5, 0, 5, 10]),
        ("q", [-1, 0, 1, 2, 3]),
        ("q", [0, 1, 2, 3, 4, 5, 7]),
        ("exercise_days", [1, 2, 3, 4, 5, 7]),
        ("q", range(100)),
    ],
)
def test_real_answers_are_not_taken_for_codes(name, cells):
    plan = plan_of({}, frame_with(**{name: list(cells)}))
    assert not np.isnan(plan.data.source.sheet[name].values).any()


def test_labels_and_codebooks_win():
    labels = {1: "Low", 2: "Mid", 3: "High", 9: "Other", 8: "Don't know"}
    labels |= {-9: "Missing data (Not Ascertained)", -5: "Multiple responses selected in error"}
    assert read("q", list(labels), Entry(answers=labels)).levels == ("Low", "Mid", "High", "Other")
    assert read("q", [*SCALE, 99], Entry(type="number")).values[20] == 99
    ages = read("q", [*range(18, 99), 99], Entry(answers={99: "Refused"}))
    assert (ages.type, np.nanmax(ages.values)) == ("number", 98)


def test_refusals_among_words_are_missing_but_can_still_be_named():
    cells = ["Never", "Often", "Always", "Prefer not to say", "-99"]
    found = read("q", cells)
    assert (found.type, found.levels) == ("ordinal", ("Never", "Often", "Always"))
    spec = {**CASE, "where": {"q": {"not": "Prefer not to say"}}}
    assert len(cohort_of(spec, frame_with(q=cells)).sample) == 240
    assert "Prefer not to say" in read("q", cells[:4], columns={"order": {"q": cells}}).levels


def test_a_refused_item_leaves_no_score():
    frame = phq_survey()
    frame.loc[:9, "q3"] = -99
    assert len(cohort_of(PHQ, frame).sample) == 390


def test_in_new_data_a_code_off_the_scale_is_unseen(tmp_path):
    rng = np.random.default_rng(0)
    frame = survey(600).assign(q=rng.integers(1, 6, 600), kids=rng.poisson(1, 600).clip(0, 4))
    frame["case"] = (frame["q"] + rng.logistic(size=600) > 4).astype(int)
    run = prescreen.run({**CASE, "models": ["logistic"]}, data=frame, out=tmp_path, jobs=1)
    new = frame.iloc[[0] * 4].assign(q=[7, np.nan, 99, 5])
    risks = run.model("logistic").predict(new).to_numpy()
    np.testing.assert_equal(risks[[0, 2]], risks[[1, 1]])
    assert risks[3] != risks[1]


def test_codes_for_unordered_answers_cost_a_linear_model_nothing(tmp_path):
    rng = np.random.default_rng(0)
    region = rng.integers(1, 8, 1500)
    case = rng.random(1500) < np.where(np.isin(region, [2, 6]), 0.5, 0.1)
    frame = survey(1500).assign(case=case.astype(int))
    coded, worded, trend = (
        metric(fit_all(spec, frame.assign(region=cells), tmp_path)[2].metrics)["value"]
        for spec, cells in (
            ({}, region),
            ({}, np.array(list("-abcdefg"))[region]),
            ({"columns": {"types": {"region": "number"}}}, region),
        )
    )
    assert coded == pytest.approx(worded)
    assert trend < 0.56 < 0.7 < coded


def test_a_scale_that_follows_a_trend_stays_one_number():
    kept = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        answers = rng.integers(1, 6, 500)
        truth = answers / 2 + rng.logistic(size=500) > 2.5
        kept += len(prescreen.testing.make_rows(pd.DataFrame({"q": answers}), truth).features) == 1
    assert kept >= 96


def test_a_column_of_0_and_1_is_a_yes_or_no(tmp_path):
    frame = frame_with(smokes=[0, 1, 1])
    assert read("smokes", [0, 1, 1]).type == "category"
    run = prescreen.run({**CASE, "models": ["logistic"]}, data=frame, out=tmp_path, jobs=1)
    worded = frame.assign(smokes=np.where(frame["smokes"], "Yes", "No"))
    np.testing.assert_equal(*(run.model("logistic").predict(f).to_numpy() for f in (frame, worded)))


@pytest.mark.parametrize(
    "columns", [{"recode": {"smoking": {"Dialy": "Yes", "*": "No"}}}, {"missing": {"s*": "Dialy"}}]
)
def test_a_word_that_matches_nothing_is_an_error_that_offers_the_nearest(columns):
    with pytest.raises(DataError, match=r"no answer 'Dialy'. Did you mean 'Daily'"):
        data_of({**CASE, "columns": columns}, frame_with(smoking=["Daily", "Never", "Weekly"]))


def test_a_word_need_match_only_one_column_and_a_number_none():
    columns = {"missing": {"*": ["weekly", 77, "NA"]}, "recode": {"q": {"Unused": "Low", 42: 1}}}
    data = Data(
        frame_with(smoking=["Daily", "Never", "Weekly"], q=[1, 2]),
        {"q": Entry(answers={1: "Low", 2: "High", 3: "Unused"})},
    )
    assert data_of({**CASE, "columns": columns}, data).source.sheet["smoking"].levels == (
        "Daily",
        "Never",
    )


@pytest.mark.parametrize(
    ("name", "why"),
    [("job", "free text.*types: "), ("same", "constant"), ("case", "outcome"), ("own", "restore")],
)
def test_an_included_column_is_used_or_the_study_stops(name, why):
    frame = survey().assign(job=[f"work {n % 200}x" for n in range(300)], same=1, own=[1, 2] * 150)
    data = Data(frame, columns={"exclude": ["own"]})
    with pytest.raises(DataError, match=f"'{name}' cannot be a predictor.*{why}"):
        data_of({**CASE, "columns": {"include": ["x", name]}}, data)


@pytest.mark.parametrize("sites", [["010", "10", "north"], ["010", "10", "20"], ["01", "1", "2"]])
def test_leading_zeros_set_codes_apart(tmp_path, sites):
    frame_with(site=sites).to_csv(tmp_path / "sites.csv", index=False)
    spec = tmp_path / "study.yaml"
    for written, first in ((f'"{sites[0]}"', 0), (sites[0], 0), (sites[1], 1)):
        spec.write_text(
            f"data: sites.csv\nwhere: {{site: {written}}}\noutcomes: {CASE['outcomes']}"
        )
        sample = prescreen.api.plan_study(spec).data.cohorts["case"].sample
        assert sample.rows.tolist() == list(range(first, 300, 3))


def test_a_saved_model_keeps_padded_codes_apart_whatever_else_the_new_file_holds(tmp_path):
    frame = frame_with(site=["010", "10", "20"])
    frame.loc[::6, "case"] = 1
    run = prescreen.run(
        {**CASE, "models": ["logistic"], "columns": {"allow": "*"}},
        data=frame,
        out=tmp_path,
        jobs=1,
    )
    model = run.model("logistic")
    alone = [model.predict(frame[n : n + 1]).item() for n in range(3)]
    assert alone == pytest.approx(model.predict(frame)[:3].tolist())


def test_a_few_padded_numbers_are_still_numbers():
    assert read("hours", [*map(str, range(4, 11))] * 3 + ["07"]).type == "number"


@pytest.mark.parametrize(
    ("cell", "number"),
    [("65+", 65), ("65 or older", 65), ("≥ 65", 65), ("over 64", 65), ("<18", 17), ("<0.5", 0.5)],
)
def test_an_open_end_is_its_number(cell, number):
    assert read("age", [cell, *map(str, range(18, 65))]).values[0] == number


def test_none_is_nought_among_counts_unless_the_file_writes_it_for_no_value():
    drinks = ["None", *map(str, range(1, 12))]
    assert read("drinks", drinks).values[0] == 0
    assert read("cigarettes", ["None", *map(str, range(5, 45))]).values[0] == 0
    frame = frame_with(drinks=drinks, age=["None", *map(str, range(18, 70))])
    sheet = data_of(CASE, frame).source.sheet
    assert np.isnan([sheet["drinks"].values[0], sheet["age"].values[0]]).all()


@pytest.mark.parametrize("beside", ["70", "70,25"])
def test_ticked_boxes_are_never_decimals(beside):
    frame = frame_with(race=[*"12341234", "1,2", "2,3", "1,5"], weight=[beside, "61"])
    options = {"decimal": "point"} if beside == "70" else {}
    if options:
        with pytest.raises(DataError, match=r"list of choices.*`decimal`"):
            plan_of({}, frame)
    plan = plan_of({"data": {"use": "table", "with": options}}, frame)
    assert "1,2" in plan.data.source.sheet["race"].levels


def test_a_question_that_one_site_lacks_does_not_stand_in_for_it():
    frame = frame_with(site=["a", "b", "c"], rare=[1, *[np.nan] * 98])
    frame["sleep"] = frame["noise"].where(frame["site"] != "c") + frame["x"]
    spec = {"validation": {"by": "site"}}
    plan = plan_of(spec, frame)
    assert plan.data.cohorts["case"].predictors == ("x", "colour", "noise", "rare")
    assert "'site' lacks them: 'sleep'" in plan.data.notes[0]
    kept = plan_of({**spec, "columns": {"restore": "sleep"}}, frame)
    assert "sleep" in kept.data.cohorts["case"].predictors


def test_answers_that_look_like_numbers_can_be_recoded():
    recode = {"age": {"18-24": "young", "65+": "old"}}
    assert read("age", ["18-24", "25-64", "65+"], columns={"recode": recode}).levels == (
        "25-64",
        "old",
        "young",
    )


@pytest.mark.parametrize(
    ("code", "label", "value"), [(999, "Lost", np.nan), (-1, "Not put", np.nan), (88, "None", 0)]
)
def test_a_labelled_code_off_the_scale_is_no_number(code, label, value):
    np.testing.assert_equal(
        read("q", [code, *range(1, 31)], Entry(answers={code: label})).values[0], value
    )


@pytest.mark.parametrize("name", ["difficulty_sleeping", "would_use_again"])
def test_no_name_or_stray_value_hides_a_code(name):
    frame = frame_with(**{name: [*SCALE, -9, 99]}).astype({name: float})
    frame.loc[0, name] = 100
    values = data_of(CASE, frame).source.sheet[name].values
    assert np.isnan(values[20:22]).all()


def test_a_refusal_is_an_answer_where_it_is_one_of_two():
    assert read("vaccine", ["Accepted", "Refused"]).levels == ("Accepted", "Refused")


@pytest.mark.parametrize(
    "cells", [["0", "0,5", "1", "1,25", "2", "2,5", "5"], ["1", "1,3", "1,7", "2", "2,3", "3"]]
)
def test_decimal_commas_stay_numbers(cells):
    assert (
        plan_of({}, frame_with(q=cells, weight=["70,25", "61"])).data.source.sheet["q"].type
        == "number"
    )
