"""The signature classifier: three experts, pooled by how well they name held-out groups."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from beltwise_ml.idlers.calibration import Calibration, calibrate, uncalibrated
from beltwise_ml.idlers.experts import Discriminant, KernelRidge, fit_discriminant, fit_kernel_ridge
from beltwise_ml.idlers.features.spectra import Floats
from beltwise_ml.idlers.labels import Ints, Matrix
from beltwise_ml.idlers.novelty import Novelty, fit_novelty
from beltwise_ml.idlers.splits import held_out_folds
from beltwise_ml.idlers.views import Coverage, View, ViewedFeatures, coverage_of, features_in
from beltwise_ml.idlers.windows import Examples, Windows

METHOD = "signature_committee"

_CALIBRATION_FOLDS = 3
_FEWEST_BANDS = 3

Expert = Discriminant | KernelRidge


@dataclass(frozen=True)
class Committee:
    """The classifier for one view."""

    classes: Ints
    experts: list[Expert]
    calibration: Calibration

    def probabilities(self, features: ViewedFeatures) -> Matrix:
        return self.calibration.probabilities(_scores(self.experts, _inputs(features)))


@dataclass(frozen=True)
class SignatureClassifier:
    """Keeps its examples, so that it can learn again through whichever view a recording needs."""

    examples: Examples
    n_classes: int
    coverage: Coverage
    _committees: dict[str, Committee] = field(default_factory=dict)
    _novelties: dict[str, Novelty] = field(default_factory=dict)

    def probabilities(self, windows: Windows) -> Matrix:
        """Rows x classes; all classes are equally likely for a row that cannot be compared."""
        probabilities = np.full((len(windows), self.n_classes), 1 / self.n_classes)
        for view, rows in self._comparable(windows).items():
            if repr(view) not in self._committees:
                self._committees[repr(view)] = _fit(
                    view, self.coverage.fitting(self.examples, view)
                )
            committee = self._committees[repr(view)]
            features = features_in(view, windows.take(rows))
            probabilities[rows] = 0
            probabilities[np.ix_(rows, committee.classes)] = committee.probabilities(features)
        return probabilities

    def novelty(self, windows: Windows) -> NDArray[np.float64]:
        """Above 1 for a row unlike any example; NaN for one that cannot be compared."""
        ratios = np.full(len(windows), np.nan)
        for view, rows in self._comparable(windows).items():
            if repr(view) not in self._novelties:
                examples = self.coverage.fitting(self.examples, view)
                self._novelties[repr(view)] = fit_novelty(view, examples)
            ratios[rows] = self._novelties[repr(view)].ratios(view, windows.take(rows))
        return ratios

    def _comparable(self, windows: Windows) -> dict[View, Ints]:
        views = self.coverage.views_of(windows)
        return {view: rows for view, rows in views.items() if view.n_bands >= _FEWEST_BANDS}


def fit_signature_classifier(examples: Examples, n_classes: int) -> SignatureClassifier:
    return SignatureClassifier(examples, n_classes, coverage_of(examples))


def _fit(view: View, examples: Examples) -> Committee:
    classes, labels = np.unique(examples.label, return_inverse=True)
    examples = replace(examples, label=labels)
    inputs = _inputs(features_in(view, examples))
    experts = _fit_experts(inputs, labels)
    folds = held_out_folds(examples, _CALIBRATION_FOLDS)
    if not folds:
        return Committee(classes, experts, uncalibrated(_scores(experts, inputs)))
    held_out = [
        _scores(
            _fit_experts([columns[fold.train] for columns in inputs], labels[fold.train]),
            [columns[fold.test] for columns in inputs],
        )
        for fold in folds
    ]
    tested = examples.take(np.concatenate([fold.test for fold in folds]))
    return Committee(classes, experts, calibrate(np.concatenate(held_out, axis=1), tested))


def _inputs(features: ViewedFeatures) -> list[Floats]:
    """What each expert reads.

    The first needs no speed, so it outvotes a wrong one. The last ignores the spectrum's shape,
    which can belong to a specimen or a mounting more than to its fault.
    """
    spectrum, impacts, orders = features.spectrum, features.impacts, features.orders
    return [
        np.hstack([spectrum, impacts]),
        np.hstack([spectrum, impacts, orders]),
        np.hstack([impacts, orders if orders.shape[1] else spectrum]),
    ]


def _fit_experts(inputs: list[Floats], labels: Ints) -> list[Expert]:
    fits = (fit_discriminant, fit_discriminant, fit_kernel_ridge)
    return [fit(columns, labels) for fit, columns in zip(fits, inputs, strict=True)]


def _scores(experts: list[Expert], inputs: list[Floats]) -> Matrix:
    return np.stack(
        [expert.scores(columns) for expert, columns in zip(experts, inputs, strict=True)]
    )
