import io
import zipfile
from datetime import date

import openpyxl.chart
import pytest
import xlsxwriter
from odf import opendocument, table

from beltwise.readers.formats.packages import prepare
from beltwise.settings.reading import ReadingSettings
from tests.readers.forms import as_ods, as_xlsx, column, facts, read, reasons, refusal, with_xml

HEADER = ["conveyor_id", "install_date", "test_date", "position_mm", "thickness_mm"]
BODY = [["CV01", date(2023, 11, 20), date(2024, 1, 15), at, 17.5] for at in (450, 900, 1350)]
CLEAN = facts(read("thickness", as_xlsx([HEADER, *BODY])))
SHEET = "xl/worksheets/sheet1.xml"


def edited(**cells):
    def edit(book):
        for address, value in cells.items():
            book.active[address] = value

    return as_xlsx([HEADER, *BODY], edit)


def test_an_error_and_a_formula_without_a_value_are_rejected_at_their_cells():
    reading = read("thickness", edited(E2="#VALUE!", E4="=18-0.5"))
    assert reading.rejected["source_cell"].to_pylist() == ["E2", "E4"]
    assert "spreadsheet error" in reasons(reading)[0]
    assert "recalculate" in reasons(reading)[1]


def test_a_stored_result_is_read_and_stored_empty_text_is_no_reading():
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([HEADER, *BODY]):
            sheet.write_row(line, 0, list(map(str, row[:4])) + row[4:])
        sheet.write_formula("E2", "=18-1", value=17)
        sheet.write_formula("E3", "=18-2")  # Stores 0 and asks for a recalculation.
        sheet.write_formula("E4", '=""', value="x")
    reading = read("thickness", with_xml(out.getvalue(), SHEET, b"<v>x</v>", b"<v></v>"))
    assert reading.rows["thickness_mm"].to_pylist() == [17]
    assert reading.rejected["source_cell"].to_pylist() == ["E3"]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (b'table:formula="of:=1+1"/>', "recalculate"),
        (
            b'xmlns:calcext="urn:calcext" office:value-type="string" office:string-value="" '
            b'calcext:value-type="error"><text:p>#DIV/0!</text:p></table:table-cell>',
            "spreadsheet error",
        ),
    ],
)
def test_the_same_in_opendocument(cell, cause):
    old = b'office:value-type="float" office:value="17.5"/>'
    data = with_xml(as_ods([HEADER, BODY[0]]), "content.xml", old, cell)
    assert cause in reasons(read("thickness", data))[0]


@pytest.mark.parametrize("address", ["A1048576", "XFD1", "XFD1048576"])
def test_a_stray_cell_far_away_leaves_the_sheet_small(address):
    data = edited(**{address: " "})
    assert facts(read("thickness", data)) == CLEAN
    package = prepare(data, ReadingSettings())
    assert len(package.true_lines) < 10


def test_a_far_cell_keeps_its_address():
    reading = read("thickness", edited(D1048576=5, E1048576=4))
    assert reading.rows["source_cell"].to_pylist() == ["E2", "E3", "E4"]
    assert reading.rejected["source_cell"].to_pylist() == ["A1048576"]


@pytest.mark.parametrize("stray", ["x", 4, "`"])
@pytest.mark.parametrize("address", ["A1048576", "XFD1048576"])
def test_a_stray_cell_is_not_a_row(address, stray):
    def edit(book):
        book.active[address] = stray

    reading = read("idlers", as_xlsx([["idler_id", "frame"], ["A1", 1]], edit))
    assert column(reading, "idler_id") == ["A1"]
    assert "row 1048576" in reading.notes[-1]


def test_a_row_after_a_million_empty_ones_in_opendocument():
    gap = b"<table:table-row><table:table-cell/></table:table-row>"
    long_gap = gap.replace(b"-row>", b'-row table:number-rows-repeated="1048572">', 1)
    data = with_xml(as_ods([HEADER, *BODY[:2], [], BODY[2]]), "content.xml", gap, long_gap)
    reading = read("thickness", data)
    assert facts(reading) == CLEAN
    assert reading.rows["source_line"].to_pylist() == [2, 3, 1_048_576]


def test_limits_name_their_setting():
    def refused(data, **limit):
        return f"reading.{next(iter(limit))}" in refusal("thickness", data, reading=limit)

    padded = with_xml(edited(), SHEET, b"<sheetData>", b"<sheetData>" + b" " * 2_000_000)
    assert refused(padded, max_unpacked_mb=1)
    assert refused(b"\n" * 1_000_001, max_file_mb=1)
    assert refused(edited(), max_sheet_cells=19)
    assert refused(edited(E2="wet", E3="wet"), max_rejected_rows=1)
    row = b"<table:table-row>"
    repeated = row.replace(b">", b' table:number-rows-repeated="1000000">')
    data = with_xml(as_ods([HEADER, *BODY * 2]), "content.xml", row, repeated)
    assert refused(data, max_sheet_cells=ReadingSettings().max_sheet_cells)


def test_cells_on_a_diagonal_are_refused_before_their_rectangle_is_made():
    def diagonal(book):
        for step in range(10, 6000):
            book.active.cell(step, step, 1)

    assert "max_sheet_cells" in refusal("thickness", as_xlsx([HEADER, *BODY], diagonal))


def test_merged_cells_stand_for_their_rows():
    def merge(book):
        for cells in ("A2:A4", "B2:B4", "C2:C4"):
            book.active.merge_cells(cells)

    assert facts(read("thickness", as_xlsx([HEADER, *BODY], merge))) == CLEAN


@pytest.mark.parametrize("empty_rows", [1, 7, 5000])
def test_merged_cells_of_an_ods_stand_for_their_rows(empty_rows):
    book = opendocument.load(io.BytesIO(as_ods({"Notes": [["None"]], "R&D": [[], HEADER, *BODY]})))
    blank, _, first, *below = book.getElementsByType(table.Table)[1].childNodes
    blank.setAttribute("numberrowsrepeated", empty_rows)
    for cell in first.childNodes[:3]:
        cell.setAttribute("numberrowsspanned", 3)
    for row in below:
        for cell in row.childNodes[:3]:
            row.removeChild(cell)
        row.insertBefore(table.CoveredTableCell(numbercolumnsrepeated=3), row.firstChild)
    saved = io.BytesIO()
    book.save(saved)
    assert facts(read("thickness", saved.getvalue())) == CLEAN


def test_merged_tonnes_are_not_counted_twice():
    rows = [["conveyor_id", "start_date", "end_date", "tonnes"]]
    rows += [[name, date(2027, 1, 1), date(2027, 2, 1), 500] for name in ("A1", "A2")]
    reading = read("plans", as_xlsx(rows, lambda book: book.active.merge_cells("D2:D3")))
    assert reasons(reading) == ["tonnes is missing"]


def test_notes_and_charts_are_passed_over_and_every_table_is_read():
    def add_chart(book):
        chart = openpyxl.chart.LineChart()
        chart.add_data(openpyxl.chart.Reference(book["A"], 5, 2, 5, 3))
        book.create_chartsheet("Chart").add_chart(chart)

    sheets = {"Notes": [["Gauge UT-2"]], "A": [HEADER, *BODY[:2]], "B": [HEADER, BODY[2]], "C": []}
    reading = read("thickness", as_xlsx(sheets, add_chart))
    assert facts(reading) == CLEAN
    assert reading.warnings == ()


def test_a_sheet_that_is_nearly_a_table_is_not_passed_over_unless_the_site_says():
    data = as_xlsx({"A": [HEADER, *BODY], "Old 2": [[*HEADER[:4], "Dicke"], *BODY]})
    assert (
        "sheet 'Old 2', row 1: the header has no thickness_mm"
        in reasons(read("thickness", data))[0]
    )
    assert facts(read("thickness", data, reading={"skip_sheets": ["old *"]})) == CLEAN


def test_a_hidden_table_is_reported_and_not_read():
    def hide(book):
        book["Draft"].sheet_state = "hidden"

    reading = read("thickness", as_xlsx({"A": [HEADER, *BODY], "Draft": [HEADER, *BODY]}, hide))
    assert facts(reading) == CLEAN
    assert [warning.location for warning in reading.warnings] == ["sheet 'Draft'"]


def test_true_is_not_one():
    reading = read("thickness", edited(E2=True, E3=1))
    assert reading.rejected["value"].to_pylist() == ["TRUE"]


def test_a_number_in_a_cell_is_never_in_doubt():
    reading = read("thickness", edited(D2=1.234, D3="1.250,5"))
    assert column(reading, "position_mm") == [1.234, 1250.5, 1350]


def test_an_archive_is_not_a_workbook():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("surveys.csv", "a,b")
    assert "unpack" in refusal("thickness", out.getvalue())
