"""A table made ready for cross-validation."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from beltwise_ml.errors import DataError
from beltwise_ml.wear.arrays import Floats, Integers
from beltwise_ml.wear.coding import Coding


@dataclass(frozen=True)
class Dataset:
    """The predictors, as given and as coded, with the target and each row's group.

    Rows to predict are named by `sources`: for each cell, the row that it is taken from. That
    describes a permuted table once, for models that take a frame and for those that take a matrix.
    """

    predictors: pd.DataFrame
    coding: Coding
    coded: Floats
    target: Floats
    group: Integers
    std_err: Floats

    @classmethod
    def of(
        cls,
        predictors: pd.DataFrame,
        target: pd.Series,
        group: pd.Series,
        std_err: pd.Series | None = None,
    ) -> Dataset:
        if target.nunique() < 2:
            raise DataError(f"{target.name} is the same in every row: there is nothing to predict.")
        # scikit-learn's encoders take NaN for missing text, but not pandas' NA.
        text = [name for name, kind in predictors.dtypes.items() if kind == "string"]
        predictors = predictors.infer_objects().astype(dict.fromkeys(text, str))
        coding = Coding.learn(predictors)
        errors = pd.Series(np.nan, target.index) if std_err is None else std_err
        return cls(
            predictors,
            coding,
            coding.encode(predictors),
            target.to_numpy(float),
            pd.factorize(group, sort=True)[0],
            np.asarray(errors.astype(float), np.float64),
        )

    @property
    def n_groups(self) -> int:
        return int(self.group.max()) + 1

    @cached_property
    def first_alike(self) -> Integers:
        """For each cell, the first row that has the same value in that column."""
        found = (np.unique(c, return_index=True, return_inverse=True) for c in self.coded.T)
        return np.column_stack([first[value] for _, first, value in found])

    def matrix(self, sources: Integers) -> Floats:
        return np.take_along_axis(self.coded, sources, axis=0)

    def frame(self, sources: Integers) -> pd.DataFrame:
        columns = zip(self.predictors.items(), sources.T, strict=True)
        return pd.DataFrame({name: column.array.take(rows) for (name, column), rows in columns})
