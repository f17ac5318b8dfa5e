"""What the port moves, day by day, and the untidy log that it keeps of it."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beltwise.simulate.layout import Layout, Line

SHUTDOWN_EVERY_DAYS = 56
_SHUTDOWN_LENGTH_DAYS = 2
_SLOTS_PER_DAY = 15
_SLOT_MINUTES = 24 * 60 // _SLOTS_PER_DAY
_FAULTY_ROWS_PER_MOVEMENT = 0.155
_DAYS_PER_YEAR = 365.25


@dataclass(frozen=True)
class Production:
    days: pd.DatetimeIndex
    shutdown_days: dict[str, NDArray[np.int64]]
    """For each area, the first day of each shutdown, as an index into `days`."""
    tonnes: pd.DataFrame
    """The truth: days down, conveyors across."""
    fines_share: pd.Series
    movements: pd.DataFrame
    """The log, faults and all, in time order."""


def produce(layout: Layout, days: pd.DatetimeIndex, rng: np.random.Generator) -> Production:
    register = layout.conveyors.set_index("conveyor_id")
    shutdown_days = {
        area: np.arange(rng.integers(SHUTDOWN_EVERY_DAYS), len(days), SHUTDOWN_EVERY_DAYS)
        for area in dict.fromkeys(line.area for line in layout.lines)
    }
    tonnes: dict[str, NDArray[np.float64]] = {}
    fines_share: dict[str, float] = {}
    logs = []
    route_names: list[tuple[str, str, str]] = []
    for line in layout.lines:
        routes = [[c for branch in choice for c in branch] for choice in product(*line.stages)]
        route_fines = np.clip(rng.uniform(0.5, 0.8) + rng.normal(0, 0.12, len(routes)), 0.1, 1)
        moved = _move(line, len(days), shutdown_days[line.area], route_fines, rng)
        by_route = np.zeros((len(days), len(routes)))
        np.add.at(by_route, (moved["day"], moved["route"]), moved["tonnes"])
        for conveyor in register.index.intersection([c for r in routes for c in r]).unique():
            on_route = [conveyor in route for route in routes]
            tonnes[conveyor] = by_route[:, on_route].sum(axis=1)
            weights = by_route[:, on_route].sum(axis=0) + 1
            fines_share[conveyor] = float(np.average(route_fines[on_route], weights=weights))
        logs.append(_as_logged(moved.assign(route=moved["route"] + len(route_names)), rng))
        route_names += [
            (
                line.source,
                line.destination,
                ",".join(register["equipment_ids"].get(c, c) for c in r),
            )
            for r in routes
        ]
    return Production(
        days,
        shutdown_days,
        pd.DataFrame(tonnes, index=days)[register.index],
        pd.Series(fines_share)[register.index],
        _movement_log(pd.concat(logs), route_names, days[0]),
    )


def _steps(n_days: int, every_years: float, size: float, rng: np.random.Generator) -> np.ndarray:
    """A level that jumps to a new value now and then, with no warning."""
    regime = np.cumsum(rng.random(n_days) < 1 / (every_years * _DAYS_PER_YEAR))
    return np.asarray(rng.lognormal(0, size, regime[-1] + 1)[regime])


def _move(
    line: Line,
    n_days: int,
    shutdown_days: NDArray[np.int64],
    route_fines: NDArray[np.float64],
    rng: np.random.Generator,
) -> pd.DataFrame:
    """The line's real movements: at most one in each slot of each day that it runs."""
    years = np.arange(n_days) / _DAYS_PER_YEAR
    season = 1 + 0.06 * np.sin(2 * np.pi * years)
    level = _steps(n_days, 2.5, 0.16, rng) * season * np.exp(rng.normal(0.015, 0.02) * years)
    stopped = np.add.outer(shutdown_days, np.arange(_SHUTDOWN_LENGTH_DAYS)).ravel()
    runs = ~np.isin(np.arange(n_days), stopped) & (rng.random(n_days) > 0.01)
    day, slot = np.nonzero(runs[:, None] & (rng.random((n_days, _SLOTS_PER_DAY)) < 0.982))
    route = np.zeros(len(day), dtype=np.int64)
    for stage in line.stages:
        shares = np.cumsum([_steps(n_days, 3, 0.35, rng) for _ in stage], axis=0)
        branch = (rng.random(len(day)) > (shares / shares[-1])[:, day]).sum(axis=0)
        route = route * len(stage) + branch
    tonnes = np.round(5600 * level[day] * rng.lognormal(0, 0.25, len(day)), 1)
    return pd.DataFrame(
        {
            "day": day,
            "route": route,
            "tonnes": tonnes,
            "start_min": day * 24 * 60 + slot * _SLOT_MINUTES + rng.integers(0, 20, len(day)),
            "duration_min": np.ceil(60 * tonnes / rng.uniform(6500, 11000, len(day))),
            "is_lump": rng.random(len(day)) > route_fines[route],
        }
    )


def _as_logged(moved: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Add book entries that moved nothing, and lose the end time of a few real movements."""
    entries = moved[rng.random(len(moved)) < _FAULTY_ROWS_PER_MOVEMENT]
    entries = entries.assign(
        tonnes=np.round(rng.normal(15, 12, len(entries)), 1),
        start_min=entries["start_min"] + 1,
        duration_min=rng.choice([0, 0, 30, 240], len(entries)),
    )
    unclosed = rng.random(len(moved)) < 0.004
    return pd.concat([moved.assign(duration_min=moved["duration_min"] * ~unclosed), entries])


def _movement_log(
    logged: pd.DataFrame, route_names: list[tuple[str, str, str]], first_day: pd.Timestamp
) -> pd.DataFrame:
    logged = logged.sort_values("start_min", kind="stable", ignore_index=True)
    minute = np.timedelta64(60, "s")
    start = np.datetime64(first_day, "s") + logged["start_min"].to_numpy() * minute
    routes = pd.DataFrame(route_names, columns=["source", "destination", "equipment_ids"])
    log = pd.DataFrame(
        {
            "movement_id": np.arange(1, len(logged) + 1),
            "start_time": start,
            "end_time": start + logged["duration_min"].to_numpy(np.int64) * minute,
            "tonnes": logged["tonnes"],
            "product": pd.Categorical.from_codes(
                logged["is_lump"].astype(int), pd.Index(["Fines", "Lump"])
            ),
        }
    )
    return log.join(routes.astype("category").iloc[logged["route"]].reset_index(drop=True))
