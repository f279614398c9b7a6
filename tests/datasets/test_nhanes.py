"""NHANES on small invented cycles. Downloads come from a server that the test starts."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from helpers import cohort_of, data_of
from prescreen import DataError, SpecError
from prescreen.cohort.source import load_data
from prescreen.plugin.registry import Registry
from prescreen_nhanes.cycles import Cycle
from prescreen_nhanes.download import USUAL_TABLES
from prescreen_nhanes.scales import is_graded

N = 40
NAN = np.nan
ITEMS = [f"DPQ0{item}0" for item in range(1, 10)]
RANGE = "Range of Values"
REFUSALS = {7: "Refused", 9: "Don't know"}
YES_NO = {1: "Yes", 2: "No", **REFUSALS}
DAYS = {0: "Not at all", 1: "Several days", 2: "More than half the days", 3: "Nearly every day"}
ERROR_PAGE = b"<html><body><h1>Page Not Found</h1></body></html>"


def write_table(folder, stem, people, variables, suffix=".xpt"):
    """`variables` maps each name to its label, its codes, and cells that repeat down the rows."""
    folder.mkdir(parents=True, exist_ok=True)
    cells = {name: np.resize(cells, len(people)) for name, (_, _, cells) in variables.items()}
    frame = pd.DataFrame({"SEQN": people, **cells}).rename(columns=str.upper)
    if suffix.lower() == ".xpt":
        pyreadstat.write_xport(frame, folder / (stem + suffix), file_format_version=5)
    else:
        frame.to_csv(folder / (stem + suffix), index=False, na_rep="NA")
    blocks = [
        block(name, label, codes, len(people)) for name, (label, codes, _) in variables.items()
    ]
    page = f"<html><body><h4>Data File: {stem}.xpt</h4>{''.join(blocks)}</body></html>"
    (folder / f"{stem}.htm").write_text(page)


def block(name, label, codes, count):
    rows = "".join(
        f"<tr><td>{code}</td><td>{answer}</td><td>0</td><td>{count}</td><td></td></tr>"
        for code, answer in {**codes, ".": "Missing"}.items()
    )
    facts = f"<dt>Variable Name: </dt><dd>{name}</dd><dt>SAS Label: </dt><dd>{label}</dd>"
    return f"<div><dl>{facts}</dl><table><tbody>{rows}</tbody></table></div>"


def write_cycle(folder, pattern="{}_I", first=1000, weight="WTMEC2YR"):
    """30 of 40 people have a PHQ-9. Two of them refuse an item, and 7 others are cases."""
    people = np.arange(first, first + N)
    sizes = {n: str(n) for n in range(1, 7)} | {7: "7 or more people"}
    demo = {
        "RIDRETH1": ("Race/Hispanic origin", {1: "Mexican American", 2: "Other"}, [1, 2]),
        "DMDHHSIZ": ("People in the household", sizes, [7, 1, 3]),
        "SIALANG": ("Language of SP Interview", {1: "English", 2: "Spanish"}, [1, 2, 2]),
        weight: ("MEC exam weight", {"1 to 900": RANGE}, [520.0, 260.0]),
        "SDMVSTRA": ("Stratum", {"1 to 9": RANGE}, first + np.arange(N) // 20),
        "SDMVPSU": ("PSU", {"1 to 2": RANGE}, [1, 2]),
    }
    answers = np.zeros((30, 9))
    answers[:9], answers[9, :3], answers[:2, 0] = 2, 3, [7, 9]
    items = {name: (name, DAYS | REFUSALS, answers[:, i]) for i, name in enumerate(ITEMS)}
    items["DPQ100"] = ("Difficulty these problems have caused", YES_NO, [1, 2])
    write_table(folder, pattern.format("DEMO"), people, demo, ".XPT")
    write_table(folder, pattern.format("DPQ"), people[:30], items)
    return people


def nhanes(path, **options):
    return {"use": "nhanes", "with": {"path": str(path), **options}}


def sheet_of(path, **options):
    return data_of({"data": nhanes(path, **options)}).source.sheet


def refused(path, match, **options):
    with pytest.raises(DataError, match=match):
        cohort_of({"data": nhanes(path, **options)})


@pytest.fixture
def people(tmp_path):
    return write_cycle(tmp_path)


def test_a_folder_is_a_whole_study(tmp_path):
    write_cycle(tmp_path / "deep/down", "{}_D")
    cohort = cohort_of({"data": nhanes(tmp_path)})
    assert cohort.sample.counts == {"rows": 28, "cases": 7, "people": 28}
    assert cohort.predictors == ("RIDRETH1", "DMDHHSIZ")
    assert cohort.sample.source == "NHANES 2005-2006"
    assert list(cohort.sample.design.weights[:2]) == [520, 260]


def test_tables_join_on_seqn_with_their_own_refusal_codes(tmp_path, people):
    visits = {0: "None", 1: "1", 7: "2 to 3", 9: "4 or more", 77: "Refused", 99: "Dont Know"}
    variables = {"HUQ051a": ("Visits", visits, [7, 9, 77, 99, 0])}
    write_table(tmp_path, "HUQ_I", people[4::-1], variables, ".csv.xz")
    sheet = sheet_of(tmp_path)
    column = sheet["HUQ051A"]
    assert (column.label, column.type) == ("Visits", "ordinal")
    assert column.levels == ("None", "2 to 3", "4 or more")
    np.testing.assert_equal(column.numbers()[:6], [0, NAN, NAN, 9, 7, NAN])
    assert list(sheet["DMDHHSIZ"].values[:3]) == [7, 1, 3]


@pytest.mark.parametrize(
    ("label", "code", "answer", "value"),
    [
        ("Age when told", 666, "Less than 1 year", 0),
        ("Meals out", 5555, "More than 21 meals per week", 22),
        ("Years since", 66666, "50 years or more", 50),
        ("Last LDL", 5555, "Never heard of LDL", NAN),
        ("Age started smoking", 0, "Never smoked regularly", NAN),
        ("Meals out", 0, "None", 0),
        ("Age", 80, "80 years or older", 80),
    ],
)
def test_codes_off_the_scale(tmp_path, people, label, code, answer, value):
    variables = {"DID040": (label, {"1 to 21": RANGE, code: answer}, [code, 12])}
    write_table(tmp_path, "DIQ_I", people, variables)
    np.testing.assert_equal(sheet_of(tmp_path)["DID040"].values[:2], [value, 12])


def test_clock_times_become_hours(tmp_path, people):
    codes, cells = {"Time": "Value was recorded", 99999: "Don't know"}, ["23:30", "01:00", "99999"]
    variables = {
        "SLQ300": ("Usual sleep time", codes, cells),
        "SLQ310": ("Wake time", codes, cells),
    }
    write_table(tmp_path, "SLQ_I", people, variables)
    sheet = sheet_of(tmp_path)
    np.testing.assert_equal(sheet["SLQ300"].values[:3], [11.5, 13, NAN])
    np.testing.assert_equal(sheet["SLQ310"].values[:3], [23.5, 1, NAN])


def test_an_unticked_box_is_no_for_those_who_answered(tmp_path, people):
    variables = {
        "HIQ031A": ("Private", {14: "Covered privately", 77: "Refused"}, [14, NAN, 77, NAN]),
        "HIQ031B": ("Medicare", {15: "Covered by Medicare"}, [NAN, 15, NAN, NAN]),
    }
    write_table(tmp_path, "HIQ_I", people, variables)
    sheet = sheet_of(tmp_path)
    assert sheet["HIQ031B"].levels == ("No", "Yes")
    np.testing.assert_equal(sheet["HIQ031A"].values[:4], [1, 0, NAN, NAN])
    np.testing.assert_equal(sheet["HIQ031B"].values[:4], [0, 1, NAN, NAN])


@pytest.mark.parametrize(
    ("answers", "graded"),
    [
        (["Excellent", "Very good", "Good", "Fair", "Poor"], True),
        (["$0 - $399", "$400 - $1,249", "$1,250 and over"], True),
        (["1 to 2", "3 to 5", "Never"], False),
        (["Always", "Sometimes", "Never", "Don't go out"], False),
        (["Married", "Widowed", "Divorced"], False),
    ],
)
def test_graded_answers(answers, graded):
    assert is_graded(answers) == graded


def test_mental_health_is_excluded_until_restored(tmp_path, people):
    labels = {"DLQ140": "How often do you feel depressed?", "DLQ010": "Difficulty hearing?"}
    write_table(tmp_path, "DLQ_I", people, {n: (t, YES_NO, [1, 2]) for n, t in labels.items()})
    plain = cohort_of({"data": nhanes(tmp_path)})
    restored = cohort_of({"data": nhanes(tmp_path), "columns": {"restore": "domain:mental_health"}})
    assert set(restored.predictors) - set(plain.predictors) == {"DLQ140"}
    assert plain.questions[-1].domains == ("functioning",)


def test_a_table_with_several_rows_per_person_is_left_out_and_named(tmp_path, people):
    write_table(tmp_path, "RXQ_RX_I", np.repeat(people, 2), {"RXDUSE": ("Drug", YES_NO, [1, 2])})
    data = data_of({"data": nhanes(tmp_path)})
    assert "RXDUSE" not in data.roles
    assert data.notes[:1] == ["RXQ_RX_I.xpt is left out: it has several rows per person."]


@pytest.mark.parametrize(
    ("pattern", "weight", "shares"),
    [("{}_J", "WTMEC2YR", (1 / 2, 1 / 2)), ("P_{}", "WTMECPRP", (2 / 5.2, 3.2 / 5.2))],
)
def test_pooled_weights_follow_nchs(tmp_path, people, pattern, weight, shares):
    write_cycle(tmp_path, pattern, 2000, weight)
    sample = cohort_of({"data": nhanes(tmp_path)}).sample
    assert sample.counts == {"rows": 56, "cases": 14, "people": 56}
    assert sample.design.weights[[0, 28]] == pytest.approx(520 * np.array(shares))


def test_one_cycles_refusal_may_be_anothers_answer(tmp_path, people):
    later = write_cycle(tmp_path, "{}_J", 2000)
    short, long = {"1 to 5": RANGE, 77: "Refused"}, {"1 to 90": RANGE, 777: "Refused"}
    write_table(tmp_path, "ALQ_I", people, {"ALQ130": ("Drinks", short, [77, 2])})
    write_table(tmp_path, "ALQ_J", later, {"ALQ130": ("Drinks", long, [77, 777])})
    np.testing.assert_equal(
        sheet_of(tmp_path)["ALQ130"].values[[0, 1, N, N + 1]], [NAN, 2, 77, NAN]
    )


def test_another_cycle_is_external_data_with_the_same_labels(tmp_path, people):
    later = write_cycle(tmp_path, "{}_J", 2000)
    write_table(
        tmp_path, "HSQ_I", people, {"HSD010": ("Health", {1: "Fair, or", 2: "Poor?"}, [1, 2])}
    )
    write_table(tmp_path, "HSQ_J", later, {"HSD010": ("Health", {1: "fair", 2: "Poor"}, [1, 2])})
    validation = {"external": {"with": {"cycle": "2017-2018"}}}
    data = data_of({"data": nhanes(tmp_path, cycle="2015-2016"), "validation": validation})
    assert data.source.sheet["HSD010"].levels == data.external.sheet["HSD010"].levels
    assert data.cohorts["depression"].external.source == "NHANES 2017-2018"


def test_a_file_stands_for_its_cycle_and_tables_narrow_it(tmp_path, people):
    write_cycle(tmp_path, "{}_J", 2000)
    for table in ("ALQ", "SLQ"):
        write_table(tmp_path, f"{table}_I", people, {f"{table}010": (table, YES_NO, [1, 2])})
    sheet = sheet_of(tmp_path / "DPQ_I.xpt", tables="slq")
    assert (len(sheet), "SLQ010" in sheet.names, "ALQ010" in sheet.names) == (N, True, False)


def test_a_prediction_needs_no_phq9(tmp_path, people):
    (tmp_path / "DPQ_I.xpt").unlink()
    assert len(load_data(nhanes(tmp_path), Registry(), "prediction").table) == N
    refused(tmp_path, r"DPQ_I\.xpt of 2015-2016 is not here")


@pytest.mark.parametrize(
    ("name", "stem"),
    [("2005-06", "DPQ_D"), ("2017", "DPQ_J"), ("2017-2020", "P_DPQ"), ("2021-2023", "DPQ_L")],
)
def test_cycles_name_their_files(name, stem):
    assert Cycle.named(name).stem("DPQ") == stem
    assert Cycle.split(stem) == (Cycle.named(name), "DPQ")


@pytest.mark.parametrize("cycle", ["2003-2004", "2016-2017", "2015-2018", "2019-2020", "latest"])
def test_an_impossible_cycle_is_refused(tmp_path, cycle):
    with pytest.raises(SpecError, match="no NHANES cycle"):
        cohort_of({"data": nhanes(tmp_path, cycle=cycle)})


def test_absent_and_overlapping_cycles_are_refused(tmp_path):
    refused(tmp_path, "No NHANES table")
    write_cycle(tmp_path, "{}_J")
    refused(tmp_path, r"No table of 2013-2014.*2017-2018", cycle="2013-2014")
    write_cycle(tmp_path, "P_{}", 2000)
    refused(tmp_path, "cannot be pooled")


@pytest.mark.parametrize("name", ["DPQ_I.xpt", "DPQ_I.htm"])
@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:-333], lambda b: b[:-880], lambda b: ERROR_PAGE],
    ids=["empty", "cut", "cut between rows", "error page"],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, people, name, damage):
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    refused(tmp_path, name)


@pytest.mark.parametrize(
    ("source", "name"),
    [("DEMO_I.XPT", "DPQ_I.xpt"), ("J/DPQ_J.xpt", "DPQ_I.xpt"), ("J/DPQ_J.htm", "DPQ_I.htm")],
)
def test_a_mislabelled_file_is_refused_by_name(tmp_path, people, source, name):
    write_cycle(tmp_path / "J", "{}_J", 2000)
    shutil.copy(tmp_path / source, tmp_path / name)
    refused(tmp_path, name, cycle="2015-2016")


def test_a_table_without_its_codebook_is_refused(tmp_path, people):
    (tmp_path / "DPQ_I.htm").unlink()
    refused(tmp_path, r"DPQ_I\.htm.*download: true")


class Mirror(BaseHTTPRequestHandler):
    """Serves `server.files`. Those in `server.cut` stop halfway, with or without their length."""

    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path)
        if content is None:
            return self.send_error(404)
        self.send_response(200)
        if self.server.cut.get(self.path, True):
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return self.wfile.write(content[:-333] if self.path in self.server.cut else content)

    def log_message(self, *args):
        pass


@pytest.fixture
def mirror(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path_factory.mktemp("mirror")
    people = write_cycle(folder)
    for table in USUAL_TABLES:
        write_table(folder, f"{table}_I", people, {f"{table}010": (table, YES_NO, [1, 2])})
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files = {
            f"/2015/DataFiles/{file.stem}{file.suffix.lower()}": file.read_bytes()
            for file in folder.iterdir()
        }
        server.asked, server.cut = [], {}
        url = f"http://127.0.0.1:{server.server_port}"
        server.options = {"cycle": "2015-2016", "download": True, "url": url}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_files_are_downloaded_on_request_and_once(tmp_path, mirror):
    refused(tmp_path / "new", "download: true", **mirror.options | {"download": False})
    assert mirror.asked == []
    for _ in range(2):
        cohort = cohort_of({"data": nhanes(tmp_path / "new", **mirror.options)})
        assert (cohort.sample.counts["cases"], "SLQ010" in cohort.predictors) == (7, True)
    assert sorted(mirror.asked) == sorted(mirror.files)


def test_only_what_is_missing_is_downloaded(tmp_path, people, mirror):
    (tmp_path / "DPQ_I.htm").unlink()
    cohort_of({"data": nhanes(tmp_path, tables="SLQ", **mirror.options)})
    assert [p.rpartition("/")[2] for p in mirror.asked] == ["DPQ_I.htm", "SLQ_I.xpt", "SLQ_I.htm"]


@pytest.mark.parametrize("name", ["DPQ_I.xpt", "DPQ_I.htm"])
@pytest.mark.parametrize("fault", ["cut", "cut, length unsaid", "error page", "not found"])
def test_a_bad_download_is_refused_and_not_kept(tmp_path, mirror, name, fault):
    address, whole = f"/2015/DataFiles/{name}", dict(mirror.files)
    if fault.startswith("cut"):
        mirror.cut[address] = fault == "cut"
    else:
        mirror.files[address] = ERROR_PAGE if fault == "error page" else None
    refused(tmp_path, name, tables="DPQ", **mirror.options)
    assert not list(tmp_path.rglob(f"*{name}*"))
    mirror.files, mirror.cut = whole, {}
    assert len(sheet_of(tmp_path, tables="DPQ", **mirror.options)) == N


def cycle_with(folder, variables, prose=""):
    write_table(folder, "FNQ_I", write_cycle(folder), variables, ".csv")
    page = folder / "FNQ_I.htm"
    page.write_text(page.read_text().replace("</h4>", f"</h4><p>{prose}</p>"))
    return data_of({"data": {"use": "nhanes", "with": {"path": folder}}})


def test_a_variable_derived_from_mental_health_questions_is_one_of_them(tmp_path):
    names = {"FNQ410": "Difficulty seeing", "FNQ530": "How often feel depressed"}
    names |= {"FNDADI": "Short indicator", "FNDAEDI": "Enhanced indicator"}
    prose = (
        "FNDADI rests on seeing (FNQ410). FNDAEDI has the domains of FNDADI, and more. "
        "Among them is mood (FNQ530)."
    )
    found = cycle_with(tmp_path, {n: (label, YES_NO, [1, 2]) for n, label in names.items()}, prose)
    roles = [found.roles[name] for name in names]
    assert roles == ["predictor", "excluded", "predictor", "excluded"]


def test_letter_codes_are_answers_and_a_labelled_code_off_the_scale_is_no_number(tmp_path):
    ages = {"7 to 19": RANGE, 6: "6 years or less", 55: "Never smoked a whole cigarette"}
    times = {"0 to 20": RANGE, 30: "More than 20 times a month"}
    variables = {
        "PAD790U": ("Unit", {"D": "Day", "W": "Week"}, ["D", "W"]),
        "SMD630": ("Age first smoked", ages, [12, 6, 55]),
        "ALQ170": ("Times", times, [3, 30, 0]),
    }
    found = cycle_with(tmp_path, variables)
    sheet = found.source.sheet
    assert (found.roles["PAD790U"], sheet["PAD790U"].levels) == ("predictor", ("Day", "Week"))
    np.testing.assert_equal(sheet["SMD630"].values[:3], [12, 6, NAN])
    np.testing.assert_equal(sheet["ALQ170"].values[:3], [3, 21, 0])


def test_a_question_that_a_pooled_cycle_lacks_is_no_predictor(tmp_path):
    write_cycle(tmp_path, "{}_J", first=2000)
    found = cycle_with(tmp_path, {"SLD012": ("Sleep hours", {"2 to 14": RANGE}, [6, 7, 8])})
    assert "every cycle" in found.roles["SLD012"]
