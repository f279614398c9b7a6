"""The search for a subset of a blanket that makes two nodes independent."""

import numpy as np

from prescreen_bayesnet.engine.independence import FIRST, Sample, g_test
from prescreen_bayesnet.engine.jit import kernel


@kernel
def weakest_dependence(table: Sample, partner: int, always: int, alpha: float) -> float:
    """The greatest p-value of the table's first node with `partner`, or the first over alpha.

    Each test is given the `always` nodes after the first, and a subset of the others.
    """
    nodes = len(table.sizes)
    given, greatest = np.empty(nodes, np.int64), 0.0
    for subset in range(1 << (nodes - always - 2)):
        used, bits = 0, (subset + 1 << always) - 1
        for node in range(1, nodes):
            if node != partner:
                given[used] = node
                used += bits & 1
                bits >>= 1
        greatest = max(greatest, g_test(table, FIRST, partner, given[:used])[2])
        if greatest > alpha:
            break
    return greatest
