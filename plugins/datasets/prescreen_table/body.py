"""Parses the rows of a delimited file, and names the line of one that is wrong."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from prescreen import DataError
from prescreen_table.cells import distinct
from prescreen_table.layout import is_comment

_TEXT = pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True)
class Record:
    cells: list[str]
    line: int
    last_line: int


class Body:
    """The rows below the header."""

    def __init__(self, text: str, separator: str, header: Record, head: Sequence[Record]) -> None:
        *above, self.text = (text if text.endswith("\n") else text + "\n").split(
            "\n", header.last_line
        )
        self.separator = separator
        self.quoted = re.compile(rf'(?<![^\n{re.escape(separator)}]) *("(?:[^"]|"")*+)("?)')
        self.first_line = header.last_line + 1
        self.width = _width(header, head)
        # R quotes its header and all text, so that a bare NA is its mark for no value.
        self.from_r = above[header.line - 1].startswith('"') and above[-1].endswith('"')
        self.skipped: list[int] = []
        self.ragged: pyarrow.csv.InvalidRow | None = None

    def parse(self) -> tuple[list[pd.Categorical], np.ndarray]:
        """The columns, and the line on which each row starts."""
        if not self.text.strip():
            raise DataError("The file has a header but no rows.", "Export the data again.")
        self._check_quotes()
        try:
            table = self._parsed()
        except pa.ArrowInvalid as error:
            raise self._refusal(error) from None
        columns = [column.array for _, column in table.to_pandas().items()]
        return columns, self._lines(columns)

    def _parsed(self) -> pa.Table:
        names = [str(i) for i in range(self.width)]
        content = self._without_padding().encode()
        return pyarrow.csv.read_csv(
            pa.py_buffer(content),
            # On one thread, a bad row comes with its number.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=self._on_ragged,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, _TEXT),
                null_values=["", "NA"] if self.from_r else [""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=not self.from_r,
                check_utf8=False,
            ),
        )

    def _without_padding(self) -> str:
        """pyarrow takes a quote for text if a space comes before it."""
        if '"' not in self.text or f'{self.separator} "' not in self.text:
            return self.text
        return self.quoted.sub(r"\1\2", self.text)

    def _check_quotes(self) -> None:
        """A quote that never closes would swallow the rows after it."""
        if '"' not in self.text or self.text.count('"') % 2 == 0:
            return
        for cell in self.quoted.finditer(self.text):
            if not cell[2]:
                raise DataError(
                    "A quote opens here and never closes, so the file may be cut short.",
                    "Close it, or download or export the file again.",
                    place=self._place(cell.start()),
                )

    def _on_ragged(self, row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f" \t{self.separator}") and not is_comment([row.text]):
            self.ragged = row
            return "error"
        self.skipped.append(row.number - 1)
        return "skip"

    def _refusal(self, error: Exception) -> DataError:
        if self.ragged is None:
            return DataError(f"This cannot be read as a table ({error}).", "Export it again.")
        row = self.ragged
        start = f"\n{self.text}".find(f"\n{row.text}\n")
        counts = f"{row.actual_columns} cells where the header has {row.expected_columns}"
        place = self._place(start) if start >= 0 else f"line {self.first_line + row.number - 1}"
        if row.actual_columns < self.width and self.text.rstrip("\n").endswith(f"\n{row.text}"):
            return DataError(
                f"The last row has {counts}, so the file may be cut short.",
                "Download or export it again; or, if this line is a note, remove it.",
                place=place,
            )
        return DataError(
            f"This row has {counts}.",
            f"Look for a lost cell, a stray quote or an unquoted {self.separator!r} in it."
            " If the header was misread, set the option `separator` or `header_row`.",
            place=place,
        )

    def _place(self, offset: int) -> str:
        line = self.first_line + self.text.count("\n", 0, offset)
        return f"line {line}"

    def _lines(self, columns: Sequence[pd.Categorical]) -> np.ndarray:
        records = np.arange(len(columns[0]) + len(self.skipped))
        lines = self.first_line + np.delete(records, self.skipped)
        if self.text.count("\n") == len(records):
            return lines
        breaks = sum(
            np.array([cell.count("\n") for cell in distinct(column)] + [0])[column.codes]
            for column in columns
        )
        return np.asarray(lines + np.cumsum(breaks) - breaks)


def _width(header: Record, rows: Sequence[Record]) -> int:
    """The header's width, unless only it, or only the rows, end in empty cells."""
    common = Counter(len(row.cells) for row in rows if len(row.cells) > 1).most_common(1)
    usual = common[0][0] if common else len(header.cells)
    spare = [*header.cells[usual:], *(c for row in rows for c in row.cells[len(header.cells) :])]
    return len(header.cells) if any(map(str.strip, spare)) else usual
