"""Turning classifiers' scores into probabilities that hold on groups they never saw."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax, softmax

from beltwise_ml.idlers.labels import Matrix
from beltwise_ml.idlers.windows import Examples

# However sure one expert is, it cannot rule a class out against the others.
_LEAST_PROBABILITY = 1e-3
_EVEN_SAY = 30


@dataclass(frozen=True)
class Calibration:
    """A temperature for each expert, then a weighted pool of their log probabilities."""

    sharpness: Matrix
    weights: Matrix

    def probabilities(self, scores: Matrix) -> Matrix:
        """From experts x rows x classes, to rows x classes."""
        opinions = _opinions(scores, self.sharpness)
        return np.asarray(softmax(np.tensordot(self.weights, opinions, 1), axis=1))


def uncalibrated(scores: Matrix) -> Calibration:
    """Cautious odds from training scores, for when no example can be held out."""
    return Calibration(1 / _spread(scores), np.full(len(scores), 1 / len(scores)))


def calibrate(scores: Matrix, tested: Examples) -> Calibration:
    """Fit to held-out scores (experts x rows x classes) by log loss."""
    n_experts, _, n_classes = scores.shape
    n_recordings = len(np.unique(tested.recording))
    # A few recordings all named rightly do not justify certainty (Platt's correction).
    doubt = 1 / (n_recordings + 2)
    truth = np.eye(n_classes)[tested.label] * (1 - doubt) + doubt / n_classes
    truth *= tested.weights[:, None]
    sharpness = np.array(
        [
            _best_sharpness(expert / spread, truth) / spread
            for expert, spread in zip(scores, _spread(scores), strict=True)
        ]
    )
    opinions = _opinions(scores, sharpness)
    even = np.full(n_experts, 1 / n_experts)

    def loss(weights: Matrix) -> float:
        pooled = log_softmax(np.tensordot(weights, opinions, 1), axis=1)
        # With few recordings the experts keep an equal say.
        unevenness = np.sum((weights / weights.sum() - even) ** 2)
        return float(-np.sum(truth * pooled) + _EVEN_SAY * doubt * unevenness)

    return Calibration(sharpness, minimize(loss, even, bounds=[(0.01, 3)] * n_experts).x)


def _spread(scores: Matrix) -> Matrix:
    return np.asarray(scores.std(axis=2).mean(axis=1) + 1e-9)


def _best_sharpness(scores: Matrix, truth: Matrix) -> float:
    def loss(log_sharpness: float) -> float:
        return float(-np.sum(truth * _opinions(scores[None], np.exp([log_sharpness]))[0]))

    return float(np.exp(minimize_scalar(loss, bounds=(-1, 4), options={"xatol": 0.01}).x))


def _opinions(scores: Matrix, sharpness: Matrix) -> Matrix:
    scaled = scores * sharpness[:, None, None]
    return np.asarray(np.log(softmax(scaled, axis=2) + _LEAST_PROBABILITY))
