"""Reads a survey's weights, strata, clusters and replicate weights."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from prescreen.cohort.cohort import Design
from prescreen.cohort.sheet import Sheet
from prescreen.errors import DataError


def read_design(sheet: Sheet, rows: NDArray[np.intp]) -> Design | None:
    replicates = sheet.lists["replicate_weights"]
    if "weight" not in sheet.roles:
        if replicates or {"stratum", "cluster"} & set(sheet.roles):
            raise DataError(
                "A survey design needs its weight.",
                "Add columns.weight. To keep groups of rows whole, name them in columns.id.",
                key=("columns",),
            )
        return None
    weights = _weights(sheet, sheet.roles["weight"], rows)
    stratum = _groups(sheet, "stratum", np.zeros(len(sheet)), rows)
    cluster = _groups(sheet, "cluster", sheet.people.astype(float), rows)
    # Clusters come from the whole file: one that the study filtered empty still adds variance.
    sampled = (
        np.isfinite(stratum) & np.isfinite(cluster) & (sheet[sheet.roles["weight"]].numbers() > 0)
    )
    sampled[rows] = True
    pairs, numbers = np.unique(
        np.column_stack([stratum, cluster])[sampled], axis=0, return_inverse=True
    )
    clusters = numbers[np.cumsum(sampled)[rows] - 1]
    strata = np.unique(pairs[:, 0], return_inverse=True)[1]
    if not replicates:
        return Design(weights, clusters, strata)
    table = np.column_stack([_weights(sheet, name, rows) for name in replicates])
    return Design(weights, clusters, strata, table, sheet.replicate_scale or _scale(weights, table))


def _scale(weights: NDArray[np.float64], replicates: NDArray[np.float64]) -> float:
    """Jackknife, BRR, Fay and bootstrap weights all give one unit's total a variance of w²."""
    factors = replicates[weights > 0] / weights[weights > 0, None]
    spread = float(np.median(((factors - 1) ** 2).sum(axis=1)))
    if spread == 0:
        raise DataError("The replicate weights equal the main weight.", "Check their names.")
    return 1 / spread


def _weights(sheet: Sheet, name: str, rows: NDArray[np.intp]) -> NDArray[np.float64]:
    weights = sheet[name].numbers()[rows]
    wrong = ~(weights >= 0)
    if wrong.any() or not weights.any():
        raise DataError(
            f"The weight {name!r} is missing or negative here, or nought throughout.",
            f"Mend it, or leave such rows out with `where: {{{name}: {{min: 0}}}}`.",
            place=sheet.place(int(rows[wrong.argmax()])),
        )
    return weights


def _groups(
    sheet: Sheet, role: str, default: NDArray[np.float64], rows: NDArray[np.intp]
) -> NDArray[np.float64]:
    if role not in sheet.roles:
        return default
    values = sheet[sheet.roles[role]].values
    if (blank := np.isnan(values[rows])).any():
        raise DataError(
            f"The {role} {sheet.roles[role]!r} is missing.",
            f"Fill it in, or drop columns.{role}.",
            place=sheet.place(int(rows[blank.argmax()])),
        )
    return values
