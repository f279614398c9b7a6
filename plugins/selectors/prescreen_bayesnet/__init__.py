"""Question selection by a bootstrapped Bayesian network."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

import prescreen


class BayesNet(prescreen.Selector):
    """The questions near the outcome in a Bayesian network, learned by IAMB with a bootstrap."""

    name = "bayesnet"
    all_cores = True

    keep: Literal["blanket", "connected"] = Field(
        "blanket", description="The outcome's Markov blanket, or every question with a path to it."
    )
    replicates: int = Field(1000, ge=1, description="Bootstrap resamples.")
    alpha: float = Field(0.05, gt=0, lt=1, description="The level of IAMB's independence tests.")
    strength: float = Field(
        0.5, gt=0, le=1, description="Keep edges found in at least this share of the resamples."
    )
    prune: float = Field(
        0.05, gt=0, le=1, description="Then drop edges whose test has a p-value of this or more."
    )
    max_missing: float = Field(
        0.2, ge=0, le=1, description="Leave out questions, then rows, with a larger missing share."
    )
    max_values: int = Field(
        30, ge=4, le=255, description="Cut numbers with more values than this into quartiles."
    )

    def select(self, rows: prescreen.Rows, context: prescreen.Context) -> prescreen.Selection:
        from prescreen_bayesnet.method import learn

        details = context.cached(
            ("network", self.model_dump(exclude={"keep"})), lambda: learn(self, rows, context)
        )
        return prescreen.Selection(details[self.keep], details)

    def exhibits(self, results: prescreen.Results) -> Sequence[prescreen.Exhibit]:
        from prescreen_bayesnet.exhibits import exhibits

        return exhibits(self, results) if results.final else []


@prescreen.hookimpl
def prescreen_selectors() -> list[type[prescreen.Selector]]:
    return [BayesNet]
