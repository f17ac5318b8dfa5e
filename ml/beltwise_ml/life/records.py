"""A site's tables, gathered into arrays for each conveyor and belt."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from beltwise_ml.life.arrays import Floats, days_of
from beltwise_ml.life.surveys import NO_READINGS, Readings, joined


@dataclass(frozen=True)
class SiteTables:
    """The published tables of these names. Rows may come in any order."""

    conveyors: pd.DataFrame
    belts: pd.DataFrame
    belt_sections: pd.DataFrame
    thickness_readings: pd.DataFrame
    """Only those for use in the forecast, with a further column `section_is_named`."""
    conveyor_throughput: pd.DataFrame
    movement_log: pd.DataFrame
    movement_log_gaps: pd.DataFrame
    production_plans: pd.DataFrame
    shutdowns: pd.DataFrame
    edge_margin_mm: float = 400


@dataclass(frozen=True)
class SectionRecord:
    """What the belts input says of one section. Absent values are NaN."""

    section_key: str
    install_day: float
    removal_day: float
    cover_mm: float


@dataclass(frozen=True)
class Shutdown:
    day: float
    name: str


@dataclass(frozen=True)
class Conveyor:
    """Absent values are NaN."""

    conveyor_id: str
    row: int
    width_mm: float
    limit_mm: float
    lead_time_days: float
    sections: list[SectionRecord]
    shutdowns: list[Shutdown]
    plans: Floats
    """One row a plan: first day, last day, megatonnes."""


@dataclass(frozen=True, eq=False)
class Belt:
    belt_id: str
    conveyor: Conveyor
    install_day: float
    removal_day: float
    cover_mm: float
    in_service: bool
    sections: dict[str, Readings]

    @cached_property
    def readings(self) -> Readings:
        return joined([NO_READINGS, *self.sections.values()])


def section_key(name: str) -> str:
    return name.strip().upper()


def gather_conveyors(register: pd.DataFrame, tables: SiteTables) -> dict[str, Conveyor]:
    sections = _by_conveyor(
        tables.belt_sections, "install_date", "section", "removal_date", "top_cover_mm"
    )
    shutdowns = _by_conveyor(tables.shutdowns, "start_date", "name")
    plans = _by_conveyor(tables.production_plans, "start_date", "end_date", "tonnes")
    listed = _rows(register, "conveyor_id", "belt_width_mm", "min_cover_mm", "lead_time_days")
    return {
        name: Conveyor(
            name,
            row,
            width_mm,
            limit_mm,
            lead_time_days,
            sections=[
                SectionRecord(section_key(section), installed, removed, cover_mm)
                for installed, section, removed, cover_mm in sections.get(name, [])
            ],
            shutdowns=[Shutdown(*shutdown) for shutdown in shutdowns.get(name, [])],
            plans=np.reshape(plans.get(name, []), (-1, 3)) / [1, 1, 1e6],
        )
        for row, (name, width_mm, limit_mm, lead_time_days) in enumerate(listed)
    }


def gather_belts(conveyors: dict[str, Conveyor], tables: SiteTables) -> list[Belt]:
    """In order of conveyor and installation."""
    sections = _sections_by_belt(tables.thickness_readings)
    belts = tables.belts.sort_values(["conveyor_id", "install_date"])
    numbers = _rows(belts, "install_date", "removal_date", "top_cover_mm")
    keys = zip(belts["belt_id"], belts["conveyor_id"], belts["in_service"], strict=True)
    return [
        Belt(name, conveyors[on], installed, removed, cover_mm, running, sections.get(name, {}))
        for (name, on, running), (installed, removed, cover_mm) in zip(keys, numbers, strict=True)
    ]


def _rows(frame: pd.DataFrame, *names: str) -> Iterator[tuple[Any, ...]]:
    """Dates as day numbers, absent numbers as NaN and absent text as empty."""

    def values(name: str) -> list[Any]:
        if name.endswith("_date"):
            return list(days_of(frame[name]).tolist())
        if name in ("conveyor_id", "section", "name"):
            return frame[name].astype(str).fillna("").tolist()
        return list(frame[name].to_numpy(float, na_value=np.nan).tolist())

    return zip(*map(values, names), strict=True)


def _by_conveyor(frame: pd.DataFrame, *names: str) -> dict[str, list[tuple[Any, ...]]]:
    groups: dict[str, list[tuple[Any, ...]]] = {}
    for conveyor_id, *values in _rows(frame.sort_values(list(names)), "conveyor_id", *names):
        groups.setdefault(conveyor_id, []).append(tuple(values))
    return groups


def _sections_by_belt(table: pd.DataFrame) -> dict[str, dict[str, Readings]]:
    if table.empty:
        return {}
    belt, belt_ids = pd.factorize(table["belt_id"], sort=True)
    spelling, spellings = pd.factorize(table["section"], sort=True)
    keys = np.array([section_key(name) for name in spellings])
    _, first, merged = np.unique(keys, return_index=True, return_inverse=True)
    section, days = first[merged][spelling], days_of(table["test_date"])
    positions, thickness = table[["position_mm", "thickness_mm"]].to_numpy(float).T
    order = np.lexsort((thickness, positions, days, section, belt))
    readings = Readings(days, positions, thickness, table["is_bound"].to_numpy(bool))[order]
    belt, section, named = belt[order], section[order], table["section_is_named"].to_numpy()[order]
    starts = np.flatnonzero(np.diff(belt, prepend=-1) | np.diff(section, prepend=-1))
    parts: dict[str, list[tuple[str, bool, Readings]]] = {}
    belt_names, section_names = list(belt_ids), list(spellings)
    for start, stop in zip(starts, [*starts[1:], len(order)], strict=True):
        part = section_names[section[start]], bool(named[start]), readings[start:stop]
        parts.setdefault(belt_names[belt[start]], []).append(part)
    return {belt_id: _chained(sections) for belt_id, sections in parts.items()}


def _chained(parts: list[tuple[str, bool, Readings]]) -> dict[str, Readings]:
    """Unnamed sections that follow one another in time are one place, saved in several files."""
    sections = {name: readings for name, named, readings in parts if named}
    chains: dict[str, list[Readings]] = {}
    for name, named, readings in sorted(parts, key=lambda part: part[2].days[0]):
        if not named:
            ended = (key for key, chain in chains.items() if chain[-1].days[-1] < readings.days[0])
            chains.setdefault(next(ended, name), []).append(readings)
    return sections | {name: joined(chain) for name, chain in chains.items()}
