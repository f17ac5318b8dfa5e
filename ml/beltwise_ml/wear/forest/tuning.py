"""The forest with its parameters tuned on out-of-bag error (Webb et al. 2020, section 5.2)."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from beltwise_ml.wear.arrays import Integers
from beltwise_ml.wear.forest.estimator import RandomForest, default_mtry
from beltwise_ml.wear.forest.grove import Grove
from beltwise_ml.wear.forest.layout import Sample


class TunedForest(RandomForest):
    """A `RandomForest` that searches for `mtry` as R's tuneRF does, then perhaps for `node_size`.

    `mtry` and `node_size` say where the search starts, and `mtry_` and `node_size_` where it
    ended. Each value is tried on the forest's first `tuning_trees` trees, with the same bootstrap
    samples, and the winner is grown to full size.
    """

    def __init__(
        self,
        trees: int = 1000,
        mtry: int | None = None,
        node_size: int = 5,
        categorical: Sequence[int] = (),
        random_state: Any = None,
        n_jobs: int | None = None,
        tuning_trees: int = 200,
        improvement: float = 0.05,
        tune_node_size: bool = False,
    ) -> None:
        super().__init__(trees, mtry, node_size, categorical, random_state, n_jobs)
        self.tuning_trees = tuning_trees
        self.improvement = improvement
        self.tune_node_size = tune_node_size

    def _grow(self, sample: Sample, seeds: Integers) -> Grove:
        @cache
        def trial(mtry: int, node_size: int) -> Grove:
            return Grove.bare(sample, mtry, node_size).grown(
                seeds[: self.tuning_trees], self.n_jobs
            )

        (n_predictors, n_rows), node_size = sample.columns.shape, self.node_size
        start = default_mtry(n_predictors) if self.mtry is None else self.mtry
        mtry = search(lambda m: trial(m, node_size).oob_mse, start, n_predictors, self.improvement)
        if self.tune_node_size:
            most = max(n_rows, node_size)
            node_size = search(lambda n: trial(mtry, n).oob_mse, node_size, most, self.improvement)
        return trial(mtry, node_size).grown(seeds[self.tuning_trees :], self.n_jobs)


def search(error_of: Callable[[int], float], start: int, most: int, improvement: float) -> int:
    """Halve, then double, each way for as long as the error improves; give the best value tried.

    As in tuneRF, halving rounds up, and doubling has to beat what halving reached.
    """
    errors = {start: error_of(start)}
    to_beat = errors[start]
    for factor in (0.5, 2):
        value = start
        while (value := min(most, int(value * factor + 0.5))) not in errors:
            errors[value] = error_of(value)
            if not errors[value] < to_beat * (1 - improvement):
                break
            to_beat = errors[value]
    return min(errors, key=errors.__getitem__)
