"""The linear model, the Bayesian models, the champion and the forecast's prior."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from beltwise_ml.wear.bayes.estimator import BayesianRegression
from beltwise_ml.wear.champion import stacking_weights
from beltwise_ml.wear.coding import Coding
from beltwise_ml.wear.linear import LeastSquares
from beltwise_ml.wear.predictors import PREDICTORS, TARGET, physical_term
from beltwise_ml.wear.prior import log_rate_prior
from beltwise_ml.wear.validation.algorithms import fit_champion, paper_forest
from beltwise_ml.wear.validation.dataset import Dataset
from tests.wear.fleets import QUICK, additive_law, fleet, power_law, rmse

CODING = Coding.learn(fleet()[PREDICTORS])
UNSEEN = fleet(300, seed=9)


def fit_bayesian(belts, **parameters):
    model = BayesianRegression(CODING.categorical, physical_term(PREDICTORS), **parameters)
    columns = belts[TARGET].to_numpy(), belts["conveyor_id"], belts["std_err"].to_numpy()
    return model.fit(CODING.encode(belts), *columns)


def error_from_the_law(model):
    return rmse(model.predict_link(CODING.encode(UNSEEN)), np.log(power_law(UNSEEN)))


def test_least_squares_matches_scikit_learn_despite_constant_and_repeated_columns():
    belts = fleet().assign(percent_fines=0.1, belt_strength_kn_m=lambda b: b["belt_width_mm"])
    ours = LeastSquares(CODING.categorical).fit(CODING.encode(belts), belts[TARGET].to_numpy())
    design = pd.get_dummies(belts[PREDICTORS], drop_first=True, dtype=float)
    design = (design / design.abs().max()).drop(columns=["percent_fines", "belt_strength_kn_m"])
    theirs = LinearRegression().fit(design, belts[TARGET])
    np.testing.assert_allclose(ours.predict(CODING.encode(belts)), theirs.predict(design))


def test_least_squares_gives_nists_certified_line(shared):
    y, x = np.loadtxt(shared / "data/reference/Norris.dat", skiprows=60).T
    at_zero, at_one = LeastSquares().fit(x[:, None], y).predict(np.array([[0.0], [1.0]]))
    assert (at_zero, at_one - at_zero) == pytest.approx((-0.262323073774029, 1.00211681802045))


def test_the_log_linear_model_recovers_a_power_law_and_its_variances():
    model = fit_bayesian(fleet(200, conveyor_sd=0.2, belt_sd=0.1))
    sds = model.unit_ * np.sqrt([model.fit_.group_variance, model.fit_.row_variance])
    assert error_from_the_law(model) < 0.06
    assert sds == pytest.approx([0.2, 0.1], rel=0.2)


def test_wild_and_non_positive_rates_hardly_move_the_fit():
    belts = fleet(80)
    belts.loc[[3, 40, 70, 100], TARGET] = [-0.2, 0, 25, 40]
    assert error_from_the_law(fit_bayesian(belts)) < 0.08


def test_poorly_measured_rates_count_for_less():
    belts = fleet(120)
    poor = belts.index % 2 == 0
    belts.loc[poor, "std_err"] = 2 * belts[TARGET]
    belts.loc[poor, TARGET] *= 2
    assert error_from_the_law(fit_bayesian(belts)) < 0.1
    assert error_from_the_law(fit_bayesian(belts.assign(std_err=np.nan))) > 0.25


def test_held_out_predictions_agree_with_leaving_the_conveyor_out():
    belts = fleet(40, conveyor_sd=0.3)
    model = fit_bayesian(belts)
    refitted = np.concatenate(
        [
            fit_bayesian(belts.drop(own.index)).predict_link(CODING.encode(own))
            for _, own in belts.groupby("conveyor_id")
        ]
    )
    in_sample = model.predict_link(CODING.encode(belts))
    assert rmse(model.held_out_link_, refitted) < 0.6 * rmse(in_sample, refitted)


def test_a_curve_within_each_group_does_not_derail_the_linear_model():
    time, plot = np.tile(np.arange(1.0, 11), 20), np.repeat(np.arange(20), 10)
    weight = np.exp(time / 2) * np.random.default_rng(0).lognormal(0, 0.1, 200)
    model = BayesianRegression(log_scale=False).fit(time[:, None], weight, plot)
    assert rmse(model.held_out_, weight) < 0.8 * weight.std()


def test_stacking_finds_the_mixture_that_made_the_target():
    rng = np.random.default_rng(0)
    candidates = rng.uniform(1, 2, (200, 3))
    target = candidates @ [0.7, 0, 0.3] + rng.normal(0, 0.01, 200)
    weights = stacking_weights(candidates, target, np.arange(200) // 2, rng)
    assert weights == pytest.approx([0.7, 0, 0.3], abs=0.02)


@pytest.mark.parametrize("law", [power_law, additive_law])
def test_the_champion_is_nearer_the_law_than_the_papers_forest(law):
    belts = fleet(90, law=law)
    data = Dataset.of(belts[PREDICTORS], belts[TARGET], belts["conveyor_id"], belts["std_err"])
    settings = QUICK.model_copy(update={"trees": 300})
    champion = fit_champion(data, belts.index, settings, seed=0)
    forest = paper_forest(data, settings, seed=0).fit(data.coded, data.target)
    ours, theirs = (rmse(m.predict(CODING.encode(UNSEEN)), law(UNSEEN)) for m in (champion, forest))
    assert ours < 0.9 * theirs
    assert sum(champion.weights_.values()) == pytest.approx(1)


def test_the_prior_is_calibrated_on_new_conveyors():
    spread = {"conveyor_sd": 0.2, "belt_sd": 0.1}
    new = fleet(500, seed=1, **spread)
    prior = log_rate_prior(fleet(150, **spread), new)
    scores = (np.log(new[TARGET]) - prior.mean) / prior.sd
    assert (scores.mean(), scores.std()) == pytest.approx((0, 1), abs=0.2)


def test_the_prior_leaves_out_the_conveyors_own_belts():
    belts = fleet(12, conveyor_sd=0.3)
    own = belts["conveyor_id"] == belts["conveyor_id"][0]
    renamed = belts[own].assign(conveyor_id="its twin")
    prior, twins = log_rate_prior(belts, belts[own]), log_rate_prior(belts, renamed)
    truth = np.log(belts.loc[own, TARGET]).mean()
    assert abs(twins.mean[0] - truth) < abs(prior.mean[0] - truth)


def test_the_prior_widens_without_length_and_needs_four_conveyors():
    belts = fleet()
    bare = belts.drop(columns=["belt_length_m", "load_frequency_hz"])
    assert (log_rate_prior(belts, bare).sd > 3 * log_rate_prior(belts, belts).sd).all()
    assert log_rate_prior(fleet(3), belts) is None
