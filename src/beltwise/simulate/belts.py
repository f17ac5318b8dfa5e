"""How each belt truly wears, and when the site changes it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

WORN_OUT_MM = 3.0
_EDGE_ZONE_MM = 400


@dataclass(frozen=True)
class TrueBelt:
    """Days count from the first day of the simulation."""

    conveyor_id: str
    install_day: int
    removal_day: int | None
    removal_reason: str | None
    new_cover_mm: float
    rate_mm_per_mt: float
    """At the worst position away from the edges, before any drift or chute change."""
    chute_change_day: int | None
    positions_mm: NDArray[np.int64]
    profile: NDArray[np.float64]
    """Wear by section and position, as a multiple of `depth_mm`."""
    depth_mm: NDArray[np.float64]
    """On each day from installation, as if the belt were never removed."""

    def cover_mm(self, day: int) -> NDArray[np.float64]:
        return self.new_cover_mm - self.profile * float(self.depth_mm[day - self.install_day])

    @property
    def wear_out_day(self) -> int | None:
        """When it reaches the limit, or would have if left on. None if beyond the simulation."""
        return _day_at(self.depth_mm * self.profile.max(), self, WORN_OUT_MM)


def wear_belts(
    conveyor: pd.Series,
    daily_mt: NDArray[np.float64],
    shutdown_days: NDArray[np.int64],
    rng: np.random.Generator,
) -> Iterator[TrueBelt]:
    """One conveyor's belts in turn. `conveyor` is its register row with its `true_rate`."""
    positions_mm = np.arange(int(rng.choice([25, 50])), conveyor["belt_width_mm"], 50)
    shape = _loading_shape(positions_mm, conveyor["belt_width_mm"], rng)
    is_spliced = conveyor["belt_length_m"] > 1200 and rng.random() < 0.55
    n_sections = int(rng.integers(2, 5)) if is_spliced else 1
    install_day: int | None = int(shutdown_days[0])
    while install_day is not None:
        rate = conveyor["true_rate"] * rng.lognormal(0, 0.1)
        life_days = (conveyor["top_cover_mm"] - WORN_OUT_MM) / (rate * daily_mt.mean())
        drift, chute_change = _drift(len(daily_mt) - install_day, life_days, rng)
        roughness = rng.normal(1, 0.015, (n_sections, len(positions_mm)))
        sections = rng.lognormal(0, 0.06, (n_sections, 1))
        belt = TrueBelt(
            conveyor_id=conveyor["conveyor_id"],
            install_day=install_day,
            removal_day=None,
            removal_reason=None,
            new_cover_mm=conveyor["top_cover_mm"] + rng.normal(0, 0.25),
            rate_mm_per_mt=rate,
            chute_change_day=None if chute_change is None else install_day + chute_change,
            positions_mm=positions_mm,
            profile=_with_groove(shape, positions_mm, rng) * sections * roughness,
            depth_mm=np.cumsum(rate * drift * daily_mt[install_day:]),
        )
        belt = _removed(belt, shutdown_days, rng)
        yield belt
        install_day = belt.removal_day


def _loading_shape(
    positions_mm: NDArray[np.int64], width_mm: float, rng: np.random.Generator
) -> NDArray[np.float64]:
    """One or two smooth hollows where the ore lands, 1 at the deepest inner position."""
    across = positions_mm / width_mm - rng.normal(0.5, 0.04)
    spread, split = rng.uniform(0.1, 0.2), rng.choice([0, 0, 0.12])
    hollows = np.exp(-0.5 * ((across - split) / spread) ** 2) + rng.uniform(0.7, 1) * np.exp(
        -0.5 * ((across + split) / spread) ** 2
    )
    shape = 0.1 + hollows / hollows.max()
    inner = (positions_mm > _EDGE_ZONE_MM) & (positions_mm < width_mm - _EDGE_ZONE_MM)
    return np.asarray(shape / shape[inner].max())


def _with_groove(
    shape: NDArray[np.float64], positions_mm: NDArray[np.int64], rng: np.random.Generator
) -> NDArray[np.float64]:
    """A skirt sometimes cuts a narrow groove near one edge, which can end the belt."""
    if rng.random() > 0.15:
        return shape
    skirt_mm = positions_mm[rng.choice([4, 5, 6, -5, -6, -7])]
    groove = rng.uniform(0.6, 1.3) * np.exp(-0.5 * ((positions_mm - skirt_mm) / 30) ** 2)
    return np.asarray(np.maximum(shape, groove))


def _drift(
    n_days: int, life_days: float, rng: np.random.Generator
) -> tuple[NDArray[np.float64], int | None]:
    """The rate's daily multiplier, and the day of a chute change if there is one."""
    multiplier = np.exp(np.cumsum(rng.normal(0, 0.15 / np.sqrt(life_days), n_days)))
    change_day = int(rng.uniform(0.2, 0.8) * life_days)
    if rng.random() > 0.12 or change_day >= n_days:
        return multiplier, None
    multiplier[change_day:] *= rng.choice([0.6, 1.5, 2.0])
    return multiplier, change_day


def _removed(
    belt: TrueBelt, shutdown_days: NDArray[np.int64], rng: np.random.Generator
) -> TrueBelt:
    """The site changes a belt at the shutdown before it passes some 1 to 4 mm, unless it rips."""
    due_day = _day_at(belt.depth_mm * belt.profile.max(), belt, rng.uniform(1, 4))
    later = shutdown_days[shutdown_days > belt.install_day]
    if due_day is None or len(later) == 0:
        return belt
    ripped = rng.random() < 0.05
    if ripped:
        due_day = int(rng.integers(belt.install_day, due_day + 1))
    day = int(later[max(int(np.searchsorted(later, due_day, side="right")) - 1, 0)])
    return replace(belt, removal_day=day, removal_reason="ripped" if ripped else "worn")


def _day_at(worst_wear_mm: NDArray[np.float64], belt: TrueBelt, cover_mm: float) -> int | None:
    day = int(np.searchsorted(worst_wear_mm, belt.new_cover_mm - cover_mm))
    return belt.install_day + day if day < len(worst_wear_mm) else None
