"""What the fitted models have learnt (Webb et al. 2020, figures 9 and 11)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from beltwise_ml.threads import map_in_order
from beltwise_ml.wear.coding import known
from beltwise_ml.wear.forest.estimator import RandomForest
from beltwise_ml.wear.settings import WearModelSettings
from beltwise_ml.wear.validation.dataset import Dataset

_GRID_POINTS = 20
_MAX_CURVES = 200
_FOREST_SIZES = (10, 25, 50, 100, 250, 500)


def dependence(data: Dataset, models: Mapping[str, Any], belt_ids: pd.Series) -> pd.DataFrame:
    """Each belt's prediction as one predictor is varied, and their mean, whose belt_id is null."""
    shown = slice(None, None, -(-len(belt_ids) // _MAX_CURVES))
    ids = [*belt_ids.iloc[shown], None]
    tables = []
    for index, variable in enumerate(data.coding.names):
        grid, levels = np.unique(known(data.coded[:, index])), data.coding.levels.get(variable)
        if len(grid) == 0:
            continue
        if not levels and len(grid) > _GRID_POINTS:
            grid = np.quantile(grid, np.linspace(0, 1, _GRID_POINTS))
        varied = np.tile(data.coded, (len(grid), 1))
        varied[:, index] = np.repeat(grid, len(data.coded))
        axis = (
            {"level": np.repeat(levels, len(ids))}
            if levels
            else {"value": np.repeat(grid, len(ids))}
        )
        for algorithm, model in models.items():
            curves = model.predict(varied).reshape(len(grid), -1)
            rates = np.column_stack([curves[:, shown], curves.mean(axis=1)]).ravel()
            keys = {"algorithm": algorithm, "variable": variable, "belt_id": ids * len(grid)}
            tables.append(pd.DataFrame({**keys, **axis, "rate_mm_per_mt": rates}))
    columns = ["algorithm", "variable", "value", "level", "belt_id", "rate_mm_per_mt"]
    return pd.concat(tables, ignore_index=True).reindex(columns=columns)


def oob_error(data: Dataset, mtry: int, settings: WearModelSettings) -> pd.DataFrame:
    """Out-of-bag error against the number of trees, averaged over as many forests as repeats."""
    sizes = [*(size for size in _FOREST_SIZES if size < settings.trees), settings.trees]

    def errors(seed: int) -> list[float]:
        forest = RandomForest(
            settings.trees, mtry, settings.node_size, data.coding.categorical, seed
        )
        return forest.oob_curve(data.coded, data.target, sizes)

    seeds = np.random.default_rng(settings.seed).integers(2**31, size=settings.repeats).tolist()
    curves = pd.DataFrame(map_in_order(errors, seeds, settings.threads or -1))
    return pd.DataFrame({"trees": sizes, "oob_mse": curves.mean(), "n_forests": len(seeds)})
