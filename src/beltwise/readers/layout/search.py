"""Find the tables on a sheet, and what is written around each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from beltwise.errors import RefusedFile
from beltwise.readers.kinds import THICKNESS
from beltwise.readers.layout.axes import DATE, Head, heads_at, is_on_axis
from beltwise.readers.layout.headers import Header, header_at, header_of, is_value
from beltwise.readers.layout.labels import Label, Surroundings, read_surroundings
from beltwise.readers.layout.matrices import Matrix
from beltwise.readers.layout.stretches import Start
from beltwise.readers.layout.tables import Table
from beltwise.readers.sheets import Row, Sheet
from beltwise.readers.vocabulary import Vocabulary

TOP_ROWS = 200
"""A sheet's first table must begin within this many rows that hold anything."""
_LABEL_EXAMPLES = {
    "conveyor_id": "Conveyor: CV01",
    "install_date": "Install date: 2024-01-15",
    "test_date": "Test date: 2024-06-03",
}


class SheetLayout:
    def __init__(self, sheet: Sheet, vocabulary: Vocabulary) -> None:
        self.sheet, self.vocabulary = sheet, vocabulary
        self.top = list(islice(sheet.rows(), TOP_ROWS))
        self._starts_on_top = self._starts(self.top)
        self._first = next(self._starts_on_top, None)

    @property
    def has_table(self) -> bool:
        return self._first is not None

    @property
    def fit(self) -> int:
        """How well the sheet suits its kind, to compare with other kinds."""
        if self._first is None:
            return 0
        if self._first.heads:
            return len(THICKNESS.required)
        return len(self._first.header.fields) - len(self._first.header.missing)

    def as_cover(self) -> Surroundings:
        """What a sheet without a table says of the others."""
        return self._footnotes(self.top)

    def nearest_header(self) -> Header | None:
        """The row that comes closest to being a header."""
        headers = (header_of(row, self.vocabulary) for row in self.top)
        best = max(headers, key=lambda h: (-len(h.missing), len(h.fields)), default=None)
        return best if best and best.fields else None

    def tables(self, cover: Surroundings) -> list[Table | Matrix]:
        first = self._first
        assert first is not None
        if not first.heads and not first.header.missing:
            around = self._surroundings(self.top[: first.first], first.wanted)
            if not around.labels:
                return [Table(self.sheet, first.header, around)]
        if len(self.top) < TOP_ROWS:
            rows, starts = self.top, [first, *self._starts_on_top]
        else:
            rows = list(self.sheet.rows())
            starts = list(self._starts(rows))
        return _with_sections_apart(list(self._labelled_tables(rows, starts, cover)))

    def _starts(self, rows: Sequence[Row]) -> Iterator[Start]:
        number, earlier, in_table = 0, None, False
        while number < len(rows):
            if earlier and is_on_axis(rows[number].at(earlier.anchor), earlier.down):
                number += 1
                continue
            header = header_at(rows, number, self.vocabulary)
            if header and not self._tops_matrix(rows, number, header):
                yield Start(number, header)
                number, earlier, in_table = number + len(header.rows), None, True
                continue
            heads = self._heads(rows, number, earlier)
            corner = rows[number].at(heads[0].anchor) if heads else ""
            if heads and (not in_table or self.vocabulary.meaning(corner)):
                yield Start(number, header_of(rows[number], self.vocabulary), heads)
                earlier, in_table = heads[0], False
            number += 1

    def _tops_matrix(self, rows: Sequence[Row], number: int, header: Header) -> bool:
        """Whether it is `Position | Thickness` over a row of dates, with the corner merged."""
        if self._heads(rows, number, None):
            return bool(header.missing)
        heads = self._heads(rows, number + 1, None) if len(header.fields) <= 3 else []
        return any(head.row.at(head.anchor) in ("", head.corner) for head in heads)

    def _heads(self, rows: Sequence[Row], number: int, earlier: Head | None) -> list[Head]:
        if self.vocabulary.kind is not THICKNESS or number >= len(rows):
            return []
        heads = heads_at(rows, number, self.vocabulary, earlier)
        # A record of a long table also has a date, and positions below it.
        is_record = heads and any(map(is_value, rows[number].cells[: heads[0].anchor + 1]))
        return [] if is_record else heads

    def _surroundings(
        self, rows: Sequence[Row], wanted: Sequence[str], span: range | None = None
    ) -> Surroundings:
        return read_surroundings(self.sheet, rows, self.vocabulary, wanted, span)

    def _footnotes(self, rows: Sequence[Row]) -> Surroundings:
        """Away from a table, only labels that agree and statements such as "All in inches"."""
        wanted = [name for name in self.vocabulary.kind.labelled if name in _LABEL_EXAMPLES]
        try:
            around = self._surroundings(rows, [name for name in wanted if name != DATE])
        except RefusedFile:
            around = self._surroundings(rows, [])
        openings = ("all ", "note", "unit", "reading", "value", "measurement", "*")
        return replace(around, captions=[c for c in around.captions if c.startswith(openings)])

    def _labelled_tables(
        self, rows: Sequence[Row], starts: list[Start], cover: Surroundings
    ) -> Iterator[Table | Matrix]:
        above = rows[: starts[0].first]
        last = next((n for n in reversed(range(len(rows))) if starts[-1].is_record(rows[n])), 0)
        general = self._footnotes(rows[last + 1 :]).over(cover)
        if len(starts) > 1:
            general = replace(general, labels=cover.labels)
        earlier = general
        for start, stop in zip(starts, [*(s.first for s in starts[1:]), len(rows)], strict=True):
            body = rows[start.first + len(start.header.rows) : stop]
            stretches = list(start.stretches(body))
            if not stretches:
                above = [*above, *start.header.rows, *body]
            for stretch in stretches:
                lead = [*above, *stretch.before]
                for head, span in _side_by_side(start.heads):
                    own = lead if head is None else [self._but_summaries(r, head) for r in lead]
                    earlier = self._surroundings(own, start.wanted, span).over(earlier)
                    around = self._required_labels(start, earlier)
                    if head is None:
                        yield Table(self.sheet, start.header, around, stretch.rows)
                    else:
                        title = self._title([*above[-1:], *stretch.before[-1:]], span)
                        yield Matrix(
                            self.sheet, head, body[0], stretch, around, self.vocabulary, title
                        )
                above = stretch.after if stretch is stretches[-1] else []

    def _but_summaries(self, row: Row, head: Head) -> Row:
        """`Wear (mm)` over a column to the right of the readings says nothing of them."""
        stop = head.last_index + 1
        right = ["" if self.vocabulary.name(c) == "thickness_mm" else c for c in row.cells[stop:]]
        return replace(row, cells=[*row.cells[:stop], *right]) if right else row

    def _title(self, rows: Sequence[Row], span: range | None) -> str:
        return " ".join(self._surroundings(rows, [], span).captions)

    def _required_labels(self, start: Start, around: Surroundings) -> Surroundings:
        for name in start.wanted:
            if self.vocabulary.kind.column(name).required and name not in around.labels:
                raise RefusedFile(
                    f"{self.sheet.locate(start.header.rows[0].line)}: nothing gives this table's "
                    f"{name}; add a column, or a label above it such as '{_LABEL_EXAMPLES[name]}'"
                )
        return replace(around, labels={n: v for n, v in around.labels.items() if n in start.wanted})


def _side_by_side(heads: Sequence[Head]) -> list[tuple[Head | None, range | None]]:
    """Each matrix of a row, with the columns in which its labels stand."""
    if len(heads) < 2:
        return [(heads[0] if heads else None, None)]
    edges = [0, *(head.span.stop for head in heads)]
    return list(zip(heads, map(range, edges, edges[1:]), strict=True))


def _with_sections_apart(tables: list[Table | Matrix]) -> list[Table | Matrix]:
    """Matrices that measure the same positions on the same days are different sections."""
    seen: set[tuple[object, ...]] = set()
    for number, table in enumerate(tables if len(tables) > 1 else ()):
        if isinstance(table, Matrix) and "section" not in table.key_columns:
            section = table.around.labels.get("section")
            places = {(section and section.value, place) for place in table.places}
            if places & seen:
                name = f"{table.sheet.name or ''} table {number + 1}".strip()
                label = Label(name, table.head.row.line, table.head.anchor, rank=0)
                around = Surroundings({"section": label}).over(table.around)
                tables[number] = replace(table, around=around)
            seen |= places
    return tables
