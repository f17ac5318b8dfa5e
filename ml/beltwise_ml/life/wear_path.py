"""How the depth of wear grows with exposure: a bank of Kalman filters.

Exposure is megatonnes, or years where there is no tonnage. The state is the depth and its rate.
The rate drifts, and may step once, as it does when a chute is changed. Given a hypothesis about
the starting rate, the step and the noise levels the model is linear, so each hypothesis gets one
filter and is weighted by its likelihood. Drift is measured per belt life, which has no unit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from beltwise_ml.life.arrays import Floats, padded

UNLOGGED_SD = 0.25
"""Relative error of the tonnes estimated for days that the log does not cover."""
STEP_LOG_MEAN, STEP_LOG_SD = 0.15, 0.5
_BAD_SURVEY_CHANCE, _BAD_SURVEY_VARIANCE = 0.04, 12.0
USUAL_LIFE_YEARS = 3.0


class PathNoise(NamedTuple):
    """What departs from a straight line. A tuple, since it is also the vector being fitted."""

    survey_scale_error: Floats
    depth_error_factor: Floats
    rate_drift_per_life: Floats
    wear_roughness_per_life: Floats
    rate_steps_per_life: Floats
    rate_growth_per_life: Floats
    drift_power_of_years: Floats

    def drift_sd(self, life_years: Floats) -> Floats:
        """A slow belt has more years in which to drift."""
        years = np.clip(life_years / USUAL_LIFE_YEARS, 0.1, 10)
        return self.rate_drift_per_life * years**self.drift_power_of_years


@dataclass(frozen=True)
class Line:
    """A weighted straight line through a path."""

    rate: float
    rate_sd: float


@dataclass(frozen=True)
class WearPath:
    """Measured depths against exposure since new, and what a depth means at the worst place."""

    days: Floats
    exposure: Floats
    unlogged: Floats
    depth_mm: Floats
    depth_variance: Floats
    zero_sd_mm: float
    start_sd: float
    """Uncertainty, in exposure, of when the belt was new."""
    cover_draws: Floats
    peak_draws: Floats
    limit_mm: float
    exposure_per_year: float

    @cached_property
    def peak(self) -> float:
        return float(self.peak_draws.mean())

    @cached_property
    def usable_mm(self) -> float:
        """The depth of wear that one life holds."""
        return max(float(self.cover_draws.mean()) - self.limit_mm, 2.0) / self.peak

    def thinned(self, most: int) -> "WearPath":
        """The same path with at most `most` of its surveys, evenly picked."""
        if len(self.days) <= most:
            return self
        keep = np.linspace(0, len(self.days) - 1, most).astype(int)
        return replace(
            self,
            days=self.days[keep],
            exposure=self.exposure[keep],
            unlogged=self.unlogged[keep],
            depth_mm=self.depth_mm[keep],
            depth_variance=self.depth_variance[keep],
        )

    def line(self, scale_error: float) -> Line:
        """Through the depths and the uncertain origin; an infinite error if they say nothing."""
        if not len(self.exposure) or self.exposure[-1] <= 0:
            return Line(0.0, np.inf)
        exposure, depth = np.append(0.0, self.exposure), np.append(0.0, self.depth_mm)
        rough = max(np.ptp(depth), 0.0) / exposure[-1]
        unsure = np.hypot(self.start_sd, UNLOGGED_SD * self.unlogged[0])
        origin = self.zero_sd_mm**2 + (rough * unsure) ** 2
        scaled = (scale_error * rough * self.exposure) ** 2
        weight = 1 / np.append(origin, self.depth_variance + scaled)
        centred = exposure - weight @ exposure / weight.sum()
        information = float(weight @ centred**2) + 1e-12
        rate = float(weight @ (centred * depth)) / information
        unlogged = UNLOGGED_SD * (self.unlogged[-1] - self.unlogged[0]) / exposure[-1]
        return Line(rate, float(np.hypot(information**-0.5, rate * unlogged)))


@dataclass(frozen=True)
class Hypotheses:
    """Arrays that broadcast to (path, hypothesis)."""

    rate: Floats
    rate_sd: Floats
    zero_factor: Floats
    step_at: Floats
    step_ratio: Floats
    step_sd: float
    noise: PathNoise


class FilterBank:
    """Runs every hypothesis over every path. The attributes are the state at the last survey."""

    def __init__(self, paths: Sequence[WearPath], guess: Hypotheses) -> None:
        self.guess = guess
        self.usable = column([p.usable_mm for p in paths])
        per_year = column([p.exposure_per_year for p in paths])
        self.drift_sd = guess.noise.drift_sd(self.usable / guess.rate / per_year)
        zeros = np.zeros(np.broadcast_shapes(self.drift_sd.shape, guess.step_at.shape))
        self.depth, self.rate, self.pace = zeros, zeros + guess.rate, zeros + guess.rate
        self.depth_var = (
            zeros
            + (column([p.zero_sd_mm for p in paths]) * guess.zero_factor) ** 2
            + (column([p.start_sd for p in paths]) * guess.rate) ** 2
        )
        self.cross, self.rate_var = zeros, zeros + guess.rate_sd**2
        self.log_likelihoods = [zeros]
        """Running totals: before any survey, then after each."""
        self._run(paths)

    def _run(self, paths: Sequence[WearPath]) -> None:
        def by_survey(arrays: list[Floats], fill: float) -> Floats:
            return padded(arrays, fill).T[..., None]

        exposure = np.maximum.accumulate(by_survey([p.exposure for p in paths], 0.0))
        unlogged = np.maximum.accumulate(by_survey([p.unlogged for p in paths], 0.0))
        depth = by_survey([p.depth_mm for p in paths], np.nan)
        variance = by_survey([p.depth_variance for p in paths], 1.0)
        steps = np.diff(exposure, axis=0, prepend=0.0)
        guessed = np.diff(unlogged, axis=0, prepend=0.0)
        for k in range(len(exposure)):
            self._advance(exposure[k], steps[k], guessed[k])
            self._observe(depth[k], variance[k])

    def _advance(self, to: Floats, step: Floats, unlogged: Floats) -> None:
        guess, noise = self.guess, self.guess.noise
        worn = self.pace * step
        lives = np.minimum(worn / self.usable, 2.0)
        stepped = (guess.step_at <= to) & (guess.step_at > to - step)
        ratio, after = np.where(stepped, guess.step_ratio, 1.0), stepped * (to - guess.step_at)
        growth = noise.rate_growth_per_life * lives
        reach = (step + (ratio - 1) * after) * (1 + growth / 2)
        ratio *= 1 + growth
        drift = (self.drift_sd * self.pace) ** 2 * lives
        rough = noise.wear_roughness_per_life**2 * self.usable * worn
        self.pace = self.pace * ratio
        jump = stepped * (guess.step_sd * self.pace) ** 2
        moved = self.cross + reach * self.rate_var
        self.depth = self.depth + reach * self.rate
        self.rate = self.rate * ratio
        self.depth_var = (
            self.depth_var
            + reach * (self.cross + moved)
            + drift * (step**2 / 3)
            + jump * after**2
            + rough
            + (UNLOGGED_SD * unlogged * self.pace) ** 2
        )
        self.cross = ratio * moved + drift * (step / 2) + jump * after
        self.rate_var = ratio**2 * self.rate_var + drift + jump

    def _observe(self, depth: Floats, variance: Floats) -> None:
        """A survey is ordinary or, now and then, far noisier; the two updates are merged."""
        noise, seen = self.guess.noise, np.isfinite(depth)
        depth = np.where(seen, depth, 0.0)
        miss = depth - self.depth
        # The scale error acts on the true depth, which lies between the forecast and the survey.
        doubt = self.depth_var / (self.depth_var + (noise.survey_scale_error * depth) ** 2 + 1e-9)
        error = noise.depth_error_factor**2 * variance
        error = error + (noise.survey_scale_error * (self.depth + doubt * miss)) ** 2
        good = 1 / (self.depth_var + error)
        bad = 1 / (self.depth_var + _BAD_SURVEY_VARIANCE * error)
        half_square = miss**2 / 2
        odds = np.sqrt(good / bad) * np.exp(half_square * (bad - good))
        odds *= (1 - _BAD_SURVEY_CHANCE) / _BAD_SURVEY_CHANCE
        share = odds / (1 + odds)
        gain = seen * (bad + share * (good - bad))
        shrink = gain - seen * share * (1 - share) * (miss * (good - bad)) ** 2
        fit = np.log(np.sqrt(bad) * (1 + odds)) - half_square * bad
        self.log_likelihoods.append(self.log_likelihoods[-1] + seen * fit)
        self.depth = self.depth + self.depth_var * gain * miss
        self.rate = self.rate + self.cross * gain * miss
        self.rate_var = self.rate_var - self.cross**2 * shrink
        left = 1 - self.depth_var * shrink
        self.cross, self.depth_var = self.cross * left, self.depth_var * left


def column(values: Sequence[float]) -> Floats:
    return np.array(values, dtype=float)[:, None]


def step_chance(noise: PathNoise, lives: Floats) -> Floats:
    """The prior chance that the rate has stepped within `lives` of wear."""
    return -np.expm1(-noise.rate_steps_per_life * np.clip(lives, 1e-3, 2.0))
