from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from tests.life.planted import (
    LIFE_DAYS,
    MM_PER_DAY,
    POSITIONS,
    SHAPE,
    TODAY,
    belt,
    daily,
    night,
    on,
    surveys,
    tables,
    with_reading,
)


@pytest.fixture(scope="module")
def plain():
    return belt(tables())


def test_recovers_the_planted_cover_tonnes_and_date(plain):
    assert plain.min_cover_mm == approx(18 - MM_PER_DAY * TODAY, abs=0.2)
    assert plain.remaining_mt_p50 == approx(0.05 * (LIFE_DAYS - TODAY), rel=0.05)
    assert plain.p10 < plain.p50 == approx(LIFE_DAYS, abs=12)
    assert plain.rate_mm_per_mt == approx(0.5, rel=0.04)
    assert plain.worst_position_mm == 700
    assert plain.evidence.startswith("7 surveys")


def test_noise_on_a_flat_profile_is_not_taken_for_wear():
    flat = [surveys(shape=1, noise=0.4, seed=seed, conveyor_id=f"CV{seed}") for seed in range(12)]
    covers = night(tables(*flat)).belts["min_cover_mm"]
    lowest = [readings["thickness_mm"][-len(POSITIONS) :].min() for readings in flat]
    truth = 18 - MM_PER_DAY * TODAY
    assert np.mean(lowest) < truth - 0.4
    assert covers.mean() == approx(truth, abs=0.25)


@pytest.mark.parametrize("position_mm", [50, 250, 1200])
def test_a_groove_one_position_wide_governs(position_mm):
    row = belt(tables(surveys(shape=np.where(position_mm == POSITIONS, 1.4, SHAPE))))
    assert row.worst_position_mm == position_mm
    assert row.p50 == approx(LIFE_DAYS / 1.4, abs=12)


def test_a_groove_that_starts_in_mid_life_governs_and_is_flagged():
    readings = surveys()
    for day, thickness_mm in ((240, 14.0), (300, 10.5), (360, 7.0)):
        readings = with_reading(readings, day, 150, thickness_mm)
    row = belt(tables(readings))
    assert row.worst_position_mm == 150
    assert row.p50 == approx(429, abs=20)
    assert "speed_up" in row.flagged


def test_a_groove_seen_by_the_only_survey_widens_the_early_side():
    grooved = with_reading(surveys([240]), 240, 250, 8.0)
    row, smooth = belt(tables(grooved), 245), belt(tables(surveys([240])), 245)
    assert row.min_cover_mm_p10 < 9 < 11 < smooth.min_cover_mm_p10
    assert "low_reading" in row.flagged


def test_the_worst_section_governs():
    faster = surveys(shape=1.25 * SHAPE, section="B", seed=1)
    row = belt(tables(surveys(), faster))
    assert (row.worst_section, row.p50) == ("B", approx(LIFE_DAYS / 1.25, abs=12))


@pytest.mark.parametrize("day", [0, 180, 360])
@pytest.mark.parametrize("position_mm", [50, 700])
@pytest.mark.parametrize("thickness_mm", [0.0, 1.2, 5.0, 29.0])
def test_one_wild_reading_does_not_move_the_date(plain, day, position_mm, thickness_mm):
    row = belt(tables(with_reading(surveys(), day, position_mm, thickness_mm)))
    assert (row.p10, row.p50) == (approx(plain.p10, abs=8), approx(plain.p50, abs=6))
    assert "speed_up" not in row.flagged


def test_a_survey_with_a_bad_calibration_barely_moves_the_date(plain):
    readings = surveys()
    readings.loc[readings["test_date"] == on(360), "thickness_mm"] -= 2
    row = belt(tables(readings))
    assert plain.p50 - row.p50 < (plain.site_practice_date - row.site_practice_date).days / 2


def test_a_real_speed_up_moves_the_date_and_is_flagged(plain):
    row = belt(tables(surveys(depth=lambda age: MM_PER_DAY * (age + max(age - 180, 0)))))
    assert row.p50 == approx(390, abs=10)
    assert "speed_up" in row.flagged - plain.flagged


def test_with_no_listed_cover_the_surveys_give_it():
    for days in ((0, 120, 240, 360), (180, 240, 300, 360)):
        row = belt(tables(surveys(days), register={"top_cover_mm": None}))
        assert row.p50 == approx(LIFE_DAYS, abs=25)
        assert row.new_cover_mm == approx(18, abs=0.6)


@pytest.mark.parametrize("listed_mm", [12.0, 25.0])
def test_a_wrong_listed_cover_gives_way_to_the_surveys(listed_mm):
    assert belt(tables(register={"top_cover_mm": listed_mm})).p50 == approx(LIFE_DAYS, abs=15)


def test_the_register_may_set_the_limit():
    row = belt(tables(register={"min_cover_mm": 6.0}))
    assert (row.limit_mm, row.p50) == (6, approx(480, abs=10))


def test_positions_may_change_from_survey_to_survey():
    readings = surveys()
    rng = np.random.default_rng(0)
    readings["position_mm"] += rng.integers(-15, 16, len(readings))
    assert belt(tables(readings.sample(frac=0.7, random_state=0))).p50 == approx(LIFE_DAYS, abs=25)


def test_a_single_position_is_enough():
    assert belt(tables(surveys().query("position_mm == 700"))).p50 == approx(LIFE_DAYS, abs=20)


def test_an_unsurveyed_belt_takes_the_rate_of_the_one_before():
    row = belt(tables(belts=[("CV1", on(362))]))
    assert row.p10 < row.p50 == approx(362 + LIFE_DAYS, rel=0.05)
    assert row.evidence.startswith("No survey; 1 earlier belt")


def test_a_conveyor_never_surveyed_takes_the_rate_of_the_fleet():
    fleet = [surveys(seed=seed, conveyor_id=f"CV{seed}") for seed in range(2, 8)]
    row = belt(tables(*fleet, belts=[("CV1", on(300))]))
    assert row.p10 < 300 + LIFE_DAYS < row.p90
    assert "fleet" in row.evidence


def test_a_belt_unlike_its_fleet_follows_its_own_surveys():
    slow = [surveys(shape=SHAPE / 5, seed=seed, conveyor_id=f"CV{seed}") for seed in range(2, 10)]
    assert belt(tables(surveys(), *slow)).p50 == approx(LIFE_DAYS, abs=30)


def test_its_own_surveys_stay_out_of_a_belts_prior():
    fleet = [surveys(seed=seed, conveyor_id=f"CV{seed}") for seed in range(2, 8)]
    usual, fast = (belt(tables(surveys(shape=SHAPE * k), *fleet)) for k in (1, 1.5))
    assert fast.prior_rate == approx(usual.prior_rate, rel=0.03)


@pytest.mark.parametrize("cover_mm", [18.0, None])
def test_with_nothing_to_go_on_there_is_no_date(cover_mm):
    site = tables(surveys([0]), belts=[("CV2", on(0))], register={"top_cover_mm": cover_mm})
    belts = night(site, 30).belts
    assert belts["wear_out_date_p10"].isna().all()
    assert list(belts["status"]) == ["no_evidence"] * 2


@pytest.mark.parametrize("tonnes", ["steady", None])
def test_an_unworn_belt_gets_no_date_even_in_a_wearing_fleet(tonnes):
    fleet = [surveys(seed=seed, conveyor_id=f"CV{seed}") for seed in range(2, 8)]
    for others in (fleet, []):
        row = belt(tables(surveys(shape=0), *others, tonnes=tonnes))
        assert pd.isna([row.p10, row.p50, row.remaining_mt_p50, row.order_by_date]).all()
        assert (row.status, row.min_cover_mm) == ("no_measurable_wear", approx(18, abs=0.5))


def test_the_order_of_rows_makes_no_difference():
    site = tables(surveys(), surveys(seed=1, section="B"), surveys(seed=2, conveyor_id="CV2"))
    names = ("conveyors", "belts", "thickness_readings", "conveyor_throughput")
    shuffled = {name: getattr(site, name).sample(frac=1, random_state=1) for name in names}
    again = night(replace(site, **shuffled))
    pd.testing.assert_frame_equal(night(site).belts, again.belts, check_exact=True)


def test_an_ordinary_day_leaves_the_date_where_it_was(plain):
    assert belt(tables(tonnes=daily(0, TODAY + 1)), TODAY + 1).p50 == approx(plain.p50, abs=1)


def test_the_fan_passes_through_todays_cover(plain):
    curves = night(tables()).curves.set_index("date")
    assert curves.loc[on(TODAY), "cover_mm_p50"] == plain.min_cover_mm
    assert curves["cover_mm_p50"].dropna().is_monotonic_decreasing
    assert curves.loc[on(0), "steepest_line_mm"] == approx(18, abs=0.3)


@settings(max_examples=50)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1, 50, 200, 364, 365]),
            st.sampled_from([0.0, 100.0, 450.0, 800.0, 801.0, 1150.0, 1500.0, 1600.0]),
            st.sampled_from([0.0, 0.1, 3.0, 9.0, 18.0, 35.0]),
            st.booleans(),
            st.sampled_from("AB"),
        ),
        min_size=1,
        max_size=40,
    ),
    st.sampled_from([None, daily(), daily(300, 320), daily(0, 0)]),
    st.sampled_from([None, 2.0, 18.0]),
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_readings_give_ordered_ranges(rows, tonnes, cover_mm):
    columns = ["day", "position_mm", "thickness_mm", "is_bound", "section"]
    readings = pd.DataFrame(rows, columns=columns)
    readings = readings.assign(
        conveyor_id="CV1", install_date=on(0), test_date=readings["day"].map(on)
    )
    row = belt(tables(readings, tonnes=tonnes, register={"top_cover_mm": cover_mm}))
    for names in (
        ["min_cover_mm_p10", "min_cover_mm", "min_cover_mm_p90"],
        ["remaining_mt_p10", "remaining_mt_p50", "remaining_mt_p90"],
        ["p10", "p50", "p90"],
    ):
        values = row[names].astype(float).fillna(np.inf)
        assert values.is_monotonic_increasing
        assert values.min() >= 0
