"""The most prominent line of an envelope spectrum: evidence that impacts repeat."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from beltwise_ml.idlers.features.spectra import ENVELOPE_SPECTRUM_HZ, decibels, unpack_levels

_LINES_PER_BLOCK = 48
_FEWEST_REPEATS = 2.5
_STEADY_FLOOR = (ENVELOPE_SPECTRUM_HZ > 30) & (ENVELOPE_SPECTRUM_HZ < 250)
_LEVELS_DB = decibels(np.square(unpack_levels(np.arange(256, dtype=np.uint8)), dtype=np.float32))
_BLOCK_MIDDLES = np.arange(_LINES_PER_BLOCK / 2, len(ENVELOPE_SPECTRUM_HZ), _LINES_PER_BLOCK)
_BLOCKS_TO_LINES = np.array(
    [
        np.interp(np.arange(len(ENVELOPE_SPECTRUM_HZ)), _BLOCK_MIDDLES, weights)
        for weights in np.eye(len(_BLOCK_MIDDLES))
    ],
    dtype=np.float32,
)


@dataclass(frozen=True)
class Tones:
    frequency_hz: NDArray[np.float64]
    prominence_db: NDArray[np.float32]


def strongest_tones(envelope_spectra: NDArray[np.uint8], duration_s: float) -> Tones:
    """Find the line that stands highest over its floor in each stored envelope spectrum."""
    levels = _LEVELS_DB[envelope_spectra]
    blocks = _middle(levels.reshape(len(levels), -1, _LINES_PER_BLOCK))
    # A short recording has few independent low lines, so their own median can be low by luck.
    floor = np.maximum(blocks, _middle(levels[:, _STEADY_FLOOR])[:, None]) @ _BLOCKS_TO_LINES
    first = min(
        np.searchsorted(ENVELOPE_SPECTRUM_HZ, _FEWEST_REPEATS / duration_s), floor.shape[1] - 1
    )
    prominence = (levels - floor)[:, first:]
    # Rounding flattens a peak over several lines; its middle is the tone.
    peak = prominence.argmax(axis=1) + first
    near = np.clip(peak[:, None] + np.arange(-8, 9), 0, levels.shape[1] - 1)
    around = np.take_along_axis(levels, near, axis=1)
    is_top = np.abs(around - around[:, 8:9]) < 1
    middle = (near * is_top).sum(axis=1) / is_top.sum(axis=1)
    return Tones(
        np.interp(middle, np.arange(levels.shape[1]), ENVELOPE_SPECTRUM_HZ),
        # Rounded, so that the last bits of a matrix product cannot depend on the batch.
        prominence.max(axis=1).round(2),
    )


def _middle(values: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.sort(values, axis=-1)[..., values.shape[-1] // 2]
