"""Reads the SAS program with which IBGE gives each field's place."""

import re
from dataclasses import dataclass
from pathlib import Path

from prescreen import DataError, limits

_FIELD = re.compile(r"@\s*(\d+)\s+(\w+)\s+\$?(\d+)\.(\d*)")
_REMEDY = "Use the input file that came with the data."


@dataclass(frozen=True)
class Field:
    """`start` counts from 0. `decimals` apply only to a cell with no point of its own."""

    name: str
    start: int
    width: int
    decimals: int

    @property
    def end(self) -> int:
        return self.start + self.width


def read_layout(file: Path) -> list[Field]:
    limits.DOCUMENT_BYTES.check(file.stat().st_size, place=file)
    program = re.sub(r"(?s)/\*.*?(\*/|\Z)", "", file.read_text(encoding="latin-1"))
    found = list(_FIELD.finditer(program))
    limits.COLUMNS.check(len(found), place=file)
    if not found:
        raise DataError("This is no layout: it places no field.", _REMEDY, place=file)
    if ";" not in program[found[-1].end() :]:
        raise DataError(f"This layout is cut off after {found[-1][2]}.", _REMEDY, place=file)
    return [_field(match, file) for match in found]


def _field(match: re.Match[str], file: Path) -> Field:
    # As floats, numbers of any length can be compared.
    start, width, decimals = (float(match[group] or 0) for group in (1, 3, 4))
    too_large = start > limits.FILE_BYTES.most or max(width, decimals) > limits.DIGITS.most
    if too_large or not (start and width):
        raise DataError(
            f"No number can have the place or width of {match[2]}.", _REMEDY, place=file
        )
    return Field(match[2].upper(), int(start) - 1, int(width), int(decimals))
