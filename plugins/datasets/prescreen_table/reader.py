"""From a file to a table with its codebook, step by step."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from prescreen import Data, DataError, Entry, Request
from prescreen_table import arrow, delimited, excel, frame, qualtrics, redcap, statistical
from prescreen_table.dataset import Table
from prescreen_table.dates import read_dates
from prescreen_table.files import open_file

_FRAME = "the data frame"
_READERS = {
    "text": delimited.read,
    "Excel": excel.read,
    **dict.fromkeys(arrow.FORMATS, arrow.read),
    **dict.fromkeys(statistical.FORMATS, statistical.read),
}


def read(options: Table, request: Request) -> Data:
    given, wanted = request.frame, request.wanted
    with _blaming(options.path if given is None else _FRAME):
        data = _cells(options) if given is None else frame.read(given, options)
        data = _describe_redcap(qualtrics.describe(data), options)
        if data.table.empty:
            raise DataError("The file has a header but no rows.", "Export the data again.")
        data = data if wanted is None else _unused_as_text(data, wanted)
        data = read_dates(data, options.day_first, options.time_zone)
        return replace(data, source=options.path.name if given is None else _FRAME)


def _unused_as_text(data: Data, wanted: Collection[str]) -> Data:
    """So that the doubts of a date that nobody asked for stop nothing."""
    unused = [name for name in data.table if " ".join(name.split()).casefold() not in wanted]
    return replace(data, codebook={name: Entry(type="text") for name in unused} | {**data.codebook})


def _cells(options: Table) -> Data:
    file = open_file(options.path, options.member)
    if options.sheet is not None and file.format != "Excel":
        raise DataError("Only an Excel workbook has sheets.", "Remove the option `sheet`.")
    return _READERS[file.format](file, options)


def _describe_redcap(data: Data, options: Table) -> Data:
    if options.dictionary is None or statistical.catalog(options):
        return redcap.recognise(data)
    with _blaming(options.dictionary):
        fields = redcap.fields_of(_cells(Table(path=options.dictionary, decimal="point")).table)
    return redcap.describe(data, fields)


@contextmanager
def _blaming(path: Path | str) -> Iterator[None]:
    """Name the file in errors, which know at most their line or column."""
    try:
        yield
    except DataError as error:
        if isinstance(error.__cause__, DataError):
            raise
        placed = [
            replace(problem, place=", ".join(filter(None, [str(path), problem.place])))
            for problem in error.problems
        ]
        raise DataError.of(placed) from error
