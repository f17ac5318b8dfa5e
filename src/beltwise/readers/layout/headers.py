"""Header rows: alone, under a row of group names, or over a row of units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from beltwise.readers.cells import Cell, text_of
from beltwise.readers.sheets import Row
from beltwise.readers.units import spelling_key
from beltwise.readers.vocabulary import Meaning, Vocabulary

_VALUE = re.compile(r"[-+<]?[0-9]+(?![0-9]* ?/ ?min)")
_FORMAT_HINT = re.compile(r"utc|local|[dmy]{1,4}\W[dmy]{1,3}\W[dmy]{1,4}.*", re.IGNORECASE)
# How far below a row that could be a header a better one is looked for.
_LOOK_AHEAD_ROWS = 15
_CONVINCING_COLUMNS = 3


@dataclass(frozen=True)
class Field:
    index: int
    text: str
    meaning: Meaning


@dataclass(frozen=True)
class Header:
    rows: tuple[Row, ...]
    texts: tuple[str, ...]
    vocabulary: Vocabulary

    @cached_property
    def candidates(self) -> list[Field]:
        """Every cell that names a column, the best first."""
        meanings = map(self.vocabulary.meaning, self.texts)
        found = [Field(i, self.texts[i], meaning) for i, meaning in enumerate(meanings) if meaning]
        return sorted(found, key=lambda field: field.meaning.rank)

    @cached_property
    def fields(self) -> dict[str, Field]:
        return {field.meaning.column.name: field for field in reversed(self.candidates)}

    @cached_property
    def required_fields(self) -> list[Field]:
        return [field for field in self.fields.values() if field.meaning.column.required]

    @property
    def missing(self) -> list[str]:
        return [c.name for c in self.vocabulary.kind.required if c.name not in self.fields]

    @property
    def is_complete(self) -> bool:
        return set(self.missing) <= set(self.vocabulary.kind.labelled)

    @property
    def unused(self) -> list[str]:
        fields = self.fields.values()
        used = {field.index for field in (*fields, *map(self.day_field, fields)) if field}
        return [text for index, text in enumerate(self.texts) if text and index not in used]

    def twins(self, field: Field) -> list[Field]:
        """Other columns with as good a claim as `field`."""
        return [f for f in self.candidates if f.meaning == field.meaning and f is not field]

    def day_field(self, field: Field) -> Field | None:
        """The `Start date` that goes with a `Start time`."""
        column = field.meaning.column
        others = (f for f in self.candidates if f.meaning.column is column and f is not field)
        return next((f for f in others if column.type == "time" and "date" in f.text.lower()), None)

    def index_of(self, keys: frozenset[str]) -> int | None:
        """A column that is not Beltwise's but qualifies one that is."""
        return next((i for i, text in enumerate(self.texts) if spelling_key(text) in keys), None)


def header_of(row: Row, vocabulary: Vocabulary) -> Header:
    return Header((row,), tuple(row.texts()), vocabulary)


def header_at(rows: Sequence[Row], start: int, vocabulary: Vocabulary) -> Header | None:
    """The complete header that begins at a row, unless a better one follows closely."""
    header = _best_reading(rows, start, vocabulary)
    if header is None or len(header.fields) >= _CONVINCING_COLUMNS:
        return header
    # A detail such as `Date: | 2024-01-15` can pass for the header of a table with few columns.
    for later in range(start + 1, min(start + _LOOK_AHEAD_ROWS, len(rows))):
        rival = _best_reading(rows, later, vocabulary)
        if rival and _merit(rival) > _merit(header):
            return None
    return header


def _merit(header: Header) -> tuple[int, bool]:
    return len(header.fields), not any(map(is_value, header.rows[0].cells))


def is_value(cell: Cell) -> bool:
    """Whether a cell is a number or a date, as opposed to words or nothing."""
    return not isinstance(cell, str) or _VALUE.match(cell.lstrip()) is not None


def _best_reading(rows: Sequence[Row], start: int, vocabulary: Vocabulary) -> Header | None:
    words = sum(isinstance(cell, str) and cell != "" for cell in rows[start].cells)
    kind = vocabulary.kind
    if words < sum(column.name not in kind.labelled for column in kind.required):
        return None
    header = header_of(rows[start], vocabulary)
    below = rows[start + 1 : start + 3]
    if below and not any(map(is_value, below[0].cells)):
        stacked = _stacked(header, below[0])
        alone = max(len(header.fields), len(header_of(below[0], vocabulary).fields))
        if len(stacked.fields) > alone:
            header, below = stacked, below[1:]
    if not header.is_complete:
        return None
    return _with_units(header, below[0]) if below else header


def _stacked(upper: Header, row: Row) -> Header:
    """Join two rows, where a name in the upper may span the empty cells to its right."""
    texts, group = [], ""
    for index in range(max(len(upper.texts), len(row.cells))):
        above, below = text_of(upper.rows[0].at(index)), text_of(row.at(index))
        group = above or group
        options = [f"{group} {below}" if below else above, below, above]
        texts.append(next(filter(upper.vocabulary.meaning, options), f"{above} {below}".strip()))
    return Header((*upper.rows, row), tuple(texts), upper.vocabulary)


def _with_units(header: Header, row: Row) -> Header:
    if any(map(is_value, row.cells)):
        return header
    texts, recognised = list(header.texts), False
    for field in header.candidates:
        unit, column = text_of(row.at(field.index)).strip("()[]- "), field.meaning.column
        if unit and column.type in ("number", "date", "time"):
            texts[field.index] = f"{field.text} ({unit})"
            recognised |= spelling_key(unit) in column.units or bool(_FORMAT_HINT.fullmatch(unit))
    return replace(header, rows=(*header.rows, row), texts=tuple(texts)) if recognised else header
