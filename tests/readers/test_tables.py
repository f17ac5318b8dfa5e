import io
from datetime import date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from beltwise.errors import UsageError
from beltwise.readers import row_schema, settings_key
from beltwise.readers.formats import delimited
from beltwise.readers.kinds import KINDS, VIBRATION_WITH_SAMPLES
from beltwise.settings import Settings
from tests.readers.forms import FORMATS, as_csv, as_xlsx, column, facts, read, reasons, refusal

HEADER = ["movement_id", "start_time", "end_time", "tonnes", "product", "equipment_ids"]
BODY = [
    [f"00{n}", datetime(2024, 1, n, 2), datetime(2024, 1, n, 9), 1000.5 * n, "Fines", "A1,B2"]
    for n in range(1, 5)
]
TEXT = as_csv([HEADER, *BODY]).decode().replace("\r", "")
LINES = TEXT.splitlines(keepends=True)
CLEAN = facts(read("movements", TEXT))


def with_line(line):
    """The clean file with another fourth line in it."""
    return "".join([*LINES[:3], f"{line}\n", *LINES[3:]])


def as_parquet(columns):
    out = io.BytesIO()
    pq.write_table(pa.table(columns), out)
    return out.getvalue()


def test_a_clean_file():
    assert CLEAN[1] == {
        "start_time": datetime(2024, 1, 2, 2),
        "end_time": datetime(2024, 1, 2, 9),
        "tonnes": 2001,
        "equipment_ids": "A1,B2",
        "movement_id": "002",
        "product": "Fines",
        "source": None,
        "destination": None,
    }


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
@pytest.mark.parametrize("save", FORMATS)
def test_every_kind_reads_its_own_example(kind, save):
    rows = [[c.name for c in kind.columns], [c.example for c in kind.columns]]
    reading = read(kind, save(rows))
    assert reading.rows.schema == row_schema(kind)
    [row] = facts(reading)
    assert all((row[c.name] is None) == (c.example == "") for c in kind.columns)


LAYOUTS = {
    "titles": [["Movement export"], ["Date:", date(2024, 2, 1)], [], HEADER, *BODY],
    "indented": [[], *(["", "", *row] for row in [HEADER, *BODY])],
    "reversed": [row[::-1] for row in [HEADER, *BODY]],
    "words": [["Movement ID", "START", "End time ", "Tonnage (t)", "Product", "Route"], *BODY],
    "blank rows": [HEADER, BODY[0], [], [" "], [""] * 6, *BODY[1:], [""] * 6],
    "totals": [HEADER, *BODY[:2], ["Subtotal Jan", "", "", 5], *BODY[2:], ["TOTAL", "", "", 9]],
    "footer": [
        HEADER,
        *BODY,
        ["Exported on", "01/02/2024"],
        ["(4 rows affected)"],
        ["Page 1 of 1"],
    ],
    "comments": [["# from the historian, v2"], HEADER, BODY[0], ["#restated"], *BODY[1:]],
    "note beside a gap": [[*HEADER, ""], BODY[0], [*[""] * 6, "ask Jo"], *BODY[1:]],
    "units row": [HEADER, ["", "local", "", "t"], *BODY],
    "group row": [["", "When", "", "What"], HEADER, *BODY],
    "two rows": [
        ["Movement", "Start", "End", "Tonnes", "Product", "Equipment"],
        ["ID", "time", "time", "", "", "IDs"],
        *BODY,
    ],
    "repeated header": [HEADER, *BODY[:2], HEADER, *BODY[2:]],
    "reordered part way": [HEADER, *BODY[:2], *(row[::-1] for row in [HEADER, *BODY[2:]])],
    "same column twice": [[*row, row[3]] for row in [HEADER, *BODY]],
    "unknown column": [["Remarks", *HEADER], *(["Total stop at noon", *row] for row in BODY)],
    "trailing separators": [HEADER, *([*row, ""] for row in BODY)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("save", FORMATS)
def test_layouts_give_the_clean_result(save, layout):
    assert facts(read("movements", save(LAYOUTS[layout]))) == CLEAN


TEXTS = {
    "semicolons": as_csv([HEADER, *BODY], ";"),
    "tabs": as_csv([HEADER, *BODY], "\t"),
    "bars": as_csv([HEADER, *BODY], "|"),
    "declared": b"sep=;\n" + as_csv([HEADER, *BODY], ";"),
    "semicolons in routes": TEXT.replace('"A1,B2"', "A1;B2;"),
    "mixed line ends": TEXT.replace("\n", "\r", 2).replace("\n", "\r\n", 1),
    "no last line end": TEXT.rstrip(),
    "spaces": TEXT.replace(",", ", "),
    "byte order mark": TEXT.replace("movement_id", '"movement_id"').encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "windows": f"Müller – März\n{TEXT}".encode("cp1252"),
    "code fence": f"```csv\n{TEXT}```\n",
    "header over two lines": TEXT.replace("start_time", '"start\ntime"'),
    "newline in quotes": TEXT.replace("Fines", '"Fines\n"'),
    "guarded ids": TEXT.replace("001,", '"=""001""",'),
    "comment with a quote": with_line('# the 6" chute, "old'),
}


@pytest.mark.parametrize("form", TEXTS)
def test_forms_of_text_give_the_clean_result(form):
    assert facts(read("movements", TEXTS[form])) == CLEAN


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('009,2024-01-09,2024-01-10,5,Fines,"A1,B2', "never closed"),
        ('009,2024-01-09,2024-01-10,5,"Fines,A1', "never closed"),
        ("009,2024-01-09,2024-01-10,5,5,Fines,A1", "7 cells and the header 6"),
        ("009,2024-01-09,2024-01-10", "3 cells and the header 6"),
        ("009;2024-01-09;2024-01-10;5;Fines;A1", "1 cell and the header 6"),
        ("009,2024-01-09,2024-01-10,#N/A,Fines,A1", "spreadsheet error"),
        ("#N/A,2024-01-09,2024-01-10,5,Fines,A1", "spreadsheet error"),
        (",,,4000,,", "start_time is missing"),
    ],
)
@pytest.mark.parametrize("block", [1 << 20, 70])
def test_a_bad_line_costs_only_itself(monkeypatch, block, line, reason):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", block)
    reading = read("movements", with_line(line))
    assert reading.rows["source_line"].to_pylist() == [2, 3, 5, 6]
    assert reading.rejected["source_line"].to_pylist() == [4]
    assert reason in reasons(reading)[0]
    assert reading.rows_read == 5


def test_two_stray_quotes_do_not_swallow_the_rows_between():
    text = 'idler_id,frame,bearing\nA1,1,"63\nA2,2,63\nA3,3,63"\n'
    reading = read("idlers", text)
    assert reading.rows["idler_id"].to_pylist() == ["A2", "A3"]
    assert reading.rejected["source_line"].to_pylist() == [2]


def test_lines_are_counted_through_a_value_that_spans_them():
    reading = read("movements", TEXT.replace("Fines", '"Fines\nwet"', 1))
    assert reading.rows["source_line"].to_pylist() == [2, 4, 5, 6]


def test_short_rows_load_with_a_warning_but_a_cut_off_file_loses_its_last():
    reading = read("conveyors", "conveyor_id,belt_width_mm,duty\nA1,1800\nA2,1800,Yard\nA3,900")
    assert reading.rows["conveyor_id"].to_pylist() == ["A1", "A2"]
    assert [warning.location for warning in reading.warnings] == ["line 2"]
    assert reasons(reading) == ["the file ends in the middle of this row"]


def test_a_late_value_settles_the_blocks_before_it(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 100)
    early = "01/02/2024 1:00;01/02/2024 2:00;1.234;A1\n" * 20
    text = f"start;end;tonnes;route\n{early}01/13/2024 1:00;01/13/2024 2:00;0,5;A1\n"
    first = facts(read("movements", text))[0]
    assert (first["start_time"], first["tonnes"]) == (datetime(2024, 1, 2, 1), 1234)


@pytest.mark.parametrize(
    ("header", "written", "name", "value"),
    [
        ("Belt width (in)", 72, "belt_width_mm", 1828.8),
        ('Belt width (")', 72, "belt_width_mm", 1828.8),
        ("belt_width_m", 1.8, "belt_width_mm", 1800),
        ("Belt length [ft]", 1000, "belt_length_m", 304.8),
        ("Belt Speed (ft/min)", 1000, "belt_speed_m_s", 5.08),
        ("Speed m/s", 4.2, "belt_speed_m_s", 4.2),
        ("Lead time in weeks", 10, "lead_time_days", 70),
        ("Top cover (mm, when new)", 18, "top_cover_mm", 18),
    ],
)
def test_units_in_headers(header, written, name, value):
    rows = [["conveyor_id", header], ["A1", written]]
    if name != "belt_width_mm":
        rows = [[*rows[0], "belt_width_mm"], [*rows[1], 900]]
    assert column(read("conveyors", as_csv(rows)), name) == [value]


def test_units_in_a_row_or_a_column_of_their_own():
    head = "conveyor_id,start_date,end_date,tonnes"
    row = "A1,2024-01-01,2024-12-31,2.5"
    assert column(read("plans", f"{head}\n,,,kt\n{row}\n"), "tonnes") == [2500]
    assert column(read("plans", f"{head},UoM\n{row},Mt\n{row},t\n"), "tonnes") == [2.5e6, 2.5]
    assert column(read("plans", f"{head} (Mt)\n{row}\n"), "tonnes") == [2.5e6]
    assert "two different units" in refusal("plans", f"{head} (t)\n,,,kt\n{row}\n")
    assert "'MT' is not a unit" in refusal("plans", f"{head} (MT)\n{row}\n")


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("_time", " time (UTC)"),
        TEXT.replace("_time", "_time_utc"),
        f"All times UTC\n{TEXT}",
    ],
)
def test_a_header_or_caption_can_name_the_clock(text):
    assert facts(read("movements", text, timezone="Australia/Perth")) == CLEAN


@pytest.mark.parametrize("save", [as_csv, as_xlsx])
def test_dates_and_times_in_columns_of_their_own(save):
    rows = [
        ["Start Date", "Start Time", "End Date", "End Time", "Tonnes", "Route"],
        [date(2024, 1, 31), time(23), date(2024, 2, 1), time(1, 30), 5, "A1"],
    ]
    [row] = facts(read("movements", save(rows)))
    assert row["start_time"] == datetime(2024, 1, 31, 23)
    assert row["end_time"] == datetime(2024, 2, 1, 1, 30)


def test_the_sites_own_headers_come_first():
    text = TEXT.replace("tonnes", "Net Wt (kt)").replace("product", "tonnes")
    reading = read("movements", text, columns={"movements": {"tonnes": "net wt (kt)"}})
    assert column(reading, "tonnes") == [1000 * row["tonnes"] for row in CLEAN]


def test_a_missing_column_is_named_with_the_fix():
    message = refusal("movements", TEXT.replace("tonnes", "Net Wt"))
    assert all(part in message for part in ["line 1", "no tonnes", "Net Wt", "[columns.movements]"])


def test_two_columns_that_differ_under_one_name_are_refused():
    assert "both tonnes" in refusal("movements", TEXT.replace("movement_id", "Tonnes"))


@pytest.mark.parametrize("columns", [{"movement": {}}, {"movements": {"tons": "Net"}}])
def test_a_slip_in_the_mapping_is_a_usage_error(columns):
    with pytest.raises(UsageError, match="did you mean"):
        read("movements", TEXT, columns=columns)


def test_a_detail_above_a_narrow_table_is_not_its_header():
    text = "Date,2024-01-01\nStart date,Name\n2024-03-08,Total\nExported on,2024-01-01\n"
    assert column(read("shutdowns", text), "name") == ["Total"]


def test_a_total_or_a_sign_off_is_not_an_id():
    text = "idler_id,roll_diameter_mm\nLEFT,152\nTotal,152\nPrepared by J Smith\n"
    assert column(read("idlers", text), "idler_id") == ["LEFT"]


@pytest.mark.parametrize("save", FORMATS)
def test_a_header_alone_is_no_rows(save):
    assert facts(read("movements", save([HEADER]))) == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \r\n\n", "empty"),
        (b"%PDF-1.7", "PDF"),
        (b"<html><table>", "web page"),
        (b"\x1f\x8b\x08", "archive"),
        (b"PAR1 and no more", "damaged"),
        (as_xlsx([HEADER])[:900], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (b"x" * 200_000, "not a table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused_with_the_cause(data, cause):
    assert cause in refusal("movements", data)


def test_typed_parquet():
    perth = pa.timestamp("ns", "Australia/Perth")
    data = as_parquet(
        {
            "movement_id": [7, 8],
            "start_time": pa.array([datetime(2024, 1, 1, 2)] * 2, pa.timestamp("ns")).cast(perth),
            "end_time": pa.array([datetime(2024, 1, 1, 17), None], pa.timestamp("ms")),
            "tonnes": [Decimal("1.234"), Decimal(1)],
            "product": pa.array(["Fines", None]).dictionary_encode(),
            "equipment_ids": [["a1", "b2"], ["c3"]],
        }
    )
    reading = read("movements", data, timezone="Australia/Perth")
    [row] = reading.rows.to_pylist()
    assert row | {"tonnes": 0, "movement_id": ""} == CLEAN[0] | {
        "tonnes": 0,
        "movement_id": "",
        "source_sheet": None,
        "source_line": 1,
        "source_cell": None,
    }
    assert (row["tonnes"], row["movement_id"]) == (1.234, "7")
    assert reasons(reading) == ["end_time is missing"]


def test_parquet_of_single_precision_and_of_samples():
    data = as_parquet(
        {
            "idler_id": pa.array(["A1", "A2"], pa.large_string()),
            "recorded_at": [date(2024, 1, 1)] * 2,
            "rpm": pa.array([530.1, float("nan")], pa.float32()),
            "samples": [[0.1], [0.2]],
        }
    )
    assert column(read(VIBRATION_WITH_SAMPLES, data), "rpm") == [530.1, None]


def test_the_key_changes_only_for_the_kinds_that_a_setting_touches():
    def changed(**settings):
        site = Settings.model_validate(settings)
        return {k for k in KINDS if settings_key(k, site) != settings_key(k, Settings())}

    assert changed(timezone="Australia/Perth") == KINDS.keys() - {"conveyors", "idlers"}
    assert changed(columns={"plans": {"tonnes": "Budget"}}) == {"plans"}
    assert changed(reading={"thickness_unit": "in"}) == {"thickness"}
    assert changed(reading={"decimal_mark": "comma"}) == KINDS.keys()
    assert changed(name="Port") == set()


def test_a_column_can_name_the_clock():
    text = TEXT.replace("product", "Time zone").replace("Fines", "UTC")
    starts = column(read("movements", text, timezone="Australia/Perth"), "start_time")
    assert starts == [row["start_time"] for row in CLEAN]


def test_a_zone_that_is_not_the_sites_nor_an_offset_is_refused():
    text = TEXT.replace("_time", " time (CST)")
    assert column(read("movements", text, timezone="America/Chicago"), "start_time")[0].hour == 8
    assert "in CST" in refusal("movements", text, timezone="Australia/Perth")


def test_strength_by_its_trade_name():
    text = "conveyor_id,belt_width_mm,belt_strength_kn_m\nA1,900,ST 1250\nA2,900,EP800/4\n"
    assert column(read("conveyors", text), "belt_strength_kn_m") == [1250, 800]
