"""The 2014 Mental Health in Tech Survey (Open Sourcing Mental Illness, CC BY-SA 4.0)."""

from dataclasses import replace
from pathlib import Path

from pydantic import Field

import prescreen
from prescreen_osmi.codebook import CODEBOOK, COLUMNS, OUTCOMES
from prescreen_osmi.gender import group_gender


class Osmi(prescreen.Dataset):
    """The 2014 Mental Health in Tech Survey, with the outcome `treatment`."""

    name = "osmi"
    path: Path = Field(description="The survey's file, or the folder that holds survey.csv.")

    def load(self, request: prescreen.Request) -> prescreen.Data:
        file = self.path / "survey.csv" if self.path.is_dir() else self.path
        data = request.load({"use": "table", "with": {"path": file}})
        table = data.table.rename(columns=str.strip)
        absent = [name for name in ("treatment", "work_interfere") if name not in table]
        if absent and request.purpose == "study":
            raise prescreen.DataError(
                f"This is not the 2014 OSMI survey: it has no column {absent[0]!r}.",
                "Point `path` at survey.csv, or read this file with `use: table`.",
                place=file,
            )
        if "Gender" in table:
            table["Gender"] = table["Gender"].astype(object).map(group_gender, na_action="ignore")
        codebook = {name: entry for name, entry in CODEBOOK.items() if name in table}
        return replace(data, table=table, codebook=codebook, columns=COLUMNS, outcomes=OUTCOMES)


@prescreen.hookimpl
def prescreen_datasets() -> list[type[prescreen.Dataset]]:
    return [Osmi]
