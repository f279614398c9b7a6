"""Messy text files give the clean file's result, or a message that names the option."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import data_of
from prescreen import DataError, SpecError
from prescreen.cohort.source import load_data
from prescreen.plugin.registry import Registry

CLEAN = """\
id,seen,weight,income,pain,city,sad
007,2021-03-04,61.5,1250,None,São Paulo,yes
07,2021-11-23,70.25,980,Mild,Nîmes,no
7,2022-01-02,82,43100,NA,São Paulo,no
012,2020-06-30,-5.125,1200000,Mild,"Paris, TX",yes
"""
SPEC = {"data": "survey.csv", "outcomes": {"sad": {"column": "sad", "positive": "yes"}}}
ROWS = list(csv.reader(io.StringIO(CLEAN)))


def written(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


def respelled(separator=",", **changes):
    keep = [changes.get(name, str) for name in ROWS[0]]
    body = [[change(cell) for change, cell in zip(keep, row, strict=True)] for row in ROWS[1:]]
    return written([ROWS[0], *body], delimiter=separator)


def dated(pattern):
    return respelled(seen=lambda cell: pd.Timestamp(cell).strftime(pattern))


def comma(cell):
    return cell.replace(".", ",")


def grouped(mark):
    return lambda cell: f"{int(cell):,}".replace(",", mark)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "survey.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        spec = {"use": "table", "with": {"path": path, **options}}
        return load_data(spec, Registry(), "study")

    return read


def cells(data, name):
    return [None if pd.isna(cell) else cell for cell in data.table[name]]


MESSY = {
    "clean": CLEAN,
    "tabs": written(delimiter="\t"),
    "bars": written(delimiter="|"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "decimal commas": respelled(";", weight=comma),
    "quoted decimal commas": respelled(weight=comma),
    "thousands points": respelled(";", weight=comma, income=grouped(".")),
    "thousands commas": respelled(income=grouped(",")),
    "thousands spaces": respelled(income=grouped("\u00a0")),
    "units": respelled(weight="{} kg".format, income="${}".format),
    "minus sign": CLEAN.replace("-5.", "−5."),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "decomposed accent": CLEAN.replace("ã", "a\u0303", 1),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Survey of 2021, final\n\n" + CLEAN,
    "padded title": "Survey,,,,,,\n,,,,,,\n" + CLEAN,
    "group names": "Person,,Answers,,,,\n" + CLEAN,
    "comments": "# Exported today\n" + CLEAN + "# End\n",
    "separator hint": "sep=;\n" + written(delimiter=";"),
    "empty rows": CLEAN.replace("no\n", "no\n\n   \n,,,,,,\n") + "\n\n",
    "stray spaces": re.sub(r",(?! TX)", ", ", CLEAN).replace("sad", "sad "),
    "letter case": CLEAN.replace("Mild", "MILD", 1),
    "separator ends every line": CLEAN.replace("\n", ",\n"),
    "separator ends the rows": CLEAN.replace("s\n", "s,\n").replace("o\n", "o,\n"),
    "separator ends the header": CLEAN.replace("sad", "sad,"),
    "header repeated": CLEAN.replace("012,", CLEAN.splitlines()[0] + "\n012,"),
    "totals": CLEAN + "Total,,208.625,1245330,,,\n",
    **{
        pattern: dated(pattern)
        for pattern in [
            *("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"),
            *("%d-%b-%y", "%d%b%Y", "%m/%d/%Y %I:%M %p", "%Y-%m-%dT05:30:00+05:30"),
        ]
    },
}


@pytest.mark.parametrize("content", MESSY.values(), ids=MESSY)
def test_a_messy_file_gives_the_clean_result(read, content):
    sheet = data_of(SPEC | {"columns": {"id": "id"}}, read(content)).source.sheet

    def answers(name):
        return [sheet[name].text(value).lower() for value in sheet[name].values]

    assert sheet.names == ROWS[0]
    assert (sheet["seen"].type, sheet["income"].type) == ("date", "number")
    for name, *expected in zip(*ROWS, strict=True):
        assert answers(name) == [cell.lower() for cell in expected]


CELL = st.text('ab é,;"\n', max_size=5).map(lambda text: f"x{text}")


@given(st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_comes_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(written([("p", "q", "r"), *rows], delimiter=separator).encode())
    assert list(load_data(path, Registry(), "study").table.itertuples(index=False)) == rows


def test_only_rs_bare_na_is_missing(read):
    assert cells(read('"n","region"\n1,"NA"\n2,NA\n3,"EU"\n'), "region") == ["NA", None, "EU"]


def test_rs_row_names_are_no_predictor(read):
    data = read('"","a","b"\n"4",1,2\n"9",3,4\n')
    assert list(data.table) == ["column 1", "a", "b"]
    assert data.columns["exclude"] == ["column 1"]


def test_a_stray_word_is_reported_and_leaves_numbers(read):
    rows = "".join(f"{n},5;{'yes' if n % 2 else 'no'}\n" for n in range(20))
    found = data_of(SPEC, read(f"hours;sad\n{rows}lots;no\n"))
    np.testing.assert_equal(found.source.sheet["hours"].values, [*np.arange(20) + 0.5, np.nan])
    assert "'lots'" in found.notes[0]


def test_a_row_of_units_is_no_person(read):
    data = read("weight,age\nkg,-\n" + "61,30\n70,41\n" * 3)
    assert (len(data.table), data.codebook["weight"].label) == (6, "weight (kg)")
    assert len(read("weight,age\nheavy,25\n" + "61,30\n70,41\n" * 3).table) == 7


def test_what_a_spreadsheets_formats_leave_behind(read):
    data = read("visit_date,income,change\n45292.5,45292,(1.5)\n,45293,2-\n45293,45294,3\n")
    assert cells(data, "visit_date") == [
        pd.Timestamp(2024, 1, 1, 12),
        None,
        pd.Timestamp(2024, 1, 2),
    ]
    assert cells(data, "income") == ["45292", "45293", "45294"]
    assert cells(data, "change") == ["-1.5", "-2", "3"]


def test_rows_know_their_lines(read):
    data = read('Title\n\na,b\n1,"two\nlines"\n\n  \n2,x\n# note\n3,y\n')
    assert list(data.table.index + data.first_line) == [4, 8, 10]


@pytest.mark.parametrize(
    ("content", "message", "options", "expected"),
    [
        ("a,b\n01/02/2024,1\n", "line 2, column 'a'", {"day_first": True}, ["2024-02-01"]),
        ("a,b\n01/02/2024,1\n", "month first", {"day_first": False}, ["2024-01-02"]),
        ('a,b\n"1,234",1\n', "1234 if .* point", {"decimal": "point"}, ["1234"]),
        ('a,b\n"1,234",1\n', "1.234 if .* comma", {"decimal": "comma"}, ["1.234"]),
        ("a;b\n7;1\n1.234;1\n", "line 3", {"decimal": "comma"}, ["7", "1234"]),
        ("a,b,a\n1,2,3\n", "columns 1 and 3", {"duplicates": "first"}, ["1"]),
        ("a b\n1 2\n", "divides 'a b'", {"separator": " "}, ["1"]),
        ("1,2\na,b\n3,4\n", "answers, not names", {"header_row": 2}, ["3"]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(read, content, message, options, expected):
    with pytest.raises(DataError, match=f"survey.csv.*{message}.*`{next(iter(options))}`"):
        read(content)
    assert list(read(content, **options).table["a"].astype(str)) == expected


def test_numbered_duplicates_take_free_names(read):
    table = read("a,a,a_2\n1,2,3\n", duplicates="number").table
    assert table.iloc[0].to_dict() == {"a": "1", "a_3": "2", "a_2": "3"}


def test_another_code_page_is_named(read):
    assert cells(read("a,b\nЖизнь,1\n".encode("cp1251"), encoding="cp1251"), "a") == ["Жизнь"]
    assert "`encoding`" in read("a,b\nDéjà,1\n".encode("cp1252")).notes[0]
    with pytest.raises(DataError, match=r"not valid utf-8.*`encoding`"):
        read("a,b\nDéjà,1\n".encode("cp1252"), encoding="utf-8")


def test_one_column_settles_the_others(read):
    data = read("a;b;c;d\n01/02/2024;25/02/2024;1.234;0,5\n")
    assert cells(data, "a") == [pd.Timestamp(2024, 2, 1)]
    assert cells(data, "c") == ["1234"]


def test_both_orders_in_one_column_are_refused(read):
    with pytest.raises(DataError, match="'25/02/2024' has the day first, but '02/26/2024'"):
        read("a,b\n25/02/2024,1\n02/26/2024,1\n01/02/2024,1\n")


@pytest.mark.parametrize("wrong", ["2024-02-30", "2024-13-01", "soon"])
def test_an_impossible_date_is_reported(read, wrong):
    data = read("a,b\n" + "2024-01-31,1\n" * 5 + f"{wrong},1\n")
    assert cells(data, "a") == [pd.Timestamp(2024, 1, 31)] * 5 + [None]
    assert "line 7, column 'a', a cell is no date" in data.notes[0]


def test_ticked_boxes_are_not_decimals(read):
    data = read('a,b\n"1,3",1\n"1,2,4",1\n2,1\n')
    assert (cells(data, "a"), data.codebook["a"].type) == (["1,3", "1,2,4", "2"], "category")
    with pytest.raises(DataError, match=r"list of choices.*`decimal`"):
        read('a,b\n"1,3",1\n"1,2",1\n2,1\n3,1\n')


@pytest.mark.parametrize("column", [["1-5", "6-25"], ["1.2.10", "1.3.11"], ["5 kg", "11 lb"]])
def test_lookalikes_stay_as_written(read, column):
    assert cells(read("a,b\n" + "".join(f"{cell},1\n" for cell in column)), "a") == column


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\n", "no rows"),
        ("a,b,c\n,,\n", "no rows"),
        ("a,b,c\n1,2,3\n4,5", "line 3: .*cut short"),
        ('a,b,c\n1,2,3\n4,5,"and th', "line 3: .*never closes"),
        ('a,b,c\n1,2,"x\ny"\n4,5,6,7\n1,2,3\n', "line 4: .*4 cells where the header has 3"),
        ("a,b,c\n1,2,3,4\n4,5,6,7\n", "line 2: .*4 cells where the header has 3"),
    ],
)
def test_a_damaged_file_is_refused_at_its_line(read, content, message):
    with pytest.raises(DataError, match=f"survey.csv.*{message}"):
        read(content)


@pytest.mark.parametrize("option", [{"encoding": "klingon"}, {"separator": ";;"}])
def test_a_wrong_option_is_a_spec_error(read, option):
    with pytest.raises(SpecError, match=next(iter(option))):
        read(CLEAN, **option)
