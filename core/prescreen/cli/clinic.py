"""`prescreen predict`, `prescreen form` and `prescreen card`."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import prescreen
from prescreen.cli.shared import (
    ReadingOptions,
    overrides_of,
    refusing_bad_input,
    say,
    without_a_spec,
)

if TYPE_CHECKING:
    from prescreen.clinic.interviews import InterviewList

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file from a run's models/.")]


def predict(
    model: ModelFile,
    data: Annotated[Path, typer.Argument(metavar="DATA", help="The new people's answers.")],
    out: Annotated[Path, typer.Option(help="The list to write: .csv or .xlsx.")],
    sensitivity: Annotated[
        float | None, typer.Option(help="The share of cases to find; by default, the study's.")
    ] = None,
    capacity: Annotated[int | None, typer.Option(help="Or the number of interviews.")] = None,
    as_of: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Daily records' last day to use.")
    ] = None,
    reasons: Annotated[bool, typer.Option(help="Give the answers that raised each risk.")] = True,
    options: ReadingOptions = None,
) -> None:
    """Rank new people for interview."""
    from prescreen.clinic.output import check_target, write_list

    with refusing_bad_input():
        check_target(out, (".csv", ".xlsx"), model, data)
        loaded = prescreen.load_model(model)
        reading = overrides_of(options) | ({"as_of": as_of.date()} if as_of else {})
        with without_a_spec():
            found = prescreen.rank(
                loaded,
                data,
                sensitivity=sensitivity,
                capacity=capacity,
                with_reasons=reasons,
                **reading,
            )
        write_list(found.table, out)
    _summarise(found)
    say(f"\nWrote {out}. It ranks people for interview, and does not diagnose.", "bold")


def _summarise(found: InterviewList) -> None:
    expected = found.expectation
    say(f"Of {len(found.table):,} people, expect:", "bold")
    say(f"  Interviews        {expected.interviews:,}")
    say(f"  Cases found       about {expected.found:,.0f}")
    say(f"  Cases missed      about {expected.missed:,.0f}")
    say(f"  Interviews saved  about {expected.saved:.0%}, against finding as many at random")
    warning = "These people differ from the study's, so the figures above may not hold:"
    for title, lines in (("Notes:", found.notes), (warning, found.differences)):
        if lines:
            say(f"\n{title}", "bold")
            say("\n".join(f"  {line}" for line in lines))


def form(
    model: ModelFile, out: Annotated[Path, typer.Option(help="The page to write: .html.")]
) -> None:
    """Turn a short model into one offline page that asks its questions and shows the risk."""
    from prescreen.clinic.form import form_page
    from prescreen.clinic.output import check_target, save

    with refusing_bad_input():
        check_target(out, (".html", ".htm"), model)
        save(out, form_page(prescreen.load_model(model)).encode())
    say(f"Wrote {out}.")


def card(model: ModelFile) -> None:
    """Show a saved model's cohort, outcome, validated figures and questions."""
    from prescreen.saved.file import read_header

    with refusing_bad_input():
        say(read_header(model)["card"])
