"""Single cells: their text, whether they hold anything, and their address."""

import re
import unicodedata
from datetime import date, time, timedelta
from functools import lru_cache

Cell = str | float | date | time | timedelta
"""An empty cell is "", and a spreadsheet error is its text."""

NO_STORED_VALUE = "#NO-STORED-VALUE!"
"""Stands in for a formula that was saved without its result."""

_ERROR = re.compile(r"#(?:N/A|[A-Z][A-Z/0_-]+[!?]|GETTING_DATA|#{2,})|Err:\d{3}")
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]"
)
_PLAIN_SIGNS = str.maketrans("\u2212\u2010\u2011\u2013\u2014\u2019", "-----'")
_NOTHING = frozenset({"", "-", "--", "---", "n/a", "null", "(null)", "(blank)", "\\n"})
# These could be somebody's id, so they mean nothing only where a number or a date is due.
_NO_VALUE = _NOTHING | {
    *("na", "n.a.", "n.a", "nan", "nat", "<na>", "none", "nr", "n/r", "nm", "n/m", "nd", "n.d."),
    *("?", ".", "tba", "tbc", "tbd", "unknown", "missing", "no reading", "not measured"),
}


class Unreadable(ValueError):
    """One value cannot be read. The message completes "the value ..."."""


@lru_cache(maxsize=1 << 14)
def tidy(text: str) -> str:
    """Text as it looks: ordinary characters, single spaces and none around it."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).translate(_PLAIN_SIGNS)
    return " ".join(text.split())


def text_of(cell: Cell) -> str:
    if isinstance(cell, str):
        return tidy(cell)
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    return str(cell)


def means_nothing(text: str) -> bool:
    return text.lower() in _NOTHING


def holds_no_value(cell: Cell) -> bool:
    """Whether a cell where a number or date is due says that there is none."""
    return tidy(cell).lower() in _NO_VALUE if isinstance(cell, str) else cell != cell


def is_error(text: str) -> bool:
    return _ERROR.fullmatch(text) is not None


def check_not_error(text: str) -> None:
    if text == NO_STORED_VALUE:
        raise Unreadable(
            "is a formula saved without its result; open the workbook, recalculate and save it"
        )
    if is_error(text):
        raise Unreadable("is a spreadsheet error")


@lru_cache(maxsize=1 << 14)
def column_letters(index: int) -> str:
    """The name of a column, counted from 0."""
    before, last = divmod(index, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def column_index(letters: str) -> int:
    before = column_index(letters[:-1]) + 1 if len(letters) > 1 else 0
    return before * 26 + ord(letters[-1]) - ord("A")
