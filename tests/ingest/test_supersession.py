"""Two nights of files for every kind. The cases share one site, each on a conveyor of its own."""

from datetime import date

import pytest

from tests.ingest.support import MOVEMENTS, Nights, csv, movement

JAN, FEB, MAR = "2024-01-20", "2024-02-20", "2024-03-20"
WEEK = [f"2024-01-{day}" for day in range(20, 27)]


def numbered(days, first_tonnes):
    return [movement(day, first_tonnes + n, n + 1) for n, day in enumerate(days)]


# The first night's rows, the second night's, and the tonnes that stand.
MOVEMENT_CASES = {
    "overlap": (
        [movement(JAN, 1, "a"), movement(FEB, 2, "b")],
        [movement(FEB, 2, "b"), movement(MAR, 3, "c")],
        [1, 2, 3],
    ),
    "overlap without ids": (
        [movement(JAN, 1), movement(FEB, 2)],
        [movement(FEB, 2), movement(MAR, 3)],
        [1, 2, 3],
    ),
    "overlap with ids in one": ([movement(JAN, 1, "a")], [movement(JAN, 1)], [1]),
    "restated": ([movement(JAN, 1, "a")], [movement(JAN, 2, "a")], [2]),
    "restated in time": ([movement(JAN, 1, "a")], [movement(FEB, 2, "A", hour=9)], [2]),
    "restated without ids": ([movement(JAN, 1)], [movement(JAN, 2)], [2]),
    "route restated without ids": ([movement(JAN, 1)], [movement(JAN, 1, route="CV1,CV1B")], [1]),
    "restated lower in the file": ([movement(JAN, 1, "a"), movement(JAN, 2, "a")], [], [2]),
    "pasted twice": ([movement(JAN, 1), movement(JAN, 1)], [], [1]),
    "twins with their own ids": ([movement(JAN, 1, "a"), movement(JAN, 1, "b")], [], [1, 1]),
    "id reused next year": ([movement(JAN, 1, "a")], [movement("2025-01-20", 1, "a")], [1, 1]),
    "ids that are row numbers": (
        numbered(WEEK[:4], 1),
        numbered(WEEK[3:], 4),
        [1, 2, 3, 4, 5, 6, 7],
    ),
    "one id for all": (
        [movement(f"2024-01-{day:02}", 1, "0") for day in range(1, 26)],
        [movement(f"2024-02-{day:02}", 1, "0") for day in range(1, 26)],
        [1] * 50,
    ),
}
SAVED_OVER_CASES = {
    "only the lately changed": (numbered(WEEK[:3], 1), numbered(WEEK[:3], 1)[::2], [1, 2, 3]),
    "moved without ids": (
        [movement(day, n) for n, day in enumerate(WEEK[:3])],
        [movement(WEEK[0], 0), movement(WEEK[1], 9, hour=9), movement(WEEK[2], 2)],
        [0, 2, 9],
    ),
    "only the restated": (
        numbered(WEEK[:3], 1),
        numbered(WEEK[:3], 11)[::2],
        [2, 11, 13],
    ),
}
REGISTER = "conveyor_id,belt_width_mm,duty"
BELTS = "conveyor_id,install_date"
SHUTDOWNS = "conveyor_id,start_date,name"
PLANS = "conveyor_id,start_date,end_date,tonnes"
INSPECTIONS = "idler_id,date,action"
# Folder, header, whether the name is reused, both nights' rows, and the dates that stand.
DATED_CASES = {
    "belt corrected": ("belts", BELTS, True, [[MAR]], [[JAN]], [JAN]),
    "belt corrected in another file": ("belts", BELTS, False, [[JAN]], [[FEB]], [FEB]),
    "next belt": ("belts", BELTS, True, [[JAN]], [["2025-06-01"]], [JAN, "2025-06-01"]),
    "belt deleted": ("belts", BELTS, True, [["2020-06-01"], [JAN]], [[JAN]], [JAN]),
    "shutdown moved": ("shutdowns", SHUTDOWNS, True, [[JAN, None]], [[FEB, None]], [FEB]),
    "shutdown moved by name": ("shutdowns", SHUTDOWNS, False, [[JAN, "Q1"]], [[FEB, "q1"]], [FEB]),
    "calendar revised": (
        *("shutdowns", SHUTDOWNS, False),
        *([[JAN, None], [FEB, None]], [[JAN, None], [MAR, None]], [JAN, MAR]),
    ),
    "calendar continued": (
        *("shutdowns", SHUTDOWNS, False),
        *([[JAN, "Monthly"], [FEB, "Monthly"]], [[MAR, "Monthly"]], [JAN, FEB, MAR]),
    ),
    "plan revised": ("plans", PLANS, True, [[JAN, JAN, 1]], [[FEB, MAR, 2]], [FEB]),
    "next visit": (
        *("inspections", INSPECTIONS, True),
        *([[JAN, "checked"]], [[FEB, "checked"]], [JAN, FEB]),
    ),
    "visit sent twice": (
        *("inspections", INSPECTIONS, False),
        *([[JAN, "checked"]], [[JAN, "checked"], [FEB, "checked"]], [JAN, FEB]),
    ),
    "visit corrected": (
        *("inspections", INSPECTIONS, True),
        *([[JAN, "checked"], [FEB, "checked"]], [[JAN, "checked"], [MAR, "checked"]], [JAN, MAR]),
    ),
    "replacement corrected": (
        *("inspections", INSPECTIONS, True),
        *([[JAN, "replaced"]], [[FEB, "replaced"]], [FEB]),
    ),
}


def tag(case):
    return "".join(case.upper().split())


def movement_file(case, rows):
    """With ids and a route that no other case uses."""
    own = [
        (row[0] and f"{tag(case)}{row[0]}", *row[1:4], row[4].replace("CV1", tag(case)))
        for row in rows
    ]
    return csv(MOVEMENTS, *own)


@pytest.fixture(scope="module")
def site(make_site):
    nights = Nights(make_site())
    for night in (0, 1):
        files = {}
        for case, rows in MOVEMENT_CASES.items():
            files[f"movements/{case} {night}.csv"] = movement_file(case, rows[night])
            again = f"{case} again"
            files[f"movements/{again}.csv"] = movement_file(again, rows[night])
        for case, rows in SAVED_OVER_CASES.items():
            files[f"movements/{case}.csv"] = movement_file(case, rows[night])
        for case, (kind, header, is_reused, *rows) in DATED_CASES.items():
            name = f"{kind}/{case}{'' if is_reused else night}.csv"
            files[name] = csv(header, *([tag(case), *row] for row in rows[night]))
        registers = {
            "typo": ([("A1", 900, "Yard"), ("A2x", 900, "")], [("A1", 900, ""), ("A2", 900, "")]),
            "bad row": ([("D1", 900, ""), ("D2", 900, "")], [("D1", 800, ""), ("D2", "x", "")]),
            "reused": ([("B1", 900, "")], [("B2", 900, "")]),
            f"split {night}": ([("C1", 900, "Yard")], [("c1", 1200, "")]),
        }
        for name, rows in registers.items():
            files[f"conveyors/{name}.csv"] = csv(REGISTER, *rows[night])
        files["idlers/list.csv"] = csv("idler_id,frame", ("I1", night), (f"I2-{night}", 7))
        nights.run(files)
    return nights


def standing_tonnes(site, case):
    return site.values(
        "select tonnes from raw.movements where superseded is null "
        f"and split(equipment_ids, ',')[1] = '{tag(case)}' order by 1"
    )


@pytest.mark.parametrize("case", MOVEMENT_CASES)
def test_movements_under_any_name(site, case):
    assert standing_tonnes(site, case) == MOVEMENT_CASES[case][2]
    assert standing_tonnes(site, f"{case} again") == MOVEMENT_CASES[case][2]


@pytest.mark.parametrize("case", SAVED_OVER_CASES)
def test_movements_saved_over(site, case):
    assert standing_tonnes(site, case) == SAVED_OVER_CASES[case][2]


@pytest.mark.parametrize("case", DATED_CASES)
def test_dated_lists(site, case):
    kind, header, *_, expected = DATED_CASES[case]
    key, day = header.split(",")[:2]
    standing = site.values(
        f"select {day} from raw.{kind} where superseded is null and {key} = '{tag(case)}' "
        "order by 1"
    )
    assert standing == [date.fromisoformat(day) for day in expected]


def test_registers(site):
    assert site.rows(
        "select conveyor_key, belt_width_mm, duty from raw.current_conveyors order by 1"
    ) == [
        ("A1", 900, None),
        ("A2", 900, None),
        ("B1", 900, None),
        ("B2", 900, None),
        ("C1", 1200, "Yard"),
        ("D1", 800, None),
        ("D2", 900, None),
    ]
    assert site.rows("select idler_id, frame from raw.current_idlers order by 1") == [
        ("I1", "1"),
        ("I2-1", "7"),
    ]
