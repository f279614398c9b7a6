"""Writes what a clinic keeps, and never over what it came from."""

from __future__ import annotations

import io
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from prescreen.errors import InputError
from prescreen.spreadsheet import to_csv
from prescreen.store import write_whole

_EXCEL_ROWS = 1_048_575


def check_target(out: Path, suffixes: Collection[str], *inputs: Path) -> None:
    if out.suffix.lower() not in suffixes:
        wanted = " or ".join(suffixes)
        raise InputError("This kind of file is not written.", f"End it in {wanted}.", place=out)
    for source in inputs:
        inside = source.exists() and out.resolve().is_relative_to(source.resolve())
        if out.exists() and source.exists() and (inside or out.samefile(source)):
            raise InputError("This would overwrite the input.", "Choose another --out.", place=out)


def save(out: Path, content: bytes) -> None:
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_whole(out, content)
    except OSError as error:
        cause = f"The file cannot be written ({error.strerror})."
        raise InputError(
            cause, "Close it if it is open, or choose another --out.", place=out
        ) from None


def write_list(table: pd.DataFrame, out: Path) -> None:
    # With the byte-order mark, Excel reads accents in a CSV file rightly.
    save(out, _excel(table, out) if out.suffix.lower() == ".xlsx" else to_csv(table, "utf-8-sig"))


def _excel(table: pd.DataFrame, out: Path) -> bytes:
    import xlsxwriter

    if len(table) > _EXCEL_ROWS:
        raise InputError(f"Excel holds {_EXCEL_ROWS:,} rows.", "Write a .csv file.", place=out)
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Interviews"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for place, (name, cells) in enumerate(table.items()):
            # Excel keeps 15 digits of a number, and an id may have more.
            as_number = place > 0 and pd.api.types.is_numeric_dtype(cells)
            style = book.add_format({"num_format": "0.0%"} if name == "risk" else {})
            sheet.set_column(place, place, 48 if str(name).startswith("reason") else 12, style)
            sheet.write_string(0, place, name, bold)
            for row, cell in cells[cells.notna() & (cells != "")].items():
                if as_number:
                    sheet.write_number(row + 1, place, cell)
                else:
                    sheet.write_string(row + 1, place, str(cell))
    return stream.getvalue()
