"""The reference figures of the public data sets."""

import pytest

from helpers import fit_all, metric
from prescreen import DataError, testing
from prescreen.api import plan_study
from prescreen.plugin.registry import Registry

OWN = {"outcomes": None}


def test_osmi_as_a_plain_table(real_data, tmp_path):
    spec = {"outcomes": {"treated": {"column": "treatment", "positive": "Yes"}}}
    plan, _, evaluation = fit_all(spec, real_data / "osmi/survey.csv", tmp_path)
    assert metric(evaluation.metrics)["value"] == pytest.approx(0.897, abs=0.01)
    assert "'work_interfere' alone" in plan.checked.findings.notes["treated"][0]


def test_unsa_forest(real_data, tmp_path):
    outcomes = {"depression": {"column": "Depressive symptoms", "positive": "yes"}}
    spec = {"data": "unsa", "outcomes": outcomes, "models": ["random_forest"]}
    _, _, evaluation = fit_all(spec, real_data / "unsa", tmp_path)
    assert metric(evaluation.metrics)["value"] == pytest.approx(0.685, abs=0.015)


def test_nhanes_prevalence_and_the_leak_of_its_items(real_data, tmp_path):
    spec = {
        **OWN,
        "data": {"use": "nhanes", "with": {"cycle": "2015-2016"}},
        "models": [{"use": "logistic", "threshold": 0.5, "prepare": {"max_missing": 0.4}}],
        "shortcuts": ["outcome_items"],
    }
    plan, _, evaluation = fit_all(spec, real_data / "nhanes", tmp_path)
    found = evaluation.prevalence("depression", plan.data.cohorts["depression"].sample, "survey")
    assert (round(found.value, 4), round(found.error, 4)) == (0.0742, 0.0046)
    assert metric(evaluation.metrics, "accuracy", protocol="outcome_items")["value"] > 0.97
    assert metric(evaluation.metrics, "accuracy")["value"] < 0.94


SHIPPED = [
    ("osmi", "osmi"),
    ("unsa", "unsa"),
    ("nhanes", "nhanes"),
    ("nhanes", "nhanes/2017-2018"),
    ("pns", "pns/2019-extract"),
    ("pns", "pns/2019-design"),
    ("pns", "pns/fixed-width"),
]


@pytest.mark.parametrize(("name", "path"), SHIPPED)
def test_the_guard_passes_every_shipped_dataset(real_data, name, path):
    assert not plan_study({"data": name}, real_data / path).checked.findings.allowed


@pytest.mark.parametrize(("name", "path"), [SHIPPED[n] for n in (0, 1, 3, 6)])
def test_named_datasets_conform(real_data, name, path):
    testing.check(Registry().find("dataset", name).cls, path=real_data / path)


@pytest.mark.parametrize(
    ("path", "stopped"),
    [
        ("2019-extract/train.zip", {"phq9_total", "depression_severity"}),
        ("2019-design/pns2019.csv.gz", {"phq9", "depr_phq9", "ideacao_suicida"}),
    ],
)
def test_the_guard_stops_pns_read_as_a_plain_table(real_data, path, stopped):
    scores = {1: 0, 2: 1, 3: 2, 4: 3}
    outcome = {"instrument": "phq9", "items": ["N01[0-8]"], "scores": scores}
    with pytest.raises(DataError) as caught:
        plan_study({"outcomes": {"depression": outcome}}, real_data / "pns" / path)
    assert {problem.cause.split("'")[1] for problem in caught.value.problems} == stopped
