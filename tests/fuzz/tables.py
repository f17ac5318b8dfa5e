"""Fuzz the table reader: `python -m tests.fuzz.tables [EXAMPLES] [PROPERTY...]`.

Keep what it finds in tests/readers/test_fuzz_findings.py.
"""

import sys
from datetime import date, datetime, time

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from beltwise.errors import RefusedFile
from beltwise.readers import row_schema
from beltwise.readers.formats import delimited
from beltwise.readers.kinds import KINDS
from tests.readers import test_matrices, test_tables
from tests.readers.forms import FORMATS, as_csv, as_xlsx, read

WORDS = [
    *("", " ", "-", "n/a", "Total", "Min", "#REF!", "# note", "<3", "1,234", "1.234", "18,1", "mm"),
    *("01/02/2024", "13/01/2024", "Conveyor:", "Install date", "Section: B", "Position (in)"),
    *("Date", "Wear", "Units", "Start date", '"', "a\nb", "sep=;", "12:00", "²", "٣", "1e400"),
]
PIECES = [
    *"0123456789-/.,: T+'eE<",
    *("00", "12", "31", "2024", "Jan", " PM", "Z", " t", "é", "2024-01-31", "31/01/2024", "10:30"),
]
spellings = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)
cells = st.one_of(
    st.sampled_from([*WORDS, date(2024, 1, 2), datetime(1, 1, 1), time(3), 0, 45000, True]),
    st.floats(-1e20, 1e20),
    spellings,
)
layouts = st.sampled_from(
    [("thickness", rows) for rows in test_matrices.LAYOUTS.values()]
    + [("movements", rows) for rows in test_tables.LAYOUTS.values()]
)
places = st.integers(0, 1 << 16)


def outcome(kind, data, **site):
    """The reading, which must be well formed, or None for a refusal."""
    try:
        reading = read(kind, data, timezone="Australia/Sydney", **site)
    except RefusedFile:
        return None
    reading.rows.validate(full=True)
    assert reading.rows.schema == row_schema(KINDS[kind])
    assert not any(reading.rows[column.name].null_count for column in KINDS[kind].required)
    return reading


@given(layouts, st.lists(st.tuples(places, places, cells), max_size=6), st.booleans())
def changed_cells_never_crash(layout, changes, as_workbook):
    kind, rows = layout[0], [list(row) for row in layout[1]]
    for line, index, cell in changes:
        row = rows[line % len(rows)]
        index %= len(row) + 1
        row[index : index + 1] = [cell]
    outcome(kind, as_xlsx(rows) if as_workbook else as_csv(rows))


@given(layouts, st.sampled_from(FORMATS), st.lists(st.tuples(places, st.binary(max_size=3))))
def changed_bytes_never_crash(layout, save, changes):
    data = bytearray(save(layout[1]))
    for place, new in changes[:4]:
        data[place % len(data) : place % len(data) + 1] = new
    outcome(layout[0], bytes(data))


@given(st.lists(spellings, min_size=1, max_size=4), st.sampled_from([0, 2, 3]))
def text_and_workbooks_agree(values, index):
    """Text is converted by Arrow in bulk, and a workbook's cells singly."""
    rows = [["start_time", "end_time", "tonnes", "movement_id", "route"]]
    for value in values:
        rows.append(["2024-01-31 10:30", "2024-01-31", "5", "M1", "A1"])
        rows[-1][index] = value
    site = {"date_order": "day-first", "reading": {"decimal_mark": "point"}}
    both = [outcome("movements", data, **site) for data in (as_csv(rows, ";"), as_xlsx(rows))]
    text, book = (each and each.rows.drop_columns("source_sheet").to_pylist() for each in both)
    assert text == book


@given(st.lists(st.text('a1," \n#', max_size=8), max_size=4), st.integers(5, 200))
def junk_lines_lose_no_good_row(junk, block):
    delimited.BLOCK_CHARACTERS = block
    good = [f'2024-01-31,2024-01-31,{1000 + n},"A1,B2"' for n in range(len(junk) + 1)]
    lines = [line for pair in zip(good, [*junk, ""], strict=True) for line in pair]
    reading = outcome("movements", "\n".join(["start,end,tonnes,route", *lines]))
    assert reading.rows["tonnes"].to_pylist() == [1000 + n for n in range(len(good))]


@given(st.sampled_from(["dates across", "dates down", "no corner", "summaries"]), places, cells)
def one_changed_reading_leaves_the_others(layout, place, cell):
    rows = [list(row) for row in test_matrices.LAYOUTS[layout]]
    readings = {reading for row in test_matrices.READINGS for reading in row}
    spots = [(row, i) for row in rows for i, value in enumerate(row) if value in readings]
    row, index = spots[place % len(spots)]
    row[index] = cell
    reading = outcome("thickness", as_xlsx(rows), date_order="day-first")
    found = {tuple(row.values())[:5] for row in reading.rows.to_pylist()}
    assert len(found & set(test_matrices.CLEAN)) >= len(spots) - 1


@given(test_matrices.decorated_surveys(), st.sampled_from(FORMATS))
def planted_surveys_are_recovered(survey, save):
    reading = outcome("thickness", save(survey[1]), date_order="day-first")
    assert test_matrices.surveyed(reading) == survey[0]


if __name__ == "__main__":
    examples = int(sys.argv[1]) if sys.argv[1:] else 2000
    options = settings(
        max_examples=examples, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    properties = {name: f for name, f in list(globals().items()) if hasattr(f, "hypothesis")}
    for name in sys.argv[2:] or properties:
        print(name, flush=True)
        options(properties[name])()
