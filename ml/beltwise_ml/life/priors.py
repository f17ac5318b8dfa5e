"""The wear rate to expect of a stretch before its own surveys are counted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from beltwise_ml.life.arrays import Floats
from beltwise_ml.life.stretches import Stretch
from beltwise_ml.wear.prior import LogRatePrior, log_rate_prior

_BELT_SD = 0.2
_SECTION_SD = 0.1
_UNMODELLED_CONVEYOR_SD = 0.8
_UNKNOWN_SD = 1.2
_SAME_BELT_DAYS = 30


@dataclass(frozen=True)
class MeasuredRate:
    """A stretch's mean rate at its worst place, and the variance of the rate's logarithm."""

    stretch: Stretch
    rate: float
    log_variance: float


@dataclass(frozen=True)
class RatePrior:
    log_mean: float
    log_sd: float
    sources: tuple[str, ...] = ()
    """What it rests on, in words. With none it is only a vague guess."""


def vague_prior(rate: float) -> RatePrior:
    return RatePrior(float(np.log(rate)), _UNKNOWN_SD)


class Fleet:
    """Rates in one unit. A conveyor's own belts are kept out of the fleet's view of it."""

    def __init__(self, register: pd.DataFrame, rates: Sequence[MeasuredRate]) -> None:
        self.by_conveyor: dict[int, list[MeasuredRate]] = {}
        for rate in rates:
            self.by_conveyor.setdefault(rate.stretch.belt.conveyor.row, []).append(rate)
        self.belts = {row: _worst_of_each_belt(own) for row, own in self.by_conveyor.items()}
        self.model = self._fit(register)

    def _fit(self, register: pd.DataFrame) -> LogRatePrior | None:
        belts = [belt for own in self.belts.values() for belt in own]
        rates = np.array([belt.rate for belt in belts])
        table = register.iloc[[belt.stretch.belt.conveyor.row for belt in belts]].assign(
            rate_mm_per_mt=rates, std_err=rates * np.sqrt([belt.log_variance for belt in belts])
        )
        return log_rate_prior(table, register)

    def prior(self, stretch: Stretch) -> RatePrior | None:
        """None where no other belt says anything."""
        row = stretch.belt.conveyor.row
        belt_sd = self.model.belt_sd if self.model else _BELT_SD
        level, sources = self._conveyor_level(row)
        earlier = [b for b in self.belts.get(row, []) if not _same_belt(b.stretch, stretch)]
        if earlier:
            # Chutes and ore change, so each belt further back says a little less.
            level += [
                (np.log(belt.rate), belt.log_variance + belt_sd**2 * (1 + age / 2))
                for age, belt in enumerate(reversed(earlier))
            ]
            sources.append(f"{len(earlier)} earlier belt{'s' * (len(earlier) > 1)} here")
        belt = [_pooled(level) + np.array([0, belt_sd**2])] if level else []
        better_known = [
            other
            for other in self.by_conveyor.get(row, [])
            if _same_belt(other.stretch, stretch)
            and len(other.stretch.surveys.days) >= 2 * max(len(stretch.surveys.days), 1)
        ]
        if better_known:
            best = min(better_known, key=lambda other: other.log_variance)
            belt.append(np.array([np.log(best.rate), best.log_variance + _SECTION_SD**2]))
            sources.append("its other sections")
        if not belt:
            return None
        mean, variance = _pooled(belt) + np.array([0, _SECTION_SD**2 * bool(better_known)])
        return RatePrior(float(mean), float(np.sqrt(variance)), tuple(sources))

    def _conveyor_level(self, row: int) -> tuple[list[Sequence[float]], list[str]]:
        if self.model:
            estimate = (self.model.mean[row], self.model.conveyor_sd[row] ** 2)
            return [estimate], ["the fleet's wear model"]
        others = [np.log(own[-1].rate) for other, own in self.belts.items() if other != row]
        if not others:
            return [], []
        variance = _UNMODELLED_CONVEYOR_SD**2 * (1 + 1 / len(others))
        return [(float(np.mean(others)), variance)], ["other conveyors"]


def _pooled(estimates: Sequence[Sequence[float] | Floats]) -> Floats:
    """The mean and variance that independent estimates, each a mean and variance, give."""
    means, variances = np.array(estimates).T
    variance = 1 / (1 / variances).sum()
    return np.array([variance * (means / variances).sum(), variance])


def _same_belt(one: Stretch, other: Stretch) -> bool:
    return one.belt is other.belt and abs(one.start_day - other.start_day) <= _SAME_BELT_DAYS


def _worst_of_each_belt(rates: list[MeasuredRate]) -> list[MeasuredRate]:
    """Oldest first. Sections are ranked by a low estimate, so a noisy one does not win by luck."""
    belts: list[list[MeasuredRate]] = []
    for rate in sorted(rates, key=lambda rate: rate.stretch.start_day):
        if not belts or not _same_belt(belts[-1][0].stretch, rate.stretch):
            belts.append([])
        belts[-1].append(rate)
    return [max(belt, key=lambda r: np.log(r.rate) - r.log_variance**0.5) for belt in belts]
