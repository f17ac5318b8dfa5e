"""Telling when a recording is unlike anything that was labelled.

Speed and load tilt a machine's spectrum by as much as two machines differ, but leave its
resonances where they are. So a recording is familiar if it has the resonances of a labelled
one, or if it is as close to one in every way as held-out labelled recordings are.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from beltwise_ml.idlers.experts import squared_distances
from beltwise_ml.idlers.features.signature import unpack_bands
from beltwise_ml.idlers.features.spectra import Floats
from beltwise_ml.idlers.labels import Matrix
from beltwise_ml.idlers.splits import speed_groups
from beltwise_ml.idlers.views import FIRST_FINE_BAND, View, densities_db
from beltwise_ml.idlers.windows import Examples, Windows, means_by, spread_evenly

_MOST_REFERENCES = 400
_TREND_BANDS = 4
# A mismatch is 0 for the same resonances and about 1 for unrelated ones.
_SAME_RESONANCES = 0.56
_SAME_MACHINE_DB = 8.0
_HELD_OUT_QUANTILE = 0.99
_HELD_OUT_MARGIN = 1.2


@dataclass(frozen=True)
class Novelty:
    references: Floats
    """The spectra of labelled recordings."""
    held_out_limits: Matrix
    """The mismatch and the distance in decibels that held-out recordings stay within."""

    def ratios(self, view: View, windows: Windows) -> NDArray[np.float64]:
        """How far each row is from the labelled recordings; above 1 is unfamiliar."""
        nearest = _distances(_spectra(view, windows), self.references).min(axis=2).T
        loose_db = max(_SAME_MACHINE_DB, self.held_out_limits[1])
        by_resonances = (nearest / [_SAME_RESONANCES, loose_db]).max(axis=1)
        return np.asarray(np.minimum(by_resonances, (nearest / self.held_out_limits).max(axis=1)))


def fit_novelty(view: View, examples: Examples) -> Novelty:
    spectra = _spectra(view, examples)
    _, first_rows = np.unique(examples.recording, return_index=True)
    kept = spread_evenly(examples.label[first_rows], _MOST_REFERENCES)
    references = means_by(spectra, examples.recording)[kept].astype(np.float32)
    distances, source = _distances(spectra, references), first_rows[kept]
    same_class = examples.label[:, None] == examples.label[source]
    limits = [np.array([1e-3, 1e-3])]
    for groups in (examples.group, speed_groups(examples.rpm)):
        apart = groups[:, None] != groups[source]
        testable = (apart & same_class).any(axis=1)
        if testable.any():
            nearest = np.where(apart, distances, np.inf).min(axis=2)[:, testable]
            limits.append(_HELD_OUT_MARGIN * np.quantile(nearest, _HELD_OUT_QUANTILE, axis=1))
    if len(limits) == 1:
        # With one recording a class, its windows give the only measure of scatter.
        limits.append(2 * distances.min(axis=2).max(axis=1))
    return Novelty(references, np.max(limits, axis=0))


def _spectra(view: View, windows: Windows) -> Floats:
    density = densities_db(unpack_bands(windows.values))[:, : view.n_bands]
    # The lowest bands follow roll speed, and are used only by a sensor that has little else.
    if view.n_bands > 3 * FIRST_FINE_BAND:
        density = density[:, FIRST_FINE_BAND:]
    return np.asarray(density - density.mean(axis=1, keepdims=True))


def _distances(spectra: Floats, references: Floats) -> Floats:
    """Rows x references, twice: the mismatch of resonances, and the RMS difference."""
    ours, theirs = (
        levels - gaussian_filter1d(levels, _TREND_BANDS, axis=1) for levels in (spectra, references)
    )
    sizes = np.vecdot(ours, ours)[:, None] + np.vecdot(theirs, theirs) + np.float32(1e-6)
    mean_square = np.maximum(squared_distances(spectra, references), 0) / spectra.shape[1]
    return np.stack([squared_distances(ours, theirs) / sizes, np.sqrt(mean_square)])
