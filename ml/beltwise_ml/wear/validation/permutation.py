"""Shuffling one predictor at a time in a test fold (Webb et al. 2020, section 6.2)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from beltwise_ml.wear.arrays import Floats, Integers
from beltwise_ml.wear.coding import common_levels, indicators
from beltwise_ml.wear.validation.dataset import Dataset

_CELLS_AT_ONCE = 2_000_000
_MIN_CORRELATION = 0.3
_MIN_STRATUM_ROWS = 10
_MAX_STRATA = 16


@dataclass(frozen=True)
class Strata:
    """Sets of rows that are alike in whatever is correlated with one predictor.

    Drawing its values from within them breaks only what it adds to the others (Strobl et al.
    2008). They are the leaves of a tree that predicts it, and never depend on the target.
    """

    rows: Integers
    """All rows, stratum by stratum."""
    start: Integers
    """For each row, where its stratum starts in `rows`."""
    size: Integers

    @classmethod
    def of(cls, stratum: Integers) -> Strata:
        size = np.bincount(stratum)
        return cls(
            np.argsort(stratum, kind="stable"), (size.cumsum() - size)[stratum], size[stratum]
        )

    def draw(self, rows: Integers, draws: int, rng: np.random.Generator) -> Integers:
        places = rng.integers(self.size[rows], size=(draws, len(rows)))
        drawn: Integers = self.rows[self.start[rows] + places]
        return drawn


def learn_strata(data: Dataset) -> list[Strata]:
    blocks = [_scores(data, index) for index in range(data.coded.shape[1])]
    scores = np.hstack(blocks)
    owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    correlated = np.abs(scores.T @ scores) / len(scores) > _MIN_CORRELATION
    tree = DecisionTreeRegressor(
        min_samples_leaf=_MIN_STRATUM_ROWS, max_leaf_nodes=_MAX_STRATA, random_state=0
    )
    strata = []
    for index, block in enumerate(blocks):
        given = scores[:, correlated[owner == index].any(axis=0) & (owner != index)]
        leaves = tree.fit(given, block).apply(given) if given.size else np.zeros(len(scores), int)
        strata.append(Strata.of(leaves))
    return strata


def draw_donors(
    data: Dataset, test: Integers, draws: int, strata: list[Strata], rng: np.random.Generator
) -> Integers:
    """The row that lends each test row its value, by kind, predictor, draw and test row.

    The first kind is the paper's shuffle. The second, if there are strata, is the conditional one.
    """
    shape = (data.coded.shape[1], draws, len(test))
    if np.ptp(data.group[test]) > 0:
        shuffled = rng.permuted(np.broadcast_to(test, shape), axis=-1)
    else:
        # Shuffling within a single group would leave most predictors as they were.
        shuffled = rng.integers(len(data.target), size=shape)
    conditional = [[each.draw(test, draws, rng) for each in strata]] if strata else []
    return np.array([shuffled, *conditional])


@dataclass(frozen=True)
class Shuffles:
    """The distinct rows among a test fold and its shuffles, each of which is predicted once."""

    row: Integers
    predictor: Integers
    donor: Integers
    """Each is `row`, with its value of `predictor` taken from `donor`."""
    layout: Integers
    """Which of them make up the test fold itself, and then each shuffle."""

    @classmethod
    def of(cls, data: Dataset, test: Integers, donors: Integers) -> Shuffles:
        n_rows, n_predictors = data.coded.shape
        predictor = np.arange(n_predictors)[:, None, None]
        donors = data.first_alike[donors, predictor]
        unchanged = donors == data.first_alike[test, predictor]
        as_it_is = np.ravel_multi_index((test, 0, test), shape := (n_rows, n_predictors, n_rows))
        keys = np.where(unchanged, as_it_is, np.ravel_multi_index((test, predictor, donors), shape))
        distinct, layout = np.unique(np.append(as_it_is, keys), return_inverse=True)
        rows, predictors, lenders = np.unravel_index(distinct, shape)
        return cls(rows, predictors, lenders, layout.reshape(-1, len(test)))

    def batches(self, n_predictors: int) -> Iterator[Integers]:
        """Their `sources` (see `Dataset`), in a few large pieces."""
        step = max(1, _CELLS_AT_ONCE // n_predictors)
        for start in range(0, len(self.row), step):
            piece = slice(start, start + step)
            changed = self.predictor[piece, None] == np.arange(n_predictors)
            yield np.where(changed, self.donor[piece, None], self.row[piece, None])


def _scores(data: Dataset, index: int) -> Floats:
    """A predictor as standardised ranks, or as standardised indicators."""
    column = data.coded[:, index]
    is_category = index in data.coding.categorical
    values = pd.DataFrame(
        indicators(column, common_levels(column)) if is_category else column
    ).rank()
    return ((values - values.mean()) / values.std(ddof=0)).fillna(0).to_numpy(float)
