"""The risk of someone who left a question blank, and how high an answer could take it.

Each blank moves the log-odds by itself, and the moves add up. That is exact for one blank, and
simple enough for a form to do too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from prescreen.pipeline.distribution import Distribution, kinds_of

Values = NDArray[np.float64]
Risk = Callable[[Values], Values]

EDGE = 1e-9
"""How far risks are kept from 0 and 1, so that they have log-odds."""

_CELLS_AT_ONCE = 4_000_000


def averaged(
    risk: Risk, codes: Values, filled: Values, distributions: Sequence[Distribution]
) -> Values:
    """Each row's risk, averaged over the answers that such people give where `codes` is blank.

    `filled` has a stand-in for each blank that the model learned nothing from.
    """
    own, moves = risk(filled), np.zeros(len(codes))
    for place, rows in _gaps(np.isnan(codes) & ~np.isnan(filled)):
        shares = distributions[place].answered[kinds_of(distributions, place, codes[rows])]
        risks = _with_each(risk, filled[rows], place, distributions[place].values)
        moves[rows] += _log_odds((shares * risks).sum(axis=1)) - _log_odds(own[rows])
    return np.where(moves == 0, own, expit(_log_odds(own) + moves))


def highest(
    risk: Risk, gaps: NDArray[np.bool_], filled: Values, distributions: Sequence[Distribution]
) -> tuple[Values, NDArray[np.intp]]:
    """Each row's risk with the worst answers in its `gaps`, and the gap that matters most."""
    own, moves = _log_odds(risk(filled)), np.zeros(len(filled))
    largest, which = np.full(len(filled), -np.inf), np.full(len(filled), -1)
    for place, rows in _gaps(gaps):
        possible = np.append(distributions[place].values, distributions[place].ends or ())
        move = _log_odds(_with_each(risk, filled[rows], place, possible).max(axis=1)) - own[rows]
        moves[rows] += np.maximum(move, 0)
        which[rows] = np.where(move > largest[rows], place, which[rows])
        largest[rows] = np.maximum(largest[rows], move)
    return np.asarray(expit(own + moves)), which


def _gaps(blank: NDArray[np.bool_]) -> Iterator[tuple[int, NDArray[np.intp]]]:
    for place in np.flatnonzero(blank.any(axis=0)).tolist():
        yield place, np.flatnonzero(blank[:, place])


def _with_each(risk: Risk, codes: Values, place: int, answers: Values) -> Values:
    """Each row's risk (row) with each answer (column) to one question."""
    step, found = max(1, _CELLS_AT_ONCE // (codes.shape[1] * len(answers))), []
    for start in range(0, len(codes), step):
        changed = np.repeat(codes[start : start + step], len(answers), axis=0)
        changed[:, place] = np.tile(answers, len(changed) // len(answers))
        found.append(risk(changed).reshape(-1, len(answers)))
    return np.vstack(found)


def _log_odds(risks: Values) -> Values:
    return np.asarray(logit(np.clip(risks, EDGE, 1 - EDGE)))
