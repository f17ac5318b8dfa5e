"""How much a conveyor has run and will run: in megatonnes, or in years where none are logged."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from beltwise_ml.life.arrays import YEAR_DAYS, Floats, Mask, days_of
from beltwise_ml.life.production import Months, learn_production_errors
from beltwise_ml.life.records import Conveyor, SiteTables

_MAX_LOG_YEARS = 40
_FAR_DAYS = 500_000
_AHEAD_DAYS = np.array([0, 30, 90, 180, 365, 730, 3650, _FAR_DAYS])
_NEARBY_DAYS = 180


@dataclass(frozen=True)
class Usage:
    """Cumulative exposure at `times`: measured up to `now`, and expected after it."""

    now: float
    times: Floats
    exposure: Floats
    unlogged: Floats
    """The part of it, up to now, that is estimated because the log does not cover those days."""
    future_sd: Floats
    """Of the logarithm of the exposure between now and each time."""
    usual_per_year: float
    in_tonnes: bool
    is_planned: bool = False
    is_idle: bool = False

    def at(self, times: Floats | float) -> Floats:
        return np.asarray(np.interp(times, self.times, self.exposure))

    def unlogged_at(self, times: Floats | float) -> Floats:
        return np.asarray(np.interp(times, self.times, self.unlogged))

    @property
    def next_year(self) -> float:
        return float(self.at(self.now + YEAR_DAYS) - self.at(self.now))

    def time_of(self, exposure: Floats) -> Floats:
        return np.interp(exposure, self.exposure, self.times)

    def surplus(self, times: Floats, normals: Floats) -> Floats:
        """Draws of actual over expected exposure between now and `times`."""
        return np.exp(normals * np.interp(times, self.times, self.future_sd))


class MovementLog:
    """Daily megatonnes of every conveyor, and which days the site's log covers."""

    def __init__(self, conveyor_ids: "pd.Series[str]", tables: SiteTables) -> None:
        throughput, log = tables.conveyor_throughput, tables.movement_log
        days = days_of(throughput["date"])
        ends = np.concatenate([days, days_of(log["first_date"]), days_of(log["last_date"])])
        last = int(ends.max()) if len(days) else 0
        self.first_day = int(max(ends.min(), last - _MAX_LOG_YEARS * YEAR_DAYS)) if len(days) else 1
        self.mt = np.zeros((len(conveyor_ids), last - self.first_day + 1))
        rows = pd.Index(conveyor_ids).get_indexer(pd.Index(throughput["conveyor_id"]))
        kept = (rows >= 0) & (days >= self.first_day)
        mt = throughput["tonnes"].to_numpy(float)[kept] / 1e6
        self.mt[rows[kept], days[kept].astype(int) - self.first_day] = mt
        self.covered = np.ones(self.mt.shape[1], dtype=bool)
        gaps = tables.movement_log_gaps
        for start, end in zip(days_of(gaps["start_date"]), days_of(gaps["end_date"]), strict=True):
            first, stop = (max(int(day) - self.first_day, 0) for day in (start, end + 1))
            self.covered[first:stop] = False


class Throughput:
    """The log as it stood at the end of `day`, with what it teaches about the future."""

    def __init__(
        self, log: MovementLog, conveyors: list[Conveyor], day: int, idle_days: int
    ) -> None:
        self.now, self.first_day, self.idle_days = day + 1.0, log.first_day, idle_days
        covered = np.flatnonzero(log.covered[: max(day + 1 - log.first_day, 0)])
        length = covered[-1] + 1 if len(covered) else 0
        self.mt, self.covered = log.mt[:, :length], log.covered[:length]
        self.last_day = float(log.first_day + length - 1) if length else np.nan
        months = Months.of(self.mt, self.covered & (self.mt.cumsum(1) > 0))
        misses = [miss for conveyor in conveyors for miss in self._plan_misses(conveyor)]
        self.errors = learn_production_errors(months, np.array(misses))
        levels = months.levels(self.errors.half_life_months, self.errors.long_run_share)
        self.daily_mt = levels[:, -1] if length else np.zeros(len(self.mt))

    def has_tonnes(self, conveyor: Conveyor) -> bool:
        return bool(self.mt[conveyor.row].any())

    def gap_days(self, since: float) -> int:
        """Days in holes of the log from `since` on."""
        return int((~self.covered[max(int(since) - self.first_day, 0) :]).sum())

    def in_time(self) -> Usage:
        times = self.now + np.append(-_FAR_DAYS, _AHEAD_DAYS)
        # With no log at all, changes in production are already learnt as drift in the rate.
        sd = self.errors.sd(times - self.now) * bool(self.mt.size)
        return Usage(self.now, times, times / YEAR_DAYS, 0 * times, sd, 1.0, in_tonnes=False)

    def in_tonnes(self, conveyor: Conveyor, first_survey_day: float, plans: Floats) -> Usage:
        mt, logged = self.mt[conveyor.row], self.covered.copy()
        first = int(np.argmax(mt > 0))
        if first_survey_day < self.first_day + first - self.idle_days:
            # It was being surveyed, so it probably ran before its ids appeared in the log.
            logged[:first] = False
        running = mt[first:][logged[first:]]
        is_idle = len(running) > self.idle_days and not running[-self.idle_days :].any()
        level = 0.0 if is_idle else float(self.daily_mt[conveyor.row])
        early = float(running[:365].mean()) if len(running) else level
        filled = _holes_filled(mt, logged, early)
        stopped_days = self.now - self.last_day - 1
        past = np.concatenate([[0, early * _FAR_DAYS], filled, [level * stopped_days]])
        unlogged = past * np.concatenate([[True, True], ~logged, [True]])
        times = np.concatenate([[-_FAR_DAYS], np.arange(len(mt) + 1)]) + self.first_day
        ahead, future, sd, is_planned = self._future(plans, level)
        return Usage(
            now=self.now,
            times=np.concatenate([times, ahead]),
            exposure=np.concatenate([past, future]).cumsum() - past[1],
            unlogged=np.concatenate([unlogged, 0 * future]).cumsum() - past[1],
            future_sd=np.concatenate([np.full(len(times), sd[0]), sd]),
            usual_per_year=max(float(mt[first:].mean()), 1e-9) * YEAR_DAYS,
            in_tonnes=True,
            is_planned=is_planned,
            is_idle=is_idle and not future.any(),
        )

    def _future(self, plans: Floats, level: float) -> tuple[Floats, Floats, Floats, bool]:
        """Times from now, the tonnes between them, their spread, and whether a plan applies."""
        plans = plans[plans[:, 1] + 1 > self.now]
        start, stop, mt = plans[:, 0], plans[:, 1] + 1, plans[:, 2]
        edges = np.concatenate([self.now + _AHEAD_DAYS, start, stop])
        times = np.unique(np.clip(edges, self.now, self.now + _FAR_DAYS))
        inside = (times[:-1, None] >= start) & (times[:-1, None] < stop)
        planned = inside @ (mt / np.maximum(stop - start, 1)) * self.errors.plan_delivered_share
        is_planned, days = inside.any(1), np.diff(times)
        if level == 0 and len(plans):
            # A conveyor that is planned back to work is taken to stay at work.
            level = planned[is_planned][-1:].sum() * (times[:-1] >= stop.max())
        future = np.where(is_planned, planned, level) * days
        share = (future * is_planned).cumsum() / (future.cumsum() + 1e-12)
        share = np.append(share[0], share)
        sd = share * self.errors.plan_sd + (1 - share) * self.errors.sd(times - self.now)
        return times, future, sd, bool(len(plans))

    def _plan_misses(self, conveyor: Conveyor) -> list[float]:
        """Log of carried over planned tonnes, for each year of finished, fully logged plans."""
        years: dict[int, Floats] = {}
        for start, end, planned in conveyor.plans:
            days = slice(int(start) - self.first_day, int(end) + 1 - self.first_day)
            if days.start >= 0 and end <= self.last_day and self.covered[days].all():
                totals = np.array([self.mt[conveyor.row, days].sum(), planned, end + 1 - start])
                year = int(start // YEAR_DAYS)
                years[year] = years.get(year, 0) + totals
        return [
            float(np.log(carried / planned))
            for carried, planned, days in years.values()
            if carried > 0 and planned > 0 and days >= 80
        ]


def _holes_filled(mt: Floats, logged: Mask, fallback: float) -> Floats:
    """Unlogged days get the mean of the logged days on either side of their hole."""
    filled = mt.copy()
    edges = np.flatnonzero(np.diff(logged, prepend=True, append=True))
    for start, stop in edges.reshape(-1, 2):
        nearby = slice(max(start - _NEARBY_DAYS, 0), stop + _NEARBY_DAYS)
        known = mt[nearby][logged[nearby]]
        filled[start:stop] = known.mean() if len(known) else fallback
    return filled
