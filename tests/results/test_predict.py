import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import prescreen
from helpers import CASE, cli, survey
from prescreen.results.clinic.reasons import effects

IDS = ["=1+1", "@SUM(A1)", "007", "{=A1}", "http://example.org", "José"]


def people(count, seed):
    return survey(count, seed).assign(who=[f"{seed}-{n}" for n in range(count)])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    balanced = {"name": "balanced", "use": "logistic", "balance": "oversample", "calibrate": "none"}
    spec = {
        **CASE,
        "where": {"x": {"min": -3}},
        "columns": {"id": "who", "valid": {"noise": [-9, 9]}, "subgroups": "colour"},
        "models": ["logistic", balanced, "knn"],
    }
    return prescreen.run(spec, data=people(4000, 0), out=tmp_path_factory.mktemp("run"), jobs=1)


@pytest.fixture
def predict(run, tmp_path):
    def called(frame, *options, out="list.csv"):
        frame.to_csv(tmp_path / "new.csv", index=False)
        model = run.folder / "models/case/logistic.skops"
        return cli("predict", model, tmp_path / "new.csv", "--out", tmp_path / out, *options)

    return called


@pytest.mark.parametrize("name", ["logistic", "balanced"])
def test_the_cut_and_what_is_expected_come_true_on_new_people(run, name):
    new = people(20_000, 1)
    found = prescreen.rank(
        run.model(name), new.drop(columns="case"), sensitivity=0.7, with_reasons=False
    )
    called = found.table.merge(new, on="who").query("interview == 'yes'")["case"]
    assert called.sum() / new["case"].sum() == pytest.approx(0.7, abs=0.03)
    expected = found.expectation
    assert expected.interviews == len(called)
    assert expected.found == pytest.approx(called.sum(), rel=0.05)
    assert expected.missed == pytest.approx(new["case"].sum() - called.sum(), rel=0.1)
    assert expected.saved == pytest.approx(1 - new["case"].mean() / called.mean(), abs=0.03)


def test_everyone_is_listed_and_too_few_answers_is_not_low_risk(predict, run, tmp_path):
    new = people(200, 2).drop(columns="case")
    new.loc[0, ["x", "noise"]] = np.nan
    new.loc[1, "colour"], new.loc[2, "noise"] = "mauve", 99
    result = predict(new, "--capacity", 50)
    table = pd.read_csv(tmp_path / "list.csv")
    reasons = ["reason_1", "reason_2", "reason_3"]
    assert list(table) == ["who", "risk", "rank", "interview", "answered", *reasons]
    assert table["interview"].tolist() == ["yes"] * 50 + ["no"] * 149 + ["not scored"]
    assert table["rank"][:199].tolist() == list(range(1, 200))
    assert table["risk"][:199].is_monotonic_decreasing
    by_id = table.set_index("who").loc[new["who"]]
    np.testing.assert_allclose(by_id["risk"], run.model("logistic").predict(new))
    assert by_id["answered"].tolist()[:4] == [1, 2, 2, 3]
    assert table["reason_1"].notna().tolist() == [True] * 50 + [False] * 150
    for words in ("'mauve'", "1 value outside -9 to 9", "Not scored", "Interviews        50"):
        assert words in result.output


def test_reasons_are_a_linear_models_centred_terms(run):
    model = run.model("logistic")
    new = pd.DataFrame({"x": [2.0, -1.0], "colour": ["blue", "red"], "noise": 0.0})
    found = effects(model, model.read(new).codes, np.arange(3))
    weight = model.fitted.estimator.weights[0, 0] / model.fitted.preparer.encoders[0].spread
    np.testing.assert_allclose(found[:, 0], weight * new["x"], atol=0.08 * weight)
    first = prescreen.rank(model, new, capacity=2).table["reason_1"]
    assert first.tolist() == ["x: 2", "colour: red"]


def test_it_says_how_new_people_differ(run):
    model = run.model("logistic")
    alike = people(500, 3).query("x > -3")
    assert not prescreen.rank(model, alike).differences
    told = " ".join(
        prescreen.rank(model, alike.assign(x=alike["x"] - 2, colour="blue")).differences
    )
    for words in ("x must be at least -3", "100% have 'blue' here", "or less", "mean risk"):
        assert words in told


def test_no_cell_can_become_a_formula(predict, tmp_path):
    new = people(6, 4).assign(who=IDS)
    assert predict(new, "--capacity", 6).exit_code == predict(new, out="list.xlsx").exit_code == 0
    written = set(pd.read_csv(tmp_path / "list.csv", dtype=str)["who"])
    assert written == {"'=1+1", "'@SUM(A1)", *IDS[2:]}
    cells = openpyxl.load_workbook(tmp_path / "list.xlsx").active["A"][1:]
    assert {(c.value, c.data_type, c.hyperlink) for c in cells} == {(i, "s", None) for i in IDS}


@pytest.mark.parametrize(
    ("options", "out", "words"),
    [
        ((), "new.csv", "overwrite the input"),
        ((), "list.doc", ".csv or .xlsx"),
        (("--sensitivity", 80), "list.csv", "such as 0.8"),
        (("--sensitivity", 0.8, "--capacity", 5), "list.csv", "one of them"),
        (("--as-of", "2024-01-01"), "list.csv", "no daily records"),
        (("--with", "seperator=;"), "list.csv", "'separator'"),
    ],
)
def test_bad_requests_write_nothing(predict, tmp_path, options, out, words):
    result = predict(people(5, 5), *options, out=out)
    assert (result.exit_code, words in result.output) == (2, True), result.output
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]
    assert "case" in pd.read_csv(tmp_path / "new.csv")


def test_the_card(run):
    card = cli("card", run.folder / "models/case/knn.skops").output
    auc = run.metrics.query("model == 'knn' and metric == 'auc' and subgroup == 'all'").iloc[0]
    assert f"AUC: {auc['value']:.2f} (95% interval {auc['low']:.2f} to {auc['high']:.2f})" in card
    for words in ("does not diagnose", "HOLDS TRAINING ROWS", "AUC for colour=red", "  noise"):
        assert words in card
    assert "TRAINING ROWS" not in run.model("logistic").card


def test_a_new_process_gives_the_same_risks(run, tmp_path):
    new = people(50, 6)
    new.to_parquet(tmp_path / "new.parquet")
    model, out = run.folder / "models/case/knn.skops", tmp_path / "list.csv"
    command = [sys.executable, "-m", "prescreen", "predict", model, tmp_path / "new.parquet"]
    subprocess.run([*command, "--out", out], check=True, capture_output=True)
    found = pd.read_csv(out).set_index("who").loc[new["who"], "risk"]
    np.testing.assert_allclose(found, run.model("knn").predict(new))


def test_numbers_far_from_the_studys_count_as_missing(run, predict):
    model, new = (
        run.model("logistic"),
        people(3, 7).assign(noise=[0, 99, np.nan], x=1, colour="red"),
    )
    found = prescreen.rank(model, new)
    assert "'noise' has 1 value outside" in found.notes[0]
    assert model.predict(new)[1] == model.predict(new)[2]
    assert predict(new.assign(seen="01/02/2024")).exit_code == 0


def test_a_model_of_the_next_visit_ranks_each_persons_latest_row(tmp_path):
    frame = survey(600).assign(who=np.arange(600) // 3, visit=2 - np.arange(600) % 3)
    frame["age"] = (20 + frame["who"] % 50).where(frame["visit"] == 0)
    spec = {
        "columns": {"id": "who", "time": "visit", "carry": "age"},
        "outcomes": {"case": {"column": "case", "positive": 1, "ahead": 1}},
        "models": ["logistic"],
    }
    model = prescreen.run(spec, data=frame, out=tmp_path, jobs=1).model("logistic")
    table = prescreen.rank(model, frame, unvalidated=True).table.sort_values("who")
    assert table[["who", "visit", "answered"]].to_numpy().tolist() == [
        [n, 2, 5] for n in range(200)
    ]
    np.testing.assert_allclose(table["risk"], model.predict(frame)[::3])


def test_a_window_of_daily_records_ends_at_as_of(tmp_path):
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=90)
    daily = pd.MultiIndex.from_product([range(40), days], names=["id", "date"]).to_frame(
        index=False
    )
    daily["steps"] = rng.normal(5000 + 100 * daily["id"], 2000)
    asked = daily[daily["date"].isin(days[[40, 80]])][["id", "date"]]
    for name, rows in (("all", daily), ("early", daily[daily["date"] <= "2024-02-15"])):
        (tmp_path / name).mkdir()
        rows.to_parquet(tmp_path / name / "steps.parquet")
    asked.assign(PHQ_9=asked["id"] // 5 + rng.integers(0, 4, 80)).to_parquet(
        tmp_path / "all/asked.parquet"
    )
    spec = {"data": "wearable", "models": ["logistic"]}
    run = prescreen.run(spec, data=tmp_path / "all", out=tmp_path / "run", jobs=1)

    def ranked(folder, *options):
        model, out = run.folder / "models/depression/logistic.skops", tmp_path / "list.csv"
        given = "--out", out, "--unvalidated", *options
        assert cli("predict", model, tmp_path / folder, *given).exit_code == 0
        return pd.read_csv(out).set_index("id")["risk"].sort_index()

    np.testing.assert_allclose(ranked("all", "--as-of", "2024-02-15"), ranked("early"))
    assert not np.allclose(ranked("all"), ranked("early"))


def test_a_refused_file_is_not_read_another_way_unless_one_is_named(tmp_path):
    class Fussy(prescreen.Dataset):
        name = "fussy"
        path: Path

        def load(self, request):
            if request.purpose == "prediction":
                raise prescreen.DataError("The export is of another year.")
            return request.load(self.path)

    survey().to_csv(tmp_path / "survey.csv", index=False)
    spec = {**CASE, "data": "fussy", "models": ["lda"]}
    run = prescreen.run(
        spec, data=tmp_path / "survey.csv", plugins=[Fussy], out=tmp_path / "r", jobs=1
    )
    with pytest.raises(prescreen.DataError, match=r"(?s)another year.*use=table"):
        run.model("lda").predict(tmp_path / "survey.csv")
    risks = run.model("lda").predict(tmp_path / "survey.csv", use="table")
    np.testing.assert_allclose(risks, run.model("lda").predict(survey()))


def test_external_data_is_read_by_the_studys_recipe(tmp_path):
    frame = survey(600).assign(drinks=lambda f: (f["x"] + 2).clip(0).round().astype(int))
    frame["drinks"] = frame["drinks"].astype(object).replace(0, "None")
    frame[:400].to_csv(tmp_path / "own.csv", index=False)
    # Here a weight of None makes the file's own None look like a blank.
    other = frame[400:].assign(weight=["None", *np.linspace(50.5, 90.5, 199)])
    other.to_csv(tmp_path / "other.csv", index=False)
    spec = {**CASE, "models": [{"use": "lda", "questions": "drinks"}]}
    spec["validation"] = {"external": str(tmp_path / "other.csv")}
    run = prescreen.run(spec, data=tmp_path / "own.csv", out=tmp_path / "r", jobs=1)
    held = run.predictions.query("split == 'external'")
    np.testing.assert_allclose(run.model("lda").predict(tmp_path / "other.csv"), held["risk"])
