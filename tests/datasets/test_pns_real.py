import numpy as np
import pandas as pd
import pytest

from helpers import data_of
from prescreen_pns.fixed_width import Records
from prescreen_pns.layout import read_layout

ITEMS = [f"N0{item}" for item in range(10, 19)]
GIVEAWAYS = {"phq9_total", "depression_severity", "phq9", "depr_phq9", "ideacao_suicida"}
MENTAL_HEALTH = {"Q092", "Q11006", "Q115", "Q12201", "V03502", "J007", "N00101", "depr_diag"}
DESIGN = {"V0028", "V0029", "V00292", "V0025A", "peso_sel", "peso_dom", "V0006_PNS"}


def study(path, **options):
    return data_of({"data": {"use": "pns", "with": {"path": str(path), **options}}})


@pytest.mark.parametrize(
    ("folder", "people", "cases", "kept"),
    [
        ("fixed-width", 244, 28, {"J002", "N004", "Q132", "C008"}),
        ("2019-extract", 88531, 9252, {"J002", "V00202", "N001", "idade", "peso", "M00601"}),
        ("2019-design", 88531, 9252, {"V00202", "N001", "C008"}),
    ],
)
def test_people_cases_and_predictors(real_data, folder, people, cases, kept):
    cohort = study(real_data / "pns" / folder).cohorts["depression"]
    # A few interviews repeat another answer for answer.
    distinct = pytest.approx(people, rel=0.0003)
    assert cohort.sample.counts == {"rows": people, "cases": cases, "people": distinct}
    assert kept <= set(cohort.predictors)
    assert not set(cohort.predictors) & (GIVEAWAYS | MENTAL_HEALTH | DESIGN)
    assert all(q.domains and q.label != q.name for q in cohort.questions)
    if folder == "2019-design":
        prevalence = np.average(cohort.sample.truth, weights=cohort.sample.design.weights)
        assert prevalence == pytest.approx(0.1083, abs=5e-5)


def test_every_cell_of_the_sample_agrees_with_pandas(real_data):
    folder = real_data / "pns/fixed-width"
    layout = read_layout(folder / "input_example.txt")
    places = [(field.start, field.end) for field in layout]
    theirs = pd.read_fwf(folder / "exampledata.txt", colspecs=places, header=None, na_values=["."])
    ours = Records(folder / "exampledata.txt", layout).read(layout)
    np.testing.assert_allclose(ours.to_numpy(float), theirs.to_numpy(float), rtol=1e-14)


@pytest.mark.parametrize("year", [2013, 2019])
def test_ibges_layout_and_dictionary_read_invented_records(real_data, tmp_path, year):
    """The records are written at the dictionary's positions, and read at the layout's."""
    folder = real_data / f"pns/layout-{year}"
    [layout], [dictionary] = folder.glob("input*"), folder.glob("*.xls")
    sheet = pd.read_excel(dictionary, header=None, engine="calamine")
    rows = sheet[[0, 1, 2] if year == 2013 else [2, 0, 1]].dropna().to_numpy()
    places = {n: (int(start) - 1, int(w)) for n, start, w in rows if str(start).isdigit()}
    lines = []
    for answer in (1, 2, 3, 4):
        cells = dict.fromkeys(ITEMS, answer) | dict.fromkeys(["Q084", "Q092"], 1 + answer % 2)
        cells |= {"C008": 20 + answer, "V0024": 1, "UPA_PNS": answer, "V00291": 12.5}
        line = [" "] * max(start + width for start, width in places.values())
        for name, value in cells.items():
            start, width = places[name]
            line[start : start + width] = str(value).zfill(width)
        lines.append("".join(line))
    (tmp_path / "PNS.txt").write_text("\n".join(lines))
    data = study(tmp_path, layout=str(layout), dictionary=str(dictionary))
    cohort = data.cohorts["depression"]
    assert list(cohort.sample.truth) == [0, 0, 1, 1]
    assert list(cohort.sample.design.weights) == [12.5] * 4
    assert cohort.predictors == ("C008", "Q084")
    assert cohort.questions[1].levels == ("Sim", "Não")
