"""An ordinary table: a header, then one record a row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import time, timedelta

import numpy as np
import pyarrow.compute as pc

from beltwise.errors import RefusedFile
from beltwise.readers.account import Account, Rejection
from beltwise.readers.cells import Cell, text_of
from beltwise.readers.conversion.columns import convert
from beltwise.readers.conversion.records import Records, Source
from beltwise.readers.layout.furniture import (
    COMMENT,
    EMPTY,
    LEADING_PATTERN,
    NOTE,
    TOTAL,
    furniture,
)
from beltwise.readers.layout.headers import Field, Header, header_at
from beltwise.readers.layout.labels import Surroundings, is_label_row
from beltwise.readers.sheets import Block, Cells, Mask, Row, Sheet, as_list, is_arrow_text
from beltwise.readers.values.distinct import encode, matching

_NO_DIGITS = r"^[^0-9]*$"
_CLOCK_ALONE = r"^\s*[0-9]{1,2}:[0-9][0-9][^/]*$"
_UNIT_HEADERS = frozenset({"unit", "units", "uom", "unitofmeasure"})
_ZONE_HEADERS = frozenset({"timezone", "tz", "utcoffset"})
_MAIN_QUANTITIES = ("thickness_mm", "tonnes")


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    header: Header
    around: Surroundings
    body: Sequence[Row] | None = None
    """None for all the rest of the sheet, which is then read block by block."""

    def read(self, account: Account) -> None:
        table = self._begun(account)
        for block in self._blocks():
            rest: Block | None = block
            while rest is not None:
                table, rest = table._read_until_new_header(rest, account)

    def _blocks(self) -> Iterable[Block]:
        if self.body is not None:
            return [Block.of(self.body)]
        return self.sheet.blocks(self.header.rows[-1].last_line, len(self.header.texts))

    def _begun(self, account: Account) -> "Table":
        header, where = self.header, self.sheet.locate(self.header.rows[0].line)
        fields = sorted(header.fields.items(), key=lambda item: item[1].index)
        for _, field in fields:
            if field.meaning.problem:
                raise RefusedFile(f"{where}: in '{field.text}', {field.meaning.problem}")
        read = [name if field.text == name else f"{field.text} as {name}" for name, field in fields]
        read += [f"{name} from a label" for name in self.around.labels if name not in header.fields]
        unused = f" Not used: {', '.join(header.unused)}." if header.unused else ""
        account.note(f"Header at {where}: {', '.join(read)}.{unused}")
        return self

    def _read_until_new_header(
        self, block: Block, account: Account
    ) -> tuple["Table", Block | None]:
        """Read a block. Exports joined end to end may change their columns part way."""
        suspects = np.flatnonzero(self._suspects(block))
        keep = np.ones(len(block.lines), dtype=bool)
        rows = block.take(suspects).rows()
        table, rest, header_end = self, None, 0
        for number, (index, row) in enumerate(zip(suspects.tolist(), rows, strict=True)):
            if row.line <= header_end:
                keep[index] = False
            elif (header := self._header_in(rows[number : number + 2])) is None:
                keep[index] = self._is_data(row, account)
            elif self._same_columns(header):
                keep[index], header_end = False, header.rows[-1].line
                account.skipped["repeated headers"] += 1
            else:
                keep[index:] = False
                table = replace(self, header=header)._begun(account)
                rest = block.take(np.flatnonzero(block.lines > header.rows[-1].line))
                break
        data = block if keep.all() else block.take(np.flatnonzero(keep))
        convert(self._records(data), account)
        return table, rest

    def _suspects(self, block: Block) -> Mask:
        """The few rows that must be looked at singly: the rest are data."""
        suspects = np.isin(block.lines, list(block.irregular))
        fields = self.header.required_fields
        for field in fields:
            if field.meaning.column.type not in ("list", "choice"):
                suspects |= matching(block.column(field.index), _NO_DIGITS)
        leading = {next(index for index, text in enumerate(self.header.texts) if text)}
        for index in leading | {f.index for f in fields if f.meaning.column.type == "id"}:
            suspects |= matching(block.column(index), LEADING_PATTERN)
        return suspects

    def _header_in(self, rows: Sequence[Row]) -> Header | None:
        vocabulary = self.header.vocabulary
        named = sum(vocabulary.meaning(cell) is not None for cell in rows[0].cells)
        if named < min(2, len(self.header.fields)):
            return None
        adjacent = [row for row in rows if row.line <= rows[0].last_line + 1]
        header = header_at(adjacent, 0, vocabulary)
        return header if header and set(header.missing) <= self.around.labels.keys() else None

    def _same_columns(self, header: Header) -> bool:
        repeats = header.rows[0].texts()[: len(self.header.texts)] == self.header.rows[0].texts()
        return header.fields == self.header.fields or (repeats and len(header.rows) == 1)

    def _is_data(self, row: Row, account: Account) -> bool:
        fields = self.header.fields.values()
        if what := self._furniture(row):
            account.skipped[what] += what != EMPTY
            return False
        if fault := row.fault or self._raggedness(row):
            account.reject(Rejection(self.sheet, fault, row.line, value=" | ".join(row.texts())))
            return False
        if len(row.cells) <= max(field.index for field in fields):
            message = "Some rows have fewer cells than the header. The last were taken as empty."
            account.warn("short_rows", self.sheet.locate(row.line), message)
        return True

    def _furniture(self, row: Row) -> str | None:
        required = self.header.required_fields
        what = furniture(row, len(required))
        if self.around.labels and is_label_row(row, self.header.vocabulary, self.around.labels):
            what = NOTE
        if what:
            return None if _only_begins_like(what, row, required) else what
        in_table = any(text_of(row.at(field.index)) for field in self.header.fields.values())
        return None if in_table or sum(map(bool, row.texts())) > 1 else NOTE

    def _raggedness(self, row: Row) -> str | None:
        width, count = len(self.header.texts), len(row.cells)
        problem = f"the row has {count} cell{'s' * (count != 1)} and the header {width}"
        if self.sheet.name is None and any(row.texts()[width:]):
            return f"{problem}; a value that holds the separator needs quotes around it"
        return problem if any(f.index >= count for f in self.header.required_fields) else None

    def _records(self, block: Block) -> Records:
        sources = {name: self._source(block, field) for name, field in self.header.fields.items()}
        addresses = None
        if self.sheet.name is not None and (reading := self.header.fields.get("thickness_mm")):
            letters = self.sheet.letters(reading.index)
            addresses = [f"{letters}{line}" for line in block.lines.tolist()]
        records = Records(self.sheet, block.lines, sources, addresses)
        return records.completed(self.around, self.header.vocabulary)

    def _source(self, block: Block, field: Field) -> Source:
        cells, name = block.column(field.index), field.meaning.column.name
        for twin in self.header.twins(field):
            if twin.index > field.index and not _repeats(block.column(twin.index), cells):
                raise RefusedFile(
                    f"{self.sheet.locate(self.header.rows[0].line)}: columns "
                    f"{self.sheet.letters(field.index)} and {self.sheet.letters(twin.index)} "
                    f"are both {name} and they differ; rename or remove one"
                )
        if day := self.header.day_field(field):
            cells = _with_days(block.column(day.index), cells)
        meaning, units = field.meaning, None
        if name in _MAIN_QUANTITIES and (index := self.header.index_of(_UNIT_HEADERS)) is not None:
            units = block.column(index)
        if (
            meaning.column.type == "time"
            and (index := self.header.index_of(_ZONE_HEADERS)) is not None
        ):
            # Several together are no zone's name, and are refused as such.
            zones = sorted(set(map(text_of, encode(block.column(index))[0])) - {""})
            meaning = replace(meaning, zone=meaning.zone or " and ".join(zones) or None)
        return Source(meaning, cells, lambda row: (int(block.lines[row]), field.index), units)


def _only_begins_like(what: str, row: Row, required: list[Field]) -> bool:
    """A whole record is data even if a free column, such as a shutdown's name, says `Total`."""
    texts = [text_of(row.at(field.index)) for field in required]
    first = next(filter(None, row.texts()), "")
    convincing = what == TOTAL or len(required) > 1
    return convincing and what not in (EMPTY, COMMENT) and all(texts) and first not in texts


def _repeats(twin: Cells, cells: Cells) -> bool:
    return all(a in ("", b) for a, b in zip(as_list(twin), as_list(cells), strict=True))


def _with_days(days: Cells, times: Cells) -> Cells:
    """Put each day before its time, where the time is of day alone."""
    alone = matching(times, _CLOCK_ALONE)
    if is_arrow_text(days) and is_arrow_text(times):
        return pc.if_else(alone, pc.binary_join_element_wise(days, times, " "), times)
    return [
        f"{text_of(day).removesuffix(' 00:00:00')} {_clock_text(clock)}"
        if is_clock or isinstance(clock, time | timedelta)
        else clock
        for day, clock, is_clock in zip(as_list(days), as_list(times), alone, strict=True)
    ]


def _clock_text(clock: Cell) -> str:
    return "24:00" if clock == timedelta(days=1) else text_of(clock)
