"""Finds the tables and codebook pages under a folder."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from prescreen import DataError
from prescreen_nhanes.cycles import Cycle

_FILE = re.compile(r"(\w+)\.(?:(?P<page>HTML?)|XPT|CSV(?:\.(?:XZ|GZ|BZ2|ZIP))?)")
FETCH_IT = "Put it there, or set `download: true` to fetch it from CDC."


@dataclass(frozen=True)
class TableFiles:
    """One table of one cycle."""

    name: str
    data: Path
    page: Path | None


class Folder:
    """The files under a folder, by cycle and table. A table's path stands for its cycle."""

    def __init__(self, path: Path) -> None:
        self.root = path.parent if path.is_file() else path
        self.data: dict[tuple[Cycle, str], Path] = {}
        self.pages: dict[tuple[Cycle, str], Path] = {}
        # CDC's own file comes last, and so wins over a copy of it as CSV.
        for file in sorted(self.root.rglob("*"), key=lambda f: (f.suffix.upper() == ".XPT", f)):
            self.add(file)
        self._implied = [self._cycle_of(path)] if path.is_file() else []

    def add(self, file: Path) -> None:
        match = _FILE.fullmatch(file.name.upper())
        if match and (key := Cycle.split(match[1])):
            (self.pages if match["page"] else self.data)[key] = file

    def cycles(self, wanted: Sequence[Cycle]) -> list[Cycle]:
        """The cycles to read: those wanted, or else all that are here."""
        cycles = sorted(wanted or self._implied or self._found())
        if not cycles:
            raise DataError(
                "No NHANES table from 2005-2006 on is here."
                if self.root.exists()
                else "No such folder.",
                "Point `path` at files named like DEMO_I.xpt, or set `cycle` and `download: true`.",
                place=self.root,
            )
        if len({cycle.start for cycle in cycles}) < len(cycles):
            raise DataError(
                "The cycle 2017-2020 includes the people of 2017-2018, so they cannot be pooled.",
                "Keep only one of them in `cycle`.",
                place=self.root,
            )
        return cycles

    def names(self, cycle: Cycle) -> list[str]:
        return sorted(table for found, table in self.data if found == cycle)

    def tables(self, cycle: Cycle, named: Sequence[str], *, others: bool) -> list[TableFiles]:
        """The named tables, which must be here, and on request the cycle's others."""
        found = self.names(cycle)
        if not found:
            raise DataError(
                f"No table of {cycle.name} is here.",
                f"Choose a `cycle` that is ({', '.join(c.name for c in self._found()) or 'none'}), "
                "or set `download: true`.",
                place=self.root,
            )
        if absent := [name for name in named if name not in found]:
            cause = f"The table {cycle.stem(absent[0])}.xpt of {cycle.name} is not here."
            raise DataError(cause, FETCH_IT, place=self.root)
        names = dict.fromkeys([*named, *found] if others else named)
        return [TableFiles(n, self.data[cycle, n], self.pages.get((cycle, n))) for n in names]

    def _found(self) -> list[Cycle]:
        return sorted({cycle for cycle, _ in self.data})

    @staticmethod
    def _cycle_of(file: Path) -> Cycle:
        if key := Cycle.split(file.name.upper().partition(".")[0]):
            return key[0]
        raise DataError(
            "This is not named like an NHANES table, such as DEMO_I.xpt.",
            "Point `path` at the folder of CDC's files, or read this one with `use: table`.",
            place=file,
        )
