"""From a frame of recordings to the windows that each kind of classifier reads.

A frame has `sample_rate_hz` and `rpm`, and the stored features: `n_samples`, `signature` and
`e1` to `e16`. A labelled one also has `idler_id`, `specimen` and the label columns.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.fft
from numpy.typing import NDArray

from beltwise_ml.idlers.features import signature
from beltwise_ml.idlers.features.extract import extract_features
from beltwise_ml.idlers.features.spectra import Floats, spectrum_of
from beltwise_ml.idlers.features.wavelets import BAND_NAMES, N_BANDS, PAPER_SAMPLES, window_shares
from beltwise_ml.idlers.labels import Ints, Matrix
from beltwise_ml.idlers.views import SAME_RATE, Coverage
from beltwise_ml.idlers.windows import Examples, Windows

LoadWaveforms = Callable[[Ints], Iterable[tuple[int, Floats]]]
"""Given row positions, yields (position, samples in g) for those whose waveform was kept."""

_MOST_WINDOWS_A_RECORDING = 32


@dataclass(frozen=True)
class PaperExamples:
    examples: Examples
    """Its values have a column for each band that every sensor covers."""
    rate_hz: float
    resampled: bool
    """If so, they cannot be compared with the energies stored at a recording's own rate."""


def measure_recordings(recordings: pd.DataFrame) -> pd.DataFrame:
    """Replace a `samples` column, of acceleration in g, with the features that would be stored."""
    measured = []
    for samples, rate_hz in zip(recordings["samples"], recordings["sample_rate_hz"], strict=True):
        features = extract_features(np.asarray(samples, dtype=np.float32)[None], rate_hz)
        measured.append((len(samples), features.signature.tobytes(), *features.energy_shares[0]))
    columns = ["n_samples", "signature", *BAND_NAMES]
    stored = pd.DataFrame(measured, columns=columns, index=recordings.index)
    return pd.concat([recordings.drop(columns="samples"), stored], axis=1)


def stored_signatures(recordings: pd.DataFrame) -> Windows:
    rate_hz = recordings["sample_rate_hz"].to_numpy(float)
    packed = np.frombuffer(b"".join(recordings["signature"].to_numpy()), dtype=np.uint8)
    return Windows(
        packed.reshape(len(recordings), signature.SIGNATURE_BYTES),
        rate_hz,
        recordings["n_samples"].to_numpy(float) / rate_hz,
        recordings["rpm"].to_numpy(float, na_value=np.nan),
    )


def stored_shares(recordings: pd.DataFrame) -> Matrix:
    return recordings[list(BAND_NAMES)].to_numpy(float, na_value=0.0)


def signature_examples(whole: Examples, load: LoadWaveforms, limit: int) -> Examples:
    """Cut long recordings into windows, which show how much a class varies by chance."""
    windows = list(whole.values[:, None])
    for row, samples in load(np.flatnonzero(whole.duration_s >= 2 * signature.WINDOW_S)):
        rate_hz = whole.rate_hz[row]
        length = signature.window_samples(len(samples), rate_hz)
        cut = _some(samples[: len(samples) // length * length].reshape(-1, length), whole, limit)
        values = signature.window_signatures(spectrum_of(cut, rate_hz, length))[:, 0]
        windows[row] = signature.pack_signatures(values)
    return _expand(whole, windows)


def paper_examples(
    whole: Examples, coverage: Coverage, load: LoadWaveforms, limit: int
) -> PaperExamples:
    """The energy shares of windows of the paper's length, at one rate for all."""
    if coverage.view.same_sensor:
        windows = list(whole.values[:, None])
        is_long = np.rint(whole.duration_s * whole.rate_hz) >= 2 * PAPER_SAMPLES
        for row, samples in load(np.flatnonzero(is_long)):
            windows[row] = _some(window_shares(samples[None])[0], whole, limit)
        return PaperExamples(_expand(whole, windows), coverage.rate_hz, resampled=False)

    top_hz = coverage.view.top_hz
    covers = whole.rate_hz > 2 * top_hz
    rate_hz = float(whole.rate_hz[covers].min())
    n_bands = max(int(N_BANDS * SAME_RATE * top_hz / (rate_hz / 2)), 1)
    windows = [np.empty((0, n_bands))] * len(whole)
    for row, samples in load(np.flatnonzero(covers)):
        common = _resample(samples, whole.rate_hz[row], rate_hz, top_hz)
        windows[row] = _some(window_shares(common[None])[0], whole, limit)[:, :n_bands]
    return PaperExamples(_expand(whole, windows), rate_hz, resampled=True)


def _resample(samples: Floats, from_hz: float, to_hz: float, top_hz: float) -> Floats:
    """Change the rate, and empty the band above `top_hz`, where sensors' filters differ."""
    lines = scipy.fft.rfft(samples)[: int(top_hz * len(samples) / from_hz) + 1]
    size = max(round(len(samples) * to_hz / from_hz), 2)
    return np.asarray(scipy.fft.irfft(lines, n=size))


def _some(windows: NDArray[Any], whole: Examples, limit: int) -> NDArray[Any]:
    """Evenly spaced windows, as many as one recording's share of `limit`."""
    count = min(len(windows), _MOST_WINDOWS_A_RECORDING, max(limit // len(whole), 1))
    return windows[np.arange(count) * len(windows) // count]


def _expand(whole: Examples, windows: list[NDArray[Any]]) -> Examples:
    rows = np.repeat(np.arange(len(whole)), [len(of_recording) for of_recording in windows])
    values = np.concatenate(windows)
    return replace(whole.take(rows), values=values).take(np.isfinite(values).all(axis=1))
