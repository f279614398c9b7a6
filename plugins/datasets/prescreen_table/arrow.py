"""Parquet and Feather files."""

import pandas as pd
import pyarrow as pa
from pyarrow import feather, parquet

from prescreen import Data, Entry
from prescreen_table.dataset import Table
from prescreen_table.files import File, damaged
from prescreen_table.layout import named
from prescreen_table.numbers import read_numbers

FORMATS = {
    "Parquet": lambda source: parquet.ParquetFile(source).read(),
    "Feather": feather.read_table,
}


def read(file: File, options: Table) -> Data:
    try:
        table = FORMATS[file.format](pa.BufferReader(file.content))
    except (pa.ArrowException, OSError) as error:
        raise damaged(file.format, error) from None
    pairs = list(zip(table.column_names, table.columns, strict=True))
    unusable = [name for name, column in pairs if _holds_no_answers(column.type)]
    # pandas stores an unnamed index under this prefix.
    kept = [p for p in pairs if p[0] not in unusable and not p[0].startswith("__index_level_")]
    columns = named(kept, options)
    data = Data(
        pd.DataFrame({name: _plain(column) for name, column in columns.items()}),
        codebook={name: entry for name, column in columns.items() if (entry := _entry(column))},
        notes=[f"Column {name!r} holds lists or bytes, and was left out." for name in unusable],
    )
    return read_numbers(data, options.decimal)


def _holds_no_answers(kind: pa.DataType) -> bool:
    return bool(pa.types.is_nested(kind) or "binary" in str(kind))


def _plain(column: pa.ChunkedArray) -> pd.Series:
    """Numbers, dates without a zone, or text."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.cast(pa.timestamp("us"), safe=False).to_pandas()
    if pa.types.is_integer(kind):
        # Missing values would turn long ids into floats, which lose their last digits.
        return column.to_pandas(
            types_mapper={pa.int64(): pd.Int64Dtype()}.get if column.null_count else None
        )
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind) or pa.types.is_null(kind):
        return column.cast(pa.float64()).to_pandas()
    if pa.types.is_duration(kind):
        return column.to_pandas().dt.total_seconds()
    return column.to_pandas().astype("str").astype("category")


def _entry(column: pa.ChunkedArray) -> Entry | None:
    """A factor's levels, which keep the answers' order."""
    if not (pa.types.is_dictionary(column.type) and column.type.ordered):
        return None
    levels = column.to_pandas().cat.categories.tolist()
    return Entry(type="ordinal", answers={level: str(level) for level in levels})
