"""The two straight lines that a forecast has to beat."""

from dataclasses import dataclass

import numpy as np

from beltwise_ml.life.arrays import NOON, Floats, Ints
from beltwise_ml.life.surveys import Readings
from beltwise_ml.life.usage import Usage

_MIN_SURVEYS = 3


@dataclass(frozen=True)
class Baseline:
    """Thickness as a straight line against a usage, which may be plain time."""

    usage: Usage
    intercept_mm: float
    slope: float

    def cover_mm(self, times: Floats) -> Floats:
        return self.intercept_mm + self.slope * self.usage.at(times)

    def wear_out_time(self, limit_mm: float) -> float:
        if self.slope > -1e-9:
            return np.inf
        return float(self.usage.time_of(np.array((limit_mm - self.intercept_mm) / self.slope)))


def survey_minima(readings: Readings) -> tuple[Floats, Floats]:
    """The days of the surveys, and the lowest reading of each other than zero."""
    readings = readings[readings.thickness_mm > 0]
    days, starts = np.unique(readings.days, return_index=True)
    return days, np.minimum.reduceat(readings.thickness_mm, starts)


def site_practice(readings: Readings, calendar: Usage) -> Baseline | None:
    """A line through each survey's minimum against time."""
    days, minima = survey_minima(readings)
    return _steepest(np.zeros(len(days), dtype=np.int64), days, minima, calendar)


def steepest_line(
    readings: Readings, usage: Usage, width_mm: float, edge_margin_mm: float
) -> Baseline | None:
    """The `max` wear-rate fit, made again here so that it can be had for any past date."""
    inner = np.minimum(readings.positions_mm, width_mm - readings.positions_mm) > edge_margin_mm
    readings = readings[inner & ~readings.is_bound & (readings.thickness_mm > 0)]
    position = np.unique(readings.positions_mm, return_inverse=True)[1]
    return _steepest(position, readings.days, readings.thickness_mm, usage)


def _steepest(group: Ints, days: Floats, thickness_mm: Floats, usage: Usage) -> Baseline | None:
    """The steepest of each group's least-squares line."""
    if len(days) < _MIN_SURVEYS:
        return None
    exposure, count = usage.at(days + NOON), np.bincount(group)
    mean_exposure = np.bincount(group, exposure) / count
    centred = exposure - mean_exposure[group]
    squares = np.bincount(group, centred**2)
    n_dates = np.bincount(np.unique(group + len(count) * days.astype(int)) % len(count))
    fitted = (n_dates >= _MIN_SURVEYS) & (squares > 1e-12)
    if not fitted.any():
        return None
    slopes = np.bincount(group, centred * thickness_mm) / np.where(fitted, squares, 1)
    worst = np.where(fitted, slopes, np.inf).argmin()
    intercept = thickness_mm[group == worst].mean() - slopes[worst] * mean_exposure[worst]
    return Baseline(usage, float(intercept), float(slopes[worst]))
