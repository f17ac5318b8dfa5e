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
        return self.rows[self.start[rows] + rng.integers(self.size[rows], size=(draws, len(rows)))]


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


def batches(test: Integers, donors: Integers) -> Iterator[Integers]:
    """The `sources` of the test rows as they are, then of every shuffle, in a few large pieces."""
    n_kinds, n_predictors, draws, n_test = donors.shape
    lenders = np.vstack([test, donors.reshape(-1, n_test)])
    changed = np.append(0, np.tile(np.repeat(np.arange(n_predictors), draws), n_kinds))
    step = max(1, _CELLS_AT_ONCE // (n_test * n_predictors))
    for start in range(0, len(lenders), step):
        is_changed = changed[start : start + step, None, None] == np.arange(n_predictors)
        sources = np.where(is_changed, lenders[start : start + step, :, None], test[:, None])
        yield sources.reshape(-1, n_predictors)


def _scores(data: Dataset, index: int) -> Floats:
    """A predictor as standardised ranks, or as standardised indicators."""
    column = data.coded[:, index]
    is_category = index in data.coding.categorical
    values = pd.DataFrame(
        indicators(column, common_levels(column)) if is_category else column
    ).rank()
    return ((values - values.mean()) / values.std(ddof=0)).fillna(0).to_numpy(float)
