"""Columns of times and dates, and the step from a clock's time to UTC."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import lru_cache, partial
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from beltwise.errors import RefusedFile
from beltwise.readers.cells import Cell, Unreadable
from beltwise.readers.sheets import Cells, Integers, Mask, is_arrow_text, take
from beltwise.readers.values.conventions import Poll, Readings
from beltwise.readers.values.dates import (
    DAY,
    EPOCH,
    FIRST_YEAR,
    LAST_YEAR,
    SECOND,
    Moment,
    count_for,
    micros_of,
    parse_clock,
    parse_moment,
    parse_zone,
)
from beltwise.readers.values.distinct import (
    Faults,
    Parsed,
    encode,
    parse_column,
    text_bytes,
    texts_from,
)

ABSENT = np.iinfo(np.int64).min
_EARLIEST = micros_of(datetime(FIRST_YEAR, 1, 1) - EPOCH)
_LATEST = micros_of(datetime(LAST_YEAR + 1, 1, 1) - EPOCH)


@dataclass(frozen=True)
class Moments:
    """A column of `Moment`s, with ABSENT for what is not there."""

    micros: Integers
    offsets: Integers
    faults: Faults = field(default_factory=dict)

    @classmethod
    def of(cls, parsed: Parsed[Moment]) -> "Moments":
        return cls(
            parsed.spread(lambda moment: moment.micros, ABSENT, np.int64),
            parsed.spread(lambda m: ABSENT if m.offset is None else m.offset, ABSENT, np.int64),
            parsed.faults(),
        )

    @classmethod
    def on_one_clock(cls, micros: Integers, offset: int | None) -> "Moments":
        return cls(micros, np.full(len(micros), ABSENT if offset is None else offset))


@dataclass(frozen=True)
class Instants:
    utc: Integers
    """Where daylight saving skips or repeats a time, by the offset before the change."""
    other_utc: Integers
    """The same by the offset after the change. It differs only for such times."""


@dataclass(frozen=True)
class TimeParser:
    zone: ZoneInfo
    offset: int | None
    """That of times which state none, if the header gives it."""
    poll: Poll
    from_1904: bool

    def days(self, cells: Cells) -> tuple[Integers, Faults]:
        """Days from 1970, in site time."""
        parsed = self._parse_singly(cells)
        return parsed.spread(self._site_day, ABSENT, np.int64), parsed.faults()

    def instants(self, cells: Cells) -> tuple[Instants, Faults]:
        moments = self._moments(cells)
        offsets = moments.offsets
        if self.offset is not None:
            offsets = np.where(offsets == ABSENT, self.offset, offsets)
        present = moments.micros != ABSENT
        local = present & (offsets == ABSENT)
        before, after = np.where(present, offsets, 0), np.where(present, offsets, 0)
        if local.any():
            before[local], after[local] = _site_offsets(moments.micros[local], self.zone)
        return Instants(moments.micros - before, moments.micros - after), moments.faults

    def _site_day(self, moment: Moment) -> int:
        offset = self.offset if moment.offset is None else moment.offset
        # Midnight on any clock is how programs write a bare date.
        if offset is None or moment.micros % DAY == 0:
            return moment.micros // DAY
        seconds = (moment.micros - offset) // SECOND
        return (datetime.fromtimestamp(seconds, self.zone).date() - EPOCH.date()).days

    def _parse_singly(self, cells: Cells) -> Parsed[Moment]:
        return parse_column(cells, partial(parse_moment, from_1904=self.from_1904), self.poll)

    def _moments(self, cells: Cells) -> Moments:
        moments = self._in_bulk(cells) if isinstance(cells, pa.Array) and len(cells) else None
        if moments is None:
            return Moments.of(self._parse_singly(cells))
        left = np.flatnonzero((moments.micros < _EARLIEST) | (moments.micros >= _LATEST))
        rest = Moments.of(self._parse_singly(take(cells, left)))
        moments.micros[left], moments.offsets[left] = rest.micros, rest.offsets
        faults = {int(left[row]): reason for row, reason in rest.faults.items()}
        return Moments(moments.micros, moments.offsets, faults)

    def _in_bulk(self, cells: pa.Array) -> Moments | None:
        """Convert what Arrow can, leaving the rest ABSENT."""
        if is_arrow_text(cells):
            for target in (pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.float64()):
                # A cast that fails is slow, so one value is tried first.
                with suppress(pa.ArrowInvalid):
                    cells[:1].cast(target)
                    return self._in_bulk(cells.cast(target)) or self._by_halves(cells)
            return self._by_halves(cells)
        if pa.types.is_timestamp(cells.type):
            micros = pc.fill_null(cells.cast(pa.int64()), ABSENT).to_numpy().copy()
            return Moments.on_one_clock(micros, 0 if cells.type.tz else None)
        if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
            numbers = cells.to_numpy(zero_copy_only=False).astype(np.float64)
            if count := count_for(numbers.min(), numbers.max(), self.from_1904):
                steps = np.round(numbers * count.unit / count.resolution).astype(np.int64)
                return Moments.on_one_clock(steps * count.resolution + count.origin, count.offset)
        return None

    def _by_halves(self, texts: pa.Array) -> Moments:
        """A log's times all differ, but its days and its minutes of the day are few."""
        day_texts, clock_texts, seconds = _cut(pc.fill_null(texts, ""))
        days = Moments.of(parse_column(day_texts, _parse_day, self.poll))
        clocks = Moments.of(parse_column(clock_texts, parse_clock))
        whole = (days.micros != ABSENT) & (clocks.micros != ABSENT) & (clocks.micros < DAY)
        micros = np.where(whole, days.micros + clocks.micros + seconds * SECOND, ABSENT)
        return Moments(micros, clocks.offsets)


def clock_named(name: str | None, site_zone: str) -> tuple[ZoneInfo, int | None]:
    """The site's zone, and the fixed offset that `name` stands for unless it is site time."""
    zone, offset = ZoneInfo(site_zone), parse_zone(name or "")
    if name is None or offset is not None:
        return zone, offset
    own = {zone.tzname(datetime(2025, month, 1)) for month in (1, 7)} | {site_zone, "local"}
    if name.lower() not in {str(each).lower() for each in own}:
        raise RefusedFile(
            f"its times are said to be in {name}, which is neither the site's time zone "
            f"({site_zone}) nor an offset such as UTC+8"
        )
    return zone, None


def half_converted_date(cells: Cells) -> date | None:
    """A date whose day and month a spreadsheet seems to have swapped.

    Set to the other order, it converts 03/04 wrongly and leaves 23/04 as text. The sign is a
    column that is in better order with the converted dates swapped back.
    """
    distinct = () if isinstance(cells, pa.Array) else encode(cells)[0]
    converted = [cell for cell in distinct if isinstance(cell, date)]
    if not converted or any(day.day > 12 for day in converted):
        return None
    as_read, swapped_back = [], []
    for cell in distinct:
        with suppress(Unreadable):
            moment = parse_moment(cell)
            if isinstance(moment, Readings) and len(moment.under) == 1:
                day = EPOCH + timedelta(microseconds=next(iter(moment.under.values())).micros)
                as_read.append((day.year, day.month, day.day))
                swapped_back.append(as_read[-1])
            elif isinstance(cell, date):
                as_read.append((cell.year, cell.month, cell.day))
                swapped_back.append((cell.year, cell.day, cell.month))
    if len(as_read) == len(converted) or _turns(swapped_back) >= _turns(as_read):
        return None
    return next(day for day in converted if day.day != day.month)


def _turns(days: list[tuple[int, int, int]]) -> int:
    steps = [later > earlier for earlier, later in pairwise(days) if later != earlier]
    return min(steps.count(True), steps.count(False))


def _parse_day(cell: Cell) -> Moment | Readings[Moment] | None:
    day = str(cell).rstrip("T ,")
    # With a clock after it, whatever is not a day alone fails as it would in the whole text.
    moment = parse_moment(f"{day} 0:00")
    return Readings(day, moment.under) if isinstance(moment, Readings) else moment


def _cut(texts: pa.Array) -> tuple[pa.Array, pa.Array, Integers]:
    """Cut each text before its hour, and lift the whole seconds out of the second half."""
    data, bounds = text_bytes(texts)
    data = np.concatenate([data, np.zeros(8, np.uint8)])
    starts, ends = bounds[:-1], bounds[1:]
    colons = starts + pc.find_substring(texts, ":").to_numpy()
    apart: Mask = (colons - 3 > starts) & (data[colons - 2] < 128)
    # The hour has one digit or two, and no more may run on from the day.
    apart &= ~(_is_digit(data[colons - 2]) & _is_digit(data[colons - 3]))
    apart &= np.isin(data[colons - 2 - _is_digit(data[colons - 2])], tuple(b" T"))
    tens, ones = data[colons + 4], data[colons + 5]
    timed = apart & (colons + 5 < ends) & (data[colons + 3] == ord(":"))
    timed &= _is_digit(tens) & (tens < ord("6")) & _is_digit(ones)
    seconds = np.where(timed, (tens.astype(np.int64) - ord("0")) * 10 + ones - ord("0"), 0)
    data[colons[timed] + 4] = data[colons[timed] + 5] = ord("0")
    cuts = np.empty(2 * len(texts) + 1, np.int32)
    cuts[0::2], cuts[1::2] = bounds, np.where(apart, colons - 2, starts)
    halves, rows = texts_from(data, cuts), np.arange(len(texts)) * 2
    return halves.take(rows), halves.take(rows + 1), seconds


def _is_digit(codes: NDArray[np.uint8]) -> Mask:
    return (codes >= ord("0")) & (codes <= ord("9"))


def _site_offsets(micros: Integers, zone: ZoneInfo) -> tuple[Integers, Integers]:
    """Each local time's offset before and after any change of the clocks that it falls in."""
    days = micros // DAY
    first = int(days.min())
    used = np.flatnonzero(np.bincount(days - first))
    opening, closing = np.zeros((2, used[-1] + 1), np.int64)
    opening[used] = [_offset(zone, (first + day) * DAY, 0) for day in used.tolist()]
    closing[used] = [_offset(zone, (first + day + 1) * DAY - 1, 1) for day in used.tolist()]
    before, after = opening[days - first], closing[days - first]
    changing = np.flatnonzero(before != after)
    for offsets, fold in ((before, 0), (after, 1)):
        offsets[changing] = [_offset(zone, at, fold) for at in micros[changing].tolist()]
    return before, after


@lru_cache(maxsize=1 << 14)
def _offset(zone: ZoneInfo, micros: int, fold: int) -> int:
    local = (EPOCH + timedelta(microseconds=micros)).replace(fold=fold)
    return micros_of(zone.utcoffset(local) or timedelta())
