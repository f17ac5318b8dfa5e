"""80% ranges, calibrated on the errors made for conveyors that were held out."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from beltwise_ml.wear.arrays import Floats, Integers

TAIL = 0.1
# The rate at which error starts to grow in proportion to it, as multiples of the median rate.
_KNEES = np.array([0.1, 0.25, 0.5, 1, 2, 4, 100])


@dataclass(frozen=True)
class Ranges:
    """`below` and `above` are quantiles of error, as multiples of hypot(predicted, knee)."""

    knee: float
    below: float
    above: float

    @classmethod
    def calibrate(cls, held_out: Floats, measured: Floats, group: Integers) -> Ranges:
        """`held_out` has a row of predictions for each repeat. Each conveyor counts equally."""
        weights = np.broadcast_to(1 / np.bincount(group)[group], held_out.shape)
        errors = measured - held_out

        def cost(knee: float) -> float:
            """Minus the log-likelihood of Laplace errors, which one wild belt does not sway."""
            scale = np.hypot(held_out, knee)
            spread = np.average(np.abs(errors) / scale, weights=weights) or np.finfo(float).tiny
            return float(np.log(spread) + np.average(np.log(scale), weights=weights))

        knee = min((_KNEES * (np.median(np.abs(measured)) or 1)).tolist(), key=cost)
        # The conformal allowance: a few conveyors do not show the tails of many.
        reach = min(0.5, (0.5 - TAIL) * (1 + 1 / len(np.unique(group))))
        low, high = np.quantile(
            (errors / np.hypot(held_out, knee)).ravel(),
            [0.5 - reach, 0.5 + reach],
            weights=weights.ravel(),
            method="inverted_cdf",
        )
        return cls(knee, max(0.0, -float(low)), max(0.0, float(high)))

    def margins(self, predicted: Floats) -> tuple[Floats, Floats]:
        """How far the range reaches below and above each prediction."""
        scale = np.hypot(predicted, self.knee)
        return self.below * scale, self.above * scale


def coverage(held_out: Floats, measured: Floats, group: Integers, parts: int = 10) -> float:
    """The share of belts within ranges that were calibrated without their conveyor."""
    inside = np.empty(held_out.shape, bool)
    for part in np.unique(group % parts):
        own = group % parts == part
        ranges = Ranges.calibrate(held_out[:, ~own], measured[~own], group[~own])
        below, above = ranges.margins(held_out[:, own])
        error = measured[own] - held_out[:, own]
        inside[:, own] = (-below <= error) & (error <= above)
    return float(inside.mean())
