"""Puts the proposals together as a spec."""

from __future__ import annotations

import re

from prescreen import DEFAULT_MODELS, Data, DataTable
from prescreen_init.design import design_lines, id_lines
from prescreen_init.lines import SpecLine, values_of
from prescreen_init.outcomes import propose_outcomes
from prescreen_init.values import missing_lines, valid_lines


def draft(data: Data, source: SpecLine) -> list[SpecLine]:
    raw = _under(data, [])
    roles = [*id_lines(raw), *design_lines(raw)]
    missing = missing_lines(_under(data, roles))
    table = _under(data, [*roles, *missing])
    outcomes = propose_outcomes(table)
    giveaways = outcomes.giveaways
    exclude = SpecLine("exclude", giveaways, "Totals and recodes of an outcome would give it away.")
    no_exclude = SpecLine("exclude", [], "Columns that are never predictors.", on=False)
    columns = [*roles, exclude if giveaways else no_exclude, *missing, *valid_lines(table)]
    refusals = table.refusal_notes()
    title = re.sub(r"[_\s]+", " ", data.source.lstrip(".").partition(".")[0])
    return [
        SpecLine(
            why=f"A first spec for {data.source} ({len(raw):,} rows, {len(raw.names):,} columns). "
            "Every line is a proposal: read it, then see its effect with `prescreen check`."
        ),
        SpecLine("title", title),
        SpecLine(source.key, source.value, " ".join(data.notes)),
        SpecLine("outcomes", why="Who is a case.", under=outcomes.lines),
        SpecLine(
            "columns", why=" ".join(["Any other column is a predictor.", *refusals]), under=columns
        ),
        SpecLine("validation", {"folds": outcomes.folds}),
        SpecLine("models", DEFAULT_MODELS, "`prescreen plugins` lists the others."),
    ]


def _under(data: Data, lines: list[SpecLine]) -> DataTable:
    return DataTable.of(data, values_of(lines))
