"""One person on both sides of a split: copied rows, and ids in a frame's index."""

import numpy as np
import pandas as pd
import pytest

import prescreen
from helpers import CASE, cli, cohort_of, data_of, fit_all, metric, plan_of, survey
from synthetic import entered_twice, graded


def answers(rows, count, steps=5, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(0, steps, (rows, count))).add_prefix("q")
    return frame.assign(age=rng.integers(18, 80, rows), case=rng.integers(0, 2, rows))


def assert_grouped(frame, truth, spec=CASE):
    people = cohort_of(spec, frame).sample.people
    assert pd.factorize(people)[0].tolist() == pd.factorize(truth)[0].tolist()


def test_pasted_rows_are_one_person_and_the_leak_is_gone(tmp_path):
    who = np.random.default_rng(0).permutation(np.repeat(np.arange(150), 3))
    aucs = []
    for seed in range(8):
        frame = answers(150, 10, 3, seed).drop(columns="age").iloc[who]
        plan, _, evaluation = fit_all({"models": ["decision_tree"]}, frame, tmp_path)
        aucs.append(metric(evaluation.metrics)["value"])
    assert_grouped(frame, who)
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.05)
    assert "300 of 450 rows are copies" in plan.data.notes[0]


def test_near_copies_under_new_ids_are_one_person():
    first = answers(300, 16)
    again = first[:60].assign(age=first["age"] + 1)
    again.iloc[::3, 4] = (again.iloc[::3, 4] + 1) % 5
    frame = pd.concat([first, again]).assign(record=np.arange(360))
    assert_grouped(frame, np.r_[:300, :60], {**CASE, "columns": {"id": "record"}})


def test_copies_show_in_columns_that_are_no_predictors():
    frame = answers(200, 12).iloc[np.r_[:200, :50]]
    assert_grouped(frame, np.r_[:200, :50], {**CASE, "columns": {"include": ["q0", "q1"]}})


def test_one_resubmission_is_found():
    assert_grouped(answers(500, 20).iloc[np.r_[:500, 7]], np.r_[:500, 7])


@pytest.mark.parametrize("count", [2, 4, 7, 10])
def test_rows_that_merely_coincide_stay_apart_and_draw_no_note(count):
    rng = np.random.default_rng(count)
    frame = pd.DataFrame(graded(rng, rng.normal(size=3000), count, 3)).add_prefix("q")
    frame = frame.assign(total=frame.sum(axis=1), case=rng.integers(0, 2, 3000))
    assert frame.duplicated().sum() > 100
    data = data_of(CASE, frame)
    assert (data.cohorts["case"].sample.counts["people"], data.notes) == (3000, [])


def test_a_households_members_are_not_copies():
    rng = np.random.default_rng(0)
    homes = answers(200, 16).iloc[np.repeat(np.arange(200), 2)]
    frame = homes.assign(sex=np.tile(["f", "m"], 200), age=rng.integers(18, 80, 400))
    assert cohort_of(CASE, frame).sample.counts["people"] == 400


def test_a_fifth_entered_twice_leaves_no_signal(tmp_path):
    spec = {"models": [{"use": "knn", "with": {"n_neighbors": 1}}]}
    runs = (fit_all(spec, entered_twice(seed), tmp_path)[2] for seed in range(8))
    assert np.mean([metric(run.metrics)["value"] for run in runs]) == pytest.approx(0.5, abs=0.03)


def test_near_copies_in_the_external_data_stop_the_study(tmp_path):
    frame = answers(400, 16)
    frame[250:].assign(age=frame["age"] + 1).to_csv(tmp_path / "later.csv", index=False)
    with pytest.raises(prescreen.DataError, match="50 external rows are copies or near copies"):
        plan_of({"validation": {"external": str(tmp_path / "later.csv")}}, frame[:300])


def test_named_index_levels_are_columns():
    frame = survey().assign(patient=np.arange(300) // 3, visit=np.arange(300) % 3)
    indexed = frame.set_index(["patient", "visit"])
    with pytest.raises(prescreen.DataError, match="id: patient"):
        plan_of({}, indexed)
    cohort = plan_of({"columns": {"id": "patient"}}, indexed).data.cohorts["case"]
    assert (cohort.sample.counts["people"], cohort.predictors[0]) == (100, "visit")


def test_a_frame_gives_what_its_file_gives(tmp_path):
    days = pd.date_range("2024-01-10", periods=10).strftime("%d/%m/%Y")
    frame = survey().assign(
        seen=np.resize(days, 300),
        weight=np.resize(["61,5", "70,25", "82,0", None], 300),
        mixed=np.resize(np.array([1, "2", 3.5, None], dtype=object), 300),
        smokes=np.resize([True, False], 300),
    )
    frame.to_csv(tmp_path / "same.csv", index=False)
    read, given = (plan_of({}, data).data for data in (tmp_path / "same.csv", frame))
    assert given.roles == read.roles
    assert given.roles["seen"] == "date"
    assert given.cohorts["case"].questions == read.cohorts["case"].questions
    np.testing.assert_allclose(*(data.cohorts["case"].sample.codes for data in (given, read)))


def test_check_says_how_many_rows_are_copies(tmp_path):
    answers(100, 15).iloc[np.r_[:100, :100]].to_csv(tmp_path / "twice.csv", index=False)
    spec = tmp_path / "study.yaml"
    spec.write_text("data: twice.csv\noutcomes: {case: {column: case, positive: 1}}")
    assert "200 rows, 100 people" in cli("check", spec).output


def test_a_later_entry_that_stops_early_is_still_a_copy():
    first = answers(200, 60)
    again = first.assign(age=first["age"] + 4, **{f"q{n}": np.nan for n in range(50, 60)})
    assert_grouped(pd.concat([first, again]), np.r_[:200, :200])
