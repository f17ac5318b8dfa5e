"""Ids, free text, choices and lists of ids."""

import re
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from beltwise.readers.cells import Cell, Unreadable, check_not_error, means_nothing, text_of, tidy
from beltwise.readers.kinds import Column
from beltwise.readers.sheets import Cells, is_arrow_text
from beltwise.readers.units import spelling_key
from beltwise.readers.values.distinct import Faults, matching, parse_column

_NEEDS_NO_PARSING = r"^[A-Za-z_/-]*[0-9][0-9A-Za-z_/-]*(\.[A-Za-z]+)?$"
# What a spreadsheet makes of 7, and what an export does to keep it from changing 007.
_WRAPPED = re.compile(r'([0-9]+)\.0+|="(.*)"')
_ROUNDED_AWAY = re.compile(r"[0-9][.,][0-9]+[eE]\+[0-9]+")
_DITTO = ('"', "''", "”", "〃", "ditto", "as above")
_SEPARATOR = re.compile(r"[,;|\n\t>→、]|[-=]+>| [-+&/] ")
# These may also be inside an id, as in `CV 01` or `CV01/A`.
_WEAK_SEPARATOR = re.compile(r"[ /+&]+")
_WHOLE_ID = re.compile(r"[A-Z].*[0-9].*|[0-9]+[A-Z]+[0-9].*")


def convert_names(cells: Cells, column: Column) -> tuple[pa.Array, Faults]:
    if column.type in ("id", "path") and isinstance(cells, pa.Array):
        if pa.types.is_integer(cells.type):
            return cells.cast(pa.string()), {}
        if is_arrow_text(cells):
            return _convert_ids(pc.utf8_trim_whitespace(cells), column)
    return _convert_singly(cells, column)


def _convert_singly(cells: Cells, column: Column) -> tuple[pa.Array, Faults]:
    parsed = parse_column(cells, partial(_parse, column))
    return pa.array(parsed.values, pa.string()).take(parsed.codes), parsed.faults()


def _convert_ids(texts: pa.Array, column: Column) -> tuple[pa.Array, Faults]:
    """Ids may all differ, so only the unusual ones are looked at singly."""
    unusual = ~matching(texts, _NEEDS_NO_PARSING)
    if not unusual.any():
        return texts, {}
    rows = np.flatnonzero(unusual)
    parsed, faults = _convert_singly(texts.take(rows), column)
    ids = pc.replace_with_mask(texts, pa.array(unusual), parsed)
    return ids, {int(rows[row]): reason for row, reason in faults.items()}


@lru_cache(maxsize=1 << 16, typed=True)
def _parse(column: Column, cell: Cell) -> str | None:
    text = text_of(cell)
    if means_nothing(text) or cell != cell or text.lower() in column.blanks:
        return None
    check_not_error(text)
    if column.type == "path":
        return cell.strip() if isinstance(cell, str) else text
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1] or wrapped[2].strip()
    if column.type == "text":
        return text or None
    if column.type == "choice":
        return _choose(text, column)
    if not isinstance(cell, str | int | float):
        raise Unreadable("is a date or time; format the cell as text and type the id again")
    if text.lower() in _DITTO:
        raise Unreadable("is a ditto mark; write the id out")
    if _ROUNDED_AWAY.fullmatch(text):
        raise Unreadable("is an id that a spreadsheet has rounded; export it as text")
    return (_join_ids(cell, text) if column.type == "list" else text) or None


def _choose(text: str, column: Column) -> str:
    choice = column.choices.get(spelling_key(text))
    if choice is None:
        raise Unreadable(f"is not {' or '.join(dict.fromkeys(column.choices.values()))}")
    return choice


def _join_ids(cell: Cell, text: str) -> str:
    if isinstance(cell, float) and not cell.is_integer():
        raise Unreadable("is a list that a spreadsheet took for a number; format it as text")
    if isinstance(cell, str) and re.search(r"[\n\t]", cell):
        text = tidy(re.sub(r"[\n\t]", ",", cell))
    ids = [part.strip(" '\"[]{}") for part in _SEPARATOR.split(text.upper())]
    return ",".join(dict.fromkeys(one for part in ids if part for one in _split_weakly(part)))


def _split_weakly(text: str) -> list[str]:
    parts = _WEAK_SEPARATOR.split(text)
    return parts if all(map(_WHOLE_ID.fullmatch, parts)) else [text]
