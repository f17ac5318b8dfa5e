"""Repeated k-fold cross-validation that holds out whole groups (Webb et al. 2020, section 5.1)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from beltwise_ml.threads import map_in_order
from beltwise_ml.wear.arrays import Floats, Integers
from beltwise_ml.wear.settings import WearModelSettings
from beltwise_ml.wear.validation.algorithms import Algorithm
from beltwise_ml.wear.validation.dataset import Dataset
from beltwise_ml.wear.validation.folds import deal_folds
from beltwise_ml.wear.validation.permutation import Shuffles, Strata, draw_donors, learn_strata


@dataclass(frozen=True)
class FoldResult:
    """One model on one test fold."""

    algorithm: str
    repeat: int
    fold: int
    rows: Integers
    predicted: Floats
    rmse: float
    delta_rmse: Floats
    """The rise in RMSE by kind of shuffle (plain, then perhaps conditional) and predictor."""
    tuned: dict[str, object]


def fitted_to(settings: WearModelSettings, n_groups: int) -> WearModelSettings:
    """The settings as they can be used. With a group to a fold, every repeat would be the same."""
    repeats = settings.repeats if n_groups > settings.folds else 1
    return settings.model_copy(
        update={
            "folds": min(settings.folds, n_groups),
            "repeats": repeats,
            "extra_repeats": min(settings.extra_repeats, repeats),
        }
    )


def cross_validate(
    data: Dataset,
    algorithms: Sequence[Algorithm],
    settings: WearModelSettings,
    advance: Callable[[], object] = lambda: None,
) -> list[FoldResult]:
    """Test every algorithm on the same folds and shuffles. `advance` is called after each fold."""
    strata = learn_strata(data)
    deals = [deal_folds(data, settings.folds, n, settings.seed) for n in range(settings.repeats)]

    def test_fold(task: tuple[int, int]) -> list[FoldResult]:
        repeat, fold = task
        taking_part = [algorithm for algorithm in algorithms if repeat < algorithm.repeats]
        conditional = strata if repeat < settings.extra_repeats else []
        return _test_fold(data, deals[repeat], repeat, fold, taking_part, conditional, settings)

    # Fold by fold, so that the costly first repeats are spread among the others. Their Python
    # then overlaps with compiled code, and progress is even.
    tasks = [(repeat, fold) for fold in range(settings.folds) for repeat in range(settings.repeats)]
    results = []
    with threadpool_limits(1):
        for found in map_in_order(test_fold, tasks, settings.threads or -1):
            results += found
            advance()
    return sorted(results, key=lambda result: result.repeat)


def _test_fold(
    data: Dataset,
    deal: Integers,
    repeat: int,
    fold: int,
    algorithms: Sequence[Algorithm],
    strata: list[Strata],
    settings: WearModelSettings,
) -> list[FoldResult]:
    train, test = np.flatnonzero(deal != fold), np.flatnonzero(deal == fold)
    rng = np.random.default_rng([settings.seed, repeat, fold + 1])
    seed = int(rng.integers(2**31))
    donors = draw_donors(data, test, settings.permutations, strata, rng)
    shuffles = Shuffles.of(data, test, donors)
    results = []
    for algorithm in algorithms:
        fitted = algorithm.fit(train, seed)
        pieces = [fitted.predict(sources) for sources in shuffles.batches(data.coded.shape[1])]
        for name in pieces[0]:
            predicted = np.concatenate([piece[name] for piece in pieces])[shuffles.layout]
            rmse = np.sqrt(np.mean((predicted - data.target[test]) ** 2, axis=1))
            delta = (rmse[1:] - rmse[0]).reshape(donors.shape[:3]).mean(axis=2)
            tuned = {key: value for (model, key), value in fitted.tuned.items() if model == name}
            results.append(
                FoldResult(name, repeat, fold, test, predicted[0].copy(), rmse[0], delta, tuned)
            )
    return results
