"""The spec's `outcomes`."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from prescreen.components import Options
from prescreen.errors import suggest
from prescreen.spec.fields import Answer, Answers, Names, OneOrMore
from prescreen.spec.instruments import INSTRUMENTS, Instrument, instrument_key


class Outcome(Options):
    """Who is a case: by a column's answer, a column's cutoff, or an instrument's score."""

    column: str | None = None
    positive: Answers | None = Field(None, description="The answers that make a case.")
    negative: Answers | None = Field(None, description="The non-cases; by default, the others.")
    cutoff: float | None = Field(None, description="This score or more makes a case.")
    instrument: Instrument | None = Field(None, description="A built-in name, or a definition.")
    items: Names = Field([], description="Its items, in order. They are never predictors.")
    reverse: Annotated[list[int | str], OneOrMore] | None = Field(
        None, description="Reversed items, by name or place; replaces the instrument's list."
    )
    scores: dict[Answer, float] | None = Field(None, description="Score of each code or label.")
    missing_items: Literal["drop", "prorate", "zero"] = "drop"
    min_answered: float = Field(0.75, gt=0, le=1, description="Share of items that prorate needs.")

    @field_validator("instrument", mode="before")
    @classmethod
    def _by_name(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if instrument_key(value) not in INSTRUMENTS:
            raise ValueError(f"No instrument is named {value!r}. {suggest(value, INSTRUMENTS)}")
        return INSTRUMENTS[instrument_key(value)]

    @model_validator(mode="after")
    def _one_definition(self) -> Self:
        if (self.column is None) == (self.instrument is None):
            raise ValueError("Give either `column`, or `instrument` with its `items`.")
        if self.instrument is None:
            if (self.positive is None) == (self.cutoff is None):
                raise ValueError("A column needs either `positive` or `cutoff`. Give one.")
            if self.scores or self.reverse:
                raise ValueError("`scores` and `reverse` need an instrument. Use columns.recode.")
        elif not self.items:
            raise ValueError("An instrument needs `items`. List its columns in order.")
        elif self.positive is not None or self.threshold is None:
            raise ValueError("An instrument needs a `cutoff`, and takes no `positive`.")
        return self

    @property
    def threshold(self) -> float | None:
        """The cutoff in force."""
        return self.instrument.cutoff if self.cutoff is None and self.instrument else self.cutoff
