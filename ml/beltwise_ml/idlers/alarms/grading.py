"""Grading one recording against the idler's baseline or, until it has one, its neighbours."""

import math
from typing import NamedTuple

from beltwise_ml.compiling import compiled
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
_UNEQUAL_SHARE = 0.5
# Levels go with speed to about this power, where no neighbour shows what it really did.
_SPEED_EXPONENT = 2.0
_STEADY_LOAD_DB = 2.0
_STEADY_SPEED_DB = 0.3
_SWING_LIMIT = 3.0
_COMPANY_LIMIT = 3.0
_FEWEST_TO_OUTVOTE = 3
# Noise alone seldom lifts a line this far over its floor, so less is asked of a tone's scatter.
_LEAST_TONE_DB = 15.0
_LEAST_TONE_RISE_DB = 4.0
_TONE_SCATTER_SHARE = 0.6
_CLEAR_SHARE = 0.7
# The longest that one knock rings, as a share of a recording.
_KNOCK_SHARE = 0.08


class Impacts(NamedTuple):
    """The signs that load and gain hardly move."""

    is_tonal: bool
    is_very_tonal: bool
    kurtosis_db: float
    """Its rise, or 0 unless that is beyond its scatter."""


class Levels(NamedTuple):
    """Rises are net of what load and speed could explain."""

    highest: int
    highest_db: float
    """The largest rise that is beyond its scatter, or 0."""
    rms_db: float
    is_reshaped: bool
    """Some bands have risen and others have not."""
    is_near_limit: bool


@compiled
def grade_against_baseline(
    series: Record, reading: Record, company: Record, rules: Rules, verdict: Record
) -> None:
    is_learning = series.n_learnt < rules.learning_readings
    least_db = rules.large_rise_db if is_learning else rules.least_rise_db
    impacts = _impacts(series, reading, company, rules, least_db)
    has_impacts = impacts.is_tonal or impacts.kurtosis_db > 0
    levels = _levels(series, reading, company, rules, least_db, has_impacts)
    grade = _grade(impacts, levels, company, rules)
    # In its first day, an idler with no neighbours may not yet have met the day's loads.
    is_first_day = not series.is_fixed and reading.time_s - series.first_learnt_s < DAY_S
    is_like_load = not (company.is_fresh or levels.is_reshaped or grade == Grade.SEVERE.value)
    if (is_learning or (is_first_day and is_like_load)) and not has_impacts:
        grade = Grade.CALM.value
    indicator = levels.highest if levels.highest_db else KURTOSIS if impacts.kurtosis_db else TONE
    verdict.grade, verdict.cause = grade, Cause.OVER_BASELINE.value
    verdict.is_tonal, verdict.is_near_limit = impacts.is_tonal, levels.is_near_limit or has_impacts
    verdict.indicator, verdict.rise_db = indicator, _rise_db(series, reading, company, indicator)


@compiled
def grade_against_neighbours(reading: Record, peers: Record, rules: Rules, verdict: Record) -> None:
    """Catch an idler that is bad from the start. Sound ones differ, so it must stand well out."""
    if peers.count < _FEWEST_TO_OUTVOTE or verdict.grade > Grade.RAISED.value:
        return
    rms_db, envelope_db = _lead_db(reading, peers, RMS), _lead_db(reading, peers, ENVELOPE)
    level, level_db = (RMS, rms_db) if rms_db >= envelope_db else (ENVELOPE, envelope_db)
    kurtosis_db = _lead_db(reading, peers, KURTOSIS)
    is_tonal = _lead_db(reading, peers, TONE) >= _LEAST_TONE_RISE_DB
    is_spiky, is_loud = kurtosis_db >= rules.large_rise_db / 2, level_db >= rules.large_rise_db
    is_very_spiky = kurtosis_db >= rules.large_rise_db
    is_far_out = peers.is_fresh and level_db >= max(5 * peers.scatter[level], rules.severe_rise_db)
    if is_tonal and is_spiky and is_loud:
        verdict.grade = Grade.PLAIN.value
    elif is_very_spiky or (is_spiky and (is_tonal or is_loud)) or (is_tonal and is_far_out):
        verdict.grade = Grade.DOUBTFUL.value
    elif is_far_out or (is_tonal and is_loud):
        # Loudness alone may be the frame or the sensor's mounting.
        verdict.grade = Grade.RAISED.value
    else:
        return
    verdict.cause, verdict.is_tonal = Cause.OVER_NEIGHBOURS.value, is_tonal
    verdict.indicator, verdict.rise_db = (level, level_db) if is_loud else (KURTOSIS, kurtosis_db)


@compiled
def _grade(impacts: Impacts, levels: Levels, company: Record, rules: Rules) -> int:
    level_db, is_spiky = levels.highest_db, impacts.kurtosis_db > 0
    if is_spiky and not impacts.is_tonal:
        level_db = min(level_db, levels.rms_db - _one_knock_db(impacts.kurtosis_db))
    if level_db >= rules.severe_rise_db:
        return Grade.SEVERE.value
    is_backed_tone = impacts.is_very_tonal or (impacts.is_tonal and (level_db > 0 or is_spiky))
    if is_backed_tone or level_db >= rules.large_rise_db:
        return Grade.PLAIN.value
    is_raised = level_db >= 2 * rules.least_rise_db
    is_outvoted = company.is_fresh and company.count >= _FEWEST_TO_OUTVOTE
    is_knocking = impacts.kurtosis_db >= rules.large_rise_db or (is_spiky and levels.highest_db > 0)
    if is_knocking or (is_raised and levels.is_reshaped and is_outvoted):
        return Grade.DOUBTFUL.value
    return Grade.RAISED.value if is_raised or impacts.is_tonal or is_spiky else Grade.CALM.value


@compiled
def _one_knock_db(kurtosis_db: float) -> float:
    """The most that a single knock can add to the RMS while raising kurtosis by only this much."""
    share_of_power = math.sqrt(_KNOCK_SHARE * (10 ** (kurtosis_db / 20) - 1))
    return min(-10 * math.log10(max(1 - share_of_power, 1e-3)), kurtosis_db / 2)


@compiled
def _impacts(
    series: Record, reading: Record, company: Record, rules: Rules, least_db: float
) -> Impacts:
    scatter_db = _TONE_SCATTER_SHARE * _scatter_db(series, company, TONE, rules)
    tone_db = _rise_db(series, reading, company, TONE) + series.settling[TONE]
    tone_db -= max(scatter_db, least_db, _LEAST_TONE_RISE_DB)
    tone_db = min(tone_db, reading.values[TONE] - _LEAST_TONE_DB)
    kurtosis_db = _rise_db(series, reading, company, KURTOSIS) + series.settling[KURTOSIS]
    is_spiky = kurtosis_db >= max(_scatter_db(series, company, KURTOSIS, rules), least_db)
    return Impacts(tone_db >= 0, tone_db >= rules.large_rise_db, kurtosis_db if is_spiky else 0.0)


@compiled
def _levels(
    series: Record, reading: Record, company: Record, rules: Rules, least_db: float, impacts: bool
) -> Levels:
    common_db, lowest_band_db = 0.0, math.inf
    for k in range(KURTOSIS):
        common_db = max(common_db, shift_db(series, company, k))
        if k >= FIRST_BAND:
            lowest_band_db = min(lowest_band_db, _rise_db(series, reading, company, k))
    speed_db = _speed_change_db(series, reading)
    allowed_db = _UNEQUAL_SHARE * max(common_db, abs(speed_db)) / (2 if impacts else 1)
    allowed_db = max(allowed_db, 0.0 if company.is_fresh else _SPEED_EXPONENT * speed_db)
    load_db = max(common_db, -shift_db(series, company, RMS))
    is_steady = load_db < _STEADY_LOAD_DB and abs(speed_db) < _STEADY_SPEED_DB
    highest, highest_db, rms_db, overall_db, is_near_limit = RMS, 0.0, 0.0, 0.0, False
    for k in range(KURTOSIS):
        net_db = _rise_db(series, reading, company, k) - allowed_db
        # A return to the level of the run-in could be load, unless impacts come with it.
        net_db += series.settling[k] if impacts else 0.0
        rms_db = net_db if k == RMS else rms_db
        overall_db = max(overall_db, net_db) if k <= ENVELOPE else overall_db
        limit_db = max(_scatter_db(series, company, k, rules), least_db)
        # A new speed moves tones from one band to another, which adds nothing overall.
        if net_db >= max(limit_db, highest_db) and (is_steady or impacts or overall_db >= least_db):
            highest, highest_db = k, net_db
        # A light load may hide a fault for a while, but must not clear it.
        hidden_db = _UNEQUAL_SHARE * max(-shift_db(series, company, k), 0.0)
        is_near_limit |= net_db + hidden_db >= _CLEAR_SHARE * max(limit_db, 2 * least_db)
    if not (company.is_fresh or impacts or overall_db >= least_db):
        # With no neighbour to rule out a new speed, one band alone earns only a watch.
        highest_db = min(highest_db, 2 * least_db)
    is_reshaped = highest_db - max(lowest_band_db, 0.0) >= 2 * least_db
    return Levels(highest, highest_db, rms_db, is_reshaped, is_near_limit)


@compiled
def _rise_db(series: Record, reading: Record, company: Record, k: int) -> float:
    """The idler's rise beyond its neighbours'."""
    common_db = shift_db(series, company, k) if k < KURTOSIS or company.count > 1 else 0.0
    if common_db < 0:
        # Their fall counts only if it has been seen to follow them, which a return idler may not.
        follows = company.is_fresh and series.swing[k] > 2 * series.noise[k]
        common_db *= (1 - _UNEQUAL_SHARE) if follows else 0.0
    return float(own_rise_db(series, reading, k) - common_db)


@compiled
def _scatter_db(series: Record, company: Record, k: int, rules: Rules) -> float:
    """The rise that chance alone could give."""
    scatter_db = rules.scatter_limit * series.noise[k]
    if not company.is_fresh:
        return float(max(scatter_db, _SWING_LIMIT * series.swing[k]))
    if company.count > _FEWEST_TO_OUTVOTE:
        return float(max(scatter_db, _COMPANY_LIMIT * company.scatter[k]))
    return float(scatter_db)


@compiled
def _speed_change_db(series: Record, reading: Record) -> float:
    is_known = reading.rpm > 0 and series.usual_rpm > 0
    return 20 * math.log10(reading.rpm / series.usual_rpm) if is_known else 0.0


@compiled
def _lead_db(reading: Record, peers: Record, k: int) -> float:
    lead_db = float(reading.values[k] - peers.median[k])
    return lead_db if lead_db >= _COMPANY_LIMIT * peers.scatter[k] else 0.0
