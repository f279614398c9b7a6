"""From IBGE's fixed-width file, or an extract, to the table with its codebook."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from prescreen import Data, DataError, Request
from prescreen_pns import design_extract, files
from prescreen_pns.codebook import describe
from prescreen_pns.dictionary import Variable, header, read_dictionary
from prescreen_pns.fixed_width import Records
from prescreen_pns.layout import read_layout
from prescreen_pns.people import DECIDING, choose
from prescreen_pns.roles import COLUMNS, OUTCOMES


def read_survey(path: Path, layout: Path | None, dictionary: Path | None, request: Request) -> Data:
    found = files.data_files(path)
    fixed = layout is not None or files.is_fixed_width(found[0])
    dictionary = files.dictionary_of(found[0], dictionary, required=fixed or len(found) > 1)
    variables = read_dictionary(dictionary, request) if dictionary else design_extract.DICTIONARY
    if fixed:
        data = _read_records(found[0], files.layout_of(found[0], layout), request)
    else:
        data = _read_extract(found, variables, request)
    if dictionary:
        _check_fit(data.table.columns, variables, dictionary)
    table, codebook = describe(data.table, variables)
    notes = [*data.notes, *_notes(table.columns, variables)]
    return replace(
        data, table=table, codebook=codebook, columns=COLUMNS, outcomes=OUTCOMES, notes=notes
    )


def _read_records(file: Path, layout: Path, request: Request) -> Data:
    """Most records are of other residents, so the deciding fields are read first."""
    fields = read_layout(layout)
    records = Records(file, fields)
    rows, dropped = choose(records.read([f for f in fields if f.name in DECIDING]), request, file)
    return Data(records.read(fields, rows), dropped=dropped, source=file.name, first_line=1)


def _read_extract(
    found: Sequence[Path], variables: Mapping[str, Variable], request: Request
) -> Data:
    parts = [request.load({"use": "table", "with": {"path": file}}) for file in found]
    tables = [part.table.rename(columns=header) for part in parts]
    if set(tables[0]) != set(tables[-1]):
        cause = f"Its columns are not those of {found[0].name}."
        raise DataError(cause, "Download both again.", place=found[-1])
    table = pd.concat(tables, ignore_index=len(tables) > 1)
    names = {v.origin: n for n, v in variables.items() if n in table} | {n: n for n in table}
    deciding = pd.DataFrame({ibge: table[names[ibge]] for ibge in DECIDING if ibge in names})
    rows, dropped = choose(deciding.reindex(table.index), request, found[0])
    return Data(
        table.iloc[rows],
        dropped=dropped,
        notes=[note for part in parts for note in part.notes],
        source=" and ".join(file.name for file in found),
        first_line=parts[0].first_line if len(parts) == 1 else None,
    )


def _check_fit(names: Collection[str], variables: Mapping[str, Variable], file: Path) -> None:
    """The two years share some names, so a dictionary must describe most of the columns."""
    unknown = [name for name in names if name not in variables]
    if len(unknown) > len(names) / 3:
        cause = f"It does not describe {len(unknown)} of the data's columns, such as {unknown[0]}."
        raise DataError(cause, "Use the dictionary that came with the data.", place=file)


def _notes(names: Collection[str], variables: Mapping[str, Variable]) -> list[str]:
    notes = []
    if COLUMNS["weight"] not in names:
        notes.append("This file has no survey design, so no result is weighted.")
    if sum(name not in variables for name in names) > len(names) / 3:
        notes.append("Many columns have no labels or missing codes. Give the option `dictionary`.")
    return notes
