"""Decide which of a file's sheets and tables are read, and say why the others are not."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from beltwise.errors import RefusedFile
from beltwise.readers.account import Rejection
from beltwise.readers.headers import is_value
from beltwise.readers.kinds import THICKNESS
from beltwise.readers.labels import Surroundings
from beltwise.readers.layout import SheetLayout
from beltwise.readers.matrices import Matrix
from beltwise.readers.result import ReadingWarning
from beltwise.readers.sheets import Sheet
from beltwise.readers.tables import Table
from beltwise.readers.vocabulary import Vocabulary

# A sheet of notes has fewer numbers than this.
_MANY_VALUES = 20
_SKIP_ADVICE = "To stop hearing of it, name it in reading.skip_sheets in site.toml."


@dataclass
class Contents:
    tables: list[Table | Matrix] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[ReadingWarning] = field(default_factory=list)

    def pass_over(self, location: str, why: str) -> None:
        self.warnings.append(ReadingWarning("sheet_not_read", location, why))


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
    _drop_derived(contents)
    return contents


def _enter(layout: SheetLayout, cover: Surroundings, contents: Contents) -> None:
    sheet = layout.sheet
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


def _drop_derived(contents: Contents) -> None:
    """A matrix of wear or rates that was worked out from another holds no new readings."""
    matrices = [table for table in contents.tables if isinstance(table, Matrix)]
    for matrix in matrices if len(matrices) > 1 else ():
        signs = matrix.signs_of_derivation
        if any(m.signs_of_derivation < signs and matrix.places <= m.places for m in matrices):
            contents.tables = [table for table in contents.tables if table is not matrix]
            contents.pass_over(
                matrix.sheet.locate(matrix.head.row.line),
                "This matrix is named as wear, a rate or the like, and another has the same "
                "surveys, so it is taken to be worked out from that one.",
            )
