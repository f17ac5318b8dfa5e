"""Bearing defect frequencies, and naming the part that a tone points to."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from beltwise_ml.idlers.alarms.settings import Bearing

# Balls, their diameter and the pitch diameter in mm. Typical values: makers differ by a ball.
_CATALOGUE = {
    "6204": (8, 7.938, 33.5),
    "6205": (9, 7.938, 39.04),
    "6206": (9, 9.525, 46.0),
    "6207": (9, 11.112, 53.5),
    "6208": (9, 12.0, 60.0),
    "6304": (7, 9.525, 36.0),
    "6305": (7, 11.509, 43.5),
    "6306": (8, 12.303, 52.0),
    "6307": (8, 13.494, 57.5),
    "6308": (8, 15.081, 65.0),
    "6309": (8, 17.462, 72.5),
    "6310": (8, 19.05, 80.0),
    "6311": (8, 20.638, 87.5),
    "6312": (8, 22.225, 95.0),
}
# Balls slip, and a speed worked out from the belt's is no better than this.
_TOLERANCE = 0.025
_HARMONICS = 3


@dataclass(frozen=True)
class DefectFrequencies:
    outer_race_hz: float
    inner_race_hz: float
    ball_hz: float
    cage_hz: float


@dataclass(frozen=True)
class Match:
    part: str
    frequency_hz: float
    harmonic: int


def find_bearing(designation: str | None, extra: Mapping[str, Bearing]) -> Bearing | None:
    """Look up a designation, ignoring a maker's name and the suffixes for seals and clearance."""
    own = {name.strip().upper(): bearing for name, bearing in extra.items()}
    name = (designation or "").strip().upper()
    series = re.search(r"(?<!\d)6[23]\d\d(?!\d\d)", name)
    for key in (name, series[0] if series else name):
        if key in own:
            return own[key]
        if key in _CATALOGUE:
            balls, ball_mm, pitch_mm = _CATALOGUE[key]
            return Bearing(balls=balls, ball_diameter_mm=ball_mm, pitch_diameter_mm=pitch_mm)
    return None


def defect_frequencies(bearing: Bearing, rpm: float) -> DefectFrequencies:
    """Which ring turns changes only the cage's speed: the rest follow from relative motion."""
    roll_hz, size = rpm / 60, bearing.ball_diameter_mm / bearing.pitch_diameter_mm
    ratio = size * math.cos(math.radians(bearing.contact_angle_deg))
    return DefectFrequencies(
        outer_race_hz=roll_hz * bearing.balls / 2 * (1 - ratio),
        inner_race_hz=roll_hz * bearing.balls / 2 * (1 + ratio),
        ball_hz=roll_hz / size * (1 - ratio**2),
        cage_hz=roll_hz / 2 * (1 + ratio if bearing.outer_ring_turns else 1 - ratio),
    )


def match_tone(
    tone_hz: float, duration_s: float, rpm: float, bearing: Bearing | None
) -> list[Match]:
    """Every part that the tone could come from at this resolution, the likeliest first."""
    sources = {"roll": rpm / 60}
    if bearing:
        defects = defect_frequencies(bearing, rpm)
        sources |= {
            "outer race": defects.outer_race_hz,
            "inner race": defects.inner_race_hz,
            "ball": defects.ball_hz,
            "cage": defects.cage_hz,
        }
    tolerance_hz = max(_TOLERANCE * tone_hz, 0.3 / duration_s)
    matches = [
        Match(part, frequency_hz, harmonic)
        for part, frequency_hz in sources.items()
        for harmonic in range(1, {"roll": 2 * _HARMONICS, "cage": 1}.get(part, _HARMONICS) + 1)
        if abs(tone_hz - harmonic * frequency_hz) <= tolerance_hz
    ]
    return sorted(matches, key=lambda m: (m.harmonic, abs(tone_hz - m.harmonic * m.frequency_hz)))
