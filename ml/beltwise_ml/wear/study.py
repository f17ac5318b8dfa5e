"""The whole wear-rate study, from the modelling table to the champion."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.dummy import DummyRegressor
from threadpoolctl import threadpool_limits

from beltwise_ml.errors import DataError
from beltwise_ml.wear import effects
from beltwise_ml.wear.arrays import Floats
from beltwise_ml.wear.coding import rows_to_judge_on
from beltwise_ml.wear.linear import LeastSquares
from beltwise_ml.wear.model import Baseline, WearModel
from beltwise_ml.wear.predictors import CONVEYOR, STD_ERR, TARGET, predictor_table
from beltwise_ml.wear.ranges import Ranges, coverage
from beltwise_ml.wear.settings import WearModelSettings
from beltwise_ml.wear.validation import algorithms
from beltwise_ml.wear.validation.cross_validation import FoldResult, cross_validate, fitted_to
from beltwise_ml.wear.validation.dataset import Dataset
from beltwise_ml.wear.validation.summary import Evaluation, summarise


@dataclass(frozen=True)
class Study:
    settings: WearModelSettings
    """As used: a small site has fewer folds and repeats than it asked for."""
    evaluation: Evaluation
    model: WearModel
    baselines: dict[str, Baseline]
    """The paper's three algorithms, fitted to every belt."""
    range_coverage: float
    held_out: pd.DataFrame
    effects: pd.DataFrame
    oob_error: pd.DataFrame


def run_study(
    belts: pd.DataFrame,
    settings: WearModelSettings,
    duty_groups: Mapping[str, str] | None = None,
    advance: Callable[[], object] = lambda: None,
) -> Study:
    """`belts` has the columns of `wear_model_table`. `advance` is called after each test fold."""
    data = Dataset.of(predictor_table(belts), belts[TARGET], belts[CONVEYOR], belts[STD_ERR])
    if np.isnan(data.coded).all():
        raise DataError("No belt has a value for any predictor.")
    settings = fitted_to(settings, data.n_groups)
    compared = [
        *algorithms.paper_algorithms(data, settings),
        algorithms.champion_algorithm(data, settings),
    ]
    results = cross_validate(data, compared, settings, advance)
    held_out = _champion_predictions(results, settings.extra_repeats, len(belts))
    rows = rows_to_judge_on(data.coded, data.group)
    calibration = held_out[:, rows], data.target[rows], data.group[rows]
    ranges = Ranges.calibrate(*calibration)
    with threadpool_limits(1):
        champion = algorithms.fit_champion(data, np.arange(len(belts)), settings, settings.seed)
        forest = algorithms.paper_forest(data, settings, settings.seed).fit(data.coded, data.target)
        models = {"random_forest": forest, "champion": champion}
        dependence = effects.dependence(data, models, belts["belt_id"])
    baselines = {
        "null": DummyRegressor().fit(data.coded, data.target),
        "linear": LeastSquares(data.coding.categorical).fit(data.coded, data.target),
        "random_forest": forest,
    }
    model = WearModel(champion, data.coding, data.coded, ranges, dict(duty_groups or {}))
    predicted = held_out.mean(axis=0)
    margins = np.array(ranges.margins(predicted)) * _widening(model, belts)
    return Study(
        settings,
        summarise(data, results),
        model,
        {name: Baseline(fitted, data.coding) for name, fitted in baselines.items()},
        coverage(*calibration),
        judge_belts(belts, predicted, margins, settings.anomaly_std_errs),
        dependence,
        effects.oob_error(data, forest.mtry_, settings),
    )


def judge_belts(
    belts: pd.DataFrame, predicted: Floats, margins: Floats, std_errs: float
) -> pd.DataFrame:
    """Say which belts lie outside their range by more than their measurement error explains."""
    below, above = margins
    allowance = std_errs * belts[STD_ERR].astype(float).fillna(0)
    faster = belts[TARGET] - allowance > predicted + above
    slower = belts[TARGET] + allowance < predicted - below
    return belts[["belt_id", CONVEYOR, "install_date", TARGET, STD_ERR]].assign(
        predicted_mm_per_mt=predicted,
        predicted_p10=np.maximum(0, predicted - below),
        predicted_p90=predicted + above,
        ratio=belts[TARGET] / np.where(predicted > 0, predicted, np.nan),
        verdict=np.select([faster, slower], ["faster", "slower"], "as_expected"),
    )


def _widening(model: WearModel, belts: pd.DataFrame) -> Floats:
    """How much wider each range is for missing predictors, which must not make an anomaly."""
    answers = model.predict_range(belts)
    rate, high = answers[[TARGET, "rate_p90"]].to_numpy(float).T
    usual = model.ranges.margins(rate)[1]
    has_gaps = answers["missing_predictors"].notna().to_numpy() & (usual > 0)
    widening: Floats = np.divide(high - rate, usual, out=np.ones(len(belts)), where=has_gaps)
    return widening


def _champion_predictions(results: list[FoldResult], repeats: int, n_belts: int) -> Floats:
    held_out = np.empty((repeats, n_belts))
    for result in results:
        if result.algorithm == "champion":
            held_out[result.repeat, result.rows] = np.maximum(0, result.predicted)
    return held_out
