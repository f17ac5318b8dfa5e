"""The throughput to expect, and how wrong such expectations have been at this site."""

from dataclasses import dataclass

import numpy as np

from beltwise_ml.life.arrays import YEAR_DAYS, Z_90, Floats, Mask, shrunk

MONTH_DAYS = 30
_HORIZON_MONTHS = np.array([1, 3, 6, 12, 24, 120])
_DEFAULT_SD = np.array([0.16, 0.14, 0.14, 0.15, 0.18, 0.28])
_DEFAULT_PLAN_SD = 0.12
_HALF_LIVES_MONTHS = np.array([1.5, 3, 6, 12, 24])
_LONG_RUN_SHARES = np.array([0, 0.3, 0.6])
_DEFAULT_HALF_LIFE_MONTHS = 6.0
_MONTHS_BEFORE_A_BREAK = 12
_MONTHS_SINCE_A_BREAK = (2, 3, 4, 6, 9)
_REPLAYED_MONTHS = 120
_REPLAYED_CONVEYORS = 200


@dataclass(frozen=True)
class ProductionErrors:
    """Spreads of the logarithm of actual over expected tonnes."""

    half_life_months: float = _DEFAULT_HALF_LIFE_MONTHS
    long_run_share: float = 0.0
    horizon_sds: tuple[float, ...] = tuple(_DEFAULT_SD)
    plan_sd: float = _DEFAULT_PLAN_SD
    plan_delivered_share: float = 1.0

    def sd(self, days_ahead: Floats) -> Floats:
        return np.interp(days_ahead, _HORIZON_MONTHS * MONTH_DAYS, self.horizon_sds)


@dataclass(frozen=True)
class Months:
    """Megatonnes and logged days of each conveyor, in 30-day months that end today.

    A day of the busy season counts for more, so that levels are those of a whole year.
    """

    mt: Floats
    days: Floats

    @classmethod
    def of(cls, daily_mt: Floats, logged: Mask) -> "Months":
        def totals(daily: Floats | Mask) -> Floats:
            recent = daily[:, -_REPLAYED_MONTHS * MONTH_DAYS :]
            whole = np.pad(recent, ((0, 0), (-recent.shape[1] % MONTH_DAYS, 0)))
            months = whole.reshape(len(whole), whole.shape[1] // MONTH_DAYS, MONTH_DAYS)
            return np.asarray(months.sum(2), dtype=float)

        mt, days = totals(daily_mt * logged), totals(logged)
        return cls(mt, days * _seasons(mt, days))

    def levels(self, half_life_months: float, long_run_share: float) -> Floats:
        """The daily tonnes to expect after each month."""
        return (1 - long_run_share) * self.recent(half_life_months) + long_run_share * self.long_run

    @property
    def long_run(self) -> Floats:
        return _ratio(self.mt.cumsum(1), self.days.cumsum(1))

    def recent(self, half_life_months: float) -> Floats:
        """A fading mean of the daily tonnes, restarted at a clear break."""
        age = np.subtract.outer(*[np.arange(self.mt.shape[1])] * 2).T
        fading = (age >= 0) * 0.5 ** (np.abs(age) / half_life_months)
        level = _ratio(self.mt @ fading, self.days @ fading)
        whole = (self.days >= MONTH_DAYS / 2).astype(float)
        rate = whole * _ratio(self.mt, self.days)
        clearest = np.full_like(level, 4.0)
        for months in _MONTHS_SINCE_A_BREAK:
            since = (age >= 0) & (age < months)
            before = (age >= months) & (age < months + _MONTHS_BEFORE_A_BREAK)
            n_since, n_before = whole @ since, whole @ before
            new, old = _ratio(rate @ since, n_since), _ratio(rate @ before, n_before)
            squares = rate**2 @ (before | since) - n_before * old**2 - n_since * new**2
            scatter = squares / np.maximum(n_before + n_since - 2, 1) + (0.05 * old) ** 2
            error = np.sqrt(np.abs(scatter) * (1 / months + 1 / np.maximum(n_before, 1)))
            # A month or two of low tonnes may be a long shutdown, which must not defer a change.
            lasting = (n_since == months) & (n_before >= 4) & ((new > old) | (months > 2))
            sigmas = lasting * (np.abs(new - old) > 0.2 * old) * _ratio(np.abs(new - old), error)
            level = np.where(sigmas > clearest, new, level)
            clearest = np.maximum(sigmas, clearest)
        return level

    def misses(self, levels: Floats, months: int) -> Floats:
        """Log of actual over expected for the `months` after each month; NaN if not known."""
        mt, days = self.mt.cumsum(1), self.days.cumsum(1)
        logged = days[:, months:] - days[:, :-months]
        actual, expected = mt[:, months:] - mt[:, :-months], levels[:, :-months] * logged
        known = (logged > 0.7 * months * MONTH_DAYS) & (days[:, :-months] > 80) & (expected > 0)
        return np.where(known, np.log(np.clip(_ratio(actual, expected), 0.2, 5)), np.nan)


def learn_production_errors(months: Months, plan_misses: Floats) -> ProductionErrors:
    """Replay the site's months. Conveyors rise and fall together, so a few count as many."""
    running = np.flatnonzero(months.mt.any(1))
    running = running[:: len(running) // _REPLAYED_CONVEYORS + 1]
    sample = Months(months.mt[running], months.days[running])
    memory = _best_memory(sample)
    levels, sds = sample.levels(*memory), []
    against_default = 1.0
    for horizon, default in zip(_HORIZON_MONTHS, _DEFAULT_SD, strict=True):
        misses = sample.misses(levels, horizon)
        known = np.isfinite(misses)
        cases = known.any(0).sum() / horizon * min(len(running), 25) ** 0.5
        seen = np.quantile(np.abs(misses[known]), 0.8) / Z_90 if known.any() else 0.0
        # Steady months hint at steady years, so each horizon lends half its lesson to the next.
        sds.append(float(shrunk(seen, cases, default * against_default**0.5, 3)))
        against_default = sds[-1] / default
    plans = min(len(plan_misses), 20)
    bias = shrunk(np.median(plan_misses), plans, 0.0, 8) if plans else 0.0
    spread = np.quantile(np.abs(plan_misses - bias), 0.8) / Z_90 if plans else 0.0
    plan_sd = shrunk(spread, plans, _DEFAULT_PLAN_SD, 5)
    return ProductionErrors(*memory, tuple(sds), float(plan_sd), float(np.exp(bias)))


def _best_memory(months: Months) -> tuple[float, float]:
    """The half-life and long-run share, averaged by their past errors so that neither jumps."""
    long_run = months.long_run
    misses = np.stack(
        [
            months.misses(level + share * (long_run - level), 9)
            for level in map(months.recent, _HALF_LIVES_MONTHS)
            for share in _LONG_RUN_SHARES
        ]
    )
    known = np.isfinite(misses).all(0)
    if not known.any():
        return _DEFAULT_HALF_LIFE_MONTHS, 0.0
    errors = np.abs(misses[:, known]).mean(1) + 0.01
    logs = np.log(_HALF_LIVES_MONTHS / _DEFAULT_HALF_LIFE_MONTHS).repeat(len(_LONG_RUN_SHARES))
    shares = np.tile(_LONG_RUN_SHARES, len(_HALF_LIVES_MONTHS))
    cases = min(known.sum() / 9, 100)
    weights = (errors.min() / errors) ** cases * np.exp(-0.5 * logs**2 - 8 * shares)
    weights /= weights.sum()
    return float(_DEFAULT_HALF_LIFE_MONTHS * np.exp(weights @ logs)), float(weights @ shares)


def _seasons(mt: Floats, days: Floats) -> Floats:
    """The site's yearly cycle: one harmonic, fitted to each month over the year around it."""
    month = np.arange(mt.shape[1])
    around = np.abs(month[:, None] - month) <= 6
    year_days = days @ around
    year_level = _ratio(mt @ around, year_days)
    known = (days >= MONTH_DAYS / 2) & (year_days >= 11 * MONTH_DAYS) & (year_level > 0)
    excess = known * (np.minimum(_ratio(_ratio(mt, days), year_level), 2) - 1)
    angle = 2 * np.pi * month * MONTH_DAYS / YEAR_DAYS
    waves = np.stack([np.sin(angle), np.cos(angle)])
    amplitudes = 2 * waves @ excess.sum(0) / max(known.sum(), 1)
    years = known.any(0).sum() / 12
    cases = (years >= 1) * years * min(known.any(1).sum(), 25) ** 0.5
    return np.asarray(np.maximum(1 + shrunk(amplitudes, cases, 0.0, 3) @ waves, 0.3))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 1e-12)
