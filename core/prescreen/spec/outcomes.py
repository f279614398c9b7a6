"""The spec's `outcomes`."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from prescreen.components import Options
from prescreen.errors import suggest
from prescreen.spec.fields import Answer, Answers, Names, OneOrMore
from prescreen.spec.instruments import INSTRUMENTS, Instrument, instrument_key

RIVAL = "last score alone"
"""Its name in the results of an outcome that lies ahead."""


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
    ahead: int = Field(0, ge=0, description="With 1, the outcome is that of the next visit.")
    bands: Annotated[dict[str, float], Field(min_length=2)] | None = Field(
        None, description="Each severity band's lowest score, or an instrument's name."
    )

    @field_validator("bands", mode="before")
    @classmethod
    def _bands_by_name(cls, value: Any) -> Any:
        if isinstance(value, str) and not _bands_of(value):
            remedy = suggest(value, [name for name in INSTRUMENTS if _bands_of(name)])
            raise ValueError(f"No bands are known for {value!r}. {remedy}")
        return _bands_of(value) if isinstance(value, str) else value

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

    @property
    def scale(self) -> Instrument | None:
        """The instrument of its items: the one given, or the one that its column is named like."""
        key = re.sub("total|score|sum", "", instrument_key(self.column or ""))
        known = INSTRUMENTS.get(key)
        return self.instrument or (Instrument.model_validate(known) if known else None)

    @property
    def severity(self) -> dict[str, float]:
        """The bands in force, lowest first. A column named like an instrument has its bands."""
        usual = self.instrument.bands if self.instrument else _bands_of(self.column or "")
        bands = sorted((self.bands or usual).items(), key=lambda band: band[1])
        return dict(bands) if len(bands) > 1 else {}


def _bands_of(instrument: str) -> dict[str, float]:
    known = INSTRUMENTS.get(instrument_key(instrument))
    return Instrument.model_validate(known).bands if known else {}
