"""Rows kept sorted by the blanket so far, so that each step reuses the last one's sorting."""

from typing import NamedTuple

import numpy as np

from prescreen_bayesnet.engine.jit import Array, kernel, loop
from prescreen_bayesnet.engine.packed import Packed
from prescreen_bayesnet.engine.simd import MOST_ROWS, MOST_WEIGHT, WEIGHT_BITS

START, STOP, STRATUM, SLOT = range(4)


class Strata(NamedTuple):
    """A stratum agrees on the blanket. A group, within it, agrees on the target too."""

    entries: Array
    """Each row's number above its weight, group by group."""
    groups: Array
    """Each one's START and STOP among the entries, its STRATUM, and its SLOT in a ledger or -1.

    A stratum's groups lie side by side. Until it is counted, a group has its parent's slot.
    """
    heirs: int
    """From this group on, each holds those of its parent's rows that gave the commonest answer."""


def one_group(weights: Array) -> Strata:
    """Every row that has a weight, undivided."""
    if weights.max() > MOST_WEIGHT or len(weights) > MOST_ROWS:
        raise ValueError(f"The search holds {MOST_ROWS:,} rows, of weight {MOST_WEIGHT} at most.")
    rows = np.flatnonzero(weights)
    entries = (rows << WEIGHT_BITS | weights[rows]).astype(np.uint32)
    return Strata(entries, np.array([[0, len(rows), 0, 0]]), 0)


@kernel
def divide(strata: Strata, packed: Packed, node: int, is_target: bool) -> Strata:
    """Divide every group by one more node."""
    parents, size = strata.groups, packed.sizes[node]
    entries, edges = _sort(strata, packed.codes[node], packed.rows_with[packed.lanes[node] :], size)
    groups = np.empty((min(len(parents) * size, len(entries)), 4), np.int64)
    used = heirs = 0
    for answer in range(size):
        heirs = used
        for parent in range(len(parents)):
            start, stop = edges[parent, answer], edges[parent + 1, answer]
            if start < stop:
                stratum = 0 if is_target else parents[parent, STRATUM] * size + answer
                groups[used, START], groups[used, STOP] = start, stop
                groups[used, STRATUM], groups[used, SLOT] = stratum, parents[parent, SLOT]
                used += 1
    _renumber(groups[:used])
    return Strata(entries, groups[:used], heirs)


@loop
def _renumber(groups: Array) -> None:
    number, label = -1, -1
    for group in range(len(groups)):
        number += groups[group, STRATUM] != label
        label, groups[group, STRATUM] = groups[group, STRATUM], number


@kernel
def _sort(strata: Strata, answers: Array, rows_with: Array, size: int) -> tuple[Array, Array]:
    """A stable counting sort, and where each answer's run stood before each group."""
    before, groups, after = strata.entries, strata.groups, np.empty(len(answers), np.uint32)
    edges, places = np.zeros((len(groups) + 1, size), np.int64), np.zeros(size, np.uint64)
    for answer in range(1, size):
        edges[0, answer] = places[answer] = edges[0, answer - 1] + rows_with[answer - 1]
    for group in range(len(groups)):
        start, stop = groups[group, START], groups[group, STOP]
        if size <= 4:
            _deal_few(before, start, stop, answers, places, after)
        else:
            _deal(before, start, stop, answers, places, after)
        for answer in range(size):
            edges[group + 1, answer] = places[answer]
    return after, edges


@loop
def _deal(
    entries: Array, start: int, stop: int, answers: Array, places: Array, after: Array
) -> None:
    for at in range(np.uint64(start), np.uint64(stop)):
        answer = answers[entries[at] >> np.uint32(WEIGHT_BITS)]
        place = places[answer]
        after[place], places[answer] = entries[at], place + np.uint64(1)


@loop
def _deal_few(
    entries: Array, start: int, stop: int, answers: Array, places: Array, after: Array
) -> None:
    """The same for up to four answers, counted in one register, so no row waits on memory."""
    for first in range(start, stop, 0xFFFF):
        dealt, run = np.uint64(0), entries[first : min(first + 0xFFFF, stop)]
        for at in range(len(run)):
            answer = answers[run[at] >> np.uint32(WEIGHT_BITS)]
            shift = answer << np.uint64(4)
            after[places[answer] + np.uint16(dealt >> shift)] = run[at]
            dealt += np.uint64(1) << shift
        for place in range(len(places)):
            places[place] += np.uint16(dealt >> np.uint64(16 * place))
