"""What is different from the last earlier day that was run."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from beltwise.report.jobs import is_flagged
from beltwise.report.tables import Row
from beltwise.report.wording import Level, count, day, state

NOTABLE_MOVE_DAYS = 14
_LEVEL_ORDER = ("act", "warn", "unknown", "quiet", "ok")


@dataclass(frozen=True)
class Change:
    level: Level
    conveyor_id: str | None
    subject: str
    text: str


@dataclass(frozen=True)
class Changes:
    since: date | None
    """None on the first run."""
    items: list[Change]


class IdlerMemory:
    """The idlers that the last two days' reports showed in watch or alarm.

    Recordings can arrive days late, so the time in `since` cannot tell what is news.
    """

    def __init__(self, path: Path, as_of: date) -> None:
        self._path, self._as_of = path, as_of
        days = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        earlier = max((text for text in days if text < as_of.isoformat()), default=None)
        self.day = date.fromisoformat(earlier) if earlier else None
        self.states: dict[str, str] = days.get(earlier, {})

    def save(self, idlers: Sequence[Row]) -> None:
        days = {self.day.isoformat(): self.states} if self.day else {}
        days[self._as_of.isoformat()] = {
            idler["idler_id"].upper(): idler["state"] for idler in idlers if is_flagged(idler)
        }
        draft = self._path.with_suffix(".draft")
        draft.write_text(json.dumps(days), encoding="utf-8")
        draft.replace(self._path)


def find_changes(moves: Sequence[Row], idlers: Sequence[Row], memory: IdlerMemory) -> Changes:
    """`moves` has each belt's latest forecast beside the one before, largest move first."""
    items = [change for move in moves if (change := _belt_change(move))]
    if memory.day:
        items += _idler_changes(idlers, memory.states)
    earlier_days = [memory.day, *(move["previous_run"] for move in moves)]
    return Changes(
        min(filter(None, earlier_days), default=None),
        sorted(items, key=lambda change: _LEVEL_ORDER.index(change.level)),
    )


def _belt_change(move: Row) -> Change | None:
    if move["previous_run"] is None:
        return None
    now = state(move["status"])
    if move["previous_status"] is None:
        text = f"First forecast for the belt installed on {day(move['install_date'])}."
        return Change(now.level, move["conveyor_id"], move["conveyor_id"], text)
    said = list(_differences(move))
    if not said:
        return None
    is_sooner = (move["moved_days"] or 0) <= -NOTABLE_MOVE_DAYS
    level: Level = "warn" if is_sooner and now.level != "act" else now.level
    return Change(level, move["conveyor_id"], move["conveyor_id"], " ".join(said))


def _differences(move: Row) -> Iterator[str]:
    if move["status"] != move["previous_status"]:
        yield f"{state(move['status']).word}; was: {state(move['previous_status']).word}."
    days = move["moved_days"] or 0
    if abs(days) >= NOTABLE_MOVE_DAYS:
        direction = "sooner" if days < 0 else "later"
        cause = move["moved_by"].rstrip(".")
        yield f"Wear-out {count(abs(days), 'day')} {direction} ({cause})."
    elif move["has_new_survey"]:
        yield f"Surveyed on {day(move['last_survey_date'])}."
    if move["shutdown"] != move["previous_shutdown"]:
        yield f"Shutdown: {move['shutdown'] or 'none'}; was: {move['previous_shutdown'] or 'none'}."


def _idler_changes(idlers: Sequence[Row], before: dict[str, str]) -> Iterator[Change]:
    for idler in idlers:
        was, now = before.get(idler["idler_id"].upper()), state(idler["state"])
        if was != idler["state"] and (was or is_flagged(idler)):
            text = f"{now.word}; was: {state(was).word}." if was else f"New {now.word.lower()}."
            yield Change(now.level, idler["conveyor_id"], f"Idler {idler['idler_id']}", text)
