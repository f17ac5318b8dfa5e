"""Two classifiers with closed-form fits, quick enough to cross-validate inside every fold."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from beltwise_ml.idlers.features.spectra import Floats
from beltwise_ml.idlers.labels import Ints, Matrix
from beltwise_ml.idlers.windows import means_by, spread_evenly

# No feature is trusted to repeat more closely than this, however few the examples.
_LEAST_VARIANCE_DB2 = 0.05
_KERNEL_ROWS = 500
_KERNEL_GAMMA = 0.5
_KERNEL_RIDGE = 0.1


@dataclass(frozen=True)
class Discriminant:
    """Linear discriminant analysis with shrinkage and equal priors.

    It discounts the directions in which speed, load and specimen move a class, and so carries
    on beyond the speeds that it saw.
    """

    slopes: Matrix
    intercepts: Matrix

    def scores(self, features: Floats) -> Matrix:
        return np.asarray(features @ self.slopes + self.intercepts)


@dataclass(frozen=True)
class KernelRidge:
    """A least-squares support vector machine, for classes that no plane separates."""

    centre: Floats
    scale: Floats
    examples: Floats
    coefficients: Floats

    def scores(self, features: Floats) -> Matrix:
        kernel = _kernel((features - self.centre) / self.scale, self.examples)
        return np.asarray(kernel @ self.coefficients, dtype=float)


def fit_discriminant(features: Floats, labels: Ints) -> Discriminant:
    """`labels` number the classes from zero, with none missing."""
    n_rows, n_features = features.shape
    means = means_by(features, labels)
    residuals = features - means[labels]
    covariance = residuals.T @ residuals / n_rows
    shrinkage = max(0.05, 0.5 * n_features / (n_features + n_rows))
    variances = shrinkage * np.diag(covariance) + _LEAST_VARIANCE_DB2
    centre = means.mean(axis=0)
    slopes = np.linalg.solve((1 - shrinkage) * covariance + np.diag(variances), (means - centre).T)
    return Discriminant(slopes, -np.sum(slopes * (means + centre).T, axis=0) / 2)


def fit_kernel_ridge(features: Floats, labels: Ints) -> KernelRidge:
    rows = spread_evenly(labels, _KERNEL_ROWS)
    features, labels = features[rows], labels[rows]
    centre = features.mean(axis=0)
    scale = np.sqrt(
        (features.var(axis=0) + _LEAST_VARIANCE_DB2) * features.shape[1] / _KERNEL_GAMMA
    )
    examples = (features - centre) / scale
    counts = np.bincount(labels)
    # A smaller ridge on a rare class's rows gives each class the same weight.
    ridge = _KERNEL_RIDGE * counts[labels] / counts.mean()
    factor = scipy.linalg.cho_factor(_kernel(examples, examples) + np.diag(ridge))
    coefficients = scipy.linalg.cho_solve(factor, np.eye(len(counts))[labels] - 1 / len(counts))
    return KernelRidge(centre, scale, examples, coefficients.astype(np.float32))


def squared_distances(rows: Floats, others: Floats) -> Floats:
    distances: Floats = rows @ (-2 * others.T)
    distances += np.vecdot(rows, rows)[:, None]
    distances += np.vecdot(others, others)
    return distances


def _kernel(rows: Floats, others: Floats) -> Floats:
    kernel = squared_distances(rows, others)
    return np.exp(np.negative(kernel, out=kernel), out=kernel)
