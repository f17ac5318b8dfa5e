"""A survey matrix: positions against dates, either way round."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beltwise.errors import RefusedFile
from beltwise.readers.account import Account
from beltwise.readers.cells import Cell, holds_no_value, is_error, text_of
from beltwise.readers.conversion.columns import convert
from beltwise.readers.conversion.records import Records, Source
from beltwise.readers.kinds import THICKNESS
from beltwise.readers.layout.axes import (
    DATE,
    POSITION,
    Head,
    date_label,
    is_annotation,
    is_date,
    is_on_axis,
    length_of,
    position_label,
)
from beltwise.readers.layout.headers import is_value
from beltwise.readers.layout.labels import Surroundings
from beltwise.readers.layout.stretches import Stretch
from beltwise.readers.sheets import Coded, Row, Sheet, as_list
from beltwise.readers.units import MILLIMETRES, spelling_key
from beltwise.readers.values.distinct import encode
from beltwise.readers.vocabulary import Meaning, Vocabulary

_READING = "thickness_mm"
_KEYS = ("conveyor_id", "install_date", "section")
_DERIVED = re.compile(
    r"\b(?:wear|worn|loss|rates?|changes?|differences?|delta|deviation|percent|life|hardness)\b|%"
)
_BOTTOM = re.compile(r"(?:bottom|pulley|back)[ -]cover|^bottom$", re.IGNORECASE)
_POSITION_UNIT = re.compile(r"(?:pos|dist|edge|across|offset)[^(\[/\\]*[(\[]([^)\]]+)", re.I)


@dataclass(frozen=True)
class Matrix:
    sheet: Sheet
    head: Head
    under_head: Row
    """The row that may give units."""
    stretch: Stretch
    around: Surroundings
    vocabulary: Vocabulary
    title: str
    """The text nearest above it."""

    def read(self, account: Account) -> None:
        head, records = self.head, self.records
        self._check_positions()
        shape = "dates across" if head.across == DATE else "dates down"
        labels = "".join(
            f", {name} {text_of(label.value)}" for name, label in self.around.labels.items()
        )
        account.note(f"Matrix at {self.sheet.locate(head.row.line)}: {shape}{labels}.")
        if self.stretch.foreign:
            where = self.sheet.locate(self.stretch.foreign.line)
            why = "This looks like the header of another table, so the rows below are not read."
            account.warn("table_not_read", where, why, about=where)
        convert(records, account)

    @cached_property
    def records(self) -> Records:
        head, (columns, meaning) = self.head, self._by_subheadings(self._reading_columns())
        rows = [row for row in self.stretch.rows if self._holds_readings(row, columns)]
        grid = np.empty((len(rows), len(columns)), dtype=object)
        for number, row in enumerate(rows):
            grid[number] = row.pick(columns)
        down, along = np.nonzero(grid != "")
        lines = np.array([row.line for row in rows], dtype=np.int64)[down]
        indices = np.array(columns, dtype=np.int64)[along]

        def from_column(name: str, index: int) -> Source:
            cells = Coded([_label(name, row.at(index)) for row in rows], down)
            return Source(self._meaning(name), cells, lambda n: (int(lines[n]), index))

        sources = {name: from_column(name, index) for name, index in self.key_columns.items()}
        sources[head.down] = from_column(head.down, head.anchor)
        sources[head.across] = Source(
            self._meaning(head.across),
            Coded([_label(head.across, cell) for cell in head.row.pick(columns)], along),
            lambda n: (head.row.line, int(indices[n])),
        )
        sources[_READING] = Source(
            meaning,
            grid[down, along].tolist(),
            lambda n: (int(lines[n]), int(indices[n])),
        )
        letters, numbers = [self.sheet.letters(i) for i in columns], [str(r.line) for r in rows]
        addresses = np.array(letters, dtype=object)[along] + np.array(numbers, dtype=object)[down]
        records = Records(self.sheet, lines, sources, addresses.tolist())
        around = replace(self.around, captions=[*self.around.captions, head.corner.lower()])
        return records.completed(around, self.vocabulary)

    @property
    def key_columns(self) -> dict[str, int]:
        """Columns beside the readings that give each row's conveyor, install date or section."""
        names = enumerate(map(self.vocabulary.name, self.head.row.cells))
        return {name: index for index, name in names if name in _KEYS}

    @cached_property
    def places(self) -> dict[tuple[Cell, ...], Cell]:
        """Each reading by its belt, date and position, all as written."""
        sources = self.records.sources
        names = [name for name in (*_KEYS[:2], DATE, POSITION) if name in sources]
        keys = zip(*(as_list(sources[name].cells) for name in names), strict=True)
        return dict(zip(keys, as_list(sources[_READING].cells), strict=True))

    @cached_property
    def is_of_bottom_cover(self) -> bool:
        names = (self.sheet.name or "", self.title, self.head.corner)
        return any(_BOTTOM.search(name) and "top" not in name.lower() for name in names)

    @cached_property
    def signs_of_derivation(self) -> int:
        """How often it is called wear, a rate or the like."""
        words = _DERIVED.findall(f"{self.sheet.name} {self.title} {self.head.corner}".lower())
        return len(words) + (self.records.sources[_READING].meaning.measure in ("wear", "total"))

    def _reading_columns(self) -> list[int]:
        """Those under a date or position, and those with numbers under a heading gone wrong."""
        head, span = self.head, self.head.span
        # A first heading that cannot be read lies before the span, and a last one may be missing.
        first = not any(
            is_on_axis(c, head.across) for c in head.row.cells[head.anchor : span.start]
        )
        widest = max(len(row.cells) for row in (head.row, *self.stretch.rows))
        start = head.anchor + 1 if first else span.start
        columns = []
        for index in range(start, widest if span.stop == len(head.row.cells) else span.stop):
            heading = head.row.at(index)
            attached = text_of(heading) or index < span.start or index - 1 in columns
            if is_on_axis(heading, head.across) or (attached and self._has_readings_under(index)):
                columns.append(index)
        return columns

    def _has_readings_under(self, index: int) -> bool:
        heading = self.head.row.at(index)
        if is_annotation(heading, self.vocabulary):
            return False
        rows = [
            row for row in self.stretch.rows if is_on_axis(row.at(self.head.anchor), self.head.down)
        ]
        return _looks_measured([row.at(index) for row in rows], heading)

    def _holds_readings(self, row: Row, columns: list[int]) -> bool:
        heading = row.at(self.head.anchor)
        if row.fault:
            raise RefusedFile(f"{self.sheet.locate(row.line)}: {row.fault}")
        if is_on_axis(heading, self.head.down):
            surplus = row.cells[len(self.head.row.cells) :]
            if self.sheet.name is None and any(map(is_value, surplus)):
                raise RefusedFile(
                    f"{self.sheet.locate(row.line)}: the row has more numbers than line "
                    f"{self.head.row.line} has headings; is a decimal comma taken for a separator?"
                )
            return True
        before = row.cells[: min(columns, default=0)]
        if any(is_annotation(cell, self.vocabulary) for cell in before):
            return False
        return _looks_measured(row.pick(columns), heading)

    def _by_subheadings(self, columns: list[int]) -> tuple[list[int], Meaning]:
        """Heed a row under the head that gives units, or `Thickness | Wear` for each date."""
        row, plain = self.under_head, Meaning(THICKNESS.column(_READING))
        if is_on_axis(row.at(self.head.anchor), self.head.down):
            return columns, plain
        meanings = {index: self.vocabulary.meaning(row.at(index)) for index in columns}
        named = [m for m in meanings.values() if m and m.column is plain.column and not m.problem]
        if best := min(named, key=lambda meaning: meaning.rank, default=None):
            kept = [i for i in columns if meanings[i] == best or not text_of(row.at(i))]
            beside_wear = any(meaning.measure == "wear" for meaning in named)
            return kept, replace(best, measure=best.measure or ("cover" if beside_wear else None))
        units = {spelling_key(text_of(cell)) for cell in row.pick(columns)} - {""}
        return columns, replace(
            plain, factor=MILLIMETRES.get(units.pop()) if len(units) == 1 else None
        )

    def _meaning(self, name: str) -> Meaning:
        """A column, with any unit or date order that the corner or a caption gives it."""
        head, plain = self.head, Meaning(THICKNESS.column(name))
        under_corner = f"{head.corner} ({text_of(self.under_head.at(head.anchor))})"
        meaning = self.vocabulary.meaning(under_corner)
        if meaning and meaning.column is plain.column and meaning.factor and not meaning.problem:
            return meaning
        for text in (head.corner, *head.row.cells[: head.span.start], *self.around.captions[::-1]):
            meaning = self.vocabulary.meaning(text)
            if meaning and meaning.column is plain.column:
                if meaning.problem:
                    where = self.sheet.locate(head.row.line)
                    raise RefusedFile(f"{where}: in '{text}', {meaning.problem}")
                if meaning.factor or meaning.date_order:
                    return meaning
            elif name == POSITION and (factor := _position_factor(text_of(text))):
                return replace(plain, factor=factor)
        return plain

    def _check_positions(self) -> None:
        if re.search(r"from (?:the )?(?:belt )?(?:cent|mid)", self.head.corner.lower()):
            where = self.sheet.locate(self.head.row.line)
            raise RefusedFile(f"{where}: positions must be from the belt's edge, not its centre")
        source = self.records.sources[POSITION]
        labels, _ = encode(source.cells)
        positions = {at for at in map(length_of, labels) if at is not None}
        if len(positions) < 3 or positions != set(range(1, len(positions) + 1)):
            return
        in_labels = any(re.search(r"[0-9] ?[a-z\"]", text_of(label)) for label in labels)
        if source.meaning.factor in (None, 1) and not in_labels:
            raise RefusedFile(
                f"{self.sheet.locate(*source.origin(0))}: the positions are numbered 1, 2, 3; "
                "give each one's distance from the belt's edge"
            )


def _label(name: str, cell: Cell) -> Cell:
    return position_label(cell) if name == POSITION else date_label(cell) if name == DATE else cell


def _position_factor(caption: str) -> float | None:
    unit = _POSITION_UNIT.search(caption)
    return MILLIMETRES.get(spelling_key(unit[1])) if unit else None


def _looks_measured(cells: Sequence[Cell], heading: Cell) -> bool:
    """Whether cells hold readings, as opposed to remarks or a stray number."""
    filled = [cell for cell in cells if not holds_no_value(cell)]
    numbers = sum((is_value(c) and not is_date(c)) or is_error(text_of(c)) for c in filled)
    return numbers > 0 and 2 * numbers >= len(filled if text_of(heading) else cells)
