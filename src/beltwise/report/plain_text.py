"""Rows as a table for a terminal, or as CSV, with users' text kept as text."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

Cells = Sequence[str | None]

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|-inf")


def write_csv(file: TextIO, header: Cells, rows: Iterable[Cells]) -> None:
    writer = csv.writer(file)
    writer.writerow(map(defuse_formula, header))
    writer.writerows(map(defuse_formula, row) for row in rows)


def defuse_formula(cell: str | None) -> str | None:
    """Put an apostrophe before what a spreadsheet would run. Signed numbers stay as they are."""
    if cell and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def table_lines(header: Cells, rows: Iterable[Cells], numeric: Sequence[bool]) -> Iterator[str]:
    """Every row and every character, in aligned columns. NULL is blank."""
    cells = [[_printable(cell or "") for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        yield "  ".join(map(_pad, row, widths, numeric)).rstrip()


def _printable(text: str) -> str:
    """Spell out line breaks and escape codes, which a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    letters = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in letters)


def _pad(text: str, width: int, to_the_right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if to_the_right else text + padding
