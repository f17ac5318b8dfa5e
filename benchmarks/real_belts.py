"""Public measurements as the forecast's input."""

from datetime import date
from pathlib import Path

import pandas as pd

from beltwise_ml.life.records import SiteTables
from benchmarks.belt_tables import site_tables

LASER_START = date(2020, 1, 1)
LASER_HOURS_PER_DAY = 10
_LASER_COVER_MM = 13.0


def overland_tables(inbox: Path) -> SiteTables:

    readings = pd.read_csv(
        inbox / "thickness/thickness.csv", parse_dates=["install_date", "test_date"]
    )
    movements = pd.read_csv(inbox / "movements/movements.csv", parse_dates=["start_time"])
    daily = movements.groupby(movements["start_time"].dt.normalize())["tonnes"].sum()
    register = pd.read_csv(inbox / "conveyors/conveyors.csv")
    return site_tables(register, readings, daily.to_frame(register["conveyor_id"][0]))


def laser_tables(path: Path) -> SiteTables:
    """Each laser is a conveyor with one position and no tonnage, worn out by 10 units of rise."""
    lasers = pd.read_csv(path)
    start = pd.Timestamp(LASER_START)
    readings = pd.DataFrame(
        {
            "conveyor_id": lasers["unit"].astype(int).astype(str),
            "install_date": start,
            "test_date": start + pd.to_timedelta(lasers["hours"] / LASER_HOURS_PER_DAY, "D"),
            "position_mm": 500.0,
            "thickness_mm": _LASER_COVER_MM - lasers["increase"],
        }
    )
    register = readings[["conveyor_id"]].drop_duplicates()
    return site_tables(register.assign(belt_width_mm=1000, top_cover_mm=_LASER_COVER_MM), readings)
