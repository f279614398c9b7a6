"""Files that SPSS, Stata, SAS, Qualtrics and REDCap themselves wrote."""

import numpy as np
import pandas as pd
import pytest

from helpers import cohort_of, data_of
from prescreen import DataError
from prescreen.cohort.source import load_data
from prescreen.plugin.registry import Registry

HINTS = "formats/hintspr_d2011_04_22_public"
K6 = {"instrument": "k6", "items": "HD03*"}
REFUSALS = {"missing": {"HD03*": ["Refused", "Don't know"]}}


def read(path, **options):
    return load_data({"use": "table", "with": {"path": path, **options}}, Registry(), "study")


def test_hints_is_one_cohort_in_both_formats(real_data):
    outcomes = {"distress": K6 | {"scores": {1: 4, 2: 3, 3: 2, 4: 1, 5: 0}}}
    spss, stata = (
        cohort_of({"data": real_data / (HINTS + end), "outcomes": outcomes, "columns": REFUSALS})
        for end in (".sav", ".dta")
    )
    assert spss.sample.counts == stata.sample.counts == {"rows": 595, "cases": 39, "people": 595}
    assert [name.lower() for name in spss.predictors] == [n.lower() for n in stata.predictors]
    np.testing.assert_allclose(spss.sample.codes, stata.sample.codes, rtol=1e-6)


def test_hints_needs_neither_its_refusals_nor_its_backwards_scale_spelled_out(real_data):
    cohort = cohort_of({"data": real_data / f"{HINTS}.sav", "outcomes": {"k6": K6}})
    assert cohort.sample.counts == {"rows": 595, "cases": 39, "people": 595}


@pytest.mark.parametrize("name", ["helpmkh.sav", "help.sas7bdat"])
def test_helps_items_sum_to_its_own_score(real_data, name):
    outcome = {"instrument": "cesd", "items": "f1[a-t]", "missing_items": "zero"}
    source = data_of({"data": real_data / "formats" / name, "outcomes": {"d": outcome}}).source
    expected = source.sheet[source.sheet.one("cesd")].values
    assert len(expected) == 453
    np.testing.assert_equal(source.targets["d"].score, expected)


@pytest.mark.parametrize(
    "name", [f"{HINTS}.sav", f"{HINTS}.dta", "formats/help.sas7bdat", "nhanes/2015-2016/DPQ_I.XPT"]
)
@pytest.mark.parametrize("share", [0.01, 0.5, 0.999])
def test_a_cut_file_is_refused(real_data, tmp_path, name, share):
    content, path = (real_data / name).read_bytes(), tmp_path / (real_data / name).name
    path.write_bytes(content[: int(len(content) * share)])
    with pytest.raises(DataError, match=f"{path.name}: .*cut short"):
        read(path)


def test_a_transport_files_zero_is_zero(real_data):
    path = real_data / "nhanes/2015-2016/DPQ_I.XPT"
    pd.testing.assert_frame_equal(read(path).table, pd.read_sas(path).round(9), check_exact=True)


def test_declared_missing_values(real_data):
    spss = read(real_data / "formats/sample_missing.sav").codebook
    assert (spss["mynum"].missing, spss["myord"].missing) == ([-1, 2500], [-3, -2, -1])
    assert read(real_data / "formats/missing_test.dta").table.count().sum() == 1


def test_survey_platforms(real_data):
    folder = real_data / "formats"
    qualtrics = read(folder / "qualtrics_sample.csv")
    assert len(qualtrics.table) == 1
    assert qualtrics.codebook["Q1"].label == "This is a multiple choice question."
    dictionary = folder / "redcap_longitudinal_dictionary.csv"
    redcap = read(folder / "redcap_longitudinal_data.csv", dictionary=dictionary)
    assert redcap.codebook["sex"].answers == {0: "Female", 1: "Male"}
    assert {"first_name", "dob", "ec_phone"} <= set(redcap.columns["exclude"])
