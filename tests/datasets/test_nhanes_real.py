import numpy as np
import pandas as pd
import pytest

from helpers import data_of


def spec(real_data, **options):
    return {"data": {"use": "nhanes", "with": {"path": str(real_data / "nhanes"), **options}}}


@pytest.fixture(scope="module")
def study(real_data):
    validation = {"external": {"with": {"cycle": "2017-2018"}}}
    return data_of(spec(real_data, cycle="2015-2016") | {"validation": validation})


def test_people_and_cases(study):
    cohort = study.cohorts["depression"]
    assert cohort.sample.counts == {"rows": 5134, "cases": 415, "people": 5134}
    assert cohort.external.counts == {"rows": 5068, "cases": 459, "people": 5068}
    prevalence = np.average(cohort.sample.truth, weights=cohort.sample.design.weights)
    assert prevalence == pytest.approx(0.074222, abs=1e-6)


def test_refusal_codes_agree_with_the_answer_key(study, real_data):
    key = pd.read_csv(real_data / "nhanes/value_codes.csv", dtype=str, keep_default_na=False)
    refusals = ["refused", "don't know", "dont know", "don't know/not sure"]
    key = key[key["ValueDescription"].str.lower().isin(refusals)]
    for letter, source in {"I": study.source, "J": study.external}.items():
        rows = key[key["TableName"].str.endswith(f"_{letter}")]
        codes = rows["CodeOrValue"].astype(int).groupby(rows["Variable"].str.upper()).agg(set)
        codebook = source.sheet.data.codebook
        assert {n: set(e.missing) for n, e in codebook.items() if e.missing} == codes.to_dict()


def test_both_cycles_describe_their_answers_alike(study):
    first, second = study.source.sheet, study.external.sheet
    for name in study.cohorts["depression"].predictors:
        one, other = first.entry(name), second.entry(name)
        shared = one.answers.keys() & other.answers.keys()
        assert one.type == other.type, name
        assert all(one.answers[code] == other.answers[code] for code in shared), name


def test_default_predictors(study):
    sheet, predictors = study.source.sheet, set(study.cohorts["depression"].predictors)
    asked = {"DLQ100", "DLQ110", "DLQ130", "DLQ140", "DLQ150", "DLQ170", "HUQ090"}
    asked |= {f"PFQ063{letter}" for letter in "ABCDE"}
    assert set(sheet.domains["mental_health"]) == asked
    assert not predictors & {*asked, "DPQ100", "WTINT2YR", "SIALANG", "SMAQUEX", "RIDSTATR"}
    assert {"RIDRETH3", "SLQ300", "HSD010", "DLQ040"} <= predictors
    assert np.nanmax(sheet["DID040"].values) == 80
    assert np.nanmax(sheet["DBD895"].values) == 22
    assert all(np.nanmax(sheet[name].numbers()) >= 7 for name in ("DMDHHSIZ", "HUQ051"))


def test_pooling_keeps_everybody_and_one_population(study, real_data):
    pooled = data_of(spec(real_data, tables="DEMO")).cohorts["depression"].sample
    single = study.cohorts["depression"]
    assert pooled.counts == {"rows": 5134 + 5068, "cases": 415 + 459, "people": 5134 + 5068}
    totals = [sample.design.weights.sum() for sample in (single.sample, single.external)]
    assert pooled.design.weights.sum() == pytest.approx(np.mean(totals))
