"""Numbers and lists as the report writes them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

from prescreen.evaluation.estimates import Estimate, Interval
from prescreen.spec.metrics import LABELS


def number(value: float, digits: int = 3) -> str:
    if math.isnan(value):
        return "–"
    return f"{round(value, digits) + 0.0:,.{digits}f}".replace("-", "−")


def with_interval(interval: Interval, digits: int = 2) -> str:
    value, low, high = (number(part, digits) for part in interval)
    return f"{value} (95% interval {low} to {high})"


def percent(share: float) -> str:
    return f"{number(100 * share, 0)}%"


def joined(items: Iterable[str], most: int = 100) -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def interval_cells(label: str, interval: Interval) -> dict[str, float]:
    """Three columns, which the page shows as one."""
    return dict(zip((label, f"{label} low", f"{label} high"), interval, strict=True))


def metric_cells(found: Mapping[str, Estimate], *names: str) -> dict[str, float]:
    cells: dict[str, float] = {}
    for name in names:
        cells |= interval_cells(LABELS[name], found[name].interval)
    return cells


def miscalibration(found: Mapping[str, Estimate]) -> str:
    """What is wrong with a model's risks, if it is both large and beyond chance."""
    slope, intercept = (found[f"calibration_{name}"].interval for name in ("slope", "intercept"))
    if (slope.value < 0.8 and slope.high < 1) or (slope.value > 1.25 and slope.low > 1):
        return f"slope {number(slope.value, 2)}"
    if abs(intercept.value) > 0.3 and intercept.low * intercept.high > 0:
        return f"intercept {number(intercept.value, 2)}"
    return ""
