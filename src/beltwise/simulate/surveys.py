"""What a contractor with an ultrasonic gauge writes down."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beltwise.simulate.belts import WORN_OUT_MM, TrueBelt
from beltwise.simulate.production import SHUTDOWN_EVERY_DAYS

_SURVEYS_PER_LIFE = 15
_LONGEST_INTERVAL_DAYS = 240


@dataclass(frozen=True)
class SurveyErrors:
    offset_mm: float = 0.25
    """Calibration, shared by a day's readings. Heavy-tailed, as is the reading error."""
    scale: float = 0.06
    """Another spot along the belt has worn more or less, by this share."""
    reading_mm: float = 0.12
    wild_share: float = 0.002
    blank_share: float = 0.005
    mirrored_share: float = 0.01
    unrecorded_changeout_share: float = 0.02


def survey_belt(
    belt: TrueBelt,
    shutdown_days: NDArray[np.int64],
    errors: SurveyErrors,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """One row per reading, with the day as an index into the simulation's days."""
    days = _survey_days(belt, shutdown_days, rng)
    shape = (len(days), *belt.profile.shape)
    wear_mm = belt.profile * belt.depth_mm[days - belt.install_day, None, None]
    read_mm = (
        belt.new_cover_mm
        - wear_mm * rng.normal(1, errors.scale, (*shape[:2], 1))
        + errors.offset_mm * rng.standard_t(5, (len(days), 1, 1))
        + errors.reading_mm * rng.standard_t(5, shape)
    )
    wild = rng.random(shape) < errors.wild_share
    read_mm += wild * rng.choice([-1, 1], shape) * rng.uniform(2, 6, shape)
    mirrored = rng.random(len(days)) < errors.mirrored_share
    read_mm[mirrored] = read_mm[mirrored, :, ::-1]
    read_mm = read_mm.clip(min=0.1).round(1)
    # Some gauges cannot resolve thin rubber, and the sheet says "<3".
    is_bound = (read_mm < WORN_OUT_MM) & (rng.random((len(days), 1, 1)) < 0.3)
    survey, section, position = np.nonzero(rng.random(shape) >= errors.blank_share)
    return pd.DataFrame(
        {
            "day": days[survey],
            "section": section + 1,
            "position_mm": belt.positions_mm[position],
            "thickness_mm": np.where(is_bound, WORN_OUT_MM, read_mm)[survey, section, position],
            "is_bound": is_bound[survey, section, position],
        }
    )


def _survey_days(
    belt: TrueBelt, shutdown_days: NDArray[np.int64], rng: np.random.Generator
) -> NDArray[np.int64]:
    """Belts are measured while stopped, and fast-wearing ones more often."""
    end_day = belt.removal_day or belt.install_day + len(belt.depth_mm)
    stops = shutdown_days[(shutdown_days >= belt.install_day) & (shutdown_days < end_day)]
    mean_daily_wear_mm = belt.depth_mm[: 4 * 365][-1] / len(belt.depth_mm[: 4 * 365])
    life_days = (belt.new_cover_mm - WORN_OUT_MM) / max(mean_daily_wear_mm, 1e-6)
    interval_days = min(life_days / _SURVEYS_PER_LIFE, _LONGEST_INTERVAL_DAYS)
    chance = min(SHUTDOWN_EVERY_DAYS / interval_days, 0.9)
    return np.asarray(stops[rng.random(len(stops)) < chance])
