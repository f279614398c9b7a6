"""Qualtrics exports: question texts below the header, previews, and the platform's own columns."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from prescreen import Data, Entry
from prescreen_table.cells import noted, without_rows

_OWN = re.compile(
    r"(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration.*seconds.*|Finished|ResponseSet"
    r"|Recipient(LastName|FirstName|Email)|External(Data)?Reference|DistributionChannel"
    r"|Location(Latitude|Longitude|Accuracy)|UserLanguage|Q_[A-Z][a-z]+[A-Z]\w+|Q_URL"
    r"|.+_((First|Last).Click|Page.Submit|Click.Count|DO(_\w+)?)",
    re.IGNORECASE,
)
_IMPORT_ID = re.compile(r"""\{["']ImportId""")
_NOT_PEOPLE = ["1", "2", "8", "9", "17", "Survey Preview", "Survey Test", "Spam", "Preview Spam"]


def describe(data: Data) -> Data:
    """Leaves any other table as it is."""
    names = {name.lower(): name for name in data.table}
    if "responseid" not in names or "startdate" not in names:
        return data
    person = names["responseid"]
    data = _without_extra_headers(data, person)
    if "status" in names:
        status = data.table[names["status"]].astype(str).str.removesuffix(".0")
        data = without_rows(data, status.isin(_NOT_PEOPLE).to_numpy(), "a preview, test or spam")
    own = [name for name in data.table if _OWN.fullmatch(name)]
    columns = {"id": person, "exclude": [*data.columns.get("exclude", []), *own]}
    note = f"A Qualtrics export: its {len(own)} columns about the session are excluded."
    return noted(replace(data, columns=columns), note)


def _without_extra_headers(data: Data, person: str) -> Data:
    top = data.table[person].head(2).astype(str).tolist()
    ids = [at for at, cell in enumerate(top) if _IMPORT_ID.match(str(cell))]
    # An Excel export has the texts but no import ids; a response's id starts with R_.
    has_texts = ids == [1] or (not ids and len(top) == 2 and _is_text(top[0], top[1]))
    extra = np.arange(len(data.table)) < has_texts + len(ids)
    codebook = dict(data.codebook)
    if has_texts:
        for name, text in data.table.iloc[0].items():
            label = "" if pd.isna(text) or text == name else " ".join(str(text).split())
            codebook[name] = replace(codebook.get(name, Entry()), label=label)
    return without_rows(replace(data, codebook=codebook), extra)


def _is_text(first: object, second: object) -> bool:
    return str(second).startswith("R_") and not str(first).startswith("R_")
