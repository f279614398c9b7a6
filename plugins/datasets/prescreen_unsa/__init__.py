"""The University of Nice student health survey (Tran et al. 2017, doi:10.5061/dryad.54qt7)."""

from dataclasses import replace
from pathlib import Path

from pydantic import Field

import prescreen
from prescreen_unsa.codebook import CODEBOOK, COLUMNS, OUTCOMES


class Unsa(prescreen.Dataset):
    """The University of Nice student health survey, with outcomes `depression` and `anxiety`."""

    name = "unsa"
    path: Path = Field(description="The survey's file, or the folder that holds students.csv.")

    def load(self, request: prescreen.Request) -> prescreen.Data:
        file = self.path / "students.csv" if self.path.is_dir() else self.path
        data = request.load({"use": "table", "with": {"path": file}})
        table = data.table.rename(columns=str.strip)
        absent = [o["column"] for o in OUTCOMES.values() if o["column"] not in table]
        if absent and request.purpose == "study":
            raise prescreen.DataError(
                f"This is not the UNSA survey: it has no column {absent[0]!r}.",
                "Point `path` at students.csv, or read this file with `use: table`.",
                place=file,
            )
        codebook = {name: entry for name, entry in CODEBOOK.items() if name in table}
        return replace(data, table=table, codebook=codebook, columns=COLUMNS, outcomes=OUTCOMES)


@prescreen.hookimpl
def prescreen_datasets() -> list[type[prescreen.Dataset]]:
    return [Unsa]
