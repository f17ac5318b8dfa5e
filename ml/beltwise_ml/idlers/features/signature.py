"""A recording's signature: what the classifier reads, on scales that no sample rate changes.

Every number belongs to a fixed range of hertz and is averaged over windows of a fixed duration,
so two sensors can be compared on the part that both cover. Only ratios are kept: a signature
is the same at any gain.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from beltwise_ml.idlers.features.spectra import (
    TAPERED_SHARE,
    Floats,
    Spectrum,
    decibels,
    modulation_power,
)

WINDOW_S = 0.32
BAND_EDGES_HZ = np.concatenate([[5, 25, 50, 100, 150, 225], 300 * 2 ** (np.arange(77) / 12)])
CARRIER_EDGES_HZ = np.array([300.0, 1200.0, 2400.0, 4800.0, 9600.0, 19200.0])
"""The bands whose envelopes are taken."""
LINES_HZ = np.concatenate([np.arange(1, 48) * 3.125, np.geomspace(150, 900, 81)])

_N_BANDS = len(BAND_EDGES_HZ) - 1
_N_CARRIERS = len(CARRIER_EDGES_HZ) - 1
_N_SHAPES = 5
_N_TONE_LINES = int(np.searchsorted(LINES_HZ, 300))
_SIZES = (_N_BANDS, len(LINES_HZ), _N_CARRIERS * _N_SHAPES, _N_CARRIERS * len(LINES_HZ))
SIGNATURE_BYTES = sum(_SIZES)
# The lowest value and the step of each stored byte, in decibels. Zero stands for no value.
_FLOOR_DB = np.repeat([-102.0, -102.0, -1.0, -76.0], _SIZES).astype(np.float32)
_SHAPE_STEPS_DB = np.tile([0.05, 0.1, 0.15, 0.2, 0.25], _N_CARRIERS)
_STEP_DB = np.concatenate(
    [np.full(sum(_SIZES[:2]), 0.4), _SHAPE_STEPS_DB, np.full(_SIZES[3], 0.3)], dtype=np.float32
)


@dataclass(frozen=True)
class Signatures:
    """One row a recording or window, in decibels; NaN above the sensor's range."""

    bands: Floats
    """The power in each band, against the strongest."""
    tones: Floats
    """The spectrum at `LINES_HZ`, against its strongest line."""
    shapes: Floats
    """Rows x carriers x the envelope's spread, kurtosis and crest, the height of its
    strongest tone over its spectrum's mean, and the depth of that mean."""
    modulation: Floats
    """Rows x carriers x the envelope's spectrum at `LINES_HZ`, against its mean."""


def window_samples(n_samples: int, rate_hz: float) -> int:
    """The length of a signature's windows. A recording of about one window is taken whole."""
    wanted = max(round(WINDOW_S * rate_hz), 16)
    return n_samples if n_samples <= 1.1 * wanted else wanted


def window_signatures(spectrum: Spectrum) -> Floats:
    """Recordings x windows x values, to be averaged over windows or packed as they are."""
    leading = spectrum.lines.shape[:-1]
    top_hz = (spectrum.lines.shape[-1] - 1) * spectrum.line_hz
    shapes = np.full((*leading, _N_CARRIERS, _N_SHAPES), np.nan, dtype=np.float32)
    modulation = np.full((*leading, _N_CARRIERS, len(LINES_HZ)), np.nan, dtype=np.float32)
    for carrier, (low_hz, high_hz) in enumerate(pairwise(CARRIER_EDGES_HZ)):
        if top_hz > 1.2 * low_hz:
            envelope, rate_hz = spectrum.envelope(low_hz, high_hz)
            envelope += np.float32(1e-20)
            envelope /= envelope.mean(axis=-1, keepdims=True)
            power, line_hz = modulation_power(envelope, rate_hz)
            levels = _pooled_db(power, _pooling(power.shape[-1], line_hz))
            modulation[..., carrier, :] = levels
            shapes[..., carrier, :] = _shape(envelope, levels[..., :_N_TONE_LINES])
    parts = (_band_levels(spectrum), _tones(spectrum), shapes, modulation)
    return np.concatenate([part.reshape(*leading, -1) for part in parts], axis=-1)


def pack_signatures(values: Floats) -> NDArray[np.uint8]:
    steps = np.rint(np.clip((values - _FLOOR_DB) / _STEP_DB, 1, 255))
    return np.asarray(np.fmax(steps, 0), dtype=np.uint8)


def unpack_bands(stored: NDArray[np.uint8]) -> Floats:
    return _unpack(stored[:, :_N_BANDS])


def unpack_signatures(stored: NDArray[np.uint8]) -> Signatures:
    bands, tones, shapes, modulation = np.split(_unpack(stored), np.cumsum(_SIZES)[:-1], axis=1)
    return Signatures(
        bands,
        tones,
        shapes.reshape(-1, _N_CARRIERS, _N_SHAPES),
        modulation.reshape(-1, _N_CARRIERS, len(LINES_HZ)),
    )


def _unpack(leading_bytes: NDArray[np.uint8]) -> Floats:
    size = leading_bytes.shape[1]
    values: Floats = leading_bytes * _STEP_DB[:size]
    values += _FLOOR_DB[:size]
    values[leading_bytes == 0] = np.nan
    return values


def _pooled_db(power: Floats, weights: csr_array) -> Floats:
    pooled = weights @ power.reshape(-1, power.shape[-1]).T
    return decibels(np.ascontiguousarray(pooled.T)).reshape(*power.shape[:-1], -1)


def _band_levels(spectrum: Spectrum) -> Floats:
    weights = _band_weights(spectrum.lines.shape[-1], spectrum.line_hz)
    levels = _pooled_db(spectrum.power, weights)
    levels -= levels.max(axis=-1, keepdims=True)
    levels[..., np.diff(weights.indptr) == 0] = np.nan
    return levels


def _tones(spectrum: Spectrum) -> Floats:
    power = spectrum.power[..., : spectrum.line_at(1.1 * LINES_HZ[-1])]
    levels = _pooled_db(power, _pooling(power.shape[-1], spectrum.line_hz))
    return np.asarray(levels - levels.max(axis=-1, keepdims=True))


def _shape(envelope: Floats, modulation_db: Floats) -> Floats:
    faded = int(envelope.shape[-1] * TAPERED_SHARE)
    steady = envelope[..., faded : envelope.shape[-1] - faded]
    squared = np.square(steady)
    power = squared.mean(axis=-1)
    spread = power / steady.mean(axis=-1) ** 2
    kurtosis = np.vecdot(squared, squared) / squared.shape[-1] / power**2
    unevenness = map(decibels, (spread, kurtosis, squared.max(axis=-1) / power))
    floor_db = modulation_db.mean(axis=-1)
    return np.stack([*unevenness, modulation_db.max(axis=-1) - floor_db, -floor_db], axis=-1)


@lru_cache(maxsize=16)
def _band_weights(n_lines: int, line_hz: float) -> csr_array:
    """Bands x lines: the part of each line that lies in each band."""
    below = np.clip(BAND_EDGES_HZ / line_hz - np.arange(n_lines)[:, None] + 0.5, 0, 1)
    return csr_array(np.diff(below, axis=1).T, dtype=np.float32)


@lru_cache(maxsize=64)
def _pooling(n_lines: int, line_hz: float) -> csr_array:
    """`LINES_HZ` x lines: interpolation where lines are sparse, averaging where dense."""
    reach_hz = np.maximum(np.gradient(LINES_HZ), line_hz)
    wanted_hz = np.minimum(LINES_HZ, (n_lines - 1) * line_hz)
    distance = np.abs(np.arange(n_lines)[:, None] * line_hz - wanted_hz) / reach_hz
    weights = np.maximum(1 - distance, 0)
    return csr_array((weights / weights.sum(axis=0)).T, dtype=np.float32)
