"""Whatever the spec, a PNS layout or dictionary, or a CDC page holds: a result or an InputError."""

import copy
import datetime
import math
import re
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import data_of
from prescreen import InputError
from prescreen.api import plan_study
from prescreen.spec.document import to_yaml

SPEC = {
    "title": "Survey",
    "seed": 1,
    "data": {"use": "demo", "with": {"people": 150, "seed": 0}},
    "where": {"age": {"min": 18, "max": 99, "not": [98]}},
    "columns": {
        "exclude": ["sleep*"],
        "missing": {"age": [999]},
        "valid": {"age": [15, 100]},
        "types": {"age": "number", "sex": "ordinal"},
        "recode": {"age": {17: 18}},
        "subgroups": ["sex"],
        "domains": {"basics": ["age", "sex"]},
        **dict.fromkeys(("id", "time", "weight", "stratum", "cluster", "replicate_scale")),
        **{key: [] for key in ("include", "restore", "allow", "carry", "replicate_weights")},
        "order": {"sex": ["Male", "Female"]},
    },
    "outcomes": {
        "old": {"column": "age", "cutoff": 45, "bands": {"young": 0, "old": 45}, "ahead": 0},
        "low": {
            "instrument": {"range": [0, 3], "length": 2, "reverse": [1], "wording": {}},
            "items": ["phq1", "phq2"],
            "cutoff": 4,
            "reverse": [2],
            "scores": None,
            "missing_items": "prorate",
        },
    },
    "validation": {"folds": 2, "repeats": 1, "holdout": 0.3}
    | dict.fromkeys(["by", "after", "external"]),
    "screening": {"sensitivity": 0.8},
    "defaults": {"threshold": {"sensitivity": 0.8}, "prepare": {"bins": 3}},
    "models": [
        "logistic",
        {
            "name": "tuned",
            "use": "logistic",
            "questions": ["domain:basics"],
            "harden": {"use": "response_error", "rate": 0.1, "copies": 1},
            "select": {"use": "top_k", "with": {"k": 1}},
            "balance": {"use": "smote", "with": {"ratio": 1, "neighbors": 1}},
            "tune": {
                "search": "grid",
                "metric": {"use": "composite", "with": {"auc": 1}},
                "space": {"C": {"low": 1, "high": 9, "log": True}, "l1_ratio": [0, 1]},
            },
            "vary": {"select.with.k": [1, 2]},
        },
        {"use": "stacking", "with": {"learners": ["logistic", {"use": "lda"}]}},
    ],
    "noise": [{"use": "response_error", "rates": [0.1], "when": ["both"], "models": ["tuned"]}],
    "explain": [{"use": "importance", "models": ["logistic"]}],
    "expect": {"sex": "rises"},
    "shortcuts": ["split_rows"],
}
PAGE = """<html><body><h4>Data File: DEMO_I.xpt</h4><div><dl>
<dt>Variable Name: </dt><dd>AGE</dd><dt>SAS Label: </dt><dd>Age</dd></dl><table>
<tr><td>1 to 80</td><td>Range of Values</td><td>1</td><td>1</td></tr>
<tr><td>666</td><td>More than 80</td><td>1</td><td>2</td></tr>
<tr><td>.</td><td>Missing</td><td>0</td><td>2</td></tr></table></div><div><dl>
<dt>Variable Name: </dt><dd>PAY</dd></dl><table>
<tr><td>1</td><td>None</td><td>1</td><td>1</td></tr>
<tr><td>2</td><td>$5 to {9/10}, or</td><td>1</td><td>1</td></tr>
<tr><td>3</td><td>$11 or more</td><td>1</td><td>1</td></tr>
<tr><td>7</td><td>Refused</td><td>1</td><td>2</td></tr></table></div></body></html>"""
ITEMS = [f"N0{item}" for item in range(10, 19)]
FIELDS = "".join(f"@{6 + n} {item} 1.\n" for n, item in enumerate(ITEMS))
LAYOUT = f"INPUT /* Não */\n@1 V0001 $2.\n@3 C008 3.0\n{FIELDS}@15 E01201 4.\n;"
RECORDS = "".join(f"11{20 + n % 5:03}{str(1 + n % 4) * 9}5{n % 2}2{n % 3}\n" for n in range(12))
DICTIONARY = [
    [1, 2, "V0001", "", "Estado", 11, "Rondônia"],
    ["", "", "", "", "", 12, "Acre"],
    [3, 3, "C008", "", "Idade", "000 a 130", "Anos"],
    ["", "", "", "", "", 999, "Ignorado"],
    [15, 4, "E01201", "", "Ocupação", 9999, "Ignorado"],
    *([6, 1, item, "", item, 9, "Ignorado"] for item in ITEMS),
]
EXTRACT_DICTIONARY = "index,origin,desc,pv\n" + "".join(
    f"{name},{name},Label,\"{{1: 'Sim', 2: 'Não'}}\"\n" for name in ["V0001", "C008", *ITEMS]
)

NUMBERS = [0, -1, 1, 2, 0.5, 1e-320, 10**9, 2**63, 10**99, 10**400, 1e308, math.inf, math.nan]
WORDS = ["", " ", "*", "[", "none", "age", "sex", "phq1", "domain:", "use", "with", "name", "vary"]
WORDS += ["logistic", "demo", "table", "date", "text", "category", "ordinal", "phq9", "low", "²"]
WORDS += ["a.b", "0", "~no such user/x", "a\0", "\ud800", "x" * 300, "1e999", "models.0", "tuned"]
OTHERS = [None, True, b"x", datetime.date(2020, 1, 1), datetime.datetime(2020, 1, 1, 1), (1, 2)]
SCALARS = st.sampled_from([*NUMBERS, *WORDS, *OTHERS])
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(SCALARS, inner, max_size=2),
    max_leaves=5,
)
YAML_PIECES = [*"[]{}:,-?#|>'\"\n\t\0%", "&a ", "*a ", "<<: ", "? ", "---\n", "%YAML 1.1\n---\n"]
YAML_PIECES += ["!!int ", "!!set ", "!x ", "0x", "0o", "_", ".nan", "2020-13-45", '"\\U0"', "="]
DIGITS = ["0", "-1", "²", "٣", "9" * 30, "9" * 400, "9" * 5000, "1e9", "nan", ".", "", " ", "\0"]


def paths(value, path=()):
    """The path to every value in a spec."""
    if path:
        yield path
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from paths(value[step], (*path, step))


def with_value(path, value):
    spec = node = copy.deepcopy(SPEC)
    for step in path[:-1]:
        node = node[step]
    node[path[-1]] = value
    return spec


@st.composite
def damaged(draw, text, pieces):
    """The text with a few of its words, numbers or marks replaced, or with pieces put in."""
    parts = re.findall(r"</?\w+>|\w+|\W", text)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.sampled_from(range(len(parts))))
        new = draw(
            st.lists(st.sampled_from(pieces), max_size=2)
            | st.lists(st.text(max_size=3), max_size=1)
        )
        parts[at : at + draw(st.sampled_from([0, 1, 1, 1, 4]))] = ["".join(new)]
    return "".join(parts)


def plan_text(folder, text):
    (folder / "study.yaml").write_text(text)
    plan_study(folder / "study.yaml")


def read_pns(folder, layout=LAYOUT, dictionary=DICTIONARY):
    (folder / "PNS.txt").write_text(RECORDS)
    (folder / "input.txt").write_text(layout, "latin-1", "replace")
    file = folder / ("dictionary.csv" if isinstance(dictionary, str) else "dictionary.xlsx")
    if isinstance(dictionary, list):
        book = openpyxl.Workbook()
        for row in dictionary:
            book.active.append(row)
        book.save(file)
    else:
        file.write_bytes(dictionary.encode() if isinstance(dictionary, str) else dictionary)
    data_of({"data": {"use": "pns", "with": {"path": folder / "PNS.txt", "dictionary": file}}})


def read_nhanes(folder, page):
    if not (folder / "DPQ_I.csv").exists():
        people = pd.DataFrame({"SEQN": np.arange(12)})
        design = {"WTMEC2YR": 1, "SDMVSTRA": 1, "SDMVPSU": [1, 2] * 6}
        people.assign(AGE=[20, 666, 31] * 4, PAY=[1, 2, 3, 7] * 3).to_csv(
            folder / "HUQ_I.csv", index=False
        )
        items = {f"DPQ0{n}0": [0, 3] * 6 for n in range(1, 10)}
        for stem, columns in {"DEMO_I": design, "DPQ_I": items}.items():
            people.assign(**columns).to_csv(folder / f"{stem}.csv", index=False)
            blocks = "".join(f"<dl><dt>Variable Name</dt><dd>{name}</dd></dl>" for name in columns)
            (folder / f"{stem}.htm").write_text(f"<html>{blocks}</html>")
    (folder / "HUQ_I.htm").write_text(page.replace("DEMO_I", "HUQ_I"))
    data_of({"data": {"use": "nhanes", "with": {"path": folder}}})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def test_the_undamaged_inputs_are_read(folder):
    plan_text(folder, to_yaml(SPEC))
    read_pns(folder)
    read_pns(folder, dictionary=EXTRACT_DICTIONARY)
    read_nhanes(folder, PAGE)


@settings(max_examples=100)
@given(path=st.sampled_from(list(paths(SPEC))), value=VALUES)
def test_any_value_at_any_key(path, value):
    with suppress(InputError):
        plan_study(with_value(path, value))


@given(path=st.sampled_from(list(paths(SPEC))), more=st.sampled_from(WORDS), value=VALUES)
def test_any_override(path, more, value):
    with suppress(InputError):
        plan_study(SPEC, overrides={".".join(map(str, [*path, more])).rstrip("."): value})


@given(text=damaged(to_yaml(SPEC), YAML_PIECES + DIGITS) | damaged("a: [b, {c: 1}]", YAML_PIECES))
def test_any_yaml(folder, text):
    with suppress(InputError):
        plan_text(folder, text)


@settings(max_examples=25)
@given(layout=damaged(LAYOUT, [*DIGITS, "@", "/*", "*/", ";", "$", "C008", "N010", "V00291"]))
def test_any_pns_layout(folder, layout):
    with suppress(InputError):
        read_pns(folder, layout)


CELLS = st.sampled_from(
    [*DIGITS[:-1], "V0001", "C008", "1 a ²", f"0 a {'9' * 400}", 1.5, True, None]
)


@settings(max_examples=25)
@given(changes=st.lists(st.tuples(st.integers(0, 6), st.integers(2, 6), CELLS), max_size=4))
def test_any_pns_workbook(folder, changes):
    rows = copy.deepcopy(DICTIONARY)
    for row, column, cell in changes:
        rows[row][column] = cell
    with suppress(InputError):
        read_pns(folder, dictionary=rows)


@given(text=damaged(EXTRACT_DICTIONARY, [*DIGITS, *"{}[](),:'\"\n-", "None", "1e999", "-" * 9999]))
def test_any_pns_extract_dictionary(folder, text):
    with suppress(InputError):
        read_pns(folder, dictionary=text)


TAGS = [
    "<dt>",
    "</dd>",
    "<td>",
    "<tr>",
    "<dl>",
    "<!--x-->",
    "<!--",
    "<?x?>",
    "</html>",
    " to ",
    "{",
]


@settings(max_examples=25)
@given(page=damaged(PAGE, [*DIGITS, *TAGS, "Range of Values", "Variable Name"]))
def test_any_cdc_page(folder, page):
    with suppress(InputError):
        read_nhanes(folder, page)


@pytest.mark.parametrize(
    "text",
    [
        "a: !!set x",
        "a: !!bool",
        'a: "\\UFFFFFFFF"',
        "data: {{path: [a]}}",
        "%YAML 1.8\n---\na: 1",
        "a: \x85\n\n|\n\n",
        "data: demo\noutcomes: {a: {items: [x], instrument: {range: []}}}",
        'data: "a\\0.csv"',
        "data: ~no such user/a.csv",
        f"data: {'x' * 300}.csv",
    ],
    ids=lambda text: ascii(text[:25]),
)
def test_specs_that_once_crashed(tmp_path, text):
    with pytest.raises(InputError):
        plan_text(tmp_path, text)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("@1 ", f"@{'9' * 5000} "),
        ("@1 ", "@0 "),
        ("3.0", f"3.{'9' * 30}"),
        ("3.0", "0."),
        ("@1 ", "/* " * 10**5),
    ],
    ids=lambda text: text[:10],
)
def test_layouts_that_once_crashed(tmp_path, old, new):
    with pytest.raises(InputError, match=r"input\.txt"):
        read_pns(tmp_path, LAYOUT.replace(old, new, 1))


@pytest.mark.parametrize(
    ("row", "column", "cell"),
    [(3, 5, "²"), (3, 5, "9" * 400), (0, 4, "")],
    ids=["power", "long", "no label"],
)
def test_workbooks_that_once_crashed(tmp_path, row, column, cell):
    rows = copy.deepcopy(DICTIONARY)
    rows[row][column] = cell
    with suppress(InputError):
        read_pns(tmp_path, dictionary=rows)


@pytest.mark.parametrize(
    "code", ["1e999", "9" * 400, "[]", "None", "-" * 9999 + "1"], ids=lambda text: text[:10]
)
def test_extract_dictionaries_that_once_crashed(tmp_path, code):
    with pytest.raises(InputError, match="not the extract's dictionary"):
        read_pns(tmp_path, dictionary=EXTRACT_DICTIONARY.replace("{1:", f"{{{code}:"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PAGE, "</html>"),
        ("1 to 80", "one to 80"),
        ("<dd>Age</dd>", ""),
        ("Variable Name: ", "Variable Names"),
        ("<td>666", "<!--x--><td>" + "6" * 5000),
        ("More than 80", "More than " + "9" * 5000),
        ("None", ", " * 10**5 + "x"),
        ("<td>2</td></tr></table>", "<td>²</td></tr></table>"),
    ],
    ids=lambda text: ascii(text[:10]),
)
def test_pages_that_once_crashed(folder, old, new):
    with suppress(InputError):
        read_nhanes(folder, PAGE.replace(old, new))
