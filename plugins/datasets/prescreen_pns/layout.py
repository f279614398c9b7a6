"""Reads the SAS program with which IBGE gives each field's place."""

import re
from dataclasses import dataclass
from pathlib import Path

from prescreen import DataError

_FIELD = re.compile(r"@\s*(\d+)\s+(\w+)\s+\$?(\d+)\.(\d*)")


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
    program = re.sub(r"(?s)/\*.*?\*/", "", file.read_text(encoding="latin-1"))
    found = list(_FIELD.finditer(program))
    remedy = "Use the input file that came with the data."
    if not found:
        raise DataError("This is no layout: it places no field.", remedy, place=file)
    if ";" not in program[found[-1].end() :]:
        raise DataError(f"This layout is cut off after {found[-1][2]}.", remedy, place=file)
    return [Field(f[2].upper(), int(f[1]) - 1, int(f[3]), int(f[4] or 0)) for f in found]
