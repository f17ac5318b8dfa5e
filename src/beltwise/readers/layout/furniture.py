"""Rows among the data that are not data: blanks, totals, comments and page furniture."""

import re

from beltwise.readers.cells import is_error
from beltwise.readers.sheets import Row

EMPTY, COMMENT, TOTAL, NOTE = "empty rows", "comment lines", "total rows", "notes"

_TOTAL = r"(?:(?:grand|sub|daily|weekly|monthly|overall)[ -]?)?totals?"
_STATISTIC = (
    r"sum|summe|gesamt|count|min(?:imum)?|max(?:imum)?|av(?:era)?ge?|mean|median"
    r"|st(?:an)?d(?:ard)?\.? ?dev[a-z]*"
)
_TOPIC = r"notes?|remarks?|comments?|legend|source|(?:applied )?filters?|rows|records"
_SIGN_OFF = (
    r"page [0-9]+|end of|confidential|[0-9,]+ (?:rows?|records?)"
    r"|(?:report )?(?:generated|exported|printed|prepared|created|checked by|approved|signed)"
)
_PROSE = r"\S+\s+\S+\s+\S+\s+\S"
LEADING_PATTERN = (
    rf"(?i)^[\s(*]*(?:(?:{_TOTAL}|{_STATISTIC}|{_TOPIC}|{_SIGN_OFF})\b|#|//|{_PROSE})|\stotal$"
)
"""Matches the first cell of any furniture that has digits wherever data must."""

_TOTAL_CELL = re.compile(rf"{_TOTAL}(?:[ :].*)?|(?:{_STATISTIC})(?:[.:]| [a-z(][^0-9]*)?|.+ total")
_NOTE_CELL = re.compile(rf"\W*(?:(?:{_TOPIC})(?::|$)|(?:{_SIGN_OFF})(?![\w-]))|.*:$")
_RULE = re.compile(r"[-=_*~+:| ]+|`{3}\w*")


def furniture(row: Row, least_data_cells: int) -> str | None:
    """What a row is, unless it is data. Data fills at least `least_data_cells` cells."""
    texts = [text.lower() for text in row.texts() if text]
    if all(map(_RULE.fullmatch, texts)):
        return EMPTY
    first, sparse = texts[0], len(texts) < max(least_data_cells, 2)
    if re.match(r"(?:#+|//)(?: |$)", first) or (sparse and _is_comment(first)):
        return COMMENT
    if _TOTAL_CELL.fullmatch(first):
        return TOTAL
    is_prose = len(texts) == 1 and re.match(_PROSE, first) and not re.search("[,;|].*[,;|]", first)
    return NOTE if is_prose or _NOTE_CELL.match(first) else None


def _is_comment(text: str) -> bool:
    return text[0] == "#" and not is_error(text.upper()) and not text[1:].isdigit()
