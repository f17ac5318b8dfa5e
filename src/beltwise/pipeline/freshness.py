"""Whether each step's tables are up to date, judged from the run log."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from beltwise.pipeline.graph import INGEST, STEP_BY_NAME, STEPS, Step
from beltwise.warehouse.run_log import StepRecord


@dataclass(frozen=True)
class Freshness:
    last_write: StepRecord | None
    stale_reason: str | None


def latest_as_of(records: Sequence[StepRecord]) -> date | None:
    """The date of the latest run that set out to write tables."""
    writers = (r for r in reversed(records) if not STEP_BY_NAME[r.step].reads_warehouse)
    return next((record.as_of for record in writers), None)


def freshness_by_step(records: Sequence[StepRecord]) -> dict[str, Freshness]:
    """`records` is the run log, oldest first."""
    found: dict[str, Freshness] = {}
    for step in STEPS:
        writes = [r for r in records if r.step == step.name and r.wrote_tables]
        last_write = writes[-1] if writes else None
        reason = _own_reason(step, records, last_write) or _inherited_reason(step, found)
        found[step.name] = Freshness(last_write, reason)
    return found


def _own_reason(
    step: Step, records: Sequence[StepRecord], last_write: StepRecord | None
) -> str | None:
    since = records[records.index(last_write) + 1 :] if last_write else records
    if tries := [record for record in since if record.step == step.name]:
        outcome = "was blocked" if tries[-1].status == "blocked" else "failed"
        return f"{step.name} {outcome} on {tries[-1].as_of}."
    if last_write is None:
        return f"{step.name} has not run yet."
    if step is INGEST and last_write.error:
        return f"ingest failed in part on {last_write.as_of}."
    if last_write.as_of != latest_as_of(records):
        return f"{step.name} last ran for {last_write.as_of}."
    newer = [record.step for record in since if record.step in step.needs and record.wrote_tables]
    return f"{newer[0]} has run since {step.name} did." if newer else None


def _inherited_reason(step: Step, found: dict[str, Freshness]) -> str | None:
    return next(filter(None, (found[name].stale_reason for name in step.needs)), None)
