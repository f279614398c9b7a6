"""The answers in the two layouts that the kernels read. Every resample shares them."""

from typing import NamedTuple

import numpy as np

from prescreen_bayesnet.engine.jit import Array

MOST_ANSWERS = 256


class Packed(NamedTuple):
    codes: Array
    """One line per node: each row's answer, numbered from the rarest to the commonest."""
    sizes: Array
    """How many answers each node has."""
    bits: Array
    """One line per row, an even number of words long, with a bit (a lane) for every answer."""
    lanes: Array
    """Where each node's lanes start, and where the last one's end."""
    rows_with: Array
    """How many rows give each lane's answer."""


def pack(answers: Array) -> Packed:
    """Pack a matrix of rows by nodes. A node may have MOST_ANSWERS different values."""
    columns = np.array([_by_frequency(column) for column in answers.T])
    counts = [np.bincount(column) for column in columns]
    sizes = np.array([len(count) for count in counts])
    lanes = np.concatenate([[0], np.cumsum(sizes)])
    bits = np.zeros((len(answers), -(-lanes[-1] // 128) * 2), np.uint64)
    rows = np.arange(len(answers))
    for column, first in zip(columns, lanes, strict=False):
        word, bit = np.divmod(column + first, 64)
        bits[rows, word] |= np.uint64(1) << bit.astype(np.uint64)
    return Packed(columns, sizes, bits, lanes, np.concatenate(counts))


def _by_frequency(column: Array) -> Array:
    _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(counts) > MOST_ANSWERS:
        raise ValueError(f"A node can have {MOST_ANSWERS} answers, not {len(counts)}.")
    return counts.argsort(kind="stable").argsort().astype(np.uint8)[places]
