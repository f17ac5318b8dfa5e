"""The paper's 16 wavelet packet energies (its section 5.3, equation 3)."""

import numpy as np
import pywt
from numpy.typing import NDArray

from beltwise_ml.compiling import cached

N_BANDS = 16
PAPER_SAMPLES = 4095
BAND_NAMES = tuple(f"e{band + 1}" for band in range(N_BANDS))

_LEVELS = 4
_TAPS = 16
_FILTERS = np.array(pywt.Wavelet("db8").filter_bank[:2], dtype=np.float32)[:, ::-1].copy()
# Decimating a high band mirrors its spectrum, so the nodes come out in Gray code order.
_FREQUENCY_ORDER = np.array([band ^ (band >> 1) for band in range(N_BANDS)])


def energy_shares(windows: NDArray[np.float32]) -> NDArray[np.float64]:
    """Each band's share of each row's energy, lowest band first; NaN for a row of zeros.

    Equal to a level 4 `pywt.WaveletPacket` with `db8` and symmetric extension.
    """
    windows = np.ascontiguousarray(windows, dtype=np.float32)
    offsets = windows.mean(axis=1)
    centred = windows - offsets[:, None]
    energies = _packet_energies(centred, offsets, _FILTERS)[:, _FREQUENCY_ORDER]
    with np.errstate(invalid="ignore"):
        return np.asarray(energies / energies.sum(axis=1, keepdims=True))


def window_shares(recordings: NDArray[np.float32]) -> NDArray[np.float64]:
    """The shares in each window of the paper's length: recordings x windows x bands.

    A recording too short for two windows is taken whole.
    """
    n_recordings, n_samples = recordings.shape
    n_windows = max(n_samples // PAPER_SAMPLES, 1)
    length = PAPER_SAMPLES if n_windows > 1 else n_samples
    windows = recordings[:, : n_windows * length].reshape(-1, length)
    return energy_shares(windows).reshape(n_recordings, n_windows, N_BANDS)


@cached(fastmath=True)
def _extend(node: NDArray[np.float32], even: NDArray[np.float32], odd: NDArray[np.float32]) -> None:
    """Mirror `node` at both ends, and deal it into even and odd samples, which vectorise."""
    size = len(node)
    lead = _TAPS // 2 - 1
    inner_even, inner_odd = even[lead:], odd[lead:]
    for pair in range(size // 2):
        inner_even[pair] = node[2 * pair]
        inner_odd[pair] = node[2 * pair + 1]
    for first, last in ((-lead, 0), (size // 2, (size + _TAPS - 1) // 2)):
        for index in range(2 * first, 2 * last):
            folded = index % (2 * size)
            value = node[min(folded, 2 * size - 1 - folded)]
            (odd if index % 2 else even)[lead + index // 2] = value


@cached(fastmath=True)
def _convolve(
    even: NDArray[np.float32],
    odd: NDArray[np.float32],
    taps: NDArray[np.float32],
    child: NDArray[np.float32],
) -> None:
    for index in range(len(child)):
        total = np.float32(0)
        for tap in range(_TAPS // 2):
            total += taps[2 * tap] * even[index + tap] + taps[2 * tap + 1] * odd[index + tap]
        child[index] = total


@cached(fastmath=True)
def _energy(node: NDArray[np.float32], offset: float) -> float:
    total = 0.0
    for index in range(len(node)):
        total += (node[index] + offset) ** 2
    return total


@cached(fastmath=True)
def _packet_energies(
    centred: NDArray[np.float32], offsets: NDArray[np.float32], filters: NDArray[np.float32]
) -> NDArray[np.float64]:
    n_windows, n_samples = centred.shape
    energies = np.empty((n_windows, N_BANDS))
    levels = np.empty((2, n_samples + N_BANDS * _TAPS), dtype=np.float32)
    halves = np.empty((2, n_samples // 2 + 2 * _TAPS), dtype=np.float32)
    for window in range(n_windows):
        parents, size = centred[window], n_samples
        for level in range(_LEVELS):
            children, child_size = levels[level % 2], (size + _TAPS - 1) // 2
            for node in range(1 << level):
                _extend(parents[node * size : (node + 1) * size], halves[0], halves[1])
                for side in range(2):
                    start = (2 * node + side) * child_size
                    child = children[start : start + child_size]
                    _convolve(halves[0], halves[1], filters[side], child)
            parents, size = children, child_size
        # An offset such as gravity would drown single precision, so it bypasses the filters.
        # It reaches the lowest band alone, where each level has scaled it by the root of two.
        for band in range(N_BANDS):
            offset = 2 ** (_LEVELS / 2) * offsets[window] if band == 0 else 0.0
            energies[window, band] = _energy(parents[band * size : (band + 1) * size], offset)
    return energies
