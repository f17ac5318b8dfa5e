"""The arrays that the compiled code works on, and their allocation."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from beltwise_ml.wear.arrays import Floats, Integers


class Sample(NamedTuple):
    """The training table, with one row of `columns` and `ranks` for each predictor."""

    columns: Floats
    ranks: Integers
    distinct: Floats
    """The value of each rank, predictor by predictor."""
    n_distinct: Integers
    is_category: Integers
    target: Floats
    unit: Integers
    """What the bootstrap draws: the row's own number, or its group's."""
    n_units: int


class Trees(NamedTuple):
    """Trees laid end to end. A node's children are adjacent, and come after it."""

    first_node: Integers
    """Where each tree starts, and where the last one ends."""
    predictor: Integers
    left_child: Integers
    """Counted from the start of its tree."""
    value: Floats
    """A leaf's mean, a number's threshold, or where in `levels` a category's subset starts."""
    levels: Integers
    """For each subset, its size and then the levels that go left."""


class Router(NamedTuple):
    """Working space for sharing rows out among the nodes of one tree."""

    rows: Integers
    """Twice as long as the table. A node's rows are in one half, its children's in the other."""
    start: Integers
    end: Integers
    goes_left: Integers


class Tally(NamedTuple):
    """Working space for finding splits."""

    draws: Integers
    row_weight: Floats
    row_total: Floats
    node_weight: Floats
    node_total: Floats
    rank_weight: Floats
    rank_total: Floats
    rank_bits: Integers
    word_bits: Integers
    present: Integers
    left_weight: Floats
    left_total: Floats
    candidates: Integers


def rank_sample(columns: Floats, is_category: Integers, target: Floats, groups: Any) -> Sample:
    ranks, distinct = np.empty(columns.shape, np.uint32), np.zeros(columns.shape)
    n_distinct = np.empty(len(columns), np.int64)
    for index, column in enumerate(columns):
        values = np.unique(column)
        ranks[index] = values.searchsorted(column)
        distinct[index, : len(values)], n_distinct[index] = values, len(values)
    unit = np.arange(len(target)) if groups is None else np.unique(groups, return_inverse=True)[1]
    n_units = int(unit.max()) + 1
    return Sample(
        columns, ranks, distinct, n_distinct, is_category, target, unit.astype(np.uint32), n_units
    )


def empty_trees(n_trees: int, n_rows: int) -> Trees:
    """Room for the largest trees possible. Pages that are never written cost no memory."""
    n_nodes = n_trees * 2 * n_rows
    # A row is on the lighter side of a split at most log2(rows drawn) times, and even a grouped
    # sample draws fewer than n_rows squared.
    n_levels = n_trees * n_rows * (2 * n_rows.bit_length() + 2)
    return Trees(
        first_node=np.zeros(n_trees + 1, np.int64),
        predictor=np.empty(n_nodes, np.int32),
        left_child=np.empty(n_nodes, np.uint32),
        value=np.empty(n_nodes),
        levels=np.empty(n_levels, np.uint32),
    )


def trimmed(trees: Trees, n_levels: int) -> Trees:
    """A copy without the room that was not used."""
    n_nodes = trees.first_node[-1]
    return Trees(
        first_node=trees.first_node,
        predictor=trees.predictor[:n_nodes].copy(),
        left_child=trees.left_child[:n_nodes].copy(),
        value=trees.value[:n_nodes].copy(),
        levels=trees.levels[:n_levels].copy(),
    )


def new_router(n_rows: int, n_nodes: int, n_levels: int) -> Router:
    return Router(
        rows=np.empty(2 * n_rows, np.uint32),
        start=np.empty(n_nodes, np.uint64),
        end=np.empty(n_nodes, np.uint64),
        # One more, for the level that was never seen.
        goes_left=np.zeros(n_levels + 1, np.uint64),
    )


def new_tally(sample: Sample) -> Tally:
    n_predictors, n_rows = sample.columns.shape
    return Tally(
        draws=np.empty(sample.n_units, np.int64),
        row_weight=np.empty(n_rows),
        row_total=np.empty(n_rows),
        node_weight=np.empty(2 * n_rows),
        node_total=np.empty(2 * n_rows),
        rank_weight=np.zeros(n_rows),
        rank_total=np.zeros(n_rows),
        rank_bits=np.zeros(n_rows // 64 + 1, np.uint64),
        word_bits=np.zeros(n_rows // 4096 + 1, np.uint64),
        present=np.empty(n_rows, np.uint32),
        left_weight=np.empty(n_rows),
        left_total=np.empty(n_rows),
        candidates=np.empty(n_predictors, np.int64),
    )
