"""IAMB proper: grow each node's Markov blanket by the strongest association, then shrink it."""

import numpy as np

from prescreen_bayesnet.engine.chi_square import p_value
from prescreen_bayesnet.engine.counting import Ledger, reset
from prescreen_bayesnet.engine.independence import FIRST, Sample, condense, df_per_answer, g_test
from prescreen_bayesnet.engine.jit import Array, kernel
from prescreen_bayesnet.engine.packed import MOST_ANSWERS, Packed
from prescreen_bayesnet.engine.scan import error_bound, scan
from prescreen_bayesnet.engine.strata import Strata, divide

# Two copies of a question must tie, whatever the order in which their cells were summed.
_CLEARLY_LESS = 1 - 1e-7


@kernel
def grow(
    packed: Packed,
    sample: Sample,
    rows: Strata,
    ledger: Ledger,
    order: Array,
    target: int,
    alpha: float,
) -> Array:
    """The target, then the nodes that joined its blanket. `order` settles equal p-values."""
    nodes, found, node, strata = np.empty(len(order), np.int64), 0, target, rows
    error = error_bound(len(sample.n_log_n))
    reset(ledger)
    while node >= 0:
        nodes[found] = node
        found += 1
        strata = divide(strata, packed, node, found == 1)
        statistics = scan(packed, strata, ledger)
        for member in nodes[:found]:
            statistics[member] = -np.inf
        df = df_per_answer(sample.sizes, target, nodes[1:found])
        rivals, sure = _rivals(statistics, error, df, sample.sizes, order, alpha)
        node = rivals[0] if sure else _strongest(sample, nodes[:found], rivals, alpha)
    return nodes[:found]


@kernel
def _rivals(
    statistics: Array, error: float, df: float, sizes: Array, order: Array, alpha: float
) -> tuple[Array, bool]:
    """The nodes that may have the least p-value, and whether just one does, surely under alpha."""
    to_beat = _least_p_value(statistics, error, df, sizes)
    rivals, found = np.empty(len(order), np.int64), 0
    beaten = np.full(MOST_ANSWERS + 1, -np.inf)
    for node in order:
        size, most = sizes[node], statistics[node] + error
        if size < 2 or most <= beaten[size]:
            continue
        if p_value(most, df * (size - 1)) > min(to_beat, alpha):
            beaten[size] = most
            continue
        rivals[found] = node
        found += 1
        if p_value(statistics[node] - error, df * (size - 1)) == 0:
            break
    return rivals[:found], found == 1 and to_beat <= alpha


@kernel
def _least_p_value(statistics: Array, error: float, df: float, sizes: Array) -> float:
    """At worst. Of the nodes with as many answers, only the largest statistic can give it."""
    largest, least = np.zeros(MOST_ANSWERS + 1), 1.0
    for node in range(len(sizes)):
        largest[sizes[node]] = max(largest[sizes[node]], statistics[node])
    for size in range(2, len(largest)):
        least = min(least, p_value(largest[size] - error, df * (size - 1)))
    return least


@kernel
def _strongest(sample: Sample, nodes: Array, rivals: Array, alpha: float) -> int:
    """Settle by exact tests which rival joins: -1 if none."""
    best, least = -1, np.inf
    columns, given = np.empty(len(nodes) + 1, np.int64), np.arange(1, len(nodes))
    for place in range(len(nodes)):
        columns[place] = nodes[place]
    for rival in rivals:
        columns[-1] = rival
        p = g_test(condense(sample, columns), FIRST, len(nodes), given)[2]
        if p <= alpha and p < least * _CLEARLY_LESS:
            best, least = rival, p
    return best


@kernel
def shrink(sample: Sample, nodes: Array, alpha: float) -> Array:
    """Which of the grown nodes still matter to the target, the first of them, given the rest."""
    table, stays = condense(sample, nodes), np.arange(len(nodes)) > 0
    # The last to join has just passed this very test.
    for place in range(1, len(nodes) - 1):
        stays[place] = False
        stays[place] = g_test(table, FIRST, place, members(stays))[2] <= alpha
    return stays


@kernel
def members(mask: Array) -> Array:
    """`flatnonzero`, without its second of compilation."""
    places, found = np.empty(len(mask), np.int64), 0
    for place in range(len(mask)):
        places[found] = place
        found += mask[place]
    return places[:found]
