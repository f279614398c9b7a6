"""Keeps the questions that rank highest."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

import prescreen


class TopK(prescreen.Selector):
    """The k questions that share the most information with the outcome."""

    name = "top_k"
    k: int = Field(10, ge=1)
    by: Literal["mutual_information"] = "mutual_information"

    def select(self, rows: prescreen.Rows, context: prescreen.Context) -> prescreen.Selection:
        from prescreen_top_k.information import information

        scores = context.cached(("top_k", self.by), lambda: information(rows))
        kept = sorted(scores, key=lambda name: -scores[name])[: self.k]
        return prescreen.Selection(kept, {"scores": {name: scores[name] for name in kept}})


@prescreen.hookimpl
def prescreen_selectors() -> list[type[prescreen.Selector]]:
    return [TopK]
