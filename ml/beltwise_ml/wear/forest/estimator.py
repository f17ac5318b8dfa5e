"""The random forest, grown as R's randomForest grows it (Liaw and Wiener 2002)."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils import check_consistent_length, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from beltwise_ml.threads import map_in_order
from beltwise_ml.wear.arrays import Floats, Integers
from beltwise_ml.wear.coding import Coding, medians
from beltwise_ml.wear.forest.grove import Grove
from beltwise_ml.wear.forest.kernels import add_predictions
from beltwise_ml.wear.forest.layout import Sample, Trees, new_router, rank_sample

_ROWS_PREDICTED_AT_ONCE = 20_000


class RandomForest(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A regression forest that splits categories into subsets and can bootstrap whole groups.

    Parameters
    ----------
    trees : trees to grow.
    mtry : predictors tried at each node; by default a third of them. If none of those can
        split the node, it becomes a leaf.
    node_size : a node of this many drawn rows or fewer is not split.
    categorical : positions of the columns whose numbers stand for levels. A DataFrame's text
        and category columns are taken as categories without being listed.
    random_state, n_jobs : as in scikit-learn. The forest does not depend on `n_jobs`.

    A missing number is taken as the training median. A missing or unseen level follows the
    heavier branch, unless missing levels occur in training, where they are a level of their own.

    Attributes
    ----------
    oob_prediction_ : each row's mean over the trees that left it out; NaN if there are none.
    oob_mse_ : the mean square error of those.
    """

    def __init__(
        self,
        trees: int = 1000,
        mtry: int | None = None,
        node_size: int = 5,
        categorical: Sequence[int] = (),
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.trees = trees
        self.mtry = mtry
        self.node_size = node_size
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Grow the forest. With `groups`, each tree draws whole groups instead of rows."""
        sample = self._prepare(X, y, groups)
        grove = self._grow(sample, self._seeds())
        # As plain tuples, which skops can save.
        self.trees_: list[tuple[Any, ...]] = [tuple(trees) for trees in grove.blocks]
        self.mtry_, self.node_size_ = grove.mtry, grove.node_size
        self.oob_prediction_, self.oob_mse_ = grove.oob_prediction + self.mean_, grove.oob_mse
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self, "trees_")
        coded = validate_data(
            self, self._encode(X), reset=False, dtype=np.float64, ensure_all_finite="allow-nan"
        )
        pieces = np.array_split(coded, -(-len(coded) // _ROWS_PREDICTED_AT_ONCE))
        return np.concatenate(list(map_in_order(self._predict_rows, pieces, self.n_jobs)))

    def oob_curve(self, X: Any, y: Any, sizes: Sequence[int]) -> list[float]:
        """The out-of-bag error as the forest grows through `sizes` trees. No trees are kept."""
        forest = clone(self)
        seeds = forest._seeds()
        grove, errors = forest._grow(forest._prepare(X, y, None), seeds[: sizes[0]]), []
        for start, end in pairwise([sizes[0], *sizes]):
            grove = grove.grown(seeds[start:end], self.n_jobs)
            errors.append(grove.oob_mse)
        return errors

    def _seeds(self) -> Integers:
        check_scalar(self.trees, "trees", Integral, min_val=1)
        random = check_random_state(self.random_state)
        seeds: Integers = random.randint(2**64, size=self.trees, dtype=np.uint64)
        return seeds

    def _prepare(self, X: Any, y: Any, groups: Any) -> Sample:
        self.coding_ = Coding.learn(X) if isinstance(X, pd.DataFrame) else None
        coded, target = validate_data(
            self,
            self._encode(X),
            y,
            dtype=np.float64,
            ensure_all_finite="allow-nan",
            y_numeric=True,
        )
        check_consistent_length(coded, groups)
        self.is_category_ = np.zeros(self.n_features_in_, np.uint8)
        self.is_category_[
            [*self.categorical, *(self.coding_.categorical if self.coding_ else ())]
        ] = 1
        self.medians_ = medians(coded)
        self.levels_ = [np.unique(column) for column in coded.T[self.is_category_ == 1]]
        # Centred, so that a large offset cannot swamp the differences between splits.
        self.mean_ = float(np.mean(target, dtype=np.float64))
        centred = target.astype(np.float64) - self.mean_
        return rank_sample(self._columns(coded), self.is_category_, centred, groups)

    def _grow(self, sample: Sample, seeds: Integers) -> Grove:
        mtry = default_mtry(self.n_features_in_) if self.mtry is None else self.mtry
        return Grove.bare(sample, mtry, self.node_size).grown(seeds, self.n_jobs)

    def _encode(self, X: Any) -> Any:
        if not (self.coding_ and self.coding_.levels):
            return X
        if not isinstance(X, pd.DataFrame) or list(X.columns) != self.coding_.names:
            raise ValueError(f"X must be a DataFrame with the columns {self.coding_.names}.")
        return pd.DataFrame(self.coding_.encode(X), columns=X.columns)

    def _columns(self, coded: Floats) -> Floats:
        """One row for each predictor, with no gaps, and levels numbered as in training."""
        columns = np.ascontiguousarray(np.where(np.isnan(coded), self.medians_, coded).T)
        for index, levels in zip(np.flatnonzero(self.is_category_), self.levels_, strict=True):
            values = coded[:, index]
            place = np.searchsorted(levels, values)
            unseen = np.searchsorted(levels, values, side="right") == place
            columns[index] = np.where(unseen, len(levels), place)
        return columns

    def _predict_rows(self, coded: Floats) -> Floats:
        columns, total = self._columns(coded), np.zeros(len(coded))
        blocks = [Trees(*arrays) for arrays in self.trees_]
        most_nodes = max(len(trees.value) for trees in blocks)
        router = new_router(len(coded), most_nodes, max(map(len, self.levels_), default=0))
        for trees in blocks:
            add_predictions(trees, columns, self.is_category_, router, total)
        mean: Floats = total / sum(len(trees.first_node) - 1 for trees in blocks) + self.mean_
        return mean


def default_mtry(n_predictors: int) -> int:
    return max(1, n_predictors // 3)
