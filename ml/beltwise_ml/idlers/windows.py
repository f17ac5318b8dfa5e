"""The rows that classifiers learn from and are asked about."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from beltwise_ml.idlers.labels import Ints


@dataclass(frozen=True)
class Windows:
    """One row a window of signal, or a whole recording averaged over its windows."""

    values: NDArray[Any]
    """Packed signatures, or the paper's energy shares."""
    rate_hz: NDArray[np.float64]
    duration_s: NDArray[np.float64]
    rpm: NDArray[np.float64]
    """NaN where it is not known."""

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: NDArray[Any]) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class Examples(Windows):
    """Labelled windows. Those of one recording are adjacent and in time order."""

    label: Ints
    recording: Ints
    group: Ints
    """The specimen, speed or recording that is held out whole."""

    @property
    def weights(self) -> NDArray[np.float64]:
        """Weights that sum to one, and count classes equally and a class's recordings equally."""
        weights = 1 / np.bincount(self.recording)[self.recording]
        weights /= np.bincount(self.label, weights)[self.label]
        return np.asarray(weights / weights.sum())


def spread_evenly(labels: Ints, limit: int) -> Ints:
    """The positions of about `limit` rows at most, shared between classes and evenly spaced."""
    counts = np.bincount(labels)
    quotas = np.arange(1, limit + 1)
    taken = np.minimum(quotas[:, None], counts).sum(axis=1)
    quota = max(int(np.searchsorted(taken, limit, side="right")), 1)
    chosen = [
        np.flatnonzero(labels == label)[np.arange(min(count, quota)) * count // min(count, quota)]
        for label, count in enumerate(counts)
        if count
    ]
    return np.sort(np.concatenate(chosen))


def means_by(values: NDArray[Any], keys: Ints) -> NDArray[np.float64]:
    """The mean row for each key, in the keys' sorted order."""
    _, position, counts = np.unique(keys, return_inverse=True, return_counts=True)
    totals = np.zeros((len(counts), values.shape[1]))
    np.add.at(totals, position, values)
    return np.asarray(totals / counts[:, None])
