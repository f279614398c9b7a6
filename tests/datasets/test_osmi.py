import numpy as np
import pandas as pd
import pytest

from helpers import cohort_of, data_of
from prescreen import DataError
from prescreen.cohort.source import load_data
from prescreen.plugin.registry import Registry
from prescreen_osmi.gender import group_gender


def osmi(path):
    return {"use": "osmi", "with": {"path": str(path)}}


@pytest.fixture
def survey():
    return pd.DataFrame(
        {
            "Timestamp": [f"2014-08-27 11:{minute}:00" for minute in range(10, 34)],
            "Age": [-40, 31, 8, 45, 10**11, 28] * 4,
            "Gender": ["M", "female ", "Cis Man", "two-spirit"] * 6,
            "treatment": ["Yes"] * 10 + ["No"] * 14,
            "work_interfere": ["Often", "NA", "Never", "Sometimes"] * 6,
            "comments": ["NA"] * 22 + ["Thanks", "Too long"],
        }
    )


def test_the_survey_is_cleaned(survey, tmp_path):
    survey.to_csv(tmp_path / "survey.csv", index=False)
    cohort = cohort_of({"data": osmi(tmp_path)})
    assert (cohort.outcome, cohort.sample.counts["cases"]) == ("treatment", 10)
    assert cohort.predictors == ("Age", "Gender", "work_interfere")
    _, gender, interferes = cohort.questions
    np.testing.assert_equal(cohort.sample.codes[:6, 0], [np.nan, 31, np.nan, 45, np.nan, 28])
    genders = [gender.levels[int(code)] for code in cohort.sample.codes[:4, 1]]
    assert genders == ["Male", "Female", "Male", "Other"]
    assert (interferes.type, interferes.levels) == ("ordinal", ("Never", "Sometimes", "Often"))
    assert np.isnan(cohort.sample.codes[:, 2]).sum() == 6


@pytest.mark.parametrize(
    ("spelling", "group"),
    [
        ("MALE", "Male"),
        ("male (cis)", "Male"),
        ("trans man", "Male"),
        ("Woman ", "Female"),
        ("cis-woman", "Female"),
        ("trans", "Other"),
        ("nonbinary", "Other"),
        ("male and female", "Other"),
        ("NA", None),
        ("?", None),
    ],
)
def test_gender_spellings(spelling, group):
    assert group_gender(spelling) == group


def test_only_a_study_needs_the_outcome(survey, tmp_path):
    survey.drop(columns="treatment").to_csv(tmp_path / "new.csv", index=False)
    assert len(load_data(osmi(tmp_path / "new.csv"), Registry(), "prediction").table) == 24
    with pytest.raises(DataError, match=r"new\.csv.*not the 2014 OSMI survey"):
        cohort_of({"data": osmi(tmp_path / "new.csv")})


def test_the_real_survey(real_data):
    data = data_of({"data": osmi(real_data / "osmi/survey.csv")})
    cohort = data.cohorts["treatment"]
    assert cohort.sample.counts == {"rows": 1259, "cases": 637, "people": 1255}
    assert len(cohort.predictors) == 24
    blank = dict(zip(cohort.predictors, np.isnan(cohort.sample.codes).sum(axis=0), strict=True))
    ages = pd.read_csv(real_data / "osmi/survey.csv")["Age"]
    assert (blank["Age"], blank["work_interfere"]) == ((~ages.between(18, 72)).sum(), 264)
    assert data.source.sheet["Gender"].levels == ("Female", "Male", "Other")
