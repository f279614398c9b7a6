"""`prescreen init`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from prescreen.toolkit.console import (
    ReadingOptions,
    overrides_of,
    say,
    without_a_spec,
)


def init(
    data: Annotated[Path, typer.Argument(help="The data file.")],
    out: Annotated[Path, typer.Option(help="The spec to write.")] = Path("study.yaml"),
    options: ReadingOptions = None,
) -> None:
    """Write a commented spec for a data file."""
    from prescreen_init.writing import write_spec

    with without_a_spec():
        write_spec(data, out, overrides_of(options))
    say(f"Wrote {out}. Read its proposals, then run: prescreen check {out}")
