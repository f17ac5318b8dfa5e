"""What an accelerometer on an idler frame records, from a rough model of the physics.

Rolling noise, a worn shell's scrape and a damaged bearing's knocks each ring their own modes of
the frame. Every roller has its own modes and gain, and the frame muffles a fault on its far side.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

SAMPLE_RATE_HZ = 13151.4
N_SAMPLES = 4095
NOMINAL_RPM = 530.0
BEARING = "6306"
# Ball passes on one spot of the outer race per turn, for eight 12.3 mm balls on a 52 mm circle.
_KNOCKS_PER_TURN = 8 / 2 * (1 - 12.3 / 52)

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Rollers:
    """One entry per physical roller in its frame."""

    gain: Floats
    frame_mode_hz: Floats
    shell_mode_hz: Floats
    bearing_mode_hz: Floats
    fault_gain: Floats


@dataclass(frozen=True)
class Conditions:
    """One entry per recording. Damage is 0 for none, 1 and 2 for the paper's two grades."""

    roller: NDArray[np.int64]
    load: Floats
    """1 for a typical load, 0 for a stopped belt."""
    rpm: Floats
    shell_damage: Floats
    bearing_damage: Floats
    is_far_side: NDArray[np.bool_]


def make_rollers(count: int, rng: np.random.Generator) -> Rollers:
    def around(middle: float, spread: float) -> Floats:
        return middle * rng.lognormal(0, spread, count)

    return Rollers(
        around(1, 0.2), around(260, 0.15), around(1500, 0.1), around(4200, 0.08), around(1, 0.15)
    )


def record(
    rollers: Rollers,
    conditions: Conditions,
    rng: np.random.Generator,
    n_samples: int = N_SAMPLES,
    sample_rate_hz: float = SAMPLE_RATE_HZ,
) -> NDArray[np.float32]:
    """Acceleration in g, one row per recording."""
    at, shape = conditions.roller, (len(conditions.roller), n_samples)
    n_fft = fft.next_fast_len(n_samples, real=True)
    frequency_hz = fft.rfftfreq(n_fft, 1 / sample_rate_hz)
    turns = np.outer(conditions.rpm / 60, np.arange(n_samples) / sample_rate_hz)
    turns += rng.random((len(at), 1))

    def noise() -> NDArray[np.float32]:
        return rng.standard_normal(shape, dtype=np.float32)

    def mode(centre_hz: Floats, damping: float) -> NDArray[np.complex128]:
        ratio = frequency_hz / centre_hz[at, None]
        return np.asarray(2 * damping * ratio / (1 - ratio**2 + 2j * damping * ratio))

    def strength(damage: Floats) -> Floats:
        return np.asarray((damage**1.3 * rollers.fault_gain[at])[:, None])

    frame, shell = mode(rollers.frame_mode_hz, 0.3), mode(rollers.shell_mode_hz, 0.15)
    bearing = mode(rollers.bearing_mode_hz, 0.05)
    scrape = noise() * (0.3 + np.sin(np.pi * turns) ** 8) * strength(conditions.shell_damage)
    knocks = _knocks(turns, rng) * strength(conditions.bearing_damage)
    muffling = 1 / (1 + 1j * np.outer(conditions.is_far_side, frequency_hz / 3000))
    faults = fft.rfft(scrape, n_fft) * (0.4 * shell + 0.25 * frame)
    faults += fft.rfft(knocks, n_fft) * (9 * bearing + 1.2 * shell)
    spectrum = fft.rfft(noise(), n_fft) * (frame + 0.2 * shell + 0.12 * bearing + 0.03j)
    running = fft.irfft(spectrum + faults * muffling, n_fft)[:, :n_samples]
    running += (0.02 + 0.03 * strength(conditions.shell_damage)) * np.sin(2 * np.pi * turns)
    level = 0.5 * rollers.gain[at] * np.sqrt(conditions.load) * conditions.rpm / NOMINAL_RPM
    level *= rng.lognormal(0, 0.05, len(at))
    return np.asarray(running * level[:, None] + 0.002 * noise(), dtype=np.float32)


def _knocks(turns: Floats, rng: np.random.Generator) -> Floats:
    """An impulse each time a ball meets the damage, harder in the loaded part of the turn."""
    slip = rng.normal(1, 0.01, (len(turns), 1))
    passes = np.floor(turns * _KNOCKS_PER_TURN * slip)
    row, sample = np.nonzero(np.diff(passes, axis=1))
    impulses = np.zeros_like(turns)
    loading = 1 + 0.4 * np.cos(2 * np.pi * turns[row, sample])
    impulses[row, sample] = loading * rng.lognormal(0, 0.25, len(row))
    return impulses
