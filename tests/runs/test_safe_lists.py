"""A list leaves out nobody who must be seen, and its cut does what it says."""

import stat

import numpy as np
import pandas as pd
import pytest

import prescreen
from helpers import CASE, PHQ, cli, phq_survey, survey

WORDS = ["Not at all", "Several days", "More than half the days", "Nearly every day"]


def patients(count, seed):
    rng = np.random.default_rng([seed, 1])
    return phq_survey(count, seed).assign(
        who=[f"p{n}" for n in range(count)],
        unsafe=rng.choice(["No", "Yes"], count, p=[0.9, 0.1]),
        noise=rng.normal(size=count),
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    spec = {
        **PHQ,
        "columns": {"id": "who"},
        "screening": {"always_interview": {"unsafe": "Yes"}},
        "models": ["logistic", {"name": "useless", "use": "logistic", "questions": ["noise"]}],
    }
    return prescreen.run(spec, data=patients(1500, 0), out=tmp_path_factory.mktemp("r"), jobs=1)


@pytest.fixture
def new():
    """Three people have thoughts of self-harm: one at the lowest risk, one who says little else."""
    frame = patients(100, 1)[["who", "x", "sex", "noise"]].assign(q9=0, unsafe="No")
    frame.loc[:2, "q9"], frame.loc[0, "x"] = [1, 3, 2], -2.5
    frame.loc[1, ["x", "sex", "noise", "unsafe"]] = np.nan
    return frame


@pytest.mark.parametrize("cut", [{}, {"capacity": 1}, {"sensitivity": 0.05}])
@pytest.mark.parametrize("worded", [False, True])
def test_thoughts_of_self_harm_come_first_whatever_the_cut(run, new, cut, worded):
    new = new.assign(q9=np.array(WORDS)[new["q9"]]) if worded else new
    first = prescreen.rank(run.model("logistic"), new, **cut).table[:3]
    assert first["who"].tolist() == ["p1", "p2", "p0"]
    assert set(first["interview"]) == {"yes"}
    assert first["reason_1"].tolist() == [f"Thoughts of self-harm: {w}" for w in WORDS[:0:-1]]
    assert first["risk"].isna().tolist() == [True, False, False]


def test_the_item_is_optional_no_predictor_and_moves_no_risk(run, new):
    model = run.model("logistic")
    assert "q9" not in model.questions
    without = prescreen.rank(model, new.drop(columns="q9"))
    assert set(without.table["always_interview"]) == {"not asked"}
    assert "Not asked: 'q9'" in " ".join(without.notes)
    assert without.expectation == prescreen.rank(model, new).expectation


def test_a_studys_own_condition_and_an_unreadable_answer_raise_it_too(run, new):
    new = new.assign(q9="0", x=-2)
    new.loc[50, "unsafe"], new.loc[60, "q9"] = " yes", "most nights"
    table = prescreen.rank(run.model("logistic"), new).table
    assert table.query("interview == 'yes'")["who"].tolist() == ["p60", "p50"]


@pytest.mark.parametrize(("model", "lost"), [("useless", []), ("logistic", ["x"])])
def test_a_refusal_still_lists_them(run, new, tmp_path, model, lost):
    new.drop(columns=lost).to_csv(tmp_path / "new.csv", index=False)
    path = run.folder / f"models/depression/{model}.skops"
    result = cli("predict", path, tmp_path / "new.csv", "--out", tmp_path / "list.csv")
    assert result.exit_code == 2
    assert ("--unvalidated" in result.output) == (model == "useless")
    assert pd.read_csv(tmp_path / "list.csv")["who"].tolist() == ["p1", "p2", "p0"]


def test_the_card_counts_whom_the_cut_alone_would_miss_and_names_one_cut(tmp_path):
    frame, spec = phq_survey(2000), {**PHQ, "models": ["logistic"], "validation": {"holdout": 0.5}}
    run = prescreen.run(spec, data=frame, out=tmp_path, jobs=1)
    model, held = run.model("logistic"), run.predictions
    risks = held["risk"][frame["q9"].to_numpy()[held["row"]] > 0]
    missed = (risks < model.cut).sum()
    assert f"Of {len(risks)} people always interviewed, the cut alone would miss {missed}." in (
        model.card
    )
    assert model.card.count("Sensitivity") == 1
    assert "Sensitivity at the cut: 80%" in model.card


@pytest.mark.parametrize("name", ["logistic", "auto", "random_forest", "xgboost", "knn"])
def test_a_blank_gives_the_mean_risk_over_the_answers(tmp_path, name):
    rng = np.random.default_rng(0)
    mood = rng.choice(["fine", "low", "bad"], 2000, p=[0.6, 0.25, 0.15])
    lift = pd.Series(mood).map({"fine": -3, "low": -1, "bad": 2}).to_numpy()
    frame = pd.DataFrame({"mood": mood, "sex": rng.choice(["f", "m"], 2000)})
    frame["case"] = (lift + rng.logistic(size=2000) > 0).astype(int)
    spec = {**CASE, "models": [name], "validation": {"holdout": 0.2}}
    model = prescreen.run(spec, data=frame, out=tmp_path, jobs=1).model(name)
    *each, blank = model.predict(pd.DataFrame({"mood": ["fine", "low", "bad", None], "sex": "f"}))
    assert blank == pytest.approx(np.dot(each, [0.6, 0.25, 0.15]), abs=0.02)


def test_a_blank_that_could_carry_someone_over_the_cut_is_incomplete(run):
    model = run.model("logistic")
    new = pd.DataFrame({"x": [np.nan, -2, -2], "sex": ["f", None, "f"], "noise": 0, "unsafe": "No"})
    table = prescreen.rank(model, new, sensitivity=0.3).table.sort_values("row")
    assert table["interview"].tolist() == ["incomplete", "no", "no"]
    assert table["reason_1"].iloc[0] == "Unanswered: x"


@pytest.mark.parametrize("seed", range(3))
def test_a_nearly_flat_model_still_finds_its_share_of_the_cases(tmp_path, seed):
    flat = {"use": "logistic", "with": {"C": 1e-5}}
    run = prescreen.run({**CASE, "models": [flat]}, data=survey(603, seed), out=tmp_path, jobs=1)
    new = survey(5000, seed + 10)
    found = prescreen.rank(run.model("logistic"), new, sensitivity=0.8, with_reasons=False)
    called = found.table.query("interview == 'yes'")["row"] - 1
    share, expected = new["case"][called].sum() / new["case"].sum(), found.expectation.sensitivity
    assert share == pytest.approx(0.8, abs=0.08)
    assert expected.low < 0.8 < expected.high


@pytest.fixture
def predict(run, new, tmp_path):
    def called(out, *options, frame=new):
        frame.to_csv(tmp_path / "new.csv", index=False)
        model = run.folder / "models/depression/logistic.skops"
        return cli("predict", model, tmp_path / "new.csv", "--out", tmp_path / out, *options)

    return called


@pytest.mark.parametrize("name", ["survey.csv", "survey.xlsx"])
def test_only_a_list_is_replaced_and_it_keeps_its_permissions(predict, new, tmp_path, name):
    path = tmp_path / name
    (new.to_csv if name.endswith("csv") else new.to_excel)(path, index=False)
    path.chmod(0o600)
    before = path.read_bytes()
    refused = predict(name)
    assert (refused.exit_code, "--force" in refused.output) == (2, True)
    assert path.read_bytes() == before
    assert predict(name, "--force").exit_code == predict(name).exit_code == 0
    assert path.read_bytes() != before
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_list_with_the_clinics_notes_or_another_page_is_kept(predict, run, tmp_path):
    predict("list.csv")
    pd.read_csv(tmp_path / "list.csv").assign(seen="Monday").to_csv(tmp_path / "list.csv")
    assert predict("list.csv").exit_code == 2
    model = run.folder / "models/depression/logistic.skops"
    assert cli("form", model, "--out", run.report).exit_code == 2
    assert [cli("form", model, "--out", tmp_path / "f.html").exit_code for _ in "12"] == [0, 0]


@pytest.mark.parametrize("shape", ["{:02}.02.13", "12 {:03}", "{:04}", "1,{:03}", "{}.10", "1e{}"])
def test_ids_come_out_as_they_went_in(predict, new, tmp_path, shape):
    ids = [shape.format(n) for n in range(1, 13)]
    assert predict("list.csv", frame=new[:12].assign(who=ids)).exit_code == 0
    assert sorted(pd.read_csv(tmp_path / "list.csv", dtype=str)["who"]) == sorted(ids)
