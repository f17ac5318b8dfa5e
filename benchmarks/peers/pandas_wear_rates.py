"""The four wear rates of a simulated site, as an analyst would script them in pandas and SciPy.

    python pandas_wear_rates.py SITE OUT.csv

It knows the simulator's file layouts, takes site time as UTC, and keeps no state.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import linregress

BELT = ["conveyor_id", "install_date"]


def read_movements(inbox):
    files = sorted((inbox / "movements").glob("*.csv"))
    log = pd.concat(pd.read_csv(file, parse_dates=["start_time", "end_time"]) for file in files)
    log = log.drop_duplicates("movement_id", keep="last")
    hours = (log.end_time - log.start_time).dt.total_seconds() / 3600
    rate = (log.tonnes / hours).round(7)
    return log[(hours > 0) & (rate > 300) & (rate < 15_000)]


def movements_by_conveyor(log, register):
    ids = register.assign(id=register.equipment_ids.str.split(",")).explode("id")
    legs = log[["movement_id", "start_time", "tonnes"]].assign(id=log.equipment_ids.str.split(","))
    legs = legs.explode("id").merge(ids[["id", "conveyor_id"]], on="id")
    return legs.drop_duplicates(["movement_id", "conveyor_id"]).sort_values("start_time")


def read_workbook(path):
    sheet = pd.read_excel(path, header=None, engine="openpyxl")
    matrix = pd.DataFrame(sheet.iloc[6:, 1:].to_numpy(), sheet.iloc[6:, 0], sheet.iloc[5, 1:])
    matrix = matrix.T if sheet.iloc[5, 0] == "Date" else matrix
    cells = matrix.rename_axis(index="position_mm", columns="test_date").stack()
    readings = pd.to_numeric(cells, errors="coerce").rename("thickness_mm").reset_index()
    return readings.assign(conveyor_id=sheet.iloc[2, 1], install_date=sheet.iloc[3, 1])


def read_thickness(inbox, register):
    files = {path.read_bytes(): path for path in sorted((inbox / "thickness").rglob("*.xlsx"))}
    readings = pd.concat(read_workbook(path) for path in files.values())
    readings = readings.astype({"position_mm": float, "test_date": "datetime64[us]"})
    readings = readings.merge(register[["conveyor_id", "belt_width_mm"]])
    to_edge = np.minimum(readings.position_mm, readings.belt_width_mm - readings.position_mm)
    return readings[(to_edge > 400) & (readings.thickness_mm > 0)]


def add_tonnage(readings, legs, log_end):
    tests = readings[[*BELT, "test_date"]].drop_duplicates().sort_values("test_date")
    tests["noon"] = tests.test_date + pd.Timedelta(hours=12)
    legs = legs.assign(mt=legs.groupby("conveyor_id").tonnes.cumsum() / 1e6)
    tests = pd.merge_asof(
        tests,
        legs[["conveyor_id", "start_time", "mt"]],
        left_on="noon",
        right_on="start_time",
        by="conveyor_id",
        allow_exact_matches=False,
    )
    tests["mt"] = tests.mt.mask(tests.noon > log_end + pd.Timedelta(days=1))
    by_belt = tests.groupby(BELT).mt
    is_idle_start = (tests.mt == by_belt.transform("min")) & (tests.mt == by_belt.shift(-1))
    tests["throughput"] = tests.mt.mask(is_idle_start)
    tests["time"] = (tests.test_date - tests.test_date.min()).dt.days / 7
    return readings.merge(tests[[*BELT, "test_date", "throughput", "time"]])


def fit(points, basis):
    if points.test_date.nunique() < 3 or points[basis].nunique() < 2:
        return []
    line = linregress(points[basis], points.thickness_mm)
    return [{"rate": -line.slope, "r2": line.rvalue**2, "std_err": line.stderr}]


def wear_rates(readings):
    rates = []
    for basis in ("throughput", "time"):
        for (conveyor, installed), belt in readings.dropna(subset=basis).groupby(BELT):
            key = {"conveyor_id": conveyor, "install_date": installed, "basis": basis}
            lines = [line for _, at in belt.groupby("position_mm") for line in fit(at, basis)]
            if lines:
                rates.append({**key, "statistic": "max", **max(lines, key=lambda f: f["rate"])})
            means = belt.groupby(["test_date", basis]).thickness_mm.mean().reset_index()
            rates += [{**key, "statistic": "mean", **line} for line in fit(means, basis)]
    return pd.DataFrame(rates)


def main(site, output):
    inbox = Path(site) / "inbox"
    register = pd.read_csv(inbox / "conveyors" / "register.csv")
    log = read_movements(inbox)
    legs = movements_by_conveyor(log, register)
    readings = add_tonnage(read_thickness(inbox, register), legs, log.end_time.max())
    wear_rates(readings).to_csv(output, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
