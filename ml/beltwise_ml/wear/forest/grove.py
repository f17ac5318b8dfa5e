"""A forest while it is being grown: more trees can be added, on any number of threads."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
from sklearn.utils import check_scalar

from beltwise_ml.threads import map_in_order
from beltwise_ml.wear.arrays import Floats, Integers
from beltwise_ml.wear.forest.kernels import grow_trees
from beltwise_ml.wear.forest.layout import (
    Sample,
    Trees,
    empty_trees,
    new_router,
    new_tally,
    trimmed,
)

# Blocks of trees are cut by size alone, so that sums do not depend on the number of threads.
_ROWS_GROWN_AT_ONCE = 50_000


@dataclass(frozen=True)
class Grove:
    sample: Sample
    mtry: int
    node_size: int
    blocks: list[Trees]
    oob_total: Floats
    oob_count: Floats

    @classmethod
    def bare(cls, sample: Sample, mtry: int, node_size: int) -> Grove:
        check_scalar(mtry, "mtry", Integral, min_val=1, max_val=len(sample.columns))
        check_scalar(node_size, "node_size", Integral, min_val=1)
        nothing = np.zeros(len(sample.target))
        return cls(sample, int(mtry), int(node_size), [], nothing, nothing)

    def grown(self, seeds: Integers, n_jobs: int | None) -> Grove:
        """This grove with one more tree for each seed."""
        step = max(1, _ROWS_GROWN_AT_ONCE // len(self.sample.target))
        pieces = [seeds[start : start + step] for start in range(0, len(seeds), step)]
        blocks, total, count = list(self.blocks), self.oob_total, self.oob_count
        for trees, block_total, block_count in map_in_order(self._grow_block, pieces, n_jobs):
            blocks.append(trees)
            total, count = total + block_total, count + block_count
        return replace(self, blocks=blocks, oob_total=total, oob_count=count)

    @property
    def oob_prediction(self) -> Floats:
        return self.oob_total / np.where(self.oob_count > 0, self.oob_count, np.nan)

    @property
    def oob_mse(self) -> float:
        errors = (self.oob_prediction - self.sample.target)[self.oob_count > 0]
        return float(np.mean(errors**2)) if len(errors) else np.nan

    def _grow_block(self, seeds: Integers) -> tuple[Trees, Floats, Floats]:
        n_rows = len(self.sample.target)
        trees, (total, count) = empty_trees(len(seeds), n_rows), np.zeros((2, n_rows))
        router, tally = new_router(n_rows, 2 * n_rows, n_rows), new_tally(self.sample)
        n_levels = grow_trees(
            self.sample, seeds.copy(), self.mtry, self.node_size, trees, router, tally, total, count
        )
        return trimmed(trees, n_levels), total, count
