"""The list column of a batch that is one Parquet file, read as a stream."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from beltwise.readers.signals.channels import BadRecording

_VALUES_AT_ONCE = 1 << 21
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


def samples_column(batch: pq.ParquetFile) -> str:
    for field in batch.schema_arrow:
        if field.name.strip().lower() == "samples" and isinstance(field.type, _LISTS):
            values = field.type.value_type
            if pa.types.is_floating(values) or pa.types.is_integer(values):
                return str(field.name)
    raise BadRecording("has no column `samples` holding lists of numbers")


def row_group_starts(path: Path) -> NDArray[np.int64]:
    """The first row of each row group, then the number of rows."""
    metadata = pq.read_metadata(path)
    sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
    return np.cumsum([0, *sizes])


def stream_samples(path: Path, rows: NDArray[np.int64]) -> Iterator[pa.Array]:
    """The lists at `rows`, which ascend, a few megabytes at a time however large a row group."""
    starts = row_group_starts(path)
    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as batch:
        column = samples_column(batch)
        for group in np.unique(np.searchsorted(starts, rows, side="right") - 1).tolist():
            position, size = starts[group], _rows_at_once(batch.metadata.row_group(group))
            for piece in batch.iter_batches(size, [group], [column], use_threads=False):
                first, last = np.searchsorted(rows, [position, position + len(piece)])
                if last - first == len(piece):
                    yield piece[0]
                elif last > first:
                    yield piece[0].take(rows[first:last] - position)
                position += len(piece)
                if last == len(rows):
                    return


def lengths_of(lists: pa.Array) -> list[int]:
    return list(pc.fill_null(pc.list_value_length(lists), 0).to_pylist())


def as_matrix(lists: pa.Array, rows: list[int]) -> NDArray[Any]:
    """Rows of equal length as a matrix, in which a null is NaN."""
    chosen = lists if len(rows) == len(lists) else lists.take(rows)
    values = chosen.flatten().to_numpy(zero_copy_only=False)
    return np.reshape(values, (len(rows), len(values) // len(rows)))


def _rows_at_once(group: pq.RowGroupMetaData) -> int:
    n_values = max(group.column(column).num_values for column in range(group.num_columns))
    return int(max(_VALUES_AT_ONCE * group.num_rows // n_values, 1))
