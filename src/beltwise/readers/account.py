"""The account of one file: the rows kept, the rows rejected and why, and remarks."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa

from beltwise.readers.cells import Cell, text_of
from beltwise.readers.kinds import Kind
from beltwise.readers.limits import past_limit
from beltwise.readers.result import REJECTED_SCHEMA, FileReading, ReadingWarning, row_schema
from beltwise.readers.sheets import Sheet
from beltwise.readers.values.conventions import Poll
from beltwise.settings import Settings

_LONGEST_VALUE = 200


@dataclass(frozen=True)
class Rejection:
    sheet: Sheet
    reason: str
    line: int | None = None
    index: int | None = None
    column: str | None = None
    value: Cell | None = None

    def as_row(self) -> dict[str, object]:
        has_cell = self.sheet.name is not None and self.index is not None
        return {
            "source_sheet": self.sheet.name,
            "source_line": self.line,
            "source_cell": f"{self.sheet.letters(self.index or 0)}{self.line}"
            if has_cell
            else None,
            "column": self.column,
            "value": None if self.value is None else shortened(self.value),
            "reason": self.reason,
        }


def shortened(cell: Cell) -> str:
    text = text_of(cell)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


@dataclass
class Account:
    kind: Kind
    settings: Settings
    date_order: Poll
    decimal_mark: Poll
    tables: list[pa.Table] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    warnings: dict[tuple[str, str], ReadingWarning] = field(default_factory=dict)

    def reject(self, rejection: Rejection) -> None:
        self.rejections.append(rejection)
        if self.is_overrun:
            first = self.rejections[0]
            where = first.sheet.locate(first.line, first.index)
            what = f"{where}: {first.reason}; too many rows are unreadable"
            raise past_limit(what, "max_rejected_rows", self.settings.reading.max_rejected_rows)

    @property
    def is_overrun(self) -> bool:
        return len(self.rejections) > self.settings.reading.max_rejected_rows

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def warn(self, kind: str, location: str, message: str, about: str = "") -> None:
        """Keep the first warning of a kind about one thing."""
        self.warnings.setdefault((kind, about), ReadingWarning(kind, location, message))

    def close(self) -> FileReading:
        schema = row_schema(self.kind)
        rejections = [rejection.as_row() for rejection in self.rejections]
        skipped = [f"Passed over: {what} ({n:,})." for what, n in self.skipped.items() if n]
        return FileReading(
            pa.concat_tables(self.tables) if self.tables else schema.empty_table(),
            pa.Table.from_pylist(rejections, REJECTED_SCHEMA) if rejections else _NONE_REJECTED,
            (*self.notes, *skipped),
            tuple(self.warnings.values()),
        )


_NONE_REJECTED = pa.Table.from_batches([], REJECTED_SCHEMA)
