"""Rival accounts of what sets a conveyor's worst wear rate, in mm/Mt.

Nobody knows the real one, so a model should be judged on all of them.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

_DUTY_SEVERITY = {"Stacker": 1.35, "Reclaimer": 0.9, "Shiploader": 1.05, "Car dumper": 1.2}


def _duty(conveyors: pd.DataFrame) -> pd.Series:
    return conveyors["duty"].map(_DUTY_SEVERITY).fillna(1.0)


def _load_frequency_hz(conveyors: pd.DataFrame) -> pd.Series:
    return conveyors["belt_speed_m_s"] / conveyors["belt_length_m"]


def _abrasion(conveyors: pd.DataFrame) -> pd.Series:
    """Sliding work at the chute, spread over the belt's area."""
    area_m2 = conveyors["belt_length_m"] * conveyors["belt_width_mm"] / 1000
    sliding = (conveyors["belt_speed_m_s"] ** 2 / area_m2) ** 0.75
    lump = 1.6 - conveyors["fines_share"]
    return 3.3 * sliding * (conveyors["drop_height_m"] / 8) ** 0.2 * lump * _duty(conveyors)


def _impact(conveyors: pd.DataFrame) -> pd.Series:
    """Lump falling from a height, as often as the belt passes the chute."""
    energy = conveyors["drop_height_m"] / 8 * (1.9 - 1.4 * conveyors["fines_share"])
    return 0.05 + 14 * _load_frequency_hz(conveyors) * energy


def _additive(conveyors: pd.DataFrame) -> pd.Series:
    """Each cause adds its own share, as the paper's linear model assumes."""
    narrowness = (2000 - conveyors["belt_width_mm"]) / 1000
    duty = 0.4 * (_duty(conveyors) - 1)
    return 0.04 + 12 * _load_frequency_hz(conveyors) + 0.12 * narrowness + duty


def _threshold(conveyors: pd.DataFrame) -> pd.Series:
    """Wear that levels off with load frequency, and jumps past a speed or a drop."""
    frequency_hz = _load_frequency_hz(conveyors)
    fast = np.where(conveyors["belt_speed_m_s"] > 5, 1.45, 1)
    high = np.where(conveyors["drop_height_m"] > 10, 1.3, 1)
    return (0.03 + 0.75 * frequency_hz / (frequency_hz + 0.025)) * fast * high * _duty(conveyors)


WEAR_LAWS: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "abrasion": _abrasion,
    "impact": _impact,
    "additive": _additive,
    "threshold": _threshold,
}
