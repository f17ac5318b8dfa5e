"""Learning from a site's own belts how far wear departs from a straight line."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beltwise_ml.life.arrays import Floats
from beltwise_ml.life.wear_path import (
    STEP_LOG_MEAN,
    STEP_LOG_SD,
    FilterBank,
    Hypotheses,
    PathNoise,
    WearPath,
    column,
    step_chance,
)

# In the order of PathNoise. The first five are positive, and are fitted as logarithms.
_LOGGED = 5
_DEFAULT = np.array([*np.log([0.05, 1.0, 0.2, 0.035, 0.12]), 0.0, 0.2])
_DEFAULT_SD = np.array([0.6, 0.6, 0.55, 0.7, 0.7, 0.12, 0.2])
_BELT_TO_BELT_SD = np.array([0.15, 0.1, 0.2, 0.2, 0.0, 0.0, 0.0])
_SAMPLE_SURVEYS = 2000
_MAX_SURVEYS = 40
_ROUNDS = 5
_NUDGE = 0.02
_STEP_PLACES = np.array([2.0, 0.2, 0.5, 0.8])
"""As shares of a path. The first lies beyond its end, and stands for no step."""


@dataclass(frozen=True)
class PathNoiseBelief:
    """A Gaussian belief about the noise levels: wide on a young site, narrow on an old one."""

    mean: Floats
    covariance: Floats

    @classmethod
    def default(cls) -> "PathNoiseBelief":
        return cls(_DEFAULT, np.diag(_DEFAULT_SD**2))

    @cached_property
    def typical(self) -> PathNoise:
        return _as_noise(self.mean)

    def draws(self, normals: Floats) -> PathNoise:
        """Noise levels that one belt might have, from rows of standard normal numbers."""
        root = np.linalg.cholesky(self.covariance + np.diag(_BELT_TO_BELT_SD**2))
        return _as_noise(self.mean[:, None] + root @ normals)


def learn_path_noise(paths: Sequence[WearPath]) -> PathNoiseBelief:
    """The most probable noise levels by Fisher scoring, with the curvature there as their error."""
    belief = PathNoiseBelief.default()
    sample, rates = _sample(paths, float(belief.typical.survey_scale_error))
    prior_precision = np.diag(_DEFAULT_SD**-2)
    for done in range(_ROUNDS if sample else 0):
        scores = _scores(sample, rates, belief.mean)
        covariance = np.linalg.inv(scores.T @ scores + prior_precision)
        move = covariance @ (scores.sum(0) - prior_precision @ (belief.mean - _DEFAULT))
        # Shorter moves each round, since a handful of surveys gives a poor curvature.
        longest = 1.5 * 0.7**done
        move /= max(1.0, float(np.abs(move / _DEFAULT_SD).max()) / longest)
        belief = PathNoiseBelief(belief.mean + move, covariance.astype(float))
    return belief


def _as_noise(vector: Floats) -> PathNoise:
    growth, power = vector[_LOGGED:]
    return PathNoise._make([*np.exp(vector[:_LOGGED]), np.clip(growth, -0.45, 1.0), power])


def _sample(paths: Sequence[WearPath], scale_error: float) -> tuple[list[WearPath], Floats]:
    """The most recent paths with clear wear, and their rates."""
    sample, rates, surveys = [], [], 0
    for path in sorted((p for p in paths if len(p.days) >= 2), key=lambda p: -p.days[-1]):
        line = path.line(scale_error)
        if line.rate > 3 * line.rate_sd:
            sample.append(path.thinned(_MAX_SURVEYS))
            rates.append(line.rate)
            surveys += len(path.days)
        if surveys >= _SAMPLE_SURVEYS:
            break
    return sample, column(rates)


def _scores(paths: list[WearPath], rates: Floats, at: Floats) -> Floats:
    """The gradient of each survey's log likelihood, one row a survey."""
    trials = np.column_stack([at, at[:, None] + _NUDGE * np.eye(len(at))])
    places = np.tile(_STEP_PLACES, trials.shape[1])
    noise = _as_noise(np.repeat(trials, len(_STEP_PLACES), axis=1))
    ends = column([p.exposure[-1] for p in paths])
    lives = rates * ends / column([p.usable_mm for p in paths])
    # A rate that grows started lower. Without this the fit would favour a falling rate.
    starting = rates * np.exp(-noise.rate_growth_per_life * np.minimum(lives, 2) / 3)
    guess = Hypotheses(
        rate=starting,
        rate_sd=2 * starting,
        zero_factor=np.ones(1),
        step_at=ends * places,
        step_ratio=np.exp([STEP_LOG_MEAN]),
        step_sd=STEP_LOG_SD,
        noise=noise,
    )
    bank = FilterBank(paths, guess)
    chance = step_chance(noise, lives)
    prior = np.where(places > 1, 1 - chance, chance / (len(_STEP_PLACES) - 1))
    joint = np.stack(bank.log_likelihoods) + np.log(prior)
    totals = np.logaddexp.reduce(joint.reshape(*joint.shape[:2], -1, len(_STEP_PLACES)), axis=3)
    each = np.diff(totals, axis=0).reshape(-1, trials.shape[1])
    scores: Floats = (each[:, 1:] - each[:, :1]) / _NUDGE
    return scores
