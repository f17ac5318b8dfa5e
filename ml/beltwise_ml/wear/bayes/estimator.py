"""The log-linear model, and its flexible relatives."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from beltwise_ml.wear.arrays import Flags, Floats
from beltwise_ml.wear.bayes.basis import Basis, Expansion
from beltwise_ml.wear.bayes.mixed import fit_mixed

_MAD_TO_SD = 1.4826


class BayesianRegression(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Regression on a coded matrix, with learnt shrinkage and a random effect for each group.

    With `log_scale` effects multiply. On positive predictors that is a power law,

        ln rate = a + b ln(physical term) + Σ cᵢ ln xᵢ + duty + conveyor + belt + error,

    where `physical` gives each column's exponent in the physical term. `flexible` adds a
    piecewise-linear curve for each predictor and the products of pairs, which makes it an additive
    Gaussian process of low rank. Terms that the data does not support shrink towards nothing.

    Attributes
    ----------
    held_out_ : each training row's prediction from the other groups.
    held_out_link_ : the same on the scale of the fit, before the logarithm is undone.
    target_link_ : the target on that scale.
    """

    def __init__(
        self,
        categorical: Sequence[int] = (),
        physical: Sequence[float] = (),
        log_scale: bool = True,
        flexible: bool = False,
    ) -> None:
        self.categorical = categorical
        self.physical = physical
        self.log_scale = log_scale
        self.flexible = flexible

    def fit(self, X: Floats, y: Floats, groups: Any = None, std_err: Floats | None = None) -> Self:
        """`std_err` is each target's measurement error, so that a poor one counts for less."""
        group = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        error = np.zeros(len(y)) if std_err is None else np.nan_to_num(std_err)
        self.basis_ = Basis.learn(
            X, self.categorical, self.physical, log_scale=self.log_scale, flexible=self.flexible
        )
        basis = self.basis_.expand(X)
        self._learn_scaling(basis)
        design = self._design(basis.columns)
        self.target_link_ = _log(y) if self.log_scale else y
        self.offset_, self.unit_ = self.target_link_.mean(), self.target_link_.std() or 1.0
        target = (self.target_link_ - self.offset_) / self.unit_

        spread = np.ones(len(y))
        if np.median(y) > 0:
            # Judged from a rough fit: weights that depended on the target itself would bias it.
            size = _rough_size(design, y)
            if self.log_scale:
                error = error / size
            else:
                # The same for all of a group's rows, since it scales the group's effect too.
                size = (np.bincount(group, size) / np.bincount(group))[group]
                spread = np.sqrt(0.5 + 0.5 * (size / size.mean()) ** 2)
        scaled = replace(basis, columns=design / spread[:, None])
        unknown = _gap_variance(design, np.isnan(basis.columns), target)
        variance = ((error / self.unit_) ** 2 + unknown) / spread**2
        self.fit_ = fit_mixed(scaled, target / spread, group, variance)

        held_out = np.vecdot(design, self.fit_.weights_without[group])
        self.held_out_link_ = self.offset_ + self.unit_ * held_out
        errors = (self.target_link_ - self.held_out_link_)[unknown <= np.median(unknown)]
        self.smearing_ = _smearing(errors) if self.log_scale else 1
        self.held_out_ = self.from_link(self.held_out_link_)
        return self

    def predict(self, X: Floats) -> Floats:
        return self.from_link(self.predict_link(X))

    def predict_link(self, X: Floats) -> Floats:
        link: Floats = self.offset_ + self.unit_ * (self.design(X) @ self.fit_.weights)
        return link

    def from_link(self, link: Floats) -> Floats:
        return np.exp(link) * self.smearing_ if self.log_scale else link

    def design(self, X: Floats) -> Floats:
        return self._design(self.basis_.expand(X).columns)

    def _design(self, columns: Floats) -> Floats:
        design = np.ones((len(columns), columns.shape[1] + 1))
        design[:, 1:] = (columns - self.centre_) / self.scale_
        design[np.isnan(design)] = 0
        return design

    def _learn_scaling(self, basis: Expansion) -> None:
        """Centre each column, and give each term unit variance."""
        count = np.maximum(1, np.sum(~np.isnan(basis.columns), axis=0))
        self.centre_ = np.nansum(basis.columns, axis=0) / count
        variance = np.nansum((basis.columns - self.centre_) ** 2, axis=0) / count
        scale = np.sqrt(np.bincount(basis.term, variance))[basis.term]
        self.scale_ = np.where(scale > 1e-9 * np.abs(self.centre_), scale, np.inf)


def _log(rates: Floats) -> Floats:
    """A measured rate can be zero or below. It is then taken as slower than nearly all others."""
    positive = rates[rates > 0]
    floor = np.quantile(positive, 0.05) / 2 if len(positive) else np.finfo(float).tiny
    logs: Floats = np.log(np.maximum(rates, floor))
    return logs


def _rough_weights(design: Floats, centred: Floats) -> Floats:
    ridge = design.T @ design + 10 * np.eye(design.shape[1])
    return np.asarray(np.linalg.solve(ridge, centred @ design), np.float64)


def _rough_size(design: Floats, rates: Floats) -> Floats:
    logs = _log(rates)
    size: Floats = np.exp(logs.mean() + design @ _rough_weights(design, logs - logs.mean()))
    return size


def _gap_variance(design: Floats, gaps: Flags, target: Floats) -> Floats:
    """How much the terms that each row lacks vary, so that it counts for that much less."""
    lacking, columns = gaps * _rough_weights(design, target)[1:], design[:, 1:]
    variance: Floats = np.vecdot(lacking @ (columns.T @ columns), lacking) / len(design)
    return variance


def tamed(errors: Floats) -> Floats:
    """`errors`, with the wild ones brought in to three robust standard deviations."""
    limit = 3 * _MAD_TO_SD * np.median(np.abs(errors))
    return errors.clip(-limit, limit)


def _smearing(log_errors: Floats) -> float:
    """The mean over the median of a rate (Duan 1983)."""
    return float(np.mean(np.exp(tamed(log_errors))))
