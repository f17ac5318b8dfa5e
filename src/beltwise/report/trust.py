"""How far today's results can be trusted: failed steps, stale tables, old data and blind spots."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from beltwise.report.tables import Row, Tables
from beltwise.report.wording import Level, count, day
from beltwise.settings import Settings

_RESULTS_OF = {
    "ingest": "input files",
    "transform": "tonnes and wear rates",
    "train": "wear model",
    "forecast": "belt forecasts",
    "score": "idler states",
}


@dataclass(frozen=True)
class Notice:
    level: Level
    headline: str
    detail: str


@dataclass(frozen=True)
class Source:
    """The newest data of one kind."""

    name: str
    latest: date | None
    is_old: bool


@dataclass(frozen=True)
class Coverage:
    """What an empty list of jobs means, for belts or for idlers."""

    is_known: bool
    """Only then may the report say that nothing is due."""
    is_stale: bool
    caveat: str


@dataclass(frozen=True)
class Trust:
    notices: list[Notice]
    sources: list[Source]
    belts: Coverage
    idlers: Coverage


def assess_trust(
    tables: Tables, conveyors: Sequence[Row], idlers: Sequence[Row], as_of: date, settings: Settings
) -> Trust:
    steps = {step["step"]: step for step in tables.query("steps")}
    sources = _sources(tables, idlers, as_of, settings)
    notices = [*_step_notices(steps), *_file_notices(tables), *_age_notices(sources)]
    return Trust(
        notices,
        sources,
        _belt_coverage(conveyors, steps.get("forecast")),
        _idler_coverage(idlers, steps.get("score")),
    )


def _step_notices(steps: dict[str, Row]) -> Iterator[Notice]:
    known = [steps[name] for name in _RESULTS_OF if name in steps]
    for step in known:
        if step["status"] == "failed":
            yield Notice("act", f"The {step['step']} step failed.", step["error"] or "")
    stale = [step for step in known if step["stale_reason"]]
    if stale:
        results = ", ".join(
            f"{_RESULTS_OF[step['step']]} ({_written(step['written_for'])})" for step in stale
        )
        reasons = " ".join(dict.fromkeys(step["stale_reason"] for step in stale))
        yield Notice("act", f"Not up to date: {results}.", f"Why: {reasons}")


def _written(written_for: date | None) -> str:
    return f"from {day(written_for)}" if written_for else "none yet"


def _file_notices(tables: Tables) -> Iterator[Notice]:
    [unread] = tables.query("unread_input")
    parts = [
        f"{count(unread[column], noun)} {outcome}"
        for column, noun, outcome in (
            ("n_refused", "file", "refused"),
            ("n_waiting", "file", "not read yet"),
            ("n_rejected", "row", "unreadable"),
        )
        if unread[column]
    ]
    if parts:
        yield Notice("warn", f"{', '.join(parts)}.", "The results leave that data out.")
    if unread["n_findings"]:
        yield Notice(
            "warn", f"{count(unread['n_findings'], 'finding')} about the data to check.", ""
        )


def _age_notices(sources: Sequence[Source]) -> Iterator[Notice]:
    old = [f"{source.name.lower()} on {day(source.latest)}" for source in sources if source.is_old]
    if old:
        yield Notice("warn", "The data is old.", f"Latest {', '.join(old)}.")


def _sources(
    tables: Tables, idlers: Sequence[Row], as_of: date, settings: Settings
) -> list[Source]:
    newest = next(iter(tables.query("belts/newest_data")), {})

    def dated(name: str, column: str, most_days: int) -> Source:
        latest = newest.get(column)
        return Source(name, latest, latest is not None and (as_of - latest).days > most_days)

    heard = [
        idler for idler in idlers if idler["last_recorded_on"] and idler["state"] != "specimen"
    ]
    return [
        dated("Tonnes", "last_movement_date", settings.forecast.log_stopped_days),
        dated("Survey", "last_survey_date", settings.forecast.stale_survey_days),
        Source(
            "Vibration",
            max((idler["last_recorded_on"] for idler in heard), default=None),
            bool(heard) and all(idler["is_silent"] for idler in heard),
        ),
    ]


def _belt_coverage(conveyors: Sequence[Row], step: Row | None) -> Coverage:
    blind = {c["conveyor_id"] for c in conveyors if c["status"] in ("no_forecast", "no_evidence")}
    n_conveyors = len({conveyor["conveyor_id"] for conveyor in conveyors})
    if step is None or step["stale_reason"]:
        return Coverage(False, True, "The belt forecasts are not up to date.")
    if len(blind) == n_conveyors:
        why = step["summary"] if step["status"] == "skipped" else "No belt has a forecast."
        return Coverage(False, False, why)
    caveat = f"No forecast for {len(blind):,} of {count(n_conveyors, 'conveyor')}."
    return Coverage(True, False, caveat if blind else "")


def _idler_coverage(idlers: Sequence[Row], step: Row | None) -> Coverage:
    if step is None or step["stale_reason"]:
        return Coverage(False, True, "The idler states are not up to date.")
    states = Counter(idler["state"] for idler in idlers if idler["state"] != "specimen")
    if not states:
        return Coverage(False, False, "No idler in service has a vibration recording.")
    blind = [
        f"{states[code]:,} {word}"
        for code, word in (
            ("learning", "still learning"),
            ("silent", "silent"),
            ("not_assessed", "not assessed"),
        )
        if states[code]
    ]
    caveat = f"Of {count(states.total(), 'idler')}: {', '.join(blind)}." if blind else ""
    return Coverage(any(states[code] for code in ("normal", "watch", "alarm")), False, caveat)
