"""Each spelling is read both as a workbook's cell and as a line of text, which take other paths."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.readers.forms import as_csv, as_xlsx, column, read, reasons, refusal

both_paths = pytest.mark.parametrize("save", [as_csv, as_xlsx])
NOON = datetime(2024, 1, 31, 12)


def movements(starts=("2024-01-31 12:00",), tonnes=("5",), routes=("A1",), ends=None):
    size = max(len(starts), len(tonnes), len(routes))
    columns = [starts, ends or starts, tonnes, routes]
    rows = zip(*(list(values) * (size // len(values)) for values in columns), strict=True)
    return [["start_time", "end_time", "tonnes", "equipment_ids"], *rows]


@both_paths
@pytest.mark.parametrize(
    ("written", "value"),
    [
        *(("1234.5", 1234.5), ("1234,5", 1234.5), ("1,234.5", 1234.5), ("1.234,5", 1234.5)),
        *(("1 234,5", 1234.5), ("1\u00a0234,5", 1234.5), ("1\u202f234", 1234), ("1’234.5", 1234.5)),
        *(("1,234,567", 1234567), ("1.234.567", 1234567), ("12,34,567", 1234567)),
        *(("0,123", 0.123), ("0.123", 0.123), ("1234.567", 1234.567), (".5", 0.5), ("+5", 5)),
        *(
            ("1.2345E+03", 1234.5),
            ("１２３．５", 123.5),
            ("−12", -12),
            (" 12 ", 12),
            ("-0,123", -0.123),
        ),
        *(("12 t", 12), ("1.5 kt", 1500), ("2500kg", 2.5), ("0.05 Mt", 50_000), ("40 MT", 40)),
    ],
)
def test_spellings_of_a_number(save, written, value):
    assert column(read("movements", save(movements(tonnes=[written]))), "tonnes") == [value]


@both_paths
@pytest.mark.parametrize(
    "written",
    ["12.3.4", "1,23,4", "12 34", "about 5", "5-6", "inf", "1e999", "5 t/h", "5%", "<5", "1_000"],
)
def test_what_is_not_a_number_is_rejected_and_the_rest_load(save, written):
    reading = read("movements", save(movements(tonnes=["5", written, "7"])))
    assert reading.rows["tonnes"].to_pylist() == [5, 7]
    [rejected] = reading.rejected.to_pylist()
    assert (rejected["source_line"], rejected["column"]) == (3, "tonnes")
    assert written in rejected["reason"]


@both_paths
@pytest.mark.parametrize(("other", "value"), [("12.5", 1234), ("12,5", 1.234), ("1,000,000", 1234)])
def test_another_value_settles_1_234(save, other, value):
    assert column(read("movements", save(movements(tonnes=["1,234", other]))), "tonnes")[0] == value


@both_paths
def test_1_234_alone_is_refused_until_the_site_says(save):
    data = save(movements(tonnes=["900", "1,234"]))
    message = refusal("movements", data)
    assert "reading.decimal_mark" in message
    assert "'1,234'" in message
    assert "line 3" in message or "cell C3" in message
    for mark, value in [("point", 1234), ("comma", 1.234)]:
        reading = read("movements", data, reading={"decimal_mark": mark})
        assert column(reading, "tonnes") == [900, value]


def test_1_234_with_a_point_is_plain_only_between_commas():
    rows = movements(tonnes=["1.234", "18.125"])
    for site in ({}, {"decimal_mark": "comma"}):
        assert column(read("movements", as_csv(rows), reading=site), "tonnes") == [1.234, 18.125]
    assert "decimal_mark" in refusal("movements", as_csv(rows, ";"))


@pytest.mark.parametrize("width", ["1,800", "1.800"])
def test_what_a_conveyor_can_be_settles_the_mark(width):
    reading = read("conveyors", f"conveyor_id;belt_width_mm\nCV01;{width}\n")
    assert column(reading, "belt_width_mm") == [1800]


def test_marks_that_conflict_leave_1_234_open():
    data = as_csv(movements(tonnes=["1,5", "2.5", "1,234"]), ";")
    assert "must be written with a decimal" in refusal("movements", data)


@both_paths
@pytest.mark.parametrize(
    "written",
    [
        *("2024-01-31T12:00:00", "2024-01-31 12:00:00.000", "2024/1/31 12:00", "31/01/2024 12:00"),
        *("1/31/2024 12:00:00 PM", "31.01.24 12:00", "31-Jan-24 12:00", "31JAN2024:12:00:00"),
        *("January 31, 2024 12:00 p.m.", "Wed 31st January 2024 12pm", "31 janv. 2024 12h00"),
        *("Wed Jan 31 12:00:00 2024", "12:00 31/01/2024", "20240131T120000", "20240131120000"),
        *("2024-01-31T20:00:00+08:00", "2024-01-31 07:00-0500", "31/01/2024 20:00 AWST"),
        *("2024-01-31 12:00 UTC", "31/01/2024 17:30:00 GMT+5:30", "2024-01-31T12:00Z"),
        *("45322.5", "45322,5", "1706702400", "1706702400000", "1706702400000000000"),
        *(
            "２０２４-０１-３１ １２:００",
            "31/01/2024\u00a012:00",
            "2024年1月31日 12:00",
            "31/01/2024, 12:00",
        ),
        *("31. Januar 2024 12.00", "Jan 31st, 2024 at 12:00", "31/1/2024 1200"),
    ],
)
def test_spellings_of_a_time(save, written):
    assert column(read("movements", save(movements([written]))), "start_time") == [NOON]


@both_paths
def test_midnight_in_its_spellings(save):
    written = ["31/01/2024 12:00 AM", "30/01/2024 24:00", "31/01/2024 0:00:00", "31/01/2024"]
    assert set(column(read("movements", save(movements(written))), "start_time")) == {
        datetime(2024, 1, 31)
    }


@both_paths
@pytest.mark.parametrize(
    "written",
    [
        *("31/02/2024 10:00", "2024-01-31 25:00", "2024-01-31 24:00:30", "2024-01-31 10:61"),
        *("12:00", "Jan-24", "15 Jan 10:15:00", "31/01/2024 13:00 AM", "2024-01-31 12:00 CST"),
        *("0224-01-31 12:00", "1900-01-01 00:00", "2024", "1/2", "2024-01-31 10:00:75"),
    ],
)
def test_what_is_not_a_time_is_rejected(save, written):
    reading = read("movements", save(movements(["2024-01-31 12:00", written])))
    assert reading.rows["start_time"].to_pylist() == [NOON]
    assert written in reasons(reading)[0]


@both_paths
@pytest.mark.parametrize(("other", "month"), [("13/02/2024 1:00", 2), ("02/13/2024 1:00", 1)])
def test_any_date_in_the_file_settles_the_order(save, other, month):
    reading = read("movements", save(movements(["01/02/2024 1:00"], ends=[other])))
    assert column(reading, "start_time")[0].month == month


@both_paths
def test_an_open_order_is_refused_until_the_site_says(save):
    data = save(movements(["01/02/2024 1:00", "03/03/2024 1:00"]))
    assert "date_order" in refusal("movements", data)
    for order, month in [("day-first", 2), ("month-first", 1)]:
        assert column(read("movements", data, date_order=order), "start_time")[0].month == month


def test_a_file_overrules_the_site_and_says_so():
    data = as_csv(movements(["01/02/2024", "01/13/2024"]))
    reading = read("movements", data, date_order="day-first")
    assert column(reading, "start_time")[0] == datetime(2024, 1, 2)
    assert [warning.kind for warning in reading.warnings] == ["setting_overruled"]


def test_both_orders_in_one_file_are_refused_but_one_slip_is_only_rejected():
    assert "must be month-first" in refusal(
        "movements", as_csv(movements(["13/01/2024", "01/14/2024", "02/03/2024"]))
    )
    days = [f"{day}/01/2024" for day in range(2, 30)]
    reading = read("movements", as_csv(movements([*days, "01/30/2024"])))
    assert {time.month for time in reading.rows["start_time"].to_pylist()} == {1}
    assert reasons(reading) == [
        "start_time '01/30/2024' is month-first, but the file is read as day-first"
    ]


def test_a_two_digit_year_between_hyphens_could_come_first():
    data = "start_date\n24-01-15\n"
    assert "year-first" in refusal("shutdowns", data)
    assert column(read("shutdowns", data, date_order="day-first"), "start_date") == [
        date(2015, 1, 24)
    ]


def test_a_header_can_give_the_order():
    reading = read("shutdowns", "Start date (mm/dd/yyyy)\n01/02/2024\n")
    assert column(reading, "start_date") == [date(2024, 1, 2)]


def test_dates_that_a_spreadsheet_half_converted_are_refused():
    opened_month_first = [date(2024, 5, 1), "20/01/2024", date(2024, 6, 2), "25/02/2024"]
    data = as_xlsx([["start_date"], *([day] for day in opened_month_first)])
    assert "day and month swapped" in refusal("shutdowns", data)
    merely_mixed = [date(2024, 1, 5), "20/01/2024", date(2024, 2, 6), "25/02/2024"]
    data = as_xlsx([["start_date"], *([day] for day in merely_mixed)])
    assert len(column(read("shutdowns", data), "start_date")) == 4


@pytest.mark.parametrize(
    ("zone", "written"),
    [
        ("Australia/Perth", "2024-01-14T16:00:00Z"),
        ("America/Santiago", "2024-01-15T00:00:00Z"),
        ("Australia/Perth", "2024-01-15 23:30"),
    ],
)
def test_a_date_that_arrives_as_a_timestamp_is_the_sites_day(zone, written):
    reading = read("shutdowns", f"start_date\n{written}\n", timezone=zone)
    assert column(reading, "start_date") == [date(2024, 1, 15)]


@both_paths
def test_times_that_daylight_saving_repeats_or_skips_are_kept_and_reported(save):
    rows = movements(
        ["2024-04-07 02:40", "2024-10-06 02:30"], ends=["2024-04-07 02:10", "2024-10-06 05:00"]
    )
    reading = read("movements", save(rows), timezone="Australia/Sydney")
    assert column(reading, "start_time") == [
        datetime(2024, 4, 6, 15, 40),
        datetime(2024, 10, 5, 16, 30),
    ]
    assert column(reading, "end_time")[0] == datetime(2024, 4, 6, 16, 10)
    assert [warning.kind for warning in reading.warnings] == ["daylight_saving"] * 2


@settings(max_examples=60)
@given(
    st.lists(st.datetimes(datetime(1995, 1, 1), datetime(2060, 1, 1)), min_size=1, max_size=8),
    st.sampled_from(
        ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M:%S", "%d.%m.%y %I:%M:%S %p", "%d %B %Y %H:%M:%S.%f"]
    ),
    st.sampled_from(["Australia/Lord_Howe", "America/Sao_Paulo", "Europe/Dublin", "Asia/Kolkata"]),
)
def test_local_times_agree_with_zoneinfo(times, spelling, zone):
    times = [time.replace(microsecond=0, fold=0) for time in times]
    data = as_csv(movements([time.strftime(spelling) for time in times]))
    reading = read("movements", data, timezone=zone, date_order="day-first")
    expected = [time.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC) for time in times]
    assert column(reading, "start_time") == [time.replace(tzinfo=None) for time in expected]


@settings(max_examples=60)
@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=8), st.sampled_from([",.", ".,", " ,"]))
def test_grouped_numbers_come_back(numbers, marks):
    written = [f"{number:,.2f}".translate(str.maketrans(",.", marks)) for number in numbers]
    reading = read("movements", as_csv(movements(tonnes=written), ";"))
    assert column(reading, "tonnes") == [round(number, 2) for number in numbers]


def test_serials_count_from_1904_in_a_workbook_that_does():
    def old_mac(book):
        book.epoch = datetime(1904, 1, 1)

    day = date(2024, 1, 15)
    data = as_xlsx([["start_date"], [day], [(day - date(1904, 1, 1)) / timedelta(1)]], old_mac)
    assert column(read("shutdowns", data), "start_date") == [day, day]


@both_paths
@pytest.mark.parametrize(
    "route",
    [
        *("cd1, CV01 ,ST02,", "CD1;CV01;ST02", "CD1|CV01|ST02", "CD1 > CV01 > ST02"),
        *("CD1->CV01->ST02", "CD1 → CV01 → ST02", "CD1 CV01 ST02", "CD1/CV01/ST02"),
        *("CD1 - CV01 - ST02", "CD1\nCV01\nST02", "['CD1', 'CV01', 'ST02']", "CD1,CV01,cv01,ST02"),
    ],
)
def test_spellings_of_a_route(save, route):
    reading = read("movements", save(movements(routes=[route])))
    assert column(reading, "equipment_ids") == ["CD1,CV01,ST02"]


@pytest.mark.parametrize("whole", ["CV 01", "CV01/A", "L1-CV01", "SHIP LOADER 2"])
def test_an_id_in_a_route_is_not_cut_up(whole):
    assert column(read("movements", as_csv(movements(routes=[whole]))), "equipment_ids") == [whole]


@both_paths
def test_ids_stay_text(save):
    written = [
        "007",
        7.0,
        "NA",
        " cv01\u00a0",
        "ＣＶ０２",
        "1.10",
        "SD 1",
        "Filter 2",
        "#3",
        "MIN-01",
    ]
    reading = read(
        "conveyors", save([["conveyor_id", "belt_width_mm"], *([i, 900] for i in written)])
    )
    assert column(reading, "conveyor_id") == ["007", "7", "NA", "cv01", "CV02", *written[5:]]


@pytest.mark.parametrize("ruined", ["1.23457E+11", '"', date(2024, 1, 2), "#REF!"])
def test_an_id_that_a_spreadsheet_ruined_is_rejected(ruined):
    reading = read("idlers", as_xlsx([["idler_id", "frame"], ["A1", 1], [ruined, 2]]))
    assert reading.rejected["source_cell"].to_pylist() == ["A3"]


def test_actions_in_their_spellings():
    rows = "".join(f"A1,2024-01-15,{action}\n" for action in ["Replaced.", "CHECK", "greased"])
    reading = read("inspections", f"idler_id,date,action\n{rows}")
    assert reading.rows["action"].to_pylist() == ["replaced", "checked"]
    assert reasons(reading) == ["action 'greased' is not replaced or checked"]


def test_a_width_that_no_belt_has_is_rejected_with_the_likely_unit():
    reading = read("conveyors", "conveyor_id,belt_width_mm\nA1,1.8\nA2,72\n")
    assert ["is in m," in reasons(reading)[0], "is in in," in reasons(reading)[1]] == [True, True]


def test_a_shutdown_of_all_conveyors_names_none():
    reading = read("shutdowns", "start_date,conveyor_id\n2024-01-15,All\n")
    assert column(reading, "conveyor_id") == [None]
