"""One network from one sample: blankets, symmetry, neighbours, v-structures, orientation."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from prescreen_bayesnet.engine.blankets import grow, shrink
from prescreen_bayesnet.engine.counting import new_ledger
from prescreen_bayesnet.engine.independence import Sample, condense, weigh
from prescreen_bayesnet.engine.jit import Array
from prescreen_bayesnet.engine.orientation import Collider, Graph, orient
from prescreen_bayesnet.engine.packed import Packed
from prescreen_bayesnet.engine.separation import weakest_dependence
from prescreen_bayesnet.engine.strata import one_group


def iamb(packed: Packed, weights: Array, order: Array, alpha: float) -> list[tuple[int, int]]:
    """The arcs, with an undirected edge in both directions. `order` settles every tie."""
    sample = weigh(packed.codes, packed.sizes, weights)
    blankets = _symmetric(_blankets(packed, sample, order, alpha))
    neighbours = _symmetric({x: _neighbours(sample, blankets, x, alpha) for x in blankets})
    colliders = sorted(_colliders(sample, blankets, neighbours, alpha), key=lambda c: c.p_value)
    return orient(neighbours, colliders)


def _blankets(packed: Packed, sample: Sample, order: Array, alpha: float) -> Graph:
    rows, blankets = one_group(sample.weights), {}
    ledger = new_ledger(packed, rows)
    for target in order.tolist():
        nodes = grow(packed, sample, rows, ledger, order, target, alpha)
        blankets[target] = nodes[shrink(sample, nodes, alpha)].tolist()
    return blankets


def _symmetric(claims: Graph) -> Graph:
    """The pairs that both nodes claim, in the order of the nodes."""
    rank = {node: place for place, node in enumerate(claims)}
    return {
        x: sorted((y for y in claims[x] if x in claims[y]), key=rank.__getitem__) for x in claims
    }


def _neighbours(sample: Sample, blankets: Graph, x: int, alpha: float) -> list[int]:
    """Those in x's blanket that no subset of it separates from x. The smaller blanket decides."""
    blanket = blankets[x]
    tested = [y for y in blanket if len(blanket) <= len(blankets[y])]
    if not tested:
        return blanket
    table = condense(sample, np.array([x, *blanket]))
    apart = [y for y in tested if weakest_dependence(table, 1 + blanket.index(y), 0, alpha) > alpha]
    return [y for y in blanket if y not in apart]


def _colliders(
    sample: Sample, blankets: Graph, neighbours: Graph, alpha: float
) -> Iterator[Collider]:
    """Each y -> x <- z: y and z are not neighbours, yet stay dependent whenever x is given."""
    for x, around in neighbours.items():
        for y, z in combinations(around, 2):
            if z not in neighbours[y]:
                rests = ([n for n in blankets[end] if n not in (x, y, z)] for end in (z, y))
                table = condense(sample, np.array([y, x, z, *min(rests, key=len)]))
                if (p := weakest_dependence(table, 2, 1, alpha)) <= alpha:
                    yield Collider(y, x, z, p)
