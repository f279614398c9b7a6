"""What a saved model keeps of its training answers: their shares, and never a row."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from prescreen.pipeline.fitted import Fitted
from prescreen.pipeline.rows import Rows
from prescreen.questions import Question

PROBES = 24
_FEW_VALUES = 12

Profile = dict[str, Any]


def profile_of(fitted: Fitted, rows: Rows) -> Profile:
    """Each question's answers in groups, and made-up rows with their risks."""
    codes = rows.codes_of(fitted.names)
    questions = {q.name: _grouped(q, codes[:, n]) for n, q in enumerate(fitted.questions)}
    probes = made_up(questions, PROBES, np.random.default_rng(0))
    return {
        "questions": questions,
        "probes": [_with_nulls(row) for row in probes],
        "risks": fitted.risk(probes).tolist(),
    }


def _with_nulls(values: NDArray[np.float64]) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]


def _grouped(question: Question, values: NDArray[np.float64]) -> dict[str, Any]:
    known = np.sort(values[np.isfinite(values)])
    tops = np.unique(known)
    if question.is_number and len(tops) > _FEW_VALUES:
        tops = np.unique(np.quantile(known, [0.25, 0.5, 0.75, 1], method="lower"))
    groups = groups_of(values, tops[:-1])
    typical = [np.quantile(values[groups == n], 0.5, method="lower") for n in range(len(tops))]
    return {
        "edges": tops[:-1].tolist(),
        "values": [*map(float, typical or [0.0]), None],
        "shares": shares_of(values, tops[:-1]).tolist(),
        "whole_range": known[[0, -1]].tolist() if len(known) and not (known % 1).any() else None,
    }


def groups_of(values: NDArray[np.float64], edges: Any) -> NDArray[np.intp]:
    """Each value's group, with no answer last."""
    return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))


def shares_of(values: NDArray[np.float64], edges: Any) -> NDArray[np.float64]:
    return np.bincount(groups_of(values, edges), minlength=len(edges) + 2) / len(values)


def made_up(questions: Profile, count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Rows whose answers are drawn one by one, so that they are nobody's."""
    drawn = [
        rng.choice(np.array(question["values"], dtype=float), count, p=question["shares"])
        for question in questions.values()
    ]
    return np.array(drawn).reshape(len(questions), count).T
