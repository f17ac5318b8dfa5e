"""Eight simulated ports of 95 conveyors, under four wear laws and on seeds not used for tuning, are
forecast on four dates nine months apart and compared with the truth. Date errors are for belts that
truly wear out within two years and to which all three methods give a date. The baselines get
Beltwise's tonnage forecast and start afresh at a changeout that it detects, which favours them.
Date ranges are checked on belts whose whole range falls within the simulated future, since
choosing belts by their outcome would bias the coverage. "Few" is up to three surveys.

The overland belts are replayed as `beltwise backtest` does. The lasers are forecast in time, as
belts with one position, and their ranges are checked against later readings and against the day
on which a straight line through a laser's whole record reaches its limit.
"""

import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from beltwise.simulate.port import PortSpec, simulate_port
from beltwise.simulate.wear_laws import WEAR_LAWS
from beltwise_ml.life.backtest import FEW_SURVEYS, backtest
from beltwise_ml.life.nightly import forecast_site
from beltwise_ml.life.records import SiteTables
from beltwise_ml.life.settings import ForecastSettings
from benchmarks.figure import Figure
from benchmarks.real_belts import LASER_START, laser_tables, overland_tables
from benchmarks.simulated_belts import forecasts_on, forecasts_with_truth, port_tables, repeated

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
FIRST_SEED = 1000
TWO_YEARS_DAYS = 730
BASELINE_TARGETS = {"site_practice": 2.0, "steepest_line": 1.3}
LASER_FORECAST_DAYS = (75, 150, 225, 300)


def measure(quick: bool = False) -> list[Figure]:
    figures = [*_simulated(ports=2 if quick else 8), *_speed(copies=3 if quick else 21)]
    if DATA.is_dir():
        figures += [*_overland(), *_lasers()]
    return figures


def _simulated(ports: int) -> Iterator[Figure]:
    laws, tables = list(WEAR_LAWS), []
    for number in range(ports):
        spec = PortSpec(seed=FIRST_SEED + number, wear_law=laws[number % len(laws)])
        dates = [spec.end_date - timedelta(days=274 * back) for back in range(4)]
        tables.append(forecasts_with_truth(simulate_port(spec), dates))
    rows = pd.concat(tables)
    yield from _date_errors(rows)
    for name, group in rows.groupby(np.where(rows["n_surveys"] <= FEW_SURVEYS, "few", "many")):
        yield _coverage(
            f"Cover in its 80% range, {name} surveys", group[group["cover"] > 0], "cover"
        )
        # A belt that outlasts the simulation has no true date, and so counts as a miss.
        ahead = group[(group["days_p50"] > 0) & (group["days_p90"] < 3 * 365)]
        yield _coverage(f"Wear-out date in its 80% range, {name} surveys", ahead, "days")
        early = 100 * (ahead["days"] < ahead["days_p50"]).mean()
        data = f"simulated ({len(ahead):,} forecasts)"
        yield Figure(f"Worn out before the P50 date, {name} surveys", early, "%", data)


def _date_errors(rows: pd.DataFrame) -> Iterator[Figure]:
    soon = rows[rows["days"].between(1, TWO_YEARS_DAYS)].dropna(
        subset=["days_p50", *BASELINE_TARGETS]
    )
    data = f"simulated ({len(soon):,} forecasts)"
    ours = (soon["days_p50"] - soon["days"]).abs().mean()
    yield Figure("Wear-out date, mean absolute error: Beltwise", ours, "days", data)
    late = (soon["days_p50"] - soon["days"]).mean()
    yield Figure("Wear-out date, mean lateness: Beltwise", late, "days", data)
    for method, target in BASELINE_TARGETS.items():
        name, theirs = method.replace("_", " "), (soon[method] - soon["days"]).abs().mean()
        yield Figure(f"Wear-out date, mean absolute error: {name}", theirs, "days", data)
        ratio = theirs / ours
        yield Figure(f"Better than {name}", ratio, "×", data, f"at least {target}", ratio >= target)


def _coverage(name: str, rows: pd.DataFrame, truth: str) -> Figure:
    held = 100 * rows[truth].between(rows[f"{truth}_p10"], rows[f"{truth}_p90"]).mean()
    return Figure(
        name, held, "%", f"simulated ({len(rows):,} forecasts)", "75 to 85", 75 <= held <= 85
    )


def _speed(copies: int) -> Iterator[Figure]:
    port = simulate_port(PortSpec(seed=FIRST_SEED))
    as_of = port.spec.end_date
    small = port_tables(port, as_of)
    for tables in (small, repeated(small, copies + 1)):
        started = time.process_time()
        belts = len(forecast_site(tables, as_of, ForecastSettings()).belts)
        seconds = time.process_time() - started
        yield Figure(f"Forecast of {belts:,} belts in service", seconds, "CPU s", "simulated")
    started = time.process_time()
    backtest(small, as_of, ForecastSettings())
    yield Figure("Backtest of 95 conveyors", time.process_time() - started, "CPU s", "simulated")


def _scores(tables: SiteTables) -> pd.DataFrame:
    last_day = tables.thickness_readings["test_date"].max().date()
    scores = backtest(tables, last_day, ForecastSettings()).scores
    return scores[scores["outcome"] == "next_survey"].set_index(["cases", "method"])


def _overland() -> Iterator[Figure]:
    scores = _scores(overland_tables(DATA / "overland-belts" / "inbox"))
    compared, whole = scores.loc["compared"], scores.loc["all", "beltwise"]
    errors = compared["mean_absolute_error"]
    data = f"real belts (2 lives, {compared['n_forecasts'].max()} forecasts)"
    name = "Next survey's minimum, mean absolute error"
    is_better = bool(errors["beltwise"] < errors["steepest_line"])
    yield Figure(
        f"{name}: Beltwise", errors["beltwise"], "mm", data, "beat the steepest line", is_better
    )
    for method in BASELINE_TARGETS:
        yield Figure(f"{name}: {method.replace('_', ' ')}", errors[method], "mm", data)
    data = f"real belts (2 lives, {whole['n_forecasts']} forecasts)"
    yield Figure("Next survey's minimum in its 80% range", whole["coverage_pct"], "%", data)


def _lasers() -> Iterator[Figure]:
    tables = laser_tables(DATA / "reference" / "gaaslaser.csv")
    whole = _scores(tables).loc["all", "beltwise"]
    data = f"real lasers, not belts (15 paths, {whole['n_forecasts']} forecasts)"
    yield Figure("Next reading in its 80% range", whole["coverage_pct"], "%", data)
    last_day: date = tables.thickness_readings["test_date"].max().date()
    in_hindsight = forecasts_on(tables, last_day).set_index("conveyor_id")["site_practice"]
    held = []
    for days in LASER_FORECAST_DAYS:
        as_of = LASER_START + timedelta(days=days)
        rows = forecasts_on(tables, as_of).set_index("conveyor_id")
        truth = in_hindsight[rows.index] + (last_day - as_of).days
        held += list(truth.between(rows["days_p10"], rows["days_p90"]))
    data = f"real lasers, not belts (15 paths, {len(held)} forecasts)"
    yield Figure("Day of reaching the limit in its 80% range", 100 * np.mean(held), "%", data)
