"""Numbers as people write them: either decimal mark, grouped thousands, units and bounds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from beltwise.readers.cells import Cell, Unreadable, check_not_error, holds_no_value, tidy
from beltwise.readers.kinds import Column
from beltwise.readers.sheets import Cells, Mask, is_arrow_text, take
from beltwise.readers.units import spelling_key
from beltwise.readers.values.conventions import Poll, Readings
from beltwise.readers.values.distinct import (
    Faults,
    parse_column,
    parse_encoded,
    text_bytes,
    texts_from,
)

Floats = NDArray[np.float64]
Quantity = TypeVar("Quantity", float, Floats)

_DECIMALS = 9
_WRITTEN = re.compile(
    r"(?:(?P<below><=?|≤|less than|under)|(?P<above>>=?|≥))? ?"
    r"(?P<digits>[+-]?[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?(?:e[+-]?[0-9]{1,3})?) ?"
    r"(?P<unit>(?:[a-z\"”′]|'')[^0-9]*)?",
    re.IGNORECASE,
)


def _grammar(mark: str, groupers: str) -> re.Pattern[str]:
    # Indian grouping, as in 12,34,567, puts two digits in all but the last group.
    grouped = rf"[1-9]\d{{0,2}}(?P<by>[{groupers}])(?:(?:\d{{3}}(?P=by))*|(?:\d\d(?P=by))+)\d{{3}}"
    return re.compile(rf"[+-]?(?:{grouped}|\d*)(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?")


_MARKS = {"point": ".", "comma": ","}
_GROUPERS = {"point": ",' ", "comma": ".' "}
_GRAMMARS = {name: _grammar(mark, _GROUPERS[name]) for name, mark in _MARKS.items()}
_TO_PLAIN = {name: str.maketrans(mark, ".", _GROUPERS[name]) for name, mark in _MARKS.items()}
_BARE = re.compile(r"-?[0-9](?:[0-9.,' ]{0,30}[0-9])?")


@dataclass(frozen=True)
class WrittenNumber:
    under: dict[str, float]
    """Its value under each decimal mark that it fits."""
    unit: str
    bound: int
    """-1 for `<3`, 1 for `>3`, else 0."""

    @property
    def depends_on_mark(self) -> bool:
        return len(self.under) == 1 or len(set(self.under.values())) > 1


@dataclass(frozen=True)
class Numbers:
    values: Floats
    """NaN where blank or unreadable."""
    bounds: NDArray[np.int8]
    faults: Faults


def scaled(value: Quantity, factor: float | Floats) -> Quantity:
    """Change the unit, leaving no residue: 0.4 m must be 400 mm, where the edge rule begins."""
    if isinstance(factor, int | float) and factor == 1:
        return value
    with np.errstate(over="ignore"):
        return cast(Quantity, np.round(np.multiply(value, factor), _DECIMALS))


@lru_cache(maxsize=1 << 14)
def split_number(text: str) -> WrittenNumber | None:
    """Take tidy text apart, or give None if it is no number."""
    parts = _WRITTEN.fullmatch(text)
    if parts is None:
        return None
    under = {
        name: float(parts["digits"].translate(_TO_PLAIN[name]))
        for name, grammar in _GRAMMARS.items()
        if grammar.fullmatch(parts["digits"])
    }
    bound = -1 if parts["below"] else 1 if parts["above"] else 0
    return WrittenNumber(under, parts["unit"] or "", bound) if under else None


@dataclass(frozen=True)
class NumberParser:
    column: Column
    factor: float
    """From the unit of a number that names none to the column's."""
    poll: Poll
    comma_separated: bool

    def convert(self, cells: Cells) -> Numbers:
        if is_arrow_text(cells):
            return self._convert_text(pc.utf8_trim_whitespace(pc.fill_null(cells, "")))
        if isinstance(cells, pa.Array):
            if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
                return self._scaled(cells.to_numpy(zero_copy_only=False).astype(np.float64))
        elif isinstance(cells, Sequence):
            typed = [cell if type(cell) in (float, int) else np.nan for cell in cells]
            numbers = self._scaled(np.array(typed, dtype=np.float64))
            return self._completed(numbers, cells, np.isnan(numbers.values))
        return self._convert_singly(cells)

    def _completed(self, numbers: Numbers, cells: Cells, left: Mask) -> Numbers:
        """Fill in the rows that were left to be taken singly."""
        if left.any():
            rows = np.flatnonzero(left)
            rest = self._convert_singly(take(cells, rows))
            numbers.values[rows], numbers.bounds[rows] = rest.values, rest.bounds
            numbers.faults.update({int(rows[row]): why for row, why in rest.faults.items()})
        return numbers

    def _scaled(self, values: Floats) -> Numbers:
        return Numbers(scaled(values, self.factor), np.zeros(len(values), np.int8), {})

    def _convert_singly(self, cells: Cells) -> Numbers:
        parsed = parse_column(cells, self._parse, self.poll)
        return Numbers(
            parsed.spread(lambda number: number[0], np.nan, np.float64),
            parsed.spread(lambda number: number[1], 0, np.int8),
            parsed.faults(),
        )

    def _parse(self, cell: Cell) -> tuple[float, int] | Readings[tuple[float, int]] | None:
        if isinstance(cell, int | float):
            return scaled(cell, self.factor), 0
        if not isinstance(cell, str):
            raise Unreadable("is a date or time, not a number; check the cell's format")
        if holds_no_value(cell):
            return None
        text = tidy(cell)
        check_not_error(text)
        rated = self.column.designation and re.fullmatch(self.column.designation, text.upper())
        number = split_number(rated[1] if rated else text)
        if number is None:
            raise Unreadable("is not a number")
        factor = self.column.units.get(spelling_key(number.unit)) if number.unit else self.factor
        if factor is None:
            raise Unreadable(f"has '{number.unit}', which is not a unit of {self.column.name}")
        under = {
            name: (scaled(value, factor), number.bound) for name, value in number.under.items()
        }
        if not number.depends_on_mark:
            return under["point"]
        (low, high), presumed = self.column.believable, self._presumed(text)
        believable = {
            name: read for name, read in under.items() if low <= read[0] <= high or name == presumed
        }
        return Readings(text, believable or under, presumed)

    def _presumed(self, text: str) -> str | None:
        return "point" if self.comma_separated and "." in text else None

    def _convert_text(self, texts: pa.Array) -> Numbers:
        """Judge one value of each shape, such as 11,111.1, and have Arrow convert its like."""
        shapes = pc.dictionary_encode(_shapes(texts))
        codes = shapes.indices.to_numpy().astype(np.int64)
        first_rows = pc.index_in(shapes.dictionary, shapes.dictionary.take(codes))
        marks = parse_encoded(texts.take(first_rows).to_pylist(), codes, self._mark, self.poll)
        numbers = self._scaled(np.full(len(texts), np.nan))
        left: Mask = np.ones(len(texts), dtype=bool)
        for mark in filter(marks.values.__contains__, _MARKS):
            rows = marks.spread(mark.__eq__, False, bool)
            numbers.values[rows] = scaled(_cast(texts.filter(rows), mark), self.factor)
            left &= ~rows
        return self._completed(numbers, texts, left)

    def _mark(self, cell: Cell) -> str | Readings[str] | None:
        """The decimal mark of all values shaped like this one, or None to take them singly."""
        text = str(cell)
        number = split_number(text) if _BARE.fullmatch(text) else None
        if number is None:
            return None
        if not number.depends_on_mark:
            return "point"
        if len(number.under) > 1 and np.isfinite(self.column.believable).any():
            return None
        return Readings(text, {name: name for name in number.under}, self._presumed(text))


def _shapes(texts: pa.Array) -> pa.Array:
    """Each text with its digits as 1, but for leading zeros, which rule out thousands."""
    data, bounds = text_bytes(texts)
    starts = bounds[:-1][np.diff(bounds) > 1]
    leading = starts + (data[starts] == ord("-"))
    zeros = leading[data[leading] == ord("0")]
    data[(data >= ord("0")) & (data <= ord("9"))] = ord("1")
    data[zeros] = ord("0")
    return texts_from(data, bounds)


def _cast(texts: pa.Array, mark: str) -> Floats:
    present, _ = text_bytes(texts)
    for old, new in [*((grouper, "") for grouper in _GROUPERS[mark]), (",", ".")]:
        if (present == ord(old)).any():
            texts = pc.replace_substring(texts, old, new)
    return np.asarray(pc.cast(texts, pa.float64()).to_numpy())
