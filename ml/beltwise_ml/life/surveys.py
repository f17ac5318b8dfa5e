"""A belt's readings: as a list, and as a grid of survey dates by positions."""

from dataclasses import dataclass

import numpy as np

from beltwise_ml.life.arrays import Floats, Ints, Mask

_MAX_POSITIONS = 96
_FINEST_GRID_MM = 12.5
_MIN_FILLED_SHARE = 0.3
_SAME_PLACE_MM = 30


@dataclass(frozen=True)
class Readings:
    """In order of day."""

    days: Floats
    positions_mm: Floats
    thickness_mm: Floats
    is_bound: Mask

    def __len__(self) -> int:
        return len(self.days)

    def __getitem__(self, rows: slice | Mask | Ints) -> "Readings":
        return Readings(
            self.days[rows], self.positions_mm[rows], self.thickness_mm[rows], self.is_bound[rows]
        )

    def between(self, first_day: float, last_day: float) -> "Readings":
        return self[self.days.searchsorted(first_day) : self.days.searchsorted(last_day, "right")]

    def standing_at_limit(self, limit_mm: float) -> "Readings":
        """Bounds and readings at the limit that no later reading of the place has overtaken."""
        low = self[self.is_bound | (self.thickness_mm <= limit_mm)]
        days, positions = low.days[:, None], low.positions_mm[:, None]
        overtaken = (self.days > days) & (abs(self.positions_mm - positions) <= _SAME_PLACE_MM)
        return low[np.flatnonzero(~overtaken.any(1))]


def joined(parts: list[Readings]) -> Readings:
    whole = Readings(
        np.concatenate([part.days for part in parts]),
        np.concatenate([part.positions_mm for part in parts]),
        np.concatenate([part.thickness_mm for part in parts]),
        np.concatenate([part.is_bound for part in parts]),
    )
    return whole[np.argsort(whole.days, kind="stable")]


NO_READINGS = Readings(np.empty(0), np.empty(0), np.empty(0), np.empty(0, dtype=bool))


@dataclass(frozen=True)
class Surveys:
    """One row a survey and one column a position; NaN where there is no reading."""

    days: Floats
    positions_mm: Floats
    thickness_mm: Floats
    is_bound: Mask

    def __getitem__(self, rows: slice | Mask) -> "Surveys":
        thickness = self.thickness_mm[rows]
        read = np.isfinite(thickness).any(0)
        bounds = self.is_bound[rows][:, read]
        return Surveys(self.days[rows], self.positions_mm[read], thickness[:, read], bounds)

    @classmethod
    def of(cls, readings: Readings) -> "Surveys":
        """Zeros are left out, since a zero may mean no reading. They are flagged elsewhere."""
        readings = readings[readings.thickness_mm > 0]
        days, row = np.unique(readings.days, return_inverse=True)
        positions, column = _columns(readings.positions_mm, len(days))
        thickness = np.full((len(days), len(positions)), np.nan)
        np.fmin.at(thickness, (row, column), readings.thickness_mm)
        is_bound = np.zeros(thickness.shape, dtype=bool)
        is_bound[row[readings.is_bound], column[readings.is_bound]] = True
        return cls(days, positions, thickness, is_bound)


def _columns(positions_mm: Floats, n_surveys: int) -> tuple[Floats, Ints]:
    """Positions as written, or put on a grid if they are very many or never the same twice."""
    positions, column = np.unique(positions_mm, return_inverse=True)
    grid_mm = _FINEST_GRID_MM
    while len(positions) > _MAX_POSITIONS or (
        grid_mm < 2 * _SAME_PLACE_MM
        and len(positions_mm) < _MIN_FILLED_SHARE * n_surveys * len(positions)
    ):
        _, column = np.unique(np.round(positions_mm / grid_mm), return_inverse=True)
        positions = np.bincount(column, positions_mm) / np.bincount(column)
        grid_mm *= 2
    return positions, column
