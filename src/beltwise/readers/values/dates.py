"""One date or time, as people and programs write it."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from beltwise.readers.cells import Cell, Unreadable, check_not_error, holds_no_value, tidy
from beltwise.readers.values.conventions import Readings

SECOND = 1_000_000
"""Times are counted in microseconds from 1970."""
HOUR = 3600 * SECOND
DAY = 24 * HOUR
EPOCH = datetime(1970, 1, 1)
FIRST_YEAR, LAST_YEAR = 1950, 2149
_OPEN_ENDED_YEAR = 9999
_CENTURY_PIVOT = 70

# English, then what differs in German, French, Spanish, Portuguese and Dutch.
_MONTH_NAMES = (
    "jan january januar janv janvier ene enero janeiro januari",
    "feb february februar févr février febrero fev fevereiro februari",
    "mar march mär mrz märz mars marzo março mrt maart",
    "apr april avr avril abr abril",
    "may mai mayo maio mei",
    "jun june juni juin junio junho",
    "jul july juli juil juillet julio julho",
    "aug august août ago agosto augustus",
    "sep sept september septembre septiembre set setembro",
    "oct october okt oktober octobre octubre out outubro",
    "nov november novembre noviembre novembro",
    "dec december dez dezember déc décembre dic diciembre dezembro",
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
# Only abbreviations that mean one thing the world over.
_ZONE_HOURS = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "cet": 1,
    "cest": 2,
    "sast": 2,
    "brt": -3,
    "awst": 8,
    "acst": 9.5,
    "acdt": 10.5,
    "aest": 10,
    "aedt": 11,
    "nzst": 12,
    "nzdt": 13,
}
_ZONE = re.compile(
    rf"(?P<name>{'|'.join(_ZONE_HOURS)})? ?"
    r"(?:(?P<sign>[+-])(?P<hours>[01]?[0-9])(?::?(?P<minutes>[0-5][0-9]))?)?"
)
_CLOCK = re.compile(
    r"t? ?(?P<hour>[0-9]{1,2})(?:[:.h]?(?P<minute>[0-5][0-9])"
    r"(?:[:.]?(?P<second>[0-5][0-9](?:[.,][0-9]{1,9})?))?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?|hrs|h)? ?(?P<zone>.*)"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_DAY_THEN_CLOCK = re.compile(
    r"(?P<day>[0-9]{8}|(?:[0-9]{1,4}(?:st|nd|rd|th)?|[^\W\d]{3,10})"
    r"(?:(?:[-/., 年月]{1,3}| of | de )?[^\W\d]{3,10}"
    r"|(?:[-/., 年月]{1,3}| de |(?<=[a-z]))"
    r"'?[0-9]{1,4}(?:st|nd|rd|th)?){2})[.日]?"
    r"(?:(?:[ ,_t]|(?<=[0-9]{4}):|,? at |,? -? ?)(?P<clock>[0-9].*))?"
)
_CLOCK_THEN_DAY = re.compile(r"([0-9]{1,2}:[0-9:]{2,5}(?: ?[ap]m)?),? (.{6,})")
_YEAR_AFTER_CLOCK = re.compile(r"([a-z]{3} [0-9]{1,2}) ([0-9:]{5,8}(?: [a-z]+)?) ([0-9]{4})")
_DAY_PARTS = re.compile(r"[0-9]+|(?<![0-9])[^\W\d]{3,}|(?!st|nd|rd|th)[^\W\d]{3,}")
_COUNT = re.compile(r"[0-9]{5,19}(?:[.,][0-9]+)?")
_NO_DAY = "is a time of day without a date"
_NOT_A_DATE = "is not a date with a day, month and year"


@dataclass(frozen=True)
class Moment:
    """A time on some clock, and that clock's offset from UTC if it is stated."""

    micros: int
    offset: int | None = None


@dataclass(frozen=True)
class Count:
    """A way to write a time as a number. Their ranges do not overlap."""

    low: float
    high: float
    unit: float
    origin: int = 0
    offset: int | None = 0
    resolution: int = 1


_EXCEL_1904_SHIFT = 1462 * DAY
_COUNTS = (
    Count(20_000, 80_000, DAY, origin=-25_569 * DAY, offset=None, resolution=SECOND),
    *(Count(3e8 * 10**n, 5e9 * 10**n, SECOND / 10**n) for n in (0, 3, 6, 9)),
)


def count_for(low: float, high: float, from_1904: bool) -> Count | None:
    """The way of counting under which numbers from `low` to `high` are times."""
    count = next((c for c in _COUNTS if c.low <= low and high <= c.high), None)
    if count and count.offset is None and from_1904:
        return replace(count, origin=count.origin + _EXCEL_1904_SHIFT)
    return count


def parse_moment(cell: Cell, from_1904: bool = False) -> Moment | Readings[Moment] | None:
    if isinstance(cell, str):
        return _parse_text(cell, from_1904)
    if isinstance(cell, time | timedelta):
        raise Unreadable(_NO_DAY)
    if not isinstance(cell, date):
        return None if cell != cell else _parse_count(cell, from_1904)
    if cell.year == _OPEN_ENDED_YEAR:
        return None
    if not isinstance(cell, datetime):
        return Moment(_midnight(cell))
    offset = cell.utcoffset()
    clock = ((cell.hour * 60 + cell.minute) * 60 + cell.second) * SECOND + cell.microsecond
    return Moment(_midnight(cell) + clock, None if offset is None else micros_of(offset))


def micros_of(span: timedelta) -> int:
    return span // timedelta(microseconds=1)


def parse_zone(text: str) -> int | None:
    """The offset that text such as `+08:00`, `UTC+8` or `AWST` states, if it is such text."""
    zone = _ZONE.fullmatch(text.lower().strip("() "))
    if zone is None or not zone[0] or (zone["sign"] and _ZONE_HOURS.get(zone["name"])):
        return None
    hours = int(zone["hours"] or 0) + int(zone["minutes"] or 0) / 60
    return round(
        (_ZONE_HOURS.get(zone["name"]) or (-hours if zone["sign"] == "-" else hours)) * HOUR
    )


@lru_cache(maxsize=1 << 14)
def parse_clock(cell: Cell) -> Moment:
    """A time of day, counted from midnight."""
    clock = _CLOCK.fullmatch(tidy(str(cell)).lower())
    if clock is None or not (clock["minute"] or clock["half"]):
        raise Unreadable("has a time of day that cannot be read")
    hour = int(clock["hour"])
    if clock["half"] and 1 <= hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    elif clock["half"] and (clock["half"] == "p") != (hour > 12):
        raise Unreadable("has an hour that does not go with its AM or PM")
    seconds = int(clock["minute"] or 0) * 60 + float((clock["second"] or "0").replace(",", "."))
    micros = hour * HOUR + round(seconds * SECOND)
    if micros > DAY:
        raise Unreadable("has a time of day past 24:00")
    offset = parse_zone(clock["zone"])
    if clock["zone"] and offset is None:
        raise Unreadable(f"ends in '{clock['zone']}', which is not an offset such as +08:00")
    return Moment(micros, offset)


def _midnight(day: date) -> int:
    if not FIRST_YEAR <= day.year <= LAST_YEAR:
        raise Unreadable(f"is in the year {day.year}")
    return (day.toordinal() - EPOCH.toordinal()) * DAY


def _parse_count(number: float, from_1904: bool) -> Moment | Readings[Moment] | None:
    if count := count_for(number, number, from_1904):
        micros = round(number * count.unit / count.resolution) * count.resolution
        return Moment(micros + count.origin, count.offset)
    digits = f"{number:.0f}"
    if number % 1 == 0 and digits.isdigit() and len(digits) in (8, 12, 14):
        return _parse_written(f"{digits[:4]}-{digits[4:6]}-{digits[6:8]} {digits[8:]}".strip())
    raise Unreadable("is a number that is not a date")


@lru_cache(maxsize=1 << 14)
def _parse_text(cell: str, from_1904: bool) -> Moment | Readings[Moment] | None:
    if holds_no_value(cell):
        return None
    text = tidy(cell)
    check_not_error(text)
    if _COUNT.fullmatch(text):
        return _parse_count(float(text.replace(",", ".")), from_1904)
    return _parse_written(text)


def _parse_written(text: str) -> Moment | Readings[Moment] | None:
    plain = _WEEKDAY.sub("", text.lower().lstrip("'"))
    if moved := _CLOCK_THEN_DAY.fullmatch(plain):
        plain = moved.expand(r"\2 \1")
    elif moved := _YEAR_AFTER_CLOCK.fullmatch(plain):
        plain = moved.expand(r"\1 \3 \2")
    parts = _DAY_THEN_CLOCK.fullmatch(plain)
    if parts is None:
        raise Unreadable(_NO_DAY if re.match("[0-9]{1,2}:", plain) else _NOT_A_DATE)
    clock = parse_clock(parts["clock"]) if parts["clock"] else Moment(0)
    days = _days(parts["day"])
    if any(day.year == _OPEN_ENDED_YEAR for day in days.values()):
        return None
    under = {o: Moment(_midnight(day) + clock.micros, clock.offset) for o, day in days.items()}
    if "" in under or (len(under) > 1 and len(set(under.values())) == 1):
        return next(iter(under.values()))
    return Readings(text, under)


def _days(text: str) -> dict[str, date]:
    """The day under each order that fits. The key is "" where the spelling fixes the order."""
    days = {}
    for order, (year, month, day) in _orders(text).items():
        if len(year) not in (2, 4) or not year.isdigit() or len(day) > 2:
            raise Unreadable(_NOT_A_DATE)
        century = 0 if len(year) == 4 else 2000 if int(year) < _CENTURY_PIVOT else 1900
        try:
            days[order] = date(century + int(year), _MONTHS.get(month) or int(month), int(day))
        except ValueError:
            continue
    if not days:
        raise Unreadable("is not a day in the calendar")
    return days


def _orders(text: str) -> dict[str, tuple[str, str, str]]:
    """Year, month and day, under each order that the spelling allows."""
    parts = [text[:4], text[4:6], text[6:]] if text.isdigit() else _DAY_PARTS.findall(text)
    if len(parts) != 3:
        raise Unreadable(_NOT_A_DATE)
    first, second, third = parts
    if first in _MONTHS:
        return {"": (third, first, second)}
    if len(first) == 4:
        return {"": (first, second, third)}
    if second in _MONTHS:
        return {"": (third, second, first)}
    orders = {"day-first": (third, second, first), "month-first": (third, first, second)}
    if re.fullmatch(r"\d\d-\d\d-\d\d", text):
        orders["year-first"] = (first, second, third)
    return orders
