"""What the fleet says of a conveyor's wear rate, as a prior for forecasting its belts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from beltwise_ml.wear.arrays import Floats
from beltwise_ml.wear.bayes.estimator import BayesianRegression
from beltwise_ml.wear.coding import Coding
from beltwise_ml.wear.predictors import CONVEYOR, STD_ERR, TARGET, physical_term, predictor_table

_MIN_CONVEYORS = 4


@dataclass(frozen=True)
class LogRatePrior:
    """A normal distribution of ln(mm/Mt) for each conveyor."""

    mean: Floats
    """From the other conveyors' belts, so that a conveyor's own can be added once."""
    conveyor_sd: Floats
    """How far the conveyor's own level may lie from `mean`."""
    belt_sd: float
    """How much belts differ on one conveyor."""

    @property
    def sd(self) -> Floats:
        """Of a new belt on the conveyor."""
        return np.hypot(self.conveyor_sd, self.belt_sd)


def log_rate_prior(table: pd.DataFrame, conveyors: pd.DataFrame) -> LogRatePrior | None:
    """Fit the log-linear model to a modelling table. None if too few conveyors show wear."""
    table = table[table[TARGET].notna()]
    if table.loc[table[TARGET] > 0, CONVEYOR].nunique() < _MIN_CONVEYORS:
        return None
    predictors = predictor_table(table)
    coding = Coding.learn(predictors)
    group, measured = pd.factorize(table[CONVEYOR])
    rate, std_err = table.reindex(columns=[TARGET, STD_ERR]).to_numpy(float, na_value=np.nan).T
    model = BayesianRegression(coding.categorical, physical_term(coding.names))
    trained_on = coding.encode(predictors)
    fit = model.fit(trained_on, rate, group, std_err).fit_

    coded = coding.encode(predictor_table(conveyors))
    design, own = model.design(coded), measured.get_indexer(pd.Index(conveyors[CONVEYOR]))
    weights = np.where(own[:, None] < 0, fit.weights, fit.weights_without[own])
    variance = fit.group_variance + np.vecdot(design @ fit.covariance, design)
    return LogRatePrior(
        mean=model.offset_ + model.unit_ * np.vecdot(design, weights),
        conveyor_sd=np.sqrt(model.unit_**2 * variance + _gap_variance(model, trained_on, coded)),
        belt_sd=float(model.unit_ * np.sqrt(fit.row_variance)),
    )


def _gap_variance(model: BayesianRegression, trained_on: Floats, coded: Floats) -> Floats:
    """How far the fleet's predictions would move if it lacked what each row lacks."""
    whole = model.predict_link(trained_on)
    patterns, pattern = np.unique(np.isnan(coded), axis=0, return_inverse=True)
    moves = [model.predict_link(np.where(gaps, np.nan, trained_on)) - whole for gaps in patterns]
    variance: Floats = np.array([np.mean(move**2) for move in moves])[pattern]
    return variance
