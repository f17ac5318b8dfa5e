"""A verdict in words."""

from dataclasses import dataclass

from beltwise_ml.idlers.alarms import records
from beltwise_ml.idlers.alarms.bearings import Match, find_bearing, match_tone
from beltwise_ml.idlers.alarms.records import Cause, Record, State
from beltwise_ml.idlers.alarms.settings import AlarmSettings

FINDINGS = (Cause.OVER_BASELINE, Cause.OVER_NEIGHBOURS)
"""The causes that `explain_finding` words. The rest are routine."""

_FIXED_REASONS = {
    Cause.GONE_QUIET: "Quiet while its neighbours run: the roll may have seized, "
    "or the sensor come off.",
    Cause.CHANGEOVER: "Replaced on this day; a new baseline starts the day after.",
    Cause.STOPPED: "Too quiet to be running: the belt seems to be stopped.",
    Cause.FLAT: "The signal is flat: check the sensor and its cable.",
    Cause.CLIPPED: "The signal is clipped: check the sensor's range, and listen to the idler.",
    Cause.REPEATED: "The signal repeats the last one exactly: the sensor or its logger is stuck.",
}
_INDICATORS = {
    records.RMS: "Overall vibration",
    records.VELOCITY: "Velocity RMS",
    records.ENVELOPE: "Envelope level",
    records.KURTOSIS: "Kurtosis",
    records.TONE: "The envelope's strongest tone",
}
_AUDIBLE_TONE_DB = 14.0


@dataclass(frozen=True)
class Evidence:
    """What is known of a recording beyond its verdict."""

    sample_rate_hz: float
    n_samples: int
    tone_hz: float | None
    tone_db: float | None
    roll_rpm: float | None
    bearing: str | None
    clipped_fraction: float


@dataclass(frozen=True)
class Explanation:
    reason: str
    defect: str | None = None


def explain_routine(state: int, cause: int, count: int, settings: AlarmSettings) -> str:
    if cause == Cause.CLEARING and state == State.ALARM:
        return (
            "Lower than when the alarm was raised. It clears after "
            f"{settings.clear_after} calm recordings in a row, and has had {count}."
        )
    if cause == Cause.CLEARING:
        return f"Within its limits now, but not in all of its last {settings.window} recordings."
    if cause != Cause.NONE:
        return _FIXED_REASONS[Cause(cause)]
    if state == State.LEARNING:
        return f"Learning its baseline: {count} of {settings.learning_readings} recordings."
    return "No lasting rise over its baseline."


def explain_finding(verdict: Record, evidence: Evidence, settings: AlarmSettings) -> Explanation:
    times = 10 ** (float(verdict["rise_db"]) / 20)
    if verdict["cause"] == Cause.OVER_NEIGHBOURS:
        against = "its neighbours'"
    else:
        against = "its baseline" + (
            ", allowing for its neighbours" * int(verdict["has_neighbours"])
        )
    what = _name(int(verdict["indicator"]), evidence.sample_rate_hz)
    sentences, defect = [f"{what} is {times:.1f} times {against}."], None
    if evidence.tone_hz and (verdict["is_tonal"] or (evidence.tone_db or 0) >= _AUDIBLE_TONE_DB):
        matches = _matches(evidence.tone_hz, evidence, settings)
        sentences.append(_describe_tone(evidence.tone_hz, matches))
        defect = matches[0].part if matches else None
    if evidence.clipped_fraction >= settings.clipped_fraction:
        sentences.append("It overloads the sensor, so the true level is higher.")
    return Explanation(" ".join(sentences), defect)


def _name(indicator: int, rate_hz: float) -> str:
    if indicator in _INDICATORS:
        return _INDICATORS[indicator]
    band, width_khz = indicator - records.FIRST_BAND, rate_hz / 2000 / records.N_BANDS
    return f"Vibration from {band * width_khz:.3g} to {(band + 1) * width_khz:.3g} kHz"


def _matches(tone_hz: float, evidence: Evidence, settings: AlarmSettings) -> list[Match]:
    if not evidence.roll_rpm:
        return []
    bearing = find_bearing(evidence.bearing, settings.bearings)
    return match_tone(
        tone_hz, evidence.n_samples / evidence.sample_rate_hz, evidence.roll_rpm, bearing
    )


def _describe_tone(tone_hz: float, matches: list[Match]) -> str:
    text = f"Impacts repeat at {tone_hz:.1f} Hz"
    if matches:
        text += f", which matches {_describe_match(matches[0])}"
    if len(matches) > 1:
        text += f" but cannot be told from {_describe_match(matches[1])}"
    return text + "."


def _describe_match(match: Match) -> str:
    source = "roll speed" if match.part == "roll" else f"the {match.part} defect frequency"
    multiple = f"{match.harmonic} times " if match.harmonic > 1 else ""
    return f"{multiple}{source} ({match.frequency_hz:.1f} Hz)"
