"""Find the row that heads a survey matrix, and tell its dates and positions from other cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import pairwise

from beltwise.readers.cells import Cell, Unreadable, text_of, tidy
from beltwise.readers.sheets import Row
from beltwise.readers.units import MILLIMETRES, spelling_key
from beltwise.readers.values.dates import parse_moment
from beltwise.readers.values.numbers import split_number
from beltwise.readers.vocabulary import Vocabulary

DATE, POSITION = "test_date", "position_mm"
# Rows for units, tonnes or the technician may come between a matrix's head and its readings.
_ROWS_TO_FIRST_READING = 6
_WIDEST_BELT_MM = 10_000
_SERIALS = (30_000, 70_000)
_POSITION_PREFIX = re.compile(r"^(?:pos(?:ition)?|point|pt|p|x|at|@)[ _=.:#]*(?=[0-9])", re.I)
_DRESSED_DATE = re.compile(
    r"(?:(?:survey|test|inspection|reading|thickness)(?: ?#?[0-9]{1,2}:?)?(?: -)?[ _])?"
    r"\(?([0-9]{1,4}[-/. ]\w{1,9}[-/. ][0-9]{1,4})\)?(?: \(?mm\)?)?",
    re.IGNORECASE,
)
_POSITION_WORD = re.compile(r"\b(?:pos|position|distance|edge|across|offset|mm)\b", re.I)
_POINT_WORD = re.compile(r"(?:measur\w+ )?points?$", re.I)
_DATE_WORD = re.compile(r"\b(?:dates?|survey|tested)\b", re.I)
_ANNOTATION = re.compile(
    r"\b(?:min|minimum|max|maximum|avg|ave|average|mean|median|std|stdev|sd|range|total|sum|count"
    r"|new|nominal|original|baseline|limit|wear|worn|loss|rate|change|diff|difference|delta"
    r"|life|remaining|tonnes|tonnage|throughput|mt|days|weeks|months|age|hours|temp|temperature"
    r"|hardness|shore|comments?|notes?|remarks?|tech|technician|inspector|operator|by|gauge"
    r"|no|number|point|order|wo|width|length|speed|velocity|lowest|worst|thinnest|units?)\b|[%#]$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Head:
    """The top of one matrix."""

    row: Row
    across: str
    """DATE or POSITION. The other runs down."""
    anchor: int
    """The column of what runs down."""
    span: range
    """The columns of readings."""
    corner: str
    """The text over the anchor."""

    @property
    def down(self) -> str:
        return POSITION if self.across == DATE else DATE

    @property
    def last_index(self) -> int:
        """The column of its last date or position."""
        return next(i for i in reversed(self.span) if is_on_axis(self.row.at(i), self.across))


@lru_cache(maxsize=1 << 12)
def is_date(cell: Cell) -> bool:
    if isinstance(cell, int | float):
        return _SERIALS[0] < cell < _SERIALS[1]
    try:
        return isinstance(cell, date) or parse_moment(date_label(cell)) is not None
    except Unreadable:
        return False


def date_label(cell: Cell) -> Cell:
    """`Survey 2 (15/01/2024)` as `15/01/2024`."""
    dressed = _DRESSED_DATE.fullmatch(tidy(cell)) if isinstance(cell, str) else None
    return dressed[1] if dressed else cell


def position_label(cell: Cell) -> Cell:
    """`Pos 50` as `50`."""
    return _POSITION_PREFIX.sub("", tidy(cell)).replace("_", " ") if isinstance(cell, str) else cell


@lru_cache(maxsize=1 << 12)
def length_of(cell: Cell) -> float | None:
    """A position or a reading: roughly, since the file's decimal mark is not yet known."""
    if isinstance(cell, str):
        number = split_number(str(position_label(cell)))
        if number is None or (number.unit and spelling_key(number.unit) not in MILLIMETRES):
            return None
        cell = max(number.under.values())
    return cell if isinstance(cell, int | float) and abs(cell) < _WIDEST_BELT_MM else None


def is_on_axis(cell: Cell, axis: str) -> bool:
    return is_date(cell) if axis == DATE else length_of(cell) is not None


def is_annotation(cell: Cell, vocabulary: Vocabulary) -> bool:
    """Whether a row or column is headed as something other than readings, such as `Min`."""
    if not isinstance(cell, str) or re.search(r"[0-9][-/.]\w+[-/.][0-9]", cell):
        return False
    text = tidy(cell).replace("_", " ")
    named = vocabulary.meaning(text.partition(":")[0]) is not None
    return named or text.endswith(":") or _ANNOTATION.search(text) is not None


def heads_at(
    rows: Sequence[Row], number: int, vocabulary: Vocabulary, earlier: Head | None
) -> list[Head]:
    """The matrices, side by side, that a row heads."""
    row = rows[number]
    dates = [index for index, cell in enumerate(row.cells) if cell and is_date(cell)]
    across = DATE if dates else POSITION
    marks = dates or [i for i, cell in enumerate(row.cells) if length_of(cell) is not None]
    heads: list[Head] = []
    for span in _spans(row, marks, across, vocabulary):
        left = range(heads[-1].span.stop if heads else 0, span.start)
        head = _head(rows, number, across, span, left, vocabulary)
        if head is None and heads:
            head = Head(row, across, heads[-1].anchor, span, heads[-1].corner)
        if head is None or (earlier and not _starts_anew(head, earlier, vocabulary)):
            return []
        heads.append(head)
    return heads


def _spans(row: Row, marks: list[int], across: str, vocabulary: Vocabulary) -> list[range]:
    """Split a row where a corner comes again, or where its dates or positions start over."""
    if not marks:
        return []
    starts, stops = [marks[0]], []
    for before, index in pairwise(marks):
        gap = range(before + 1, index)
        corner = next((i for i in gap if _names(row.cells[i], across, vocabulary)), None)
        again = row.cells[index] == row.cells[starts[-1]] != row.cells[before]
        if corner is not None or again:
            stops.append(index if corner is None else corner)
            starts.append(index)
    return list(map(range, starts, [*stops, max(len(row.cells), marks[-1] + 1)]))


def _names(cell: Cell, across: str, vocabulary: Vocabulary) -> bool:
    """Whether a cell names what runs down."""
    if not isinstance(cell, str) or is_on_axis(cell, across):
        return False
    down, word = (POSITION, _POSITION_WORD) if across == DATE else (DATE, _DATE_WORD)
    if name := vocabulary.name(cell):
        return name == down
    # `Belt width (mm)` and `Report date:` are labels.
    text = tidy(cell).replace("_", " ")
    return bool(word.search(text)) and not re.search(r"^(?:belt )?width|:$", text.lower())


def _head(
    rows: Sequence[Row], number: int, across: str, span: range, left: range, vocabulary: Vocabulary
) -> Head | None:
    row, down = rows[number], POSITION if across == DATE else DATE
    below = rows[number + 1 : number + 1 + _ROWS_TO_FIRST_READING]
    if not left or not _can_head(row, across, span, left, vocabulary):
        return None
    heads = []
    for index in left:
        first = next((n for n, r in enumerate(below) if is_on_axis(r.at(index), down)), None)
        if first is None or any(_outranks(r, across) for r in below[:first]):
            continue
        stack = [row, *below[:first], *rows[max(number - 1, 0) : number]]
        texts = [text_of(each.at(index)) for each in stack]
        corner = next((text for text in texts if _names(text, across, vocabulary)), texts[0])
        if vocabulary.name(corner) not in ("conveyor_id", "install_date", "section"):
            heads.append(Head(row, across, index, span, corner))
    return max(reversed(heads), key=lambda head: _claim(head, vocabulary), default=None)


def _claim(head: Head, vocabulary: Vocabulary) -> tuple[bool, bool]:
    named = vocabulary.name(head.corner) == head.down
    return named, _names(head.corner, head.across, vocabulary)


def _outranks(row: Row, across: str) -> bool:
    """Whether a lower row is the real head, and the one above it a label with a date."""
    dated = (cell and is_date(cell) and not text_of(cell).isdigit() for cell in row.cells)
    return across == DATE and any(dated)


def _can_head(row: Row, across: str, span: range, left: range, vocabulary: Vocabulary) -> bool:
    """Whether a row's dates or numbers are an axis, and not labelled values or tonnages."""
    named = any(
        vocabulary.name(cell) in (DATE, POSITION) or _names(cell, across, vocabulary)
        for cell in row.cells[left.start : left.stop]
    )
    beside = next((row.cells[i] for i in reversed(left) if text_of(row.cells[i])), "")
    other = is_annotation(beside, vocabulary) and not _POINT_WORD.match(text_of(beside))
    cells = row.cells[span.start : span.stop]
    marks = [index for index, cell in enumerate(cells) if is_on_axis(cell, across)]
    other &= not (vocabulary.name(beside) == "thickness_mm" and len(marks) > 2)
    interrupted = sum(cell != "" for cell in cells[: marks[-1] + 1]) >= 1.5 * len(marks)
    if across == DATE:
        return named or not (other or interrupted or (beside != "" and len(marks) == 1))
    positions = [length_of(cells[index]) or 0.0 for index in marks]
    rising = [later > earlier for earlier, later in pairwise(positions)]
    in_order = max(rising.count(True), rising.count(False)) >= 0.8 * len(rising)
    distinct = len(set(positions)) >= max(2, len(positions) / 2)
    return distinct and (named or (in_order and not other and not interrupted))


def _starts_anew(head: Head, earlier: Head, vocabulary: Vocabulary) -> bool:
    """Below a matrix, readings whose date is missing must not pass for a row of positions."""
    if head.across == DATE:
        return True
    cells = [head.row.at(index) for index in head.span]
    repeats = cells[:2] == [earlier.row.at(index) for index in earlier.span][:2]
    corner = head.row.at(head.anchor)
    return repeats or vocabulary.name(corner) == POSITION or _names(corner, POSITION, vocabulary)
