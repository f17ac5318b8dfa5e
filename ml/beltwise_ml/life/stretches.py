"""Stretches: one section of one piece of rubber, from when it was new. Each wears on its own."""

from dataclasses import dataclass, replace

import numpy as np

from beltwise_ml.life.arrays import NOON, YEAR_DAYS
from beltwise_ml.life.profile import SHAPE_DRAWS, Profile, WornSection
from beltwise_ml.life.records import Belt, section_key
from beltwise_ml.life.screening import Life, screen
from beltwise_ml.life.settings import ForecastSettings
from beltwise_ml.life.surveys import NO_READINGS, Readings, Surveys
from beltwise_ml.life.usage import Usage
from beltwise_ml.life.wear_path import WearPath

_LISTED_COVER_SD_MM = 0.3
_GUESSED_COVER_SD_MM = 8.0
_WRONG_COVER_MM = 1.5
_NEW_DAYS = 7
_BREAKAWAY_SURVEYS = 3


@dataclass(frozen=True, eq=False)
class Stretch:
    belt: Belt
    section: str | None
    start_day: float
    cover_mm: float
    limit_mm: float
    readings: Readings
    life: Life
    is_current: bool

    @property
    def surveys(self) -> Surveys:
        return self.life.surveys


def limit_of(belt: Belt, settings: ForecastSettings) -> float:
    listed = belt.conveyor.limit_mm
    return settings.min_cover_mm if np.isnan(listed) else listed


def split_belt(belt: Belt, day: int, settings: ForecastSettings) -> list[Stretch]:
    """Every stretch of the belt that was known by `day`, the replaced ones too."""
    sections: dict[str | None, Readings] = {
        name: known
        for name, whole in belt.sections.items()
        if (known := whole.between(-np.inf, day))
    }
    stretches = []
    for name, readings in (sections or {None: NO_READINGS}).items():
        records = [
            record
            for record in belt.conveyor.sections
            if name and record.section_key == section_key(name)
            if belt.install_day <= record.install_day <= day
        ]
        covers = {belt.install_day: np.nan} | {r.install_day: r.cover_mm for r in records}
        is_removed = bool(records) and records[-1].removal_day <= day
        for start, end in zip(covers, [*list(covers)[1:], np.inf], strict=True):
            stretch = Stretch(
                belt=belt,
                section=name,
                start_day=start,
                cover_mm=belt.cover_mm if np.isnan(covers[start]) else covers[start],
                limit_mm=limit_of(belt, settings),
                readings=(own := readings.between(start, end - 1)),
                life=Life(Surveys.of(own), None, np.empty(0), np.empty(0)),
                is_current=end == np.inf and not is_removed,
            )
            stretches += _screened(stretch, settings.changeout_recovery_mm)
    return stretches


def _screened(whole: Stretch, recovery_mm: float) -> list[Stretch]:
    lives = screen(whole.surveys, whole.start_day, whole.cover_mm, recovery_mm)
    ends = [life.changed_after_day for life in lives[1:]]
    stretches = []
    for life, end in zip(lives, [*ends, None], strict=True):
        after = life.changed_after_day
        start = whole.start_day if after is None else (after + life.surveys.days[0]) / 2
        readings = whole.readings.between(start, np.inf if end is None else end)
        is_current = whole.is_current and end is None
        stretches.append(
            replace(whole, start_day=start, readings=readings, life=life, is_current=is_current)
        )
    return stretches


def worn_section(stretch: Stretch, usage: Usage) -> WornSection:
    """What the profile fit needs. The listed cover is used unless the first survey denies it."""
    surveys = stretch.surveys
    first = np.sort(surveys.thickness_mm[0][np.isfinite(surveys.thickness_mm[0])])
    thickest = float(first[(len(first) - 1) * 5 // 6])
    was_new = surveys.days[0] - stretch.start_day <= _NEW_DAYS
    excess = thickest - stretch.cover_mm
    is_listed = excess <= _WRONG_COVER_MM and not (was_new and excess < -_WRONG_COVER_MM)
    return WornSection(
        surveys=surveys,
        exposure=usage.at(surveys.days + NOON) - usage.at(stretch.start_day + NOON),
        width_mm=stretch.belt.conveyor.width_mm,
        cover_mm=stretch.cover_mm if is_listed else thickest,
        cover_sd_mm=_LISTED_COVER_SD_MM if is_listed else _GUESSED_COVER_SD_MM,
        limit_mm=stretch.limit_mm,
    )


def wear_path(stretch: Stretch, profile: Profile, usage: Usage) -> WearPath:
    times, start = stretch.surveys.days + NOON, stretch.start_day + NOON
    exposure = usage.at(times) - usage.at(start)
    return WearPath(
        days=stretch.surveys.days,
        exposure=exposure,
        unlogged=usage.unlogged_at(times) - usage.unlogged_at(start),
        depth_mm=profile.depth_mm,
        depth_variance=profile.depth_variance,
        zero_sd_mm=profile.zero_sd_mm,
        # An unrecorded changeout is equally likely anywhere between two surveys.
        start_sd=0.0 if stretch.life.changed_after_day is None else exposure[0] / np.sqrt(3),
        cover_draws=profile.cover_draws,
        peak_draws=profile.peak_draws,
        limit_mm=stretch.limit_mm,
        exposure_per_year=usage.usual_per_year,
    )


def unsurveyed_path(stretch: Stretch, cover_mm: float, usage: Usage) -> WearPath:
    nothing = np.empty(0)
    return WearPath(
        days=nothing,
        exposure=nothing,
        unlogged=nothing,
        depth_mm=nothing,
        depth_variance=nothing,
        zero_sd_mm=_LISTED_COVER_SD_MM if cover_mm == stretch.cover_mm else 1.0,
        start_sd=0.0,
        cover_draws=np.full(SHAPE_DRAWS, cover_mm),
        peak_draws=np.ones(SHAPE_DRAWS),
        limit_mm=stretch.limit_mm,
        exposure_per_year=usage.usual_per_year,
    )


def breakaway(stretch: Stretch, profile: Profile, path: WearPath) -> tuple[float, WearPath] | None:
    """The position, and path, of a place that two surveys running find wearing ahead of the rest.

    A groove that starts in mid-life, or ore that lands somewhere new, does not fit one shape.
    """
    if len(path.days) < _BREAKAWAY_SURVEYS:
        return None
    surveys, recent = stretch.surveys, slice(-_BREAKAWAY_SURVEYS, None)
    read = np.isfinite(surveys.thickness_mm)
    depth = np.maximum(profile.depth_mm, 0)[:, None]
    weight = (read * ~profile.wild * depth / profile.noise_variance)[:-2]
    information = (weight * depth[:-2]).sum(0) + 0.1**-2
    earlier = (weight * profile.residual_mm[:-2]).sum(0) / information
    ahead = profile.residual_mm[-2:] - depth[-2:] * earlier
    sigmas = ahead / np.sqrt(profile.noise_variance[-2:] + depth[-2:] ** 2 / information)
    found = (sigmas[0] > 2.5) & (sigmas[1] > 3.5) & read[recent].all(0)
    span = path.exposure[-1] - path.exposure[recent][0]
    if not found.any() or span < 0.02 * path.exposure[-1] or span <= 0:
        return None
    thickness = surveys.thickness_mm[recent] + profile.offset_mm[recent, None]
    lost = np.maximum(thickness[0] - thickness[-1], 1e-3)
    worst = int(np.where(found, (thickness[-1] - stretch.limit_mm) / lost, np.inf).argmin())
    return float(surveys.positions_mm[worst]), replace(
        path,
        days=path.days[recent],
        exposure=path.exposure[recent],
        unlogged=path.unlogged[recent],
        depth_mm=profile.cover_mm - thickness[:, worst],
        depth_variance=profile.noise_variance[recent, worst],
        zero_sd_mm=float(_GUESSED_COVER_SD_MM + lost[worst] / span * path.exposure[-1]),
        cover_draws=np.full(SHAPE_DRAWS, profile.cover_mm),
        peak_draws=np.ones(SHAPE_DRAWS),
    )


def wears_without_tonnes(stretch: Stretch, usage: Usage) -> bool:
    """Clear wear over months in which the log shows nothing: its ids must have changed."""
    surveys = stretch.surveys
    since = np.flatnonzero(usage.at(surveys.days + NOON) >= usage.at(usage.now) - 1e-9)
    if len(since) < 2 or np.ptp(surveys.days[since]) < YEAR_DAYS / 6:
        return False
    lost = surveys.thickness_mm[since[0]] - surveys.thickness_mm[since[-1]]
    return bool((lost > _WRONG_COVER_MM).sum() > np.isfinite(lost).sum() / 4)
