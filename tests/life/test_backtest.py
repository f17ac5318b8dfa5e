from dataclasses import replace
from datetime import date

import pandas as pd
import pytest
from pytest import approx

from beltwise.simulate.port import PortSpec, simulate_port
from beltwise_ml.errors import DataError
from beltwise_ml.life.backtest import backtest
from beltwise_ml.life.settings import ForecastSettings
from benchmarks.real_belts import overland_tables
from benchmarks.simulated_belts import forecasts_with_truth
from tests.life.planted import LIFE_DAYS, belt, daily, day_of, on, surveys, tables

DAYS = (0, 150, 300, 450, 590)


def replay(site):
    return backtest(site, on(600).date(), ForecastSettings())


def fleet(**others):
    belts = [surveys(DAYS, seed=seed, conveyor_id=f"CV{seed}") for seed in range(1, 6)]
    return tables(*belts, tonnes=daily(0, 600, [f"CV{seed}" for seed in range(1, 6)]), **others)


def test_the_baselines_recover_an_exact_line():
    row = belt(tables(surveys(noise=0)))
    assert day_of(row.site_practice_date) == day_of(row.steepest_line_date) == LIFE_DAYS
    assert pd.isna(belt(tables(surveys((0, 360)))).site_practice_date)


def test_scores_each_method_on_both_outcomes():
    result = replay(fleet())
    scores = result.scores.set_index(["outcome", "cases", "method"])
    compared = scores.xs("compared", level="cases")
    assert len(compared) == 6
    assert set(compared["n_forecasts"]) == {10}
    assert compared["coverage_pct"].notna().sum() == 2
    assert scores.loc[("next_survey", "all", "beltwise"), "mean_absolute_error"] < 0.3
    worn_out = result.forecasts.query("outcome == 'wear_out'")["outcome_date"].map(day_of)
    assert worn_out.to_numpy() == approx(LIFE_DAYS, abs=20)


def test_nothing_later_leaks_into_an_earlier_forecast():
    site = fleet()
    readings, tonnes = site.thickness_readings.copy(), site.conveyor_throughput.copy()
    readings.loc[readings["test_date"] >= on(450), "thickness_mm"] *= 0.9
    tonnes.loc[tonnes["date"] >= on(450), "tonnes"] *= 3
    plan = {"conveyor_id": "CV1", "start_date": on(450), "end_date": on(900), "tonnes": 9e7}
    changed = replace(
        site,
        thickness_readings=readings,
        conveyor_throughput=tonnes,
        production_plans=pd.DataFrame([plan]),
    )
    keys = ["belt_id", "as_of", "outcome", "method"]
    both = replay(site).forecasts.merge(replay(changed).forecasts, on=keys)
    early = both[both["as_of"] < on(450)]
    assert set(early["outcome"]) == {"next_survey", "wear_out"}
    assert list(early["predicted_x"]) == list(early["predicted_y"])


def test_it_scores_what_the_nightly_run_would_have_said():
    rows = replay(fleet()).forecasts.query("belt_id == 'CV1@2023-01-01' and method == 'beltwise'")
    row = rows[(rows["as_of"] == on(449)) & (rows["outcome"] == "wear_out")].iloc[0]
    assert 449 + row.predicted == approx(belt(fleet(), 449).p50, abs=1)


def test_a_belt_changed_just_short_of_its_limit_is_not_scored_on_the_next_ones_days():
    old = surveys((0, 150, 300, 450, 560))
    new = surveys((570, 590), installed=565).assign(install_date=on(0))
    rows = replay(tables(old, new, tonnes=daily(0, 600))).forecasts
    assert day_of(rows.query("outcome == 'wear_out'")["as_of"].max()) == 559
    assert list(rows.query("as_of == as_of.max()")["outcome_date"]) == [on(590)]


def test_says_when_there_is_nothing_to_replay():
    with pytest.raises(DataError, match="at least two surveys"):
        replay(tables(surveys([100])))


def test_the_ranges_hold_on_a_simulated_port():
    port = simulate_port(PortSpec(seed=7))
    rows = forecasts_with_truth(port, [date(2024, 6, 30), date(2026, 6, 30)])
    assert 0.7 < rows["cover"].between(rows["cover_p10"], rows["cover_p90"]).mean() < 0.9
    soon = rows[rows["days"].between(0, 730) & (rows["steepest_line"] < 1e4)]
    ours, theirs = (
        (soon[name] - soon["days"]).abs().mean() for name in ("days_p50", "steepest_line")
    )
    assert ours < theirs


def test_beats_the_steepest_line_on_the_real_overland_belts(shared):
    site = overland_tables(shared / "data/overland-belts/inbox")
    scores = backtest(site, date(2022, 2, 1), ForecastSettings()).scores
    errors = scores.query("cases == 'compared'").set_index("method")["mean_absolute_error"]
    assert errors["beltwise"] < errors["steepest_line"]
