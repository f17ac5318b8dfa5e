"""The signature classifier: a few experts, pooled by how well they name held-out groups."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from beltwise_ml.idlers.calibration import Calibration, calibrate, uncalibrated
from beltwise_ml.idlers.experts import Discriminant, KernelRidge, fit_discriminant, fit_kernel_ridge
from beltwise_ml.idlers.features.spectra import Floats
from beltwise_ml.idlers.labels import Ints, Matrix
from beltwise_ml.idlers.novelty import Novelty, SpeedCheck, fit_novelty, fit_speed_check
from beltwise_ml.idlers.splits import held_out_folds
from beltwise_ml.idlers.views import Coverage, View, ViewedFeatures, coverage_of, features_in
from beltwise_ml.idlers.windows import Examples, Windows

METHOD = "signature_committee"

_CALIBRATION_FOLDS = 3
_FEWEST_BANDS = 3

Expert = Discriminant | KernelRidge


@dataclass(frozen=True)
class Seat:
    fit: Callable[[Floats, Ints], Expert]
    features: Floats


@dataclass(frozen=True)
class Committee:
    """What was learnt through one view."""

    classes: Ints
    experts: list[Expert]
    calibration: Calibration
    novelty: Novelty
    speed_check: SpeedCheck


@dataclass(frozen=True)
class Opinions:
    """One row a window."""

    probabilities: Matrix
    """Equal for all classes where the window cannot be compared."""
    novelty: Matrix
    """Above 1 for a window unlike any example; NaN where it cannot be compared."""
    views: dict[View, Ints]
    """The rows that were seen through each view."""


@dataclass(frozen=True)
class SignatureClassifier:
    """Keeps its examples, so that it can learn again through whichever view a recording needs."""

    examples: Examples
    n_classes: int
    coverage: Coverage
    committees: dict[str, Committee] = field(default_factory=dict)

    def assess(self, windows: Windows) -> Opinions:
        opinions = Opinions(
            np.full((len(windows), self.n_classes), 1 / self.n_classes),
            np.full(len(windows), np.nan),
            {},
        )
        for view, rows in self.coverage.views_of(windows).items():
            self._assess_rows(view, windows, rows, opinions)
        return opinions

    def _assess_rows(self, view: View, windows: Windows, rows: Ints, opinions: Opinions) -> None:
        if view.n_bands >= _FEWEST_BANDS:
            committee, features = self._committee(view), features_in(view, windows.take(rows))
            scores = _scores(committee.experts, _panel(view, features))
            probabilities = committee.calibration.probabilities(scores)
            opinions.probabilities[rows] = 0
            opinions.probabilities[np.ix_(rows, committee.classes)] = probabilities
            opinions.novelty[rows] = committee.novelty.ratios(features, probabilities)
            if view.has_speed and (doubted := committee.speed_check.doubts(features.orders)).any():
                self._assess_rows(replace(view, has_speed=False), windows, rows[doubted], opinions)
                rows = rows[~doubted]
        opinions.views[view] = np.concatenate([opinions.views.get(view, rows[:0]), rows])

    def _committee(self, view: View) -> Committee:
        if repr(view) not in self.committees:
            self.committees[repr(view)] = _fit(view, self.coverage.fitting(self.examples, view))
        return self.committees[repr(view)]


def fit_signature_classifier(examples: Examples, n_classes: int) -> SignatureClassifier:
    return SignatureClassifier(examples, n_classes, coverage_of(examples))


def _fit(view: View, examples: Examples) -> Committee:
    classes, labels = np.unique(examples.label, return_inverse=True)
    examples = replace(examples, label=labels)
    features = features_in(view, examples)
    panel = _panel(view, features)
    experts = [seat.fit(seat.features, labels) for seat in panel]
    return Committee(
        classes,
        experts,
        _calibrate(panel, examples) or uncalibrated(_scores(experts, panel)),
        fit_novelty(features.density, examples),
        fit_speed_check(features.orders, examples),
    )


def _calibrate(panel: list[Seat], examples: Examples) -> Calibration | None:
    folds = held_out_folds(examples, _CALIBRATION_FOLDS)
    if not folds:
        return None
    held_out = [
        [
            seat.fit(seat.features[fold.train], examples.label[fold.train]).scores(
                seat.features[fold.test]
            )
            for seat in panel
        ]
        for fold in folds
    ]
    tested = examples.take(np.concatenate([fold.test for fold in folds]))
    return calibrate(np.concatenate(held_out, axis=1), tested)


def _panel(view: View, features: ViewedFeatures) -> list[Seat]:
    """Each expert and what it reads.

    The spectrum's shape can belong to a specimen more than to its fault, and orders need a
    good speed, so some experts do without each.
    """
    steady = np.hstack([features.spectrum, features.impacts])
    everything = np.hstack([steady, features.orders])
    linear = [Seat(fit_discriminant, steady), Seat(fit_discriminant, everything)]
    if not view.has_speed:
        return [*linear, Seat(fit_kernel_ridge, steady)]
    rhythm = np.hstack([features.impacts, features.orders])
    return [
        *linear,
        Seat(fit_discriminant, rhythm),
        Seat(fit_kernel_ridge, everything),
        Seat(fit_kernel_ridge, rhythm),
    ]


def _scores(experts: list[Expert], panel: list[Seat]) -> Matrix:
    return np.stack(
        [expert.scores(seat.features) for expert, seat in zip(experts, panel, strict=True)]
    )
