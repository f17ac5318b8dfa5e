"""The forecast of a belt: that of whichever of its places wears out first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from beltwise_ml.life.arrays import YEAR_DAYS, Floats
from beltwise_ml.life.baselines import Baseline, site_practice, steepest_line
from beltwise_ml.life.outlook import DECILES, LEVELS, Outlook
from beltwise_ml.life.posterior import WearDraws, draw_wear
from beltwise_ml.life.records import Belt
from beltwise_ml.life.site_model import Place, SiteModel
from beltwise_ml.life.stretches import Stretch, limit_of
from beltwise_ml.life.surveys import Readings, joined
from beltwise_ml.life.usage import Usage

_BELTS_AT_A_TIME = 256
_AT_LIMIT_CHANCE = 0.3
_AT_DECILES = np.searchsorted(LEVELS, DECILES - 1e-9)


@dataclass(frozen=True)
class PlaceForecast:
    place: Place
    outlook: Outlook
    remaining: Floats
    wear_out_times: Floats
    is_unworn: bool
    has_rate: bool


@dataclass(frozen=True)
class BeltForecast:
    """Triples are P10, P50 and P90. A time that never comes, or is not known, is infinite."""

    belt: Belt
    usage: Usage
    limit_mm: float
    stretches: list[Stretch]
    readings: Readings
    """Of the rubber that is on the conveyor now."""
    places: list[PlaceForecast]
    """The worst first. Empty if not even the cover is known."""
    remaining: Floats
    wear_out_times: Floats
    """Quantiles at LEVELS."""
    site_practice: Baseline | None
    steepest_line: Baseline | None
    horizon: float

    @property
    def n_surveys(self) -> int:
        return len(np.unique(self.readings.days))

    @property
    def seen_day(self) -> float:
        """When the place that has gone longest unsurveyed was last seen."""
        return min((p.outlook.seen_day for p in self.places), default=self.belt.install_day)

    @property
    def baselines(self) -> list[Baseline | None]:
        return [self.site_practice, self.steepest_line]

    def baseline_time(self, baseline: Baseline | None) -> float:
        time = baseline.wear_out_time(self.limit_mm) if baseline else np.inf
        return max(time, self.belt.install_day) if time <= self.horizon else np.inf

    @property
    def wear_out(self) -> Floats:
        return self.wear_out_times[_AT_DECILES]

    def cover_mm(self, times: Floats) -> Floats:
        """One triple a time."""
        covers = [place.outlook.cover_mm(times) for place in self.places]
        return np.min(covers, axis=0) if covers else np.full((len(times), 3), np.nan)

    def risk_by(self, time: float) -> float:
        """The chance of having reached the limit."""
        dated = self.wear_out_times[np.isfinite(self.wear_out_times)]
        if not len(dated):
            return np.nan
        return float(np.interp(time, dated, LEVELS[: len(dated)], 0, len(dated) / len(LEVELS)))

    def time_at_risk(self, risk: float) -> float:
        return float(self.wear_out_times[np.abs(LEVELS - risk).argmin()])


def forecast_belts(model: SiteModel, belts: Sequence[Belt]) -> Iterator[BeltForecast]:
    """In the order of `belts`, a few at a time so that memory stays flat."""
    for start in range(0, len(belts), _BELTS_AT_A_TIME):
        some = belts[start : start + _BELTS_AT_A_TIME]
        places = [place for belt in some for place in model.places(belt)]
        paths, priors = [place.path for place in places], [place.prior for place in places]
        draws = dict(draw_wear(paths, priors, model.path_noise))
        by_belt: dict[Belt, list[PlaceForecast]] = {belt: [] for belt in some}
        for index, place in enumerate(places):
            by_belt[place.stretch.belt].append(_forecast_place(model, place, draws[index]))
        yield from (_forecast_belt(model, belt, own) for belt, own in by_belt.items())


def _forecast_place(model: SiteModel, place: Place, draws: WearDraws) -> PlaceForecast:
    stretch, usage = place.stretch, model.usage[place.stretch.belt]
    surveys = stretch.surveys
    seen_day = surveys.days[-1] if len(surveys.days) else stretch.start_day
    outlook = Outlook(draws, usage, seen_day, stretch.start_day, stretch.limit_mm)
    outlook = _heeding_low_readings(outlook, place)
    is_unworn, has_rate = _judge_wear(place, model.scale_error)
    draws_left = outlook.remaining()
    remaining = np.maximum(outlook.quantiles(draws_left), 0)
    times = outlook.wear_out_times(draws_left)
    if not has_rate:
        # With no rate to go by, only what was already worn out when last seen has a date.
        is_spent = outlook.quantiles(outlook.draws.cover_mm, LEVELS) <= stretch.limit_mm
        times = np.where(is_spent, seen_day, np.inf)
        remaining = np.where(is_spent[_AT_DECILES], 0, np.inf)
    times = np.where(times > model.horizon, np.inf, times)
    return PlaceForecast(place, outlook, remaining, times, is_unworn, has_rate)


def _heeding_low_readings(outlook: Outlook, place: Place) -> Outlook:
    """A bound is believed outright. A reading at the limit, unless wild, may well be true."""
    if place.profile is None:
        return outlook
    latest, is_bound = place.stretch.surveys.thickness_mm[-1], place.stretch.surveys.is_bound[-1]
    if is_bound.any():
        outlook = outlook.capped(latest[is_bound].min(), 1.0)
    if (latest[~place.profile.wild[-1]] <= outlook.limit_mm).any():
        outlook = outlook.capped(outlook.limit_mm, _AT_LIMIT_CHANCE)
    return outlook


def _judge_wear(place: Place, scale_error: float) -> tuple[bool, bool]:
    """Whether surveys that should have shown wear show none, and whether any rate is known."""
    path, is_informed = place.path, bool(place.prior.sources)
    line = path.line(scale_error)
    if line.rate > 2 * line.rate_sd:
        return False, True
    watched_days = np.ptp(path.days) if len(path.days) else 0
    was_expected = np.exp(place.prior.log_mean) / path.peak > 4 * line.rate_sd
    is_flat = len(path.days) >= 3 and watched_days > YEAR_DAYS and line.rate < 0.5 * line.rate_sd
    is_unworn = bool(watched_days and np.isfinite(line.rate_sd) and (was_expected or is_flat))
    return is_unworn, is_informed and not is_unworn


def _forecast_belt(model: SiteModel, belt: Belt, places: list[PlaceForecast]) -> BeltForecast:
    """Sections share their tonnes and their drift, so each quantile is the worst place's."""
    stretches, usage = model.current_stretches(belt), model.usage[belt]
    readings = joined([stretch.readings for stretch in stretches])
    width_mm, margin_mm = belt.conveyor.width_mm, model.history.edge_margin_mm
    places.sort(key=lambda p: (p.wear_out_times[_AT_DECILES[1]], p.remaining[1]))
    return BeltForecast(
        belt=belt,
        usage=usage,
        limit_mm=limit_of(belt, model.settings),
        stretches=stretches,
        readings=readings,
        places=places,
        remaining=np.min([np.full(3, np.inf), *(p.remaining for p in places)], axis=0),
        wear_out_times=np.min([LEVELS * np.inf, *(p.wear_out_times for p in places)], axis=0),
        site_practice=site_practice(readings, model.calendar),
        steepest_line=steepest_line(readings, usage, width_mm, margin_mm),
        horizon=model.horizon,
    )
