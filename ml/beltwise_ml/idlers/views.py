"""Which part of two recordings can fairly be compared, and the features of that part.

A view leaves out whatever would tell sensors apart instead of faults: frequencies that one of
them does not reach, orders without a speed, and statistics that depend on a record's length.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from beltwise_ml.idlers.features.signature import (
    BAND_EDGES_HZ,
    CARRIER_EDGES_HZ,
    LINES_HZ,
    WINDOW_S,
    Signatures,
    unpack_bands,
    unpack_signatures,
)
from beltwise_ml.idlers.features.spectra import Floats
from beltwise_ml.idlers.windows import Examples, Windows

SAME_RATE = 1.01
_FIRST_FINE_BAND = int(np.searchsorted(BAND_EDGES_HZ, 300))
"""Bands from this one up are a twelfth of an octave wide."""

_OCTAVE = 12
_SAME_BANDWIDTH = 1.3
_SAME_DURATION = 1.5
_PLAUSIBLE_SPEED = 4.0
# The share of half the sample rate that is clear of an anti-alias filter's slope.
_CLEAR_SHARE = 0.88
_CLIFF_DB = 25.0
# The spread of the envelope of Gaussian noise is 1.05 dB.
_IMPACT_SPREAD_DB = 1.4
_SHARED_TOPS_HZ = np.concatenate(
    [[0.0], BAND_EDGES_HZ[1:_FIRST_FINE_BAND], BAND_EDGES_HZ[_FIRST_FINE_BAND::4]]
)
_ENVELOPE_ORDERS = np.arange(0.375, 12.01, 0.125)
_TONE_ORDERS = np.arange(1, 8.01, 0.5)
# Without a speed, the same grids serve as fixed frequencies up to 300 Hz.
_STAND_IN_RPM = 1500.0


@dataclass(frozen=True)
class View:
    top_hz: float
    same_sensor: bool
    """One rate and bandwidth on both sides, so that the slope below `top_hz` is shared too."""
    same_duration: bool
    has_speed: bool

    @property
    def n_bands(self) -> int:
        return max(int(np.searchsorted(BAND_EDGES_HZ, self.top_hz, side="right")) - 1, 0)

    @property
    def n_carriers(self) -> int:
        needed_hz = 1.25 * CARRIER_EDGES_HZ[:-1] if self.same_sensor else CARRIER_EDGES_HZ[1:]
        return int(np.sum(needed_hz <= self.top_hz))


@dataclass(frozen=True)
class Coverage:
    """What a typical labelled recording of every class offers."""

    rate_hz: float
    bandwidth_hz: float
    duration_s: float
    lowest_rpm: float
    highest_rpm: float
    view: View

    def views_of(self, windows: Windows) -> dict[View, NDArray[np.intp]]:
        """The rows that are to be seen through each view."""
        bandwidth_hz = bandwidths_hz(windows)
        same_sensor = (
            self.view.same_sensor
            & _within(windows.rate_hz, self.rate_hz, SAME_RATE)
            & _within(bandwidth_hz, self.bandwidth_hz, _SAME_BANDWIDTH)
        )
        shared_hz = _shared_top_hz(np.minimum(bandwidth_hz, self.bandwidth_hz))
        same_duration = self.view.same_duration & _within(
            _window_s(windows), self.duration_s, _SAME_DURATION
        )
        # A speed far from any that was labelled is more likely a slip or another unit.
        has_speed = (windows.rpm >= self.lowest_rpm / _PLAUSIBLE_SPEED) & (
            windows.rpm <= self.highest_rpm * _PLAUSIBLE_SPEED
        )
        keys = pd.DataFrame(
            {
                "top_hz": np.where(same_sensor, self.view.top_hz, shared_hz),
                "same_sensor": same_sensor,
                "same_duration": same_duration,
                "has_speed": has_speed & self.view.has_speed & same_duration,
            }
        )
        return {
            View(*keys.iloc[rows[:1]].to_dict("records")[0].values()): np.asarray(rows)
            for rows in keys.groupby(list(keys)).indices.values()
        }

    def fitting(self, examples: Examples, view: View) -> Examples:
        """The examples that offer everything that `view` compares."""
        fits = np.ones(len(examples), dtype=bool)
        if not view.same_sensor:
            fits &= _shared_top_hz(bandwidths_hz(examples)) >= view.top_hz
        if view.same_duration:
            fits &= _within(_window_s(examples), self.duration_s, _SAME_DURATION)
        if view.has_speed:
            fits &= examples.rpm > 0
        return examples.take(fits)


@dataclass(frozen=True)
class ViewedFeatures:
    """Rows x features, all on scales like decibels."""

    spectrum: Floats
    """The shape of the spectrum, which is mostly the structure's and changes little with speed."""
    impacts: Floats
    """How impulsive and how periodic each band is."""
    orders: Floats
    """Tones of the envelope and of the signal, at multiples of roll speed."""
    density: Floats
    """The spectrum in full detail, to recognise the machine by."""
    has_impacts: NDArray[np.bool_]
    """Whether any band's envelope is clearly more uneven than noise's."""


def coverage_of(examples: Examples) -> Coverage:
    offered = pd.DataFrame(
        {
            "bandwidth_hz": bandwidths_hz(examples),
            "duration_s": _window_s(examples),
            "has_speed": (examples.rpm > 0).astype(float),
        }
    )
    typical = offered.groupby(examples.label).quantile(0.5, interpolation="lower")
    least, most = typical.min(), typical.max()
    rate_hz = float(examples.rate_hz.min())
    same_sensor = bool(
        examples.rate_hz.max() <= SAME_RATE * rate_hz
        and most["bandwidth_hz"] <= _SAME_BANDWIDTH * least["bandwidth_hz"]
    )
    shared_hz = _shared_top_hz(np.array(least["bandwidth_hz"]))
    view = View(
        top_hz=float(rate_hz / 2 / SAME_RATE if same_sensor else shared_hz),
        same_sensor=same_sensor,
        same_duration=bool(most["duration_s"] <= _SAME_DURATION * least["duration_s"]),
        has_speed=bool(least["has_speed"]),
    )
    speeds = examples.rpm[examples.rpm > 0] if view.has_speed else np.zeros(1)
    return Coverage(
        rate_hz,
        float(least["bandwidth_hz"]),
        float(least["duration_s"]),
        float(speeds.min()),
        float(speeds.max()),
        view,
    )


def bandwidths_hz(windows: Windows) -> NDArray[np.float64]:
    """Half the sample rate, or where the spectrum ends if it falls off a cliff well before."""
    density = _densities_db(unpack_bands(windows.values))[:, _FIRST_FINE_BAND:]
    octave, slope, least_empty = _OCTAVE, _OCTAVE // 3, _OCTAVE // 2
    n_bands = np.isfinite(density).sum(axis=1, keepdims=True)
    edges = np.arange(octave, density.shape[1] - slope - least_empty)
    totals = np.pad(np.cumsum(density, axis=1), ((0, 0), (1, 0)))
    below = np.minimum(
        totals[:, edges] / edges, (totals[:, edges] - totals[:, edges - octave]) / octave
    )
    above = np.fmax.accumulate(density[:, ::-1], axis=1)[:, ::-1][:, edges + slope]
    is_cliff = (above < below - _CLIFF_DB) & (edges + slope + least_empty <= n_bands)
    empty_from_hz = BAND_EDGES_HZ[_FIRST_FINE_BAND + edges + slope][is_cliff.argmax(axis=1)]
    return np.where(is_cliff.any(axis=1), empty_from_hz, windows.rate_hz / 2)


def _densities_db(bands: Floats) -> Floats:
    return np.asarray(bands - 10 * np.log10(np.diff(BAND_EDGES_HZ), dtype=np.float32))


def features_in(view: View, windows: Windows) -> ViewedFeatures:
    signatures = unpack_signatures(windows.values)
    coarse, fine = np.hsplit(signatures.bands[:, : view.n_bands], [_FIRST_FINE_BAND])
    density = _densities_db(signatures.bands)[:, : view.n_bands]
    # The lowest bands follow roll speed, and are needed only by a sensor that has little else.
    has_octave = fine.shape[1] >= _OCTAVE
    shapes = signatures.shapes[:, : view.n_carriers]
    # Impulsiveness spans orders of magnitude even in decibels.
    unevenness = 10 * np.log10(np.maximum(shapes[..., :3], np.float32(0.2)))
    if view.same_duration:
        spectrum = np.hstack([coarse, _pooled(fine, 2)])
        impacts = np.concatenate([unevenness, shapes[..., 3:]], axis=2).reshape(len(windows), -1)
        rpm = windows.rpm if view.has_speed else np.full(len(windows), _STAND_IN_RPM)
        orders = _orders(signatures, view, rpm / 60)
    else:
        # Narrow bands, peaks and higher moments all shift with the length of a record.
        spectrum = _pooled(fine, 4) if has_octave else coarse
        impacts, orders = unevenness[..., 0], coarse[:, :0]
    return ViewedFeatures(
        _centred(spectrum),
        impacts,
        orders,
        _centred(density[:, _FIRST_FINE_BAND:] if has_octave else density),
        np.asarray((shapes[..., 0] > _IMPACT_SPREAD_DB).any(axis=1)),
    )


def _orders(signatures: Signatures, view: View, turns_hz: NDArray[np.float64]) -> Floats:
    tones_hz = np.minimum(np.outer(turns_hz, _TONE_ORDERS), view.top_hz)
    tones = _centred(_at(signatures.tones, tones_hz))
    if not view.n_carriers:
        return tones
    to_natural = np.float32(np.log(10) / 10)
    modulation = signatures.modulation[:, : view.n_carriers]
    pooled = np.log(np.exp(modulation * to_natural).mean(axis=1)) / to_natural
    envelope = _pooled(_at(pooled, np.outer(turns_hz, _ENVELOPE_ORDERS)), 2)
    return np.hstack([envelope - np.median(envelope, axis=1, keepdims=True), tones])


def _at(levels: Floats, frequencies_hz: NDArray[np.float64]) -> Floats:
    """Interpolate each row of a spectrum on `LINES_HZ` at its own frequencies."""
    position = np.interp(frequencies_hz, LINES_HZ, np.arange(len(LINES_HZ)))
    before = np.minimum(position.astype(int), len(LINES_HZ) - 2)
    low, high = (np.take_along_axis(levels, line, axis=1) for line in (before, before + 1))
    return np.asarray(low + (high - low) * (position - before), dtype=np.float32)


def _pooled(levels: Floats, size: int) -> Floats:
    end = levels.shape[1] // size * size
    return np.asarray(sum(levels[:, offset:end:size] for offset in range(size)) / np.float32(size))


def _centred(levels: Floats) -> Floats:
    return np.asarray(levels - levels.mean(axis=1, keepdims=True))


def _window_s(windows: Windows) -> NDArray[np.float64]:
    return np.minimum(windows.duration_s, WINDOW_S)


def _within(values: NDArray[np.float64], target: float, factor: float) -> NDArray[np.bool_]:
    return (values <= target * factor) & (values >= target / factor)


def _shared_top_hz(bandwidth_hz: NDArray[np.float64]) -> NDArray[np.float64]:
    """The highest of a few set frequencies that is clear of the filter, so that views are few."""
    step = np.searchsorted(_SHARED_TOPS_HZ, _CLEAR_SHARE * bandwidth_hz, side="right") - 1
    return np.asarray(_SHARED_TOPS_HZ[step])
