"""Reads a dictionary: IBGE's workbook of 2013 or 2019, or the 2019 extract's CSV."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from prescreen import DataError, Request, archives, limits

_REMEDY = "Use the dictionary that came with the data."
_CODE = r"[0-9]{1,15}"
# Python's parser gives the last two for text that is nested too deeply.
_NO_LITERAL = (SyntaxError, TypeError, ValueError, MemoryError, RecursionError)
# The columns of name, question, code and answer, by the place of the first variable, V0001.
_SHAPES = {0: (0, 4, 3, 4), 2: (2, 4, 5, 6)}


@dataclass
class Variable:
    """What a dictionary says of one column."""

    origin: str
    """IBGE's name for it, which an extract may have changed."""
    label: str = ""
    answers: dict[int, str] = field(default_factory=dict)
    top: int | None = None
    """The end of its range, where the dictionary gives one."""


def read_dictionary(file: Path, request: Request) -> dict[str, Variable]:
    if file.suffix.lower() == ".csv":
        return _of_extract(file, request.load({"use": "table", "with": {"path": file}}).table)
    rows = _first_sheet(file)
    for first, row in enumerate(rows):
        for place, shape in _SHAPES.items():
            if len(row) > max(shape) and row[place] == "V0001" and row[shape[1]]:
                return {v.origin: v for v in _of_ibge(rows[first:], shape)}
    raise DataError("This is no PNS dictionary: it does not describe V0001.", _REMEDY, place=file)


def _first_sheet(file: Path) -> list[list[str]]:
    try:
        limits.FILE_BYTES.check(file.stat().st_size, place=file)
        archives.check_workbook(file.read_bytes(), place=file)
        with CalamineWorkbook.from_path(file) as book:
            rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    except (CalamineError, OSError) as error:
        raise DataError(f"This is no whole workbook ({error}).", _REMEDY, place=file) from error
    # A code may be the text 01 or the number 1.0.
    return [[_squeeze(cell).removesuffix(".0") for cell in row] for row in rows]


def _of_ibge(rows: Sequence[Sequence[str]], shape: Sequence[int]) -> Iterator[Variable]:
    """A variable's row is followed by a row for each further answer."""
    for name, label, code, answer in ([row[place] for place in shape] for row in rows):
        if re.fullmatch(r"\w+", name) and label:
            variable = Variable(name.upper(), label)
            yield variable
        if re.fullmatch(_CODE, code):
            variable.answers[int(code)] = answer
        elif span := re.fullmatch(rf"\d+ a ({_CODE})", code.lower()):
            variable.top = int(span[1])


def _of_extract(file: Path, table: pd.DataFrame) -> dict[str, Variable]:
    try:
        rows = table[["index", "origin", "desc", "pv"]].to_numpy().tolist()
        return {
            header(name): Variable(str(origin), _squeeze(label), _answers(answers))
            for name, origin, label, answers in rows
        }
    except (KeyError, AttributeError, OverflowError, *_NO_LITERAL) as error:
        cause = "This is not the extract's dictionary, with its index, origin, desc and pv."
        raise DataError(cause, _REMEDY, place=file) from error


def _answers(text: str) -> dict[int, str]:
    # A cell holds a float, so a code that none can hold is an error here and not later.
    return {int(float(code)): _squeeze(answer) for code, answer in ast.literal_eval(text).items()}


def header(name: str) -> str:
    """One of the extract's headers ends in a comma."""
    return name.strip(" ,")


def _squeeze(text: object) -> str:
    return " ".join(str(text).split())
