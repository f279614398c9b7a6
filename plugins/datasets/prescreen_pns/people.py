"""Chooses the rows: adults, and for a study those with a complete PHQ-9."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen import DataError, Request
from prescreen_pns.codebook import numbers
from prescreen_pns.roles import AGE, IGNORED, INTERVIEW, ITEMS

DECIDING = (INTERVIEW, AGE, *ITEMS)


def choose(
    table: pd.DataFrame, request: Request, place: Path
) -> tuple[NDArray[np.intp], dict[str, int]]:
    """The places of the rows to keep, and the others counted by reason. Names are IBGE's."""
    if request.purpose == "study" and (absent := [n for n in (AGE, *ITEMS) if n not in table]):
        remedy = "Point `path` at the file of people, or read this one with `use: table`."
        raise DataError(f"This is not the PNS: it has no {absent[0]}.", remedy, place=place)
    known = table.reindex(columns=DECIDING)
    age, items = numbers(known[AGE]), known[ITEMS]
    reasons = {"Household not interviewed": numbers(known[INTERVIEW]) > 1, "Under 18": age < 18}
    if request.purpose == "study":
        unanswered = items.isna() | (items.apply(numbers) == IGNORED)
        reasons |= {"Age not known": age.isna(), "PHQ-9 not complete": unanswered.any(axis=1)}
    kept, dropped = np.ones(len(table), bool), {}
    for reason, rows in reasons.items():
        dropped[reason] = int(rows[kept].sum())
        kept &= ~rows.to_numpy()
    if not kept.any():
        counts = ", ".join(f"{reason}: {count:,}" for reason, count in dropped.items() if count)
        raise DataError(f"Nobody is left ({counts}).", "Check the file and layout.", place=place)
    return np.flatnonzero(kept), {reason: count for reason, count in dropped.items() if count}
