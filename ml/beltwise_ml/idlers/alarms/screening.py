"""Recordings that say nothing about the idler: a stopped belt, or a faulty sensor."""

import math

from beltwise_ml.compiling import compiled
from beltwise_ml.idlers.alarms.baseline import own_rise_db
from beltwise_ml.idlers.alarms.records import (
    ENVELOPE,
    KURTOSIS,
    RMS,
    TONE,
    Cause,
    Record,
    Rules,
    State,
)

_DEAD_FRACTION = 0.98
_STOPPED_SHARE_OF_SPEED = 0.1
_FEWEST_TO_SEE_A_DROP = 3
_PLAIN_TONE_DB = 18.0


@compiled
def screen(series: Record, reading: Record, rules: Rules) -> int:
    """Why the reading cannot be assessed, or `Cause.NONE`."""
    if reading.flat_fraction >= _DEAD_FRACTION:
        return Cause.FLAT.value
    if reading.signal_id == series.last_signal_id:
        return Cause.REPEATED.value
    if _is_stopped(series, reading, rules):
        return Cause.STOPPED.value
    if reading.clipped_fraction >= rules.clipped_fraction:
        is_fault = _is_clipped_by_a_fault(series, reading, rules)
        return Cause.NONE.value if is_fault else Cause.CLIPPED.value
    if reading.flat_fraction >= rules.flat_fraction:
        return Cause.FLAT.value
    return Cause.NONE.value


@compiled
def _is_stopped(series: Record, reading: Record, rules: Rules) -> bool:
    if reading.rpm == 0 or reading.rpm < _STOPPED_SHARE_OF_SPEED * series.usual_rpm:
        return True
    # Someone who labels a recording saw it run, and a clear tone is a turning roll.
    is_new = series.n_learnt < rules.learning_readings
    if reading.is_labelled or (is_new and reading.values[TONE] >= _PLAIN_TONE_DB):
        return False
    if math.isnan(reading.rpm) and 10 ** (reading.values[RMS] / 20) < rules.stopped_rms_g:
        return True
    usual_db = min(series.baseline[RMS], series.trend[RMS]) + series.usual_common[RMS]
    has_dropped = usual_db - reading.values[RMS] >= rules.stopped_drop_db
    return bool(has_dropped and series.n_learnt >= _FEWEST_TO_SEE_A_DROP)


@compiled
def _is_clipped_by_a_fault(series: Record, reading: Record, rules: Rules) -> bool:
    """Too much gain flattens a signal. Impacts that overload a sensor leave it spiky."""
    if series.n_learnt == 0 or own_rise_db(series, reading, ENVELOPE) < rules.large_rise_db:
        return False
    was_rising = series.state >= State.WATCH.value or series.grades[0] > 0
    return bool(was_rising or reading.values[KURTOSIS] > 0)
