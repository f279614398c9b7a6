"""`prescreen init`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from prescreen.cli.shared import overrides_of, refusing_bad_input, say
from prescreen.errors import DataError

Options = Annotated[
    list[str] | None,
    typer.Option("--with", metavar="KEY=VALUE", help="How to read the file, as in sheet=2."),
]


def init(
    data: Annotated[Path, typer.Argument(help="The data file.")],
    out: Annotated[Path, typer.Option(help="The spec to write.")] = Path("study.yaml"),
    options: Options = None,
) -> None:
    """Write a commented spec for a data file."""
    from prescreen.init import write_spec

    with refusing_bad_input(), _without_a_spec():
        write_spec(data, out, overrides_of(options))
    say(f"Wrote {out}. Read its proposals, then run: prescreen check {out}")


@contextmanager
def _without_a_spec() -> Iterator[None]:
    """There is no spec yet to hold the option that a remedy names."""
    try:
        yield
    except DataError as error:
        raise DataError.of(replace(p, remedy=_spelled(p.remedy)) for p in error.problems) from None


def _spelled(remedy: str) -> str:
    option = re.search(r"`(\w+)`", remedy)
    return f"{remedy} Here, add --with {option[1]}=VALUE." if option else remedy
