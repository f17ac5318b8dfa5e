"""Signals as delimited text, with or without a header, a preamble or a time column."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from beltwise.readers.signals.channels import (
    RATE_NAME,
    BadRecording,
    Channel,
    channels_of_array,
    with_time_axis,
)
from beltwise.text import open_text

_HEAD_LINES = 200
_UNIT_IN_HEADER = re.compile(r"(.*?)\s*[(\[](.+)[)\]]")
_STATED_RATE = re.compile(
    rf"\W*(?:{RATE_NAME.pattern})[\s:=,;]+(?P<rate>\d+(\.\d+)?)[\s,;]*(?P<kilo>k)?(hz)?[\s,;]*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Dialect:
    delimiter: str | None
    """None for runs of spaces."""
    decimal: str

    def split(self, line: str) -> list[str]:
        if self.delimiter is None:
            return [field.strip('"') for field in line.split()]
        fields = next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))
        return [field.strip() for field in fields]

    def is_number(self, field: str) -> bool:
        try:
            float(field.replace(self.decimal, "."))
        except ValueError:
            return False
        return True


def read_text(path: Path, max_values: int) -> list[Channel]:
    text = open_text(path.read_bytes()).read().lstrip("\ufeff").rstrip(" \n\x1a")
    lines = text.split("\n", _HEAD_LINES)[:_HEAD_LINES]
    dialect = _find_dialect(lines)
    width = len(dialect.split(lines[-1]))
    if width * (text.count("\n") + 1) > max_values:
        raise BadRecording(f"holds more than {max_values:,} values")
    start = _first_data_line(lines, dialect)
    if len(dialect.split(text.rpartition("\n")[2])) < len(dialect.split(lines[start])):
        raise BadRecording("is cut short: its last line is incomplete")
    table = pd.read_csv(
        io.StringIO(text.split("\n", start)[-1]),
        sep=dialect.delimiter or r"\s+",
        decimal=dialect.decimal,
        header=None,
        skipinitialspace=True,
        low_memory=False,
    )
    if width > 16 * len(table):
        return with_time_axis(list(channels_of_array(table.dropna(axis=1).to_numpy(float))))
    headers = _headers(lines[:start], dialect, width)
    rate_hz = _stated_rate(lines[:start])
    columns = zip(table.items(), headers, strict=False)
    return with_time_axis([_channel(c, header, dialect, rate_hz) for (_, c), header in columns])


def _find_dialect(lines: list[str]) -> _Dialect:
    body = "\n".join(lines[len(lines) // 2 :])
    for delimiter in ";\t":
        if delimiter in lines[-1].strip():
            return _Dialect(delimiter, "," if "," in body else ".")
    if re.search(r'"-?\d+,\d+"', body):
        return _Dialect(",", ",")
    # No whole number is written 054 or -0, and no decimal fraction has a sign.
    if re.search(r",0\d|-0,\d", body) and not re.search(r"\.|,[-+ ]|,\d*,", body):
        return _Dialect(None if " " in lines[-1].strip() else ";", ",")
    if "," in lines[-1]:
        return _Dialect(",", ".")
    return _Dialect(None if " " in lines[-1].strip() else ";", ".")


def _first_data_line(lines: list[str], dialect: _Dialect) -> int:
    """The first line that has numbers wherever the lines further down do."""
    probes = [[dialect.is_number(field) for field in dialect.split(line)] for line in lines[-3:]]
    pattern = max(probes, key=sum)
    if not any(pattern):
        raise BadRecording("holds no columns of numbers")
    start = next(
        index
        for index, line in enumerate(lines)
        if [dialect.is_number(field) for field in dialect.split(line)] == pattern
    )
    # pandas heads unnamed columns 0, 1, 2.
    is_numbered = dialect.split(lines[start]) == [str(n) for n in range(max(len(pattern), 2))]
    return start + (is_numbered and start + 1 < len(lines))


def _headers(preamble: list[str], dialect: _Dialect, width: int) -> list[str]:
    """The line of names above the data, with the units of a line that lies between."""
    above = [line.lstrip("#% ") for line in preamble if line.strip()]
    rows = [dialect.split(line) for line in above[-2:] if not _STATED_RATE.fullmatch(line)]
    rows = [row for row in rows if len(row) == width]
    if not rows or all(map(dialect.is_number, rows[-1])):
        return [""] * width
    if len(rows) == 2 and re.fullmatch(r"[(\[]?(m?s|m?g|m?m/s.{0,2})[)\]]?", rows[1][0]):
        return [f"{name} ({unit.strip('()[]')})" for name, unit in zip(*rows, strict=True)]
    return rows[-1]


def _stated_rate(preamble: list[str]) -> float | None:
    stated = next(filter(None, map(_STATED_RATE.fullmatch, preamble)), None)
    return float(stated["rate"]) * (1000 if stated["kilo"] else 1) if stated else None


def _channel(column: pd.Series, header: str, dialect: _Dialect, rate_hz: float | None) -> Channel:
    with_unit = _UNIT_IN_HEADER.fullmatch(header)
    names = (header, with_unit[1]) if with_unit else (header,) if header else ()
    unit = with_unit[2] if with_unit else None
    if column.dtype.kind not in "fiu":
        text = column.astype(str).str.replace(dialect.decimal, ".")
        column = pd.to_numeric(text, errors="coerce")
        if column.isna().all() and ":" in str(text.iloc[0]):
            return Channel(_seconds(text), (*names, "time"), unit="s", is_axis=True)
    samples = column.to_numpy(float)
    if np.isnan(samples).all():
        return Channel(samples[:0], names, is_axis=True)
    return Channel(samples, names, rate_hz, unit)


def _seconds(times: pd.Series) -> np.ndarray:
    """Seconds from the first of a column of clock times, or nothing if it is other text."""
    clock = pd.to_timedelta(times.str.extract(r"(\d+:\d\d:\d\d\.?\d*)")[0], errors="coerce")
    seconds = (clock - clock.iloc[0]).dt.total_seconds().to_numpy() % 86_400
    return seconds if seconds[-1] > 0 else seconds[:0]
