"""The port's conveyors and the routes through them."""

from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd

# A route takes one branch of every stage. A branch lists its conveyors' duties in order.
_INFLOW = (
    [["Car dumper"], ["Car dumper"]],
    [["Transfer"], ["Transfer"]],
    [["Yard", "Stacker"], ["Yard", "Stacker"]],
)
_OUTFLOW = (
    [["Reclaimer", "Yard"], ["Reclaimer", "Yard"]],
    [["Tunnel"], ["Transfer"], ["Transfer"]],
    [["Wharf", "Shiploader"], ["Wharf", "Shiploader"]],
)


@dataclass(frozen=True)
class _Design:
    prefix: str
    length_m: tuple[float, float]
    widths_mm: tuple[int, ...]
    covers_mm: tuple[int, ...]


_DESIGNS = {
    "Car dumper": _Design("CV", (200, 700), (1800, 2000), (16, 18, 20)),
    "Transfer": _Design("CV", (140, 1100), (1500, 1600, 1800, 2000), (14, 16, 18)),
    "Yard": _Design("CV", (900, 3200), (1500, 1600, 1800), (10, 12, 14)),
    "Tunnel": _Design("CV", (500, 1500), (1600, 1800), (12, 14)),
    "Wharf": _Design("CV", (1000, 3000), (1600, 1800, 2000), (10, 12, 14)),
    "Stacker": _Design("ST", (95, 150), (1500, 1600, 1800), (18, 20, 22)),
    "Reclaimer": _Design("RC", (110, 150), (1800,), (18, 20)),
    "Shiploader": _Design("SL", (110, 190), (1800, 2000), (18, 20)),
}
_STRENGTHS_KN_M = np.array([630, 800, 1000, 1250, 1600, 2000, 2500, 3150])


@dataclass(frozen=True)
class Line:
    """One direction of one plant: trains to stockpiles, or stockpiles to ships."""

    area: str
    source: str
    destination: str
    stages: list[list[list[str]]]
    """For each stage, for each of its branches, the conveyor ids."""


@dataclass(frozen=True)
class Layout:
    conveyors: pd.DataFrame
    lines: list[Line]


def lay_out(n_conveyors: int, rng: np.random.Generator) -> Layout:
    """Plants of 19 conveyors, as many as it takes; the last plant may be partly unregistered."""
    rows: list[dict[str, object]] = []
    lines = []

    def build(area: str, duty: str) -> str:
        rows.append(_design_conveyor(len(rows) + 101, area, duty, rng))
        return str(rows[-1]["conveyor_id"])

    for number in count(1):
        area = f"Plant {number}"
        for ends, stages in ((("Rail", "Stockyard"), _INFLOW), (("Stockyard", "Ship"), _OUTFLOW)):
            ids = [[[build(area, duty) for duty in branch] for branch in s] for s in stages]
            lines.append(Line(area, *ends, ids))
        if len(rows) >= n_conveyors:
            break
    return Layout(pd.DataFrame(rows[:n_conveyors]), lines)


def _design_conveyor(
    number: int, area: str, duty: str, rng: np.random.Generator
) -> dict[str, object]:
    design = _DESIGNS[duty]
    length_m = round(float(np.exp(rng.uniform(*np.log(design.length_m)))))
    width_mm = int(rng.choice(design.widths_mm))
    tension_kn_m = 110 * length_m**0.38 * rng.lognormal(0, 0.2)
    conveyor_id = f"{design.prefix}{number}"
    return {
        "conveyor_id": conveyor_id,
        # Some are tracked as two pieces of equipment, which must not double their tonnes.
        "equipment_ids": f"{conveyor_id},{conveyor_id}B" if rng.random() < 0.1 else conveyor_id,
        "duty": duty,
        "belt_width_mm": width_mm,
        "belt_length_m": length_m,
        # A narrow belt runs faster to carry the same flow.
        "belt_speed_m_s": round(4.6 * (1800 / width_mm) ** 0.7 * rng.lognormal(0, 0.08), 1),
        "belt_strength_kn_m": int(_STRENGTHS_KN_M[np.abs(_STRENGTHS_KN_M - tension_kn_m).argmin()]),
        "drop_height_m": round(rng.uniform(3, 14), 1),
        "top_cover_mm": int(rng.choice(design.covers_mm)),
        "lead_time_days": int(rng.choice([90, 120, 180, 270])),
        "area": area,
        "functional_location": f"PORT-P{area.split()[-1]}-{conveyor_id}",
    }
