"""Parquet: one table, whose rows are numbered from 1."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from beltwise.readers.limits import MEGABYTE, past_limit
from beltwise.readers.sheets import Block, Row, Sheet
from beltwise.settings.reading import ReadingSettings

_BLOCK_ROWS = 200_000
# Repeated values pack to almost nothing, but each takes at least this much once read.
_BYTES_PER_VALUE = 8


class ParquetTable(Sheet):
    def __init__(self, data: bytes, limits: ReadingSettings) -> None:
        self._file = pq.ParquetFile(pa.BufferReader(data))
        self._names = [f.name for f in self._file.schema_arrow if _is_readable(f.type)]
        size_mb = self._file.metadata.num_rows * len(self._names) * _BYTES_PER_VALUE / MEGABYTE
        if size_mb > limits.max_file_mb:
            raise past_limit(f"it unpacks to {size_mb:,.0f} MB", "max_file_mb", limits.max_file_mb)

    def rows(self) -> Iterator[Row]:
        yield Row(0, self._names)
        for block in self.blocks(0, len(self._names), rows=100):
            yield from block.rows()

    def blocks(self, after_line: int, width: int, rows: int = _BLOCK_ROWS) -> Iterator[Block]:
        first = 1
        for batch in self._file.iter_batches(rows, columns=self._names, use_threads=False):
            lines = np.arange(first, first + batch.num_rows)
            block = Block(lines, [_plain(column) for column in batch.columns])
            yield block if first > after_line else block.take(np.flatnonzero(lines > after_line))
            first += batch.num_rows

    def locate(self, line: int | None = None, index: int | None = None) -> str:
        return f"row {line}" if line else "the column names"


def _is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def _is_readable(kind: pa.DataType) -> bool:
    """A list of ids is a route. A list of fractions is a signal, and not ours to read."""
    if _is_list(kind):
        return not (pa.types.is_floating(kind.value_type) or pa.types.is_nested(kind.value_type))
    return not pa.types.is_nested(kind)


def _plain(column: pa.Array) -> pa.Array:
    """The column as text, doubles, integers, dates or microseconds."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return _plain(column.dictionary_decode())
    if _is_list(kind):
        return pc.binary_join(column.cast(pa.list_(pa.string())), ",")
    if types.is_timestamp(kind):
        return column.cast(pa.timestamp("us", kind.tz), safe=False)
    if types.is_float64(kind) or types.is_integer(kind) or types.is_date(kind):
        return column
    # By way of text, so that a single-precision 18.1 does not become 18.100000381.
    if types.is_floating(kind) or types.is_decimal(kind):
        return column.cast(pa.string()).cast(pa.float64())
    if types.is_binary(kind) or isinstance(kind, pa.BaseExtensionType | pa.FixedSizeBinaryType):
        return pa.array(map(_text, column.to_pylist()), pa.string())
    return column.cast(pa.string())


def _text(value: object) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if value is None else str(value)
