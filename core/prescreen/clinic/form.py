"""A short model as one page that asks its questions, and sends nothing anywhere."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import jinja2

from prescreen.clinic.cut import cut_for
from prescreen.clinic.lookup import lookup_of
from prescreen.saved.model import SavedModel


def form_page(model: SavedModel) -> str:
    lookup = lookup_of(model)
    for name, asked in zip(model.questions, lookup["questions"], strict=True):
        asked |= _rules(model.header["columns"][name])
    sensitivity = model.header["sensitivity"]
    lookup |= {
        "cut": cut_for(model, sensitivity),
        "needs": model.header["needs"],
    }
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("prescreen.clinic", "."), autoescape=True, trim_blocks=True
    )
    questions = zip(model.fitted.questions, lookup["questions"], strict=True)
    return templates.get_template("form.html").render(
        model=model, questions=questions, lookup=lookup, sensitivity=sensitivity
    )


def _rules(column: dict[str, Any]) -> dict[str, Any]:
    """What counts as no answer, as it does in `predict`."""
    missing = []
    for code in column["missing"]:
        with suppress(ValueError):
            missing.append(float(code))
    return {"missing": missing, "valid": column["valid"] or [None, None], "blank": column["blank"]}
