"""The form's fields, and all that its script needs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from prescreen import AlertQuestion, SavedModel
from prescreen.toolkit.pages import render_page
from prescreen_form.lookup import lookup_of


@dataclass(frozen=True)
class Field:
    """One question on the page."""

    name: str
    label: str
    options: Sequence[str] = ()
    """Its answers; none for a number."""
    valid: tuple[float | None, float | None] = (None, None)
    whole: bool = False
    missing: Sequence[float] = ()
    """Numbers that mean no answer, as they do in `predict`."""


def form_page(model: SavedModel, *, alerts: bool = True) -> str:
    """The page. Without `alerts`, it leaves out the questions that always call for an interview."""
    lookup = lookup_of(model)
    fields = [_field(model, place, asked) for place, asked in enumerate(lookup["questions"])]
    for place, asked in enumerate(lookup["questions"]):
        asked |= _blanks(model, place)
    raising = [
        [_alarm(question, fields, model) for question in alert.questions]
        for alert in (model.manifest.alerts or ())
        if alerts
    ]
    lookup |= {
        "cut": model.cut,
        "finds": str(model.held_out.sensitivity_at(model.cut)),
        "needs": model.manifest.fewest_answers,
        "edge": model.fitted.edge,
        "combinations": model.fitted.most_combinations,
        "fields": [asdict(field) for field in fields],
        "alerts": raising,
    }
    return render_page("prescreen_form", "form.html", model=model, fields=fields, lookup=lookup)


def _field(model: SavedModel, place: int, asked: dict[str, Any]) -> Field:
    question = model.fitted.questions[place]
    own = model.manifest.recipe.columns[question.name]
    if not question.is_number:
        return Field(question.name, question.label, own.wording or question.levels)
    whole, valid = "size" in asked and asked["edges"] is None, own.valid or (None, None)
    if whole and model.fitted.pools[place].limits is None:
        valid = asked["first"], asked["first"] + asked["size"] - 2
    return Field(question.name, question.label, (), valid, whole, _numbers(own.missing))


def _numbers(codes: Iterable[str]) -> list[float]:
    numbers = []
    for code in codes:
        with suppress(ValueError):
            numbers.append(float(code))
    return numbers


def _blanks(model: SavedModel, place: int) -> dict[str, Any]:
    """What the script needs to treat a blank as `Fitted.risk` does."""
    fitted = model.fitted
    pool, own = fitted.pools[place], fitted.distributions[place]
    return {
        "blank": model.manifest.recipe.columns[model.questions[place]].blank,
        "limits": pool.limits,
        "fill": pool.fill,
        "everyone": bool(model.put_to_everyone[place]),
        "groups": own.edges.tolist(),
        "values": own.values.tolist(),
        "ends": own.ends or [],
        "related": [[other, adds.tolist()] for other, adds in own.related.items()],
        "cuts": own.cuts.tolist(),
        "shares": own.answered.tolist(),
    }


def _alarm(question: AlertQuestion, fields: list[Field], model: SavedModel) -> dict[str, Any]:
    """The field that asks an alert's question, added if none has the same answers; and its test."""
    missing = _numbers(question.missing)
    own = Field(question.name, question.label, question.levels, missing=missing)
    recoded = {name for name, column in model.manifest.recipe.columns.items() if column.recode}
    same = (
        place
        for place, field in enumerate(fields)
        if field == own
        or (
            field.name == own.name
            and field.name not in recoded
            and {*field.options} == {*own.options}
        )
    )
    if (place := next(same, len(fields))) == len(fields):
        fields.append(own)
    if question.condition is not None:
        return {"field": place} | question.condition.model_dump(mode="json")
    alarming = [fields[place].options.index(question.levels[level]) for level in question.alarming]
    return {"field": place, "is": alarming}
