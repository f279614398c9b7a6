"""Reads fixed-width records of numbers as a matrix of bytes, with no Python object per cell."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen import DataError, limits
from prescreen_pns.layout import Field

_BLOCK = 8192  # records at a time, so that their transposed copy stays small
_OWN_LAYOUT = "Positions differ between releases, so use the layout that came with the data."
_ZERO, _POINT, _MINUS, _SPACE, _NEWLINE = b"0.- \n"

Bytes = NDArray[np.uint8]


class Records:
    """A file whose every line has been checked to be one whole record of the layout."""

    def __init__(self, file: Path, layout: Sequence[Field]) -> None:
        self.file = file
        self._bytes = _matrix(file, max(field.end for field in layout))

    def __len__(self) -> int:
        return len(self._bytes)

    def read(self, fields: Sequence[Field], rows: NDArray[np.intp] | None = None) -> pd.DataFrame:
        """These fields of these records, indexed by record. A blank or a lone point is NaN."""
        rows = np.arange(len(self)) if rows is None else rows
        limits.check_table(len(rows), len(fields), place=self.file)
        columns = {field.name: np.empty(len(rows), _kind(field)) for field in fields}
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            by_position = np.ascontiguousarray(self._bytes[block].T)
            for field in fields:
                characters = by_position[field.start : field.end]
                self._check(characters, field, block)
                columns[field.name][start : start + _BLOCK] = _parse(characters, field.decimals)
        return pd.DataFrame(columns, index=rows, copy=False)

    def _check(self, characters: Bytes, field: Field, rows: NDArray[np.intp]) -> None:
        known = (characters - _ZERO < 10) | (characters == _SPACE)
        known |= (characters == _POINT) | (characters == _MINUS)
        if not known.all():
            row = int(known.all(axis=0).argmin())
            cell = characters[:, row].tobytes().decode("latin-1")
            place = f"{self.file}, line {rows[row] + 1}"
            raise DataError(f"{field.name} holds {cell!r}, not a number.", _OWN_LAYOUT, place=place)


def _kind(field: Field) -> type[np.floating]:
    """Most fields are short codes, which single precision holds exactly in half the memory."""
    return np.float32 if field.width <= 2 and not field.decimals else np.float64


def _parse(characters: Bytes, decimals: int) -> NDArray[np.floating]:
    """One number from each column of characters."""
    digits = characters - _ZERO
    is_digit, is_point = digits < 10, characters == _POINT
    if len(characters) == 1 and not decimals:
        return np.where(is_digit[0], digits[0], np.float32("nan"))
    values = np.zeros(characters.shape[1])
    places, past_point = np.zeros(len(values), np.uint8), np.zeros(len(values), bool)
    for digit, counts, point in zip(digits, is_digit, is_point, strict=True):
        values = np.where(counts, values * 10 + digit, values)
        places += counts & past_point
        past_point |= point
    if decimals or places.any():
        values /= 10.0 ** np.where(past_point, places, decimals)
    values[(characters == _MINUS).any(axis=0)] *= -1
    return np.where(is_digit.any(axis=0), values, np.nan)


def _matrix(file: Path, width: int) -> Bytes:
    """A row of bytes for each record, without its line ending."""
    limits.FILE_BYTES.check(file.stat().st_size, place=file)
    content = file.read_bytes()
    # The end may have blank lines, DOS's end-of-file mark, or no line ending at all.
    size = len(content)
    while size and content[size - 1] in b"\r\n\x1a":
        size -= 1
    if not size:
        raise DataError("The file is empty.", "Download it again.", place=file)
    step = content.find(b"\n") + 1 or size + 1
    length = len(content[:step].rstrip(b"\r\n\x1a"))
    if length < width or content[width:length].strip():
        cause = f"Its first record has {length:,} characters, but the layout has {width:,}."
        raise DataError(cause, _OWN_LAYOUT, place=file)
    flat = np.frombuffer(content, np.uint8, size)
    ends = flat[step - 1 :: step] == _NEWLINE
    if (size - length) % step or not ends.all():
        line = len(ends) + 1 if ends.all() else int(ends.argmin()) + 1
        cause = f"This record does not have {length:,} characters: the file is cut off or damaged."
        raise DataError(cause, "Download it again.", place=f"{file}, line {line}")
    return np.lib.stride_tricks.sliding_window_view(flat, width)[::step]
