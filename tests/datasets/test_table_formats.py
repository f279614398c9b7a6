"""Every format gives the same table, with its labels; a bad file is refused by name."""

import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from helpers import cli, cohort_of, data_of
from prescreen import DataError
from prescreen.cohort.source import load_data
from prescreen.plugin.registry import Registry

FRAME = pd.DataFrame(
    {
        "id": [f"{n:03}" for n in range(40)],
        "hours": [0, 1.125, np.nan, 7.5] * 10,
        "pain": ["None", "Mild", "Très fort", "NA"] * 10,
        "seen": [date(2021, 3, 4), date(1999, 12, 31)] * 20,
        "sad": [1.0, 2.0, 2.0, 9.0] * 10,
    }
)
SAD = {"data": "survey.csv", "outcomes": {"sad": {"column": "sad", "positive": 1, "negative": 2}}}


def zstd(frame, path):
    with pa.output_stream(path, compression="zstd") as stream:
        stream.write(frame.to_csv(index=False).encode())


def csv(frame, path):
    frame.to_csv(path, index=False, sep="\t" if ".tsv" in path.name else ",")


WRITERS = {
    **dict.fromkeys(["csv", "TXT", "tsv.gz", "csv.bz2", "csv.xz", "csv.zip"], csv),
    "csv.zst": zstd,
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": pd.DataFrame.to_parquet,
    "feather": pd.DataFrame.to_feather,
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


def write(folder, suffix):
    path = folder / f"survey.{suffix}"
    WRITERS[suffix](FRAME, path)
    return path


def read(path, **options):
    return load_data({"use": "table", "with": {"path": path, **options}}, Registry(), "study")


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_answers(tmp_path, suffix):
    options = {"encoding": "utf-8"} if suffix == "xpt" else {}
    data = read(write(tmp_path, suffix), **options)
    sheet = data_of({**SAD, "columns": {"id": "id"}}, data).source.sheet
    np.testing.assert_equal(sheet["hours"].values, FRAME["hours"].to_numpy())
    for name in ("id", "pain", "seen"):
        assert [sheet[name].text(v) for v in sheet[name].values] == list(map(str, FRAME[name]))
    assert sheet["seen"].type == "date"


@pytest.mark.parametrize("suffix", [s for s in WRITERS if s not in ("csv", "TXT")])
@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.9, 0.99])
def test_a_cut_file_is_refused_by_name(tmp_path, suffix, share):
    path = write(tmp_path, suffix)
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    with pytest.raises(DataError, match=rf"survey.{suffix}: .* again"):
        read(path)


def test_a_transport_file_cut_between_cards_is_refused(tmp_path):
    path = write(tmp_path, "xpt")
    path.write_bytes(path.read_bytes()[:-160])
    with pytest.raises(DataError, match="cut short"):
        read(path)


@pytest.mark.parametrize(
    ("real", "claimed"),
    [("xlsx", "csv"), ("csv", "xlsx"), ("dta", "sav"), ("csv", "csv.gz"), ("sav", "sas7bdat")],
)
def test_a_mislabelled_file_is_told_its_name(tmp_path, real, claimed):
    path = write(tmp_path, real).rename(tmp_path / f"other.{claimed}")
    with pytest.raises(DataError, match=rf"other.{claimed}: .*Rename it to end in .{real}"):
        read(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html>\n<p>Not found, sorry</p>", "HTML"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (bytes(range(256)) * 4, "not text"),
        (b"a,sad\n1,1\n2", "cut short"),
        (None, "No such file"),
    ],
)
def test_a_bad_file_ends_with_status_2(tmp_path, content, message):
    if content is not None:
        (tmp_path / "survey.csv").write_bytes(content)
    spec = tmp_path / "study.yaml"
    spec.write_text("data: survey.csv\noutcomes: {sad: {column: sad, positive: 1}}")
    result = cli("check", spec, "--set", "models=logistic")
    assert result.exit_code == 2
    assert "survey.csv" in result.output
    assert message in " ".join(result.output.split())


@pytest.mark.parametrize("writer", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_labels_reach_the_questions(tmp_path, writer):
    path = tmp_path / f"survey.{writer.__name__[-3:]}"
    writer(
        FRAME.assign(sleep=[3, 1, 2, 1] * 10),
        path,
        column_labels={"sleep": "How do you sleep?"},
        variable_value_labels={"sleep": {3: "Badly", 1: "Well", 2: "So-so"}, "sad": {1: "Yes"}},
    )
    outcomes = {"sad": {"column": "sad", "positive": "Yes", "negative": 2}}
    cohort = cohort_of({**SAD, "outcomes": outcomes, "columns": {"include": "sleep"}}, read(path))
    (question,) = cohort.questions
    assert (question.label, question.levels) == ("How do you sleep?", ("Well", "So-so", "Badly"))
    assert cohort.sample.counts["cases"] == 10


def test_spss_declares_missing_codes_and_order(tmp_path):
    pyreadstat.write_sav(
        FRAME,
        tmp_path / "survey.sav",
        missing_ranges={"sad": [9], "hours": [{"lo": 7, "hi": 99}], "pain": ["NA"]},
        variable_value_labels={"sad": {1: "Often", 2: "Never", 9: "Refused"}},
        variable_measure={"sad": "ordinal"},
    )
    sheet = data_of(SAD, read(tmp_path / "survey.sav")).source.sheet
    assert (sheet["sad"].type, sheet["sad"].levels) == ("ordinal", ("Often", "Never"))
    assert np.nanmax(sheet["hours"].values) == 1.125
    assert "NA" not in sheet["pain"].levels


def test_statas_lettered_missing_values_are_missing(tmp_path):
    frame = pd.DataFrame({"age": [30, "a", 41]})
    pyreadstat.write_dta(frame, tmp_path / "s.dta", missing_user_values={"age": ["a"]})
    np.testing.assert_equal(read(tmp_path / "s.dta").table["age"].to_numpy(), [30, np.nan, 41])


def test_parquet_keeps_order_index_and_long_ids(tmp_path):
    frame = pd.DataFrame(
        {
            "pain": pd.Categorical(["high", "low"], ["low", "high"], ordered=True),
            "card": pd.array([2**53 + 1, None], "Int64"),
            "day": ["2021-03-04", "2021-03-05"],
            "tags": [[1], [2, 3]],
        },
        index=pd.Index(["a", "b"], name="person"),
    )
    frame.to_parquet(tmp_path / "s.parquet")
    data = read(tmp_path / "s.parquet")
    assert list(data.table) == ["pain", "card", "day", "person"]
    assert list(data.codebook["pain"].answers) == ["low", "high"]
    assert (data.table["card"][0], data.table["day"][1].day) == (2**53 + 1, 5)
    assert "'tags'" in data.notes[0]


def test_the_sheet_with_a_table_is_found_or_asked_for(tmp_path):
    path = tmp_path / "survey.xlsx"
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"Read me": ["Collected in 2021"]}).to_excel(book, sheet_name="a", index=False)
        FRAME.to_excel(book, sheet_name="Wave 1", index=False, startrow=3, startcol=1)
        book.sheets["Wave 1"]["A1"] = "Our survey"
    data = read(path)
    assert (list(data.table), data.first_line) == (list(FRAME), 5)
    with pd.ExcelWriter(path, mode="a", engine="openpyxl") as book:
        FRAME.head(3).to_excel(book, sheet_name="Wave 2", index=False)
    with pytest.raises(DataError, match=r"'Wave 1', 'Wave 2'.*`sheet`"):
        read(path)
    assert len(read(path, sheet="wave 2").table) == len(read(path, sheet=3).table) == 3


def test_a_workbooks_own_numbers_ignore_typed_commas(tmp_path):
    pd.DataFrame({"a": [1.125, 2], "b": ["0,5", 1]}).to_excel(tmp_path / "s.xlsx", index=False)
    assert read(tmp_path / "s.xlsx").table.astype(float).iloc[0].tolist() == [1.125, 0.5]


def test_a_zip_with_several_tables_asks_for_one(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in ("README.txt", "__MACOSX/._a.csv", "data/a.csv"):
            archive.writestr(name, "x,y\n1,2\n")
    assert list(read(tmp_path / "all.zip").table) == ["x", "y"]
    with zipfile.ZipFile(tmp_path / "all.zip", "a") as archive:
        archive.write(write(tmp_path, "sav"), "data/b.sav")
    with pytest.raises(DataError, match="`member`"):
        read(tmp_path / "all.zip")
    assert len(read(tmp_path / "all.zip", member="b.sav").table) == len(FRAME)
