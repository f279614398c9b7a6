"""How a saved model reads new data: with the codebook and the rules of its study."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prescreen.cohort.align import aligned, same_columns
from prescreen.cohort.column import shown
from prescreen.cohort.sheet import Sheet
from prescreen.data import Data, Entry
from prescreen.errors import DataError, Problems, listing
from prescreen.questions import Question
from prescreen.spec.columns import Columns


def describe(sheet: Sheet, name: str) -> dict[str, Any]:
    """What JSON must keep of a column, so that new data is read as the study's was."""
    entry, rules = sheet.entry(name), sheet.rules[name]
    return {
        "answers": {shown(code): label for code, label in entry.answers.items()},
        "missing": [shown(code) for code in [*entry.missing, *rules.missing]],
        "recode": {shown(old): new for old, new in rules.recode.items()},
        "valid": rules.valid,
        "codes": list(sheet[name].codes),
    }


def read_answers(
    data: Data, questions: Sequence[Question], described: Mapping[str, Mapping[str, Any]]
) -> NDArray[np.float64]:
    """The questions' codes. Unseen answers and impossible values count as missing."""
    names = [question.name for question in questions]
    headers = same_columns(names, Sheet(data, Columns(), Problems()))
    if absent := [name for name in names if name not in headers]:
        raise DataError(
            f"The model needs {listing(absent, 30)}, which the data lacks.",
            "Add these columns, even if some cells stay empty.",
            place=data.source,
        )
    own = {shown(header): entry for header, entry in data.codebook.items()}
    codebook = {}
    for name, header in headers.items():
        entry = own.get(header, Entry())
        answers = entry.answers or described[name]["answers"]
        codebook[header] = Entry(answers=answers, missing=entry.missing)
    rules = {
        key: {headers[name]: described[name][key] for name in names if described[name][key]}
        for key in ("missing", "recode", "valid")
    }
    rules["types"] = {headers[q.name]: "number" if q.is_number else "category" for q in questions}
    plain = Data(data.table, codebook, source=data.source)
    sheet = Sheet(plain, Columns.model_validate(rules), Problems())
    codes = np.empty((len(sheet), len(questions)), order="F")
    for place, question in enumerate(questions):
        known = tuple(described[question.name]["codes"])
        codes[:, place] = aligned(question, known, sheet, headers[question.name])[0]
    return codes
