"""Learning what is usual for an idler. Once fixed, a baseline never follows a rise."""

from beltwise_ml.compiling import compiled
from beltwise_ml.idlers.alarms.records import DAY_S, N_INDICATORS, RMS, Record, Rules

_TREND_WEIGHT = 0.3
_NOISE_MEMORY = 40
_SETTLING_WEIGHT = 0.05
_MEAN_ABSOLUTE_TO_SD = 1.25
_STRAYS_TO_RESTART = 3
# Recordings seconds apart would take a day of thousands to fix a baseline.
_MOST_BASELINES = 4


@compiled
def shift_db(series: Record, company: Record, k: int) -> float:
    """How far the neighbours are from where they were while the baseline was learnt."""
    return float(company.median[k] - series.usual_common[k]) if company.count else 0.0


@compiled
def own_rise_db(series: Record, reading: Record, k: int) -> float:
    return float(reading.values[k] - series.baseline[k] - series.usual_common[k])


@compiled
def learn(series: Record, reading: Record, company: Record, is_calm: bool, rules: Rules) -> None:
    if _is_stray(series, reading, rules):
        return
    if series.n_learnt == 0:
        _start(series, reading, company)
        return
    moves_baseline = is_calm and not series.is_fixed
    count = series.n_learnt + 1
    for k in range(N_INDICATORS):
        shift = shift_db(series, company, k)
        alone = reading.values[k] - series.usual_common[k] - shift
        # One knock must not shift what is usual, nor widen it much.
        reach = 3 * max(series.noise[k], 0.5) * (1 + 8 / count)
        surprise = min(max(alone - series.trend[k], -reach), reach)
        series.trend[k] += _TREND_WEIGHT * surprise
        spread = _MEAN_ABSOLUTE_TO_SD * abs(surprise)
        series.noise[k] += (spread - series.noise[k]) / min(count - 1, _NOISE_MEMORY)
        if moves_baseline:
            # Upward only, so that the fall of a run-in does not pass for load.
            upward = 2 * _MEAN_ABSOLUTE_TO_SD * max(own_rise_db(series, reading, k), 0.0)
            series.swing[k] += (upward - series.swing[k]) / (count - 1)
            series.baseline[k] += min(alone - series.baseline[k], 2 * reach) / count
            series.usual_common[k] += shift / count
        below = series.baseline[k] - series.trend[k] - 2 * series.noise[k] - max(shift, 0.0)
        if series.is_fixed and below > series.settling[k]:
            series.settling[k] += _SETTLING_WEIGHT * (below - series.settling[k])
    if moves_baseline or series.is_fixed:
        _count(series, reading, rules)


@compiled
def _is_stray(series: Record, reading: Record, rules: Rules) -> bool:
    """Pass over a wild reading while learning. If they keep coming, it was the start that was."""
    if not 0 < series.n_learnt < rules.learning_readings:
        return False
    is_wild = abs(own_rise_db(series, reading, RMS)) >= rules.stopped_drop_db
    series.n_strays = series.n_strays + 1 if is_wild else 0
    if series.n_strays == _STRAYS_TO_RESTART:
        series.n_learnt = series.n_strays = 0
    return bool(series.n_strays)


@compiled
def _start(series: Record, reading: Record, company: Record) -> None:
    series.n_learnt, series.first_learnt_s, series.usual_rpm = 1, reading.time_s, reading.rpm
    for k in range(N_INDICATORS):
        series.usual_common[k] = company.median[k] if company.count else 0.0
        series.baseline[k] = series.trend[k] = reading.values[k] - series.usual_common[k]
        series.noise[k] = series.swing[k] = 0.0


@compiled
def _count(series: Record, reading: Record, rules: Rules) -> None:
    series.n_learnt += 1
    if not series.usual_rpm > 0:
        series.usual_rpm = reading.rpm
    elif reading.rpm > 0 and not series.is_fixed:
        series.usual_rpm += (reading.rpm - series.usual_rpm) / series.n_learnt
    enough = max(rules.baseline_readings, rules.learning_readings)
    has_seen_a_day = reading.time_s - series.first_learnt_s >= DAY_S
    series.is_fixed = series.n_learnt >= enough * (1 if has_seen_a_day else _MOST_BASELINES)
