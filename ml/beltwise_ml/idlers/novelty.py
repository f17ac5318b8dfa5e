"""Telling when a recording is unlike anything that was labelled.

Speed and load tilt a machine's spectrum by as much as two machines differ, but leave its
resonances where they are. Another roller moves the resonances but keeps the overall shape. So a
recording is familiar if, against the class that it seems to be, any of these holds:

- it has the same resonances, and roughly the same shape;
- it has closely the same shape, and has impacts, which noise of that shape would not;
- it is as close in both ways as that class's held-out recordings are.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from beltwise_ml.idlers.experts import squared_distances
from beltwise_ml.idlers.features.spectra import Floats
from beltwise_ml.idlers.labels import Ints, Matrix
from beltwise_ml.idlers.splits import speed_groups
from beltwise_ml.idlers.views import ViewedFeatures
from beltwise_ml.idlers.windows import Examples, means_by, spread_evenly

_MOST_REFERENCES = 400
_TREND_BANDS = 4
# A mismatch is 0 for the same resonances and about 1 for unrelated ones.
_SAME_RESONANCES = 0.62
_ROUGH_SHAPE_DB = 8.0
_CLOSE_SHAPE_DB = 4.0
# A class is likely if it has this share of the likeliest's probability.
_LIKELY = 0.5
_NOVELTY_QUANTILE = 0.98
_NOVELTY_MARGIN = 1.15
_SPEED_QUANTILE = 0.97
_SPEED_MARGIN = 1.1


@dataclass(frozen=True)
class Novelty:
    references: Floats
    """The spectra of labelled recordings."""
    labels: Ints
    """Their classes, in order."""
    held_out_limits: Matrix
    """Mismatch and decibels x classes: what the class's held-out recordings stay within."""

    def ratios(self, features: ViewedFeatures, probabilities: Matrix) -> Matrix:
        """How far each row is from the recordings of its likely classes; above 1 is unfamiliar."""
        distances = _distances(features.density, self.references)
        starts = np.searchsorted(self.labels, np.arange(probabilities.shape[1]))
        mismatch, level_db = np.minimum.reduceat(distances, starts, axis=2)
        most_mismatch, most_db = self.held_out_limits
        rough_db = np.maximum(_ROUGH_SHAPE_DB, most_db)
        ratios = np.minimum.reduce(
            [
                np.maximum(mismatch / _SAME_RESONANCES, level_db / rough_db),
                np.where(features.has_impacts[:, None], level_db / _CLOSE_SHAPE_DB, np.inf),
                np.maximum(mismatch / most_mismatch, level_db / most_db),
            ]
        )
        is_likely = probabilities >= _LIKELY * probabilities.max(axis=1, keepdims=True)
        return np.asarray(ratios.min(axis=1, where=is_likely, initial=np.inf))


@dataclass(frozen=True)
class SpeedCheck:
    """A wrong speed puts a fault's tones at orders where no labelled recording has any."""

    references: Floats
    limit: float

    def doubts(self, orders: Floats) -> NDArray[np.bool_]:
        nearest = squared_distances(np.maximum(orders, 0), self.references).min(axis=1)
        return np.asarray(nearest > self.limit)


def fit_novelty(spectra: Floats, examples: Examples) -> Novelty:
    """`examples.label` numbers the classes from zero, with none missing."""
    references, sources = _references(spectra, examples)
    distances = _distances(spectra, references)
    held_out = _held_out(distances, examples, sources)
    # In a class with nothing to hold out, its windows give the only measure of scatter.
    nearest = np.where(np.isnan(held_out), 2 * distances.min(axis=2), held_out)
    by_class = [
        np.quantile(nearest[:, examples.label == label], _NOVELTY_QUANTILE, axis=1)
        for label in np.unique(examples.label)
    ]
    # A class has few groups to judge by, so its limits lean on those of all the classes.
    overall = np.quantile(nearest, _NOVELTY_QUANTILE, axis=1, keepdims=True)
    limits = _NOVELTY_MARGIN * (2 * np.column_stack(by_class) + overall) / 3 + 1e-3
    return Novelty(references, examples.label[sources], limits)


def fit_speed_check(orders: Floats, examples: Examples) -> SpeedCheck:
    references, sources = _references(orders, examples)
    references = np.maximum(references, 0)
    [held_out] = _held_out(
        squared_distances(np.maximum(orders, 0), references)[None], examples, sources
    )
    if np.isnan(held_out).all():
        return SpeedCheck(references, np.inf)
    return SpeedCheck(references, _SPEED_MARGIN * float(np.nanquantile(held_out, _SPEED_QUANTILE)))


def _references(values: Floats, examples: Examples) -> tuple[Floats, Ints]:
    """The mean of each of a sample of recordings, by class, and the row at which each begins."""
    _, first_rows = np.unique(examples.recording, return_index=True)
    labels = examples.label[first_rows]
    kept = spread_evenly(labels, _MOST_REFERENCES)
    kept = kept[np.argsort(labels[kept], kind="stable")]
    return means_by(values, examples.recording)[kept].astype(np.float32), first_rows[kept]


def _held_out(distances: Floats, examples: Examples, sources: Ints) -> Floats:
    """How far each example is from its class in other groups or at other speeds; else NaN."""
    same_class = examples.label[:, None] == examples.label[sources]
    nearest = [
        np.fmin.reduce(
            distances,
            axis=2,
            where=same_class & (groups[:, None] != groups[sources]),
            initial=np.nan,
        )
        for groups in (examples.group, speed_groups(examples.rpm))
    ]
    return np.asarray(np.fmax(*nearest))


def _distances(spectra: Floats, references: Floats) -> Floats:
    """Rows x references, twice: the mismatch of resonances, and the RMS difference."""
    ours, theirs = (
        levels - gaussian_filter1d(levels, _TREND_BANDS, axis=1) for levels in (spectra, references)
    )
    sizes = np.vecdot(ours, ours)[:, None] + np.vecdot(theirs, theirs) + np.float32(1e-6)
    mean_square = np.maximum(squared_distances(spectra, references), 0) / spectra.shape[1]
    return np.stack([squared_distances(ours, theirs) / sizes, np.sqrt(mean_square)])
