"""Where a table begins, and the stretches into which the rows below it fall."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from beltwise.readers.cells import Cell
from beltwise.readers.layout.axes import DATE, Head, is_on_axis
from beltwise.readers.layout.furniture import furniture
from beltwise.readers.layout.headers import Header, is_value
from beltwise.readers.layout.labels import is_label_row
from beltwise.readers.sheets import Row


@dataclass(frozen=True)
class Stretch:
    """Records that belong together, with the other rows among and around them."""

    before: Sequence[Row]
    rows: Sequence[Row]
    after: Sequence[Row]
    foreign: Row | None = None
    """The header of another table below, whose rows are not read."""


@dataclass(frozen=True)
class Start:
    """Where a table, or a row of matrices, begins among a sheet's rows."""

    first: int
    header: Header
    heads: Sequence[Head] = ()

    @cached_property
    def wanted(self) -> list[str]:
        """The columns that labels may give."""
        given = {*self.header.fields, *([DATE] if self.heads else [])}
        return [name for name in self.header.vocabulary.kind.labelled if name not in given]

    def is_record(self, row: Row) -> bool:
        if self.heads:
            return is_on_axis(row.at(self.heads[0].anchor), self.heads[0].down)
        if self._has_label([row]) or furniture(row, 1):
            return False
        return sum(map(bool, row.texts())) >= min(2, len(self.header.fields))

    def stretches(self, body: Sequence[Row]) -> Iterator[Stretch]:
        """One head may serve several belts or sections, with a label or a title before each."""
        begin, last = 0, None
        before: Sequence[Row] = []
        seen: set[Cell] = set()
        for number, row in enumerate(body):
            if not self.is_record(row):
                continue
            place = row.at(self.heads[0].anchor) if self.heads else number
            if last is None:
                before = body[:number]
            elif (gap := body[last + 1 : number]) and (place in seen or self._has_label(gap)):
                if place in seen and any(map(self._heads_another_table, gap)):
                    break
                yield Stretch(before, body[begin:number], gap)
                begin, before, seen = number, gap, set()
            seen.add(place)
            last = number
        if last is not None:
            after = body[last + 1 :]
            own = list(takewhile(lambda row: not self._heads_another_table(row), after))
            unread = after[len(own) :]
            foreign = unread[0] if any(map(self.is_record, unread)) else None
            yield Stretch(before, [*body[begin : last + 1], *own], after, foreign)

    def _has_label(self, rows: Sequence[Row]) -> bool:
        return any(is_label_row(row, self.header.vocabulary, self.wanted) for row in rows)

    def _heads_another_table(self, row: Row) -> bool:
        """Such as `Date | Min | Mean`, whose rows would otherwise pass for more readings."""
        if not self.heads or any(map(is_value, row.cells)) or self._has_label([row]):
            return False
        return any(row.texts()[self.heads[0].span.start : self.heads[-1].span.stop])
