import pandas as pd
import pytest
from pytest import approx

from tests.life.planted import DAILY_TONNES, LIFE_DAYS, daily, day_of, on, surveys
from tests.support import query, run_cli, write_files


def run(site, day, steps):
    outcome = run_cli("run", site, "--as-of", on(day).date(), "--only", steps)
    assert outcome.code == 0, outcome.out + outcome.err
    return outcome


def sheet(readings):
    return (
        readings.drop(columns=["section", "is_bound"])
        .round({"thickness_mm": 1})
        .to_csv(index=False)
    )


@pytest.fixture(scope="module")
def site(make_site):
    """Three nights: the first, a quiet one that is run twice, and one with a bad new survey."""
    days = daily(0, 420).index
    movements = pd.DataFrame(
        {
            "start_time": days + pd.Timedelta(hours=7),
            "end_time": days + pd.Timedelta(hours=17),
            "tonnes": DAILY_TONNES,
            "equipment_ids": "CV1",
        }
    )
    site = make_site(
        {
            "conveyors/register.csv": "conveyor_id,belt_width_mm,top_cover_mm,lead_time_days\n"
            "CV1,1600,18,30\nCV2,1600,18,\n",
            "belts/belts.csv": "conveyor_id,install_date\nCV2,2023-12-01\n",
            "movements/log.csv": movements.to_csv(index=False),
            "thickness/first.csv": sheet(surveys()),
            "shutdowns/calendar.csv": "start_date,name\n2024-03-01,March\n2024-06-01,June\n"
            "2024-09-01,September\n",
        }
    )
    run(site, 365, "ingest,transform,forecast")
    run(site, 366, "forecast")
    run(site, 366, "forecast")
    write_files(site.inbox, {"thickness/later.csv": sheet(surveys([420], depth=lambda _: 12.5))})
    run(site, 420, "ingest,transform,forecast")
    return site


def test_every_belt_in_service_has_a_forecast_and_a_plan(site):
    rows = query(site, "from belt_forecasts join replacement_plan using (belt_id) order by 1")
    assert list(rows["basis"]) == ["throughput", "time"]
    assert list(rows["n_surveys"]) == [8, 0]
    assert rows["evidence"][0].startswith("8 surveys.")
    assert rows[["wear_out_date_p50", "order_by_date"]].notna().all(axis=None)
    assert rows["shutdown"][0] in ("March", "June")


def test_the_history_says_what_moved_the_date(site):
    rows = query(site, "from belt_forecast_history where conveyor_id = 'CV1' order by as_of")
    assert [day_of(night) for night in rows["as_of"]] == [365, 366, 420]
    assert day_of(rows["wear_out_date_p50"][0]) == approx(LIFE_DAYS, abs=12)
    assert rows["moved_by"][0] == "first forecast"
    assert abs(rows["moved_days"][1]) <= 1
    assert rows["moved_by"][2].startswith("new survey of 2024-02-25")
    assert rows["moved_days"][2] < -30


def test_backtest_prints_and_publishes_its_scores(site):
    outcome = run_cli("backtest", site)
    assert outcome.code == 0
    assert "Steepest line" in outcome.out
    methods = query(site, "select distinct method from backtest_scores order by 1")["method"]
    assert list(methods) == ["beltwise", "site_practice", "steepest_line"]


def test_before_any_transform_the_step_skips_and_the_backtest_says_why(make_site):
    empty = make_site()
    assert "has not run yet" in run(empty, 0, "forecast").out
    outcome = run_cli("backtest", empty)
    assert (outcome.code, "Run `beltwise run` first" in outcome.err) == (1, True)
