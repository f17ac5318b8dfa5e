"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from beltwise.errors import RefusedFile
from beltwise.readers.cells import Cell, column_letters
from beltwise.readers.formats.ods_merges import Merges
from beltwise.readers.formats.packages import SKIPPED_ROWS, Package, prepare
from beltwise.readers.limits import check_sheet_cells
from beltwise.readers.sheets import Row, Sheet
from beltwise.settings.reading import ReadingSettings

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_STRAY_GAP_ROWS = 100
_LOCKED = "it is protected by a password; save a copy without one"


class Worksheet(Sheet):
    def __init__(self, name: str, hidden: bool, rows: list[Row], package: Package) -> None:
        self.name, self.hidden, self._rows = name, hidden, rows
        self.stray_lines = []
        while len(rows) > 1 and _is_stray(rows[-1], rows[-2]):
            self.stray_lines.append(rows.pop().line)
        self.counts_days_from_1904 = package.counts_days_from_1904
        self._true_columns = package.true_columns

    def rows(self) -> Iterator[Row]:
        return iter(self._rows)

    def letters(self, index: int) -> str:
        return column_letters(self._true_columns.get(index, index))


def _is_stray(row: Row, above: Row) -> bool:
    return row.line - above.line > _STRAY_GAP_ROWS and sum(map(bool, row.texts())) <= 1


def open_workbook(data: bytes, limits: ReadingSettings, repeat_numbers: bool) -> list[Sheet]:
    """A merged cell stands for each row that it spans, unless it is a number that is summed."""
    with _explaining_damage(data):
        package = prepare(data, limits) if data.startswith(b"PK") else Package(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(package.data))
        sheets: list[Sheet] = []
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                rows = _rows(*_load(book, about.name, package), package, limits, repeat_numbers)
                hidden = about.visible != SheetVisibleEnum.Visible
                sheets.append(Worksheet(about.name, hidden, rows, package))
        return sheets


@contextmanager
def _explaining_damage(data: bytes) -> Iterator[None]:
    try:
        yield
    except (RefusedFile, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    # A panic in calamine is not an Exception.
    except BaseException as error:
        if isinstance(error, PasswordError) or _ENCRYPTED in data:
            raise RefusedFile(_LOCKED) from None
        raise RefusedFile(f"it is a damaged or incomplete workbook ({error})") from None


def _load(book: CalamineWorkbook, name: str, package: Package) -> tuple[CalamineSheet, Merges]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), package.ods_merges.get(
            name, []
        )
    return sheet, sheet.merged_cell_ranges


def _rows(
    sheet: CalamineSheet,
    merges: Merges,
    package: Package,
    limits: ReadingSettings,
    repeat_numbers: bool,
) -> list[Row]:
    if sheet.start is None:
        return []
    check_sheet_cells(sheet.height * sheet.width, limits)
    top, left = sheet.start
    by_line: dict[int, list[Cell]] = {}
    skipped = 0
    grid: list[list[Any]] = sheet.to_python(preserve_errors=True)
    for number, cells in enumerate(grid, top + 1):
        if isinstance(cells[0], str) and cells[0].startswith(SKIPPED_ROWS):
            skipped += int(cells[0].removeprefix(SKIPPED_ROWS)) - 1
        elif cells.count("") < len(cells):
            by_line[package.true_lines.get(number, number) + skipped] = _plain(cells, left)
    _fill_merges(by_line, merges, package, repeat_numbers)
    return [Row(line, cells) for line, cells in by_line.items()]


def _plain(cells: list[Any], left: int) -> list[Cell]:
    if not {CellError, bool}.isdisjoint(map(type, cells)):
        cells = [
            c.value if isinstance(c, CellError) else str(c).upper() if isinstance(c, bool) else c
            for c in cells
        ]
    return [""] * left + cells if left else cells


def _fill_merges(
    by_line: dict[int, list[Cell]], merges: Merges, package: Package, repeat_numbers: bool
) -> None:
    moved = {true: index for index, true in package.true_columns.items()}
    for (top, first), (bottom, last) in merges:
        cells, index = by_line.get(top + 1, []), moved.get(first, first)
        if index >= len(cells):
            continue
        value = cells[index]
        if isinstance(value, date):
            # One date over two columns of readings.
            stop = min(index + last - first + 1, len(cells))
            cells[index:stop] = [value] * (stop - index)
        if repeat_numbers or not isinstance(value, int | float):
            for line in range(top + 2, min(bottom + 1, top + len(by_line)) + 1):
                if line in by_line and by_line[line][index] == "":
                    by_line[line][index] = value
