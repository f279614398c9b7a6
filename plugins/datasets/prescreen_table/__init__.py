"""The `table` dataset: one file, as researchers keep it."""

import prescreen
from prescreen_table.dataset import Table


@prescreen.hookimpl
def prescreen_datasets() -> list[type[prescreen.Dataset]]:
    return [Table]
