"""The innermost loop, in LLVM's portable vectors: numba cannot turn bits into lanes itself.

With AVX-512 one masked addition counts 64 answers of a row. Other processors take a few more.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WEIGHT_BITS = 8
"""An entry is 32 bits: a row's number above its weight."""
MOST_WEIGHT = 2**WEIGHT_BITS - 1
MOST_ROWS = 2 ** (32 - WEIGHT_BITS)

_BYTE, _WORD = ir.IntType(8), ir.IntType(64)
_MASK, _BYTES, _COUNTS = (ir.VectorType(ir.IntType(width), 64) for width in (1, 8, 32))


def _add_words(
    typing: Any, counts: Any, bits: Any, entries: Any, span: Any, first: Any, n: Any
) -> Any:
    """Add the rows in `entries[slice(*span)]` to the counts of `n` words of lanes from `first`.

    They are summed in bytes, in registers, so their weights may total MOST_WEIGHT at most.
    """
    return types.void(counts, bits, entries, span, types.int64, n), _emit


def _emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
    counts, bits, entries = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args[:3], args, strict=False)
    )
    start, stop = cgutils.unpack_tuple(builder, args[3])
    words = [builder.add(args[4], _WORD(k)) for k in range(signature.args[5].literal_value)]
    sums = [cgutils.alloca_once_value(builder, _BYTES(None)) for _ in words]
    with cgutils.for_range(builder, stop, start=start) as loop:
        entry = builder.zext(builder.load(builder.gep(entries.data, [loop.index])), _WORD)
        _add_row(builder, bits, entry, words, sums)
    lines = builder.bitcast(counts.data, _COUNTS.as_pointer())
    for word, total in zip(words, sums, strict=True):
        line = builder.gep(lines, [word])
        wide = builder.zext(builder.load(total), _COUNTS)
        builder.store(builder.add(builder.load(line, align=4), wide), line, align=4)


def _add_row(builder: Any, bits: Any, entry: Any, words: list[Any], sums: list[Any]) -> None:
    row = builder.lshr(entry, _WORD(WEIGHT_BITS))
    line = builder.gep(bits.data, [builder.mul(row, builder.extract_value(bits.shape, 1))])
    weight = builder.insert_element(_BYTES(None), builder.trunc(entry, _BYTE), _WORD(0))
    weights = builder.shuffle_vector(weight, weight, _COUNTS(None))
    for word, total in zip(words, sums, strict=True):
        mask = builder.bitcast(builder.load(builder.gep(line, [word])), _MASK)
        before = builder.load(total)
        builder.store(builder.select(mask, builder.add(before, weights), before), total)


add_words = intrinsic(prefer_literal=True)(_add_words)
