"""A survey matrix: positions against dates, either way round."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beltwise.errors import RefusedFile
from beltwise.readers.account import Account
from beltwise.readers.axes import (
    DATE,
    POSITION,
    Head,
    is_annotation,
    is_on_axis,
    position_label,
    position_of,
)
from beltwise.readers.cells import Cell, holds_no_value, is_error, text_of
from beltwise.readers.conversion import convert
from beltwise.readers.headers import is_value
from beltwise.readers.kinds import THICKNESS
from beltwise.readers.labels import Surroundings
from beltwise.readers.records import Records, Source
from beltwise.readers.sheets import Row, Sheet
from beltwise.readers.units import MILLIMETRES, spelling_key
from beltwise.readers.vocabulary import Meaning, Vocabulary

_READING = "thickness_mm"
_KEYS = ("conveyor_id", "install_date", "section")
_DERIVED = re.compile(
    r"\b(?:wear|worn|loss|rates?|changes?|differences?|delta|deviation|percent|life|hardness)\b|%"
)
_POSITION_UNIT = re.compile(r"(?:pos|dist|edge|across|offset)[^(\[/\\]*[(\[]([^)\]]+)", re.I)


@dataclass(frozen=True)
class Matrix:
    sheet: Sheet
    head: Head
    body: Sequence[Row]
    around: Surroundings
    vocabulary: Vocabulary
    title: str
    """The text nearest above it."""

    def read(self, account: Account) -> None:
        head, records = self.head, self.records
        self._check_not_numbered()
        shape = "dates across" if head.across == DATE else "dates down"
        labels = "".join(
            f", {name} {text_of(label.value)}" for name, label in self.around.labels.items()
        )
        account.note(f"Matrix at {self.sheet.locate(head.row.line)}: {shape}{labels}.")
        convert(records, account)

    @cached_property
    def records(self) -> Records:
        head, columns = self.head, self._reading_columns()
        rows = [row for row in self.body if self._holds_readings(row, columns)]
        places = [(row, index) for row in rows for index in columns if row.at(index) != ""]
        letters = {index: self.sheet.letters(index) for index in columns}

        def along_row(meaning: Meaning, index: int) -> Source:
            label = position_label if meaning.column.name == POSITION else _unchanged
            by_line = {row.line: label(row.at(index)) for row in rows}
            cells = [by_line[row.line] for row, _ in places]
            return Source(meaning, cells, lambda n: (places[n][0].line, index))

        label = position_label if head.across == POSITION else _unchanged
        headings = {index: label(head.row.at(index)) for index in columns}
        sources = {
            **{n: along_row(Meaning(THICKNESS.column(n)), i) for n, i in self.key_columns.items()},
            head.down: along_row(self._axis_meaning(head.down), head.anchor),
            head.across: Source(
                self._axis_meaning(head.across),
                [headings[index] for _, index in places],
                lambda n: (head.row.line, places[n][1]),
            ),
            _READING: Source(
                Meaning(THICKNESS.column(_READING)),
                [row.cells[index] for row, index in places],
                lambda n: (places[n][0].line, places[n][1]),
            ),
        }
        return Records(
            self.sheet,
            np.array([row.line for row, _ in places], dtype=np.int64),
            sources,
            [f"{letters[index]}{row.line}" for row, index in places],
        ).completed(self.around, self.vocabulary)

    @property
    def key_columns(self) -> dict[str, int]:
        """Columns beside the readings that give each row's conveyor, install date or section."""
        names = enumerate(map(self.vocabulary.name, self.head.row.cells))
        return {name: index for index, name in names if name in _KEYS}

    @cached_property
    def places(self) -> frozenset[tuple[Cell, ...]]:
        """The belt, date and position of each reading, as written."""
        sources = self.records.sources
        names = [name for name in (*_KEYS[:2], DATE, POSITION) if name in sources]
        return frozenset(zip(*(sources[name].cells for name in names), strict=True))

    @property
    def signs_of_derivation(self) -> int:
        """How often it is called wear, a rate or the like."""
        words = _DERIVED.findall(f"{self.sheet.name} {self.title} {self.head.corner}".lower())
        return len(words) + (self.records.sources[_READING].meaning.measure in ("wear", "total"))

    def _reading_columns(self) -> list[int]:
        """Those under a date or position, and those with numbers under a heading gone wrong."""
        head = self.head
        rows = [row for row in self.body if is_on_axis(row.at(head.anchor), head.down)]
        # A first heading that cannot be read lies before the span.
        start = head.anchor + 1 if head.span.start - head.anchor <= 3 else head.span.start
        end = max((len(row.cells) for row in rows), default=0)
        stop = max(end, head.span.stop) if head.span.stop == len(head.row.cells) else head.span.stop
        columns = []
        for index in range(start, stop):
            heading = head.row.at(index)
            if is_on_axis(heading, head.across):
                columns.append(index)
            elif not is_annotation(heading, self.vocabulary):
                cells = [row.at(index) for row in rows]
                if _looks_measured(cells, heading) and (text_of(heading) or index - 1 in columns):
                    columns.append(index)
        return columns

    def _holds_readings(self, row: Row, columns: list[int]) -> bool:
        heading = row.at(self.head.anchor)
        if row.fault:
            raise RefusedFile(f"{self.sheet.locate(row.line)}: {row.fault}")
        if is_on_axis(heading, self.head.down):
            return True
        before = row.cells[: min(columns, default=0)]
        if any(is_annotation(cell, self.vocabulary) for cell in before):
            return False
        return _looks_measured([row.at(index) for index in columns], heading)

    def _axis_meaning(self, axis: str) -> Meaning:
        """The axis, with any unit that the corner or a caption gives it."""
        plain = Meaning(THICKNESS.column(axis))
        for text in (
            self.head.corner,
            *self.head.row.texts()[: self.head.span.start],
            *self.around.captions,
        ):
            meaning = self.vocabulary.meaning(text)
            if meaning and meaning.column.name == axis:
                if meaning.problem:
                    where = self.sheet.locate(self.head.row.line)
                    raise RefusedFile(f"{where}: in '{text}', {meaning.problem}")
                if meaning.factor or meaning.date_order:
                    return meaning
            elif axis == POSITION and (unit := _POSITION_UNIT.search(text)):
                if factor := MILLIMETRES.get(spelling_key(unit[1])):
                    return replace(plain, factor=factor)
        return plain

    def _check_not_numbered(self) -> None:
        source = self.records.sources[POSITION]
        labels = set(source.cells)
        positions = {at for at in map(position_of, labels) if at is not None}
        counted = len(positions) > 2 and positions == set(range(1, len(positions) + 1))
        has_unit = source.meaning.factor not in (None, 1) or any(
            re.search(r"[0-9] ?[a-z\"]", text_of(label)) for label in labels
        )
        if counted and not has_unit:
            raise RefusedFile(
                f"{self.sheet.locate(*source.origin(0))}: the positions are numbered 1, 2, 3; "
                "give each one's distance from the belt's edge"
            )


def _unchanged(cell: Cell) -> Cell:
    return cell


def _looks_measured(cells: Sequence[Cell], heading: Cell) -> bool:
    """Whether cells hold readings, as opposed to remarks or a stray number."""
    filled = [cell for cell in cells if not holds_no_value(cell)]
    numbers = sum(is_value(cell) or is_error(text_of(cell)) for cell in filled)
    return numbers > 0 and 2 * numbers >= len(filled if text_of(heading) else cells)
