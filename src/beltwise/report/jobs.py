"""The work list: what to change, order, survey and inspect."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from beltwise.report.tables import Row
from beltwise.report.wording import state

SOON_DAYS = 30
BELT_WORK_AHEAD_DAYS = 365
SURVEYS_AHEAD_DAYS = 90
SHORT_TEXT_LENGTH = 40
"""What an SAP notification's short text holds."""

Urgency = Literal["now", "soon", "later"]


@dataclass(frozen=True)
class Job:
    key: str
    """The same every night until the job is done, wherever its date moves."""
    short_text: str
    urgency: Urgency
    due_date: date
    subject: Row
    """The belt or the idler."""

    def as_row(self) -> Row:
        own = {"key": self.key, "short_text": self.short_text, "urgency": self.urgency}
        return self.subject | own | {"due_date": self.due_date}


@dataclass(frozen=True)
class WorkList:
    changes: list[Job]
    orders: list[Job]
    surveys: list[Job]
    inspections: list[Job]


def plan_work(belts: Sequence[Row], idlers: Sequence[Row], as_of: date) -> WorkList:
    """`belts` come most urgent first and `idlers` in walking order."""
    return WorkList(
        changes=_by_date([_change(belt, as_of) for belt in belts], as_of),
        orders=_by_date([_order(belt, as_of) for belt in belts], as_of),
        surveys=_by_date([_survey(belt, as_of) for belt in belts], as_of),
        inspections=[_inspection(idler) for idler in idlers if is_flagged(idler)],
    )


def is_flagged(idler: Row) -> bool:
    return idler["state"] in ("alarm", "watch")


def _by_date(jobs: list[Job | None], as_of: date) -> list[Job]:
    """All that is already due keeps the forecast's order of urgency."""
    return sorted(filter(None, jobs), key=lambda job: max(job.due_date, as_of))


def _cannot_wait(belt: Row) -> bool:
    return state(belt["status"]).level == "act"


def _change(belt: Row, as_of: date) -> Job | None:
    if _cannot_wait(belt):
        job = _belt_job("Change", belt, min(belt["replace_by_date"] or as_of, as_of), "now")
        if belt["status"] == "at_limit":
            # One reading can be wrong, so it is confirmed before a belt is scrapped.
            return replace(job, short_text=_short_text("Check or change belt", belt["conveyor_id"]))
        return job
    due = belt["shutdown_date"] or belt["replace_by_date"]
    if belt["shutdown_date"] or _within(due, as_of, BELT_WORK_AHEAD_DAYS):
        return _belt_job("Change", belt, due, _urgency(due, as_of))
    return None


def _order(belt: Row, as_of: date) -> Job | None:
    due = belt["order_by_date"] or (as_of if _cannot_wait(belt) else None)
    if due and _within(due, as_of, BELT_WORK_AHEAD_DAYS):
        return _belt_job("Order", belt, due, _urgency(due, as_of))
    return None


def _survey(belt: Row, as_of: date) -> Job | None:
    due = belt["next_survey_date"]
    if not _within(due, as_of, SURVEYS_AHEAD_DAYS):
        return None
    # Each survey closes one job, and the next is a new one.
    after = f":{belt['last_survey_date'] or 'FIRST'}"
    return _belt_job("Survey", belt, due, _urgency(due, as_of), after)


def _belt_job(verb: str, belt: Row, due: date, urgency: Urgency, occasion: str = "") -> Job:
    key = f"{verb}:{belt['belt_id']}{occasion}".upper()
    return Job(key, _short_text(f"{verb} belt", belt["conveyor_id"]), urgency, due, belt)


def _inspection(idler: Row) -> Job:
    return Job(
        f"INSPECT:{idler['idler_id']}:{idler['raised_on']}".upper(),
        _short_text("Inspect idler", idler["idler_id"]),
        "now" if idler["state"] == "alarm" else "soon",
        idler["raised_on"],
        idler,
    )


def _within(due: date | None, as_of: date, days: int) -> bool:
    return due is not None and (due - as_of).days <= days


def _urgency(due: date, as_of: date) -> Urgency:
    return "now" if due <= as_of else "soon" if _within(due, as_of, SOON_DAYS) else "later"


def _short_text(action: str, name: str) -> str:
    """A name that is too long loses its start, since ids tend to differ at the end."""
    name = " ".join(name.split())
    room = SHORT_TEXT_LENGTH - len(action) - 1
    return f"{action} {name if len(name) <= room else '..' + name[2 - room :]}"
