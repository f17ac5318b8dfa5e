"""From stored features to the readings that the alarm rules take."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beltwise_ml.idlers.alarms import records
from beltwise_ml.idlers.alarms.records import READING, Records

_LEVELS = {
    records.RMS: "rms_g",
    records.VELOCITY: "velocity_rms_mm_s",
    records.ENVELOPE: "envelope_rms_g",
}
_COPIED = tuple(name for name in READING.names or () if name != "values")
FEATURES = (*_COPIED, *_LEVELS.values(), "kurtosis", "tone_db", "band_rms_g")
"""The columns that `to_readings` needs."""
# A band this far under the whole holds only leakage and rounding, which follow other bands.
_EMPTY_BAND = 10 ** (-50 / 20)


def to_readings(columns: Mapping[str, NDArray[Any]]) -> Records:
    """Take the fields of `READING` by name, and work out its indicators from the features."""
    readings = np.zeros(len(columns["rms_g"]), READING)
    for name in _COPIED:
        readings[name] = columns[name]
    values = readings["values"]
    for indicator, name in _LEVELS.items():
        values[:, indicator] = _decibels(columns[name])
    powers = np.square(columns["band_rms_g"], dtype=float)
    bands_g = np.sqrt(powers.reshape(len(readings), records.N_BANDS, -1).sum(axis=2))
    floor_g = _EMPTY_BAND * columns["rms_g"][:, None]
    values[:, records.FIRST_BAND : records.KURTOSIS] = _decibels(np.fmax(bands_g, floor_g))
    values[:, records.KURTOSIS] = _decibels(columns["kurtosis"] / 3)
    values[:, records.TONE] = np.nan_to_num(columns["tone_db"])
    return readings


def _decibels(amplitude: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(20 * np.log10(np.fmax(amplitude, 1e-12), dtype=float))
