"""The records that the compiled alarm rules read and write, and the codes in them."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beltwise_ml.idlers.alarms.settings import LONGEST_WINDOW

Record = Any
"""One element of a structured array, whose fields Numba reads as attributes."""
Records = NDArray[np.void]

# The indicators, all in decibels. Those before KURTOSIS are levels, which load and gain move.
N_BANDS = 8
RMS, ENVELOPE, VELOCITY, FIRST_BAND = range(4)
KURTOSIS = FIRST_BAND + N_BANDS
TONE = KURTOSIS + 1
N_INDICATORS = TONE + 1
DAY_S = 86_400


class State(IntEnum):
    LEARNING = 0
    NORMAL = 1
    WATCH = 2
    ALARM = 3
    NOT_ASSESSED = 4


class Grade(IntEnum):
    """What one recording shows."""

    CALM = 0
    RAISED = 1
    DOUBTFUL = 2
    """A fault if it lasts, but a lump of ore could do the same once."""
    PLAIN = 3
    SEVERE = 4


class Cause(IntEnum):
    NONE = 0
    OVER_BASELINE = 1
    OVER_NEIGHBOURS = 2
    CLEARING = 3
    CHANGEOVER = 4
    STOPPED = 5
    """This and the causes after it leave a recording not assessed."""
    GONE_QUIET = 6
    FLAT = 7
    CLIPPED = 8
    REPEATED = 9


class Rules(NamedTuple):
    """The numbers of `AlarmSettings`, in a form that Numba takes."""

    learning_readings: int
    baseline_readings: int
    scatter_limit: float
    least_rise_db: float
    large_rise_db: float
    severe_rise_db: float
    window: int
    persistence: int
    clear_after: int
    neighbour_hours: float
    stopped_drop_db: float
    stopped_rms_g: float
    clipped_fraction: float
    flat_fraction: float


def _record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


_EACH = (np.float32, N_INDICATORS)

READING = _record(
    series_id="i8",
    idler="i8",
    signal_id="i8",
    time_s="i8",
    rate_class="i4",
    life="i4",  # Changes with each replacement.
    rpm="f4",  # NaN where the manifest gives none.
    clipped_fraction="f4",
    flat_fraction="f4",
    is_changeover="?",
    is_labelled="?",
    is_known_fault="?",
    values=_EACH,
)

SERIES = _record(
    series_id="i8",
    last_signal_id="i8",
    first_learnt_s="i8",
    since_s="i8",
    raised_s="i8",
    unassessed_since_s="i8",
    life="i4",
    n_learnt="i4",
    n_calm="i4",
    n_quiet="i4",
    n_strays="i4",
    state="i1",
    is_started="?",
    is_unassessed="?",
    is_fixed="?",
    usual_rpm="f4",
    grades=(np.int8, LONGEST_WINDOW),  # The latest first.
    baseline=_EACH,  # Less the conveyor's share, as is the trend.
    usual_common=_EACH,
    trend=_EACH,
    noise=_EACH,  # Scatter about the trend.
    swing=_EACH,  # Upward scatter about the baseline, load included.
    settling=_EACH,  # How far it has run in below the baseline.
)

NEIGHBOUR = _record(
    series_id="i8",
    idler="i8",
    time_s="i8",
    rate_class="i4",
    is_usable="?",
    has_baseline="?",
    values=_EACH,
    deviations=_EACH,
)

COMPANY = _record(
    count="i4",
    is_fresh="?",
    median=_EACH,
    scatter=_EACH,
)
"""What some neighbours have in common."""

VERDICT = _record(
    since_s="i8",
    raised_s="i8",
    state="i1",
    cause="i1",
    grade="i1",
    indicator="i1",
    is_tonal="?",
    is_near_limit="?",
    has_neighbours="?",
    count="i4",  # Recordings learnt, while learning; calm ones, while clearing.
    rise_db="f4",
)
