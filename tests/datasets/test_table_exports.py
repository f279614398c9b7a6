"""Qualtrics and REDCap exports."""

import numpy as np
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


def test_qualtrics_keeps_questions_with_names_like_its_own_and_drops_every_unreal_status(tmp_path):
    real, unreal = ["IP Address", "Imported", "Offline", 0, 4, 16], [1, 2, 8, 9, 12, 17, 40]
    unreal += ["Survey Preview Spam", "Imported Spam", "Offline Survey Preview", "Survey Test"]
    questions = ["Q_sleep", "able_to_do_chores", "HOW_DO_YOU_FEEL", "Q5"]
    lines = [",".join(["StartDate,Status,ResponseId,Q_RecaptchaScore,Q5_DO_1,sad", *questions])]
    for n, status in enumerate([*real, *unreal]):
        lines.append(
            f"2024-01-05,{status},R_{n},0.{n},{n},{['Yes', 'No'][n % 2]}" + f",{n % 3}" * 4
        )
    cohort = study(tmp_path, "\n".join(lines), "sad").cohorts["sad"]
    assert (len(cohort.sample), list(cohort.predictors)) == (len(real), questions)


@pytest.mark.parametrize("with_dictionary", [True, False])
def test_a_blank_redcap_forms_boxes_and_its_missing_codes_are_missing(tmp_path, with_dictionary):
    (tmp_path / "fields.csv").write_text(DICTIONARY.replace("mood,,yesno", "mood,,text"))
    export = """\
record_id,sleep,drinks___1,drinks____9,drinks___unk,habits_complete,sad
1,1,1,0,0,2,Yes
2,,0,0,0,0,No
3,,0,0,0,2,Yes
4,2,0,0,0,0,No
5,NASK,0,0,1,2,No
"""
    options = {"dictionary": tmp_path / "fields.csv"} if with_dictionary else {}
    found = study(tmp_path, export, "sad", **options)
    sheet = found.source.sheet
    np.testing.assert_equal(sheet["drinks___1"].numbers(), [1, np.nan, 0, 0, np.nan])
    np.testing.assert_equal(sheet["sleep"].numbers(), [1, np.nan, np.nan, 2, np.nan])
    assert found.roles["drinks___unk"] == "excluded"
