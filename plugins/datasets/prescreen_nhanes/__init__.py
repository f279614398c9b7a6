"""The US National Health and Nutrition Examination Survey (CDC, NCHS), from 2005-2006 on."""

from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

import prescreen
from prescreen_nhanes.cycles import Cycle
from prescreen_nhanes.download import CDC, fetch_missing
from prescreen_nhanes.files import Folder


class Nhanes(prescreen.Dataset):
    """NHANES tables joined on SEQN, with the outcome `depression`: a PHQ-9 of 10 or more."""

    name = "nhanes"
    reads_folder = True
    file_options = ("cycle", "tables", "download", "url")
    path: Path = Field(description="The folder of CDC's tables and codebook pages, at any depth.")
    cycle: list[str] = Field([], description="Such as 2015-2016; by default, all found are pooled.")
    tables: list[str] = Field([], description="Such as SLQ; by default, all found are joined.")
    download: bool = Field(False, description="Fetch missing files from CDC, and keep them.")
    url: str = Field(CDC, description="Where CDC, or a mirror, serves the files.")

    @field_validator("cycle", "tables", mode="before")
    @classmethod
    def _one_or_more(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else [] if value is None else [value]

    @field_validator("cycle")
    @classmethod
    def _known_cycles(cls, names: list[str]) -> list[str]:
        return [cycle.name for cycle in sorted({Cycle.named(name) for name in names})]

    def load(self, request: prescreen.Request) -> prescreen.Data:
        from prescreen_nhanes.survey import read_survey

        essential = ["DEMO", "DPQ"] if request.purpose == "study" else ["DEMO"]
        named = list(dict.fromkeys([*essential, *map(str.upper, self.tables)]))
        folder = Folder(self.path)
        cycles = folder.cycles([Cycle.named(name) for name in self.cycle])
        if self.download:
            fetch_missing(folder, cycles, named, everything=not self.tables, url=self.url)
        tables = {cycle: folder.tables(cycle, named, others=not self.tables) for cycle in cycles}
        return read_survey(tables, request)


@prescreen.hookimpl
def prescreen_datasets() -> list[type[prescreen.Dataset]]:
    return [Nhanes]
