"""Units of vibration, and their conversion to acceleration in g."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

STANDARD_GRAVITY_M_S2 = 9.80665
_METRES = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "in": 0.0254, "ft": 0.3048}
_SPELLINGS = {"gs": "g", "gn": "g", "millig": "mg", "ips": "ins", "mpers2": "ms2"}


@dataclass(frozen=True)
class Unit:
    to_g: float
    is_velocity: bool = False


G = Unit(1.0)
_UNITS = {
    "g": G,
    "mg": Unit(1e-3),
    **{f"{name}s2": Unit(m / STANDARD_GRAVITY_M_S2) for name, m in _METRES.items()},
    **{f"{name}s": Unit(m / STANDARD_GRAVITY_M_S2, True) for name, m in _METRES.items()},
}


@lru_cache(maxsize=256)
def find_unit(text: str) -> Unit | None:
    """Recognise a unit however it is typed: m/s2, m/s^2, m/s², m s-2, m/sec/sec."""
    typed = text.lower().translate(str.maketrans("²¹µμ", "21uu")).replace("sec", "s")
    key = re.sub(r"[^a-z2]", "", typed.replace("/s/s", "/s2"))
    return _UNITS.get(_SPELLINGS.get(key, key))


def to_g(recordings: NDArray[Any], unit: Unit, rate_hz: float) -> NDArray[np.float32]:
    """Convert a matrix with one recording in each row."""
    with np.errstate(over="ignore", invalid="ignore"):
        if unit.is_velocity:
            recordings = _differentiate(recordings, rate_hz)
        if unit is not G:
            recordings = np.multiply(recordings, unit.to_g, dtype=float)
        return np.ascontiguousarray(recordings, dtype=np.float32)


def _differentiate(recordings: NDArray[Any], rate_hz: float) -> NDArray[np.float64]:
    # Mirrored, since a jump between the two ends would come out as an impact.
    mirrored = np.concatenate([recordings, recordings[:, ::-1]], axis=1, dtype=float)
    omega = 2j * np.pi * np.fft.rfftfreq(mirrored.shape[1], 1 / rate_hz)
    return np.fft.irfft(np.fft.rfft(mirrored) * omega)[:, : recordings.shape[1]]
