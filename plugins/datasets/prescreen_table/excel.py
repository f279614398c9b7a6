"""Excel and OpenDocument workbooks. Cells become text, and are then read like a CSV file's."""

import io

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from prescreen import Data, DataError, archives
from prescreen_table.cells import as_text
from prescreen_table.files import File, damaged
from prescreen_table.layout import HEAD, find_header, table_of
from prescreen_table.options import TableOptions


def read(file: File, options: TableOptions) -> Data:
    archives.check_workbook(file.content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        sheet = book.get_sheet_by_name(_sheet(book, options.sheet), load_merged_cells=False)
        cells = sheet.to_python(skip_empty_area=False)
    except PasswordError:
        raise DataError("The workbook has a password.", "Save a copy without one.") from None
    except CalamineError as error:
        raise damaged("Excel", error) from None
    rows = [[as_text(cell) for cell in row] for row in cells]
    line = options.header_row or 1 + find_header([_words(row) for row in rows[:HEAD]])
    if line >= len(rows):
        raise DataError(
            f"The sheet has no rows below row {line}.",
            "Check the options `sheet` and `header_row`.",
        )
    columns = [pd.Categorical(pd.array(cells, "str")) for cells in zip(*rows[line:], strict=True)]
    return table_of(_words(rows[line - 1]), columns, np.arange(line, len(rows)) + 1, options)


def _words(row: list[str | None]) -> list[str]:
    return [cell or "" for cell in row]


def _sheet(book: CalamineWorkbook, wanted: int | str | None) -> str:
    names = book.sheet_names
    listed = ", ".join(map(repr, names))
    if wanted is not None:
        by_key = {str(i): name for i, name in enumerate(names, 1)}
        by_key |= {name.strip().casefold(): name for name in names}
        if (key := str(wanted).strip().casefold()) not in by_key:
            raise DataError(f"No sheet is named {wanted!r}.", f"Set `sheet` to one of {listed}.")
        return by_key[key]
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible] or names
    tables = shown if len(shown) == 1 else [name for name in shown if _holds_table(book, name)]
    if len(tables) > 1:
        raise DataError(
            f"Several sheets hold a table: {', '.join(map(repr, tables))}.",
            "Name one with the option `sheet`.",
        )
    return (tables or shown)[0]


def _holds_table(book: CalamineWorkbook, name: str) -> bool:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.width > 1 and sheet.height > 1
