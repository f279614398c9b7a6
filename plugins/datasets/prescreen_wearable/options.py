"""The dataset's options."""

import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

import prescreen

Summary = Literal["mean", "spread", "trend", "weekend", "days"]

_OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Names = Annotated[list[str], _OneOrMore]


class WearableOptions(prescreen.Options):
    path: Path = Field(description="The folder of tables, in any format that `table` reads.")
    daily: Names = Field([], description="Its daily tables, by name or glob; by default, all.")
    questionnaires: Names = Field([], description="Its dated questionnaires; found by default.")
    facts: Names | None = Field(None, description="Its tables of one row a person. []: none.")
    id: Names = Field([], description="The names that the person's column goes by.")
    date: Names = Field([], description="The names that the date's column goes by.")
    score: str | None = Field(None, description="The PHQ-9 total's column; found by default.")
    measures: Names = Field(["*"], description="The daily columns to summarise, by name or glob.")
    valid: dict[str, tuple[float | None, float | None]] = Field(
        {}, description="A measure's lowest and highest possible daily value."
    )
    window: Annotated[int, Field(ge=1, le=3660)] | Literal["month"] = Field(
        30, description="The days before the questionnaire, or those of its calendar month."
    )
    min_days: int = Field(7, ge=0, description="The days that a window needs in each daily table.")
    summaries: Annotated[list[Summary], _OneOrMore, Field(min_length=1)] = ["mean"]
    complete: bool = Field(False, description="Drop rows that lack a summary or a fact.")
    skip_adjacent: bool = Field(False, description="Keep no two rows of a person a month apart.")
    time_zone: str = Field(
        "as_written", description="The wearers' zone, such as Asia/Seoul, for times stored in UTC."
    )
    as_of: datetime.date | None = Field(
        None, description="For a prediction, the window's last day; by default, the data's."
    )
    read: dict[str, Any] = Field({}, description="Options of `table`, such as day_first.")

    @model_validator(mode="after")
    def _window_can_be_filled(self) -> Self:
        longest = 30 if self.window == "month" else self.window
        if self.min_days > longest:
            raise ValueError(
                f"A window of {longest} days cannot hold {self.min_days}. Lower `min_days`."
            )
        return self
