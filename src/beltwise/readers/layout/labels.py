"""What is written around a table: labels with their values, and captions."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from beltwise.errors import RefusedFile
from beltwise.readers.cells import Cell, holds_no_value, text_of, tidy
from beltwise.readers.kinds import THICKNESS
from beltwise.readers.layout.headers import is_value
from beltwise.readers.sheets import Row, Sheet
from beltwise.readers.units import MILLIMETRES, spelling_key
from beltwise.readers.vocabulary import Vocabulary

# A value may stand a few cells from its label, where the label's cell is merged or overflows.
_FURTHEST_VALUE_CELLS = 4
_PAIR_SEPARATOR = re.compile(r"\s{2,}|[;|\n]|, (?=[^,:]+:)")
_UNIT_WORD = r"(mm|cm|inch|inches|ins?|millimet(?:re|er)s|thou|mils)"
_UNIT_STATEMENT = re.compile(
    rf"(?:readings?|values?|measurements?|dimensions|thickness(?:es)?|cover|wear|units?|report"
    rf"|survey)(?: (?:are|is|shown|given|recorded))*"
    rf"(?: in|:|,| -)? ?[(\[ ]{_UNIT_WORD}(?:[)\].,]|$)",
)
_INCHES_IN_TITLE = re.compile(r"(?!.*(?:width|length|posit|dist|edge|across)).*[^0-9 ] ?\b(inches)")
_TOTAL_IN_TITLE = re.compile(r"(?!.*cover).*\b(?:total|overall) (?:belt )?thickness[^0-9:=]*$")
_SECTION_TITLE = re.compile(r"(?:splice|section|segment) #?\w{1,3}", re.IGNORECASE)
# So that `Conveyor CV01` in a title gives way to a proper label.
_WITHOUT_COLON = 500
_MEASURE_STATEMENT = re.compile(
    r"^(?:note:? )?(?:all )?(?:measure|measured|readings?|values?)(?: are| is| show|:) (.+)"
)
_ZONE_STATEMENT = re.compile(
    r"\W*(?:all times (?:are )?(?:in )?|times (?:are in|are|in) |time ?zone:? )"
    r"([a-z]{2,3}t|(?:utc|gmt) ?[-+0-9:]*|\w+/\w+)\.?$"
)


@dataclass(frozen=True)
class Label:
    value: Cell
    line: int
    index: int
    rank: int


@dataclass(frozen=True)
class Surroundings:
    labels: Mapping[str, Label] = field(default_factory=dict)
    """By the column that each stands in for."""
    captions: Sequence[str] = ()
    """The other text, in lower case. The later overrules the earlier."""

    def over(self, earlier: "Surroundings") -> "Surroundings":
        """Fill in from an earlier table, but for its labels if it was another conveyor's."""
        ours, theirs = self.labels.get("conveyor_id"), earlier.labels.get("conveyor_id")
        same = not (ours and theirs) or _same(ours, theirs)
        labels = {**(earlier.labels if same else {}), **self.labels}
        return Surroundings(labels, [*earlier.captions, *self.captions])

    def _statements(self) -> list[str]:
        """The latest first. A label that was left empty states nothing."""
        return [caption for caption in reversed(self.captions) if not caption.endswith(":")]

    def thickness_factor(self) -> float | None:
        for caption in self._statements():
            if stated := _UNIT_STATEMENT.search(caption) or _INCHES_IN_TITLE.match(caption):
                return MILLIMETRES[stated[1]]
        return None

    def measure(self, vocabulary: Vocabulary) -> str | None:
        for caption in self._statements():
            stated = _MEASURE_STATEMENT.match(caption)
            meaning = vocabulary.meaning(stated[1] if stated else caption)
            if meaning and meaning.column.measures:
                return meaning.measure
            if _TOTAL_IN_TITLE.match(caption):
                return "total"
        return None

    def zone(self) -> str | None:
        stated = filter(None, map(_ZONE_STATEMENT.match, self.captions))
        return next((statement[1] for statement in stated), None)


def read_surroundings(
    sheet: Sheet,
    rows: Sequence[Row],
    vocabulary: Vocabulary,
    wanted: Sequence[str],
    span: range | None = None,
) -> Surroundings:
    """Read the labels of the `wanted` columns, and the captions, within a span of columns."""
    labels: dict[str, Label] = {}
    captions = []
    for row, below in zip(rows, [*rows[1:], None], strict=False):
        for index, cell in enumerate(row.cells):
            if not cell or not isinstance(cell, str) or (span and index not in span):
                continue
            beside = _beside(row, index)
            value = "" if beside is None else row.cells[beside]
            if not (value and holds_no_value(value)) and not is_value(value):
                captions.append(tidy(cell).lower())
            if value and _is_label(cell):
                captions.append(f"{tidy(cell).rstrip(': ')}: {text_of(value)}".lower())
            for name, label in _labels_in(row, index, below, vocabulary):
                if name in wanted:
                    labels[name] = _better(sheet, name, labels.get(name, label), label)
    return Surroundings(labels, captions)


def is_label_row(row: Row, vocabulary: Vocabulary, wanted: Iterable[str]) -> bool:
    first = next((cell for cell in row.cells if text_of(cell)), "")
    if not isinstance(first, str):
        return False
    names = [vocabulary.name(first)]
    if sum(map(bool, row.cells)) == 1 or ":" in first:
        names += [name for name, _, _ in _labels_within(first, vocabulary)]
    return first.rstrip().endswith(":") or not set(names).isdisjoint(wanted)


def _is_label(text: str) -> bool:
    return text.rstrip().endswith(":") or spelling_key(text) in ("unit", "units", "timezone")


def _labels_in(
    row: Row, index: int, below: Row | None, vocabulary: Vocabulary
) -> Iterator[tuple[str, Label]]:
    text = str(row.cells[index])
    if meaning := vocabulary.meaning(text):
        beside = _beside(row, index)
        under = below.at(index) if below and below.line == row.last_line + 1 else ""
        # A row of nothing but words is a row of labels over their values.
        all_words = not any(re.search("[0-9]", other) for other in row.texts())
        stands_over = text_of(under) and not _names_something(under, vocabulary)
        if beside is not None and _names_something(row.cells[beside], vocabulary):
            beside = None
        if stands_over and (beside is None or (all_words and ":" not in text)):
            yield meaning.column.name, Label(under, row.last_line + 1, index, meaning.rank)
        elif beside is not None:
            yield meaning.column.name, Label(row.cells[beside], row.line, beside, meaning.rank)
        return
    for name, value, rank in _labels_within(text, vocabulary):
        yield name, Label(value, row.line, index, rank)


@lru_cache(maxsize=1 << 10)
def _labels_within(text: str, vocabulary: Vocabulary) -> list[tuple[str, str, int]]:
    """The column, value and rank of each label that shares a cell with its value."""
    if _SECTION_TITLE.fullmatch(tidy(text)):
        return [("section", text, _WITHOUT_COLON)]
    found = []
    for pair in _PAIR_SEPARATOR.split(re.sub(r"\s*[:=]\s*", ": ", text)):
        name, colon, value = pair.partition(":")
        if not colon and (split := re.fullmatch(r"([^0-9]+) (\S*[0-9]\S*)", pair.strip())):
            name, value = split.groups()
        if value.strip() and (meaning := vocabulary.meaning(name)):
            rank = meaning.rank + (0 if colon else _WITHOUT_COLON)
            found.append((meaning.column.name, value.strip(), rank))
    return found


def _beside(row: Row, index: int) -> int | None:
    near = range(index + 1, min(index + 1 + _FURTHEST_VALUE_CELLS, len(row.cells)))
    return next((other for other in near if text_of(row.cells[other]) not in ("", ":")), None)


def _names_something(cell: Cell, vocabulary: Vocabulary) -> bool:
    if not isinstance(cell, str):
        return False
    width_label = vocabulary.kind is THICKNESS and spelling_key(cell).startswith("beltwidth")
    return width_label or bool(re.match(r"[^0-9]+:", cell)) or bool(vocabulary.meaning(cell))


def _same(one: Label, other: Label) -> bool:
    return text_of(one.value).upper() == text_of(other.value).upper()


def _better(sheet: Sheet, name: str, one: Label, other: Label) -> Label:
    if one.rank == other.rank and not _same(one, other):
        raise RefusedFile(
            f"{sheet.locate(other.line, other.index)}: {name} is given as "
            f"'{text_of(other.value)}' here and as '{text_of(one.value)}' in line {one.line}"
        )
    return min(one, other, key=lambda label: label.rank)
