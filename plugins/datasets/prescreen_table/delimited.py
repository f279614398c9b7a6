"""CSV and its relatives. Every cell stays text, as it was written."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import chardet

from prescreen import Data, DataError, limits
from prescreen_table.body import Body, Record
from prescreen_table.cells import noted
from prescreen_table.files import File
from prescreen_table.layout import HEAD, find_header, table_of
from prescreen_table.options import TableOptions

# A survey has too little prose to tell other code pages apart; those need `encoding`.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def read(file: File, options: TableOptions) -> tuple[Data, str]:
    """The cells, and what separates them."""
    breaks = max(file.content.count(b"\n"), file.content.count(b"\r"))
    limits.ROWS.check(breaks - 1)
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
    limits.check_table(breaks - 1, len(header.cells))
    columns, lines = Body(text, separator, header, head[at + 1 :]).parse()
    data = table_of(header.cells[: len(columns)], columns, lines, options)
    if encoding.lower() == "windows-1252" and not options.encoding:
        data = noted(data, "The text was read as cp1252; if letters look wrong, set `encoding`.")
    return data, separator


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
    text = unicodedata.normalize(
        "NFC", text.removeprefix("\ufeff").rstrip("\x1a").replace("\0", "")
    )
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text), name


def _head(text: str, separator: str, rows: int = HEAD) -> list[Record]:
    reader = csv.reader(_lines(text, separator), delimiter=separator, skipinitialspace=True)
    records: list[Record] = []
    try:
        for cells in islice(reader, rows):
            records.append(
                Record(cells, records[-1].last_line + 1 if records else 1, reader.line_num)
            )
    except csv.Error:
        pass  # An endless cell. The full parse names its line.
    return records


def _lines(text: str, separator: str) -> Iterator[str]:
    for line in re.finditer(r".*\n|.+", text):
        # Quoted cells may hold separators, so only a line far too wide is refused unparsed.
        limits.COLUMNS.check(text.count(separator, *line.span()) // 10)
        yield line[0]


def _separator(text: str) -> str:
    if hint := re.match(r'"?sep=([ -~\t])"?\n', text):
        return hint[1]

    def fit(separator: str) -> int:
        """How many rows share one width. Decimal commas never divide the header as well."""
        widths = Counter(len(record.cells) for record in _head(text, separator))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    return max("\t;,|", key=fit)


def _header_at(head: Sequence[Record], line: int | None) -> int:
    if line is None:
        return find_header([record.cells for record in head])
    for at, record in enumerate(head):
        if record.line == line and any(record.cells):
            return at
    raise DataError(f"No header starts on line {line}.", "Correct the option `header_row`.")
