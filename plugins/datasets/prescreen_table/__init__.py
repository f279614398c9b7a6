"""The `table` dataset: one file, as researchers keep it."""

from pathlib import Path

import prescreen


class Table(prescreen.Dataset):
    """A data file."""

    name = "table"
    path: Path

    def load(self, request: prescreen.Request) -> prescreen.Data:
        import pandas as pd

        suffix = self.path.suffix.lower()
        if not self.path.is_file():
            raise prescreen.DataError("No such file.", "Check the path.", place=self.path)
        if suffix == ".xpt":
            import pyreadstat

            table = pyreadstat.read_xport(self.path, encoding="latin1")[0]
        elif suffix == ".feather":
            table = pd.read_feather(self.path)
        else:
            table = pd.read_csv(self.path, dtype="category", keep_default_na=False, na_values=[""])
        return prescreen.Data(table, source=self.path.name, first_line=2)


@prescreen.hookimpl
def prescreen_datasets() -> list[type[prescreen.Dataset]]:
    return [Table]
