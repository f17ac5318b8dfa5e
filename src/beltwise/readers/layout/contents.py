"""Decide which of a file's sheets and tables are read, and say why the others are not."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from math import isclose

from beltwise.errors import RefusedFile
from beltwise.readers.account import Rejection
from beltwise.readers.kinds import THICKNESS
from beltwise.readers.layout.axes import length_of
from beltwise.readers.layout.headers import is_value
from beltwise.readers.layout.labels import Surroundings
from beltwise.readers.layout.matrices import Matrix
from beltwise.readers.layout.search import SheetLayout
from beltwise.readers.layout.tables import Table
from beltwise.readers.result import ReadingWarning
from beltwise.readers.sheets import Sheet
from beltwise.readers.vocabulary import Vocabulary

# A sheet of notes has fewer numbers than this.
_MANY_VALUES = 20
# Two sections of one belt mostly read within this share of each other.
_ALIKE, _MOSTLY = 0.3, 0.75
_SKIP_ADVICE = "To stop hearing of it, name it in reading.skip_sheets in site.toml."


@dataclass
class Contents:
    tables: list[Table | Matrix] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[ReadingWarning] = field(default_factory=list)

    def pass_over(self, location: str, why: str) -> None:
        self.warnings.append(ReadingWarning("table_not_read", location, why))


def find_contents(sheets: list[Sheet], vocabulary: Vocabulary, skip: tuple[str, ...]) -> Contents:
    contents, layouts = Contents(), []
    for sheet in sheets:
        if sheet.name and any(fnmatchcase(sheet.name.lower(), each.lower()) for each in skip):
            contents.notes.append(f"Passed over {sheet.locate()}, as site.toml says.")
        else:
            layouts.append(SheetLayout(sheet, vocabulary))
    covers = [each.as_cover() for each in layouts if not (each.has_table or each.sheet.hidden)]
    # Only where one sheet speaks for the workbook: several may describe several belts.
    speaking = [cover for cover in covers if cover.labels] or [c for c in covers if c.captions]
    cover = speaking[0] if len(speaking) == 1 else Surroundings()
    for layout in layouts:
        _enter(layout, cover, contents)
    if not any(each.has_table and not each.sheet.hidden for each in layouts):
        raise RefusedFile(_why_no_table(layouts, vocabulary))
    _drop_other_matrices(contents)
    return contents


def _enter(layout: SheetLayout, cover: Surroundings, contents: Contents) -> None:
    sheet = layout.sheet
    contents.notes += [f"Passed over a stray cell at {sheet.locate(n)}." for n in sheet.stray_lines]
    if not layout.has_table:
        _account_for_other_sheet(layout, contents)
    elif sheet.hidden:
        why = f"It holds a table but is hidden. Unhide it to have it read. {_SKIP_ADVICE}"
        contents.pass_over(sheet.locate(), why)
    else:
        try:
            contents.tables += layout.tables(cover)
        except RefusedFile as error:
            contents.rejections.append(Rejection(sheet, str(error)))


def _account_for_other_sheet(layout: SheetLayout, contents: Contents) -> None:
    sheet, header = layout.sheet, layout.nearest_header()
    values = sum(is_value(cell) for row in layout.top for cell in row.cells)
    nearly = header and len(header.missing) == 1 and len(header.fields) >= 3
    if nearly and values and not sheet.hidden:
        contents.rejections.append(Rejection(sheet, _what_is_missing(layout)))
    elif values >= _MANY_VALUES and not sheet.hidden:
        why = f"It holds numbers, but no table of {layout.vocabulary.kind.name}. {_SKIP_ADVICE}"
        contents.pass_over(sheet.locate(), why)
    elif layout.top:
        contents.notes.append(f"Passed over {sheet.locate()}, which holds no table.")


def _what_is_missing(layout: SheetLayout) -> str:
    header = layout.nearest_header()
    assert header is not None
    others = f" (its other headers: {', '.join(header.unused[:12])})" if header.unused else ""
    return (
        f"{layout.sheet.locate(header.rows[0].line)}: the header has no "
        f"{' or '.join(header.missing)}{others}; rename a column, or give the site's header "
        f"under [columns.{layout.vocabulary.kind.name}] in site.toml"
    )


def _why_no_table(layouts: list[SheetLayout], vocabulary: Vocabulary) -> str:
    if hidden := next((each for each in layouts if each.has_table), None):
        return f"its only table is on {hidden.sheet.locate()}, which is hidden; unhide it"
    if not any(each.top for each in layouts):
        return "it is empty"
    kind = vocabulary.kind
    headers = [(header, each) for each in layouts if (header := each.nearest_header())]
    matrix = ", and no matrix of positions against dates" if kind is THICKNESS else ""
    if headers:
        header, layout = min(headers, key=lambda pair: len(pair[0].missing))
        if not matrix or len(header.missing) <= 2:
            return _what_is_missing(layout)
    return (
        f"it has no header row with {', '.join(column.name for column in kind.required)}{matrix}; "
        f"if the site's headers differ, give them under [columns.{kind.name}] in site.toml"
    )


def _drop_other_matrices(contents: Contents) -> None:
    matrices = [table for table in contents.tables if isinstance(table, Matrix)]
    for matrix in matrices:
        if matrix.is_of_bottom_cover:
            why = "This matrix is named as the bottom cover's, and only the top cover is followed."
        elif any(other is not matrix and _is_derived(matrix, other) for other in matrices):
            why = (
                "This matrix is named as wear, a rate or the like, and another has the same "
                "surveys, so it is taken to be worked out from that one."
            )
        else:
            continue
        contents.tables = [table for table in contents.tables if table is not matrix]
        contents.pass_over(matrix.sheet.locate(matrix.stretch.rows[0].line), why)


def _is_derived(matrix: Matrix, other: Matrix) -> bool:
    """Named so, covering the same surveys, and too unlike to be another section of the belt."""
    if matrix.signs_of_derivation <= other.signs_of_derivation or other.is_of_bottom_cover:
        return False
    if not matrix.places.keys() <= other.places.keys():
        return False
    pairs = [(length_of(v), length_of(other.places[k])) for k, v in matrix.places.items()]
    alike = [isclose(a, b, rel_tol=_ALIKE) for a, b in pairs if a is not None and b is not None]
    return sum(alike) < _MOSTLY * len(matrix.places)
