"""An imputer with several completions."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

import prescreen


class Quantiles(prescreen.Imputer):
    """Fills a blank with each of several quantiles of the training rows, the median first."""

    name = "quantiles"
    pairs: int = Field(2, ge=0, description="Pairs of quantiles around the median.")

    def learn(self, table: Any, truth: Any, seed: int) -> Mapping[str, Any]:
        import numpy as np

        count = 2 * self.pairs + 1
        shares = np.roll((np.arange(count) + 0.5) / count, -self.pairs)
        return {"fills": np.nanquantile(table, shares, axis=0)}

    def complete(self, learned: Mapping[str, Any], table: Any) -> list[Any]:
        import numpy as np

        return [np.where(np.isnan(table), fills, table) for fills in learned["fills"]]
