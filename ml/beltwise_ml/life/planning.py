"""Which shutdown takes a belt's change, when to order, and when to measure again."""

from dataclasses import dataclass

import numpy as np

from beltwise_ml.life.arrays import date_of
from beltwise_ml.life.forecast import BeltForecast
from beltwise_ml.life.records import Shutdown
from beltwise_ml.life.settings import ForecastSettings

_USUAL_SHUTDOWN_GAP_DAYS = 90
_SHORTEST_SURVEY_GAP_DAYS = 7


@dataclass(frozen=True)
class Plan:
    """Days and risks that do not exist are NaN."""

    shutdown: Shutdown | None
    deferred: Shutdown | None
    risk_at_shutdown: float
    risk_if_deferred: float
    replace_by_day: float
    lead_time_days: int
    order_by_day: float
    cannot_wait: bool
    """The risk has passed the threshold, or will before the next shutdown."""
    advice: str


def plan_replacement(forecast: BeltForecast, day: int, settings: ForecastSettings) -> Plan:
    conveyor = forecast.belt.conveyor
    is_listed = not np.isnan(conveyor.lead_time_days)
    lead_days = round(conveyor.lead_time_days) if is_listed else settings.lead_time_days
    replace_by = float(np.floor(forecast.time_at_risk(settings.risk_threshold)))
    if np.isinf(replace_by):
        advice = "No change is planned, because the belt has no wear-out date."
        return Plan(None, None, np.nan, np.nan, np.nan, lead_days, np.nan, False, advice)
    shutdown, deferred = _choose(conveyor.shutdowns, day, replace_by)
    change_day = min(shutdown.day, replace_by) if shutdown else replace_by
    words = [
        _change_advice(shutdown, conveyor.shutdowns, day, replace_by, settings.risk_threshold),
        _order_advice(change_day - lead_days, day, lead_days, is_listed),
    ]
    return Plan(
        shutdown=shutdown,
        deferred=deferred,
        risk_at_shutdown=forecast.risk_by(shutdown.day) if shutdown else np.nan,
        risk_if_deferred=forecast.risk_by(deferred.day) if deferred else np.nan,
        replace_by_day=replace_by,
        lead_time_days=lead_days,
        order_by_day=change_day - lead_days,
        cannot_wait=replace_by <= day or bool(shutdown and shutdown.day > replace_by),
        advice=" ".join(words),
    )


def next_survey_day(forecast: BeltForecast, day: int, settings: ForecastSettings) -> float:
    """By half the cautious remaining life, as in pipe inspection, or sooner by the interval."""
    last = forecast.seen_day
    gap = np.clip(
        (forecast.wear_out[0] - last) / 2, _SHORTEST_SURVEY_GAP_DAYS, settings.survey_interval_days
    )
    return float(max(np.floor(last + gap), day))


def shutdown_name(shutdown: Shutdown) -> str:
    return shutdown.name or date_of(shutdown.day).isoformat()


def _choose(
    calendar: list[Shutdown], day: int, replace_by: float
) -> tuple[Shutdown | None, Shutdown | None]:
    """The shutdown to use, and the one after it."""
    coming = [shutdown for shutdown in calendar if shutdown.day >= day]
    index = max(sum(shutdown.day <= replace_by for shutdown in coming) - 1, 0)
    if index + 1 < len(coming):
        return coming[index], coming[index + 1]
    gaps = np.diff([shutdown.day for shutdown in calendar])
    usual_gap = np.median(gaps) if len(gaps) else _USUAL_SHUTDOWN_GAP_DAYS
    # The last one listed would scrap good rubber if a later one is sure to come in time.
    if coming and replace_by < coming[-1].day + 1.5 * usual_gap:
        return coming[-1], None
    return None, None


def _change_advice(
    shutdown: Shutdown | None, calendar: list[Shutdown], day: int, replace_by: float, risk: float
) -> str:
    passes = f"the risk passes {risk:.0%} on {date_of(replace_by)}"
    if replace_by <= day:
        return (
            f"Change it as soon as possible: the risk passed {risk:.0%} on {date_of(replace_by)}."
        )
    if shutdown is None:
        reason = "The shutdown calendar ends too early" if calendar else "No shutdowns are listed"
        return f"{reason}. Change it before {passes}."
    if shutdown.day > replace_by:
        return (
            f"No shutdown comes in time: {passes}, and the next is on {date_of(shutdown.day)}. "
            "Plan an extra stop."
        )
    return f"Change it in the shutdown of {date_of(shutdown.day)}; {passes}."


def _order_advice(order_by: float, day: int, lead_days: int, is_listed: bool) -> str:
    lead = f"{'a' if is_listed else 'the default'} lead time of {lead_days} days"
    if order_by < day:
        return f"Order now or find a spare: with {lead}, the order was due on {date_of(order_by)}."
    return f"Order by {date_of(order_by)}, with {lead}."
