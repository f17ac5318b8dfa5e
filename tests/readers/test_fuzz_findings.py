"""What tests/fuzz/tables.py has found."""

from tests.readers.forms import as_xlsx, read, reasons

LABELS = [["Conveyor:", "CV01"], ["Install date:", "2023-11-20"]]


def test_a_ditto_mark_among_the_first_readings_is_not_a_row_of_inches():
    rows = [*LABELS, ["Position", "2024-01-15", "2024-05-14"], [450, 18, '"'], [900, 17, 16]]
    reading = read("thickness", as_xlsx(rows))
    assert reading.rows["thickness_mm"].to_pylist() == [18, 17, 16]
    assert reasons(reading) == ["thickness_mm '\"' is not a number"]
