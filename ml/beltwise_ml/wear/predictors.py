"""The columns of the modelling table (Webb et al. 2020, section 5)."""

import numpy as np
import pandas as pd

CONVEYOR = "conveyor_id"
TARGET = "rate_mm_per_mt"
STD_ERR = "std_err"
DUTY = "duty_group"
LABELS = {
    "belt_width_mm": "Belt width (mm)",
    "belt_length_m": "Belt length (m)",
    "belt_speed_m_s": "Belt speed (m/s)",
    "belt_strength_kn_m": "Belt strength (kN/m)",
    "drop_height_m": "Drop height (m)",
    "percent_fines": "Fines (%)",
    "load_frequency_hz": "Load frequency (Hz)",
    DUTY: "Duty",
}
PREDICTORS = list(LABELS)
NUMERIC = [name for name in PREDICTORS if name != DUTY]

# speed² / (length × width), which Sikorska et al. 2021 found to predict wear.
_PHYSICAL_EXPONENTS = {"belt_speed_m_s": 2.0, "belt_length_m": -1.0, "belt_width_mm": -1.0}


def predictor_table(conveyors: pd.DataFrame) -> pd.DataFrame:
    """The eight predictors, in order. An absent column is a column of missing values."""
    given = conveyors.reindex(columns=PREDICTORS).reset_index(drop=True)
    table = given[NUMERIC].astype("Float64").astype(float).replace([np.inf, -np.inf], np.nan)
    table[DUTY] = given[DUTY].astype(str)
    return table


def physical_term(names: list[str]) -> tuple[float, ...]:
    """The exponent of each column in the physical term; empty if the table cannot form it."""
    if not set(_PHYSICAL_EXPONENTS) <= set(names):
        return ()
    return tuple(_PHYSICAL_EXPONENTS.get(name, 0.0) for name in names)
