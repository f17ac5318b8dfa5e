"""Weighted draws of where a wear path stands at its last survey, and of how it will go on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtri, stdtrit

from beltwise_ml.life.arrays import Floats, batches, even_draws
from beltwise_ml.life.path_noise import PathNoiseBelief
from beltwise_ml.life.priors import RatePrior
from beltwise_ml.life.profile import SHAPE_DRAWS
from beltwise_ml.life.wear_path import (
    STEP_LOG_MEAN,
    STEP_LOG_SD,
    FilterBank,
    Hypotheses,
    WearPath,
    column,
    step_chance,
)

_HYPOTHESES = 512
_BATCH = 16
_TAIL_DEGREES = 5
_TAIL_SCALE = 0.87
"""Gives Student's t the same 80% range as the normal distribution that it stands in for."""
_STEP_SHARE = 0.375
_STEP_SPREAD = 0.15


@dataclass(frozen=True)
class WearDraws:
    """Each array has one value a draw. Depths and rates are those of the worst place."""

    weights: Floats
    cover_mm: Floats
    rate: Floats
    usable_mm: float
    drift_variance: Floats
    roughness_variance: Floats
    growth: Floats
    luck: Floats
    """Standard normal: how the rate turns out in future."""
    tonnage_luck: Floats

    def future_rate(self, wear_mm: Floats) -> Floats:
        """The mean rate over the next `wear_mm`."""
        lives = np.clip(wear_mm / self.usable_mm, 0, 1.5)
        variance = self.drift_variance * lives / 3 + self.roughness_variance / (lives + 0.02)
        return self.rate * np.exp(self.luck * np.sqrt(variance) + self.growth * lives / 2)


@cache
def _uniforms() -> Floats:
    return even_draws(_HYPOTHESES, 17)


@cache
def _shape_order() -> np.ndarray:
    """Shuffled, since two Sobol sequences taken in step are not independent."""
    return np.random.default_rng(0).permutation(_HYPOTHESES) % SHAPE_DRAWS


def draw_wear(
    paths: Sequence[WearPath], priors: Sequence[RatePrior], belief: PathNoiseBelief
) -> Iterator[tuple[int, WearDraws]]:
    """Draws for each path with its index, in no set order."""
    for batch in batches([(len(path.days),) for path in paths], _BATCH):
        draws = _draw_batch([paths[i] for i in batch], [priors[i] for i in batch], belief)
        yield from zip(batch, draws, strict=True)


def _draw_batch(
    paths: list[WearPath], priors: list[RatePrior], belief: PathNoiseBelief
) -> Iterator[WearDraws]:
    uniforms = _uniforms()
    noise = belief.draws(ndtri(uniforms[10:]))
    peaks = np.stack([path.peak_draws[_shape_order()] for path in paths])
    rate, rate_sd, log_weights = _starting_rates(paths, priors, peaks, belief)
    ends = column([path.exposure[-1] if len(path.days) else 0.0 for path in paths])
    has_step = uniforms[1] < _STEP_SHARE
    guess = Hypotheses(
        rate=rate,
        rate_sd=rate_sd,
        # Now and then the listed cover is simply wrong.
        zero_factor=np.where(uniforms[9] < 0.06, 4.0, 1.0),
        step_at=np.where(has_step, ends * uniforms[1] / _STEP_SHARE, -1.0),
        step_ratio=np.exp(STEP_LOG_MEAN + STEP_LOG_SD * ndtri(uniforms[2])),
        step_sd=_STEP_SPREAD,
        noise=noise,
    )
    bank = FilterBank(paths, guess)
    chance = step_chance(noise, bank.depth / bank.usable)
    log_weights += np.log(
        np.where(has_step, chance / _STEP_SHARE, (1 - chance) / (1 - _STEP_SHARE))
    )
    log_weights += bank.log_likelihoods[-1]
    weights = np.exp(log_weights - log_weights.max(1, keepdims=True))
    # Each hypothesis gives two opposite draws, which steadies the median.
    for_depth, for_rate, luck, tonnage_luck = np.hstack(
        [ndtri(uniforms[3:7]), -ndtri(uniforms[3:7])]
    )
    depth_sd = np.sqrt(np.maximum(bank.depth_var, 1e-12))
    shared = bank.cross / depth_sd
    own = np.sqrt(np.maximum(bank.rate_var - shared**2, 0))
    depth = _twice(bank.depth) + _twice(depth_sd) * for_depth
    rates = _twice(bank.rate) + _twice(shared) * for_depth + _twice(own) * for_rate
    rates = np.maximum(rates, _twice(0.1 * bank.pace)) * _twice(peaks)
    # A step still to come is rare, so it widens an 80% range by about half its variance.
    drift = _twice(bank.drift_sd**2 + noise.rate_steps_per_life * STEP_LOG_SD**2 / 2)
    growth = _twice(noise.rate_growth_per_life + noise.rate_steps_per_life * STEP_LOG_MEAN)
    for i, path in enumerate(paths):
        yield WearDraws(
            weights=_twice(weights[i]) + 1e-12,
            cover_mm=_twice(path.cover_draws[_shape_order()]) - _twice(peaks[i]) * depth[i],
            rate=rates[i],
            usable_mm=path.usable_mm * path.peak,
            drift_variance=drift[i],
            roughness_variance=_twice(noise.wear_roughness_per_life**2),
            growth=growth,
            luck=luck,
            tonnage_luck=tonnage_luck,
        )


def _starting_rates(
    paths: list[WearPath], priors: list[RatePrior], peaks: Floats, belief: PathNoiseBelief
) -> tuple[Floats, Floats, Floats]:
    """Narrow Gaussians whose weighted sum is the heavy-tailed prior: means, SDs, log weights.

    Half are placed by the prior and half by the path's own line, so that a belt unlike its
    fleet is still followed.
    """
    prior_mean = column([prior.log_mean for prior in priors]) - np.log(peaks)
    prior_sd = column([prior.log_sd for prior in priors])
    width = np.minimum(0.6 * prior_sd, 0.15)
    prior_scale = _TAIL_SCALE * np.sqrt(prior_sd**2 - width**2)
    lines = [path.line(float(belief.typical.survey_scale_error)) for path in paths]
    line_sd = column([line.rate_sd for line in lines])
    is_measured = line_sd < 2 * np.exp(prior_mean) + column([line.rate for line in lines])
    line_sd = np.where(np.isfinite(line_sd), line_sd, 1.0)
    centre = np.maximum(column([line.rate for line in lines]), line_sd)
    own_mean = np.where(is_measured, np.log(centre), prior_mean)
    own_scale = np.where(is_measured, np.hypot(line_sd / centre, 0.18), prior_scale)
    uniforms = _uniforms()
    spread = stdtrit(_TAIL_DEGREES, uniforms[0])
    log_rate = np.where(
        uniforms[7] < 0.5, prior_mean + prior_scale * spread, own_mean + own_scale * spread
    )
    wanted = _student(log_rate, prior_mean, prior_scale)
    drawn = wanted + _student(log_rate, own_mean, own_scale)
    rate = np.exp(log_rate)
    return rate, rate * width, np.log(wanted / drawn)


def _student(value: Floats, mean: Floats, scale: Floats) -> Floats:
    kernel = 1 + ((value - mean) / scale) ** 2 / _TAIL_DEGREES
    return np.asarray(kernel ** (-(_TAIL_DEGREES + 1) / 2) / scale)


def _twice(values: Floats) -> Floats:
    return np.concatenate([values, values], axis=-1)
