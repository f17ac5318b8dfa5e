import pandas as pd
import pytest
from pytest import approx

from tests.life.planted import (
    SHAPE,
    TODAY,
    belt,
    daily,
    day_of,
    night,
    on,
    surveys,
    tables,
    with_reading,
)


def planned(*days, **settings):
    calendar = pd.DataFrame(
        {"conveyor_id": "CV1", "start_date": map(on, days), "name": [f"S{day}" for day in days]}
    )
    return belt(tables(shutdowns=calendar, register={"lead_time_days": 60}), **settings)


def test_takes_the_last_shutdown_before_the_risk_passes_the_threshold():
    row = planned(300, 400, 520, 640, 760)
    assert (row.shutdown, row.deferred_shutdown) == ("S520", "S640")
    assert row.risk_at_shutdown < 0.25 < 0.5 < row.risk_if_deferred
    assert row.order_by_date == on(460)
    assert row.status == "ok"


def test_a_higher_threshold_takes_a_later_shutdown():
    assert planned(400, 520, 620, 760, risk_threshold=0.9).shutdown == "S620"


def test_the_risk_agrees_with_the_dates():
    row = planned()
    assert row.p10 < day_of(row.replace_by_date) < row.p50
    assert planned(row.p10, row.p50).risk_at_shutdown == approx(0.1, abs=0.01)


def test_says_so_when_no_shutdown_comes_in_time():
    row = planned(700, 800)
    assert (row.shutdown, row.status) == ("S700", "replace_now")
    assert row.risk_at_shutdown > 0.75
    assert row.order_by_date == row.replace_by_date - pd.Timedelta(days=60)


@pytest.mark.parametrize("days", [(), (100, 200), (340, 370, 400)])
def test_gives_dates_where_the_calendar_does_not_reach(days):
    row = planned(*days)
    assert pd.isna([row.shutdown, row.risk_at_shutdown, row.risk_if_deferred]).all()
    assert row.order_by_date == row.replace_by_date - pd.Timedelta(days=60)
    assert ("ends too early" in row.advice) == bool(days)


def test_an_order_date_that_has_passed_is_shown_as_it_is():
    row = belt(tables(), lead_time_days=300)
    assert row.order_by_date < on(TODAY)
    assert row.status == "order_now"
    assert "default lead time of 300 days" in row.advice


def test_the_next_survey_is_by_half_the_cautious_life():
    row = planned()
    assert day_of(row.next_survey_date) == approx((360 + row.p10) / 2, abs=1)
    assert planned(survey_interval_days=30).next_survey_date == on(390)


def test_the_doubtful_belts_come_first():
    def named(name, **changes):
        return surveys(conveyor_id=name, **{"shape": SHAPE / 3} | changes)

    site = tables(
        named("fine"),
        with_reading(named("bound"), 360, 100, 3.0, is_bound=True),
        with_reading(named("zero"), 360, 100, 0.0),
        with_reading(named("limit"), 360, 100, 3.0),
        with_reading(named("since disproved"), 300, 100, 1.0),
        named("stale", days=(0, 40, 80)),
        named("overdue", days=(0, 60, 120, 180), shape=2 * SHAPE),
    )
    belts = night(site).belts.set_index("conveyor_id")
    assert list(belts["priority"]) == [1, 2, 3, 4, 5, 6, 7]
    assert list(belts["status"]) == [*["at_limit"] * 3, "overdue", "stale_survey", "ok", "ok"]
    assert (belts["next_survey_date"][:5] == on(TODAY)).all()
    assert belts.loc["bound", "min_cover_mm_p90"] < 3
    assert "read <3 mm at 100 mm" in belts.loc["bound", "attention"]


def test_an_overdue_belt_has_a_past_date_and_nothing_left():
    row = belt(tables(tonnes=daily(0, 900)), today=900)
    assert (row.status, row.remaining_mt_p50, row.p50) == ("overdue", 0, approx(600, abs=15))
    assert row.advice.startswith("Change it as soon as possible")
