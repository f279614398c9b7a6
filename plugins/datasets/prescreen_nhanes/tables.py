"""Reads one table with its codebook page, and checks each against the other."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from prescreen import DataError, Entry, Request
from prescreen_nhanes.columns import Column, decode, numbers, tick_boxes
from prescreen_nhanes.files import FETCH_IT, TableFiles
from prescreen_nhanes.page import AGAIN, Variable, read_page
from prescreen_nhanes.roles import ID, MENTAL_HEALTH, domain_of


@dataclass(frozen=True)
class Table:
    """A table's people and columns, or the reason why it cannot be joined."""

    files: TableFiles
    people: pd.Index
    columns: Mapping[str, Column] = field(default_factory=dict)
    left_out: str = ""


def read_table(files: TableFiles, request: Request) -> Table:
    frame = request.load({"use": "table", "with": {"path": files.data}}).table
    frame = frame.rename(columns=lambda name: name.strip().upper())
    if ID not in frame:
        return Table(files, pd.Index([]), left_out=f"it has no {ID}")
    people = pd.Index(numbers(frame.pop(ID), files.data))
    if people.hasnans:
        raise DataError(f"Some rows have no {ID}.", AGAIN, place=files.data)
    if people.has_duplicates:
        return Table(files, people, left_out="it has several rows per person")
    frame.index = people
    variables = _variables(files, frame)
    if request.purpose == "study":
        _check_whole(files, frame, variables)
    return Table(files, people, _columns(files, frame, variables))


def _variables(files: TableFiles, frame: pd.DataFrame) -> dict[str, Variable]:
    if files.page is None:
        page = files.data.name.partition(".")[0] + ".htm"
        cause = f"Its codebook page {page}, which tells refusals from answers, is missing."
        raise DataError(cause, FETCH_IT, place=files.data)
    variables = read_page(files.page)
    unknown = [name for name in frame if name not in variables]
    if 2 * len(unknown) > frame.shape[1]:
        cause = f"This is another table: {files.page.name} does not describe its {unknown[0]}."
        raise DataError(cause, AGAIN, place=files.data)
    return variables


def _check_whole(files: TableFiles, frame: pd.DataFrame, variables: Mapping[str, Variable]) -> None:
    """A file that ends between two rows looks whole, but its page has counted them."""
    counted = max(variable.rows for variable in variables.values())
    # CDC's own count can be a person out, as in DLQ_J.
    if len(frame) < 0.999 * counted:
        cause = f"It has {len(frame):,} rows, but its codebook counts {counted:,}: it is cut off."
        raise DataError(cause, AGAIN, place=files.data)


def _columns(
    files: TableFiles, frame: pd.DataFrame, variables: Mapping[str, Variable]
) -> dict[str, Column]:
    columns = {}
    for name, cells in frame.items():
        known = name in variables
        column = decode(cells, variables[name], files.data) if known else Column(cells, Entry())
        domain = domain_of(files.name, name, column.entry)
        columns[name] = Column(column.cells, replace(column.entry, domain=domain))
    asked = {name for name, column in columns.items() if column.entry.domain == MENTAL_HEALTH}
    for name in columns.keys() & variables.keys():
        if variables[name].sources & asked:
            columns[name] = Column(
                columns[name].cells, replace(columns[name].entry, domain=MENTAL_HEALTH)
            )
    return columns | tick_boxes(columns)
