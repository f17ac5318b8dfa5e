"""Every feature of a batch of recordings, in one call."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from beltwise_ml.compiling import cached
from beltwise_ml.errors import DataError
from beltwise_ml.idlers.features import signature, spectra
from beltwise_ml.idlers.features.spectra import Floats, Spectrum
from beltwise_ml.idlers.features.wavelets import N_BANDS, window_shares

FEATURE_VERSION = 1
"""Raised whenever stored features would come out differently."""
MIN_SAMPLES = 64
VELOCITY_BAND_HZ = (10.0, 1000.0)
LONGEST_WINDOW_S = 4.0
"""Spectra of longer recordings are averaged over windows of at most this duration."""

_MM_S2_PER_G = 9806.65
# Smaller blocks leave threads queueing for the GIL, and larger ones outgrow the cache.
_BLOCK_SAMPLES = 1 << 20


@dataclass(frozen=True)
class Features:
    """One row a recording. Levels exclude the mean; a ratio that does not exist is NaN."""

    energy_shares: NDArray[np.float64]
    """The paper's e1 to e16, averaged over windows of its length."""
    mean_g: NDArray[np.float64]
    rms_g: NDArray[np.float64]
    peak_g: NDArray[np.float64]
    kurtosis: NDArray[np.float64]
    """3 for Gaussian noise."""
    crest_factor: NDArray[np.float64]
    clipped_fraction: NDArray[np.float64]
    """The share of samples that repeat the highest or the lowest value."""
    flat_fraction: NDArray[np.float64]
    """The share of samples equal to the one before."""
    velocity_rms_mm_s: Floats
    envelope_rms_g: Floats
    """The level above `envelope_low_hz`, where bearing impacts ring."""
    band_rms_g: Floats
    """The level in each of 16 equal bands up to half the sample rate."""
    spectrum: NDArray[np.uint8]
    """Packed levels at `spectra.spectrum_hz`."""
    envelope_spectrum: NDArray[np.uint8]
    """Packed levels at `spectra.ENVELOPE_SPECTRUM_HZ`."""
    signature: NDArray[np.uint8]


def extract_features(recordings_g: Floats, rate_hz: float) -> Features:
    """Measure finite recordings of one length and rate, one a row. Safe to call from threads."""
    n_recordings, n_samples = recordings_g.shape
    if n_recordings == 0 or n_samples < MIN_SAMPLES:
        raise DataError(f"A recording needs {MIN_SAMPLES} samples or more, not {n_samples}.")
    recordings_g = np.require(recordings_g, np.float32, ["C_CONTIGUOUS"])
    step = max(_BLOCK_SAMPLES // n_samples, 1)
    with np.errstate(all="ignore"):
        blocks = [
            _measure(recordings_g[start : start + step], rate_hz)
            for start in range(0, n_recordings, step)
        ]
    columns = ([getattr(block, field.name) for block in blocks] for field in fields(Features))
    return Features(*map(np.concatenate, columns))


def envelope_low_hz(rate_hz: float) -> float:
    return min(1500.0, rate_hz / 10)


def _measure(recordings_g: Floats, rate_hz: float) -> Features:
    n_samples = recordings_g.shape[1]
    n_long_windows = min(
        int(np.ceil(n_samples / rate_hz / LONGEST_WINDOW_S)), n_samples // MIN_SAMPLES
    )
    long_window = n_samples // n_long_windows
    short_window = signature.window_samples(n_samples, rate_hz)
    fine = spectra.spectrum_of(recordings_g, rate_hz, long_window)
    coarse = (
        fine
        if short_window == long_window
        else spectra.spectrum_of(recordings_g, rate_hz, short_window)
    )
    power = _over_windows(fine.power)
    mean, variance, fourth_moment, peak, clipped, flat = _moments(recordings_g).T
    return Features(
        energy_shares=window_shares(recordings_g).mean(axis=1),
        mean_g=mean,
        rms_g=np.sqrt(variance),
        peak_g=peak,
        kurtosis=fourth_moment / variance**2,
        crest_factor=peak / np.sqrt(variance),
        clipped_fraction=clipped,
        flat_fraction=flat,
        velocity_rms_mm_s=_velocity_rms_mm_s(fine, power),
        envelope_rms_g=np.sqrt(power[:, fine.line_at(envelope_low_hz(rate_hz)) :].sum(axis=1)),
        band_rms_g=np.sqrt(_equal_bands(power, N_BANDS)),
        spectrum=spectra.pack_levels(_equal_bands(power, spectra.SPECTRUM_LINES)),
        envelope_spectrum=spectra.pack_levels(_envelope_spectrum(fine, rate_hz)),
        signature=signature.pack_signatures(_over_windows(signature.window_signatures(coarse))),
    )


def _over_windows(values: Floats) -> Floats:
    return np.asarray(values[:, 0] if values.shape[1] == 1 else values.mean(axis=1))


def _velocity_rms_mm_s(spectrum: Spectrum, power: Floats) -> Floats:
    first, last = map(spectrum.line_at, VELOCITY_BAND_HZ)
    gain = _MM_S2_PER_G / (2 * np.pi * spectrum.line_hz * np.arange(first, last))
    return np.asarray(np.sqrt(np.vecdot(power[:, first:last], np.square(gain, dtype=np.float32))))


def _equal_bands(power: Floats, n_bands: int) -> Floats:
    starts = np.arange(n_bands) * (power.shape[1] - 1) // n_bands
    return np.add.reduceat(power, starts, axis=1)


def _envelope_spectrum(spectrum: Spectrum, rate_hz: float) -> Floats:
    """The strongest tone near each stored line, so that pooling cannot flatten a peak."""
    envelope, envelope_rate_hz = spectrum.envelope(envelope_low_hz(rate_hz), rate_hz / 2)
    power, line_hz = spectra.modulation_power(envelope, envelope_rate_hz, padding=2)
    power = np.pad(_over_windows(power), ((0, 0), (0, 1)))
    lines_hz = spectra.ENVELOPE_SPECTRUM_HZ
    spacing = lines_hz[1] / lines_hz[0]
    edges_hz = np.append(lines_hz, lines_hz[-1] * spacing) / np.sqrt(spacing)
    starts = np.minimum(np.rint(edges_hz / line_hz).astype(int), power.shape[1] - 1)
    return np.maximum.reduceat(power, starts, axis=1)[:, :-1]


def _moments(recordings: Floats) -> NDArray[np.float64]:
    return _moments_within(recordings, recordings.min(axis=1), recordings.max(axis=1))


@cached(fastmath=True)
def _moments_within(recordings: Floats, lowest: Floats, highest: Floats) -> NDArray[np.float64]:
    """Columns: mean, variance, fourth moment, peak, clipped fraction, flat fraction."""
    n_recordings, n_samples = recordings.shape
    moments = np.empty((n_recordings, 6))
    for row in range(n_recordings):
        samples, low, high = recordings[row], lowest[row], highest[row]
        total = second = fourth = 0.0
        at_limit = repeats = 0
        for index in range(n_samples):
            total += samples[index]
            at_limit += (samples[index] == low) | (samples[index] == high)
        mean = total / n_samples if high > low else np.float64(low)
        for index in range(n_samples):
            squared = (samples[index] - mean) ** 2
            second += squared
            fourth += squared * squared
        for index in range(n_samples - 1):
            repeats += samples[index] == samples[index + 1]
        moments[row, 0] = mean
        moments[row, 1] = second / n_samples
        moments[row, 2] = fourth / n_samples
        moments[row, 3] = max(high - mean, mean - low)
        moments[row, 4] = (at_limit - 2) / (n_samples - 2)
        moments[row, 5] = repeats / (n_samples - 1)
    return moments
