"""Delimited text. Arrow splits the regular lines, and Python's csv the few others."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from beltwise.errors import RefusedFile
from beltwise.readers.sheets import Block, Integers, Row, Sheet
from beltwise.readers.values.distinct import matching
from beltwise.text import text_opener

BLOCK_CHARACTERS = 1 << 22
_LONGEST_LINE = 100_000
_MOST_LINES_IN_A_VALUE = 50
# A spreadsheet with a stray cell in its last row saves a million lines of bare separators.
_MOST_LINES_TAKEN_SINGLY = 2_000_000
_WIDEST_FOR_ARROW = 200
_SAMPLE_LINES = 40
# Commas come last: they are also found in numbers and routes.
_SEPARATORS = "\t;|,"
_DECLARATION = re.compile(r'"?sep=([,;|\t:~^])"?[,;\t]*$', re.IGNORECASE)
_UNCLOSED = "a quote is opened and never closed"


class DelimitedText(Sheet):
    def __init__(self, data: bytes, is_header: Callable[[str], object]) -> None:
        self._open = text_opener(data)
        sample = list(islice(filter(str.strip, _lines(self._open())), _SAMPLE_LINES))
        if not sample:
            raise RefusedFile("it is empty")
        declared = _DECLARATION.match(sample[0])
        self.separator = declared[1] if declared else _likeliest_separator(sample, is_header)
        self.comma_separated = self.separator == ","
        self._splitter = _Splitter(self.separator)

    def rows(self) -> Iterator[Row]:
        lines = _lines(self._open())
        ahead = deque(islice(lines, _MOST_LINES_IN_A_VALUE))
        number = 1
        while ahead:
            used = 1
            if ahead[0].strip(self.separator) and not _DECLARATION.match(ahead[0]):
                row = self._splitter.row(number, ahead)
                used += row.extra_lines
                if any(row.cells):
                    yield row
            for _ in range(used):
                ahead.popleft()
                ahead.extend(islice(lines, 1))
            number += used

    def blocks(self, after_line: int, width: int) -> Iterator[Block]:
        stream = self._open()
        deque(islice(_lines(stream), after_line), maxlen=0)
        line = after_line + 1
        while text := _whole_records(stream):
            count = text.count("\n") + (not text.endswith("\n"))
            block = self._splitter.block(text, np.arange(line, line + count), width)
            last = block.irregular.get(line + count - 1)
            if last and len(last.cells) < width and not text.endswith("\n"):
                cut_off = replace(last, fault="the file ends in the middle of this row")
                block = replace(block, irregular={**block.irregular, last.line: cut_off})
            yield block
            line += count


def _without_padding(text: str) -> str:
    for padding in "\0\ufeff\x1a":
        # Looking first is many times quicker than a `replace` that finds nothing.
        text = text.replace(padding, "") if padding in text else text
    return text


def _read_line(stream: TextIO) -> str:
    line = stream.readline(_LONGEST_LINE)
    if len(line) == _LONGEST_LINE:
        raise RefusedFile(f"it has a line of over {_LONGEST_LINE:,} characters, so is not a table")
    return line


def _lines(stream: TextIO) -> Iterator[str]:
    """For the top of a file and for matrices. A long table's body goes by blocks."""
    for line in islice(iter(partial(_read_line, stream), ""), _MOST_LINES_TAKEN_SINGLY):
        yield _without_padding(line.removesuffix("\n"))
    if stream.read(1):
        raise RefusedFile(f"it has over {_MOST_LINES_TAKEN_SINGLY:,} lines, and is no plain table")


def _whole_records(stream: TextIO) -> str:
    """The next block of text, ending at a line's end and, if possible, outside quotes."""
    parts = [stream.read(BLOCK_CHARACTERS), _read_line(stream)]
    quotes = sum(part.count('"') for part in parts)
    while quotes % 2 and len(parts) < _MOST_LINES_IN_A_VALUE:
        parts.append(_read_line(stream))
        quotes += parts[-1].count('"')
    return _without_padding("".join(parts))


def _likeliest_separator(sample: list[str], is_header: Callable[[str], object]) -> str:
    """The one that shows the most headers or, failing that, the most rows of one width."""

    def merit(separator: str) -> tuple[int, int]:
        rows = [_split(line, separator) for line in sample]
        headers = sum(bool(is_header(c)) for row in rows for c in row if not c[:1].isdigit())
        return headers, max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    present = [each for each in _SEPARATORS if any(each in line for line in sample)]
    return max(present, key=merit) if len(present) > 1 else next(iter(present), ",")


def _split(record: str, separator: str) -> list[str]:
    if '"' in record:
        with suppress(csv.Error):
            return next(csv.reader([record], delimiter=separator, skipinitialspace=True))
    return record.split(separator)


class _Splitter:
    def __init__(self, separator: str) -> None:
        self.separator = separator
        self._escaped = re.escape(separator) if separator != "\t" else r"\t"
        other = f'[^{self._escaped}"]'
        self._field = f'(?:"(?:[^"]|"")*"{other}*|(?:{other}[^{self._escaped}]*)?)'

    @cached_property
    def _closed(self) -> re.Pattern[str]:
        # Possessive, so that a line of many quotes cannot make it backtrack.
        sep = self._escaped
        field = f'(?: *+"(?:[^"]|"")*+"[^{sep}"]*+| *+(?:[^{sep}"][^{sep}]*+)?+)'
        return re.compile(f"{field}(?:{sep}{field})*+")

    def row(self, number: int, lines: Iterable[str]) -> Row:
        """The record that begins with the first line, and takes more if a value spans them."""
        taken: list[str] = []
        for line in islice(lines, _MOST_LINES_IN_A_VALUE):
            taken.append(line)
            record = "\n".join(taken)
            if '"' not in record or self._closed.fullmatch(record):
                cells = _split(record, self.separator)
                # Two stray quotes can swallow the whole rows between them.
                whole = sum(each.count(self.separator) >= len(cells) - 1 > 0 for each in taken)
                if len(taken) == 1 or (whole < 2 and self._is_strictly_quoted(record)):
                    return Row(number, cells, extra_lines=len(taken) - 1)
                break
        return Row(number, taken[0].split(self.separator), _UNCLOSED)

    def _is_strictly_quoted(self, record: str) -> bool:
        reader = csv.reader([record], delimiter=self.separator, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            return bool(next(reader))
        return False

    def block(self, text: str, lines: Integers, width: int) -> Block:
        text = text if text.endswith("\n") else f"{text}\n"
        data = text.encode()
        codes = np.frombuffer(data, np.uint8)
        if ((codes[:-1] == ord(" ")) & (codes[1:] == ord('"'))).any():
            text = re.sub(f'(?m)(^|{self._escaped}) +"', r'\1"', text)
            data = text.encode()
        last_line = text[text.rfind("\n", 0, -1) + 1 : -1]
        with suppress(pa.ArrowInvalid):
            table = self._by_arrow(data, width)
            if table.num_rows == len(lines) and self._closed.fullmatch(last_line):
                columns = [column.combine_chunks() for column in table.columns]
                return _without_empty_rows(Block(lines, columns))
        return self._irregular_block(pc.split_pattern([text[:-1]], "\n").flatten(), lines, width)

    def _irregular_block(self, texts: pa.Array, lines: Integers, width: int) -> Block:
        typical = _split(texts[len(texts) // 2].as_py(), self.separator)
        trailing = 0 if any(typical[width:]) else max(len(typical) - width, 0)
        regular = np.zeros(len(texts), dtype=bool)
        if 1 < width + trailing <= _WIDEST_FOR_ARROW:
            field, separator = self._field, self._escaped
            pattern = f"^{field}(?:{separator}{field}){{{width - 1}}}{separator}{{{trailing}}}$"
            regular = matching(texts, pattern).copy()
        filled = matching(texts, f"[^{self._escaped}]")
        regular &= filled
        rows, free = [], 0
        others = np.flatnonzero(~regular & filled)
        for index, text in zip(others.tolist(), texts.take(others).to_pylist(), strict=True):
            if index >= free:
                rows.append(self.row(int(lines[index]), _from(texts, index, text)))
                free = index + 1 + rows[-1].extra_lines
                regular[index:free] = False
        joined = "\n".join(["", *texts.filter(regular).to_pylist(), ""])
        table = self._by_arrow(joined.encode(), width + trailing)
        columns = [
            pa.concat_arrays([*column.chunks, pa.array([r.at(i) for r in rows], pa.string())])
            for i, column in enumerate(table.columns[:width])
        ]
        numbers = np.concatenate([lines[regular], np.array([r.line for r in rows], np.int64)])
        odd = {row.line: row for row in rows if row.fault or len(row.cells) != width}
        return Block(numbers, columns, odd).take(np.argsort(numbers))

    def _by_arrow(self, data: bytes, width: int) -> pa.Table:
        names = [str(index) for index in range(width)]
        return arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            arrow_csv.ParseOptions(delimiter=self.separator),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )


def _without_empty_rows(block: Block) -> Block:
    filled = np.flatnonzero(sum(pc.binary_length(column).to_numpy() for column in block.columns))
    return block if len(filled) == len(block.lines) else block.take(filled)


def _from(texts: pa.Array, index: int, first: str) -> Iterator[str]:
    yield first
    yield from texts[index + 1 : index + _MOST_LINES_IN_A_VALUE].to_pylist()
