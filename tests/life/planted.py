"""Belts with a known answer: 18 mm of cover, 0.5 mm/Mt and 0.05 Mt a day last 600 days."""

from dataclasses import replace

import numpy as np
import pandas as pd

from beltwise_ml.life.nightly import forecast_site
from beltwise_ml.life.settings import ForecastSettings
from benchmarks.belt_tables import site_tables

START = pd.Timestamp("2023-01-01")
POSITIONS = np.arange(50.0, 1600, 50)
SHAPE = 0.15 + 0.85 * np.exp(-0.5 * ((POSITIONS - 700) / 200) ** 2)
SURVEY_DAYS = (0, 60, 120, 180, 240, 300, 360)
TODAY = 365
LIFE_DAYS = 600
MM_PER_DAY = 0.025
DAILY_TONNES = 50_000.0


def on(day):
    return START + pd.Timedelta(days=day)


def day_of(stamp):
    return (stamp - START).days


def surveys(
    days=SURVEY_DAYS, *, depth=None, shape=SHAPE, noise=0.1, seed=0, installed=0, **columns
):
    """`depth` gives the wear at the worst place, in mm, from the belt's age in days."""
    rng = np.random.default_rng(seed)
    depth = depth or (lambda age: MM_PER_DAY * age)
    frames = [
        pd.DataFrame(
            {
                "test_date": on(day),
                "position_mm": POSITIONS,
                "thickness_mm": 18
                - depth(day - installed) * shape
                + noise * (rng.normal() + rng.normal(size=len(POSITIONS))),
            }
        )
        for day in days
    ]
    keys = {"conveyor_id": "CV1", "install_date": on(installed), "section": "A", "is_bound": False}
    return pd.concat(frames, ignore_index=True).assign(**keys | columns)


def with_reading(readings, day, position_mm, thickness_mm, is_bound=False):
    changed = readings.copy()
    row = (changed["test_date"] == on(day)) & (changed["position_mm"] == position_mm)
    changed.loc[row, ["thickness_mm", "is_bound"]] = thickness_mm, is_bound
    return changed


def daily(first=0, last=TODAY, conveyors=("CV1",)):
    return pd.DataFrame(DAILY_TONNES, pd.date_range(on(first), on(last)), list(conveyors))


def tables(*readings, tonnes="steady", belts=(), register=None, **others):
    readings = pd.concat(readings or [surveys()], ignore_index=True)
    belts = pd.DataFrame(belts, columns=["conveyor_id", "install_date"]) if belts else None
    ids = sorted({*readings["conveyor_id"], *([] if belts is None else belts["conveyor_id"])})
    listed = {"conveyor_id": ids, "belt_width_mm": 1600, "top_cover_mm": 18.0} | (register or {})
    tonnes = daily(conveyors=ids) if isinstance(tonnes, str) else tonnes
    return replace(site_tables(pd.DataFrame(listed), readings, tonnes, belts), **others)


def night(site, today=TODAY, **settings):
    return forecast_site(site, on(today).date(), ForecastSettings(**settings))


def belt(site, today=TODAY, conveyor="CV1", **settings):
    """The conveyor's row, with its wear-out days as `p10`, `p50` and `p90`."""
    row = night(site, today, **settings).belts.set_index("conveyor_id").loc[conveyor].copy()
    for level in ("p10", "p50", "p90"):
        row[level] = day_of(row[f"wear_out_date_{level}"])
    row["flagged"] = set(row["flags"].split(",")) if isinstance(row["flags"], str) else set()
    return row
