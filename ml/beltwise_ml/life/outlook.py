"""From draws of wear and tonnage to cover, tonnes and dates."""

from dataclasses import dataclass, replace

import numpy as np

from beltwise_ml.life.arrays import NOON, Floats, weighted_quantiles
from beltwise_ml.life.posterior import WearDraws
from beltwise_ml.life.usage import Usage
from beltwise_ml.life.wear_path import UNLOGGED_SD

LEVELS = np.arange(1, 200) / 200
DECILES = np.array([0.1, 0.5, 0.9])
_JUST_UNDER_MM = 0.05


@dataclass(frozen=True)
class Outlook:
    """One place on a belt, from the time at which it was last seen."""

    draws: WearDraws
    usage: Usage
    seen_day: float
    start_day: float
    limit_mm: float

    def capped(self, most_mm: float, chance: float) -> "Outlook":
        """With at least that chance of having had under `most_mm` left when last seen."""
        cover = self.draws.cover_mm
        capped = cover <= self.quantiles(cover, np.array([chance]))
        cover = np.where(capped, np.minimum(cover, most_mm - _JUST_UNDER_MM), cover)
        return replace(self, draws=replace(self.draws, cover_mm=cover))

    def quantiles(self, values: Floats, levels: Floats = DECILES) -> Floats:
        return weighted_quantiles(values, self.draws.weights, levels)

    def cover_mm(self, times: Floats) -> Floats:
        """P10, P50 and P90 at each time since it was last seen, one row a time."""
        usage, draws = self.usage, self.draws
        ahead = (usage.at(times) - usage.at(usage.now))[:, None]
        surplus = usage.surplus(times[:, None], draws.tonnage_luck)
        since = np.maximum(self._since_seen() + ahead * np.where(ahead > 0, surplus, 1), 0)
        since *= (times > self.seen_day + NOON)[:, None]
        covers = draws.cover_mm - since * draws.future_rate(since * draws.rate)
        return np.maximum([self.quantiles(cover) for cover in covers], 0)

    def remaining(self) -> Floats:
        """Draws of the exposure from now to the limit; negative once it has passed."""
        spare_mm = self.draws.cover_mm - self.limit_mm
        return spare_mm / self.draws.future_rate(spare_mm) - self._since_seen()

    def wear_out_times(self, remaining: Floats) -> Floats:
        """Quantiles at LEVELS."""
        usage = self.usage
        so_far = usage.at(usage.now)
        times = usage.time_of(so_far + remaining)
        # The tonnage error depends, weakly, on how far ahead the answer lies.
        for _ in range(2):
            surplus = np.where(remaining > 0, usage.surplus(times, self.draws.tonnage_luck), 1)
            times = usage.time_of(so_far + remaining / surplus)
        return np.maximum(self.quantiles(times, LEVELS), self.start_day)

    def _since_seen(self) -> Floats:
        usage, times = self.usage, np.array([self.seen_day + NOON, self.usage.now])
        since, unlogged = np.diff(usage.at(times)), np.diff(usage.unlogged_at(times))
        return since + unlogged * np.expm1(UNLOGGED_SD * self.draws.tonnage_luck)
