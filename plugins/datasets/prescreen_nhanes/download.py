"""Fetches missing files from CDC. Only a whole, genuine file is kept."""

import io
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from prescreen import DataError
from prescreen_nhanes.cycles import Cycle
from prescreen_nhanes.files import Folder

CDC = "https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public"
USUAL_TABLES = ("ALQ", "BMX", "BPQ", "DIQ", "HIQ", "HUQ", "MCQ", "OCQ", "PAQ", "SLQ", "SMQ", "WHQ")
_XPT_RECORD = 80


def fetch_missing(
    folder: Folder, cycles: Sequence[Cycle], named: Sequence[str], *, everything: bool, url: str
) -> None:
    """Complete the named tables; with `everything`, also the usual ones and those already here."""
    for cycle in cycles:
        tables = [*named, *USUAL_TABLES, *folder.names(cycle)] if everything else named
        for name in _missing(folder, cycle, tables):
            file = folder.root / cycle.name / name
            _save(_fetch(f"{url.rstrip('/')}/{cycle.start}/DataFiles/{name}"), file)
            folder.add(file)


def _missing(folder: Folder, cycle: Cycle, tables: Sequence[str]) -> Iterator[str]:
    for table in dict.fromkeys(tables):
        if (cycle, table) not in folder.data:
            yield f"{cycle.stem(table)}.xpt"
        if (cycle, table) not in folder.pages:
            yield f"{cycle.stem(table)}.htm"


def _fetch(url: str) -> bytes:
    import pooch

    remedy = "Check `tables` and `cycle` against CDC's list, or try again later."
    buffer = io.BytesIO()
    try:
        pooch.HTTPDownloader(timeout=60, chunk_size=1 << 16)(url, buffer, None)
    except OSError as error:
        raise DataError(f"The download failed: {error}.", remedy, place=url) from error
    if fault := _fault(buffer.getvalue(), is_page=url.endswith(".htm")):
        raise DataError(fault, remedy, place=url)
    return buffer.getvalue()


def _fault(content: bytes, *, is_page: bool) -> str | None:
    """CDC answers an unknown name with an error page and status 200, so the content must tell."""
    if is_page:
        genuine, whole = b"Variable Name" in content, b"</html>" in content.lower()
    else:
        genuine, whole = content.startswith(b"HEADER RECORD"), len(content) % _XPT_RECORD == 0
    if not genuine:
        return "The server sent something else, probably an error page, in place of this file."
    return None if whole else "The download was cut off."


def _save(content: bytes, file: Path) -> None:
    partial = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(file)
    except OSError as error:
        remedy = "Point `path` at a folder that you can write to."
        raise DataError(f"It cannot be saved: {error.strerror}.", remedy, place=file) from error
