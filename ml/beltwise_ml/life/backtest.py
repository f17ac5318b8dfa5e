"""Replaying a site's history through the nightly forecast, and scoring it and the baselines."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from beltwise_ml.errors import DataError
from beltwise_ml.life.arrays import NOON, Z_90, Floats, dates_of, day_of
from beltwise_ml.life.forecast import BeltForecast, PlaceForecast, forecast_belts
from beltwise_ml.life.outcomes import Run, runs_of
from beltwise_ml.life.records import SiteTables
from beltwise_ml.life.settings import ForecastSettings
from beltwise_ml.life.site_model import SiteHistory, SiteModel

METHODS = ("beltwise", "site_practice", "steepest_line")
FEW_SURVEYS = 3
_UNITS = {"next_survey": "mm", "wear_out": "days"}
_CASE = ["belt_id", "as_of", "outcome"]
_NEAR_WORST_SDS = 1.5


@dataclass(frozen=True)
class Backtest:
    forecasts: pd.DataFrame
    scores: pd.DataFrame


@dataclass(frozen=True)
class _Prediction:
    outcome: str
    outcome_date: float
    observed: float
    method: str
    predicted: float
    predicted_p10: float = np.nan
    predicted_p90: float = np.nan


def backtest(
    tables: SiteTables,
    as_of: date,
    settings: ForecastSettings,
    advance: Callable[[], object] = lambda: None,
) -> Backtest:
    """Learn and forecast afresh on the eve of surveys. `advance` is called once a date."""
    history = SiteHistory(tables, settings)
    runs = [run for belt in history.belts for run in runs_of(belt, day_of(as_of), settings)]
    days = _replay_days(runs, settings.backtest_dates)
    rows = []
    for day, next_day in zip(days, [*days[1:], np.inf], strict=False):
        rows += _replay(SiteModel(history, day, is_replay=True), runs, next_day)
        advance()
    forecasts = pd.DataFrame(rows)
    if not rows or not np.isfinite(forecasts["predicted"]).any():
        raise DataError("There is nothing to replay yet: a belt needs at least two surveys.")
    forecasts = forecasts[np.isfinite(forecasts["predicted"])].reset_index(drop=True)
    dated = {name: dates_of(forecasts[name]) for name in ("install_date", "as_of", "outcome_date")}
    forecasts = forecasts.assign(**dated)
    return Backtest(forecasts, score(forecasts).assign(as_of=pd.Timestamp(as_of)))


def _replay_days(runs: list[Run], most: int) -> list[int]:
    """A fixed number of dates, however large the site, keeps the cost linear in its size."""
    eves = np.unique(np.concatenate([[], *(run.days[1:] - 1 for run in runs)]))
    picks = np.linspace(0, len(eves) - 1, min(most, len(eves))).round().astype(int)
    return [int(day) for day in eves[picks]]


def _replay(model: SiteModel, runs: list[Run], next_day: float) -> list[dict[str, object]]:
    live = [run for run in runs if run.is_open_on(model.day) and run.belt in model.stretches]
    rows = []
    for run, forecast in zip(live, forecast_belts(model, [run.belt for run in live]), strict=True):
        case = {
            "belt_id": run.belt.belt_id,
            "conveyor_id": run.belt.conveyor.conveyor_id,
            "install_date": run.belt.install_day,
            "as_of": model.day,
            "n_surveys": forecast.n_surveys,
        }
        found = [*_next_survey(model, run, forecast, next_day), *_wear_out(model, run, forecast)]
        rows += [case | vars(prediction) for prediction in found]
    return rows


def _next_survey(
    model: SiteModel, run: Run, forecast: BeltForecast, next_day: float
) -> Iterator[_Prediction]:
    """Each survey is predicted once, from the last replayed date before it."""
    coming = np.flatnonzero((run.days > model.day) & (run.days <= next_day))
    if not len(coming):
        return
    day = run.days[coming[0]]
    times, outcome = np.array([day + NOON]), ("next_survey", day, run.minima_mm[coming[0]])
    surveyed = {name for name, all_ in run.belt.sections.items() if all_.between(day, day)}
    places = [place for place in forecast.places if place.place.stretch.section in surveyed]
    if any(place.has_rate or place.is_unworn for place in forecast.places):
        minima = [_surveyed_minimum(model, place, times) for place in places or forecast.places]
        low, median, high = np.min(minima, axis=0)
        yield _Prediction(*outcome, METHODS[0], median, low, high)
    for method, line in zip(METHODS[1:], forecast.baselines, strict=True):
        if line:
            yield _Prediction(*outcome, method, line.cover_mm(times)[0])


def _surveyed_minimum(model: SiteModel, place: PlaceForecast, times: Floats) -> Floats:
    """P10, P50 and P90 of the lowest reading, which is noisier and lower than the true cover."""
    cover, noise = place.outlook.cover_mm(times)[0], model.reading_noise
    worn_mm = max(float(place.place.path.cover_draws.mean()) - cover[1], 0)
    reading_sd = np.hypot(noise.reading_mm, noise.reading_per_mm_worn * worn_mm)
    gauge_sd = np.hypot(noise.survey_offset_mm, reading_sd)
    rivals = 1
    if profile := place.place.profile:
        behind_mm = (profile.shape.max() - profile.shape) * worn_mm / place.place.path.peak
        rivals = int((behind_mm < _NEAR_WORST_SDS * reading_sd).sum())
        if len(profile.shape) == 1:
            # With one position the gauge's error can only be learnt from the path.
            gauge_sd *= model.path_noise.typical.depth_error_factor
    survey_sd = np.hypot(gauge_sd, model.scale_error * worn_mm)
    median = cover[1] - reading_sd * np.sqrt(np.log(rivals) / 2)
    spread = np.hypot(cover - cover[1], Z_90 * survey_sd) * [-1, 0, 1]
    return np.asarray(np.maximum(median + spread, 0))


def _wear_out(model: SiteModel, run: Run, forecast: BeltForecast) -> Iterator[_Prediction]:
    if not run.wear_out_day > model.day:
        return
    outcome = "wear_out", run.wear_out_day, run.wear_out_day - model.day
    low, median, high = forecast.wear_out - NOON - model.day
    yield _Prediction(*outcome, METHODS[0], median, low, high)
    for method, line in zip(METHODS[1:], forecast.baselines, strict=True):
        yield _Prediction(*outcome, method, forecast.baseline_time(line) - NOON - model.day)


def score(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Errors of all methods where all answered, and of Beltwise by how many surveys it had."""
    error = forecasts["predicted"] - forecasts["observed"]
    is_ours = forecasts["method"] == METHODS[0]
    held = forecasts["observed"].between(forecasts["predicted_p10"], forecasts["predicted_p90"])
    scored = forecasts.assign(error=error, size=error.abs(), held=(100.0 * held).where(is_ours))
    groups = {
        "compared": forecasts.groupby(_CASE)["method"].transform("size") == len(METHODS),
        "few_surveys": is_ours & (forecasts["n_surveys"] <= FEW_SURVEYS),
        "many_surveys": is_ours & (forecasts["n_surveys"] > FEW_SURVEYS),
        "all": is_ours,
    }
    scores = (
        pd.concat(scored[rows].assign(cases=name) for name, rows in groups.items())
        .groupby(["outcome", "cases", "method"], as_index=False, sort=False)
        .agg(
            n_forecasts=("error", "size"),
            n_belts=("belt_id", "nunique"),
            mean_absolute_error=("size", "mean"),
            median_absolute_error=("size", "median"),
            bias=("error", "mean"),
            coverage_pct=("held", "mean"),
        )
        .sort_values("outcome", kind="stable", ignore_index=True)
    )
    return scores.assign(unit=scores["outcome"].map(_UNITS))
