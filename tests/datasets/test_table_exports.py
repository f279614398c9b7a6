"""Qualtrics and REDCap exports."""

import pytest

from helpers import data_of
from prescreen import DataError

QUALTRICS = [
    "StartDate,Status,IPAddress,Duration (in seconds),ResponseId,Q1,Q2",
    "Start Date,Response Type,IP Address,Duration (in seconds),Response ID,Do you smoke?,Sad?",
    ",".join(['"{""ImportId"":""x""}"'] * 7),
    "2024-01-05 10:00:00,Survey Preview,,5,R_0,Yes,Yes",
    "2024-01-06 10:00:00,IP Address,192.0.2.1,61,R_1,Yes,Yes",
    "2024-01-07 10:00:00,IP Address,192.0.2.2,75,R_2,No,No",
]
DICTIONARY = """\
Variable / Field Name,Form Name,Section Header,Field Type,Field Label,Choices,Note,Type,Min,Max,Id?
record_id,intake,,text,Record,,,,,,y
surname,intake,,text,Surname,,,,,,y
mobile,intake,,text,Mobile,,,phone,,,
sleep,habits,,radio,<b>Sleep</b> &amp; rest,"2, Bad, very | 1, Good",,,,,
drinks,habits,,checkbox,Drinks,"1, Tea | -9, Other",,,,,
story,habits,,notes,Your story,,,,,,
sad,mood,,yesno,Sad?,,,,,,
"""
REDCAP = """\
record_id,surname,mobile,sleep,drinks___1,drinks____9,story,habits_complete,sad
1,Ash,555,1,0,1,Once,2,1
2,Elm,556,2,1,0,Twice,0,0
"""


def study(folder, text, outcome, **options):
    (folder / "export.csv").write_text(text)
    data = {"use": "table", "with": {"path": folder / "export.csv", **options}}
    return data_of({"data": data, "outcomes": {"sad": {"column": outcome, "positive": "Yes"}}})


@pytest.mark.parametrize("headers", [1, 2, 3])
def test_qualtrics_leaves_only_the_questions(tmp_path, headers):
    found = study(tmp_path, "\n".join(QUALTRICS[:headers] + QUALTRICS[3:]), "Q2")
    cohort = found.cohorts["sad"]
    label = "Do you smoke?" if headers > 1 else "Q1"
    assert [(q.label, q.levels) for q in cohort.questions] == [(label, ("No", "Yes"))]
    assert found.roles["ResponseId"] == "id"
    assert cohort.sample.dropped == {"a preview, test or spam": 1}
    assert found.source.sheet["StartDate"].type == "date"


def test_redcaps_dictionary_gives_labels_and_hides_identifiers(tmp_path):
    (tmp_path / "fields.csv").write_text(DICTIONARY)
    found = study(tmp_path, REDCAP, "sad", dictionary=tmp_path / "fields.csv")
    assert [(q.label, q.levels, q.domains) for q in found.cohorts["sad"].questions] == [
        ("Sleep & rest", ("Bad, very", "Good"), ("habits",)),
        ("Drinks: Tea", ("No", "Yes"), ("habits",)),
        ("Drinks: Other", ("No", "Yes"), ("habits",)),
    ]
    assert found.roles["record_id"] == "id"


def test_redcap_without_its_dictionary_asks_for_it(tmp_path):
    found = study(tmp_path, REDCAP.replace(",1\n", ",Yes\n"), "sad")
    assert (found.roles["record_id"], found.roles["habits_complete"]) == ("id", "excluded")
    assert "`dictionary`" in found.notes[0]


@pytest.mark.parametrize(
    ("export", "dictionary", "message"),
    [
        (REDCAP, REDCAP, "fields.csv: This is not a REDCap data dictionary"),
        (REDCAP, "", "fields.csv: The file is empty"),
        ("Record ID,Sad?\n1,Yes\n", DICTIONARY, "export.csv: .*raw values, not labels"),
    ],
)
def test_a_dictionary_that_does_not_fit_is_refused(tmp_path, export, dictionary, message):
    (tmp_path / "fields.csv").write_text(dictionary)
    with pytest.raises(DataError, match=message) as caught:
        study(tmp_path, export, "sad", dictionary=tmp_path / "fields.csv")
    assert str(caught.value).count(".csv") == 1
