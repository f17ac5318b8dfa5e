"""What every format is turned into: sheets of rows, which can also be had as blocks of columns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from beltwise.readers.cells import Cell, column_letters, text_of

Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Coded:
    """A column that repeats a few cells, as a label or the side of a matrix does."""

    cells: Sequence[Cell]
    codes: Integers


Cells: TypeAlias = Sequence[Cell] | Coded | pa.Array
"""A column. Large ones are Arrow arrays, which are converted without a loop over rows."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: Sequence[Cell]
    fault: str | None = None
    """Why the row could not be split into cells."""
    extra_lines: int = 0

    def at(self, index: int) -> Cell:
        return self.cells[index] if index < len(self.cells) else ""

    def pick(self, indices: Sequence[int]) -> list[Cell]:
        cells, size = self.cells, len(self.cells)
        return [cells[index] if index < size else "" for index in indices]

    @property
    def last_line(self) -> int:
        return self.line + self.extra_lines

    def texts(self) -> list[str]:
        return [text_of(cell) for cell in self.cells]


@dataclass(frozen=True)
class Block:
    """A run of rows, held by column."""

    lines: Integers
    columns: Sequence[Cells]
    irregular: Mapping[int, Row] = field(default_factory=dict)
    """By line, the rows that were broken or had another number of cells, as they were."""

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Block:
        return cls(
            np.array([row.line for row in rows], dtype=np.int64),
            list(zip_longest(*(row.cells for row in rows), fillvalue="")),
            {row.line: row for row in rows if row.fault},
        )

    def column(self, index: int) -> Cells:
        return self.columns[index] if index < len(self.columns) else [""] * len(self.lines)

    def take(self, indices: Integers) -> Block:
        return Block(self.lines[indices], [take(c, indices) for c in self.columns], self.irregular)

    def rows(self) -> list[Row]:
        across = zip(*map(as_list, self.columns), strict=True)
        return [
            self.irregular.get(line) or Row(line, cells)
            for line, cells in zip(self.lines.tolist(), across, strict=False)
        ]


def take(cells: Cells, indices: Integers) -> Cells:
    if isinstance(cells, pa.Array):
        return cells.take(indices)
    if isinstance(cells, Coded):
        return Coded(cells.cells, cells.codes[indices])
    return [cells[index] for index in indices.tolist()]


def as_list(cells: Cells) -> Sequence[Cell]:
    if isinstance(cells, pa.Array):
        return ["" if cell is None else cell for cell in cells.to_pylist()]
    if isinstance(cells, Coded):
        return [cells.cells[code] for code in cells.codes.tolist()]
    return cells


def is_arrow_text(cells: Cells) -> bool:
    return isinstance(cells, pa.Array) and bool(cells.type == pa.string())


class Sheet(ABC):
    name: str | None = None
    """None for a format without sheets."""
    hidden = False
    comma_separated = False
    counts_days_from_1904 = False
    stray_lines: Sequence[int] = ()
    """Rows of one cell, far below all else, which `rows` leaves out."""

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """The rows that are not empty, from the top."""

    def blocks(self, after_line: int, width: int) -> Iterator[Block]:
        """The rows below a header of `width` cells."""
        yield Block.of([row for row in self.rows() if row.line > after_line])

    def letters(self, index: int) -> str:
        return column_letters(index)

    def locate(self, line: int | None = None, index: int | None = None) -> str:
        """Where something is, in the words of a person who has the file open."""
        if self.name is None:
            return "" if line is None else f"line {line}"
        if line is None:
            return f"sheet '{self.name}'"
        where = f"row {line}" if index is None else f"cell {self.letters(index)}{line}"
        return f"sheet '{self.name}', {where}"
