"""Whether a belt has lately been wearing faster than it used to."""

import numpy as np

from beltwise_ml.life.arrays import Floats
from beltwise_ml.life.wear_path import UNLOGGED_SD, PathNoise, WearPath

_SIGMAS = 3.0
_SIGMAS_WITHOUT_LAST = 1.3


def speed_up(path: WearPath, noise: PathNoise, least_ratio: float) -> tuple[float, float] | None:
    """The day since when, and recent over earlier rate. One survey is never enough to show it."""
    if len(path.days) < 3:
        return None
    exposure, depth = np.append(0.0, path.exposure), np.append(0.0, path.depth_mm)
    gauge_variance = path.depth_variance * np.maximum(noise.depth_error_factor, 1) ** 2
    variance = (
        np.append(path.zero_sd_mm**2, gauge_variance) + (noise.survey_scale_error * depth) ** 2
    )
    knots = np.arange(1, len(depth) - 2)
    before, before_variance = (part[knots] for part in _running_slopes(exposure, depth, variance))
    unlogged = np.append(0.0, path.unlogged)
    unsure = UNLOGGED_SD * unlogged[-1] / max(exposure[-1], 1e-9)

    def since_each_knot(stop: int) -> tuple[Floats, Floats]:
        backwards = _running_slopes(*(a[:stop][::-1] for a in (exposure, depth, variance)))
        after, after_variance = (part[::-1][knots] for part in backwards)
        spread = before_variance + after_variance + (2 * unsure * after) ** 2
        return after, (after - before) / np.sqrt(spread)

    after, sigmas = since_each_knot(len(depth))
    is_confirmed = since_each_knot(len(depth) - 1)[1] > _SIGMAS_WITHOUT_LAST
    found = (sigmas > _SIGMAS) & is_confirmed & (after > least_ratio * np.maximum(before, 0))
    if not found.any():
        return None
    best = np.where(found, sigmas, 0).argmax()
    return float(path.days[best]), float(after[best] / max(before[best], after[best] / 10))


def _running_slopes(x: Floats, y: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The weighted slope of the first 1, 2, ... points, and its variance."""
    total, sum_x, sum_y, sum_xx, sum_xy = np.cumsum([x**0, x, y, x * x, x * y] / variance, axis=1)
    information = np.maximum(sum_xx - sum_x**2 / total, 1e-9)
    return (sum_xy - sum_x * sum_y / total) / information, 1 / information
