import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.life.planted import LIFE_DAYS, SHAPE, belt, daily, night, on, surveys, tables


def kinds(site, today=365):
    return list(night(site, today).findings.get("kind", []))


def mirror(readings, *days):
    turned = readings["test_date"].isin([on(day) for day in days])
    return readings.assign(
        position_mm=readings["position_mm"].mask(turned, 1600 - readings["position_mm"])
    )


def test_ordinary_noisy_surveys_raise_no_findings():
    fleet = [surveys(noise=0.5, seed=seed, conveyor_id=f"CV{seed}") for seed in range(30)]
    assert set(kinds(tables(*fleet))) <= {"wild_reading"}


@pytest.mark.parametrize("shape", [SHAPE, 1])
@pytest.mark.parametrize("later_days", [(420,), (420, 480, 540, 600)])
def test_an_unrecorded_changeout_starts_a_new_belt(shape, later_days):
    new = surveys(later_days, shape=shape, installed=380, seed=1, install_date=on(0))
    site = tables(surveys(shape=shape), new, tonnes=daily(0, later_days[-1]))
    row = belt(site, later_days[-1])
    assert row.p10 < 380 + LIFE_DAYS < row.p90
    assert row.p50 == approx(380 + LIFE_DAYS, abs=75)
    assert "unrecorded_changeout" in row.flagged
    assert kinds(site, later_days[-1]) == ["unrecorded_changeout"]


def test_one_survey_of_some_other_belt_is_left_out():
    site = tables(surveys(depth=lambda age: 0.025 * age * (age != 240)))
    assert kinds(site) == ["stray_survey"]
    assert belt(site).p50 == approx(LIFE_DAYS, abs=12)


def test_a_gauge_that_reads_high_is_no_changeout():
    readings = surveys((0, 60, 120, 180))
    readings.loc[readings["test_date"] == on(180), "thickness_mm"] += 4
    assert kinds(tables(readings), 185) == []


def test_a_survey_of_only_the_edges_is_no_changeout():
    readings = surveys()
    edges = readings[(readings["test_date"] < on(360)) | (readings["position_mm"] <= 150)]
    assert kinds(tables(edges)) == []
    assert belt(tables(edges)).p50 == approx(LIFE_DAYS, abs=30)


@pytest.mark.parametrize("days", [(60,), (360,), (300, 360)])
def test_mirrored_surveys_are_turned_round(days):
    site = tables(mirror(surveys(), *days))
    assert kinds(site) == ["mirrored_survey"] * len(days)
    assert belt(site).p50 == belt(tables()).p50


def section_record(**columns):
    record = {"conveyor_id": "CV1", "section": "b", "install_date": on(0), "removal_date": pd.NaT}
    return pd.DataFrame([record | {"top_cover_mm": np.nan} | columns])


WORN_SECTION = surveys((0, 60, 120, 180, 240), shape=2 * SHAPE, section="B", seed=1)


@pytest.mark.parametrize(
    ("record", "expected_day"),
    # A new section is expected to wear as fast as the one that it replaced.
    [({"install_date": on(250)}, 250 + LIFE_DAYS / 2), ({"removal_date": on(250)}, LIFE_DAYS)],
)
def test_a_replaced_section_no_longer_governs(record, expected_day):
    assert belt(tables(surveys(), WORN_SECTION)).status == "overdue"
    row = belt(tables(surveys(), WORN_SECTION, belt_sections=section_record(**record)))
    assert row.p50 == approx(expected_day, abs=15)


def test_a_recorded_new_section_is_no_unrecorded_changeout():
    renewed = surveys((300, 360), installed=250, section="B", install_date=on(0))
    records = section_record(install_date=on(250))
    assert kinds(tables(surveys(), WORN_SECTION, renewed, belt_sections=records)) == []


def test_one_file_a_survey_is_still_one_place():
    readings = surveys(section_is_named=False)
    by_file = readings.assign(section=readings["test_date"].astype(str))
    assert belt(tables(by_file)).p50 == belt(tables(readings)).p50
