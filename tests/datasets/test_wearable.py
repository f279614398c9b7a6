"""The wearable dataset, on small synthetic folders."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import prescreen
from helpers import cohort_of, data_of, fit_all, metric
from prescreen.cohort.source import load_data
from prescreen.plugin.registry import Registry
from prescreen.testing import check
from prescreen_demo import Demo
from prescreen_demo.wearers import write_records
from prescreen_wearable import Wearable


def days(person, start="2024-01-01", count=100, name="steps"):
    """A measure that counts the days from 1, so that a mean shows which days were used."""
    dates = pd.date_range(start, periods=count)
    return pd.DataFrame({"ID": person, "date": dates, name: range(1, count + 1)})


@pytest.fixture
def folder(tmp_path):
    pd.concat([days(7), days(8, count=45)]).to_csv(tmp_path / "steps.csv", index=False)
    sleep = pd.concat([days(7, name="sleep"), days(8, name="sleep")])
    sleep.rename(columns={"ID": "participant_id"}).to_parquet(tmp_path / "sleep.parquet")
    (tmp_path / "visits.csv").write_text(
        "ID,date,PHQ_9,GAD_7\n7,2024-02-10,4,1\n7,2024-03-10,5,9\n7,2024-04-09,12,3\n"
        "8,2024-02-10,9,2\n8,2024-03-10,1,4\n4711,2024-02-10,3,5\n"
    )
    (tmp_path / "people.csv").write_text("ID,born,age,sex\n8,1960-01-01,,m\n7,1953-01-01,70,f\n")
    (tmp_path / "README.txt").write_text("No table.")
    return tmp_path


def spec(folder, **options):
    return {"use": "wearable", "with": {"path": folder, **options}}


def load(folder, purpose="study", **options):
    """The data, with only the rows that can be used."""
    data = load_data(spec(folder, **options), Registry(), purpose)
    unusable = sum(data.unusable.values(), np.zeros(len(data.table))) > 0
    return replace(data, table=data.table[~unusable])


def test_a_folder_needs_only_its_path(folder):
    data = data_of({"data": spec(folder)})
    cohort, table = data.cohorts["depression"], load(folder).table
    assert cohort.predictors == ("sleep.mean", "steps.mean", "age", "sex")
    assert cohort.sample.truth.tolist() == [0, 1, 1, 1]
    assert cohort.sample.people.tolist() == [0, 0, 0, 1]
    # 10 February is day 41, so its window is days 11 to 40.
    assert table["steps.mean"].tolist() == [25.5, 54.5, 84.5, 25.5]
    assert table["sex"].tolist() == ["f", "f", "f", "m"]
    assert cohort.sample.dropped == {
        "Fewer than 7 days of sleep.parquet in the window": 1,
        "Fewer than 7 days of steps.csv in the window": 1,
    }


def test_unmatched_ids_are_placed_and_never_quoted(folder):
    notes = " ".join(load(folder).notes)
    assert "Ids in visits.csv that match no other table: 1 of 3, the first at line 7." in notes
    assert "4711" not in notes


def test_the_calendar_month_stops_before_the_questionnaire(folder):
    assert load(folder, window="month").table["steps.mean"].tolist() == [36, 65, 95.5, 36]


def test_the_papers_filters(folder):
    assert load(folder, complete=True).table["ID"].tolist() == ["7"] * 3
    assert load(folder, skip_adjacent=True).table["date"].dt.month.tolist() == [2, 4, 2]


def test_impossible_values_and_words_are_missing_days(folder):
    steps = days(7).astype({"steps": object}).assign(device="watch")
    steps.loc[39, "steps"] = "off"
    steps.to_csv(folder / "steps.csv", index=False)
    data = load(folder, valid={"st*": (21, None)}, summaries=["mean", "days"])
    assert data.table.iloc[0][["steps.mean", "steps.days"]].tolist() == [30, 19]
    assert any("counted as missing: 21" in note for note in data.notes)
    assert any("'device' does not hold numbers" in note for note in data.notes)


@pytest.mark.parametrize(
    ("clock", "zone", "stored", "options"),
    [
        ("23:30", "America/New_York", "America/New_York", {}),
        ("00:30", "Asia/Seoul", "Asia/Seoul", {}),
        ("00:30", "Asia/Seoul", "UTC", {"time_zone": "Asia/Seoul"}),
        ("00:30", None, None, {"time_zone": "America/New_York"}),
    ],
)
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_times_stay_on_the_wearers_day(folder, clock, zone, stored, options, suffix):
    (folder / "steps.csv").unlink()
    steps = days(7, f"2024-01-01 {clock}")
    if zone:
        steps["date"] = steps["date"].dt.tz_localize(zone).dt.tz_convert(stored)
    getattr(steps, f"to_{suffix}")(folder / f"steps.{suffix}", index=False)
    assert load(folder, **options).table["steps.mean"].tolist() == [25.5, 54.5, 84.5]


def test_a_table_may_come_in_pieces(folder):
    expected = load(folder).table
    steps = pd.read_csv(folder / "steps.csv")
    steps[:30].to_csv(folder / "steps.csv", index=False)
    steps[29:].to_csv(folder / "steps_later.csv", index=False)
    pd.testing.assert_frame_equal(load(folder).table, expected)


def test_tables_may_share_a_measures_name(folder):
    for name in ("pulse", "calls"):
        days(7, name="value").to_csv(folder / f"{name}.csv", index=False)
    assert {"pulse_value.mean", "calls_value.mean"} < set(load(folder).table)


def test_options_name_what_cannot_be_guessed(folder):
    (folder / "visits.csv").write_text("who,sent,done,mood\n7,2024-01-01,2024-02-10,4\n")
    options = {"id": "who", "date": "done", "score": "mood", "daily": "st*", "facts": []}
    data = load(folder, **options)
    assert list(data.table) == ["who", "done", "sent", "mood", "steps.mean"]
    assert data.outcomes["depression"]["column"] == "mood"


def test_items_are_scored(folder):
    items = pd.DataFrame({f"phq{n}": [0, n % 2] for n in range(9, 0, -1)})
    items.assign(ID=7, date=["2024-02-10", "2024-03-10"]).to_csv(folder / "visits.csv", index=False)
    assert cohort_of({"data": spec(folder)}).sample.truth.tolist() == [0, 1]


def test_ahead_brings_back_this_visits_score_alone(folder):
    outcomes = {"next": {"column": "GAD_7", "cutoff": 5, "ahead": 1}}
    cohort = cohort_of({"data": spec(folder), "outcomes": outcomes})
    assert {"GAD_7", "PHQ_9"} & set(cohort.predictors) == {"GAD_7"}


def test_a_prediction_has_a_row_for_each_person_and_needs_no_questionnaire(folder):
    (folder / "visits.csv").unlink()
    data = load(folder, "prediction", questionnaires="visits.csv")
    table = data.table.set_index(data.columns["id"])
    assert table.loc["7", ["date", "steps.mean"]].tolist() == [pd.Timestamp("2024-04-09"), 85.5]
    assert table.loc["8"].drop("date").isna().all()


def test_a_prediction_uses_nothing_after_as_of(folder):
    table = load(folder, "prediction", as_of="2024-02-10").table.set_index("ID")
    assert table["steps.mean"].dropna().to_dict() == {"7": 26.5, "8": 26.5}
    assert table["PHQ_9"].dropna().to_dict() == {"7": "4", "8": "9"}


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("steps.csv", "ID,date,steps\n9,2024-02-01,1\n", {}, "No questionnaire is left.*match no"),
        ("steps.csv", "who,date,steps\n7,2024-02-01,1\n", {}, "steps.csv: .*option `id`"),
        ("steps.csv", "ID,day,steps\n7,1,1\n7,2,1\n", {}, "steps.csv: No column holds dates"),
        ("visits.csv", "ID,date,mood\n7,2024-02-01,1\n", {}, "No table has dates and a PHQ-9"),
        ("more.csv", "ID,date,phq9\n7,2024-02-01,1\n", {}, "all look like questionnaires"),
        ("more.csv", "ID,age\n7,70\n", {}, "'age' comes from both"),
        ("people.csv", "ID,age\n7,70\n7,71\n", {"facts": "people.csv"}, "line 3 has other facts"),
        ("x.txt", "", {"daily": "pulse*"}, "No file matches 'pulse"),
        ("x.txt", "", {"measures": "pulse"}, "No measure matches 'pulse'"),
        ("x.txt", "", {"valid": {"step": (0, 1)}}, "No measure matches 'step'"),
        ("x.txt", "", {"window": 5}, "Lower `min_days`"),
        ("x.txt", "", {"time_zone": "Mars"}, "No time zone is named"),
    ],
)
def test_bad_input_is_refused(folder, name, text, options, message):
    (folder / name).write_text(text)
    with pytest.raises(prescreen.InputError, match=message):
        load(folder, **options)


def test_the_contract(tmp_path):
    write_records(tmp_path, people=20)
    check(Wearable, path=tmp_path, summaries=["mean", "trend"])
    check(Demo, cohort="wearable", people=50)


def test_the_synthetic_cohort_has_the_papers_size():
    data = data_of({"data": {"use": "demo", "with": {"cohort": "wearable"}}})
    counts = data.cohorts["depression"].sample.counts
    assert counts["people"] == 228
    assert 1500 < counts["rows"] < 1700
    assert "synthetic" in data.notes[0]


def test_the_shared_cohort(real_data, tmp_path):
    study = {"data": spec(real_data / "wearable"), "outcomes": None, "shortcuts": ["split_rows"]}
    forest = {"use": "random_forest", "with": {"n_estimators": 100}}
    plan, _, evaluation = fit_all(study | {"models": [forest]}, None, tmp_path)
    assert plan.data.cohorts["depression"].sample.counts == {
        "rows": 142,
        "cases": 113,
        "people": 35,
    }
    whole, split = (
        metric(evaluation.metrics, protocol=p)["value"] for p in ("honest", "split_rows")
    )
    assert whole < split


def test_the_next_visit_counts_even_if_its_own_window_is_empty(folder):
    outcomes = {"next": {"column": "PHQ_9", "cutoff": 5, "ahead": 1}}
    sample = data_of({"data": spec(folder), "outcomes": outcomes}).cohorts["next"].sample
    assert (sample.rows.tolist(), sample.truth.tolist()) == ([0, 1, 3], [1, 1, 0])


def test_facts_dated_after_a_questionnaire_must_be_named(folder):
    (folder / "exit.csv").write_text("ID,left_on,treated\n7,2025-01-01,yes\n8,2025-01-02,no\n")
    with pytest.raises(prescreen.DataError, match="'left_on' is later"):
        load(folder)
    assert "treated" not in load(folder, facts="people.csv").table


def test_files_with_one_header_are_one_table_whatever_is_blank_in_them(folder):
    whole = load(folder).table
    (folder / "steps.csv").unlink()
    days(7).assign(remark="ok", pulse=np.nan).to_csv(folder / "steps_a.csv", index=False)
    days(8, count=45).assign(remark="", pulse=60).to_csv(folder / "steps_b.csv", index=False)
    pieces = load(folder).table
    pd.testing.assert_frame_equal(pieces[whole.columns], whole)
    assert pieces.filter(like="pulse").iloc[:, 0].isna().tolist() == (pieces["ID"] == "7").tolist()


def test_a_file_for_each_day_is_no_table_of_facts(folder):
    whole = load(folder).table
    for day, rows in pd.read_csv(folder / "steps.csv").groupby("date"):
        rows.to_csv(folder / f"steps_{day}.csv", index=False)
    (folder / "steps.csv").unlink()
    pd.testing.assert_frame_equal(load(folder).table[whole.columns], whole)
