"""Grading one recording against the idler's baseline or, until it has one, its neighbours."""

import math
from typing import NamedTuple

from numba import njit

from beltwise_ml.idlers.alarms.baseline import own_rise_db, shift_db
from beltwise_ml.idlers.alarms.records import (
    DAY_S,
    ENVELOPE,
    FIRST_BAND,
    KURTOSIS,
    RMS,
    TONE,
    Cause,
    Grade,
    Record,
    Rules,
)

# Idlers feel the same load unequally, so this share of a common rise is allowed on top of it.
_UNEQUAL_SHARE = 0.3
# Levels go with speed to about this power, where no neighbour shows what it really did.
_SPEED_EXPONENT = 2.0
_SWING_LIMIT = 3.0
_COMPANY_LIMIT = 3.0
_FEWEST_TO_OUTVOTE = 3
_LEAST_TONE_RISE_DB = 4.0
_CLEAR_SHARE = 0.7


class Signs(NamedTuple):
    """What stands out in a recording. Decibels are net of what load and speed could explain."""

    level: int
    level_db: float
    """The highest rise of any level that is beyond its scatter, or 0."""
    rms_db: float
    kurtosis_db: float
    """0 unless it is beyond its scatter."""
    is_tonal: bool
    is_very_tonal: bool
    is_reshaped: bool
    """Some bands have risen and others have not."""
    is_near_limit: bool


@njit
def grade_against_baseline(
    series: Record, reading: Record, company: Record, rules: Rules, verdict: Record
) -> None:
    is_learning = series.n_learnt < rules.learning_readings
    signs = _signs(series, reading, company, rules, is_learning)
    grade = _grade(signs, company, rules)
    # In its first day, an idler with no neighbours may not yet have met the day's loads.
    is_first_day = not series.is_fixed and reading.time_s - series.first_learnt_s < DAY_S
    is_plain = not (company.is_fresh or signs.is_reshaped or grade == Grade.SEVERE.value)
    has_impacts = signs.is_tonal or signs.kurtosis_db > 0
    if (is_learning or (is_first_day and is_plain)) and not has_impacts:
        grade = Grade.CALM.value
    indicator = signs.level if signs.level_db else KURTOSIS if signs.kurtosis_db else TONE
    verdict.grade, verdict.cause = grade, Cause.OVER_BASELINE.value
    verdict.is_tonal, verdict.is_near_limit = signs.is_tonal, signs.is_near_limit or has_impacts
    verdict.indicator, verdict.rise_db = indicator, _rise_db(series, reading, company, indicator)


@njit
def grade_against_neighbours(reading: Record, peers: Record, rules: Rules, verdict: Record) -> None:
    """Catch an idler that is bad from the start. Sound ones differ, so it must stand well out."""
    if peers.count < _FEWEST_TO_OUTVOTE or verdict.grade > Grade.RAISED.value:
        return
    rms_db, envelope_db = _lead_db(reading, peers, RMS), _lead_db(reading, peers, ENVELOPE)
    level, level_db = (RMS, rms_db) if rms_db >= envelope_db else (ENVELOPE, envelope_db)
    is_tonal = _lead_db(reading, peers, TONE) >= rules.large_rise_db
    is_spiky = _lead_db(reading, peers, KURTOSIS) >= rules.large_rise_db / 2
    is_far_out = peers.is_fresh and level_db >= 5 * peers.scatter[level]
    if is_tonal and is_spiky and level_db >= rules.large_rise_db:
        verdict.grade = Grade.TONAL.value
    elif ((is_tonal or is_spiky) and level_db >= rules.large_rise_db) or (
        is_far_out and level_db >= rules.severe_rise_db
    ):
        verdict.grade = Grade.KNOCKING.value
    elif is_far_out and level_db >= 1.5 * rules.large_rise_db:
        verdict.grade = Grade.RAISED.value
    else:
        return
    verdict.cause, verdict.is_tonal = Cause.OVER_NEIGHBOURS.value, is_tonal
    verdict.indicator, verdict.rise_db = level, level_db


@njit
def _grade(signs: Signs, company: Record, rules: Rules) -> int:
    level_db = signs.level_db
    if signs.kurtosis_db and not signs.is_tonal:
        # What is left once a single knock of this kurtosis is taken out.
        level_db = min(level_db, signs.rms_db - signs.kurtosis_db / 2)
    if level_db >= rules.severe_rise_db:
        return Grade.SEVERE.value
    if signs.is_very_tonal or (signs.is_tonal and (signs.level_db > 0 or signs.kurtosis_db > 0)):
        return Grade.TONAL.value
    is_doubled = level_db >= 2 * rules.least_rise_db
    is_vouched_for = company.is_fresh and company.count >= _FEWEST_TO_OUTVOTE
    if level_db >= rules.large_rise_db or (is_doubled and signs.is_reshaped and is_vouched_for):
        return Grade.HIGH.value
    if signs.kurtosis_db >= rules.large_rise_db or (signs.kurtosis_db and signs.level_db):
        return Grade.KNOCKING.value
    is_raised = is_doubled or signs.is_tonal or signs.kurtosis_db > 0
    return Grade.RAISED.value if is_raised else Grade.CALM.value


@njit
def _signs(series: Record, reading: Record, company: Record, rules: Rules, is_new: bool) -> Signs:
    least_db = rules.large_rise_db if is_new else rules.least_rise_db
    tone_db = _rise_db(series, reading, company, TONE) + series.settling[TONE]
    tone_db -= max(_scatter_db(series, company, TONE, rules), least_db, _LEAST_TONE_RISE_DB)
    kurtosis_db = _rise_db(series, reading, company, KURTOSIS) + series.settling[KURTOSIS]
    if kurtosis_db < max(_scatter_db(series, company, KURTOSIS, rules), least_db):
        kurtosis_db = 0.0
    level, level_db, rms_db, lowest_band_db, is_near_limit = RMS, 0.0, 0.0, math.inf, False
    speed_db = _speed_allowance_db(series, reading, company)
    for k in range(KURTOSIS):
        rise_db, shift = _rise_db(series, reading, company, k), shift_db(series, company, k)
        net_db = rise_db - _UNEQUAL_SHARE * max(shift, 0.0) - speed_db
        # A return to the level of the run-in could be load, unless impacts come with it.
        net_db += series.settling[k] if tone_db >= 0 or kurtosis_db else 0.0
        limit_db = max(_scatter_db(series, company, k, rules), least_db)
        if net_db >= max(limit_db, level_db):
            level, level_db = k, net_db
        rms_db = net_db if k == RMS else rms_db
        lowest_band_db = min(lowest_band_db, rise_db) if k >= FIRST_BAND else lowest_band_db
        # A light load may hide a fault for a while, but must not clear it.
        is_near_limit |= net_db - (1 - _UNEQUAL_SHARE) * min(shift, 0.0) >= _CLEAR_SHARE * limit_db
    is_reshaped = level_db - max(lowest_band_db, 0.0) >= 2 * least_db
    is_tonal, is_very_tonal = tone_db >= 0, tone_db >= rules.large_rise_db
    return Signs(
        level, level_db, rms_db, kurtosis_db, is_tonal, is_very_tonal, is_reshaped, is_near_limit
    )


@njit
def _rise_db(series: Record, reading: Record, company: Record, k: int) -> float:
    """The idler's rise beyond its neighbours'. Their fall is not its rise."""
    is_trusted = k < KURTOSIS or company.count > 1
    common_db = max(shift_db(series, company, k), 0.0) if is_trusted else 0.0
    return float(own_rise_db(series, reading, k) - common_db)


@njit
def _scatter_db(series: Record, company: Record, k: int, rules: Rules) -> float:
    """The rise that chance alone could give."""
    scatter_db = rules.scatter_limit * series.noise[k]
    if not company.is_fresh:
        return float(max(scatter_db, _SWING_LIMIT * series.swing[k]))
    if company.count > _FEWEST_TO_OUTVOTE:
        return float(max(scatter_db, _COMPANY_LIMIT * company.scatter[k]))
    return float(scatter_db)


@njit
def _speed_allowance_db(series: Record, reading: Record, company: Record) -> float:
    if not (reading.rpm > 0 and series.usual_rpm > 0):
        return 0.0
    change_db = 20 * math.log10(reading.rpm / series.usual_rpm)
    alone_db = 0.0 if company.is_fresh else _SPEED_EXPONENT * change_db
    return max(_UNEQUAL_SHARE * abs(change_db), alone_db)


@njit
def _lead_db(reading: Record, peers: Record, k: int) -> float:
    lead_db = float(reading.values[k] - peers.median[k])
    return lead_db if lead_db >= _COMPANY_LIMIT * peers.scatter[k] else 0.0
