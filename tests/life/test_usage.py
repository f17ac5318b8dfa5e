import numpy as np
import pandas as pd
import pytest
from pytest import approx

from beltwise_ml.life.production import Months, learn_production_errors
from tests.life.planted import (
    DAILY_TONNES,
    LIFE_DAYS,
    MM_PER_DAY,
    TODAY,
    belt,
    daily,
    on,
    surveys,
    tables,
)


def plan(first, last, times_usual):
    tonnes = (last + 1 - first) * DAILY_TONNES * times_usual
    row = {"conveyor_id": "CV1", "start_date": on(first), "end_date": on(last), "tonnes": tonnes}
    return pd.DataFrame([row])


@pytest.mark.parametrize(
    ("first", "last", "times_usual", "expected_day"),
    [(366, 730, 2, 483), (300, 730, 2, 483), (366, 415, 2, 550), (400, 499, 0, 700)],
)
def test_follows_the_plan_and_then_recent_throughput(first, last, times_usual, expected_day):
    row = belt(tables(production_plans=plan(first, last, times_usual)))
    assert row.p50 == approx(expected_day, abs=12)
    assert "plan" in row.evidence


def test_with_no_tonnage_it_works_in_time_and_says_so():
    row = belt(tables(tonnes=None))
    assert (row.basis, row.p50) == ("time", approx(LIFE_DAYS, abs=12))
    assert "works in time" in row.evidence
    assert pd.isna(row.remaining_mt_p50)


def test_a_hole_in_the_log_is_not_idle_time():
    tonnes = daily()
    tonnes.iloc[200:330] = 0
    gaps = pd.DataFrame({"start_date": [on(200)], "end_date": [on(329)]})
    row = belt(tables(tonnes=tonnes, movement_log_gaps=gaps))
    assert row.p50 == approx(LIFE_DAYS, abs=15)
    assert "log_gap" in row.flagged


def test_a_belt_keeps_wearing_after_the_log_stops():
    row = belt(tables(), today=550)
    assert row.min_cover_mm == approx(18 - MM_PER_DAY * 550, abs=0.4)
    assert "log_stopped" in row.flagged


def test_tonnes_before_the_log_starts_are_estimated():
    row = belt(tables(tonnes=daily(250)))
    assert row.p50 == approx(LIFE_DAYS, abs=20)
    assert "Mt that the log does not cover" in row.evidence


def stopped_on(day):
    tonnes = daily(0, 700, ["CV1", "CV2"])
    tonnes.loc[on(day) :, "CV1"] = 0
    return tonnes


def test_an_idle_belt_keeps_its_tonnes_but_gets_no_date():
    row = belt(tables(tonnes=stopped_on(TODAY)), today=700)
    assert (row.status, row.remaining_mt_p50) == ("idle", approx(11.75, rel=0.06))
    assert pd.isna([row.p10, row.p50, row.p90, row.order_by_date]).all()


def test_an_idle_belt_with_a_plan_gets_a_date():
    row = belt(tables(tonnes=stopped_on(TODAY), production_plans=plan(801, 900, 1)), today=700)
    assert row.p50 == approx(800 + LIFE_DAYS - TODAY, abs=20)


def test_a_belt_that_wears_with_no_logged_tonnes_is_not_idle():
    row = belt(tables(tonnes=stopped_on(100).loc[: on(TODAY)]))
    assert (row.basis, row.p50) == ("time", approx(LIFE_DAYS, abs=15))
    assert "log_stopped" in row.flagged


def test_a_step_in_production_is_followed_within_months():
    tonnes = daily()
    tonnes.iloc[270:] *= 1.5
    readings = surveys(depth=lambda age: MM_PER_DAY * (age + max(age - 270, 0) / 2))
    row = belt(tables(readings, tonnes=tonnes))
    assert row.future_mt_per_year == approx(1.5 * 18.26, rel=0.03)
    assert row.p50 == approx(490, abs=10)


def test_the_tonnage_error_is_learnt_from_the_site():
    rng = np.random.default_rng(0)
    steady = rng.gamma(20, 1, (30, 2400))
    restless = steady * rng.lognormal(0, 0.35, (30, 8)).repeat(300, axis=1)
    calm, wild = (
        learn_production_errors(Months.of(mt, mt > 0), np.empty(0)).sd(365)
        for mt in (steady, restless)
    )
    assert calm < 0.05 < 0.25 < wild


def test_a_site_that_misses_its_plans_is_expected_to_again():
    nothing = Months.of(np.zeros((1, 30)), np.ones((1, 30), dtype=bool))
    errors = learn_production_errors(nothing, np.log(np.full(40, 0.8)))
    assert 0.8 < errors.plan_delivered_share < 0.87


def test_a_slow_season_does_not_lower_the_expected_year():
    days = np.arange(2100)
    seasonal = np.tile(1 + 0.2 * np.sin(2 * np.pi * days / 365.25), (9, 1))
    assert seasonal[0, -90:].mean() < 0.9
    assert Months.of(seasonal, seasonal > 0).recent(1.5)[0, -1] == approx(1, abs=0.04)
