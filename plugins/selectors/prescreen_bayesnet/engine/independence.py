"""The exact G-squared test, on tables that hold each pattern of answers once."""

from typing import NamedTuple, cast

import numpy as np

from prescreen_bayesnet.engine.chi_square import p_value
from prescreen_bayesnet.engine.jit import Array, kernel

FIRST = cast(int, np.int64(0))
"""A table's first node. For a literal 0, numba would compile every callee a second time."""


class Sample(NamedTuple):
    codes: Array
    """One line per node: each row's answer, from 0."""
    sizes: Array
    weights: Array
    """How many times each row counts."""
    n_log_n: Array
    """That product for every count that can occur."""


def weigh(codes: Array, sizes: Array, weights: Array) -> Sample:
    counts = np.arange(weights.sum() + 1)
    return Sample(codes, sizes, weights.astype(np.int32), counts * np.log(np.maximum(counts, 1)))


@kernel
def condense(sample: Sample, nodes: Array) -> Sample:
    """These nodes alone, renumbered from 0, with like rows merged. Tests on it cost little."""
    cells, span = _cells(sample, nodes)
    totals, example = _totals(sample.weights, cells, span), np.empty(span, np.int32)
    for row in range(len(cells)):
        example[cells[row]] = row
    kept = 0
    for cell in range(span):
        totals[kept], example[kept] = totals[cell], example[cell]
        kept += totals[kept] > 0
    codes, sizes = np.empty((len(nodes), kept), np.uint8), np.empty(len(nodes), np.int64)
    for place in range(len(nodes)):
        sizes[place] = sample.sizes[nodes[place]]
        for cell in range(kept):
            codes[place, cell] = sample.codes[nodes[place], example[cell]]
    return Sample(codes, sizes, totals[:kept], sample.n_log_n)


@kernel
def g_test(sample: Sample, x: int, y: int, given: Array) -> tuple[float, float, float]:
    """The statistic, its degrees of freedom and its p-value. Empty cells count towards df."""
    z, z_span = _cells(sample, given)
    xz, xz_span = _split(sample, z, z_span, x)
    yz, yz_span = _split(sample, z, z_span, y)
    xyz, xyz_span = _split(sample, xz, xz_span, y)
    with_y = _log_likelihood(sample, xyz, xyz_span) - _log_likelihood(sample, yz, yz_span)
    without = _log_likelihood(sample, xz, xz_span) - _log_likelihood(sample, z, z_span)
    statistic = max(2 * (with_y - without), 0.0)
    df = df_per_answer(sample.sizes, x, given) * (sample.sizes[y] - 1)
    return statistic, df, p_value(statistic, df)


@kernel
def df_per_answer(sizes: Array, x: int, given: Array) -> float:
    """The degrees of freedom that each answer of the other node adds, after its first."""
    df = float(sizes[x] - 1)
    for node in given:
        df *= sizes[node]
    return df


@kernel
def _cells(sample: Sample, nodes: Array) -> tuple[Array, int]:
    """Each row's cell in the table of these nodes, and a bound on the cells' numbers."""
    cells, span = np.zeros(len(sample.weights), np.uint32), FIRST + 1
    for node in nodes:
        cells, span = _split(sample, cells, span, node)
    return cells, span


@kernel
def _split(sample: Sample, cells: Array, span: int, node: int) -> tuple[Array, int]:
    answers, size = sample.codes[node], np.uint32(sample.sizes[node])
    finer = np.empty(len(cells), np.uint32)
    for row in range(len(cells)):
        finer[row] = cells[row] * size + answers[row]
    span *= sample.sizes[node]
    return finer, _renumber(finer, span) if span > 4 * len(cells) else span


@kernel
def _renumber(cells: Array, span: int) -> int:
    """Number only the cells that occur, so that a table never far outgrows its rows."""
    numbers, used = np.zeros(span, np.uint32), 0
    for row in range(len(cells)):
        if numbers[cells[row]] == 0:
            used += 1
            numbers[cells[row]] = used
        cells[row] = numbers[cells[row]] - 1
    return used


@kernel
def _log_likelihood(sample: Sample, cells: Array, span: int) -> float:
    total = 0.0
    for count in _totals(sample.weights, cells, span):
        total += sample.n_log_n[count]
    return total


@kernel
def _totals(weights: Array, cells: Array, span: int) -> Array:
    # In a small table, rows take turns on four copies, or each would wait for the last one's sum.
    last = 3 if 16 * span < len(cells) else 0
    totals = np.zeros((last + 1, span), np.int32)
    for row in range(len(cells)):
        totals[np.uint64(row & last), cells[row]] += weights[row]
    for copy in range(last):
        for cell in range(span):
            totals[last, cell] += totals[copy, cell]
    return totals[last, :]
