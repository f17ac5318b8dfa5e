"""What is written around a table: labels with their values, and captions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from beltwise.errors import RefusedFile
from beltwise.readers.cells import Cell, text_of, tidy
from beltwise.readers.dates import parse_zone
from beltwise.readers.headers import is_value
from beltwise.readers.kinds import THICKNESS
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
_MEASURE_STATEMENT = re.compile(
    r"^(?:note:? )?(?:all )?(?:measure|measured|readings?|values?)(?: are| is| show|:) (.+)"
)
_ZONE_STATEMENT = re.compile(
    r"^\W*(?:(?:all )?times? (?:are |is )?(?:in )?|time ?zone:? )(.+?)\.?$"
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

    def thickness_factor(self) -> float | None:
        stated = filter(None, map(_UNIT_STATEMENT.search, reversed(self.captions)))
        return next((MILLIMETRES[statement[1]] for statement in stated), None)

    def measure(self, vocabulary: Vocabulary) -> str | None:
        for caption in reversed(self.captions):
            stated = _MEASURE_STATEMENT.match(caption)
            meaning = vocabulary.meaning(stated[1] if stated else caption)
            if meaning and meaning.column.measures:
                return meaning.measure
        return None

    def offset(self) -> int | None:
        stated = filter(None, map(_ZONE_STATEMENT.match, self.captions))
        return next((parse_zone(statement[1]) for statement in stated), None)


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
            if beside is None or not is_value(row.cells[beside]):
                captions.append(tidy(cell).lower())
            if beside is not None and _is_label(cell):
                captions.append(f"{tidy(cell).rstrip(': ')}: {text_of(row.cells[beside])}".lower())
            for name, label in _labels_in(row, index, below, vocabulary):
                if name in wanted:
                    labels[name] = _better(sheet, name, labels.get(name, label), label)
    return Surroundings(labels, captions)


def is_label_row(row: Row, vocabulary: Vocabulary) -> bool:
    first = next((cell for cell in row.cells if text_of(cell)), "")
    if not isinstance(first, str):
        return False
    name = vocabulary.name(first.partition(":")[0])
    return first.rstrip().endswith(":") or name in vocabulary.kind.labelled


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
    for pair in _PAIR_SEPARATOR.split(re.sub(r"\s*[:=]\s*", ": ", text)):
        name, _, value = pair.partition(":")
        if value.strip() and (meaning := vocabulary.meaning(name)):
            yield meaning.column.name, Label(value.strip(), row.line, index, meaning.rank)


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
