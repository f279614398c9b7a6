"""CSV and its relatives. Every cell stays text, as it was written."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from prescreen import Data, DataError
from prescreen_table.cells import distinct, noted
from prescreen_table.dataset import Table
from prescreen_table.files import File
from prescreen_table.layout import HEAD, find_header, is_comment, table_of
from prescreen_table.numbers import read_numbers

# A survey has too little prose to tell other code pages apart; those need `encoding`.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_TEXT = pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True)
class _Record:
    cells: list[str]
    line: int
    last_line: int


def read(file: File, options: Table) -> Data:
    text, encoding = _decoded(file.content, options.encoding)
    separator = options.separator or _separator(text)
    head = _head(text, separator, HEAD + (options.header_row or 0))
    at = _header_at(head, options.header_row)
    header = head[at]
    if len(header.cells) == 1 and not options.separator:
        raise DataError(
            f"No comma, semicolon, tab or bar divides {header.cells[0][:60]!r} into columns.",
            "If this is a table, name what divides it with the option `separator`.",
            place=f"line {header.line}",
        )
    columns, lines = _Body(text, separator, header, head[at + 1 :]).parse()
    data = table_of(header.cells[: len(columns)], columns, lines, options)
    data = read_numbers(data, options.decimal, semicolons=separator == ";")
    if encoding.lower() == "windows-1252" and not options.encoding:
        return noted(data, "The text was read as cp1252; if letters look wrong, set `encoding`.")
    return data


def _decoded(content: bytes, encoding: str | None) -> tuple[str, str]:
    name = (
        encoding
        or chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)["encoding"]
    )
    if name is None:
        raise DataError(
            "The file is not text, nor any format that prescreen reads.",
            "Save it as CSV; or, if it is text, name its `encoding`.",
        )
    try:
        text = content.decode(name)
    except UnicodeError:
        raise DataError(
            f"The text is not valid {name}.",
            "Set the option `encoding` to the one it was saved in, such as cp1250 or gbk.",
        ) from None
    text = unicodedata.normalize("NFC", text.removeprefix("\ufeff").rstrip("\x1a"))
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text), name


def _head(text: str, separator: str, rows: int = HEAD) -> list[_Record]:
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records: list[_Record] = []
    try:
        for cells in islice(reader, rows):
            records.append(
                _Record(cells, records[-1].last_line + 1 if records else 1, reader.line_num)
            )
    except csv.Error:
        pass  # An endless cell. The full parse names its line.
    return records


def _separator(text: str) -> str:
    if hint := re.match(r'"?sep=([ -~\t])"?\n', text):
        return hint[1]

    def fit(separator: str) -> int:
        """How many rows share one width. Decimal commas never divide the header as well."""
        widths = Counter(len(record.cells) for record in _head(text, separator))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    return max("\t;,|", key=fit)


def _header_at(head: Sequence[_Record], line: int | None) -> int:
    if line is None:
        return find_header([record.cells for record in head])
    for at, record in enumerate(head):
        if record.line == line and any(record.cells):
            return at
    raise DataError(f"No header starts on line {line}.", "Correct the option `header_row`.")


class _Body:
    """The rows below the header."""

    def __init__(self, text: str, separator: str, header: _Record, head: Sequence[_Record]) -> None:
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


def _width(header: _Record, rows: Sequence[_Record]) -> int:
    """The header's width, unless only it, or only the rows, end in empty cells."""
    common = Counter(len(row.cells) for row in rows if len(row.cells) > 1).most_common(1)
    usual = common[0][0] if common else len(header.cells)
    spare = [*header.cells[usual:], *(c for row in rows for c in row.cells[len(header.cells) :])]
    return len(header.cells) if any(map(str.strip, spare)) else usual
