"""Everything that is learnt from a site as it stood on one day. Nothing later is looked at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beltwise_ml.life.arrays import NOON, YEAR_DAYS
from beltwise_ml.life.path_noise import learn_path_noise
from beltwise_ml.life.priors import Fleet, MeasuredRate, RatePrior, vague_prior
from beltwise_ml.life.profile import Profile, fit_profiles
from beltwise_ml.life.reading_noise import learn_reading_noise
from beltwise_ml.life.records import (
    Belt,
    SiteTables,
    gather_belts,
    gather_conveyors,
    section_key,
)
from beltwise_ml.life.settings import ForecastSettings
from beltwise_ml.life.stretches import (
    Stretch,
    breakaway,
    split_belt,
    unsurveyed_path,
    wear_path,
    wears_without_tonnes,
    worn_section,
)
from beltwise_ml.life.usage import MovementLog, Throughput, Usage
from beltwise_ml.life.wear_path import USUAL_LIFE_YEARS, WearPath

_BELTS_REMEMBERED = 5
_MAX_RATE_ERROR = 0.35


class SiteHistory:
    """A site's whole record, arranged once for any number of forecasts."""

    def __init__(self, tables: SiteTables, settings: ForecastSettings) -> None:
        self.settings, self.edge_margin_mm = settings, tables.edge_margin_mm
        register = tables.conveyors.sort_values("conveyor_id", ignore_index=True)
        # The share of fines is taken over the whole log, so a replay could not have known it.
        self.register = register.drop(columns="percent_fines", errors="ignore")
        self.conveyors = gather_conveyors(register, tables)
        self.belts = gather_belts(self.conveyors, tables)
        self.log = MovementLog(register["conveyor_id"], tables)


@dataclass(frozen=True)
class Place:
    """Somewhere that a belt could wear out first."""

    stretch: Stretch
    position_mm: float
    path: WearPath
    prior: RatePrior
    profile: Profile | None = None
    is_breakaway: bool = False


class SiteModel:
    def __init__(self, history: SiteHistory, day: int, *, is_replay: bool = False) -> None:
        self.history, self.settings, self.day = history, history.settings, day
        conveyors = list(history.conveyors.values())
        self.throughput = Throughput(history.log, conveyors, day, self.settings.idle_days)
        self.calendar = self.throughput.in_time()
        self.belts_on = self._known_belts()
        self.stretches: dict[Belt, list[Stretch]] = {}
        self.usage: dict[Belt, Usage] = {}
        for belts in self.belts_on.values():
            self._add_conveyor(belts, is_replay)
        surveyed = [s for own in self.stretches.values() for s in own if len(s.surveys.days)]
        sections = [worn_section(stretch, self.usage[stretch.belt]) for stretch in surveyed]
        self.reading_noise = learn_reading_noise(sections)
        self.profiles = dict(zip(surveyed, fit_profiles(sections, self.reading_noise), strict=True))
        self.paths = {s: wear_path(s, p, self.usage[s.belt]) for s, p in self.profiles.items()}
        self.path_noise = learn_path_noise(list(self.paths.values()))
        self.scale_error = float(self.path_noise.typical.survey_scale_error)

    def _known_belts(self) -> dict[int, list[Belt]]:
        belts_on: dict[int, list[Belt]] = {}
        for belt in self.history.belts:
            if belt.install_day <= self.day:
                belts_on.setdefault(belt.conveyor.row, []).append(belt)
        return belts_on

    def _add_conveyor(self, belts: list[Belt], is_replay: bool) -> None:
        conveyor, usage = belts[0].conveyor, self.calendar
        surveyed = [belt for belt in belts if belt.readings.between(-np.inf, self.day)]
        if self.throughput.has_tonnes(conveyor):
            # Nothing records when a plan was written, so a replay trusts only those under way.
            plans = conveyor.plans[conveyor.plans[:, 0] <= (self.day if is_replay else np.inf)]
            first_survey_day = surveyed[0].readings.days[0] if surveyed else np.inf
            usage = self.throughput.in_tonnes(conveyor, first_survey_day, plans)
        for belt in belts:
            if belt.in_service or belt in surveyed[-_BELTS_REMEMBERED:]:
                stretches = self.stretches[belt] = split_belt(belt, self.day, self.settings)
                is_unlogged = usage.is_idle and any(
                    wears_without_tonnes(s, usage) for s in stretches
                )
                self.usage[belt] = self.calendar if is_unlogged else usage

    @cached_property
    def _fleet_in_tonnes(self) -> Fleet:
        paths = {s: path for s, path in self.paths.items() if self.usage[s.belt].in_tonnes}
        return self._fleet(paths)

    @cached_property
    def _fleet_in_time(self) -> Fleet:
        return self._fleet({s: wear_path(s, p, self.calendar) for s, p in self.profiles.items()})

    def _fleet(self, paths: dict[Stretch, WearPath]) -> Fleet:
        rates = []
        for stretch, path in paths.items():
            line = path.line(self.scale_error)
            if line.rate_sd < _MAX_RATE_ERROR * line.rate:
                variance = (line.rate_sd / line.rate) ** 2 + path.peak_draws.var() / path.peak**2
                rates.append(MeasuredRate(stretch, line.rate * path.peak, float(variance)))
        return Fleet(self.history.register, rates)

    def current_stretches(self, belt: Belt) -> list[Stretch]:
        """Without sections that have been replaced and are now surveyed as a belt of their own."""
        taken_over = {
            section_key(name)
            for later in self.belts_on[belt.conveyor.row]
            if later.install_day > belt.install_day
            for name, readings in later.sections.items()
            if readings.days[0] <= self.day
        }
        current = [stretch for stretch in self.stretches[belt] if stretch.is_current]
        own = [s for s in current if section_key(s.section or "") not in taken_over]
        return own or current or self.stretches[belt][-1:]

    def places(self, belt: Belt) -> list[Place]:
        return [place for s in self.current_stretches(belt) for place in self._places(s)]

    def _places(self, stretch: Stretch) -> list[Place]:
        usage = self.usage[stretch.belt]
        if stretch not in self.profiles:
            cover_mm = self._new_cover_mm(stretch)
            if np.isnan(cover_mm):
                return []
            path = unsurveyed_path(stretch, cover_mm, usage)
            return [Place(stretch, np.nan, path, self._prior(stretch, path))]
        profile, path = self.profiles[stretch], self.paths[stretch]
        position_mm = float(stretch.surveys.positions_mm[profile.shape.argmax()])
        places = [Place(stretch, position_mm, path, self._prior(stretch, path), profile)]
        if found := breakaway(stretch, profile, path):
            own_rate = max(path.line(self.scale_error).rate * path.peak, _usual_rate(path) / 3)
            places.append(Place(stretch, *found, vague_prior(own_rate), is_breakaway=True))
        return places

    def _new_cover_mm(self, stretch: Stretch) -> float:
        """As listed, or else as the surveys found the conveyor's last belt."""
        if not np.isnan(stretch.cover_mm):
            return stretch.cover_mm
        covers = [
            self.profiles[earlier].cover_mm
            for belt in self.belts_on[stretch.belt.conveyor.row]
            for earlier in self.stretches.get(belt, [])
            if earlier in self.profiles
        ]
        return covers[-1] if covers else np.nan

    def _prior(self, stretch: Stretch, path: WearPath) -> RatePrior:
        in_tonnes = self.usage[stretch.belt].in_tonnes
        fleet = self._fleet_in_tonnes if in_tonnes else self._fleet_in_time
        return fleet.prior(stretch) or vague_prior(_usual_rate(path))

    def carried(self, belt: Belt) -> float:
        usage = self.usage[belt]
        return float(usage.at(usage.now) - usage.at(belt.install_day + NOON))

    @property
    def horizon(self) -> float:
        return self.day + self.settings.horizon_years * YEAR_DAYS


def _usual_rate(path: WearPath) -> float:
    return path.usable_mm * path.peak / (USUAL_LIFE_YEARS * path.exposure_per_year)
