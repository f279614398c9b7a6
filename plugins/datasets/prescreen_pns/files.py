"""Finds the data, and the layout and dictionary beside it."""

import re
from collections.abc import Sequence
from pathlib import Path

from prescreen import DataError

_LAYOUT = r"input.*\.txt|.*\.sas"
_DICTIONARY = r"dic.*\.(xlsx?|csv)"
_FIXED_WIDTH = r".*\.(txt|dat)"
_HALVES = ("train.zip", "test.zip")
_EXTRACT = r"(?!dic|positions).*\.(csv(\.\w+)?|zip|parquet|feather)"
# In 2013 IBGE gave households (DOMPNS) their own file, layout and dictionary.
_NOT_PEOPLE = r".*(dompns|domic|leia|readme).*"


def is_fixed_width(file: Path) -> bool:
    return bool(re.fullmatch(_FIXED_WIDTH, file.name.lower()))


def data_files(path: Path) -> list[Path]:
    """The one file of data, or the two halves of the 2019 extract."""
    if not path.is_dir():
        return [_existing(path)]
    if any((path / half).exists() for half in _HALVES):
        return [_existing(path / half) for half in _HALVES]
    records = [file for file in _named(path, _FIXED_WIDTH) if file not in _named(path, _LAYOUT)]
    found = records or _named(path, _EXTRACT)
    if not found:
        remedy = "Point `path` at IBGE's fixed-width file (unzipped) or an extract, or its folder."
        raise DataError("No file of PNS data is in this folder.", remedy, place=path)
    return [_only(found, "path")]


def layout_of(data: Path, given: Path | None) -> Path:
    return _beside(data, given, _LAYOUT, "layout") or _refuse(data, "layout", "input_PNS_2019.txt")


def dictionary_of(data: Path, given: Path | None, *, required: bool) -> Path | None:
    found = _beside(data, given, _DICTIONARY, "dictionary")
    if found is None and required:
        _refuse(data, "dictionary", "dictionary.csv or dicionario_PNS_microdados_2019.xls")
    return found


def _beside(data: Path, given: Path | None, pattern: str, option: str) -> Path | None:
    if given:
        return _existing(given)
    found = _named(data.parent, pattern)
    return _only(found, option) if found else None


def _refuse(data: Path, option: str, example: str) -> Path:
    remedy = f"Put it there, or name it with the option `{option}`."
    raise DataError(f"No {option}, such as {example}, is beside this file.", remedy, place=data)


def _named(folder: Path, pattern: str) -> list[Path]:
    names = {file: file.name.lower() for file in sorted(folder.iterdir()) if file.is_file()}
    fitting = (file for file, name in names.items() if re.fullmatch(pattern, name))
    return [file for file in fitting if not re.fullmatch(_NOT_PEOPLE, names[file])]


def _only(files: Sequence[Path], option: str) -> Path:
    if len(files) > 1:
        cause = f"Several files could serve: {', '.join(file.name for file in files)}."
        raise DataError(cause, f"Name one with the option `{option}`.", place=files[0].parent)
    return files[0]


def _existing(file: Path) -> Path:
    if not file.is_file():
        raise DataError("No such file.", "Check the path.", place=file)
    return file
