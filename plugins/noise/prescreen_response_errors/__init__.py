"""Ways in which people misreport."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

import prescreen

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd


class ResponseError(prescreen.Noise):
    """Each answer is replaced, at the given rate, by one that somebody in training gave."""

    name = "response_error"
    columns: list[str] = Field(["*"], description="The questions that are misreported.")
    to: Literal["different", "any"] = Field(
        "different", description="A different answer, or any answer at random, the true one too."
    )

    def check(self, rows: prescreen.Rows) -> None:
        rows.match(self.columns)

    def apply(self, rows: prescreen.Rows, rate: float, rng: np.random.Generator) -> pd.DataFrame:
        import numpy as np

        answers, given = rows.answers, rows.training.answers
        for name in rows.match(self.columns):
            possible = given[name].dropna().drop_duplicates().sort_values()
            wrong = np.flatnonzero((rng.random(len(rows)) < rate) & answers[name].notna())
            if len(possible) < 2:
                continue
            own = possible.set_axis(possible.to_numpy()).index.get_indexer(
                answers[name].iloc[wrong]
            )
            skips = (own >= 0) & (self.to == "different")
            picks = rng.integers(0, len(possible) - skips)
            answers.loc[wrong, name] = possible.to_numpy()[picks + (skips & (picks >= own))]
        return answers


@prescreen.hookimpl
def prescreen_noise() -> list[type[prescreen.Noise]]:
    return [ResponseError]
