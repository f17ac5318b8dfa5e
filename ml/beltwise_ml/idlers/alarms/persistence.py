"""From the grades of recent recordings to a state, with hysteresis and a fast path."""

import numpy as np

from beltwise_ml.compiling import compiled
from beltwise_ml.idlers.alarms.records import Cause, Grade, Record, Rules, State

# What each grade counts for, where 20 is one plain recording.
_FULL = 20
_TOWARD_ALARM = np.array([0, 0, 12, 20, 20])
_TOWARD_WATCH = np.array([0, 10, 10, 20, 30])


@compiled
def next_state(series: Record, rules: Rules, verdict: Record) -> int:
    is_fast = verdict.grade == Grade.SEVERE.value and series.grades[0] >= Grade.PLAIN.value
    # Two doubtful recordings that a plain one bears out were no lumps of ore.
    were_doubtful = min(series.grades[0], series.grades[1]) >= Grade.DOUBTFUL.value
    is_fast |= verdict.grade >= Grade.PLAIN.value and were_doubtful and rules.persistence <= 3
    for age in range(rules.window - 1, 0, -1):
        series.grades[age] = series.grades[age - 1]
    series.grades[0] = verdict.grade
    toward_alarm = toward_watch = n_bad = 0
    for age in range(rules.window):
        toward_alarm += _TOWARD_ALARM[series.grades[age]]
        toward_watch += _TOWARD_WATCH[series.grades[age]]
        n_bad += series.grades[age] >= Grade.DOUBTFUL.value
    is_calm = verdict.grade == Grade.CALM.value
    series.n_calm = series.n_calm + 1 if is_calm and not verdict.is_near_limit else 0
    if is_calm:
        verdict.cause, verdict.count = Cause.CLEARING.value, series.n_calm
    is_lasting = toward_alarm >= _FULL * rules.persistence or n_bad == rules.window
    if is_fast or (is_lasting and not is_calm):
        return State.ALARM.value
    if series.state == State.ALARM.value and series.n_calm < rules.clear_after:
        return State.ALARM.value
    if 2 * toward_watch >= _FULL * rules.persistence and not is_calm:
        return State.WATCH.value
    if series.state == State.WATCH.value and toward_watch > 0:
        return State.WATCH.value
    verdict.cause = Cause.NONE.value
    return State.NORMAL.value


@compiled
def enter(series: Record, state: int, time_s: int) -> None:
    if state >= State.WATCH.value > series.state:
        series.raised_s = time_s
    if state != series.state:
        series.state, series.since_s = state, time_s
