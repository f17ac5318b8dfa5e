"""Reasons to act on a belt or to distrust its date, so that no forecast gives false comfort."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from beltwise_ml.life.arrays import date_of
from beltwise_ml.life.forecast import BeltForecast
from beltwise_ml.life.planning import Plan
from beltwise_ml.life.site_model import SiteModel
from beltwise_ml.life.speed_up import speed_up

_LOW_READING_MM = 1.0
_BARELY_RUN_YEARS = 0.05
_HARMLESS_GAP_SHARE = 0.02
"""Of a belt's life, for holes that a later survey has already seen past."""


class Status(IntEnum):
    """Most urgent first. Those from MIRRORED_SURVEY on are only notes."""

    AT_LIMIT = auto()
    OVERDUE = auto()
    REPLACE_NOW = auto()
    ORDER_NOW = auto()
    SPEED_UP = auto()
    STALE_SURVEY = auto()
    LOG_STOPPED = auto()
    LOG_GAP = auto()
    UNRECORDED_CHANGEOUT = auto()
    LOW_READING = auto()
    NO_EVIDENCE = auto()
    MIRRORED_SURVEY = auto()
    IDLE = auto()
    NO_MEASURABLE_WEAR = auto()
    OK = auto()

    @property
    def code(self) -> str:
        return self.name.lower()

    @property
    def needs_attention(self) -> bool:
        return self < Status.MIRRORED_SURVEY


SURVEY_NOW = {Status.AT_LIMIT, Status.STALE_SURVEY, Status.LOW_READING, Status.NO_EVIDENCE}


@dataclass(frozen=True, order=True)
class Flag:
    status: Status
    words: str


def raise_flags(model: SiteModel, forecast: BeltForecast, plan: Plan) -> list[Flag]:
    """The most urgent first, and at most one of each kind."""
    flags = [
        *_limit_flags(forecast),
        *_date_flags(forecast, plan, model.day),
        *_wear_flags(forecast, model),
        *_survey_flags(forecast, model),
        *_log_flags(forecast, model),
    ]
    return sorted({flag.status: flag for flag in reversed(flags)}.values())


def _limit_flags(forecast: BeltForecast) -> Iterator[Flag]:
    """From the readings as written, whatever the model makes of them."""
    lows = [stretch.readings.standing_at_limit(forecast.limit_mm) for stretch in forecast.stretches]
    for low in sorted(filter(len, lows), key=lambda low: low.thickness_mm.min()):
        worst = low.thickness_mm.argmin()
        value = f"{'<' * bool(low.is_bound[worst])}{low.thickness_mm[worst]:g} mm"
        doubt = ", which may mean worn through or not read" * bool(low.thickness_mm[worst] == 0)
        yield Flag(
            Status.AT_LIMIT,
            f"The survey of {date_of(low.days[worst])} read {value} at "
            f"{low.positions_mm[worst]:g} mm{doubt}; the limit is {forecast.limit_mm:g} mm. "
            "Check it now.",
        )


def _date_flags(forecast: BeltForecast, plan: Plan, day: int) -> Iterator[Flag]:
    median = forecast.wear_out[1]
    if median < day + 1:
        yield Flag(Status.OVERDUE, f"It has probably been at the limit since {date_of(median)}.")
    elif plan.cannot_wait:
        yield Flag(Status.REPLACE_NOW, "Its change cannot wait for a planned shutdown.")
    if plan.order_by_day <= day:
        yield Flag(Status.ORDER_NOW, "Its replacement is due for order.")


def _wear_flags(forecast: BeltForecast, model: SiteModel) -> Iterator[Flag]:
    places = forecast.places
    if places and places[0].place.is_breakaway:
        where = places[0].place.position_mm
        yield Flag(
            Status.SPEED_UP, f"Wear at {where:g} mm has pulled ahead of the rest of the belt."
        )
    for place in places:
        if found := speed_up(
            place.place.path, model.path_noise.typical, model.settings.speed_up_ratio
        ):
            since, ratio = found
            yield Flag(
                Status.SPEED_UP, f"It has worn {ratio:.1f} times as fast since {date_of(since)}."
            )
    if not any(place.has_rate for place in places):
        if any(place.is_unworn for place in places):
            yield Flag(Status.NO_MEASURABLE_WEAR, "Its surveys show no measurable wear.")
        elif not forecast.usage.is_idle:
            yield Flag(Status.NO_EVIDENCE, "Too little is known to give a date. Survey it.")


def _survey_flags(forecast: BeltForecast, model: SiteModel) -> Iterator[Flag]:
    usage = forecast.usage
    for stretch in forecast.stretches:
        days, life = stretch.surveys.days, stretch.life
        seen = days[-1] if len(days) else stretch.start_day
        what = f"Section {stretch.section}" if len(forecast.stretches) > 1 else "It"
        has_run = usage.at(usage.now) - usage.at(seen) > _BARELY_RUN_YEARS * usage.usual_per_year
        if model.day - seen > model.settings.stale_survey_days and has_run:
            since = f"{date_of(seen)}" if len(days) else f"it went on, on {date_of(seen)}"
            yield Flag(Status.STALE_SURVEY, f"{what} has not been surveyed since {since}.")
        if life.changed_after_day is not None:
            yield Flag(
                Status.UNRECORDED_CHANGEOUT,
                f"{what} was back near new on {date_of(days[0])}, so it is forecast as a new belt. "
                "Confirm the changeout: if there was none, this date is far too late.",
            )
        if len(life.mirrored_days):
            when = date_of(life.mirrored_days[-1])
            yield Flag(
                Status.MIRRORED_SURVEY, f"The survey of {when} was mirrored, and is turned round."
            )
    yield from _low_reading_flags(forecast)


def _low_reading_flags(forecast: BeltForecast) -> Iterator[Flag]:
    """A latest reading that the forecast does not believe, and that would matter if true."""
    for place in forecast.places:
        profile, surveys = place.place.profile, place.place.stretch.surveys
        if profile is None:
            continue
        latest = np.where(np.isfinite(surveys.thickness_mm[-1]), surveys.thickness_mm[-1], np.inf)
        lowest = latest.argmin()
        believed = place.outlook.quantiles(place.outlook.draws.cover_mm)
        is_bad_survey = latest[lowest] < believed[0] - 2 * (
            believed[1] - believed[0] + _LOW_READING_MM
        )
        is_wild = profile.wild[-1, lowest] and latest[lowest] < believed[1] - _LOW_READING_MM
        if (is_wild or is_bad_survey) and latest[lowest] > forecast.limit_mm:
            yield Flag(
                Status.LOW_READING,
                f"Nothing else bears out the {latest[lowest]:g} mm read at "
                f"{surveys.positions_mm[lowest]:g} mm on {date_of(surveys.days[-1])}. "
                "Measure again.",
            )


def _log_flags(forecast: BeltForecast, model: SiteModel) -> Iterator[Flag]:
    throughput = model.throughput
    if not forecast.usage.in_tonnes:
        if throughput.has_tonnes(forecast.belt.conveyor):
            words = "It is wearing while the log shows no tonnes. Check its equipment ids."
            yield Flag(Status.LOG_STOPPED, words)
        return
    if model.day - throughput.last_day > model.settings.log_stopped_days:
        end = date_of(throughput.last_day)
        yield Flag(
            Status.LOG_STOPPED, f"The movement log ends on {end}; later tonnes are estimated."
        )
    start = min(stretch.start_day for stretch in forecast.stretches)
    missing, since_seen = throughput.gap_days(start), throughput.gap_days(forecast.seen_day)
    if since_seen or missing > _HARMLESS_GAP_SHARE * (model.day - start):
        words = f"The movement log misses {missing} days of its life; those tonnes are estimated."
        yield Flag(Status.LOG_GAP, words)
    if forecast.usage.is_idle:
        days = model.settings.idle_days
        yield Flag(Status.IDLE, f"It has carried nothing for over {days} days, and has no plan.")
