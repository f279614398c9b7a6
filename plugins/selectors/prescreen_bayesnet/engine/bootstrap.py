"""Many networks, each from a resample of the people."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from prescreen_bayesnet.engine.iamb import iamb
from prescreen_bayesnet.engine.jit import Array
from prescreen_bayesnet.engine.packed import Packed


def resample(people: Array, nodes: int, seed: int, replicate: int) -> tuple[Array, Array]:
    """Row weights that keep each person whole, and an order of the nodes.

    p-values that underflow to 0 tie, so a fixed order would favour the first columns.
    """
    rng, count = np.random.default_rng([seed, replicate]), people.max() + 1
    draws = np.bincount(rng.integers(count, size=count), minlength=count)
    return draws[people], rng.permutation(nodes)


def networks(
    packed: Packed, people: Array, alpha: float, replicates: int, seed: int, threads: int
) -> Iterator[list[tuple[int, int]]]:
    """Each replicate's arcs, the same whatever the number of threads."""
    people = np.unique(people, return_inverse=True)[1]

    def learn(replicate: int) -> list[tuple[int, int]]:
        return iamb(packed, *resample(people, len(packed.sizes), seed, replicate), alpha)

    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(learn, range(replicates))
    finally:
        pool.shutdown(cancel_futures=True)
