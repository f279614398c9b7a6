"""Brazil's national health survey, the Pesquisa Nacional de Saúde (IBGE), of 2013 and 2019."""

from pathlib import Path

from pydantic import Field

import prescreen


class Pns(prescreen.Dataset):
    """The adults of Brazil's PNS, with the outcome `depression`: a PHQ-9 of 10 or more."""

    name = "pns"
    path: Path = Field(description="IBGE's fixed-width file or an extract, or its folder.")
    layout: Path | None = Field(None, description="IBGE's input file, if not beside the data.")
    dictionary: Path | None = Field(None, description="The dictionary, if not beside the data.")

    def load(self, request: prescreen.Request) -> prescreen.Data:
        from prescreen_pns.survey import read_survey

        return read_survey(self.path, self.layout, self.dictionary, request)


@prescreen.hookimpl
def prescreen_datasets() -> list[type[prescreen.Dataset]]:
    return [Pns]
