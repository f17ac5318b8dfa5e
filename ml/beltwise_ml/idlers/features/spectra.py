"""Spectra of recordings, and their stored form of one byte a line."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import scipy.fft
from numpy.typing import NDArray

Floats = NDArray[np.float32]

SPECTRUM_LINES = 256
ENVELOPE_SPECTRUM_HZ = np.geomspace(2.0, 1000.0, 384)
"""The lines of the stored envelope spectrum, 1.6% apart whatever the sample rate."""
TAPERED_SHARE = 1 / 16
"""The share of a window that is faded at each end."""

_TOP_MODULATION_HZ = 1100.0
_FLOOR_DB = -120.0
_STEP_DB = 0.625
_TINY_POWER = np.float32(1e-30)


@dataclass(frozen=True)
class Spectrum:
    """The Fourier lines of equal windows, scaled so that their powers sum to the mean square."""

    lines: NDArray[np.complex64]
    """Recordings x windows x lines."""
    line_hz: float
    filled: float
    """The share of the transform's length that is signal; the rest is padding."""

    @cached_property
    def power(self) -> Floats:
        power: Floats = np.abs(self.lines)
        return np.square(power, out=power)

    def line_at(self, frequency_hz: float) -> int:
        """The first line at or above the frequency; one past the last if there is none."""
        return min(int(np.ceil(frequency_hz / self.line_hz)), int(self.lines.shape[-1]))

    def envelope(self, low_hz: float, high_hz: float) -> tuple[Floats, float]:
        """The envelope of one band in each window, and the envelope's own sample rate."""
        band = self.lines[..., self.line_at(low_hz) : self.line_at(high_hz)]
        size = scipy.fft.next_fast_len(max(band.shape[-1], 16), real=True)
        analytic = scipy.fft.ifft(band, n=size, norm="forward")
        return np.abs(analytic[..., : round(size * self.filled)]), size * self.line_hz


def spectrum_of(recordings: Floats, rate_hz: float, window_samples: int) -> Spectrum:
    """Cut each recording into as many whole windows as fit, and transform them."""
    n_recordings, n_samples = recordings.shape
    n_windows = n_samples // window_samples
    windows = recordings[:, : n_windows * window_samples].reshape(n_recordings, n_windows, -1)
    size = scipy.fft.next_fast_len(window_samples, real=True)
    padded = np.zeros((n_recordings, n_windows, size), dtype=np.float32)
    signal = padded[..., :window_samples]
    np.subtract(windows, windows.mean(axis=-1, keepdims=True), out=signal)
    taper = fade(window_samples, TAPERED_SHARE)
    signal *= taper * np.sqrt(2 / (size * np.vecdot(taper, taper)))
    return Spectrum(scipy.fft.rfft(padded), rate_hz / size, window_samples / size)


def modulation_power(envelope: Floats, rate_hz: float, padding: int = 1) -> tuple[Floats, float]:
    """The mean square of a tone at each line of the envelope's spectrum, and the lines' spacing."""
    taper = fade(envelope.shape[-1], 0.25)
    taper = taper / taper.sum()
    ripple = envelope - np.vecdot(envelope, taper)[..., None]
    ripple *= taper * np.float32(np.sqrt(2))
    size = scipy.fft.next_fast_len(padding * len(taper), real=True)
    lines = scipy.fft.rfft(ripple, n=size)[..., : int(_TOP_MODULATION_HZ * size / rate_hz) + 2]
    return np.square(np.abs(lines)), rate_hz / size


@lru_cache(maxsize=32)
def fade(size: int, share: float) -> Floats:
    """A Tukey window, with `share` of its length faded at each end."""
    from_end = (np.minimum(np.arange(size), np.arange(size)[::-1]) + 0.5) / size
    return np.asarray(np.sin(np.pi / 2 * np.minimum(from_end / share, 1)) ** 2, dtype=np.float32)


def decibels(power: Floats) -> Floats:
    return np.asarray(np.log(power + _TINY_POWER) * np.float32(10 / np.log(10)))


def pack_levels(power_g2: Floats) -> NDArray[np.uint8]:
    """Mean squares as one byte each: RMS from a millionth of g to 90 g, in steps of 7%."""
    steps = (decibels(power_g2) - _FLOOR_DB) / _STEP_DB
    return np.asarray(np.rint(np.clip(steps, 0, 255)), dtype=np.uint8)


def unpack_levels(stored: bytes | NDArray[np.uint8]) -> NDArray[np.float64]:
    """The RMS in g at each line of a stored spectrum or envelope spectrum."""
    steps = np.frombuffer(stored, dtype=np.uint8) if isinstance(stored, bytes) else stored
    return np.asarray(10 ** ((steps * _STEP_DB + _FLOOR_DB) / 20))


def spectrum_hz(rate_hz: float) -> NDArray[np.float64]:
    """The middle of each line of the stored spectrum."""
    return np.asarray((np.arange(SPECTRUM_LINES) + 0.5) * rate_hz / 2 / SPECTRUM_LINES)
