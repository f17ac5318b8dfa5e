"""The report's words for states, dates and numbers."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

Level = Literal["act", "warn", "unknown", "quiet", "ok"]
"""Each level has its own shape as well as its own colour."""

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


@dataclass(frozen=True)
class State:
    word: str
    level: Level


# Most urgent first: a column of states sorts in this order.
STATES = {
    "at_limit": State("At the limit", "act"),
    "overdue": State("Overdue", "act"),
    "replace_now": State("Cannot wait", "act"),
    "alarm": State("Alarm", "act"),
    "failed": State("Failed", "act"),
    "refused": State("Refused", "act"),
    "error": State("Error", "act"),
    "now": State("Now", "act"),
    "order_now": State("Order now", "warn"),
    "speed_up": State("Wearing faster", "warn"),
    "watch": State("Watch", "warn"),
    "stale_survey": State("Survey is old", "warn"),
    "log_stopped": State("Tonnes stopped", "warn"),
    "log_gap": State("Gap in tonnes", "warn"),
    "unrecorded_changeout": State("Changed unrecorded", "warn"),
    "low_reading": State("Low reading", "warn"),
    "blocked": State("Blocked", "warn"),
    "warning": State("Warning", "warn"),
    "soon": State("Soon", "warn"),
    "no_evidence": State("No evidence", "unknown"),
    "no_forecast": State("No forecast", "unknown"),
    "not_assessed": State("Not assessed", "unknown"),
    "silent": State("Silent", "unknown"),
    "learning": State("Learning", "quiet"),
    "specimen": State("Test specimen", "quiet"),
    "later": State("Later", "quiet"),
    "normal": State("Normal", "ok"),
    "loaded": State("Loaded", "ok"),
    "ok": State("OK", "ok"),
}


def state(code: str) -> State:
    return STATES.get(code) or State(words(code).capitalize(), "quiet")


def words(code: str | None) -> str:
    return (code or "").replace("_", " ")


def day(value: date | None) -> str:
    """A date that reads the same in every country."""
    return f"{value.day} {_MONTHS[value.month - 1]} {value.year}" if value else "–"


def number(value: float | None, digits: int = 0) -> str:
    return "–" if value is None else f"{value:,.{digits}f}"


def chance(share: float | None) -> str:
    """A forecast is never certain, so the ends are not rounded to 0% or 100%."""
    if share is None:
        return "–"
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def age(value: date, as_of: date) -> str:
    days = (as_of - value).days
    if days == 0:
        return "today"
    return f"{count(days, 'day')} ago" if days > 0 else f"in {count(-days, 'day')}"
