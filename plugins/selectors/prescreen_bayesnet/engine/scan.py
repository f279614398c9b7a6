"""G-squared of the target with every node at once, to a known error, in one pass over the rows."""

import math
from typing import Any, NamedTuple

import numpy as np

from prescreen_bayesnet.engine.counting import Ledger, aligned, count
from prescreen_bayesnet.engine.jit import Array, kernel, loop, rough_loop
from prescreen_bayesnet.engine.packed import Packed
from prescreen_bayesnet.engine.strata import SLOT, START, STOP, STRATUM, Strata

# Chebyshev's fit to log(1.5 + x) for x within 0.5 of zero.
_C0, _C1, _C2, _C3, _C4, _C5 = np.array(
    [0.40545697, 0.66667134, -0.22163916, 0.0984307, -0.05543528, 0.02980877], np.float32
)
_LOG_2 = np.float32(math.log(2))
_LOG_ERROR = 1.2e-5
_SUMS_IN_SINGLE = 16


class _Sums(NamedTuple):
    group: Array
    stratum: Array
    recent: Array
    """The last few terms, in single precision."""
    by_lane: Array


@kernel
def error_bound(people: int) -> float:
    """How far a scanned statistic can be from the exact one: the logarithm's error and rounding."""
    rounding = (_SUMS_IN_SINGLE + 4) * 2.0**-24 * math.log(people)
    return 4 * people * (_LOG_ERROR + rounding)


@kernel
def scan(packed: Packed, strata: Strata, ledger: Ledger) -> Array:
    """Each node's statistic, given the nodes that made the strata. Call it once per division."""
    lanes = len(ledger.totals)
    scratch, by_lane = aligned(3 * lanes), np.zeros(lanes)
    _clear(scratch)
    sums = _Sums(
        scratch[:lanes], scratch[lanes : 2 * lanes], scratch[2 * lanes :].view(np.float32), by_lane
    )
    without = _log_likelihoods(sums, packed, strata, ledger)
    statistics = np.empty(len(packed.sizes))
    for node in range(len(statistics)):
        total = 0.0
        for lane in range(packed.lanes[node], packed.lanes[node + 1]):
            total += by_lane[lane]
        statistics[node] = 2 * (total - without)
    return statistics


@loop
def _log_likelihoods(sums: _Sums, packed: Packed, strata: Strata, ledger: Ledger) -> float:
    """The target's log likelihood given the strata: into `sums` with each lane, and without any."""
    groups, last = strata.groups, len(strata.groups) - 1
    without, people, terms = 0.0, 0, 0
    for group in range(len(groups)):
        ends = group == last or groups[group + 1, STRATUM] != groups[group, STRATUM]
        # Where the target no longer varies, a stratum adds nothing to either likelihood.
        is_pure = ends and people == 0
        if not is_pure or groups[group, SLOT] >= 0:
            count(sums.group, packed.bits, strata, group, ledger)
            size = _people(sums.group, packed.sizes[0])
            if is_pure:
                _clear(sums.group)
            elif groups[group, STOP] - groups[group, START] == 1:
                # A lone row's own term is the same in both.
                _merge(sums.stratum, sums.group)
                people += size
            else:
                _close_group(sums.recent, sums.group, sums.stratum)
                without, people, terms = without + size * math.log(size), people + size, terms + 1
        if ends and not is_pure:
            _close_stratum(sums.recent, sums.stratum)
            without, people, terms = without - people * math.log(people), 0, terms + 1
        if terms + 2 > _SUMS_IN_SINGLE or group == last:
            _carry(sums.recent, sums.by_lane)
            terms = 0
    return without


@loop
def _people(counts: Array, answers: int) -> int:
    """Everyone gives one answer to the first node."""
    people = 0
    for lane in range(answers):
        people += counts[lane]
    return people


@loop
def _clear(counts: Array) -> None:
    for lane in range(len(counts)):
        counts[lane] = 0


@loop
def _merge(in_stratum: Array, in_group: Array) -> None:
    for lane in range(len(in_group)):
        in_stratum[lane] += in_group[lane]
        in_group[lane] = 0


@rough_loop
def _close_group(recent: Array, in_group: Array, in_stratum: Array) -> None:
    for lane in range(len(recent)):
        count = in_group[lane]
        recent[lane] += _n_log_n(count)
        in_stratum[lane] += count
        in_group[lane] = 0


@rough_loop
def _close_stratum(recent: Array, in_stratum: Array) -> None:
    for lane in range(len(recent)):
        recent[lane] -= _n_log_n(in_stratum[lane])
        in_stratum[lane] = 0


@loop
def _carry(recent: Array, by_lane: Array) -> None:
    for lane in range(len(recent)):
        by_lane[lane] += recent[lane]
        recent[lane] = 0


@rough_loop
def _n_log_n(count: int) -> Any:
    """From the float's exponent and mantissa: unlike a table or libm, this vectorises."""
    n = np.float32(count)
    raw = np.float32(n).view(np.int32)
    exponent = np.float32(np.int32((raw >> 23) - 127))
    x = np.int32(raw & 0x7FFFFF | 0x3F800000).view(np.float32) - np.float32(1.5)
    return n * (exponent * _LOG_2 + (_C0 + x * (_C1 + x * (_C2 + x * (_C3 + x * (_C4 + x * _C5))))))
