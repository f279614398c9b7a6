"""A short model as one page that asks its questions, and sends nothing anywhere."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from prescreen.clinic.cut import cut_for
from prescreen.clinic.lookup import lookup_of
from prescreen.saved.model import SavedModel
from prescreen.templates import render_page


def form_page(model: SavedModel) -> str:
    lookup = lookup_of(model)
    for name, asked in zip(model.questions, lookup["questions"], strict=True):
        asked |= _rules(model.header["columns"][name])
    sensitivity = model.header["sensitivity"]
    lookup |= {
        "cut": cut_for(model, sensitivity),
        "needs": model.header["needs"],
    }
    questions = zip(model.fitted.questions, lookup["questions"], strict=True)
    return render_page(
        "prescreen.clinic",
        "form.html",
        model=model,
        questions=questions,
        lookup=lookup,
        sensitivity=sensitivity,
    )


def _rules(column: dict[str, Any]) -> dict[str, Any]:
    """What counts as no answer, as it does in `predict`."""
    missing = []
    for code in column["missing"]:
        with suppress(ValueError):
            missing.append(float(code))
    return {"missing": missing, "valid": column["valid"] or [None, None], "blank": column["blank"]}
