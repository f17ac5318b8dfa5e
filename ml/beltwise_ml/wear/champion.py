"""Choosing among the candidate models, using only the rows that they are fitted to.

Each candidate also predicts every training row without that row's conveyor. The champion is the
weighted mean of candidates that best fits those predictions (stacking, Breiman 1996). The choice
is part of `fit`, so cross-validating a `Champion` gives its nested error.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.optimize import nnls
from sklearn.base import BaseEstimator, RegressorMixin, clone

from beltwise_ml.wear.arrays import Floats, Integers
from beltwise_ml.wear.bayes.estimator import BayesianRegression, tamed
from beltwise_ml.wear.coding import rows_to_judge_on
from beltwise_ml.wear.forest.estimator import RandomForest
from beltwise_ml.wear.forest.tuning import TunedForest

CANDIDATES = {
    "grouped_forest": "The forest, drawing whole groups, with mtry and node size tuned",
    "shrunk_linear": "Linear, with shrinkage and a random effect for each group",
    "gaussian_process": "A curve for each predictor, and products of pairs",
    "log_linear": "A power law, with shrinkage and a random effect for each group",
    "log_linear_forest": "The power law, corrected by a forest on its residuals",
    "log_gaussian_process": "The power law, with curves and products of pairs",
}
_RESAMPLES = 30
_LEAST_POSITIVE_SHARE = 0.8


class Champion(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """The candidates, fitted to a coded matrix, and the weight of each.

    `forest` is the pattern for the forests among them, and says which columns are categories.
    `log_scale` says whether the candidates that are linear in logarithms take part.
    """

    def __init__(
        self, forest: TunedForest, physical: Sequence[float] = (), log_scale: bool = True
    ) -> None:
        self.forest = forest
        self.physical = physical
        self.log_scale = log_scale

    def fit(self, X: Floats, y: Floats, groups: Any, std_err: Floats | None = None) -> Self:
        group = np.unique(groups, return_inverse=True)[1]
        forest = clone(self.forest).set_params(tune_node_size=True).fit(X, y, group)
        self.candidates_: dict[str, Any] = {"grouped_forest": forest}
        held_out = [np.where(np.isnan(forest.oob_prediction_), y.mean(), forest.oob_prediction_)]
        for name, log_scale, flexible in (
            ("shrunk_linear", False, False),
            ("gaussian_process", False, True),
            ("log_linear", True, False),
            ("log_gaussian_process", True, True),
        ):
            if self.log_scale or not log_scale:
                model = BayesianRegression(forest.categorical, self.physical, log_scale, flexible)
                self.candidates_[name] = model.fit(X, y, group, std_err)
        if self.log_scale:
            corrected = _Corrected(self.candidates_["log_linear"], forest, X, group)
            self.candidates_["log_linear_forest"] = corrected
        held_out += [model.held_out_ for model in list(self.candidates_.values())[1:]]
        rng = np.random.default_rng(self.forest.random_state)
        rows = rows_to_judge_on(X, group)
        weights = stacking_weights(np.column_stack(held_out)[rows], y[rows], group[rows], rng)
        self.weights_ = dict(zip(self.candidates_, weights.tolist(), strict=True))
        return self

    def predict(self, X: Floats) -> Floats:
        return self.predict_each(X)["champion"]

    def predict_each(self, X: Floats) -> dict[str, Floats]:
        """The predictions of every candidate, and of the champion."""
        each = {
            name: self.candidates_[name].predict(X) for name in CANDIDATES if name in self.weights_
        }
        return each | {"champion": sum(self.weights_[name] * each[name] for name in each)}


def suits_log_scale(target: Floats) -> bool:
    """Whether values of zero or less are rare enough to be errors of measurement."""
    return bool(np.mean(target > 0) >= _LEAST_POSITIVE_SHARE)


def stacking_weights(
    held_out: Floats, target: Floats, group: Integers, rng: np.random.Generator
) -> Floats:
    """Weights of zero or more that sum to one, averaged over reweightings of the groups.

    Fast-wearing belts and conveyors with many belts count for a little less than squared error
    would have them, since otherwise a handful of rows would make the choice.
    """
    size = np.abs(held_out.mean(axis=1)) if suits_log_scale(target) else np.ones(len(target))
    variance = np.maximum(size, np.quantile(size, 0.1) or 1) * np.sqrt(np.bincount(group)[group])
    errors = (held_out - target[:, None]) / np.sqrt(variance)[:, None]
    errors /= np.linalg.norm(errors) or 1
    # With a row of ones that should come to one, the solution is the wanted one times a constant.
    wanted, ones = np.append(np.zeros(len(target)), 1), np.ones(held_out.shape[1])
    weights = []
    for emphasis in rng.exponential(size=(_RESAMPLES, group.max() + 1)):
        solution = nnls(np.vstack([errors * np.sqrt(emphasis)[group, None], ones]), wanted)[0]
        weights.append(solution / solution.sum())
    mean: Floats = np.mean(weights, axis=0)
    return mean


class _Corrected:
    """A fitted regression, plus a forest that is grown here on its residuals."""

    def __init__(
        self, trend: BayesianRegression, like: RandomForest, X: Floats, group: Integers
    ) -> None:
        self.trend = trend
        # Residuals are mostly noise, so this forest has larger nodes than the paper's.
        self.forest = RandomForest(
            like.trees, -(-X.shape[1] // 3), 2 * like.node_size, like.categorical, like.random_state
        )
        self.forest.fit(X, tamed(trend.target_link_ - trend.predict_link(X)), group)
        correction = np.nan_to_num(self.forest.oob_prediction_)
        self.held_out_ = trend.from_link(trend.held_out_link_ + correction)

    def predict(self, X: Floats) -> Floats:
        return self.trend.from_link(self.trend.predict_link(X) + self.forest.predict(X))
