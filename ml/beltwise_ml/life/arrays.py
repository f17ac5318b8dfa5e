"""Array helpers. Time is counted in days since 1970, so day d runs from d to d + 1."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

YEAR_DAYS = 365.25
NOON = 0.5
Z_90 = 1.2816
_EPOCH = date(1970, 1, 1)


def day_of(when: date) -> int:
    return (when - _EPOCH).days


def date_of(time: float) -> date:
    return _EPOCH + timedelta(days=int(np.floor(time)))


def days_of(dates: "pd.Series[Any]") -> Floats:
    """Day numbers of a column of dates; NaN where there is none."""
    stamps = pd.to_datetime(dates).to_numpy().astype("datetime64[D]")
    days: Floats = (stamps - np.datetime64(0, "D")) / np.timedelta64(1, "D")
    return days


def dates_of(times: Any) -> NDArray[np.datetime64]:
    """The dates on which `times` fall; NaT for NaN and infinity."""
    days = np.floor(np.asarray(times, dtype=float))
    dates: NDArray[np.datetime64] = np.where(np.isfinite(days), days, np.nan).astype("M8[D]")
    return dates.astype("M8[s]")


@cache
def even_draws(count: int, dimensions: int) -> Floats:
    """Evenly spread points of the unit cube, one row a dimension, the same on every call.

    Every belt uses the same points, so no belt's result depends on the order of the others.
    """
    from scipy.stats import qmc

    points: Floats = qmc.Sobol(dimensions, rng=np.random.default_rng(0)).random(count).T
    points.flags.writeable = False
    return points


def batches(sizes: Sequence[tuple[int, ...]], most: int) -> Iterator[list[int]]:
    """Indices in runs of similar size, so that padding a run to one shape wastes little."""
    order = sorted(range(len(sizes)), key=sizes.__getitem__)
    for start in range(0, len(order), most):
        yield order[start : start + most]


def padded(arrays: Sequence[NDArray[Any]], fill: float) -> NDArray[Any]:
    """Stack arrays of unequal shape, filling the far end of every axis."""
    shape = np.max([array.shape for array in arrays], axis=0)
    stack = np.full((len(arrays), *shape), fill, dtype=arrays[0].dtype)
    for row, array in zip(stack, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return stack


def weighted_quantiles(values: Floats, weights: Floats, levels: Floats) -> Floats:
    """Interpolated, so that a small change in the weights makes a small change in the result."""
    order = np.argsort(values)
    ordered = weights[order]
    middles = (np.cumsum(ordered) - ordered / 2) / ordered.sum()
    return np.interp(levels, middles, values[order])


def shrunk(estimate: Any, count: Any, default: Any, default_count: float) -> Any:
    """An estimate from `count` cases, pulled to a default that is worth `default_count` cases."""
    return (estimate * count + default * default_count) / (count + default_count)
