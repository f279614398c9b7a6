"""How a saved model reads new data: with the dataset, the codebook and the rules of its study."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen.cohort.align import aligned, same_columns
from prescreen.cohort.column import Column, shown
from prescreen.cohort.inference import labelled_refusals
from prescreen.cohort.sheet import Sheet
from prescreen.cohort.source import load_data
from prescreen.data import Data, Entry
from prescreen.errors import DataError, Problems, listing
from prescreen.questions import Question, fold_text
from prescreen.registry import Registry
from prescreen.spec.columns import Columns
from prescreen.spec.refs import DatasetRef, dataset_mapping

_NOT_AVAILABLE = ("na", "n/a", "nan", "null")


@dataclass(frozen=True)
class Answers:
    """New people's answers in the model's coding, and what was odd about them."""

    sheet: Sheet
    codes: NDArray[np.float64]
    notes: list[str]


def describe_dataset(ref: DatasetRef, registry: Registry) -> dict[str, Any] | None:
    """The dataset without its files, if it reads any."""
    dataset = ref.build(registry)
    if "path" not in ref.options:
        return None
    local = {*dataset.file_options, *(name for name, value in dataset if isinstance(value, Path))}
    return {"use": ref.use, "with": {k: v for k, v in ref.options.items() if k not in local}}


def describe_column(sheet: Sheet, name: str) -> dict[str, Any]:
    """What JSON must keep of a column, so that new data is read as the study's was."""
    entry, rules, column = sheet.entry(name), sheet.reading(name).rules, sheet[name]
    # A file that wrote NA for every blank gets its blanks back from pandas or a spreadsheet.
    written = [n for n, code in enumerate(column.codes) if code in _NOT_AVAILABLE]
    return {
        "answers": {shown(code): label for code, label in entry.answers.items()},
        "missing": [shown(code) for code in [*entry.missing, *rules.missing]],
        "recode": {shown(old): new for old, new in rules.recode.items()},
        "valid": rules.valid or _plausible(column),
        "exact": sorted(rules.exact),
        "codes": list(column.codes),
        "blank": written[0] if written and not np.isnan(column.values).any() else None,
    }


def _plausible(column: Column) -> tuple[float, float] | None:
    """Well past all that the study saw, a number is a refusal code, a slip or in another unit."""
    known = column.values[np.isfinite(column.values)]
    if column.type != "number" or not np.ptp(known):
        return None
    margin, digit = 0.75 * np.ptp(known), 10.0 ** np.floor(np.log10(np.ptp(known)) - 1)
    low, high = np.floor((known.min() - margin) / digit), np.ceil((known.max() + margin) / digit)
    low = max(low, 0) if known.min() >= 0 else low
    wide = float(f"{low * digit:.12g}"), float(f"{high * digit:.12g}")
    if (known % 1).any() or known.min() not in (0, 1) or known.max() > 7:
        return wide
    # A scale ends while people still give its last answer. A count thins out, and may go on.
    values, counts = np.unique(known, return_counts=True)
    if counts[-1] * min(1, counts[-1] / counts[-2]) >= 5:
        return wide[0], float(values[-1])
    return wide[0], min(wide[1], 6) if values[-1] <= 5 else wide[1]


def answered(codes: NDArray[np.float64], columns: Mapping[str, Any]) -> NDArray[np.bool_]:
    """Which cells hold an answer. NA is none, even where the model knows it as one."""
    blanks = np.array([column["blank"] for column in columns.values()], dtype=float)
    return np.asarray(np.isfinite(codes) & (codes != blanks))


def load_new(
    path: Path, header: Mapping[str, Any], options: Mapping[str, Any], registry: Registry
) -> Data:
    """Load with the study's dataset. Any single table of the same questions serves too."""
    table, dataset = dataset_mapping(path), header["dataset"]
    load = partial(load_data, registry=registry, purpose="prediction", wanted=_wanted(header))
    own = {"use": dataset["use"], "with": dataset["with"] | table["with"]} if dataset else table
    if "as_of" in options and "as_of" not in registry.find("dataset", own["use"]).cls.model_fields:
        raise DataError("This model's data has no daily records.", "Drop --as-of.")
    try:
        return load(own | {"with": own["with"] | options})
    except DataError as error:
        if own["use"] == table["use"] or not path.is_file():
            raise
        data = load(table | {"with": table["with"] | options})
        note = f"Read as a plain table, as {own['use']} cannot read it: {error.problems[0].cause}"
        return replace(data, notes=[note, *data.notes])


def load_frame(
    frame: pd.DataFrame, header: Mapping[str, Any], options: Mapping[str, Any], registry: Registry
) -> Data:
    table = dataset_mapping("data.csv")
    spec = table | {"with": table["with"] | options}
    return load_data(spec, registry, "prediction", _wanted(header), frame)


def _wanted(header: Mapping[str, Any]) -> set[str]:
    roles = [header["roles"].get(role, "") for role in ("id", "time")]
    return {*map(fold_text, [*header["columns"], *header["where"], *roles])}


def read_answers(data: Data, questions: Sequence[Question], header: Mapping[str, Any]) -> Answers:
    """Unseen answers and impossible values count as missing."""
    described = header["columns"]
    headers = _headers(data, [question.name for question in questions])
    sheet = _sheet(data, questions, headers, header)
    codes, notes = np.empty((len(sheet), len(questions)), order="F"), list(data.notes)
    if header["roles"].get("carry") and sheet.visits is None:
        notes.append("Without the study's id and time columns, no fact is carried to later visits.")
    for place, question in enumerate(questions):
        own, name = described[question.name], headers[question.name]
        codes[:, place], unseen = aligned(question, tuple(own["codes"]), sheet, name)
        blank = np.isnan(sheet[name].values)
        notes += sheet[name].notes
        if unseen := [] if question.is_number else unseen:
            count = (np.isnan(codes[:, place]) & ~blank).sum()
            notes.append(
                f"{name!r} has answers that the study never saw ({listing(unseen, 3)}), counted "
                f"as missing. Rows: {count:,}."
            )
        if own["blank"] is not None:
            codes[blank, place] = own["blank"]
    return Answers(sheet, codes, notes)


def _headers(data: Data, names: list[str]) -> dict[str, str]:
    headers = same_columns(names, Sheet(data, Columns(), Problems()))
    if absent := [name for name in names if name not in headers]:
        raise DataError(
            f"The model needs {listing(absent, 30)}, which the data lacks.",
            "Add these columns, even if some cells stay empty.",
            place=data.source,
        )
    return headers


def _sheet(
    data: Data, questions: Sequence[Question], headers: Mapping[str, str], header: Mapping[str, Any]
) -> Sheet:
    described = {headers[name]: own for name, own in header["columns"].items()}
    codebook = {shown(name): entry for name, entry in data.codebook.items()}
    for name, own in described.items():
        entry = codebook.get(name, Entry())
        # Among answers, a refusal that the study did not know is an unseen one.
        refusals = [] if own["codes"] else labelled_refusals(entry)
        missing = [*entry.missing, *refusals]
        codebook[name] = Entry(answers=entry.answers or own["answers"], missing=missing)
    rules = {
        key: {name: own[key] for name, own in described.items() if own[key]}
        for key in ("missing", "recode", "valid")
    }
    rules["types"] = {headers[q.name]: "number" if q.is_number else "category" for q in questions}
    # The study's roles outrank the file's; its rules already hold the dataset's.
    roles = {role: data.columns[role] for role in ("id", "time") if role in data.columns}
    columns = Columns.model_validate(rules | header["roles"])
    data = replace(data, codebook=codebook, columns=roles)
    sheet = Sheet(data, columns, Problems(), strict=False, infers=False)
    for name, own in described.items():
        sheet.rules[name] = replace(sheet.rules[name], exact=frozenset(own.get("exact", ())))
    return sheet
