from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.forms import FORMATS, as_csv, as_xlsx, column, facts, read, reasons, refusal

INSTALLED = date(2023, 11, 20)
DAYS = [date(2024, 1, 15), date(2024, 5, 14), date(2024, 10, 8)]
POSITIONS = [450, 900, 1350]
READINGS = [[18.1, 17.2, 16.9], [17.9, 15.5, 12.25], [18, 17.4, 17.1]]
LABELS = [["Conveyor:", "CV01"], ["Install date:", INSTALLED]]
CLEAN = sorted(
    ("CV01", INSTALLED, day, position, reading)
    for position, row in zip(POSITIONS, READINGS, strict=True)
    for day, reading in zip(DAYS, row, strict=True)
)


def matrix(corner="Position (mm)", days=DAYS, positions=POSITIONS, readings=READINGS):
    return [[corner, *days], *([p, *row] for p, row in zip(positions, readings, strict=True))]


def turned(rows, corner="Date"):
    down = [list(row) for row in zip(*rows, strict=True)]
    return [[corner, *down[0][1:]], *down[1:]]


def surveyed(reading):
    return sorted(tuple(row.values())[:5] for row in facts(reading))


ACROSS, DOWN = matrix(), turned(matrix())
IN_INCHES = matrix(readings=[[0.5] * 3] * 3)
LAYOUTS = {
    "dates across": [*LABELS, [], *ACROSS],
    "dates down": [*LABELS, *DOWN],
    "no corner": [*LABELS, *matrix("")],
    "no corner, dates down": [*LABELS, *turned(ACROSS, "")],
    "corner of both": [*LABELS, *matrix("Position \\ Date")],
    "corner names the dates": [*LABELS, *matrix("Test date")],
    "corner names the positions": [*LABELS, *turned(ACROSS, "Position (mm)")],
    "foreign corner": [*LABELS, *matrix("Messpunkt")],
    "indented": [[], *(["", "", *row] for row in [["Belt wear report"], *LABELS, *ACROSS])],
    "labels in one cell": [["Conveyor: CV01   Installed: 20 Nov 2023"], *ACROSS],
    "labels in one row": [["Conveyor", "CV01", "", "Date installed", "", INSTALLED], *ACROSS],
    "labels over values": [
        ["Conveyor", "Site", "Install date"],
        ["CV01", "Port", INSTALLED],
        *ACROSS,
    ],
    "labels below": [*ACROSS, [], *LABELS],
    "other labels": [
        ["Conveyor name:", "Car dumper 1", "Report date:", date(2024, 12, 1)],
        *LABELS,
        ["Belt width (in)", 72, "Total thickness (mm)", 32],
        ["Last survey", DAYS[-1]],
        *ACROSS,
    ],
    "dates as text": [*LABELS, *matrix(days=["15/01/2024", "14-May-24", "08/10/2024"])],
    "dressed dates": [
        *LABELS,
        *matrix(days=["Survey 1\n15/01/2024", "Test 2 (2024-05-14)", "8 Oct 2024 (mm)"]),
    ],
    "grouped positions": [*LABELS, *turned(matrix(positions=[450, 900, "1,350"]))],
    "numbers among the labels": [*LABELS, ["Belt width", 1800, "Length", 240], *turned(ACROSS, "")],
    "a calibration above": [*LABELS, ["Calibrated", DAYS[0]], [5, 5.01], [10, 10.02], *ACROSS],
    "labels without colons": [["Conveyor CV01"], ["Installed 20/11/2023"], *ACROSS],
    "empty labels": [["Total thickness (in):"], ["Total thickness (in)", "n/a"], *LABELS, *ACROSS],
    "corner names the readings": [*LABELS, *matrix("Thickness (mm)")],
    "trend below": [*LABELS, *DOWN, ["Date", "Min", "Mean"], [DAYS[0], 17, 18], [DAYS[1], 15, 16]],
    "rates below": [*LABELS, *ACROSS, ["Position", "Rate", "R2"], [450, 0.2, 0.9]],
    "dates below": [
        *LABELS,
        *ACROSS,
        ["Next survey", date(2025, 1, 2)],
        ["Date", "Min"],
        [DAYS[0], 17],
    ],
    "bottom cover below": [*LABELS, *ACROSS, ["Bottom cover"], *matrix(readings=[[5] * 3] * 3)],
    "wear beside each date": [
        *LABELS,
        ["Position", *(day for day in DAYS for _ in range(2))],
        ["", *["Thickness", "Wear"] * 3],
        *([row[0], *(x for reading in row[1:] for x in (reading, 1))] for row in ACROSS[1:]),
    ],
    "wear over a summary": [
        *LABELS,
        ["", "Thickness (mm)", "", "", "Wear (mm)"],
        [*ACROSS[0], "Total"],
        *([*row, 1] for row in ACROSS[1:]),
    ],
    "dates as serials": [*LABELS, *matrix(days=[45306, 45426, 45573])],
    "serials down": [*LABELS, *turned(matrix(days=[45306, 45426, 45573]))],
    "units in labels": [*LABELS, *turned(matrix(positions=["450 mm", "90cm", "1.35 m"]))],
    "prefixed positions": [*LABELS, *turned(matrix(positions=["pos_450", "P900", "x = 1350"]))],
    "metres": [*LABELS, *matrix("Position (m)", positions=[0.45, 0.9, 1.35])],
    "metres in a caption": [
        *LABELS,
        ["", "Distance across belt (m)"],
        *turned(matrix(positions=[0.45, 0.9, 1.35])),
    ],
    "units in cells": [*LABELS, *matrix(readings=[[f"{x} mm" for x in row] for row in READINGS])],
    "summaries": [
        *LABELS,
        [*ACROSS[0], "Min", "Wear rate", "Comments"],
        ["Tonnes", 41_000, 45_000, 52_000],
        ["Technician", "AB", "CD", "AB"],
        *([*row, 1, 2, "wet"] for row in ACROSS[1:]),
        ["Average", 17, 16, 15],
        ["Readings were taken at the head pulley"],
    ],
    "summaries, dates down": [
        *LABELS,
        ["Date", "Tonnes (Mt)", *POSITIONS, "MIN"],
        ["Nominal", "", 18.2, 18.1, 18],
        *([row[0], 1.5, *row[1:], 12] for row in DOWN[1:]),
        ["Loss", "", 1, 2, 3],
    ],
    "point numbers too": [*LABELS, *([n or "Point", *row] for n, row in enumerate(ACROSS))],
    "point numbers above": [*LABELS, ["Point", 1, 2, 3], *DOWN],
    "two-row head": [*LABELS, ["Position (mm)", "Thickness (mm)"], *matrix("")],
    "corner under the dates": [
        *LABELS,
        ["Date", *DAYS],
        ["Position", "mm", "mm", "mm"],
        *ACROSS[1:],
    ],
    "head repeated": [*LABELS, *ACROSS[:2], ACROSS[0], *ACROSS[2:]],
    "continued below": [*LABELS, *(r[:3] for r in ACROSS), [], *([r[0], r[3]] for r in ACROSS)],
    "keys in columns": [
        ["conveyor_id", "install_date", "test_date", *POSITIONS],
        *(["CV01", INSTALLED, *row] for row in DOWN[1:]),
    ],
    "keys in columns, dates across": [
        ["Conveyor", "Installed", *ACROSS[0]],
        *(["CV01", INSTALLED, *row] for row in ACROSS[1:]),
    ],
    "wear worked out below": [*LABELS, *ACROSS, ["Wear (mm)"], *matrix(readings=[[1, 2, 3]] * 3)],
    "long, under labels": [
        *LABELS,
        ["Test date", "Position", "Thickness"],
        *(r[2:] for r in CLEAN),
    ],
    "a form for each survey": [
        *LABELS,
        *(
            row
            for n, day in enumerate(DAYS, 1)
            for row in [
                ["Test date:", day],
                ["Position", "Reading"],
                *([r[0], r[n]] for r in ACROSS[1:]),
            ]
        ),
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("save", FORMATS)
def test_layouts_give_the_clean_result(save, layout):
    reading = read("thickness", save(LAYOUTS[layout]))
    assert surveyed(reading) == CLEAN
    assert {(row["measure"], row["section"]) for row in facts(reading)} == {("cover", None)}


def test_decimal_commas_between_semicolons():
    rows = [[str(cell).replace(".", ",") for cell in row] for row in [*LABELS, *matrix("")]]
    assert surveyed(read("thickness", as_csv(rows, ";"))) == CLEAN


def test_each_reading_knows_its_cell():
    row = read("thickness", as_xlsx({"Splice": LAYOUTS["indented"]})).rows.to_pylist()[5]
    assert (row["thickness_mm"], row["source_sheet"], row["source_cell"]) == (12.25, "Splice", "F7")


@pytest.mark.parametrize("save", FORMATS)
def test_bounds_and_zeros_are_kept_blanks_are_no_reading_and_the_rest_is_rejected(save):
    readings = [["<3", 0, "≤ 2,5 mm"], ["-", "n/a", ""], ["wet", "#DIV/0!", ">20"]]
    reading = read("thickness", save([*LABELS, *matrix(readings=readings)]))
    assert reading.rows["thickness_mm"].to_pylist() == [3, 0, 2.5]
    assert reading.rows["is_bound"].to_pylist() == [True, False, True]
    assert reading.rejected["value"].to_pylist() == readings[2]
    assert reading.rejected["source_line"].to_pylist() == [6, 6, 6]


@pytest.mark.parametrize("turn", [lambda rows: rows, turned])
@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    ("axis", "slip"),
    [("days", "31/02/2024"), ("days", ""), ("positions", "9OO"), ("positions", "")],
)
def test_readings_under_a_slip_are_rejected_not_lost(turn, place, axis, slip):
    labels = list({"days": DAYS, "positions": POSITIONS}[axis])
    labels[place] = slip
    reading = read("thickness", as_xlsx([*LABELS, *turn(matrix(**{axis: labels}))]))
    assert (reading.rows.num_rows, reading.rejected.num_rows) == (6, 3)
    assert {tuple(row.values())[:5] for row in reading.rows.to_pylist()} < set(CLEAN)


@pytest.mark.parametrize(
    "rows",
    [
        [["Top cover thickness (inches)"], *LABELS, *IN_INCHES],
        [["Ultrasonic results, inches"], *LABELS, *IN_INCHES],
        [*LABELS, ["Units:", "in"], *IN_INCHES],
        [*LABELS, *IN_INCHES, ["All readings are in inches."]],
        [*LABELS, ["Position (mm)", "Thickness (in)"], ["", *DAYS], *IN_INCHES[1:]],
        [*LABELS, IN_INCHES[0], ["", "in", "in", "in"], *IN_INCHES[1:]],
        [*LABELS, *matrix(readings=[['0.5"'] * 3] * 3)],
    ],
)
def test_inches_where_the_sheet_says(rows):
    reading = read("thickness", as_xlsx(rows))
    assert set(column(reading, "thickness_mm")) == {12.7}
    assert set(column(reading, "position_mm")) == set(POSITIONS)


def test_the_site_gives_the_unit_only_where_the_sheet_does_not():
    site = {"thickness_unit": "in", "position_unit": "cm"}
    plain = [*LABELS, *matrix("Position", readings=[[0.5] * 3] * 3, positions=[45, 90, 135])]
    assert surveyed(read("thickness", as_csv(plain), reading=site))[0][3:] == (450, 12.7)
    stated = [["Thickness (mm)"], *LABELS, *ACROSS]
    assert surveyed(read("thickness", as_csv(stated), reading=site)) == CLEAN


def test_small_positions_beside_inches_are_inches():
    rows = [["Units: inches"], *LABELS, *matrix("Position", positions=[10, 20, 30])]
    assert set(column(read("thickness", as_csv(rows)), "position_mm")) == {254, 508, 762}


@pytest.mark.parametrize(
    ("caption", "site", "measure"),
    [
        ("Wear (mm)", "cover", "wear"),
        ("Readings are total belt thickness", "cover", "total"),
        ("CV01 - total thickness readings", "cover", "total"),
        ("Belt wear report", "cover", "cover"),
        ("Belt thickness report", "total", "total"),
        ("Top cover remaining (mm)", "wear", "cover"),
    ],
)
def test_what_was_measured(caption, site, measure):
    data = as_csv([[caption], *LABELS, *ACROSS])
    reading = read("thickness", data, reading={"thickness_measure": site})
    assert set(column(reading, "measure")) == {measure}


def test_a_long_table_of_wear_beside_the_new_cover():
    rows = [*LABELS, ["Date", "Position", "Top cover (mm)", "Wear (mm)"], [DAYS[0], 450, 18, ">15"]]
    [row] = facts(read("thickness", as_csv(rows)))
    assert (row["thickness_mm"], row["measure"], row["is_bound"]) == (15, "wear", True)


def test_sections_stacked_and_side_by_side():
    stacked = [*LABELS, ["Section:", "A"], *ACROSS, [], ["Section:", "B"], *DOWN]
    beside = [
        *LABELS,
        ["Section:", "A", "", "", "", "Section:", "B"],
        *([*r, "", *r] for r in ACROSS),
    ]
    for rows in (stacked, beside):
        assert column(read("thickness", as_xlsx(rows)), "section") == ["A"] * 9 + ["B"] * 9
    unnamed = read("thickness", as_xlsx([*LABELS, *ACROSS, [], *ACROSS]))
    assert column(unnamed, "section") == [None] * 9 + ["Sheet1 table 2"] * 9


def test_the_next_conveyor_does_not_inherit_an_install_date():
    first = [*LABELS, *ACROSS, ["Conveyor:", "CV02"]]
    both = read("thickness", as_csv([*first, ["Install date:", date(2022, 1, 1)], *ACROSS]))
    assert [row[:2] for row in surveyed(both)[8:10]] == [
        ("CV01", INSTALLED),
        ("CV02", date(2022, 1, 1)),
    ]
    assert "install_date" in refusal("thickness", as_csv([*first, *ACROSS]))


def test_a_cover_sheet_gives_the_labels():
    assert surveyed(read("thickness", as_xlsx({"Belt": LABELS, "Readings": ACROSS}))) == CLEAN


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([LABELS[0], *ACROSS], "row 2: nothing gives this table's install_date"),
        ([LABELS[0], ["Install date:", "", "Gauge:", "UT-2"], *ACROSS], "install_date"),
        ([*LABELS, ["Conveyor:", "CV02"], *ACROSS], "given as 'CV02' here and as 'CV01'"),
        ([*LABELS, *turned(matrix(positions=["P1", "P2", "P3"]))], "numbered 1, 2, 3"),
        ([*LABELS, *matrix("Distance from centre (mm)")], "from the belt's edge"),
        ([*LABELS, *matrix("Position (cubits)")], "'cubits' is not a unit"),
        ([*LABELS, *matrix(days=["01/02/2024", "01/05/2024", "01/08/2024"])], "cell B3"),
    ],
)
def test_what_cannot_be_placed_is_refused(rows, cause):
    assert cause in refusal("thickness", as_xlsx(rows))


def test_one_bad_sheet_costs_only_itself():
    reading = read("thickness", as_xlsx({"A": [*LABELS, *ACROSS], "B": ACROSS}))
    assert reading.rows.num_rows == 9
    assert reading.rejected["source_sheet"].to_pylist() == ["B"]
    assert "conveyor_id" in reasons(reading)[0]


def test_a_sheet_of_rates_is_not_more_readings():
    rates = [*LABELS, *matrix(readings=[["#DIV/0!", 0.1, 0.2]] * 3)]
    reading = read("thickness", as_xlsx({"A": [*LABELS, *ACROSS], "Wear rate": rates}))
    assert surveyed(reading) == CLEAN
    assert [warning.location for warning in reading.warnings] == ["sheet 'Wear rate', row 4"]


def test_a_sheet_named_wear_is_of_wear_only_if_its_readings_grow():
    for readings, measure in [
        ([[0.5, 2, 3]] * 3, "wear"),
        (READINGS, "cover"),
        ([[9, 5, 19]] * 3, "cover"),
    ]:
        data = as_xlsx({"Wear": [*LABELS, *matrix(readings=readings)]})
        assert set(column(read("thickness", data), "measure")) == {measure}


def test_a_label_among_the_rows_applies_from_there():
    changed = date(2024, 6, 1)
    reading = read("thickness", as_csv([*LABELS, *DOWN[:3], ["Install date:", changed], DOWN[3]]))
    assert column(reading, "install_date") == [INSTALLED] * 6 + [changed] * 3
    record = [DAYS[0], 450, 17]
    rows = [
        *LABELS,
        ["Date", "Position", "Thickness"],
        record,
        ["Conveyor: CV02"],
        LABELS[1],
        record,
    ]
    assert column(read("thickness", as_csv(rows)), "conveyor_id") == ["CV01", "CV02"]


def test_sections_under_one_head():
    rows = [*LABELS, ACROSS[0], ["Splice 1"], *ACROSS[1:], ["Splice 2"], *ACROSS[1:]]
    assert column(read("thickness", as_csv(rows)), "section") == ["Splice 1"] * 9 + ["Splice 2"] * 9
    rows = [*LABELS, ACROSS[0], ["Section:", "A"], *ACROSS[1:], ["Section:", "B"], *ACROSS[1:]]
    assert column(read("thickness", as_csv(rows)), "section") == ["A"] * 9 + ["B"] * 9


def test_a_section_is_not_dropped_for_having_wear_in_its_name():
    data = as_xlsx({"Splice": [*LABELS, *ACROSS], "Wear zone": [*LABELS, *ACROSS]})
    assert len(facts(read("thickness", data))) == 18


def test_rows_left_unread_below_a_matrix_are_reported():
    [warning] = read("thickness", as_csv(LAYOUTS["trend below"])).warnings
    assert (warning.kind, warning.location) == ("table_not_read", "line 7")


def test_a_decimal_comma_between_commas_does_not_shift_the_readings():
    data = as_csv([*LABELS, *ACROSS]).replace(b"17.9", b"17,9")
    assert "line 5: the row has more numbers" in refusal("thickness", data)


@st.composite
def decorated_surveys(draw):
    """A planted survey of any size, and the rows of a sheet that holds it."""
    days = sorted(
        draw(st.sets(st.dates(date(2024, 1, 1), date(2031, 1, 1)), min_size=1, max_size=5))
    )
    positions = sorted(draw(st.sets(st.integers(5, 2400), min_size=2, max_size=6)))
    tenths = st.lists(st.integers(0, 250), min_size=len(days), max_size=len(days))
    readings = [[tenth / 10 for tenth in draw(tenths)] for _ in positions]
    spelling = draw(st.sampled_from([None, "%d/%m/%Y", "%d-%b-%y", "%Y.%m.%d"]))
    written = [day.strftime(spelling) if spelling else day for day in days]
    rows = matrix(draw(st.sampled_from(["Position", "Pos. (mm)"])), written, positions, readings)
    if draw(st.booleans()):
        rows = turned(rows, draw(st.sampled_from(["Date", "Survey date", ""])))
    if draw(st.booleans()):
        rows = [[*row, "Min" if row is rows[0] else 4.5] for row in rows]
    extras = st.lists(
        st.sampled_from(
            [[], ["Belt survey 2024"], ["Gauge:", "UT-2"], ["Printed", DAYS[0]], ["Width", 1800]]
        ),
        max_size=3,
    )
    summary = draw(st.sampled_from([[], [["Average", *range(len(rows[0]) - 1)]]]))
    sheet = [*draw(extras), *LABELS, *draw(extras), *rows, *summary, *draw(extras)]
    indent = [""] * draw(st.integers(0, 2))
    planted = sorted(
        ("CV01", INSTALLED, day, position, reading)
        for position, row in zip(positions, readings, strict=True)
        for day, reading in zip(days, row, strict=True)
    )
    return planted, [[*indent, *row] for row in sheet]


@given(decorated_surveys(), st.sampled_from([as_csv, as_xlsx]))
def test_a_planted_survey_is_recovered_however_it_is_laid_out(survey, save):
    planted, rows = survey
    assert surveyed(read("thickness", save(rows), date_order="day-first")) == planted
