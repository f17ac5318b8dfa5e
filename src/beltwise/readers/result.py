"""What reading a file gives."""

from dataclasses import dataclass
from functools import cache

import pyarrow as pa

from beltwise.readers.kinds import THICKNESS, Column, Kind

_SOURCE = [("source_sheet", pa.string()), ("source_line", pa.int64()), ("source_cell", pa.string())]
_TYPES = {"number": pa.float64(), "date": pa.date32(), "time": pa.timestamp("us")}

REJECTED_SCHEMA = pa.schema(
    [*_SOURCE, ("column", pa.string()), ("value", pa.string()), ("reason", pa.string())]
)


@dataclass(frozen=True)
class ReadingWarning:
    """Something that was read by a rule, or left unread, and that a person should look at."""

    kind: str
    location: str
    message: str


@dataclass(frozen=True)
class FileReading:
    rows: pa.Table
    """Has `row_schema(kind)`. Times are UTC."""
    rejected: pa.Table
    """Has `REJECTED_SCHEMA`: one row for each row, or matrix cell, that could not be read."""
    notes: tuple[str, ...] = ()
    """How the file was read."""
    warnings: tuple[ReadingWarning, ...] = ()

    @property
    def rows_read(self) -> int:
        return int(self.rows.num_rows + self.rejected.num_rows)


def arrow_type(column: Column) -> pa.DataType:
    return _TYPES.get(column.type, pa.string())


@cache
def row_schema(kind: Kind) -> pa.Schema:
    fields = [(column.name, arrow_type(column)) for column in kind.columns]
    if kind is THICKNESS:
        fields += [("is_bound", pa.bool_()), ("measure", pa.string())]
    return pa.schema([*fields, *_SOURCE])
