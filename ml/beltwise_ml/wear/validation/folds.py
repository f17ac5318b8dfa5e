"""Dealing groups into folds (Webb et al. 2020, section 5.1)."""

import numpy as np

from beltwise_ml.wear.arrays import Integers
from beltwise_ml.wear.validation.dataset import Dataset

# Some tables allow no valid deal, or too few to find. The best of this many then stands.
_MAX_DEALS = 200


def deal_folds(data: Dataset, n_folds: int, repeat: int, seed: int) -> Integers:
    """Each row's fold, from 0. A repeat's folds do not depend on how many repeats there are.

    The deal is made again until every level of every category lies in two folds or more, so that
    no model meets a level that it was not trained on. A level found in one group only is exempt.
    """
    rng = np.random.default_rng([seed, repeat])
    level, group = _shared_levels(data)
    firsts = np.flatnonzero(np.diff(level, prepend=-1))
    fewest_stranded = np.inf
    for _ in range(_MAX_DEALS):
        deal = rng.permutation(data.n_groups) % n_folds
        lowest, highest = (f.reduceat(deal[group], firsts) for f in (np.minimum, np.maximum))
        stranded = int(np.count_nonzero(lowest == highest))
        if stranded < fewest_stranded:
            best, fewest_stranded = deal, stranded
        if stranded == 0:
            break
    return best[data.group]


def _shared_levels(data: Dataset) -> tuple[Integers, Integers]:
    """Sorted pairs of a level and a group that has it, for levels in more than one group."""
    categories = data.coded[:, list(data.coding.categorical)]
    row, column = np.nonzero(~np.isnan(categories))
    level = categories[row, column].astype(int) + column * len(categories)
    level, group = np.divmod(np.unique(level * data.n_groups + data.group[row]), data.n_groups)
    shared = np.bincount(level)[level] > 1
    return level[shared], group[shared]
