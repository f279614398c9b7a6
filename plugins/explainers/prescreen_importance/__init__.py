"""Explainers that need no library of their own."""

from __future__ import annotations

from collections.abc import Sequence

from pydantic import Field

import prescreen


class Permutation(prescreen.Explainer):
    """How much risks, and the AUC, change when one question's answers are shuffled."""

    name = "permutation"
    repeats: int = Field(3, ge=1, description="Shuffles of each question.")
    rows: int = Field(1000, ge=2, description="The most held-out rows to explain in each fold.")

    def explain(
        self, model: prescreen.Fitted, rows: prescreen.Rows, context: prescreen.Context
    ) -> prescreen.Attributions:
        from prescreen_importance.permutation import permute

        return permute(model, rows, context, self.repeats, self.rows)

    def exhibits(self, results: prescreen.Results) -> Sequence[prescreen.Exhibit]:
        from prescreen_importance.permutation import permutation_exhibits

        return permutation_exhibits(results)


@prescreen.hookimpl
def prescreen_explainers() -> list[type[prescreen.Explainer]]:
    return [Permutation]
