"""How often each answer is given in a group, reusing the counts of the group that it came from."""

from typing import NamedTuple

import numpy as np

from prescreen_bayesnet.engine.jit import Array, kernel, loop
from prescreen_bayesnet.engine.packed import Packed
from prescreen_bayesnet.engine.simd import MOST_WEIGHT, add_words
from prescreen_bayesnet.engine.strata import SLOT, START, STOP, Strata

_WORTH_KEEPING = 32
_SLOTS = 1024


class Ledger(NamedTuple):
    """The counts of the larger groups. When one is divided, each part is taken from its counts,
    and the last part, mostly the largest, inherits what is left without reading its rows."""

    totals: Array
    """The counts of all rows."""
    slots: Array
    used: Array
    """How many slots are taken."""


def new_ledger(packed: Packed, rows: Strata) -> Ledger:
    lanes = packed.bits.shape[1] * 64
    totals = np.zeros(lanes, np.int32)
    add_rows(totals, packed.bits, rows.entries, 0, len(rows.entries))
    return Ledger(totals, aligned(_SLOTS * lanes).reshape(_SLOTS, lanes), np.zeros(1, np.int64))


@kernel
def aligned(length: int) -> Array:
    """Unfilled counts that start on a cache line: wide stores across two lines are slow."""
    spare = np.empty(length + 16, np.int32)
    skip = -np.int64(spare.ctypes.data) % 64 // 4
    return spare[skip : skip + length]


@loop
def reset(ledger: Ledger) -> None:
    """Keep the undivided rows alone, in the first slot."""
    ledger.used[0] = 1
    _copy(ledger.slots[0], ledger.totals)


@loop
def count(counts: Array, bits: Array, strata: Strata, group: int, ledger: Ledger) -> None:
    """Set a group's counts, which must be zero. Groups must be counted in order."""
    start, stop, slot = (
        strata.groups[group, START],
        strata.groups[group, STOP],
        strata.groups[group, SLOT],
    )
    if slot >= 0 and group >= strata.heirs:
        _copy(counts, ledger.slots[slot])
        return
    add_rows(counts, bits, strata.entries, start, stop)
    if slot >= 0:
        _subtract(ledger.slots[slot], counts)
    strata.groups[group, SLOT] = -1
    if stop - start >= _WORTH_KEEPING and ledger.used[0] < _SLOTS:
        strata.groups[group, SLOT] = ledger.used[0]
        _copy(ledger.slots[ledger.used[0]], counts)
        ledger.used[0] += 1


@loop
def _copy(counts: Array, others: Array) -> None:
    for lane in range(len(counts)):
        counts[lane] = others[lane]


@loop
def _subtract(counts: Array, others: Array) -> None:
    for lane in range(len(counts)):
        counts[lane] -= others[lane]


@loop
def add_rows(counts: Array, bits: Array, entries: Array, start: int, stop: int) -> None:
    """Add these rows to the counts, in runs that a byte can hold."""
    words = bits.shape[1]
    while start < stop:
        end, room = start, MOST_WEIGHT
        while end < stop and entries[np.uint64(end)] & MOST_WEIGHT <= room:
            room -= entries[np.uint64(end)] & MOST_WEIGHT
            end += 1
        # Four words of byte counters fit the registers of AVX2 and NEON too.
        for word in range(0, words - 2, 4):
            add_words(counts, bits, entries, (start, end), word, 4)
        if words % 4:
            add_words(counts, bits, entries, (start, end), words - 2, 2)
        start = end
