"""Small fleets with a planted wear law."""

import numpy as np
import pandas as pd

from beltwise_ml.wear.settings import WearModelSettings

QUICK = WearModelSettings(folds=5, repeats=2, extra_repeats=1, trees=40, threads=1)
DUTY_FACTOR = {"Yard": 0.8, "Transfer": 1.0, "Stacker": 1.5}


def power_law(belts):
    sliding = belts["belt_speed_m_s"] ** 2 / (belts["belt_length_m"] * belts["belt_width_mm"])
    return 0.3 * (sliding / 3e-5) ** 0.7 * belts["duty_group"].map(DUTY_FACTOR)


def additive_law(belts):
    return 0.1 + 10 * belts["load_frequency_hz"] + 0.2 * (belts["drop_height_m"] > 8)


def fleet(n_conveyors=60, seed=0, law=power_law, conveyor_sd=0.1, belt_sd=0.05):
    """A table like `wear_model_table`, with one to three belts on each conveyor."""
    rng = np.random.default_rng(seed)
    conveyors = pd.DataFrame(
        {
            "conveyor_id": [f"CV{seed}-{number:03}" for number in range(n_conveyors)],
            "belt_width_mm": rng.choice([1400.0, 1600, 1800], n_conveyors),
            "belt_length_m": np.exp(rng.uniform(4.5, 7.5, n_conveyors)).round(),
            "belt_speed_m_s": rng.uniform(3, 5.5, n_conveyors).round(1),
            "belt_strength_kn_m": rng.choice([800.0, 1250, 2000], n_conveyors),
            "drop_height_m": rng.uniform(3, 12, n_conveyors).round(1),
            "percent_fines": rng.uniform(40, 80, n_conveyors),
            "duty_group": rng.choice(list(DUTY_FACTOR), n_conveyors),
            "effect": rng.lognormal(0, conveyor_sd, n_conveyors),
        }
    )
    belts = conveyors.loc[conveyors.index.repeat(rng.integers(1, 4, n_conveyors))]
    belts = belts.reset_index(drop=True)
    belts["load_frequency_hz"] = belts["belt_speed_m_s"] / belts["belt_length_m"]
    return belts.assign(
        belt_id=[f"belt {number}" for number in belts.index],
        install_date=pd.Timestamp("2020-01-01"),
        rate_mm_per_mt=law(belts) * belts["effect"] * rng.lognormal(0, belt_sd, len(belts)),
        std_err=0.002,
    ).drop(columns="effect")


def rmse(predicted, measured):
    return float(np.sqrt(np.mean((np.asarray(predicted) - np.asarray(measured)) ** 2)))
