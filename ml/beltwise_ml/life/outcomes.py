"""What later happened to a belt, from its readings alone, for the backtest to be scored on."""

from dataclasses import dataclass

import numpy as np

from beltwise_ml.life.arrays import Floats
from beltwise_ml.life.baselines import survey_minima
from beltwise_ml.life.records import Belt
from beltwise_ml.life.settings import ForecastSettings
from beltwise_ml.life.stretches import limit_of, split_belt

_NEARLY_WORN_SHARE = 0.1
_REGROWTH_MM = 1.5


@dataclass(frozen=True)
class Run:
    """A belt's surveys between changeouts. No forecast is scored across a changeout."""

    belt: Belt
    days: Floats
    minima_mm: Floats
    wear_out_day: float
    """NaN if its surveys never came near the limit."""


def runs_of(belt: Belt, day: int, settings: ForecastSettings) -> list[Run]:
    stretches = split_belt(belt, day, settings)
    days, minima = survey_minima(belt.readings.between(-np.inf, day))
    usable = ~np.isin(days, np.concatenate([stretch.life.stray_days for stretch in stretches]))
    run = np.searchsorted(np.unique([stretch.start_day for stretch in stretches]), days, "right")
    parts = [usable & (run == number) for number in np.unique(run[usable])]
    limit_mm = limit_of(belt, settings)
    return [
        Run(belt, days[p], minima[p], _wear_out_day(days[p], minima[p], limit_mm)) for p in parts
    ]


def _wear_out_day(days: Floats, minima_mm: Floats, limit_mm: float) -> float:
    """Where the minima cross the limit for good, or a short way past the last of them.

    Most belts come off just before the limit, so those with under a tenth of their wear to go
    are run on at their mean rate. Otherwise only the belts that were left too long would count.
    """
    staying_low = np.maximum.accumulate(minima_mm[::-1])[::-1] <= limit_mm + _REGROWTH_MM
    crossed = np.flatnonzero((minima_mm <= limit_mm) & staying_low)
    if len(crossed):
        pair = [crossed[0], crossed[0] - 1]
        return float(np.interp(limit_mm, minima_mm[pair], days[pair])) if crossed[0] else np.nan
    worn_mm, left_mm = minima_mm[0] - minima_mm[-1], minima_mm[-1] - limit_mm
    if left_mm > _NEARLY_WORN_SHARE * worn_mm:
        return np.nan
    return float(days[-1] + left_mm / worn_mm * (days[-1] - days[0]))
