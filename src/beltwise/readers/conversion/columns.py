"""Convert records to Beltwise's types and units, rejecting those that cannot be."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from beltwise.errors import RefusedFile
from beltwise.readers.account import Account, Rejection, shortened
from beltwise.readers.cells import Cell, text_of
from beltwise.readers.conversion.converted import (
    Converted,
    float_array,
    is_null,
    repeated,
    time_array,
)
from beltwise.readers.conversion.records import Records, Source
from beltwise.readers.conversion.surveys import Survey
from beltwise.readers.kinds import MOVEMENTS, THICKNESS, Column
from beltwise.readers.result import row_schema
from beltwise.readers.sheets import Mask, as_list, take
from beltwise.readers.units import MILLIMETRES, spelling_key
from beltwise.readers.values.conventions import Readings
from beltwise.readers.values.distinct import Faults, parse_column
from beltwise.readers.values.names import convert_names
from beltwise.readers.values.numbers import Floats, NumberParser, Numbers, scaled
from beltwise.readers.values.times import ABSENT, TimeParser, clock_named, half_converted_date


def convert(records: Records, account: Account) -> None:
    """Enter records in the account, as rows or as rejections."""
    if len(records.lines):
        _Conversion(records, account).run()


class _Conversion:
    def __init__(self, records: Records, account: Account) -> None:
        self.records, self.account = records, account
        self.settings, self.kind = account.settings, account.kind
        self.size = len(records.lines)

    def run(self) -> None:
        columns = {
            column.name: self._convert(self.records.sources[column.name])
            for column in self.kind.columns
            if column.name in self.records.sources
        }
        arrays = {name: converted.values for name, converted in columns.items()}
        keep = np.ones(self.size, dtype=bool)
        if self.kind is THICKNESS:
            survey = Survey(self.records, columns, self.account)
            arrays |= survey.arrays(self._factor(self.records.sources["thickness_mm"]))
            keep = survey.has_reading()
        if self.kind is MOVEMENTS:
            arrays["end_time"] = _end_after_start(columns["start_time"], columns["end_time"])
        self._reject_faults(columns, keep)
        table = self._table(arrays)
        self.account.tables.append(table if keep.all() else table.filter(keep))

    def _table(self, arrays: dict[str, pa.Array]) -> pa.Table:
        records, schema = self.records, row_schema(self.kind)
        arrays["source_line"] = pa.array(records.lines)
        if records.sheet.name is not None:
            arrays["source_sheet"] = repeated(records.sheet.name, self.size)
        if records.addresses is not None:
            arrays["source_cell"] = pa.array(records.addresses, pa.string())
        absent = partial(pa.nulls, self.size)
        whole = [arrays[f.name] if f.name in arrays else absent(f.type) for f in schema]
        return pa.Table.from_arrays(whole, schema=schema)

    def _convert(self, source: Source) -> Converted:
        column = source.meaning.column
        converters: dict[str, Callable[[Source], Converted]] = {
            "number": self._numbers,
            "date": self._dates,
            "time": self._times,
        }
        if column.type not in converters:
            return Converted(*convert_names(source.cells, column))
        converted = converters[column.type](source)
        for poll in (self.account.date_order, self.account.decimal_mark):
            poll.place_examples(partial(self._find, source))
        return converted

    def _locate(self, source: Source, row: int) -> str:
        return self.records.sheet.locate(*source.origin(row))

    def _find(self, source: Source, text: str) -> str:
        rows = (row for row, cell in enumerate(as_list(source.cells)) if text in text_of(cell))
        return self._locate(source, next(rows, 0))

    def _numbers(self, source: Source) -> Converted:
        column, factor = source.meaning.column, self._factor(source)
        poll, sheet = self.account.decimal_mark, self.records.sheet
        numbers = NumberParser(column, factor, poll, sheet.comma_separated).convert(source.cells)
        values = scaled(numbers.values, self._unit_ratios(source, factor, numbers.faults))
        faults = _implausible(column, replace(numbers, values=values), factor) | numbers.faults
        return Converted(float_array(values), faults, numbers=numbers)

    def _factor(self, source: Source) -> float:
        reading = self.settings.reading
        unit = {"thickness_mm": reading.thickness_unit, "position_mm": reading.position_unit}
        name = source.meaning.column.name
        factor = source.meaning.factor or (MILLIMETRES[unit[name]] if name in unit else 1.0)
        if factor != 1:
            self.account.note(f"{name}: converted by multiplying by {factor:.6g}.")
        return factor

    def _unit_ratios(self, source: Source, factor: float, faults: Faults) -> Floats | float:
        if source.units is None:
            return 1.0
        known = source.meaning.column.units
        units = parse_column(source.units, lambda cell: known.get(spelling_key(text_of(cell))))
        if not any(units.values):
            return 1.0  # "Unit" can also mean a machine.
        ratios = units.spread(lambda each: each / factor, np.nan, np.float64)
        written = as_list(source.units) if np.isnan(ratios).any() else ()
        for row in np.flatnonzero(np.isnan(ratios)).tolist():
            if unit := text_of(written[row]):
                faults.setdefault(row, f"is in '{unit}', which is not a unit that Beltwise knows")
        return np.where(np.isnan(ratios), 1.0, ratios)

    def _time_parser(self, source: Source) -> TimeParser:
        meaning, poll = source.meaning, self.account.date_order
        if meaning.date_order:
            poll.vote(Readings(meaning.date_order, {meaning.date_order: None}))
        if day := half_converted_date(source.cells):
            raise RefusedFile(
                f"{self._find(source, str(day))}: {day} seems to have its day and month swapped: "
                "a spreadsheet set to the other order converted the dates that it could and "
                "left the rest as text; use the original export, or correct the dates"
            )
        zone, offset = clock_named(meaning.zone, self.settings.timezone)
        return TimeParser(zone, offset, poll, self.records.sheet.counts_days_from_1904)

    def _dates(self, source: Source) -> Converted:
        days, faults = self._time_parser(source).days(source.cells)
        return Converted(pa.array(days.astype(np.int32), pa.date32(), days == ABSENT), faults)

    def _times(self, source: Source) -> Converted:
        instants, faults = self._time_parser(source).instants(source.cells)
        for what, rows, how in (
            ("repeats", instants.utc < instants.other_utc, "the first, unless it ends a movement"),
            ("skips", instants.utc > instants.other_utc, "by a clock that was not yet changed"),
        ):
            if rows.any():
                row = int(rows.argmax())
                self.account.warn(
                    "daylight_saving",
                    self._locate(source, row),
                    f"'{text_of(_cell(source, row))}' is a time that daylight saving {what} in "
                    f"{self.settings.timezone}. Such times are taken as {how}. "
                    "Export times with their offset to leave no doubt.",
                    about=what,
                )
        return Converted(time_array(instants.utc), faults, instants=instants)

    def _reject_faults(self, columns: dict[str, Converted], keep: Mask) -> None:
        """Reject each record once, for its first fault, and take it out of `keep`."""
        first: dict[int, tuple[str, str]] = {}
        for name, converted in columns.items():
            faults = converted.faults
            if converted.values.null_count and self.kind.column(name).required:
                missing = np.flatnonzero(is_null(converted.values)).tolist()
                faults = dict.fromkeys(missing, "") | faults
            first = {row: (name, why) for row, why in faults.items() if keep[row]} | first
        for row, (name, why) in sorted(first.items()):
            source = self.records.sources[name]
            value = _cell(source, row)
            reason = f"{name} '{shortened(value)}' {why}" if why else f"{name} is missing"
            self.account.reject(
                Rejection(self.records.sheet, reason, *source.origin(row), name, value)
            )
            keep[row] = False


def _implausible(column: Column, numbers: Numbers, factor: float) -> Faults:
    values, (low, high) = numbers.values, column.limits
    outside = np.flatnonzero((values < low) | (values > high) | np.isinf(values)).tolist()
    faults = {row: _out_of_range(column, float(values[row]) / factor) for row in outside}
    if not column.measures:
        faults |= dict.fromkeys(np.flatnonzero(numbers.bounds).tolist(), "is not an exact number")
    return faults


def _out_of_range(column: Column, written: float) -> str:
    low, high = column.limits
    if np.isinf(written):
        return "is not a number"
    likely = [
        unit
        for unit in ("m", "in", "mm", "fpm")
        if low < written * column.units.get(unit, 0) < high
    ]
    advice = f"; if it is in {likely[0]}, say so in the header" if likely else ""
    return f"is outside {low:,g} to {high:,g}{advice}"


def _end_after_start(start: Converted, end: Converted) -> pa.Array:
    """A movement that spans the repeated hour must end in its second pass."""
    assert start.instants is not None and end.instants is not None
    first, second = end.instants.utc, end.instants.other_utc
    return time_array(np.where((first <= start.instants.utc) & (second > first), second, first))


def _cell(source: Source, row: int) -> Cell:
    return as_list(take(source.cells, np.array([row])))[0]
