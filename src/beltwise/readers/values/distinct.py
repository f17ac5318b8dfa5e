"""Apply a parser of single values to a column, once for each distinct value."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from beltwise.readers.cells import Cell, Unreadable
from beltwise.readers.sheets import Cells, Coded, Integers, Mask, as_list, is_arrow_text
from beltwise.readers.values.conventions import Poll, Readings

T = TypeVar("T")
Faults = dict[int, str]
"""Why values could not be read, by their row in the column."""


@dataclass(frozen=True)
class Parsed(Generic[T]):
    values: list[T | None]
    """One for each distinct cell: None where it is blank or unreadable."""
    codes: Integers
    """For each row, its index in `values`."""
    reasons: dict[int, str]
    """By index in `values`."""

    def faults(self) -> Faults:
        if not self.reasons:
            return {}
        rows = np.flatnonzero(np.isin(self.codes, list(self.reasons)))
        return {row: self.reasons[self.codes[row]] for row in rows.tolist()}

    def spread(self, part: Callable[[T], Any], missing: Any, dtype: DTypeLike) -> NDArray[Any]:
        """One part of each row's value."""
        parts = [missing if value is None else part(value) for value in self.values]
        return np.array(parts, dtype=dtype)[self.codes]


def encode(cells: Cells) -> tuple[Sequence[Cell], Integers]:
    """The distinct cells, and each row's index among them."""
    if isinstance(cells, pa.Array):
        encoded = pc.dictionary_encode(cells, null_encoding="encode")
        return as_list(encoded.dictionary), encoded.indices.to_numpy().astype(np.int64)
    if isinstance(cells, Coded):
        # A cell that no row uses, such as the date of a survey to come, has no say.
        used = np.bincount(cells.codes, minlength=len(cells.cells)).tolist()
        return [c if uses else "" for c, uses in zip(cells.cells, used, strict=True)], cells.codes
    index = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
    return list(index), np.fromiter(map(index.__getitem__, cells), np.int64, len(cells))


def parse_column(
    cells: Cells, parse: Callable[[Cell], T | Readings[T] | None], poll: Poll | None = None
) -> Parsed[T]:
    return parse_encoded(*encode(cells), parse, poll)


def parse_encoded(
    distinct: Sequence[Cell],
    codes: Integers,
    parse: Callable[[Cell], T | Readings[T] | None],
    poll: Poll | None,
) -> Parsed[T]:
    values: list[T | None] = [None] * len(distinct)
    reasons: dict[int, str] = {}
    undecided: dict[int, Readings[T]] = {}
    for code, cell in enumerate(distinct):
        try:
            value = parse(cell)
        except Unreadable as error:
            reasons[code] = str(error)
            continue
        if isinstance(value, Readings):
            undecided[code] = value
        else:
            values[code] = value
    if undecided and poll:
        for readings in undecided.values():
            poll.vote(readings)
        ranking = poll.ranking()
        for code, readings in undecided.items():
            try:
                values[code] = poll.choose(readings, ranking)
            except Unreadable as error:
                reasons[code] = str(error)
    return Parsed(values, codes, reasons)


def matching(cells: Cells, pattern: str) -> Mask:
    """Which cells are text that matches. The pattern must suit both Python and Arrow's RE2."""
    if is_arrow_text(cells):
        found = pc.match_substring_regex(pc.fill_null(cells, ""), pattern)
        return np.asarray(found.to_numpy(zero_copy_only=False))
    if isinstance(cells, pa.Array):
        return np.zeros(len(cells), dtype=bool)
    search = re.compile(pattern).search
    return np.array(
        [isinstance(c, str) and search(c) is not None for c in as_list(cells)], dtype=bool
    )


def text_bytes(texts: pa.Array) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """A copy of the bytes of Arrow's strings, and where each starts and the last ends."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]].copy(), bounds - bounds[0]


def texts_from(data: NDArray[np.uint8], bounds: NDArray[np.int32]) -> pa.Array:
    return pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(data))
