"""The built-in questionnaires, and how one is defined in a spec."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Self

from pydantic import Field, model_validator

from prescreen.components import Options


class Instrument(Options):
    """A questionnaire whose score is the sum of its items."""

    name: str = "the instrument"
    length: int | None = Field(None, ge=1, description="The number of items.")
    range: tuple[int, int] = Field(description="An item's lowest and highest score.")
    reverse: list[int] = Field([], description="Reversed items, counted from 1.")
    cutoff: float | None = Field(None, description="The usual cutoff.")
    wording: dict[str, int] = Field({}, description="How answers begin, and what each scores.")
    bands: dict[str, float] = Field({}, description="Each severity band's lowest score.")
    self_harm: int | None = Field(
        None, ge=1, description="The item on thoughts of self-harm, counted from 1."
    )
    self_harm_question: str = Field("", description="How a form asks that item.")
    answers: list[str] = Field([], description="How a form words each score, lowest first.")

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.range[0] >= self.range[1]:
            raise ValueError("The range must be [lowest, highest], such as [0, 3].")
        return self


_TWO_WEEKS = {
    "not at all": 0,
    "several days": 1,
    "more than half": 2,
    "over half": 2,
    "nearly every": 3,
}
_K6 = {"none": 0, "a little": 1, "little": 1, "some": 2, "most": 3, "all": 4}
_CESD = {"rarely": 0, "some": 1, "occasionally": 2, "most": 3}
_PHQ_BANDS = {"Minimal": 0, "Mild": 5, "Moderate": 10, "Moderately severe": 15, "Severe": 20}
_GAD_BANDS = {"Minimal": 0, "Mild": 5, "Moderate": 10, "Severe": 15}
_ITEM_9 = {
    "self_harm": 9,
    "self_harm_question": "Over the last two weeks, how often have you been bothered by thoughts "
    "that you would be better off dead, or of hurting yourself in some way?",
    "answers": ["Not at all", "Several days", "More than half the days", "Nearly every day"],
}


def _known(name: str, length: int, cutoff: int, wording: Mapping[str, int]) -> dict[str, object]:
    top = max(wording.values())
    return {"name": name, "length": length, "range": (0, top), "cutoff": cutoff, "wording": wording}


INSTRUMENTS: Mapping[str, Mapping[str, object]] = {
    "phq9": _known("PHQ-9", 9, 10, _TWO_WEEKS) | {"bands": _PHQ_BANDS, **_ITEM_9},
    "phq8": _known("PHQ-8", 8, 10, _TWO_WEEKS) | {"bands": _PHQ_BANDS},
    "phq4": _known("PHQ-4", 4, 6, _TWO_WEEKS),
    "phq2": _known("PHQ-2", 2, 3, _TWO_WEEKS),
    "gad7": _known("GAD-7", 7, 10, _TWO_WEEKS) | {"bands": _GAD_BANDS},
    "gad2": _known("GAD-2", 2, 3, _TWO_WEEKS),
    "k6": _known("K6", 6, 13, _K6),
    "cesd": _known("CES-D", 20, 16, _CESD) | {"reverse": [4, 8, 12, 16]},
}


def instrument_key(name: str) -> str:
    """`PHQ-9`, `phq_9` and `phq9` are one name."""
    return re.sub(r"[\W_]", "", name).lower()
