"""What is particular to thickness readings: what was measured, bounds, and blanks."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from beltwise.readers.account import Account
from beltwise.readers.conversion.converted import Converted, float_array, is_null, repeated
from beltwise.readers.conversion.records import Records
from beltwise.readers.sheets import Mask
from beltwise.readers.units import MILLIMETRES
from beltwise.readers.values.numbers import Numbers, scaled

_INCH = MILLIMETRES["in"]
# No belt is this many inches wide, and no survey of one ends this few millimetres from its edge.
_WIDEST_BELT_INCHES = 150
# Cover may seem to grow back by a survey's error, but never to double.
_GROWTH_OF_WEAR = 2
_MEASURES = {"wear": "wear", "total": "total thickness"}


@dataclass(frozen=True)
class Survey:
    records: Records
    columns: Mapping[str, Converted]
    account: Account

    def arrays(self, reading_factor: float) -> dict[str, pa.Array]:
        """The columns that only thickness has, and any that they correct."""
        measure = self._measure()
        if measure != "cover":
            self.account.note(f"The readings are of {_MEASURES[measure]}.")
        # Less cover is more wear.
        bounds = self._numbers("thickness_mm").bounds * (-1 if measure == "wear" else 1)
        for row in np.flatnonzero(bounds > 0).tolist():
            self.columns["thickness_mm"].faults[row] = "does not say how little cover is left"
        arrays = {"is_bound": pa.array(bounds < 0), "measure": repeated(measure, len(bounds))}
        if reading_factor == _INCH and self._positions_could_be_inches():
            self.account.note("position_mm: taken to be in inches, like the readings.")
            arrays["position_mm"] = float_array(scaled(self._numbers("position_mm").values, _INCH))
        return arrays

    def has_reading(self) -> Mask:
        reading = self.columns["thickness_mm"]
        present = ~np.isnan(self._numbers("thickness_mm").values)
        present[list(reading.faults)] = True
        self.account.skipped["places without a reading"] += int((~present).sum())
        return present

    def _numbers(self, name: str) -> Numbers:
        numbers = self.columns[name].numbers
        assert numbers is not None
        return numbers

    def _measure(self) -> str:
        if stated := self.records.sources["thickness_mm"].meaning.measure:
            return stated
        # A "wear report" most often holds thickness, so the word alone decides nothing.
        if self.records.mentions_wear and self._readings_grow():
            return "wear"
        return self.account.settings.reading.thickness_measure

    def _readings_grow(self) -> bool:
        """Whether the mean reading rises at each of three or more surveys, and by much."""
        values, dates = self._numbers("thickness_mm").values, self.columns["test_date"].values
        known = ~np.isnan(values) & ~is_null(dates)
        _, survey = np.unique(dates.to_numpy(zero_copy_only=False)[known], return_inverse=True)
        means = np.bincount(survey, values[known]) / np.bincount(survey)
        rising = len(means) >= 3 and (np.diff(means) > 0).all()
        return bool(rising and means[-1] > _GROWTH_OF_WEAR * means[0])

    def _positions_could_be_inches(self) -> bool:
        named = self.records.sources["position_mm"].meaning.factor is not None
        return not named and not (self._numbers("position_mm").values >= _WIDEST_BELT_INCHES).any()
