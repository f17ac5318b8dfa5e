"""One site with a planted answer or a planted fault on each conveyor."""

from datetime import date, timedelta

import numpy as np
import pytest
from scipy.stats import linregress

from beltwise import dbt_runner
from beltwise.site import Site
from tests.ingest.support import MOVEMENTS, THICKNESS, csv, movement, survey, surveys
from tests.support import query, run_cli, write_files

DATES = ["2024-02-01", "2024-03-02", "2024-04-01", "2024-05-01"]
DAILY_TONNES = 50_000
CONVEYORS = [
    *("PLANTED", "NOISY", "SPLICES", "TWICE", "STACKED", "INCHES", "WHOLE", "WEAR", "SAYS-WEAR"),
    *("METRES", "DATES", "OVERLAP", "SEGMENT", "PART", "LISTED", "GAP", "SPOT", "CV01", "IDLE"),
]
NOISE = np.random.default_rng(1).normal(0, 0.3, (4, 2)).round(1)


def life(conveyor, dates=DATES, step_mm=0.75, change=lambda mm: mm, **details):
    """Wears `step_mm` a survey at 850 mm. Thirty days carry 1.5 Mt."""
    rows = [r for n, day in enumerate(dates) for r in survey(day, step_mm * n, conveyor, **details)]
    return [(*row[:-1], round(change(row[-1]), 4)) for row in rows]


def movement_log():
    days = [date(2024, 1, 1) + timedelta(n) for n in range(366)]
    route = ",".join(c for c in CONVEYORS if c != "IDLE")
    rows = [
        (*movement(day, DAILY_TONNES, route=route), "Iron Ore FINES" if n % 3 else "Lump")
        for n, day in enumerate(days)
        if not date(2024, 9, 1) <= day <= date(2024, 9, 30)
    ]
    rows += [(*movement("2024-02-05", 1e300, route="PLANTED", hour=9), "Fines")]
    rows += [(*movement("2024-02-06", 100, route="CV01", hour=9), "Fines")]
    rows += [(*movement("2099-01-01", 9000, route="PLANTED"), "Fines")]
    return csv(f"{MOVEMENTS},product", *rows)


def thickness_files():
    noisy = [
        ("NOISY", "2024-01-01", day, section, 850, 18 - n + NOISE[n, column])
        for n, day in enumerate(DATES)
        for column, section in enumerate("AB")
    ]
    around_gap = ["2024-06-01", "2024-07-01", "2024-07-31", "2024-10-29"]
    lives = {
        "planted": life("planted "),
        "noisy": noisy,
        "splice 1": life("SPLICES"),
        "splice 2": life("SPLICES", step_mm=1.5),
        "twice": life("TWICE", section="A") + life("TWICE", section="B"),
        "stacked": life("STACKED", DATES[1:])
        + life("STACKED", DATES[1:], change=lambda mm: mm - 1),
        "inches": life("INCHES", change=lambda mm: mm / 25.4),
        "total": life("WHOLE", step_mm=3, change=lambda mm: mm + 10),
        "wear": life("WEAR", change=lambda mm: 18.1 - mm),
        "metres": [(*row[:4], row[4] / 1000, row[5]) for row in life("METRES")],
        "dates": life("DATES", ["2023-12-01", *DATES[:2], "2099-01-01"]),
        "overlap": life("OVERLAP") + life("OVERLAP", DATES[3:], installed="2024-03-15"),
        "segment": life("SEGMENT", section="A")
        + life("SEGMENT", DATES[3:], installed="2024-04-15", section="B"),
        "part": life("PART", section="A") + life("PART", step_mm=1, section="B"),
        "spot check": [("SPOT", "2024-01-01", DATES[0], None, 850, 1.2)],
        "gap": life("GAP", around_gap),
        "unknown": life("CV-1"),
    }
    files = {f"thickness/{name}.csv": surveys(rows) for name, rows in lives.items()}
    as_wear = life("SAYS-WEAR", change=lambda mm: 18 - mm)
    files["thickness/says wear.csv"] = csv(THICKNESS.replace("thickness_mm", "Wear (mm)"), *as_wear)
    return files


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("rates") / "O'Neil's \"pôrt\" {{ 1 }}")
    duties = {"PLANTED": "CAR DUMPER", "NOISY": "yard", "SPLICES": "STACKER", "TWICE": "Stacker"}
    register = [(c, 1800, 18, duties.get(c), "North" if c < "E" else None) for c in CONVEYORS]
    files = {
        "conveyors/register.csv": csv(
            "conveyor_id,belt_width_mm,top_cover_mm,duty,area",
            ("CV01", 1500, 18, None, None),
            *register,
        ),
        "movements/log.csv": movement_log(),
        "belts/belts.csv": csv(
            "conveyor_id,install_date,section,top_cover_mm,removal_date",
            ("LISTED", "2022-01-01", None, 20, "2023-01-01"),
            ("LISTED", "2023-01-01", None, None, "2020-01-01"),
            ("LISTED", "2099-01-01", None, None, None),
            ("SEGMENT", "2024-04-15", "B", None, None),
            ("PART", "2024-06-01", "B", None, None),
        ),
        "shutdowns/calendar.csv": csv(
            "start_date,name,conveyor_id,area",
            ("2030-01-01", "All", None, None),
            ("2030-02-01", "Area", None, "north"),
            ("2030-03-01", "One", "idle", None),
            ("2030-04-01", "Nowhere", None, "South"),
        ),
        "plans/a year.csv": csv(
            "conveyor_id,start_date,end_date,tonnes",
            ("CV01", "2030-01-01", "2030-12-31", 365),
            ("NOBODY", "2030-01-01", "2030-12-31", 1),
        ),
        "plans/b month.csv": csv(
            "conveyor_id,start_date,end_date,tonnes", ("cv01", "2030-02-01", "2030-02-28", 500)
        ),
    }
    write_files(site.inbox, files | thickness_files())
    outcome = run_cli("run", site, "--only", "ingest,transform", "--as-of", "2025-01-01")
    assert outcome.code == 3, outcome
    return site


def rows(site, sql):
    frame = query(site, sql).astype(object)
    return list(frame.where(frame.notna(), None).itertuples(index=False, name=None))


def max_rate(site, conveyor):
    [(rate,)] = rows(
        site, f"select rate_mm_per_mt from wear_model_table where conveyor_id = '{conveyor}'"
    )
    return rate


def reasons(site, conveyor):
    return dict(
        rows(
            site,
            "select excluded_reason, count(*) from thickness_readings "
            f"where conveyor_id = '{conveyor}' group by all",
        )
    )


def test_dbt_unit_tests_pass(site):
    assert dbt_runner.build_draft(site, with_unit_tests=True).exists()


@pytest.mark.parametrize("conveyor", ["PLANTED", "TWICE", "SAYS-WEAR", "GAP"])
def test_the_planted_rate_is_recovered(site, conveyor):
    assert max_rate(site, conveyor) == pytest.approx(0.5, rel=1e-12)


def test_a_fit_over_two_sections_is_ordinary_least_squares(site):
    fit = linregress(np.repeat(np.arange(4) * 1.5, 2), (18 - np.arange(4)[:, None] + NOISE).ravel())
    [found] = rows(
        site,
        "select rate, r2, std_err from position_wear_rates "
        "where conveyor_id = 'NOISY' and basis = 'throughput'",
    )
    assert found == pytest.approx((-fit.slope, fit.rvalue**2, fit.stderr), rel=1e-10)


def test_surveys_that_differ_are_sections_and_those_that_repeat_are_duplicates(site):
    assert max_rate(site, "SPLICES") == pytest.approx(0.75)
    assert reasons(site, "TWICE") == {None: 40, "duplicate": 40}
    assert rows(
        site,
        "select distinct section from thickness_readings where conveyor_id = 'STACKED' order by 1",
    ) == [("stacked.csv",), ("stacked.csv (2)",)]


@pytest.mark.parametrize(
    ("conveyor", "expected"),
    [
        ("INCHES", {"looks_like_inches": 40}),
        ("WHOLE", {"thicker_than_new": 40}),
        ("WEAR", {"looks_like_wear": 40}),
        ("METRES", {"positions_not_mm": 40}),
        ("SPOT", {None: 1}),
        ("CV-1", {"unknown_conveyor": 40}),
        ("DATES", {None: 20, "before_install": 10, "future_date": 10}),
    ],
)
def test_what_cannot_be_right_is_left_out_and_reported(site, conveyor, expected):
    assert reasons(site, conveyor) == expected
    found = rows(site, f"select kind from data_issues where conveyor_id = '{conveyor}'")
    assert {kind for (kind,) in found} == set(expected) - {None}


def test_findings_name_their_cause_and_an_action(site):
    issues = query(site, "from data_issues")
    assert issues.action.notna().all()
    messages = issues.groupby("kind").message.agg(" ".join)
    assert "The nearest id there is CV01." in messages["unknown_conveyor"]
    assert "NOBODY" in messages["unknown_conveyor"]
    assert "1500" in messages["conflicting_register"]
    assert "2024-09-01 to 2024-09-30" in messages["movement_log_gap"]
    assert "South" in messages["unknown_area"]
    assert "2020-01-01" in messages["dates_out_of_order"]
    assert "IDLE" in messages["no_movements"]
    assert list(issues.conveyor_id[issues.kind == "overlapping_belts"]) == ["OVERLAP"]
    assert issues.kind.eq("future_date").sum() == 3


def test_the_last_belt_is_in_service_and_so_is_what_a_segment_leaves_of_the_one_before(site):
    assert rows(
        site,
        "select belt_id, in_service, top_cover_mm from belts "
        "where conveyor_id in ('LISTED', 'OVERLAP', 'SEGMENT', 'PART') order by 1",
    ) == [
        ("LISTED@2022-01-01", False, 20),
        ("LISTED@2023-01-01", True, 18),
        ("OVERLAP@2024-01-01", False, 18),
        ("OVERLAP@2024-03-15", True, 18),
        ("PART@2024-01-01", True, 18),
        ("SEGMENT@2024-01-01", True, 18),
        ("SEGMENT@2024-04-15", True, 18),
    ]


def test_predictors(site):
    assert rows(
        site,
        "select conveyor_id, duty_group, round(percent_fines, 6) from wear_model_table "
        "where duty_group is not null order by 1",
    ) == [
        ("NOISY", "Yard", 66.666667),
        ("PLANTED", "Transfer", 66.666667),
        ("SPLICES", "Stacker", 66.666667),
        ("TWICE", "Stacker", 66.666667),
    ]


def test_dropped_tonnes_show_for_each_conveyor(site):
    assert rows(
        site, "select movements_dropped, tonnes_dropped from conveyors where conveyor_id = 'CV01'"
    ) == [(1, 100)]


def test_shutdowns_reach_their_conveyors_and_a_newer_plan_takes_its_days(site):
    assert rows(site, "select name, count(*) from shutdowns group by all order by 1") == [
        ("All", len(CONVEYORS)),
        ("Area", 2),
        ("One", 1),
    ]
    assert rows(site, "select start_date::text, round(tonnes, 9) from production_plans") == [
        ("2030-01-01", 31),
        ("2030-02-01", 500),
        ("2030-03-01", 306),
    ]


def test_every_row_read_is_accounted_for(site):
    kept = dict(rows(site, "select kind, sum(rows_kept) from ingested_files group by all"))
    assert [(kept["thickness"],)] == rows(
        site, "select count(*) from thickness_readings where excluded_reason is null"
    )
    assert [kept[kind] for kind in ("movements", "belts", "shutdowns", "plans")] == [336, 4, 3, 2]


def test_a_night_without_news_builds_nothing(site, monkeypatch):
    monkeypatch.setattr(dbt_runner, "build_draft", None)
    outcome = run_cli("run", site, "--only", "ingest,transform", "--as-of", "2025-01-02")
    assert "(unchanged)" in outcome.out
