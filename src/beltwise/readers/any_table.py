"""Read a table whose columns are not known beforehand, for `beltwise evaluate`."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from beltwise.errors import RefusedFile
from beltwise.readers.cells import Cell, means_nothing, text_of
from beltwise.readers.formats.opening import open_sheets, refusing
from beltwise.readers.kinds import Column, Kind
from beltwise.readers.sheets import Row, Sheet
from beltwise.readers.units import spelling_key
from beltwise.readers.values.conventions import decimal_mark_poll
from beltwise.readers.values.numbers import NumberParser, Numbers
from beltwise.readers.vocabulary import Vocabulary
from beltwise.settings import Settings

_ROWS_SEARCHED_FOR_HEADER = 30
# With a few words among many numbers, the words are slips, and the column is no category.
_LEAST_SHARE_OF_NUMBERS = 0.8


def read_any_table(
    name: str, data: bytes, settings: Settings, wanted: Sequence[str], text: Sequence[str]
) -> pd.DataFrame:
    """The table whose header best matches `wanted`; those columns are named as they are there.

    A column of numbers becomes floats, unless it is among `text`. Raises RefusedFile.
    """
    columns = tuple(Column(header, "text", "", "") for header in wanted)
    vocabulary = Vocabulary(Kind("table", "", columns), ())
    with refusing(name):
        sheet, header = _find_header(open_sheets(data, vocabulary, settings), wanted)
        rows = [row for row in sheet.rows() if row.line > header.line]
        for row in rows:
            if row.fault or any(row.texts()[len(header.cells) :]):
                why = row.fault or "it has more values than the header has names"
                raise RefusedFile(f"{sheet.locate(row.line)}: {why}")
        titles = _titles(header, wanted)
        cells = {index: [row.at(index) for row in rows] for index in titles}
        numbers = _numbers(sheet, {i: cells[i] for i in titles if titles[i] not in text}, settings)
        for index, column in numbers.items():
            for place in [*column.faults, *np.flatnonzero(column.bounds)]:
                raise RefusedFile(
                    f"{sheet.locate(rows[place].line, index)}: {titles[index]} holds numbers, but "
                    f"'{text_of(cells[index][place])}' is not one. Correct or clear it, or use "
                    "--exclude or --category on the column"
                )
    values = {i: numbers[i].values if i in numbers else _texts(cells[i]) for i in titles}
    return pd.DataFrame(values).rename(columns=titles)


def _find_header(sheets: Sequence[Sheet], wanted: Sequence[str]) -> tuple[Sheet, Row]:
    keys = set(map(spelling_key, wanted))
    options = [
        (sheet, row)
        for sheet in sheets
        if not sheet.hidden
        for row in islice(sheet.rows(), _ROWS_SEARCHED_FOR_HEADER)
    ]
    if not options:
        raise RefusedFile("it is empty")
    return max(options, key=lambda pair: len(keys & set(map(spelling_key, pair[1].texts()))))


def _titles(header: Row, wanted: Sequence[str]) -> dict[int, str]:
    """The name of each column that has one. Row numbers written by R or pandas have none."""
    texts = header.texts()
    loosely = {spelling_key(name): name for name in wanted if name not in texts}
    return {i: loosely.get(spelling_key(text), text) for i, text in enumerate(texts) if text}


def _numbers(sheet: Sheet, cells: dict[int, list[Cell]], settings: Settings) -> dict[int, Numbers]:
    """The columns that hold numbers, read with the decimal mark that they show between them."""

    def read(indexes: Sequence[int]) -> tuple[NumberParser, dict[int, Numbers]]:
        column = Column("a number", "number", "", "")
        parser = NumberParser(column, 1, decimal_mark_poll(settings), sheet.comma_separated)
        return parser, {index: parser.convert(cells[index]) for index in indexes}

    # Only those columns have a say in the decimal mark.
    parser, numbers = read([i for i, found in read(list(cells))[1].items() if _is_numeric(found)])
    try:
        read_again = parser.poll.settle()
    except RefusedFile as error:
        doubt = str(error).partition(";")[0]
        raise RefusedFile(f"{doubt}; say which with --decimal-mark") from None
    return {index: parser.convert(cells[index]) for index in numbers} if read_again else numbers


def _is_numeric(column: Numbers) -> bool:
    count = int(np.isfinite(column.values).sum())
    return count >= _LEAST_SHARE_OF_NUMBERS * (count + len(column.faults))


def _texts(cells: Sequence[Cell]) -> pd.Series:
    texts = (text_of(cell) if cell == cell else "" for cell in cells)
    return pd.Series([None if means_nothing(text) else text for text in texts], dtype=str)
