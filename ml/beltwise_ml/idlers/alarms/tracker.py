"""Following one conveyor's idlers through their recordings, in order of time.

All that the rules remember is in a `Memory`, so going on from one gives what a replay would.
"""

import hashlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from beltwise_ml.compiling import cached, compiled
from beltwise_ml.idlers.alarms import baseline, grading, neighbours, persistence, records, screening
from beltwise_ml.idlers.alarms.records import (
    COMPANY,
    N_INDICATORS,
    NEIGHBOUR,
    RMS,
    SERIES,
    VERDICT,
    Cause,
    Grade,
    Record,
    Records,
    Rules,
    State,
)
from beltwise_ml.idlers.alarms.settings import AlarmSettings

_RULE_MODULES = (baseline, grading, neighbours, persistence, records, screening)
RULES_DIGEST = hashlib.sha256("".join(map(inspect.getsource, _RULE_MODULES)).encode()).hexdigest()
_FEWEST_FOR_OWN_BASELINE = 3


@dataclass(frozen=True)
class Memory:
    series: Records = field(default_factory=lambda: np.zeros(0, SERIES))
    recent: Records = field(default_factory=lambda: np.zeros(neighbours.REMEMBERED, NEIGHBOUR))

    def to_bytes(self) -> bytes:
        return self.recent.tobytes() + self.series.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Memory":
        recent = np.frombuffer(data, NEIGHBOUR, neighbours.REMEMBERED)
        return cls(np.frombuffer(data, SERIES, offset=recent.nbytes), recent)


@dataclass(frozen=True)
class Tracked:
    verdicts: Records
    memory: Memory


def track(readings: Records, memory: Memory, settings: AlarmSettings) -> Tracked:
    """Judge readings that follow those in `memory`. Those of one instant must come together."""
    series_ids = np.union1d(memory.series["series_id"], readings["series_id"])
    series = np.zeros(len(series_ids), SERIES)
    series[np.searchsorted(series_ids, memory.series["series_id"])] = memory.series
    series["series_id"] = series_ids
    after = Memory(series, memory.recent.copy())
    verdicts = np.zeros(len(readings), VERDICT)
    _track(
        readings,
        np.searchsorted(series_ids, readings["series_id"]),
        after.series,
        after.recent,
        Rules(*(getattr(settings, name) for name in Rules._fields)),
        verdicts,
        np.zeros(1, SERIES),
        np.zeros(2, COMPANY),
        np.zeros((neighbours.COMPARED, N_INDICATORS), np.float32),
    )
    return Tracked(verdicts, after)


def _compile_track(digest: int) -> Callable[..., int]:
    # Numba's cache notices changes to this file and to the closure, but not to other modules.
    @cached()
    def track_in_order(
        readings: Records,
        slots: NDArray[np.intp],
        all_series: Records,
        recent: Records,
        rules: Rules,
        verdicts: Records,
        blank: Records,
        companies: Records,
        work: NDArray[np.float32],
    ) -> int:
        offered = 0
        for index in range(len(readings)):
            reading, series, verdict = readings[index], all_series[slots[index]], verdicts[index]
            # Neighbours of the same instant count from both sides along the conveyor.
            reach = min(index + neighbours.COMPARED // 2 + 2, len(readings))
            while offered < reach and readings[offered].time_s == reading.time_s:
                slot, arrival = slots[offered], readings[offered]
                if not all_series[slot].is_started or all_series[slot].life != arrival.life:
                    all_series[slot] = blank[0]
                _admit(all_series[slot], arrival, recent, rules, verdicts[offered])
                offered += 1
            for which in range(2 if series.n_learnt < rules.learning_readings else 1):
                neighbours.gather(recent, reading, rules, which == 0, companies[which], work)
            _judge(series, reading, companies[0], companies[1], rules, verdict)
        return digest

    return track_in_order


@compiled
def _admit(series: Record, reading: Record, recent: Records, rules: Rules, verdict: Record) -> None:
    """Screen a reading, and show it to the neighbours if it can speak for the conveyor."""
    if not series.is_started:
        series.is_started, series.since_s = True, reading.time_s
        series.series_id, series.life = reading.series_id, reading.life
    verdict.cause = screening.screen(series, reading, rules)
    if reading.is_changeover and verdict.cause == Cause.NONE.value:
        verdict.cause = Cause.CHANGEOVER.value
    series.last_signal_id = reading.signal_id
    is_sound = series.state < State.WATCH.value and not reading.is_known_fault
    neighbours.offer(recent, reading, series, is_sound and verdict.cause == Cause.NONE.value)


@compiled
def _judge(
    series: Record, reading: Record, company: Record, peers: Record, rules: Rules, verdict: Record
) -> None:
    _notice_quiet(series, company, rules, verdict)
    if verdict.cause >= Cause.STOPPED.value:
        if not series.is_unassessed:
            series.is_unassessed, series.unassessed_since_s = True, reading.time_s
        verdict.state, verdict.since_s = State.NOT_ASSESSED.value, series.unassessed_since_s
        return
    if verdict.cause == Cause.NONE.value:
        _assess(series, reading, company, peers, rules, verdict)
    series.is_unassessed = False
    verdict.state, verdict.has_neighbours = series.state, company.is_fresh
    verdict.since_s, verdict.raised_s = series.since_s, series.raised_s


@compiled
def _assess(
    series: Record, reading: Record, company: Record, peers: Record, rules: Rules, verdict: Record
) -> None:
    is_learning = series.n_learnt < rules.learning_readings
    if series.n_learnt >= _FEWEST_FOR_OWN_BASELINE:
        grading.grade_against_baseline(series, reading, company, rules, verdict)
    if is_learning:
        grading.grade_against_neighbours(reading, peers, rules, verdict)
    state = persistence.next_state(series, rules, verdict)
    is_calm = verdict.grade <= Grade.RAISED.value
    # While learning, a watch does not stop it: a loud but sound idler must get a baseline too.
    if not reading.is_known_fault and (is_calm if is_learning else state == State.NORMAL.value):
        baseline.learn(series, reading, company, is_calm, rules)
    if is_learning and state == State.NORMAL.value:
        state, verdict.count = State.LEARNING.value, series.n_learnt
    persistence.enter(series, state, reading.time_s)


@compiled
def _notice_quiet(series: Record, company: Record, rules: Rules, verdict: Record) -> None:
    """A roll that stays still while the belt runs over it may have seized."""
    if verdict.cause != Cause.STOPPED.value:
        series.n_quiet = 0
        return
    shift_db = baseline.shift_db(series, company, RMS)
    others_run = company.is_fresh and company.count > 1 and shift_db > -rules.large_rise_db
    series.n_quiet = series.n_quiet + 1 if others_run else 0
    if series.n_quiet >= rules.persistence:
        verdict.cause = Cause.GONE_QUIET.value


_track = _compile_track(int(RULES_DIGEST[:8], 16))
