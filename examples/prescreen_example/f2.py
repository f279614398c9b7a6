"""A metric."""

from typing import Any

import prescreen


class F2(prescreen.Metric):
    """The F score in which sensitivity counts twice as much as PPV."""

    name = "f2"
    label = "F2"
    bounds = (0, 1)

    def value(self, truth: Any, risk: Any, flagged: Any, weights: Any) -> float:
        found = weights @ (truth & flagged)
        return float(5 * found / (4 * weights @ truth + weights @ flagged))
