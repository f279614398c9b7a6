"""Minimum redundancy, maximum relevance (Peng, Long and Ding, 2005)."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

import prescreen


class MRMR(prescreen.Selector):
    """Adds questions that share much information with the outcome and little with each other."""

    name = "mrmr"

    k: int = Field(10, ge=1)
    combine: Literal["difference", "quotient"] = Field(
        "difference", description="How relevance is set against mean redundancy."
    )
    bins: int = Field(5, ge=2, description="Numbers are cut at this many quantiles.")

    def select(self, rows: prescreen.Rows, context: prescreen.Context) -> prescreen.Selection:
        from prescreen_mrmr.information import shared_information
        from prescreen_mrmr.order import greedy_order

        shared = context.cached(("mrmr", self.bins), lambda: shared_information(rows, self.bins))
        order = greedy_order(shared[-1, :-1], shared[:-1, :-1], self.k, self.combine)
        return prescreen.Selection([rows.names[place] for place in order])

    def describe(self, results: prescreen.Results) -> str:
        count = f"{self.k} predictors" if self.k > 1 else "one predictor"
        return f"{count} by minimum redundancy and maximum relevance (mRMR)"


@prescreen.hookimpl
def prescreen_selectors() -> list[type[prescreen.Selector]]:
    return [MRMR]
