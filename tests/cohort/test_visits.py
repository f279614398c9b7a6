"""Outcomes at a later visit, and facts carried forward, on synthetic visits."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import prescreen
from helpers import cohort_of, data_of, fit_all, metric, plan_of
from prescreen.cohort.sheet import Sheet
from prescreen.cohort.source import load_data
from prescreen.errors import Problems
from prescreen.plugin.registry import Registry
from prescreen.spec.columns import Columns
from prescreen.spec.refs import dataset_mapping

ROLES = {"id": "person", "time": "day"}
ITEMS = [f"q{n}" for n in range(1, 10)]
NEXT = {"instrument": "phq9", "items": ITEMS, "ahead": 1}
SPEC = {"columns": ROLES, "outcomes": {"next": NEXT}}


def visits(people=120, each=4, seed=0):
    """A synthetic clinic in shuffled order. People join over two years and come monthly."""
    rng = np.random.default_rng(seed)
    person, rows = np.repeat(np.arange(people), each), people * each
    distress = rng.normal(size=people)[person] + 0.5 * rng.normal(size=rows)
    days = rng.integers(0, 700, people)[person] + 30 * np.tile(np.arange(each), people)
    table = pd.DataFrame(
        {"person": person, "day": pd.Timestamp("2021-01-01") + pd.to_timedelta(days, "D")}
        | {item: np.digitize(distress + rng.normal(size=rows), [0, 1, 2]) for item in ITEMS}
        | {"x": rng.normal(size=rows)}
    )
    return table.assign(total=table[ITEMS].sum(axis=1)).sample(frac=1, random_state=0)


def following(table, name):
    return table.sort_values("day").groupby("person")[name].shift(-1)[table.index]


def sheet_of(table, **columns):
    problems = Problems()
    sheet = Sheet(prescreen.Data(table), Columns(**ROLES, **columns), problems)
    problems.raise_as(prescreen.DataError)
    return sheet


maybe = st.none() | st.integers(0, 5)
records = st.lists(
    st.tuples(st.none() | st.integers(0, 2), maybe, maybe), min_size=1, unique_by=lambda r: r[:2]
)


def frame_of(rows):
    return pd.DataFrame(rows, columns=["person", "day", "score"], dtype=float)


@given(records)
def test_carry_agrees_with_a_loop(rows):
    def latest(person, day, own):
        if person is None or day is None:
            return own
        known = [(d, v) for p, d, v in rows if p == person and None not in (d, v) and d <= day]
        return max(known)[1] if known else None

    expected = np.array([latest(*row) for row in rows], dtype=float)
    sheet = sheet_of(frame_of(rows), carry="score")
    np.testing.assert_array_equal(sheet["score"].values, expected)
    np.testing.assert_array_equal(sheet.as_numbers("score").values, expected)


@given(records, st.integers(1, 2))
def test_ahead_agrees_with_a_loop(rows, steps):
    rows = rows + [(9, day, score) for day, score in enumerate([0, 5, 0, 5])]

    def outcome(person, day, own):
        if None in (person, day, own):
            return np.nan
        later = sorted((d, v) for p, d, v in rows if p == person and None not in (d, v) and d > day)
        return later[steps - 1][1] >= 3 if len(later) >= steps else np.nan

    outcomes = {"next": {"column": "score", "cutoff": 3, "ahead": steps}}
    table = frame_of(rows).assign(x=np.sin(np.arange(len(rows))))
    truth = data_of({"columns": ROLES, "outcomes": outcomes}, table).source.targets["next"].truth
    np.testing.assert_array_equal(truth, [outcome(*row) for row in rows])


def test_refusals_and_impossible_values_are_filled_and_never_carried():
    table = pd.DataFrame({"person": 1, "day": [0, 1, 2, 3, 3], "score": [40, 999, -1, None, 41]})
    sheet = sheet_of(table, carry="score", missing={"score": 999}, valid={"score": (0, None)})
    assert sheet["score"].values.tolist() == [40, 40, 40, 41, 41]
    assert sheet.as_answers("score").numbers().tolist() == [40, 40, 40, 41, 41]


def test_named_events_follow_the_file_though_the_first_person_missed_one():
    events = ["start", "end", "start", "middle", "end"]
    table = pd.DataFrame(
        {"person": [1, 1, 2, 2, 2], "day": events, "age": [30, None, None, 50, None]}
    )
    np.testing.assert_array_equal(
        sheet_of(table, carry="age")["age"].values, [30, 30, np.nan, 50, 50]
    )
    shuffled = table.iloc[[1, 0, 2, 3, 4]]
    with pytest.raises(prescreen.DataError, match=r"different orders.*order: \{day"):
        sheet_of(shuffled, carry="age")["age"]
    ordered = sheet_of(shuffled, carry="age", order={"day": ["start", "middle", "end"]})
    np.testing.assert_array_equal(ordered["age"].values, [30, 30, np.nan, 50, 50])


def test_dates_written_as_text_are_ordered_as_dates():
    table = pd.DataFrame({"person": 1, "day": ["2021-03-01", "2021-02-01"], "age": [None, 30]})
    assert sheet_of(table, carry="age")["age"].values.tolist() == [30, 30]
    with pytest.raises(prescreen.DataError, match="dates as text"):
        sheet_of(table.assign(day=["01/03/2021", "01/02/2021"]), carry="age")["age"]


def test_items_predict_only_the_outcome_that_lies_ahead():
    outcomes = {"next": NEXT, "now": NEXT | {"ahead": 0}}
    data = data_of(
        {"columns": ROLES | {"exclude": ["total", "q9"]}, "outcomes": outcomes}, visits()
    )
    assert data.cohorts["next"].predictors == (*ITEMS[:8], "x")
    assert data.cohorts["now"].predictors == ("x",)
    assert data.cohorts["next"].sample.counts["rows"] == 360


def test_where_chooses_the_visit_to_predict_from():
    table = visits()
    sample = cohort_of(SPEC | {"where": {"total": {"max": 9}}}, table).sample
    later = following(table, "total")[table["total"] <= 9].dropna()
    assert sample.truth.tolist() == (later >= 10).tolist()


def test_the_guard_passes_this_visits_total():
    assert "total" in plan_of(SPEC, visits()).data.cohorts["next"].predictors


@pytest.mark.parametrize("name", ["total", "q3"])
def test_the_guard_stops_the_next_visits_answers(name):
    table = visits()
    with pytest.raises(prescreen.DataError, match="'leak' gives next away"):
        plan_of(SPEC, table.assign(leak=following(table, name)))


def test_no_outcome_from_after_the_date_trains():
    table = visits()
    plan = plan_of(SPEC | {"validation": {"after": "2022-01-01", "folds": 3}}, table)
    rows, known = plan.data.cohorts["next"].sample.rows, following(table, "day") <= "2022-01-01"
    *folds, final = plan.checked.splits["next"]
    assert rows[final.train].tolist() == np.flatnonzero(known).tolist()
    assert all(set(fold.train) < set(final.train) for fold in folds)
    assert (~known & (table["day"] <= "2022-01-01")).iloc[rows].any()


@pytest.mark.parametrize(
    ("spec", "change", "message"),
    [
        ({"columns": {"id": "person"}}, None, "found by person and time"),
        ({"columns": {"carry": "x"}}, None, "Facts are carried"),
        ({"columns": ROLES | {"carry": "q1"}}, None, "would make up outcomes"),
        ({"shortcuts": ["outcome_items"]}, None, "no leak"),
        ({}, lambda table: table.drop_duplicates("person"), "Nobody has the outcome"),
        ({}, lambda table: pd.concat([table, table[:1]]), "row 481: .*twice at one 'day'"),
    ],
)
def test_bad_input_is_refused(spec, change, message):
    with pytest.raises(prescreen.DataError, match=message):
        plan_of(SPEC | spec, change(visits()) if change else visits())


def test_the_report_sets_the_last_score_beside_the_models(tmp_path):
    table = visits()
    spec = SPEC | {"models": ["logistic"], "validation": {"folds": 3, "holdout": 0.2}}
    run = prescreen.run(spec, data=table, out=tmp_path, jobs=1, progress=False)
    assert not run.failures
    rival, model = (
        pd.read_parquet(tmp_path / "predictions.parquet").query("model == @name")
        for name in ("last score alone", "logistic")
    )
    keys = ["split", "fold", "row", "truth"]
    assert rival[keys].to_numpy().tolist() == model[keys].to_numpy().tolist()
    held = rival.query("split == 'holdout'")
    expected = roc_auc_score(held["truth"], table["total"].iloc[held["row"]])
    found = metric(run.metrics, model="last score alone", split="holdout")
    assert found["value"] == pytest.approx(expected)
    assert "The last score alone has an AUC of" in (tmp_path / "report.html").read_text()
    severity, people = (
        pd.read_csv(tmp_path / f"tables/next-{n}.csv") for n in ("severity", "people")
    )
    bands = pd.cut(following(table, "total"), [-1, 4, 9, 14, 19, 27])
    assert severity["Rows"].tolist() == bands.value_counts(sort=False).tolist()
    assert people.iloc[-1].tolist() == ["Everyone", 120, 360, "3 (3 to 3)"]


def test_the_shared_questionnaires(real_data, tmp_path):
    spec = {
        "columns": {"id": "ID", "time": "date", "include": "PHQ_9"},
        "outcomes": {"next": {"column": "PHQ_9", "cutoff": 5, "ahead": 1}},
    }
    plan, _, evaluation = fit_all(
        spec, real_data / "wearable/questionnaire_bydate.feather", tmp_path
    )
    sample = plan.data.cohorts["next"].sample
    assert len(sample) == 224
    assert roc_auc_score(sample.truth, sample.last_score) == pytest.approx(0.88, abs=0.01)
    assert metric(evaluation.metrics, model="last score alone")["value"] > 0.8


def test_a_redcap_export_carries_enrolment_to_every_event(real_data):
    path = real_data / "formats/redcap_longitudinal_data.csv"
    columns = Columns(time="redcap_event_name", carry="age")
    sheet = Sheet(load_data(dataset_mapping(path), Registry(), "study"), columns, Problems())
    expected = pd.read_csv(path).groupby("study_id")["age"].transform("first")
    assert sheet["age"].values.tolist() == expected.tolist()
