"""Parquet and Feather files."""

import pandas as pd
import pyarrow as pa
from pyarrow import compute, feather, parquet

from prescreen import Data, Entry, limits
from prescreen_table.files import File, damaged
from prescreen_table.layout import named
from prescreen_table.options import AS_WRITTEN, TableOptions


def _parquet(source: pa.BufferReader) -> pa.Table:
    """Its footer tells its size. Texts are read as dictionaries, so a repeat takes no room yet."""
    footer = parquet.read_metadata(source)
    groups = [footer.row_group(n) for n in range(footer.num_row_groups)]
    limits.check_table(sum(group.num_rows for group in groups), footer.num_columns)
    chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
    size = sum(max(chunk.total_uncompressed_size, chunk.num_values) for chunk in chunks)
    limits.check_unpacked(size, source.size())
    texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
    # Asking for a dictionary would lose a factor's order.
    texts -= {f.name for f in footer.schema.to_arrow_schema() if pa.types.is_dictionary(f.type)}
    return parquet.ParquetFile(source, metadata=footer, read_dictionary=list(texts)).read()


FORMATS = {"Parquet": _parquet, "Feather": feather.read_table}


def read(file: File, options: TableOptions) -> Data:
    try:
        table = FORMATS[file.format](pa.BufferReader(file.content))
    except (pa.ArrowException, OSError) as error:
        raise damaged(file.format, error) from None
    limits.check_table(table.num_rows, table.num_columns)
    limits.check_unpacked(sum(map(_spelled_out_bytes, table.columns)), len(file.content))
    pairs = list(zip(table.column_names, table.columns, strict=True))
    unusable = [name for name, column in pairs if _holds_no_answers(column.type)]
    # pandas stores an unnamed index under this prefix.
    kept = [p for p in pairs if p[0] not in unusable and not p[0].startswith("__index_level_")]
    columns = named(kept, options)
    return Data(
        pd.DataFrame({name: _plain(column, options.time_zone) for name, column in columns.items()}),
        codebook={name: entry for name, column in columns.items() if (entry := _entry(column))},
        notes=[f"Column {name!r} holds lists or bytes, and was left out." for name in unusable],
    )


def _spelled_out_bytes(column: pa.ChunkedArray) -> int:
    """The size of a dictionary's texts, once each row has its own copy."""
    if not (pa.types.is_dictionary(column.type) and "string" in str(column.type.value_type)):
        return 0
    lengths = (compute.binary_length(part.dictionary).take(part.indices) for part in column.chunks)
    return sum(compute.sum(part).as_py() or 0 for part in lengths)


def _holds_no_answers(kind: pa.DataType) -> bool:
    return bool(pa.types.is_nested(kind) or "binary" in str(kind))


def _plain(column: pa.ChunkedArray, zone: str) -> pd.Series:
    """Numbers, dates without a zone, or text."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if pa.types.is_timestamp(kind) and kind.tz:
        zoned = pa.timestamp("us", kind.tz if zone == AS_WRITTEN else zone)
        return column.cast(zoned, safe=False).to_pandas().dt.tz_localize(None)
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
