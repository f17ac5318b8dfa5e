"""Look inside a zipped workbook before calamine does.

calamine gives a formula without a stored value as an empty cell, and holds a sheet as one
rectangle, which a stray cell far away makes enormous. Both are put right in the XML.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from beltwise.errors import RefusedFile
from beltwise.readers.cells import NO_STORED_VALUE, column_index, column_letters
from beltwise.readers.formats.ods_merges import Merges, ods_merges
from beltwise.readers.limits import MEGABYTE, check_sheet_cells, past_limit
from beltwise.settings.reading import ReadingSettings

SKIPPED_ROWS = "\ue000skipped rows:"
"""Begins the one cell of a row that stands for a long run of empty rows."""

_MARKER = NO_STORED_VALUE.encode()
_UNREAD_PARTS = ("docProps/", "xl/theme/", "xl/media/", "xl/charts/", "xl/drawings/", "Pictures/")
# Deflate packs at most a thousand to one.
_HARMLESS_PACKED_BYTES = 20_000
# A rectangle of this many cells takes calamine about 30 MB.
_SMALL_RECTANGLE = 1_000_000

_FORMULA_CELL = re.compile(
    rb"<(?P<ns>(?:\w+:)?)c (?P<attributes>[^<>]*)><(?P=ns)f(?:[^<>]*/>|[^<>]*>[^<]*</(?P=ns)f>)"
    rb"(?:<(?P=ns)v ?/>|<(?P=ns)v>(?P<zero>0)?</(?P=ns)v>)?</(?P=ns)c>"
)
_FAR_CELL = re.compile(rb' r="(?:[A-Z]{3}|[A-Z]+[0-9]{4})')
_FILLED_CELL = re.compile(rb'( r=")([A-Z]{1,3})([0-9]{1,9})("[^<>]*+(?<!/)>(?!</))')
_ODS_ROW = re.compile(
    rb'<table:table-row [^<>]*?number-rows-repeated="([0-9]{3,})"[^<>]*>(.*?)</table:table-row>',
    re.DOTALL,
)
_ODS_WIDE_GAP = re.compile(
    rb'columns-repeated="([0-9]{3,})"[^<>]*(?:[^/]>|/><table:table-cell [^<>]*value)'
)
_ODS_CELL = re.compile(rb'<table:table-cell [^<>]*(?:table:formula=|value-type="error")[^<>]*>')


@dataclass(frozen=True)
class Package:
    data: bytes
    counts_days_from_1904: bool = False
    true_lines: dict[int, int] = field(default_factory=dict)
    """Where empty stretches were closed up: the line that each row had before."""
    true_columns: dict[int, int] = field(default_factory=dict)
    ods_merges: dict[str, Merges] = field(default_factory=dict)


class _Parts:
    """The members of a zipped workbook, unpacked when they are asked for."""

    def __init__(self, data: bytes, limits: ReadingSettings) -> None:
        self._data, self._archive = data, zipfile.ZipFile(io.BytesIO(data))
        members = [m for m in self._archive.infolist() if not m.filename.startswith(_UNREAD_PARTS)]
        self.names = [member.filename for member in members]
        size_mb = sum(member.file_size for member in members) / MEGABYTE
        if size_mb > limits.max_unpacked_mb:
            what = f"it unpacks to {size_mb:,.0f} MB"
            raise past_limit(what, "max_unpacked_mb", limits.max_unpacked_mb)
        self._read: dict[str, bytes] = {}
        # A part that understates its size fails its checksum here, before calamine unpacks it.
        for member in members:
            if member.compress_size > _HARMLESS_PACKED_BYTES:
                self.read(member.filename)

    def read(self, name: str) -> bytes:
        if name not in self._read:
            with self._archive.open(name) as part:
                self._read[name] = part.read(self._archive.getinfo(name).file_size + 1)
        return self._read[name]

    def repacked(self, mended: dict[str, bytes]) -> bytes:
        if all(self.read(name) == xml for name, xml in mended.items()):
            return self._data
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name in self.names:
                archive.writestr(name, mended.get(name) or self.read(name))
        return packed.getvalue()


def prepare(data: bytes, limits: ReadingSettings) -> Package:
    parts = _Parts(data, limits)
    if "content.xml" in parts.names:
        content = parts.read("content.xml")
        mended = parts.repacked({"content.xml": _mend_ods(content, limits)})
        return Package(mended, ods_merges=ods_merges(content))
    if not any(name.startswith("xl/") for name in parts.names):
        raise RefusedFile("it is an archive or a document, not a workbook; unpack or export it")
    return _prepare_excel(parts, limits)


def _prepare_excel(parts: _Parts, limits: ReadingSettings) -> Package:
    book = parts.read("xl/workbook.xml") if "xl/workbook.xml" in parts.names else b""
    from_1904 = re.search(rb'date1904="(?:1|true)"', book) is not None
    uncalculated = re.search(rb'fullCalcOnLoad="(?:1|true)"', book) is not None
    sheets = {
        name: _mark_formulas(parts.read(name), uncalculated)
        for name in parts.names
        if name.startswith("xl/worksheets/") and name.endswith(".xml")
    }
    if not any(_FAR_CELL.search(xml) and _is_sparse(xml, limits) for xml in sheets.values()):
        return Package(parts.repacked(sheets), from_1904)
    used = [_used(xml) for xml in sheets.values()]
    lines = _closed_up(line for lines, _ in used for line in lines)
    columns = _closed_up(column for _, columns in used for column in columns)
    for own_lines, own_columns in filter(all, used):
        check_sheet_cells(lines[max(own_lines)] * (columns[max(own_columns)] + 1), limits)

    def move(cell: re.Match[bytes]) -> bytes:
        letters = column_letters(columns[column_index(cell[2].decode())])
        return b"%s%s%d%s" % (cell[1], letters.encode(), lines[int(cell[3])], cell[4])

    moved = {name: _FILLED_CELL.sub(move, xml) for name, xml in sheets.items()}
    return Package(parts.repacked(moved), from_1904, _inverse(lines), _inverse(columns))


def _mark_formulas(xml: bytes, uncalculated: bool) -> bytes:
    """Some programs store nothing for a formula, and some store 0 and ask for a recalculation."""

    def mark(cell: re.Match[bytes]) -> bytes:
        stores_empty_text = (
            b't="str"' in cell["attributes"] and b"v" in cell[0].rpartition(b"f>")[2]
        )
        if (cell["zero"] and not uncalculated) or (stores_empty_text and not cell["zero"]):
            return cell[0]
        ns, attributes = cell["ns"], re.sub(rb' ?\bt="\w*"', b"", cell["attributes"])
        return b'<%sc %s t="str"><%sv>%s</%sv></%sc>' % (ns, attributes, ns, _MARKER, ns, ns)

    return _FORMULA_CELL.sub(mark, xml) if b"<f" in xml or b":f" in xml else xml


def _used(xml: bytes) -> tuple[set[int], set[int]]:
    """The lines and the columns that hold anything."""
    lines, letters = set(), set()
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[2])
        lines.add(cell[3])
    return set(map(int, lines)), {column_index(each.decode()) for each in letters}


def _is_sparse(xml: bytes, limits: ReadingSettings) -> bool:
    lines, columns = _used(xml)
    check_sheet_cells(len(lines) * len(columns), limits)
    rectangle = max(lines, default=0) * (max(columns, default=0) + 1)
    return rectangle > max(_SMALL_RECTANGLE, 2 * len(lines) * len(columns))


def _closed_up(numbers: Iterable[int]) -> dict[int, int]:
    """New numbers that shorten each long gap, though not to nothing: gaps part tables."""
    closed, last, place = {}, 0, 0
    for number in sorted(set(numbers)):
        place += min(number - last, 3)
        closed[number], last = place, number
    return closed


def _inverse(numbers: dict[int, int]) -> dict[int, int]:
    return {new: old for old, new in numbers.items()}


def _mend_ods(xml: bytes, limits: ReadingSettings) -> bytes:
    repeated_rows = 0

    def shorten(row: re.Match[bytes]) -> bytes:
        nonlocal repeated_rows
        if b"value-type" in row[2]:
            repeated_rows += int(row[1])
            return row[0]
        cell = b'<table:table-cell office:value-type="string" office:string-value="%s%s"/>'
        return b"<table:table-row>%s</table:table-row>" % cell % (SKIPPED_ROWS.encode(), row[1])

    xml = _ODS_CELL.sub(_mend_ods_cell, _ODS_ROW.sub(shorten, xml))
    widest = max(
        map(int, _ODS_WIDE_GAP.findall(xml)),
        default=_widest(xml.split(b"</table:table-row>", 50)[:-1]),
    )
    check_sheet_cells((xml.count(b"</table:table-row>") + repeated_rows) * widest, limits)
    return xml


def _widest(rows: Sequence[bytes]) -> int:
    return max((row.count(b"office:value-type") for row in rows), default=1)


def _mend_ods_cell(cell: re.Match[bytes]) -> bytes:
    """Have an error read as the text that it shows, and mark a formula without a value."""
    tag = cell[0]
    if b'value-type="error"' in tag:
        bare = re.sub(rb' office:(?:value-type|string-value|value)="[^"]*"', b"", tag)
        return bare.replace(b"-cell ", b'-cell office:value-type="string" ', 1)
    if b"office:value-type" in tag or not tag.endswith(b"/>"):
        return tag
    return tag[:-2] + b' office:value-type="string" office:string-value="%s"/>' % _MARKER
