"""Writes a first spec for a data file, with a comment on each proposal."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from prescreen import Data, DataError, InputError, load_data
from prescreen_init.draft import draft
from prescreen_init.lines import SpecLine, render


def write_spec(
    data: Path, out: Path | None = None, options: Mapping[str, Any] | None = None
) -> Path:
    """Write to `out`, by default study.yaml, but never over a file. `options` are the table's."""
    out = out or Path("study.yaml")
    if out.exists():
        raise InputError("This exists already.", "Name another file with --out.", place=out)
    loaded, used = _load(data, {**(options or {})})
    paths = {"path": data} | ({"dictionary": used["dictionary"]} if used.get("dictionary") else {})
    used = {"path": "", **used, **{key: _seen_from(out, Path(p)) for key, p in paths.items()}}
    source = {"use": "table", "with": used} if len(used) > 1 else used["path"]
    text = render(draft(loaded, SpecLine("data", source)))
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(
            f"This cannot be written ({error.strerror}).", "Name another with --out.", place=out
        ) from None
    return out


def _load(path: Path, options: dict[str, Any]) -> tuple[Data, dict[str, Any]]:
    """The data, and the options that read it. A dictionary beside it is used if it fits."""

    def load(options: dict[str, Any]) -> tuple[Data, dict[str, Any]]:
        spec = {"use": "table", "with": {**options, "path": path}}
        return load_data(spec), options

    if "dictionary" not in options and ".csv" in path.name.lower():
        for beside in sorted(path.parent.glob("*[dD]ictionary*.csv"), reverse=True):
            with suppress(DataError):
                return load({**options, "dictionary": beside})
    return load(options)


def _seen_from(spec: Path, path: Path) -> str:
    """A relative path if the file is near the spec, so that the two can move together."""
    folder, path = spec.resolve().parent, path.expanduser().parent.resolve() / path.name
    if len(folder.parts) < 3 or not path.is_relative_to(folder.parent):
        return path.as_posix()
    relative = Path(os.path.relpath(path, folder)).as_posix()
    # A bare word would name a dataset.
    return f"./{relative}" if relative.isidentifier() else relative
