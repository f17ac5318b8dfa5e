"""A linear mixed model whose variances are learnt by maximising the evidence.

    target = columns · weights + group effect + row effect + measurement error

The variances follow MacKay's (1992) fixed-point updates. The group effects are integrated out in
closed form, so the cost grows in proportion to the rows.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dposv

from beltwise_ml.wear.arrays import Floats, Integers
from beltwise_ml.wear.bayes.basis import Expansion

_ITERATIONS = 10
_OUTLIER_SDS = 2.5
# Starting variances, for a target and terms of unit variance, with families in the order of
# basis.py. Each also counts as a little data, which keeps it above zero however small the table.
_FAMILY_VARIANCE = np.array([0.3, 0.03, 0.01, 0.05, 0.003, 0.0003])
_NOISE_VARIANCE = 0.05
_PRIOR_WEIGHT = 0.5
_FAMILY_WEIGHT = 1.0
_INTERCEPT_VARIANCE = 100.0


@dataclass(frozen=True)
class MixedFit:
    weights: Floats
    """Of the first column, which is the intercept, and then of the terms."""
    covariance: Floats
    group_variance: float
    row_variance: float
    weights_without: Floats
    """For each group, the weights that the other groups give, with the same variances."""


@dataclass(frozen=True)
class _Noise:
    """The covariance of everything but the terms: a diagonal, plus a constant in each group."""

    precision: Floats
    pooling: Floats
    group: Integers
    starts: Integers

    @classmethod
    def of(
        cls, diagonal: Floats, group_variance: float, group: Integers, starts: Integers
    ) -> _Noise:
        precision = 1 / diagonal
        return cls(
            precision, 1 / (1 / group_variance + np.add.reduceat(precision, starts)), group, starts
        )

    def solve(self, matrix: Floats) -> Floats:
        weighted = matrix * self.precision[:, None]
        pooled = np.add.reduceat(weighted, self.starts) * self.pooling[:, None]
        solved: Floats = weighted - pooled[self.group] * self.precision[:, None]
        return solved


def fit_mixed(
    basis: Expansion, target: Floats, group: Integers, error_variance: Floats
) -> MixedFit:
    """`group` counts from 0 with no gaps. `basis.columns` starts with the intercept."""
    order = np.argsort(group, kind="stable")
    columns, target, group = basis.columns[order], target[order], group[order]
    error_variance, starts = error_variance[order], np.flatnonzero(np.diff(group, prepend=-1))
    term_variance = _FAMILY_VARIANCE[basis.family]
    group_variance = row_variance = _NOISE_VARIANCE
    outlying = np.zeros(len(target))
    for _ in range(_ITERATIONS):
        noise = _Noise.of(row_variance + error_variance + outlying, group_variance, group, starts)
        prior = np.append(_INTERCEPT_VARIANCE, term_variance[basis.term])
        solved = noise.solve(columns)
        information = columns.T @ solved + np.diag(1 / prior)
        covariance = np.asarray(np.linalg.inv(information), np.float64)
        weights = covariance @ (solved.T @ target)

        surprise = noise.solve((target - columns @ weights)[:, None])[:, 0]
        row_precision, group_precision = _precisions_left_out(noise, solved, covariance)
        row_variance = _updated(row_variance, surprise, row_precision)
        group_variance = _updated(
            group_variance, np.add.reduceat(surprise, starts), group_precision
        )
        term_variance = _term_variances(basis, weights[1:], 1 - (covariance.diagonal() / prior)[1:])
        # A wild row is given just the extra variance that makes it no longer wild.
        left_out_error, left_out_variance = surprise / row_precision, 1 / row_precision - outlying
        outlying = np.maximum(0, (left_out_error / _OUTLIER_SDS) ** 2 - left_out_variance)
    without = _weights_without(columns, solved, target, information, starts)
    return MixedFit(weights, covariance, group_variance, row_variance, without)


def _precisions_left_out(
    noise: _Noise, solved: Floats, covariance: Floats
) -> tuple[Floats, Floats]:
    """The precision with which the rest of the data predicts each row, and each group's level."""
    explained = solved @ covariance
    of_row = noise.precision * (1 - noise.precision * noise.pooling[noise.group])
    total = np.add.reduceat(noise.precision, noise.starts)
    of_group = total * (1 - total * noise.pooling)
    by_group = np.add.reduceat(explained, noise.starts), np.add.reduceat(solved, noise.starts)
    return of_row - np.vecdot(explained, solved), of_group - np.vecdot(*by_group)


def _updated(variance: float, surprise: Floats, precision: Floats) -> float:
    squares, determined = variance**2 * (surprise @ surprise), variance * precision.sum()
    return float((squares + _PRIOR_WEIGHT * _NOISE_VARIANCE) / (determined + _PRIOR_WEIGHT))


def _term_variances(basis: Expansion, weights: Floats, determined: Floats) -> Floats:
    """Each term's sum of squared weights over how many of them the data determines."""
    squares, count = np.bincount(basis.term, weights**2), np.bincount(basis.term, determined)
    n_families = len(_FAMILY_VARIANCE)
    of_family = (
        np.bincount(basis.family, squares, n_families) + _PRIOR_WEIGHT * _FAMILY_VARIANCE
    ) / (np.bincount(basis.family, count, n_families) + _PRIOR_WEIGHT)
    return (squares + _FAMILY_WEIGHT * of_family[basis.family]) / (count + _FAMILY_WEIGHT)


def _weights_without(
    columns: Floats, solved: Floats, target: Floats, information: Floats, starts: Integers
) -> Floats:
    score = solved.T @ target
    without = np.empty((len(starts), len(score)))
    for index, rows in enumerate(map(slice, starts, [*starts[1:], None])):
        others = information - columns[rows].T @ solved[rows]
        without[index] = dposv(others, score - target[rows] @ solved[rows])[1]
    return without
