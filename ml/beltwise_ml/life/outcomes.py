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
    replaced_day: float
    """When it came off, or a survey first found new rubber in its place. NaN if it is still on."""

    def is_open_on(self, day: int) -> bool:
        """Whether it is on the conveyor, has been surveyed, and has an outcome to come."""
        last_outcome_day = np.fmax(self.days[-1], self.wear_out_day)
        return bool(self.days[0] <= day < np.fmin(last_outcome_day, self.replaced_day))


def runs_of(belt: Belt, day: int, settings: ForecastSettings) -> list[Run]:
    stretches = split_belt(belt, day, settings)
    days, minima = survey_minima(belt.readings.between(-np.inf, day))
    usable = ~np.isin(days, np.concatenate([stretch.life.stray_days for stretch in stretches]))
    run = np.searchsorted(np.unique([stretch.start_day for stretch in stretches]), days, "right")
    parts = [usable & (run == number) for number in np.unique(run[usable])]
    limit_mm = limit_of(belt, settings)
    ends = np.fmin([*(days[part][0] for part in parts[1:]), np.nan], belt.removal_day)
    return [
        Run(belt, days[part], minima[part], _wear_out_day(days[part], minima[part], limit_mm), end)
        for part, end in zip(parts, ends, strict=False)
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
