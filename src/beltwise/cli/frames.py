"""Printing a DataFrame, for `predict` and `evaluate`."""

from __future__ import annotations

from typing import TYPE_CHECKING, TextIO

from beltwise.report.plain_text import table_lines, write_csv

if TYPE_CHECKING:
    import pandas as pd


def print_table(frame: pd.DataFrame) -> None:
    numeric = [column.dtype.kind in "iuf" for _, column in frame.items()]
    print(*table_lines(list(frame.columns), _cells(frame, "z#.4g"), numeric), sep="\n")


def print_csv(frame: pd.DataFrame, file: TextIO) -> None:
    write_csv(file, list(frame.columns), _cells(frame, ""))


def _cells(frame: pd.DataFrame, float_format: str) -> list[list[str | None]]:
    def text(value: object) -> str | None:
        if value is None or value != value:
            return None
        return format(value, float_format if isinstance(value, float) else "")

    return [list(map(text, row)) for row in frame.itertuples(index=False)]
