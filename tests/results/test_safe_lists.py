"""A list leaves out nobody who must be seen, and its cut does what it says."""

import stat

import numpy as np
import pandas as pd
import pytest

import prescreen
from helpers import CASE, PHQ, cli, data_of, phq_survey, survey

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


NAMES = ["interest", "mood", "sleep", "tired", "appetite", "failure", "focus", "slow"]


@pytest.mark.parametrize("last", ["q9", "q_suicidal", "q_9_thoughts"])
def test_the_item_is_found_wherever_the_file_has_it(last):
    stem = {"q9": "q{0}", "q_suicidal": "q_{1}", "q_9_thoughts": "q_{0}_{1}"}[last]
    names = {f"q{n}": stem.format(n, word) for n, word in enumerate(NAMES, 1)} | {"q9": last}
    frame = phq_survey().rename(columns=names)
    spec = {"outcomes": {"depression": {"instrument": "phq9", "items": ["q*"]}}}
    for order in (sorted(frame), sorted(frame, reverse=True)):
        assert f"Thoughts of self-harm are read from {last!r}." in data_of(spec, frame[order]).notes


def test_items_in_the_alphabets_order_are_not_guessed_at():
    frame = phq_survey().rename(
        columns={f"q{n}": f"q_{w}" for n, w in enumerate([*NAMES, "end"], 1)}
    )
    spec = {"outcomes": {"depression": {"instrument": "phq9", "items": ["q*"]}}}
    with pytest.raises(prescreen.DataError, match="in the questionnaire's order"):
        data_of(spec, frame[sorted(frame)])


def test_a_studys_own_question_on_self_harm_is_optional_and_keeps_its_rare_answers(tmp_path):
    frame = survey().assign(suicidal=["Often"] * 2 + ["Never", "Rarely"] * 149)
    alert = {"always_interview": {"suicidal": {"not": ["Never", "Rarely"]}}}
    spec = {**CASE, "models": ["logistic"], "screening": alert}
    model = prescreen.run(spec, data=frame, out=tmp_path, jobs=1).model("logistic")
    assert "suicidal" not in model.questions
    (question,) = model.manifest.alerts[0].questions
    assert [question.levels[n] for n in question.alarming] == ["(another answer)"]
    assert prescreen.rank(model, frame).table["always_interview"][0] == "suicidal: Often"


def test_a_file_that_cannot_be_read_says_that_nobody_was_checked(predict, new):
    result = predict("list.csv", frame=pd.concat([new, new[["noise"]]], axis=1))
    assert (result.exit_code, "Nobody was checked" in result.output) == (2, True)


def test_blanks_that_matter_only_together(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(["No", "Yes"], (2000, 5), p=[0.6, 0.4]), columns=list("abcde"))
    risk = np.where((frame["a"] == "Yes") & (frame["b"] == "Yes"), 0.9, 0.01)
    frame["case"] = (rng.random(2000) < risk).astype(int)
    spec = {**CASE, "models": ["decision_tree"]}
    model = prescreen.run(spec, data=frame, out=tmp_path, jobs=1).model("decision_tree")
    listed = prescreen.rank(model, frame[:1].assign(a=None, b=None)).table.iloc[0]
    assert listed["interview"] == "incomplete"
    assert listed["risk"] == pytest.approx(risk.mean(), abs=0.03)


@pytest.mark.parametrize(("blanks", "written"), [(6, ""), (30, "NA"), (30, "")])
def test_a_few_blanks_in_training_change_nothing(tmp_path, blanks, written):
    frame = survey(500, signal=3)[["colour", "noise", "case"]]
    frame.loc[: blanks - 1, "colour"] = written
    frame.to_csv(tmp_path / "survey.csv", index=False)
    spec = {**CASE, "data": str(tmp_path / "survey.csv"), "models": ["decision_tree"]}
    model = prescreen.run(spec, out=tmp_path / "run", jobs=1).model("decision_tree")
    new = pd.DataFrame({"colour": [None, "blue", "green", "red"], "noise": 0.0})
    table = prescreen.rank(model, new, capacity=1).table.sort_values("row")
    assert table["interview"].tolist() == ["incomplete", "no", "no", "yes"]
    assert blanks > 20 or table["risk"].iloc[0] == pytest.approx(table["risk"][1:].mean(), abs=0.03)


def test_a_model_that_failed_elsewhere_says_so_in_every_list(tmp_path):
    survey(600, 1, signal=0).to_csv(tmp_path / "other.csv", index=False)
    spec = {**CASE, "models": ["lda"], "validation": {"external": str(tmp_path / "other.csv")}}
    model = prescreen.run(spec, data=survey(), out=tmp_path / "run", jobs=1).model("lda")
    assert "Expect less: in the external data" in " ".join(prescreen.rank(model, survey()).notes)
