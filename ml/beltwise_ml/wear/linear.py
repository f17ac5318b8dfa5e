"""The paper's linear model."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from beltwise_ml.wear.arrays import Floats
from beltwise_ml.wear.coding import common_levels, indicators, medians


class LeastSquares(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Ordinary least squares on a coded matrix, with an indicator for each level.

    It gives what scikit-learn's imputer, encoder and LinearRegression give in a pipeline, in a
    twentieth of the time, which counts over a thousand folds. A missing number is taken as the
    median, and a missing or unseen level as the average level.
    """

    def __init__(self, categorical: Sequence[int] = ()) -> None:
        self.categorical = categorical

    def fit(self, X: Floats, y: Floats) -> Self:
        self.medians_ = medians(X)
        self.levels_ = [common_levels(X[:, index]) for index in self.categorical]
        design = self._design(X)
        self.centre_ = np.nansum(design, axis=0) / np.sum(~np.isnan(design), axis=0)
        centred = np.nan_to_num(design - self.centre_)
        scale = np.where(np.ptp(centred, axis=0) > 0, centred.std(axis=0), np.inf)
        self.intercept_ = float(np.mean(y))
        # The solution of least norm, so that constant and collinear columns do no harm.
        self.coef_ = np.linalg.lstsq(centred / scale, y - self.intercept_, rcond=1e-10)[0] / scale
        return self

    def predict(self, X: Floats) -> Floats:
        centred = np.nan_to_num(self._design(X) - self.centre_)
        predicted: Floats = centred @ self.coef_ + self.intercept_
        return predicted

    def _design(self, X: Floats) -> Floats:
        numbers = np.delete(np.where(np.isnan(X), self.medians_, X), list(self.categorical), axis=1)
        categories = zip(self.categorical, self.levels_, strict=True)
        return np.hstack([numbers, *(indicators(X[:, at], levels) for at, levels in categories)])
