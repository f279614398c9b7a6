"""Puts the proposals together as a spec."""

from __future__ import annotations

import re

from prescreen.cohort.checks import refusal_notes
from prescreen.cohort.sheet import Sheet
from prescreen.data import Data
from prescreen.errors import Problems
from prescreen.init.design import design_lines, id_lines
from prescreen.init.lines import Line, values_of
from prescreen.init.outcomes import propose_outcomes
from prescreen.init.values import missing_lines, valid_lines
from prescreen.spec.columns import Columns
from prescreen.spec.study import DEFAULT_MODELS


def draft(data: Data, source: Line) -> list[Line]:
    raw = _under(data, [])
    roles = [*id_lines(raw), *design_lines(raw)]
    missing = missing_lines(_under(data, roles))
    sheet = _under(data, [*roles, *missing])
    outcomes = propose_outcomes(sheet)
    giveaways = outcomes.giveaways
    exclude = Line("exclude", giveaways, "Totals and recodes of an outcome would give it away.")
    no_exclude = Line("exclude", [], "Columns that are never predictors.", on=False)
    columns = [*roles, exclude if giveaways else no_exclude, *missing, *valid_lines(sheet)]
    refusals = refusal_notes(sheet, sheet.names)
    title = re.sub(r"[_\s]+", " ", data.source.lstrip(".").partition(".")[0])
    return [
        Line(
            why=f"A first spec for {data.source} ({len(raw):,} rows, {len(raw.names):,} columns). "
            "Every line is a proposal: read it, then see its effect with `prescreen check`."
        ),
        Line("title", title),
        Line(source.key, source.value, " ".join(data.notes)),
        Line("outcomes", why="Who is a case.", under=outcomes.lines),
        Line(
            "columns", why=" ".join(["Any other column is a predictor.", *refusals]), under=columns
        ),
        Line("validation", {"folds": outcomes.folds}),
        Line("models", DEFAULT_MODELS, "`prescreen plugins` lists the others."),
    ]


def _under(data: Data, lines: list[Line]) -> Sheet:
    return Sheet(data, Columns.model_validate(values_of(lines)), Problems())
